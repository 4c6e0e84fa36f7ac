// A small world of bodies, colliders and joints for the contact solver's tests.
#pragma once

#include "kernels/math/random.hpp"
#include "kernels/rigid/solver.hpp"
#include "support/one_result.hpp"

namespace sim::rigid::sandbox {

inline constexpr double g = 9.81;

inline Shape ball(double radius) { return {Sphere{radius}}; }
inline Shape cube(double side) { return {Box{{side, side, side}}}; }
inline Quat about_z(double degrees) { return from_axis_angle({0, 0, 1}, radians(degrees)); }

inline Vec3 random_vector(Random& random, double extent) {
    return {random.uniform(-extent, extent), random.uniform(-extent, extent),
            random.uniform(-extent, extent)};
}

class Sandbox {
public:
    Model model;
    BodyState state;
    std::vector<Collider> colliders;
    ContactSettings settings;
    Step step;

    std::uint32_t add(const BodySettings& body, const Pose& pose, const Vec3& velocity = {},
                      const Vec3& spin = {}) {
        std::vector<std::string> notices;
        model.bodies.kinds.emplace_back(body, BodyShape(body.shape, notices));
        return add_another(pose, velocity, spin);
    }

    /// Of the last kind.
    std::uint32_t add_another(const Pose& pose, const Vec3& velocity = {}, const Vec3& spin = {}) {
        model.bodies.kind_of.push_back(static_cast<std::uint32_t>(model.bodies.kinds.size() - 1));
        state.add(pose, velocity, spin);
        return static_cast<std::uint32_t>(model.bodies.count() - 1);
    }

    void add_collider(const Shape& shape = {Plane{}}) {
        std::vector<std::string> notices;
        colliders.push_back({make_solid(shape, notices)});
    }

    void join(const JointSettings& joint) { model.joints.emplace_back(joint, model.bodies, state); }

    Solver& solver() {
        if (!solver_) solver_ = make_solver(settings, model, state, colliders);
        return *solver_;
    }

    void run(int steps) {
        for (int count = 0; count < steps; ++count) {
            solver().step(state, colliders, step);
            for (Collider& collider : colliders) collider = collider.after(step.duration);
            step = step.next();
        }
    }

    const Vec3& position(std::size_t body) const { return state.pose[body].position; }
    Statistics sum() const { return statistics(model.bodies, state, step.gravity, 0, model.bodies.count()); }
    double energy() const { return sum().kinetic_energy + sum().potential_energy; }
    /// J in the joints' springs.
    double stored_energy() {
        double energy = 0;
        for (std::size_t index = 0; index < model.joints.size(); ++index) {
            const Joint& joint = model.joints[index];
            if (!joint.spring) continue;
            energy += joint.spring->energy(
                read_joint(joint, model.bodies, state, solver().hinge_angle(index)).coordinate,
                step.start_time);
        }
        return energy;
    }

    void list_fields(const StateVisitor& visit) {
        state.list_fields(visit);
        solver().list_fields(visit);
    }

private:
    std::unique_ptr<Solver> solver_;
};

}  // namespace sim::rigid::sandbox
