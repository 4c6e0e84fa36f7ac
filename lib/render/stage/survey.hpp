// A first look through a run, to learn where its motion goes before a camera is placed.
#pragma once

#include <map>

#include "kernels/geometry/shapes/shape.hpp"
#include "recording/coloring.hpp"
#include "render/stage/frame_selection.hpp"
#include "render/stage/plan_layout.hpp"

namespace sim::render {

struct Survey {
    /// Several selections, such as the runs of a sweep, get one camera and one scale of colours.
    Survey(std::span<const FrameSelection> selections, const RenderOptions& options);
    /// Looks at the crowds' plans alone.
    Survey(const ObjectList& crowds, const RenderOptions& options);

    std::vector<Vec3> action;      ///< outermost points of what is simulated, all along its motion; m
    std::vector<Vec3> props;       ///< the same of scenery that has an end
    std::optional<double> ground;  ///< the height of a level plane that never moves; m
    std::vector<Vec3> walls;       ///< the normals of the other planes
    bool on_floor = false;         ///< something walks on a floor plan
    std::size_t triangles = 0;     ///< the most in one frame, with strands as what they cost
    std::size_t balls = 0;         ///< the most bare vertices in one frame
    Coloring coloring;
    std::map<const RecordedObject*, PlanLayout> layouts;  ///< of each crowd
    bool is_stacked = false;                              ///< storeys stand above each other
    std::vector<PlanLayout::Label> labels;
    /// By the name of each liquid, how far a ray runs through it as a rule; m.
    std::map<std::string, double> liquid_thickness;
    /// For each liquid that is shown as particles, the distance between them; m.
    std::map<const RecordedObject*, double> particle_spacing;
    bool has_land = false;  ///< the bed of shallow water is shown

private:
    /// Returns the number of vertices and poses that were read.
    std::size_t look_at_frame(const FrameSelection& selection, int frame);
    void note_liquid(const Recording& run, const RecordedObject& object, int frame,
                     const formats::FrameMesh& surface);
    void note_shallows(const Recording& run, const RecordedObject& object, int frame);
    void note_plane(const RecordedObject& object, const Plane& plane);
    void note_floor_plans(const ObjectList& objects, const RenderOptions& options);

    bool shows_particles_ = false;
};

/// The plane that a figure is a piece of. None if it has no triangle with an area.
std::optional<Plane> plane_of(const Figure& figure);

/// Whether the plane faces straight up.
bool is_level(const Plane& plane);

}  // namespace sim::render
