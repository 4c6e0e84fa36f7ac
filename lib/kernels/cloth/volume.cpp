#include "kernels/cloth/volume.hpp"

#include <functional>

#include "kernels/parallel/parallel.hpp"

namespace sim::cloth {
namespace {

/// s. A missing volume is made up at this pace; all at once, it would be an explosion.
constexpr double inflation_time = 0.05;

}  // namespace

double enclosed_volume(const Model& model, std::span<const Vec3> position) {
    const Vec3 apex = position[model.elements.front().particles[0]];
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        double sum = 0;
        for (std::size_t index = begin; index < end; ++index) {
            const auto [a, b, c] = model.elements[index].particles;
            sum += dot(position[a] - apex, cross(position[b] - apex, position[c] - apex));
        }
        return sum;
    };
    return parallel_reduce(model.elements.size(), light_grain, 0.0, of_block, std::plus()) / 6;
}

VolumeConstraint::VolumeConstraint(const Model& model, double ratio)
    : model_(model),
      incidence_(model),
      target_(ratio * enclosed_volume(model, model.rest)),
      gradient_(model.particle_count()) {}

void VolumeConstraint::begin(const Interval& interval, std::span<const Vec3> position) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        double mobility = 0;
        for (std::size_t particle = begin; particle < end; ++particle) {
            Vec3 gradient;
            for (const std::uint32_t place : incidence_.at(particle)) {
                const auto [a, b, c] = model_.elements[place / 3].particles;
                gradient += cross(position[b] - position[a], position[c] - position[a]) * (1.0 / 6);
            }
            gradient_[particle] = gradient.as<float>();
            mobility += model_.inverse_mass[particle] * squared_length(gradient);
        }
        return mobility;
    };
    mobility_ = parallel_reduce(gradient_.size(), light_grain, 0.0, of_block, std::plus());
    const double missing = target_ - enclosed_volume(model_, position);
    growth_ = missing * interval.substep / max(inflation_time, interval.duration());
}

void VolumeConstraint::project(int substep, std::span<Shift> shifts) const {
    if (mobility_ == 0) return;
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        double sum = 0;
        for (std::size_t particle = begin; particle < end; ++particle)
            sum += dot(gradient_[particle], shifts[particle].by);
        return sum;
    };
    const double grown = parallel_reduce(gradient_.size(), light_grain, 0.0, of_block, std::plus());
    const auto pressure = static_cast<float>((growth_ * (substep + 1) - grown) / mobility_);
    parallel_for(gradient_.size(), light_grain, [&](std::size_t particle) {
        shifts[particle].by += gradient_[particle] * (pressure * shifts[particle].inverse_mass);
    });
}

}  // namespace sim::cloth
