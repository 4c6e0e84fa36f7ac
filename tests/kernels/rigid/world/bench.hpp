// A World whose bodies are lent out as the coupling would, with stand-ins for what cloth does to them.
#pragma once

#include <functional>
#include <numeric>

#include "kernels/rigid/sandbox.hpp"
#include "kernels/rigid/world.hpp"

namespace sim::rigid::sandbox {

using coupling::DetachedBodies;
using coupling::GivenContact;
using coupling::Load;

/// Build the scene in `plan`, and then step it.
class Bench {
public:
    Sandbox plan;
    SolverSettings settings;
    std::vector<std::uint32_t> lent;  ///< the bodies that are detached in each step
    int intervals = 10;
    std::vector<Load> loads;  ///< of the first that are lent
    std::function<void(const DetachedBodies&, std::vector<GivenContact>&)> find_contacts;

    // Of the last interval.
    std::vector<GivenContact> contacts;
    std::vector<Vec3> impulses;

    World& world() {
        if (!world_) world_.emplace(plan.model, plan.state, settings, plan.colliders);
        return *world_;
    }

    void lend_all() {
        lent.resize(plan.model.bodies.count());
        std::iota(lent.begin(), lent.end(), 0U);
    }

    /// Adds so many balls, far above, that small plain islands go to the heap solver.
    void crowd() {
        plan.add({.shape = ball(0.1)}, {{100, 1000, 0}});
        for (int count = 1; count < 300; ++count) plan.add_another({{100.0 + count, 1000, 0}});
    }

    double interval() const { return plan.step.duration / intervals; }

    void take_interval(DetachedBodies& bodies, int index) {
        const Step& step = plan.step;
        loads.resize(lent.size());
        contacts.clear();
        if (find_contacts) find_contacts(bodies, contacts);
        impulses.resize(contacts.size());
        bodies.advance({interval(), step.gravity, step.index, step.time_at(1.0 * index / intervals),
                        step.time_at((index + 1.0) / intervals)},
                       index * interval(), loads, contacts, impulses);
    }

    void run(int steps) {
        for (int count = 0; count < steps; ++count) {
            if (!lent.empty()) {
                std::unique_ptr<DetachedBodies> bodies = world().detach(lent, plan.colliders, plan.step);
                for (int index = 0; index < intervals; ++index) take_interval(*bodies, index);
                world().hand_back(std::move(bodies));
            }
            world().step(plan.colliders, plan.step);
            for (Collider& collider : plan.colliders) collider = collider.after(plan.step.duration);
            plan.step = plan.step.next();
        }
    }

    /// N that the given contacts put on a body, in the last interval.
    Vec3 force_on(std::uint32_t body) const {
        Vec3 sum;
        for (std::size_t index = 0; index < contacts.size(); ++index) {
            if (contacts[index].body == body) sum += impulses[index];
        }
        return sum / interval();
    }

    const Vec3& position(std::size_t body) { return world().state().pose[body].position; }
    const Vec3& velocity(std::size_t body) { return world().state().velocity[body]; }
    const Vec3& spin(std::size_t body) { return world().state().angular_velocity[body]; }

private:
    std::optional<World> world_;
};

/// Adds a grid of given contacts between the underside of a cube and the plane y = 0, as a rug would.
inline void add_rug(const DetachedBodies& bodies, std::uint32_t body, double side, double friction,
                    std::vector<GivenContact>& contacts) {
    for (const double x : {0.0, -0.25, 0.25, -0.5, 0.5}) {
        for (const double z : {0.0, -0.25, 0.25, -0.5, 0.5}) {
            const Vec3 point = bodies.motion(body).pose.to_world(Vec3{x, -0.5, z} * side);
            contacts.push_back({.body = body,
                                .point = point,
                                .normal = {0, 1, 0},
                                .separation = point.y,
                                .friction = friction});
        }
    }
}

}  // namespace sim::rigid::sandbox
