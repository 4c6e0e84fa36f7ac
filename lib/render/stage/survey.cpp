#include "render/stage/survey.hpp"

#include <algorithm>

#include "kernels/math/functions.hpp"
#include "recording/shallows.hpp"
#include "render/stage/frame_selection.hpp"

namespace sim::render {
namespace {

// A small run is looked at closely, and a large one at a few frames.
constexpr std::size_t vertices_to_survey = 400'000;
constexpr std::size_t vertices_like_a_file = 100;  ///< opening one costs as much as reading these
constexpr std::size_t fewest_surveyed_frames = 6;
constexpr std::size_t most_surveyed_frames = 100;

constexpr std::size_t triangles_like_a_segment = 2;  ///< a lamp takes about as long to draw these

/// The points that lie farthest along the axes and diagonals of a cube, and some from all over.
std::vector<Vec3> outline_of(std::span<const Vec3> points) {
    constexpr std::size_t from_all_over = 100;
    if (points.size() <= from_all_over) return {points.begin(), points.end()};
    std::vector<Vec3> outline;
    for (int code = 0; code < 13; ++code) {
        const int x = code % 3 - 1, y = code / 3 % 3 - 1, z = code / 9 - 1;
        const Vec3 direction = Vector3<int>{x, y, z}.as<double>();
        const auto [low, high] =
            std::ranges::minmax(points, {}, [&](const Vec3& p) { return dot(p, direction); });
        outline.insert(outline.end(), {low, high});
    }
    for (std::size_t i = 0; i < from_all_over; ++i)
        outline.push_back(points[i * points.size() / from_all_over]);
    return outline;
}

/// `radius` is that of the figure's strands.
std::vector<Vec3> outline_of(const Figure& figure, double radius) {
    std::vector<Vec3> outline =
        outline_of(Figure{{outline_of(figure.mesh.vertices)}, figure.poses}.world_vertices());
    if (radius == 0) return outline;
    std::vector<Vec3> grown;
    for (const Vec3& point : outline) {
        for (const Vec3& step : {Vec3{radius, 0, 0}, Vec3{0, radius, 0}, Vec3{0, 0, radius}})
            grown.insert(grown.end(), {point - step, point + step});
    }
    return outline_of(grown);
}

}  // namespace

Survey::Survey(std::span<const FrameSelection> selections, const RenderOptions& options)
    : coloring(options.color, options.color_range), shows_particles_(options.particles) {
    for (const FrameSelection& selection : selections) {
        coloring.observe(*selection.recording);
        note_floor_plans(selection.objects, options);
        const std::size_t size = look_at_frame(selection, selection.frames.back());
        const std::size_t affordable = vertices_to_survey / selections.size() / (size + 1);
        std::vector<int> frames =
            spread(selection.frames, clamp(affordable, fewest_surveyed_frames, most_surveyed_frames));
        frames.pop_back();
        for (const int frame : frames) look_at_frame(selection, frame);
    }
    coloring.require_column();
}

Survey::Survey(const ObjectList& crowds, const RenderOptions& options)
    : coloring(options.color, options.color_range) {
    note_floor_plans(crowds, options);
}

std::size_t Survey::look_at_frame(const FrameSelection& selection, int frame) {
    std::size_t read = 0, frame_triangles = 0, frame_balls = 0;
    for (const RecordedObject* object : selection.objects) {
        const formats::Presentation& presentation = object->presentation;
        if (presentation.still && frame != selection.frames.back()) continue;
        Figure figure = selection.recording->figure(*object, frame);
        if (presentation.on_floor) figure.mesh.vertices = layouts.at(object).placed_glyphs(figure.mesh);
        if (coloring.needs_table(*object)) coloring.observe(selection.recording->table(*object, frame));
        read +=
            vertices_like_a_file + (figure.poses.empty() ? figure.mesh.vertices.size() : figure.poses.size());
        if (figure.mesh.faces) {
            frame_triangles += figure.mesh.faces->triangles.size() * max(figure.poses.size(), std::size_t{1});
        } else if (figure.mesh.vertices_in_strand > 0) {
            frame_triangles += triangles_like_a_segment * figure.mesh.vertices.size();
        } else {
            frame_balls += figure.mesh.vertices.size();
        }

        if (presentation.form == Form::liquid) note_liquid(*selection.recording, *object, frame, figure.mesh);
        if (object->has_bed()) note_shallows(*selection.recording, *object, frame);
        if (presentation.endless) {
            const std::optional<Plane> plane = plane_of(figure);
            if (plane && frame == selection.frames.back()) note_plane(*object, *plane);
            continue;
        }
        const std::vector<Vec3> outline = outline_of(figure, presentation.strands.radius);
        std::vector<Vec3>& points = presentation.scenery && presentation.still ? props : action;
        points.insert(points.end(), outline.begin(), outline.end());
    }
    triangles = max(triangles, frame_triangles);
    balls = max(balls, frame_balls);
    return read;
}

void Survey::note_liquid(const Recording& run, const RecordedObject& object, int frame,
                         const formats::FrameMesh& surface) {
    double volume = 0, area = 0;
    const std::vector<Vec3>& at = surface.vertices;
    for (std::size_t face = 0; surface.faces && face < surface.faces->triangles.size(); ++face) {
        const auto& [a, b, c] = surface.faces->triangles[face];
        const Vec3 twice_area = cross(at[b] - at[a], at[c] - at[a]);
        area += length(twice_area) / 2;
        volume += dot(at[a] - at.front(), twice_area) / 6;
    }
    // Cauchy's mean chord.
    double& thickness = liquid_thickness[object.name];
    if (area > 0) thickness = max(thickness, 4 * volume / area);
    if (!shows_particles_) return;
    const std::vector<Vec3> particles = run.places(object, frame, run.table(object, frame));
    std::ranges::copy(outline_of(particles), std::back_inserter(action));
    balls = max(balls, particles.size());
    double& spacing = particle_spacing[&object];
    if (!particles.empty()) spacing = max(spacing, math::cbrt(volume / double(particles.size())));
}

void Survey::note_shallows(const Recording& run, const RecordedObject& object, int frame) {
    const Shallows shallows(run, object, frame, run.table(object, frame));
    double& thickness = liquid_thickness[object.name];
    thickness = max(thickness, shallows.mean_depth());
    has_land = true;
    const Vec3 half_cell{shallows.cell_size / 2, 0, shallows.cell_size / 2};
    for (const Vec3& point : outline_of(shallows.bed))
        action.insert(action.end(), {point - half_cell, point + half_cell});
}

void Survey::note_plane(const RecordedObject& object, const Plane& plane) {
    if (object.presentation.still && is_level(plane)) {
        ground = min(ground.value_or(infinity), plane.offset);
    } else {
        walls.push_back(plane.normal);
    }
}

void Survey::note_floor_plans(const ObjectList& objects, const RenderOptions& options) {
    const bool has_labels = !labels.empty();  // those of a sweep's first run serve all
    for (const RecordedObject* object : objects) {
        if (!object->presentation.on_floor) continue;
        const formats::FloorPlan& plan = object->presentation.floor_plan;
        const PlanLayout& layout = layouts.try_emplace(object, plan, options).first->second;
        on_floor = true;
        is_stacked = is_stacked || layout.is_stacked();
        // A building is shown whole, however little of it is walked.
        std::ranges::copy(layout.corners(), std::back_inserter(plan.has_named_levels() ? action : props));
        if (!has_labels) std::ranges::move(layout.labels(), std::back_inserter(labels));
    }
    if (labels.empty() && (options.storeys || options.level))
        throw InputError("--storeys and --level are for a crowd with levels, and the run has none");
}

std::optional<Plane> plane_of(const Figure& figure) {
    if (!figure.mesh.faces || figure.mesh.faces->triangles.empty()) return std::nullopt;
    const std::vector<Vec3> vertices = figure.world_vertices();
    const auto& [a, b, c] = figure.mesh.faces->triangles.front();
    const Vec3 normal = normalized(cross(vertices[b] - vertices[a], vertices[c] - vertices[a]));
    if (normal == Vec3{}) return std::nullopt;
    return Plane{normal, dot(normal, vertices[a])};
}

bool is_level(const Plane& plane) { return plane.normal.y > 1 - 1e-12; }

}  // namespace sim::render
