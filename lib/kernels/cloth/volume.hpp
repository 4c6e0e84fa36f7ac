// A closed cloth that holds its volume, like a balloon (Müller, Heidelberger, Hennix and Ratcliff 2007).
#pragma once

#include "kernels/cloth/solver.hpp"

namespace sim::cloth {

/// m³ inside a closed cloth; negative if its faces are wound inwards.
double enclosed_volume(const Model& model, std::span<const Vec3> position);

/// The volume is taken as linear in the shifts through one interval.
class VolumeConstraint {
public:
    VolumeConstraint(const Model& model, double ratio);

    void begin(const Interval& interval, std::span<const Vec3> position);
    void project(int substep, std::span<Shift> shifts) const;

private:
    const Model& model_;
    Incidence incidence_;
    double target_;  ///< m³

    std::vector<Vec3f> gradient_;  ///< m²
    double mobility_ = 0;          ///< m⁴/kg
    double growth_ = 0;            ///< m³ in each substep
};

}  // namespace sim::cloth
