#include "kernels/liquid/sph/viscosity.hpp"

namespace sim::liquid::sph {
namespace {

using coupling::Twist;
using coupling::Wrench;

/// Of the jostling that a substep damps. Less leaves still water restless, and four times this overshoots.
constexpr float calming_share = 0.1F;

double work_of(const Wrench& impulse, const Twist& velocity, const Units& units) {
    return (dot(impulse.linear, velocity.linear) + dot(impulse.angular, velocity.angular)) /
           (units.impulse() * units.speed());
}

}  // namespace

/// The first layer is half a spacing from a solid, and its stress is the viscosity times its slip over that.
float ViscositySolver::drag_of(const Contact& contact) const {
    return 2 * viscosity_ * contact.density / kernel_scales().wall_density;
}

void ViscositySolver::find_first_residual(const Stage& stage, Scalars& pressures, const Rows& velocities) {
    Rows& expected = direction_.particles;
    stage.points.copy_to_images(pressures);
    sum_pressure_forces(stage.neighbors, pressures, expected);
    stage.for_each_particle([&](std::size_t index) { expected[index].value += velocities[index].value; });
    for (const Contact& contact : stage.contacts.all())
        contact.site.add(
            contact.gradient().as<double>() * (pressures[contact.particle] * stage.units.impulse()),
            response_.carriers);
    if (stage.contacts.has_carriers()) stage.boundary.respond(response_.carriers, direction_.carriers);

    stage.points.reflect_velocities(expected, &Image::sticking);
    sum_dashpots(stage.neighbors, expected, residual_.particles);
    stage.for_each_particle([&](std::size_t index) { residual_.particles[index].value *= viscosity_; });
    for (const Contact& contact : stage.contacts.all()) {
        const Vec3f own = stage.velocity_of(contact) +
                          (contact.site.of(direction_.carriers) / stage.units.speed()).as<float>();
        const Vec3f drag = (own - expected[contact.particle].value) * drag_of(contact);
        residual_.particles[contact.particle].value += drag;
        contact.site.add(drag.as<double>() * -stage.units.impulse(), residual_.carriers);
    }
}

void ViscositySolver::find_preconditioner(const Stage& stage) {
    stage.for_each_particle(
        [&](std::size_t index) { particle_weights_[index] = 1 + viscosity_ * kernel_scales().dashpots; });
    for (const Contact& contact : stage.contacts.all()) {
        particle_weights_[contact.particle] += drag_of(contact);
        for (int k = 0; k < static_cast<int>(contact.site.count); ++k) {
            const std::uint32_t carrier = contact.site.carriers[k];
            const double mobility =
                dot(stage.boundary.response_of(carrier, {contact.normal.as<double>(), {}}).linear,
                    contact.normal.as<double>());
            carrier_weights_[carrier] =
                max(carrier_weights_[carrier], 1.0) +
                drag_of(contact) * contact.site.weights[k] * mobility * stage.units.mass();
        }
    }
}

double ViscositySolver::precondition(const Stage& stage) {
    double product = stage.sum([&](std::size_t index) {
        const Vec3f& residual = residual_.particles[index].value;
        preconditioned_.particles[index] = {residual * (1 / particle_weights_[index])};
        return dot(residual, preconditioned_.particles[index].value);
    });
    for (std::size_t carrier = 0; carrier < carrier_weights_.size(); ++carrier) {
        if (carrier_weights_[carrier] == 0) continue;
        preconditioned_.carriers[carrier] =
            stage.boundary.response_of(carrier, residual_.carriers[carrier] / carrier_weights_[carrier]);
        product += work_of(residual_.carriers[carrier], preconditioned_.carriers[carrier], stage.units);
    }
    return product;
}

double ViscositySolver::find_response(const Stage& stage) {
    stage.points.reflect_changes(direction_.particles, &Image::sticking);
    sum_dashpots(stage.neighbors, direction_.particles, response_.particles);
    double product = stage.sum([&](std::size_t index) {
        const Vec3f& direction = direction_.particles[index].value;
        response_.particles[index] = {direction - response_.particles[index].value * viscosity_};
        return dot(direction, response_.particles[index].value);
    });
    for (std::size_t carrier = 0; carrier < carrier_weights_.size(); ++carrier) {
        response_.carriers[carrier] = carrier_weights_[carrier] > 0
                                          ? stage.boundary.momentum_of(carrier, direction_.carriers[carrier])
                                          : Wrench{};
        product += work_of(response_.carriers[carrier], direction_.carriers[carrier], stage.units);
    }
    for (const Contact& contact : stage.contacts.all()) {
        const Vec3f slip = direction_.particles[contact.particle].value -
                           (contact.site.of(direction_.carriers) / stage.units.speed()).as<float>();
        response_.particles[contact.particle].value += slip * drag_of(contact);
        contact.site.add(slip.as<double>() * (-drag_of(contact) * stage.units.impulse()), response_.carriers);
        product += squared_length(slip) * drag_of(contact);
    }
    return product;
}

void ViscositySolver::descend(const Stage& stage, Rows& velocities) {
    constexpr int most_iterations = 300;
    double error = precondition(stage);
    // What is left is applied as it is, which keeps the momentum. The lighter a carrier, the more that jolts
    // it.
    double lightness = 1;
    for (const double weight : carrier_weights_) lightness = max(lightness, weight);
    const double goal = error * square(1e-2 / (1 + viscosity_)) / lightness;
    float kept = 0;
    for (int iteration = 0; iteration < most_iterations && error > goal; ++iteration) {
        stage.for_each_particle([&](std::size_t index) {
            direction_.particles[index].value =
                preconditioned_.particles[index].value + direction_.particles[index].value * kept;
        });
        for (std::size_t carrier = 0; carrier < taken_.size(); ++carrier)
            direction_.carriers[carrier] =
                preconditioned_.carriers[carrier] + direction_.carriers[carrier] * kept;
        const double curvature = find_response(stage);
        if (!(curvature > 0)) break;
        const auto step = static_cast<float>(error / curvature);
        stage.for_each_particle([&](std::size_t index) {
            velocities[index].value += direction_.particles[index].value * step;
            residual_.particles[index].value -= response_.particles[index].value * step;
        });
        for (std::size_t carrier = 0; carrier < taken_.size(); ++carrier) {
            if (carrier_weights_[carrier] == 0) continue;
            taken_[carrier] += stage.boundary.momentum_of(carrier, direction_.carriers[carrier] * step);
            residual_.carriers[carrier] += response_.carriers[carrier] * -step;
        }
        const double next = precondition(stage);
        kept = static_cast<float>(next / error);
        error = next;
    }
}

void ViscositySolver::solve(const Stage& stage, float viscosity, Scalars& pressures, Rows& velocities) {
    viscosity_ = viscosity;
    const std::size_t carriers = stage.contacts.has_carriers() ? stage.boundary.carrier_count() : 0;
    for (Rows* field :
         {&direction_.particles, &preconditioned_.particles, &residual_.particles, &response_.particles})
        stage.points.fit(*field);
    stage.points.fit(particle_weights_);
    for (auto* velocity : {&direction_.carriers, &preconditioned_.carriers}) velocity->assign(carriers, {});
    for (auto* impulses : {&residual_.carriers, &response_.carriers, &taken_}) impulses->assign(carriers, {});
    carrier_weights_.assign(carriers, 0);

    find_first_residual(stage, pressures, velocities);
    find_preconditioner(stage);
    descend(stage, velocities);
    stage.for_each_particle(
        [&](std::size_t index) { velocities[index].value += residual_.particles[index].value; });
    for (std::size_t carrier = 0; carrier < carriers; ++carrier)
        taken_[carrier] += residual_.carriers[carrier];
    if (carriers > 0) stage.boundary.apply(taken_);
}

void ViscositySolver::calm(const Stage& stage, Rows& velocities) {
    Rows &once = residual_.particles, &twice = response_.particles;
    stage.points.fit(once);
    stage.points.fit(twice);
    stage.points.reflect_velocities(velocities);
    sum_dashpots(stage.neighbors, velocities, once);
    // Crowded particles have more dashpots, which would overshoot.
    stage.for_each_particle([&](std::size_t index) {
        once[index].value *= calming_share / square(kernel_scales().dashpots *
                                                    square(max(stage.neighbors.densities[index], 1.0F)));
    });
    stage.points.reflect_changes(once);
    sum_dashpots(stage.neighbors, once, twice);
    stage.for_each_particle([&](std::size_t index) { velocities[index].value -= twice[index].value; });
}

}  // namespace sim::liquid::sph
