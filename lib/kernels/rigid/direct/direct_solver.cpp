#include "kernels/rigid/direct/direct_solver.hpp"

#include <algorithm>

namespace sim::rigid {
namespace {

/// The solves' tolerance is this share of the smallest body's size in a step, plus this share of the top
/// speed. That is far below the speed at which a body sleeps.
constexpr double speed_precision = 1e-7;
/// A squeezed body, or a strained joint, may yield by this share of the size.
constexpr double most_squeeze = 0.1;
constexpr double most_remembered_substeps = 1 << 16;
/// A body that turns farther in a substep is bounded by its sphere.
constexpr double slight_turn = 0.3;

}  // namespace

void DirectSolver::ErrorEstimate::note(double other_size, const Pair& other_pair) {
    if (!(other_size <= size)) *this = {std::isnan(other_size) ? infinity : other_size, other_pair};
}

void DirectSolver::advance(Island& island, const Step& step) {
    load(island, step);
    correct_positions();
    const double first_overlap = deepest_overlap(false).size;
    for (island.direct_substeps = 0; time_ < step.duration; ++island.direct_substeps) take_substep();

    const ErrorEstimate overlap = deepest_overlap(false);
    if (is_squeezed_ && overlap.size > max(most_squeeze, first_overlap + tolerance::separation))
        diverge(overlap.pair, "colliders, motors or joints force a body where it cannot go");
    store();
}

void DirectSolver::load(Island& island, const Step& step) {
    const Model& model = surroundings_.model;
    island_ = &island;
    step_ = step;
    period_ = island.drive.whole_step(step).duration;
    time_ = 0;
    tries_ = 0;
    precision_ = 1;
    is_squeezed_ = false;
    log_ = {};  // a step that diverged has left its impulses
    bodies_.load(island, model.bodies, surroundings_.shapes, step.gravity, now_.motion);
    tolerance_ = speed_precision * (bodies_.least_size() / period_ + bodies_.top_speed(now_.motion));
    std::uint32_t substeps = 1;
    island.paths.clear();
    for (std::uint32_t body = 0; body < bodies_.count(); ++body) {
        substeps = max(substeps, island.history.activity[body].direct_substeps);
        island.paths.push_back(bodies_.bounds(body, now_.motion.frames[body]));
    }
    substep_ = min(period_ / substeps, longest_substep());

    std::vector<Pair> excluded;
    joints_.clear(bodies_.count(), bodies_.mass(), period_);
    for (const std::uint32_t index : island.joints) {
        const Joint& joint = model.joints[index];
        const BodyPair bodies = places_among(island.bodies, joint.bodies);
        joints_.add(joint, bodies, model.bodies, surroundings_.shapes);
        exclude_joined(joint, bodies, excluded);
    }
    joints_.find_loops();
    now_.joints = island.history.joints;
    joints_.linearize(now_.motion.frames, now_.joints);
    search_.load(std::move(excluded), island.drive);
    find_contacts(now_, 0, tolerance::least_clearance);
    recall(island.history.contacts, now_.motion, now_.proximity);
}

void DirectSolver::store() {
    Island& island = *island_;
    bodies_.store(now_.motion, island.state);
    std::ranges::fill(island.state.penetration, 0);
    for (const ContactManifold& manifold : now_.proximity.manifolds) {
        for (const std::uint32_t body : manifold.bodies) {
            if (body != no_body && !is_given(manifold.pair.b))
                island.state.penetration[body] =
                    max(-manifold.storage[0].separation, island.state.penetration[body]);
        }
    }
    remember(now_.proximity, now_.motion, island.history.contacts);
    island.history.joints = now_.joints;
    // That a short interval was taken in one substep says nothing of a longer one.
    const double substeps =
        substep_ < step_.duration ? min(std::ceil(period_ / substep_ - 1e-6), most_remembered_substeps) : 1;
    for (Activity& activity : island.history.activity)
        activity.direct_substeps = static_cast<std::uint32_t>(substeps);
    log_.move_to(island.reports);
}

void DirectSolver::find_contacts(Snapshot& snapshot, double time, double least_share) {
    search_.find(snapshot.motion, {time, substep_, least_share}, snapshot.proximity);
}

/// Finds the contacts of bodies that have been given other velocities or slightly other places, and keeps
/// their loads.
void DirectSolver::find_contacts_again(double least_share) {
    std::swap(now_.proximity, next_.proximity);
    find_contacts(now_, time_, least_share);
    for (const ContactManifold& old : next_.proximity.manifolds)
        transfer_warm_start(old, {}, now_.proximity.manifolds_of(now_.proximity.find(old.pair)));
}

/// Returns false if the rows contradict each other.
bool DirectSolver::solve(std::span<Vector6> velocities, std::span<ContactManifold> manifolds) {
    const bool is_met = solver_.solve(velocities, tolerance_ / precision_);
    for (ContactManifold& manifold : manifolds) read_impulses(manifold, solver_);
    is_squeezed_ = is_squeezed_ || !is_met;
    return is_met;
}

void DirectSolver::log_impulses(std::span<const ContactManifold> manifolds) {
    for (const ContactManifold& manifold : manifolds) {
        const auto [a, b] = manifold.pair;
        if (!surroundings_.model.reports_contacts && !is_given(b)) continue;
        for (const ManifoldPoint& point : manifold.points()) {
            if (point.impulse == 0) continue;
            const ContactReport report{a, is_given(b) ? point.given_index | given_bit : b, point.position,
                                       point.normal, impulse_at(manifold, point)};
            is_given(b) ? island_->reports.push_back(report) : log_.add(report, manifold.size);
        }
    }
}

/// Makes a substep's end the present. Its mean forces become the next guesses, and the bodies' paths grow.
void DirectSolver::accept(double seconds) {
    log_impulses(now_.proximity.manifolds);
    log_impulses(next_.proximity.manifolds);
    // A short substep has large forces for little reason. They would be a bad guess, and could wedge a body
    // for good.
    const double share = is_wary_ ? 1 : min(1.0, 2 * seconds / substep_);
    if (joints_.note_second_kick(solver_, next_.joints, joint_kick(seconds), share))
        joints_.linearize(next_.motion.frames, next_.joints);
    for (ContactManifold& manifold : next_.proximity.manifolds) {
        for (ManifoldPoint& point : manifold.points()) {
            const double mean = (point.carried + point.impulse) / seconds;
            point.force = mean > 0 ? mix(point.force, mean, share) : 0;
            point.carried = 0;
        }
        manifold.force =
            manifold.force * (1 - share) + (manifold.carried + manifold.impulse) * (share / seconds);
        manifold.carried = {};
    }
    for (std::uint32_t body = 0; body < bodies_.count(); ++body) {
        Bounds& path = island_->paths[body];
        path.add(bodies_.bounds(body, next_.motion.frames[body]));
        const double reach = bodies_.shape(body).reach;
        if (bodies_.swing_speed(body, kicked_.velocities[body]) * seconds < slight_turn * reach) continue;
        for (const Snapshot* end : {&now_, &next_}) {
            const Vec3& center = end->motion.frames[body].principal.position;
            path.add(Bounds{center, center}.grown(reach));
        }
    }
    std::swap(now_, next_);
}

void DirectSolver::diverge(const Pair& pair, const char* cause) const {
    std::optional<std::size_t> other;
    if (pair.b != no_body) other = island_->in_scene(unmarked(pair.b), surroundings_.model.bodies.count());
    throw BodyDivergence(island_->bodies[pair.a], Divergence(cause), other);
}

}  // namespace sim::rigid
