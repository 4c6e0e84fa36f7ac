// How the pressure and a cloth push each other.
//
// A cloth is so light and slack that the least error in the force of an even pressure would crumple it. So
// each of its patches moves liquid only along its normal, and shows the same area on both sides where both
// are wet. It then feels the difference of the pressure across it, and nothing else.
#pragma once

#include "kernels/liquid/flip/stage.hpp"

namespace sim::liquid {

/// Scratch. Pressures and flows are in the projection's units.
class WetSheets {
public:
    /// `is_solved` is above zero in the cells that have a pressure.
    void begin(const Stage& stage, const Field& is_solved);
    bool is_empty() const { return patches_.empty(); }

    /// Adds to each cell what flows out of it, if the patches have the velocities `velocity_at(site)`.
    void add_outflows(FunctionRef<Vec3(const coupling::Site&)> velocity_at, Field& sums) const;
    void add_impulses(const Field& pressure, std::span<coupling::Wrench> impulses) const;
    /// Adds the weight of the liquid that the skins stand for.
    void add_weights(const Field& pressure, std::span<coupling::Wrench> impulses) const;

private:
    /// The area, in faces, with which a cell pushes a patch along its normal.
    struct Touch {
        std::uint32_t carrier = 0;
        std::int32_t index = 0;
        NodeIndex cell;
        Vec3 area;
        float along_normal = 0;
    };
    struct Patch {
        coupling::Site site;
        std::span<Touch> touches;
        bool has_two_sides = false;
    };

    void add_touches(const SolidFace& face, const Field& is_solved);
    /// Whether there is liquid on the other side of the cloth from a touch.
    bool is_wet_across(const Touch& touch, const Vec3& normal) const;
    static bool balance(std::span<Touch> touches, const Vec3& normal);

    const Stage* stage_ = nullptr;
    std::vector<Touch> touches_;
    std::vector<Patch> patches_;
};

}  // namespace sim::liquid
