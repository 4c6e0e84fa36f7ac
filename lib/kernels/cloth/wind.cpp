#include "kernels/cloth/wind.hpp"

#include "kernels/parallel/parallel.hpp"

namespace sim::cloth {

WindForces::WindForces(const Model& model, const Wind& wind, std::uint64_t seed)
    : model_(model),
      wind_(wind),
      incidence_(model),
      area_density_(std::accumulate(model.mass.begin(), model.mass.end(), 0.0) / model.area),
      air_{UniformFlow{wind.velocity, wind.gusts, wind.gust_size, seed}},
      on_element_(model.elements.size()),
      forces_(model.particle_count()) {}

double WindForces::rate(double speed) const {
    return wind_.air_density * max(wind_.drag, wind_.lift) * speed / area_density_;
}

double WindForces::longest_interval(double time, double speed) const {
    return 0.5 / rate(length(wind_.velocity.at(time)) * (1 + wind_.gusts) + speed);
}

std::span<const Vec3> WindForces::at(double time, double duration, const Particles& particles) {
    const VelocityField air(air_, time);
    const Vec3 at_origin = air.at({});
    const bool is_uniform = air.is_uniform();
    const auto &position = particles.position, &velocity = particles.velocity;
    parallel_for(on_element_.size(), light_grain / 2, [&](std::size_t index) {
        const auto [a, b, c] = model_.elements[index].particles;
        const Vec3 flow =
            (is_uniform ? at_origin : air.at((position[a] + position[b] + position[c]) * (1.0 / 3))) -
            (velocity[a] + velocity[b] + velocity[c]) * (1.0 / 3);
        const Vec3 area = cross(position[b] - position[a], position[c] - position[a]) * 0.5;
        const Vec3 normal = normalized(area), heading = normalized(flow);
        const Vec3 along_flow = heading * dot(normal, heading);
        const double speed = length(flow);
        // However long a substep is, the air does no more than bring the cloth to its own speed.
        const double held = 1 / max(1.0, 0.5 * rate(speed) * duration);
        on_element_[index] = (along_flow * wind_.drag + (normal - along_flow) * wind_.lift) *
                             (0.5 * wind_.air_density * speed * dot(flow, area) * held);
    });
    parallel_for(forces_.size(), light_grain, [&](std::size_t particle) {
        Vec3 sum;
        for (const std::uint32_t place : incidence_.at(particle)) sum += on_element_[place / 3];
        forces_[particle] = sum * (1.0 / 3);
    });
    return forces_;
}

}  // namespace sim::cloth
