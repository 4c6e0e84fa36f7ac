#include "kernels/liquid/flip/walls.hpp"

#include "kernels/liquid/flip/projection.hpp"

namespace sim::liquid {
namespace {

/// Liquid that is too thin for a pressure may still leave a solid or a wall.
bool holds_on(const Stage& stage, std::int32_t cell) { return stage.level_set.distance()[cell] < 0; }

}  // namespace

void stop_at_solids(const Stage& stage, FaceFields& faces) {
    for (int axis = 0; axis < 3; ++axis) stage.region().fill_ghosts(faces[axis], axis);
    std::vector<float> changes(stage.solid_faces.size());
    parallel_for(changes.size(), 1024, [&](std::size_t index) {
        const auto& [cut, site] = stage.solid_faces[index];
        if (!cut->is_main ||
            stage.level_set.cuts().closed()[cut->axis][cut->index] < 1 - least_telling_opening)
            return;
        const std::int32_t high = cut->index, low = high - stage.grid().strides()[cut->axis];
        const bool is_last = cut->cell[cut->axis] == stage.grid().counts()[cut->axis],
                   is_first = cut->cell[cut->axis] == 0;
        Vec3f velocity;
        for (int axis = 0; axis < 3; ++axis) {
            const auto at_center = [&](std::int32_t cell) {
                return faces[axis][cell] + faces[axis][cell + stage.grid().strides()[axis]];
            };
            velocity[axis] = axis == cut->axis
                                 ? faces[axis][high]
                                 : (at_center(is_first ? high : low) + at_center(is_last ? low : high)) / 4;
        }
        const float parting = dot(velocity - stage.boundary.velocity_at(site).as<float>(), cut->normal);
        if (parting < 0 || holds_on(stage, low) || holds_on(stage, high))
            changes[index] = -parting * cut->normal[cut->axis];
    });
    for (std::size_t index = 0; index < changes.size(); ++index)
        faces[stage.solid_faces[index].cut->axis][stage.solid_faces[index].cut->index] += changes[index];
}

void stop_at_walls(const Stage& stage, FaceFields& faces) {
    for (int side = 0; side < 6; ++side) {
        if (!stage.is_wall(side)) continue;
        const bool is_inflow = stage.settings.domain.has<InflowSide>(side);
        stage.for_each_wall_face(side, [&](int face, int inner, const Vec3& given) {
            float& velocity = faces[side / 2][face];
            if (is_inflow || holds_on(stage, inner) || (velocity < 0) == (side % 2 == 0))
                velocity = static_cast<float>(given[side / 2]);
        });
    }
}

}  // namespace sim::liquid
