// A cloth as a member of an island: its proxy, and the pins, wind and volume that go with each interval of
// its solver.
#include <cassert>

#include "kernels/cloth/cloth.hpp"
#include "kernels/cloth/tearing.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::cloth {

void Cloth::build_proxy() {
    proxy_ = {};
    proxy_.name = settings_.name;
    proxy_.thickness = settings_.thickness;
    proxy_.friction = settings_.friction;
    proxy_.collides_with_itself = settings_.self_collision;
    proxy_.collides_with_others = settings_.cloth_collision;
    proxy_.position = particles_.position;
    proxy_.velocity = particles_.velocity;
    proxy_.rest = model_.rest;
    proxy_.mass = model_.mass;
    proxy_.spacing = model_.mean_edge;
    proxy_.widest_spacing = model_.longest_edge;
    proxy_.size = sqrt(model_.area);
    for (const double mass : model_.mass) proxy_.is_free.push_back(mass > 0 ? 1 : 0);
    for (const coupling::Hold& hold : holds_) proxy_.is_free[hold.point] = 0;
    proxy_.segments.reserve(model_.edges.size());
    for (const Edge& edge : model_.edges) proxy_.segments.push_back(edge.particles);
    proxy_.faces.reserve(model_.elements.size());
    for (const Element& element : model_.elements)
        proxy_.faces.push_back({element.particles, element.edges, element.face});
}

void Cloth::aim_holds(const Step& step, double fraction) {
    targets_.clear();
    auto attachment = attachments_.begin();
    for (std::size_t index = 0; index < holds_.size(); ++index) {
        const coupling::Hold& hold = holds_[index];
        const Vec3 offset = settings_.pins[hold.pin].offset.at(step.time_at(fraction));
        if (hold.is_attached) {
            assert(attachment->node == hold.point);
            (attachment++)->offset = offset;
        } else {
            targets_.push_back({hold.point, mix(hold.place, places_at_start_[index], 1 - fraction) + offset});
        }
    }
}

void Cloth::set_pin_velocities(double duration) {
    for (const auto& [particle, target] : targets_)
        particles_.velocity[particle] = (target - particles_.position[particle]) / duration;
}

void Cloth::begin_step(const Step& step) {
    places_at_start_.clear();
    for (const coupling::Hold& hold : holds_)
        places_at_start_.push_back(particles_.position[hold.point] -
                                   settings_.pins[hold.pin].offset.at(step.start_time));
    aim_holds(step, 1);
    set_pin_velocities(step.duration);
}

void Cloth::end_step() {
    convergence_ += solver_->take_convergence();
    if (settings_.tear_strain && split_strained_particles(model_, settings_.material, proxy_.is_free,
                                                          *settings_.tear_strain, topology_, particles_))
        state_was_replaced();
}

int Cloth::substeps(const Step& step, double speed, bool may_touch) const {
    const int alone = solver_->substeps(), in_contact = solver_->substeps_in_contact();
    if (may_touch || volume_) return in_contact;
    if (!wind_) return alone;
    const double for_wind = step.duration / wind_->longest_interval(step.start_time, speed);
    return static_cast<int>(clamp<double>(std::ceil(for_wind), alone, in_contact));
}

double Cloth::longest_interval(double time, double speed) const {
    return min(solver_->longest_interval(), wind_ ? wind_->longest_interval(time, speed) : infinity);
}

void Cloth::begin_interval(const coupling::Interval& shared, std::span<Shift> shifts) {
    assert(shifts.size() == shift_count() && shared.substeps > 0 && shared.start < shared.end);
    assert(proxy_.position.data() == particles_.position.data());
    aim_holds(shared.step, shared.end);
    Interval interval{shared.substep, shared.substeps, shared.step.gravity, settings_.damping, {}, targets_};
    if (wind_)
        interval.forces =
            wind_->at(shared.step.time_at((shared.start + shared.end) / 2), interval.duration(), particles_);
    if (volume_) volume_->begin(interval, particles_.position);
    const std::span<const double> inverse_mass = model_.inverse_mass;
    parallel_for(shifts.size(), 2 * light_grain, [&](std::size_t row) {
        shifts[row] = {{}, row < inverse_mass.size() ? static_cast<float>(inverse_mass[row]) : 0};
    });
    solver_->begin(interval, particles_, shifts);
    set_pin_velocities(interval.duration());
}

void Cloth::advance(int done, int count, std::span<Shift> shifts) {
    if (!volume_) return solver_->advance(count, shifts);
    for (int substep = done; substep < done + count; ++substep) {
        solver_->advance(1, shifts);
        volume_->project(substep, shifts);
    }
}

}  // namespace sim::cloth
