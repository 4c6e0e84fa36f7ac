// One step of cloths that may touch each other: the loop over intervals and substeps that every solver
// shares.
#pragma once

#include "kernels/cloth/obstacle_contact.hpp"
#include "kernels/cloth/volume.hpp"
#include "kernels/cloth/wind.hpp"

namespace sim::cloth {

/// Bounds on where a cloth's particles are and how they move.
struct Extent {
    Bounds position, velocity;

    /// m/s that no particle exceeds against something of this velocity.
    double speed_against(const Vec3& other) const {
        return length(max(abs(velocity.low - other), abs(velocity.high - other)));
    }
};

/// Throws Divergence for a cloth that has left the physical range.
Extent measure_extent(const Cloth& cloth);

/// Scratch.
class Stepper {
public:
    void step(std::span<Cloth* const> cloths, const Step& step, std::span<Obstacle> obstacles);

private:
    /// A cloth on its way through the step.
    struct Member {
        Cloth* cloth = nullptr;
        std::uint32_t first_shift = 0;
        std::vector<PinTarget> pins_at_start, pins;
        std::optional<WindForces> wind;
        std::optional<VolumeConstraint> volume;
        Extent extent;
        Interval interval;
    };

    void gather(std::span<Cloth* const> cloths);
    std::span<Shift> shifts_of(const Member& member);
    double longest_interval(const Member& member, double time) const;
    void take_intervals();
    void begin_interval(Member& member, int substeps_before, int substeps);
    void find_contacts();
    void take_substeps();

    Step step_;
    int substeps_ = 1;
    std::vector<Member> members_;
    std::vector<Obstacle> obstacles_;  ///< as the interval begins
    std::vector<Shift> shifts_;        ///< of all members
    ObstacleSearch obstacle_search_;
    ObstacleContacts found_;
    ContactSet collider_contacts_;
    BodyContactSet body_contacts_;
};

}  // namespace sim::cloth
