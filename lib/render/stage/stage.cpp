#include "render/stage/stage.hpp"

#include <algorithm>

#include "kernels/math/functions.hpp"
#include "render/stage/frame_selection.hpp"
#include "render/stage/plan_parts.hpp"
#include "render/stage/scenery.hpp"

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
            const Part part = object_part(selection, *object, frame, {});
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
        case Form::posed:
        case Form::strands: return Finish::smooth;
        default: return Finish::faceted;
    }
}

formats::Table Stage::table_for_colors(const FrameSelection& selection, const RecordedObject& object,
                                       int frame) const {
    return coloring().needs_table(object) ? selection.recording->table(object, frame) : formats::Table{};
}

Part Stage::object_part(const FrameSelection& selection, const RecordedObject& object, int frame,
                        const formats::Table& table) const {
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
        const formats::Table table = table_for_colors(selection, *object, frame);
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
