#include "kernels/rigid/contact/contact_solver.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/rigid/collision/narrow_phase.hpp"
#include "kernels/rigid/contact/group_solver.hpp"
#include "kernels/rigid/flight.hpp"

namespace sim::rigid {
namespace {

/// A body is still while no point of it is faster than this share of √(g · size): 12 mm/s for a metre.
constexpr double still_speed_share = 4e-3;

/// The substeps hold a body's inertia fixed, so one on a joint may turn only this far in them, in radians.
constexpr double jointed_turn = 0.15;
constexpr double most_pieces = 64;

/// The most small groups of islands that are solved at once.
constexpr std::size_t group_solver_count = 64;
/// A scene of more than one block has the threads stand by through each step.
constexpr std::size_t bodies_per_block = 256;

/// Squares of speeds must fit single precision.
constexpr double fastest_speed = 1e15;

std::vector<Pair> joined_pairs(const Model& model) {
    std::vector<Pair> pairs;
    for (const Joint& joint : model.joints) {
        const auto [a, b] = joint.bodies;
        if (!joint.collide && b != the_world) pairs.push_back({min(a, b), max(a, b)});
    }
    return pairs;
}

void check_speed(const Mover& mover) {
    if (squared_length(mover.velocity) < square(fastest_speed) && mover.spin_rate < fastest_speed) return;
    throw Divergence("a speed has passed 1e15");
}

void note_penetration(const Contacts& contacts, std::size_t index, BodyState& state) {
    float gap = 0;
    for (const Contact::Point& point : contacts.patches[index].points) gap = min(gap, point.gap);
    const auto [a, b] = contacts.keys[index].pair;
    for (const std::uint32_t body : {a, b < state.penetration.size() ? b : a}) {
        state.penetration[body] = max(-double{gap}, state.penetration[body]);
    }
}

class ContactSolver final : public Solver {
public:
    ContactSolver(const ContactSettings& settings, const Model& model, std::span<const Collider> colliders)
        : settings_(settings),
          model_(model),
          forms_(make_forms(model.bodies)),
          activity_{std::vector<float>(model.bodies.count()),
                    std::vector<std::uint32_t>(model.bodies.count())},
          is_disturbed_(model.bodies.count()),
          joints_(model.joints.size()),
          colliders_(colliders.size()),
          collider_forms_(colliders.size()),
          movers_(model.bodies.count() + colliders.size()),
          broad_phase_(joined_pairs(model), colliders.size()),
          solver_bodies_(model.bodies.count()),
          group_solvers_(group_solver_count, GroupSolver(model, plan_, solver_bodies_)) {}

    void step(BodyState& state, std::span<const Collider> colliders, const Step& step) override {
        const auto work = [&] { take_step(state, colliders, step); };
        model_.bodies.count() > bodies_per_block ? with_threads_standing_by(work) : work();
    }

    void survey(BodyState& state, std::span<const Collider> colliders) override {
        find_contacts(state, colliders, {.duration = 0}, 0);
        for (std::size_t index = 0; index < found_.keys.size(); ++index)
            note_penetration(found_, index, state);
    }

    void list_fields(const StateVisitor& visit) override {
        visit("contact pairs", contacts_.keys);
        visit("contacts", contacts_.patches);
        visit("joint forces", joints_);
        visit("still time", activity_.still_time);
        visit("substeps", activity_.substeps);
        visit("disturbed", is_disturbed_);
    }

    void body_was_disturbed(std::size_t body) override {
        is_disturbed_[body] = 1;
        activity_.still_time[body] = 0;
    }

    std::span<const ContactReport> contact_reports() const override { return reports_; }

private:
    void take_step(BodyState& state, std::span<const Collider> colliders, const Step& step) {
        reports_.clear();
        const int pieces = count_pieces(find_contacts(state, colliders, step, 0), step);
        for (int index = 0; index < pieces; ++index) {
            const Step piece{step.duration / pieces, step.gravity, step.index,
                             step.time_at(1.0 * index / pieces), step.time_at((index + 1.0) / pieces)};
            if (pieces > 1) find_contacts(state, colliders, piece, index * piece.duration);
            std::swap(contacts_, found_);
            std::ranges::fill(is_disturbed_, 0);
            plan_islands(model_, settings_, movers_, contacts_.keys, step, activity_, plan_);
            advance(state, piece, pieces);
        }
    }

    /// Into `found_`, for a step that starts `delay` seconds after the colliders' own. See NarrowPhase.
    double find_contacts(const BodyState& state, std::span<const Collider> colliders, const Step& step,
                         double delay) {
        const Bodies& bodies = model_.bodies;
        parallel_for(bodies.count(), bodies_per_block, [&](std::size_t body) {
            const Vec3 &velocity = state.velocity[body], &spin = state.angular_velocity[body];
            const bool is_asleep =
                activity_.still_time[body] >= time_to_fall_asleep && velocity == Vec3{} && spin == Vec3{};
            movers_[body] = {&forms_[bodies.kind_of[body]],
                             bodies[body].surface,
                             state.pose[body],
                             state.pose[body].to_world(bodies[body].center),
                             velocity,
                             spin,
                             length(spin),
                             false,
                             is_asleep,
                             is_disturbed_[body] != 0};
            check_speed(movers_[body]);
        });
        for (std::size_t index = 0; index < colliders.size(); ++index) {
            const Collider& collider = colliders_[index] = colliders[index].after(delay);
            const bool is_near = collider.deformation && is_near_a_body(collider, step);
            movers_[bodies.count() + index] = {&collider_forms_[index].update(collider, forms_, is_near),
                                               collider.surface,
                                               collider.pose,
                                               collider.pose.position,
                                               collider.velocity,
                                               collider.angular_velocity,
                                               length(collider.angular_velocity),
                                               true,
                                               !collider.is_moving(),
                                               false,
                                               collider.deformation ? &collider : nullptr};
        }
        for (const Mover& mover : std::span(movers_).subspan(bodies.count())) check_speed(mover);
        broad_phase_.update(movers_, step);
        return narrow_phase_.find_contacts(movers_, broad_phase_, contacts_, step, found_);
    }

    bool is_near_a_body(const Collider& collider, const Step& step) const {
        const Bounds bounds = collider.bounds();
        const double own_speed = length(collider.rigid_velocity_at(bounds.center())) +
                                 collider.deformation_speed() +
                                 length(collider.angular_velocity) * length(bounds.size());
        return std::ranges::any_of(std::span(movers_).first(model_.bodies.count()), [&](const Mover& body) {
            const double speed = own_speed + length(body.velocity) + length(step.gravity) * step.duration;
            return bounds.squared_distance_to(body.center) <
                   square(2 * (body.form->reach + speed * step.duration));
        });
    }

    int count_pieces(double for_contacts, const Step& step) const {
        double pieces = max(for_contacts, 1.0);
        for (const Joint& joint : model_.joints) {
            for (const std::uint32_t body : joint.bodies) {
                if (body != the_world)
                    pieces = max(pieces, movers_[body].spin_rate * step.duration / jointed_turn);
            }
        }
        return static_cast<int>(std::ceil(min(pieces, most_pieces)));
    }

    void advance(BodyState& state, const Step& piece, int pieces) {
        parallel_for(plan_.flying().size(), 128, [&](std::size_t index) {
            const std::uint32_t body = plan_.flying()[index];
            fly(model_.bodies[body], state, body, piece.gravity, piece.duration);
            state.penetration[body] = 0;
            activity_.still_time[body] = 0;
        });
        for (const std::uint32_t body : plan_.sleeping())
            state.velocity[body] = state.angular_velocity[body] = {};
        if (model_.reports_contacts) assume_resting_impulses(piece.duration);
        solve_groups(state, piece, pieces);
        if (model_.reports_contacts) report_contacts();
    }

    void solve_groups(BodyState& state, const Step& piece, int pieces) {
        const auto solve = [&](GroupSolver& solver, std::size_t group) {
            solver.solve(group, {state, contacts_, joints_, impulses_}, piece, pieces);
            if (settings_.sleeping) time_stillness(plan_.bodies_of(plan_.groups[group]), state, piece);
        };
        // A group is shared out among the threads if it would keep one of them for much of the step.
        const std::size_t awake = plan_.bodies.start(plan_.slab_count);
        std::vector<std::size_t> small;
        for (std::size_t group = 0; group < plan_.groups.size(); ++group) {
            const std::size_t count = plan_.bodies_of(plan_.groups[group]).size();
            const bool is_shared = plan_.groups[group].is_large && 4 * count * thread_count() > awake;
            is_shared ? solve(group_solvers_.front(), group) : small.push_back(group);
        }
        // A few dozen bodies take less time than waking a thread does.
        const bool is_tiny = model_.bodies.count() < 64;
        const std::size_t grain = is_tiny ? small.size() + 1 : small.size() / group_solver_count + 1;
        parallel_for(small.size(), grain,
                     [&](std::size_t index) { solve(group_solvers_[index / grain], small[index]); });
    }

    void time_stillness(std::span<const std::uint32_t> bodies, const BodyState& state, const Step& piece) {
        const double gravity = length(piece.gravity);
        parallel_for(bodies.size(), 512, [&](std::size_t index) {
            const std::uint32_t body = bodies[index];
            const Form& form = *movers_[body].form;
            const double speed =
                length(state.velocity[body]) + length(state.angular_velocity[body]) * form.reach;
            float& time = activity_.still_time[body];
            const bool is_still = square(speed) < square(still_speed_share) * gravity * form.size;
            time = is_still ? min(time + static_cast<float>(piece.duration), time_to_fall_asleep) : 0;
        });
    }

    /// Sleeping bodies go on pressing as they last did. The solver overwrites the rest.
    void assume_resting_impulses(double duration) {
        impulses_.resize(contacts_.patches.size());
        for (std::size_t index = 0; index < impulses_.size(); ++index) {
            const Contact& contact = contacts_.patches[index];
            impulses_[index] = {contact.forces, contact.friction_force * static_cast<float>(duration)};
            for (float& impulse : impulses_[index].normal) impulse *= static_cast<float>(duration);
        }
    }

    void report_contacts() {
        for (std::size_t index = 0; index < impulses_.size(); ++index) {
            const Contact& contact = contacts_.patches[index];
            const auto& [pair, point_count] = contacts_.keys[index];
            const auto& [pushes, friction] = impulses_[index];
            const float load = std::accumulate(pushes.begin(), pushes.end(), 0.0F);
            for (std::size_t point = 0; point < point_count; ++point) {
                if (pushes[point] == 0) continue;
                const Vec3f impulse = contact.normal * pushes[point] + friction * (pushes[point] / load);
                reports_.push_back({pair.a, pair.b,
                                    movers_[pair.a].center + contact.points[point].offset.as<double>(),
                                    contact.normal.as<double>(), impulse.as<double>()});
            }
        }
    }

    const ContactSettings settings_;
    const Model& model_;
    const std::vector<Form> forms_;

    // State.
    Contacts contacts_;
    Activity activity_;
    std::vector<std::uint8_t> is_disturbed_;
    std::vector<JointState> joints_;

    // Scratch.
    std::vector<Collider> colliders_;  ///< at the start of the piece of the step
    std::vector<ColliderForm> collider_forms_;
    std::vector<Mover> movers_;
    BroadPhase broad_phase_;
    NarrowPhase narrow_phase_;
    Contacts found_;
    IslandPlan plan_;
    SolverBodies solver_bodies_;
    std::vector<GroupSolver> group_solvers_;
    std::vector<ContactImpulses> impulses_;
    std::vector<ContactReport> reports_;
};

}  // namespace

std::unique_ptr<Solver> solver_for(const ContactSettings& settings, const Model& model,
                                   const BodyState& /*start*/, std::span<const Collider> colliders) {
    return std::make_unique<ContactSolver>(settings, model, colliders);
}

}  // namespace sim::rigid
