#include "render/stage/stage.hpp"

#include <algorithm>
#include <utility>

#include "kernels/math/functions.hpp"
#include "recording/liquid_surface.hpp"
#include "render/stage/frame_selection.hpp"
#include "render/stage/plan_parts.hpp"
#include "render/stage/scenery.hpp"
#include "render/stage/shallows_parts.hpp"

namespace sim::render {
namespace {

// Scenery becomes glass where all of it hides the first share of the motion, and this piece the second.
constexpr double hidden_by_all = 0.3;
constexpr double hidden_by_one = 0.06;

/// In a larger crowd each walker is a few pixels, and its own glyph will do.
constexpr std::size_t most_triangles_for_tokens = 16'000;

/// Particles have no size, so they get a radius, in stage units, at which they neither vanish nor merge.
float ball_radius_for(std::size_t count) {
    return float(clamp(0.11 / math::cbrt(double(count)), 0.0022, 0.016));
}

/// The samples at which one of the first `primitives` is the nearest thing.
double samples_seen(const DepthBuffer& buffer, std::uint32_t primitives) {
    const PictureSize size = buffer.camera().size;
    const std::span all(buffer.primitives(0), std::size_t(size.width) * size.height);
    return double(
        std::ranges::count_if(all, [&](std::uint32_t primitive) { return primitive < primitives; }));
}

/// Flat drawings are seen from the front and without perspective, unless a bearing is asked for.
RenderOptions facing_drawings(const FrameSelection& selection, RenderOptions options) {
    const auto is_flat = [](const RecordedObject* object) { return object->presentation.flat; };
    if (options.azimuth || options.elevation || !std::ranges::all_of(selection.objects, is_flat))
        return options;
    options.azimuth = options.elevation = 0;
    options.field_of_view = options.field_of_view.value_or(0);
    return options;
}

}  // namespace

Stage::Stage(std::span<const FrameSelection> selections, const RenderOptions& options)
    : options_(options),
      survey_(selections, options),
      framing_(survey_, facing_drawings(selections.front(), options)) {
    glaze_what_hides(selections.front());
}

void Stage::glaze_what_hides(const FrameSelection& selection) {
    ObjectList props = selection.objects;
    std::erase_if(props, [](const RecordedObject* object) {
        return !object->presentation.scenery || object->presentation.endless;
    });
    if (props.empty()) return;
    double unhindered = 0, seen_past_all = 0;
    std::vector<double> seen_past_one(props.size());
    for (const int frame : spread(selection.frames, 5)) {
        DepthBuffer actors(framing_.shot({320, 200}, Quality::film).camera, DepthBuffer::Keep::primitives);
        std::uint32_t count = 0;
        for (const RecordedObject* object : selection.objects) {
            if (object->presentation.scenery) continue;
            // Hair is all round what it grows on, which is no container.
            if (const std::uint32_t each = object->presentation.strands.vertices_each;
                each > 0 && selection.recording->figure(*object, frame).mesh.vertices.size() > each)
                continue;
            const Part part = object_part(
                selection, *object, frame,
                object->presentation.is_wet() ? table_for_part(selection, *object, frame) : formats::Table{});
            actors.draw(part, count);
            count += std::uint32_t(part.primitive_count());
        }
        unhindered += samples_seen(actors, count);
        DepthBuffer with_all = actors;
        for (std::size_t i = 0; i < props.size(); ++i) {
            const Part part = object_part(selection, *props[i], frame, {});
            DepthBuffer with_one = actors;
            with_one.draw(part, count);
            with_all.draw(part, count);
            seen_past_one[i] += samples_seen(with_one, count);
        }
        seen_past_all += samples_seen(with_all, count);
    }
    if (seen_past_all >= (1 - hidden_by_all) * unhindered) return;
    for (std::size_t i = 0; i < props.size(); ++i) {
        if (seen_past_one[i] < (1 - hidden_by_one) * unhindered) glazed_.insert(props[i]->name);
    }
}

Finish Stage::finish_of(const RecordedObject& object) const {
    if (glazed_.contains(object.name)) return Finish::glass;
    switch (object.presentation.form) {
        case Form::surface: return object.presentation.scenery ? Finish::smooth : Finish::sheet;
        case Form::shallows:
        case Form::posed:
        case Form::strands: return Finish::smooth;
        default: return Finish::faceted;
    }
}

formats::Table Stage::table_for_part(const FrameSelection& selection, const RecordedObject& object,
                                     int frame) const {
    const bool is_drawn_from_rows = object.has_bed() || survey_.particle_spacing.contains(&object);
    return is_drawn_from_rows || coloring().needs_table(object) ? selection.recording->table(object, frame)
                                                                : formats::Table{};
}

void Stage::finish_liquid(Part& part, const RecordedObject& object, const formats::Table& table) const {
    constexpr double thinnest = 1e-3;  // stage units
    part.finish = coloring().goes_by_column(table) ? Finish::sheet : Finish::liquid;
    part.tint_length =
        float(max(2 * survey_.liquid_thickness.at(object.name) / framing_.space().radius, thinnest));
}

Part Stage::water_over_bed(const RecordedObject& object, const Shallows& shallows,
                           const formats::Table& table, std::uint32_t stride) const {
    Part part = water_part(shallows, coloring().colors(object, table, 0), framing_, stride);
    finish_liquid(part, object, table);
    // The tint of its depth does for the bed, where a shadow would reach onto the shore.
    part.casts_shadow = false;
    return part;
}

Part Stage::liquid_part(const Recording& run, const RecordedObject& object, int frame,
                        const formats::Table& table) const {
    const StageSpace& space = framing_.space();
    const std::vector<Vec3> particles = run.places(object, frame, table);
    Part part{.colors = coloring().colors(object, table, 0), .finish = Finish::faceted};
    if (const auto spacing = survey_.particle_spacing.find(&object);
        spacing != survey_.particle_spacing.end()) {
        for (const Vec3& particle : particles) part.vertices.push_back(space.point(particle));
        part.ball_radius = spacing->second > 0 ? float(spacing->second / 2 / space.radius)
                                               : ball_radius_for(survey_.balls + 1);
        return part;
    }
    const formats::FrameMesh surface = run.figure(object, frame).mesh;
    if (!surface.faces) return {.colors = {coloring().object_color(object)}};
    part.faces = surface.faces;
    for (const Vec3& vertex : surface.vertices) part.vertices.push_back(space.point(vertex));
    part.vertices = without_bevels(part.vertices, part.faces->triangles);
    if (part.colors.size() > 1) {
        const std::vector<Color> of_particles = std::exchange(part.colors, {});
        for (const std::uint32_t particle : nearest_particles(surface.vertices, particles))
            part.colors.push_back(of_particles[particle]);
    }
    finish_liquid(part, object, table);
    return part;
}

Part Stage::object_part(const FrameSelection& selection, const RecordedObject& object, int frame,
                        const formats::Table& table) const {
    if (object.presentation.form == Form::liquid)
        return liquid_part(*selection.recording, object, frame, table);
    if (object.has_bed())
        return water_over_bed(object, Shallows(*selection.recording, object, frame, table), table);
    Figure figure = selection.recording->figure(object, frame);
    if (object.presentation.endless) {
        const std::optional<Plane> plane = plane_of(figure);
        if (!plane || (is_level(*plane) && plane->offset == survey_.ground)) return {};
        return plane_part(*plane, framing_, coloring().object_color(object));
    }

    const std::uint32_t in_strand = figure.mesh.vertices_in_strand;
    const std::size_t copies = in_strand > 0 ? figure.mesh.vertices.size() / in_strand : figure.poses.size();
    StageSpace space = framing_.space();
    Part part{.faces = figure.mesh.faces,
              .colors = coloring().colors(object, table, copies),
              .finish = finish_of(object),
              .ball_radius = ball_radius_for(survey_.balls + 1),
              .vertices_in_strand = in_strand,
              .strand_radius = float(object.presentation.strands.radius / space.radius)};
    if (object.presentation.on_floor) {
        space.center.y -= walker_height * space.radius;
        figure.mesh.vertices = layout(object).placed_glyphs(figure.mesh);
        // Floors let the light through, so a shadow on another would pass for a person.
        part.casts_shadow = !object.presentation.floor_plan.has_named_levels();
    }
    if (!figure.poses.empty()) {
        part.placements.clear();
        for (const Pose& pose : figure.poses)
            part.placements.push_back({space.point(pose.position), pose.rotation.as<float>()});
        space.center = {};
    }
    part.vertices.reserve(figure.mesh.vertices.size());
    for (const Vec3& vertex : figure.mesh.vertices) part.vertices.push_back(space.point(vertex));
    if (object.presentation.on_floor && survey_.triangles < most_triangles_for_tokens)
        make_tokens(part, table, layout(object), space);
    return part;
}

std::vector<Part> Stage::parts(const FrameSelection& selection, int frame) const {
    std::vector<Part> parts;
    for (const RecordedObject* object : selection.objects) {
        const formats::Table table = table_for_part(selection, *object, frame);
        if (object->has_bed()) {
            const Shallows shallows(*selection.recording, *object, frame, table);
            parts.push_back(land_part(shallows, framing_, 1));
            parts.push_back(water_over_bed(*object, shallows, table));
            continue;
        }
        parts.push_back(object_part(selection, *object, frame, table));
        if (!object->presentation.on_floor) continue;
        parts.push_back(trails_.part(*selection.recording, *object, frame, table, parts.back().colors,
                                     layout(*object), framing_.space(), options_.trail));
        for (Part& part :
             floor_plan_parts(object->presentation.floor_plan, layout(*object), framing_.space()))
            parts.push_back(std::move(part));
    }
    return parts;
}

}  // namespace sim::render
