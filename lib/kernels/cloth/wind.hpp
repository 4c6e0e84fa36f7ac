// Drag and lift on each triangle, as on a flat plate.
#pragma once

#include "kernels/cloth/model.hpp"
#include "kernels/cloth/settings.hpp"
#include "kernels/fields/velocity_field.hpp"

namespace sim::cloth {

class WindForces {
public:
    WindForces(const Model& model, const Wind& wind, std::uint64_t seed);

    /// s for which the forces may be held constant while no particle is faster than `speed`.
    double longest_interval(double time, double speed) const;

    /// N on each particle, to be held for `duration`. Valid until the next call.
    std::span<const Vec3> at(double time, double duration, const Particles& particles);

private:
    /// 1/s at which air of this relative speed brings the cloth to its own speed.
    double rate(double speed) const;

    const Model& model_;
    const Wind& wind_;
    Incidence incidence_;
    double area_density_;
    std::vector<Flow> air_;
    std::vector<Vec3> on_element_, forces_;
};

}  // namespace sim::cloth
