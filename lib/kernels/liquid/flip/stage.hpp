// What the parts of a substep share.
#pragma once

#include "kernels/liquid/level_set.hpp"

namespace sim::liquid {

/// A face of a solid that the liquid may reach.
struct SolidFace {
    const coupling::CutFace* cut = nullptr;
    coupling::Site site;

    bool is_of_sheet() const { return site.sheet_normal != Vec3{}; }
};

/// A face in a nozzle.
struct HeldFace {
    std::int32_t index = 0;
    int axis = 0;
    float velocity = 0;  ///< m/s
};

struct Stage {
    const Settings& settings;
    const Substep& substep;
    LevelSet& level_set;
    coupling::Boundary& boundary;
    std::span<const SolidFace> solid_faces;
    std::span<const HeldFace> held_faces;

    const CellGrid& grid() const { return level_set.grid(); }
    const TileSet& region() const { return level_set.region(); }
    /// kg
    double cell_mass() const { return settings.density * settings.cell_size * square(settings.cell_size); }

    /// Of the way between the centres on either side of a face.
    double wet_share(std::int32_t face, int axis) const {
        const float high = level_set.distance()[face],
                    low = level_set.distance()[face - grid().strides()[axis]];
        if ((high < 0) == (low < 0)) return high < 0 ? 1 : 0;
        return min(high, low) / (min(high, low) - max(high, low));
    }

    /// Whether the velocity through a side is given.
    bool is_wall(int side) const {
        return !settings.domain.has<OpenSide>(side) && !settings.domain.has<PeriodicSide>(side);
    }

    /// Visits the faces of a side that `is_wall` as `visit(face, inner cell, velocity)`.
    template <class Visit>
    void for_each_wall_face(int side, const Visit& visit) const {
        const auto* inflow = std::get_if<InflowSide>(&settings.domain.sides[side]);
        const auto* wall = std::get_if<NoSlipSide>(&settings.domain.sides[side]);
        const VelocityField flow =
            inflow != nullptr ? VelocityField(inflow->velocity, substep.time) : VelocityField();
        Vec3 sliding = wall != nullptr ? wall->velocity.at(substep.time) : Vec3{};
        sliding[side / 2] = 0;
        region().for_each_face_of(side, [&](int face, int inner, const NodeIndex& cell) {
            if (inflow == nullptr) return visit(face, inner, sliding);
            const Vec3 place = face_center(cell + unit_step(side / 2) * (side % 2), side / 2);
            return visit(face, inner, flow.at(grid().to_world(place)));
        });
    }
};

}  // namespace sim::liquid
