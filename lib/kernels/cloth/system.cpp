#include "kernels/cloth/system.hpp"

#include "kernels/cloth/collision/tangles.hpp"
#include "kernels/cloth/stepper.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::cloth {
namespace {

/// m/s of the fastest point of any obstacle that has an end, or of the origin of one that has none.
double fastest_obstacle(std::span<const Obstacle> obstacles) {
    double fastest = 0;
    for (const Obstacle& obstacle : obstacles) {
        const Collider& collider = obstacle.collider;
        const Bounds& bounds = collider.solid->bounds();
        const double arm = bounds.is_finite() ? length(max(abs(bounds.low), abs(bounds.high))) : 0;
        fastest = max(fastest, length(collider.velocity) + length(collider.angular_velocity) * arm +
                                   collider.deformation_speed());
    }
    return fastest;
}

/// Where a cloth may get in this step, even if it doubles its speed, or is hit or pulled.
Bounds range_in_step(const Cloth& cloth, const Step& step, double obstacle_speed) {
    const Extent extent = measure_extent(cloth);
    double travel =
        (extent.speed_against({}) + obstacle_speed + length(step.gravity) * step.duration) * step.duration;
    std::vector<PinTarget> pins;
    cloth.pin_targets(step, 1, cloth.pins_now(), pins);
    for (const PinTarget& pin : pins)
        travel = max(travel, distance(pin.position, cloth.particles().position[pin.particle]));
    return extent.position.grown(2 * travel + cloth.model().mean_edge + cloth.settings().thickness);
}

/// Cloths that may touch in this step are stepped together.
Grouping group_cloths(std::span<const std::unique_ptr<Cloth>> cloths, const Step& step,
                      std::span<const Obstacle> obstacles) {
    DisjointSets sets(cloths.size());
    if (cloths.size() < 2) return sets.groups();
    const double obstacle_speed = fastest_obstacle(obstacles);
    std::vector<Bounds> ranges;
    for (std::uint32_t index = 0; index < cloths.size(); ++index) {
        ranges.push_back(range_in_step(*cloths[index], step, obstacle_speed));
        for (std::uint32_t other = 0; other < index; ++other) {
            if (collide(*cloths[index], *cloths[other]) && ranges[index].overlaps(ranges[other]))
                sets.join(index, other);
        }
    }
    return sets.groups();
}

}  // namespace

System::System() : stepper_(std::make_unique<Stepper>()) {}
System::~System() = default;

Cloth& System::add(Settings settings, double step_duration, std::vector<std::string>& notices) {
    Cloth& cloth =
        *cloths_.emplace_back(std::make_unique<Cloth>(std::move(settings), step_duration, notices));
    scratches_.push_back(std::make_unique<Scratch>(cloth));
    const Bounds bounds = bounds_of(cloth.particles().position);
    for (const auto& other : cloths_) {
        if (collide(cloth, *other) && bounds.overlaps(bounds_of(other->particles().position)))
            report_tangles(cloth, *other, notices);
    }
    return cloth;
}

void System::step(const Step& step, std::span<Obstacle> obstacles) {
    const Grouping groups = group_cloths(cloths_, step, obstacles);
    std::vector<std::vector<Scratch*>> members(groups.count());
    for (std::size_t index = 0; index < cloths_.size(); ++index) {
        std::unique_ptr<Scratch>& scratch = scratches_[index];
        if (scratch->particle_count != cloths_[index]->model().particle_count()) {
            scratch = std::make_unique<Scratch>(*cloths_[index]);
        }
        members[groups.group_of[index]].push_back(scratch.get());
    }
    for (const std::vector<Scratch*>& group : members) stepper_->step(group, step, obstacles);
    for (const auto& cloth : cloths_) cloth->note_convergence();
    for (const auto& cloth : cloths_) cloth->tear();
}

void System::list_fields(const StateVisitor& visit) {
    for (const auto& cloth : cloths_) cloth->list_fields(visit);
}

void System::state_was_replaced() {
    for (const auto& cloth : cloths_) cloth->state_was_replaced();
}

}  // namespace sim::cloth
