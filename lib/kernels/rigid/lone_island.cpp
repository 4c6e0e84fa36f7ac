#include "kernels/rigid/lone_island.hpp"

#include "kernels/rigid/heap/heap_error.hpp"
#include "kernels/rigid/heap/heap_solver.hpp"

namespace sim::rigid {
namespace {

/// In tolerances: what is put up with once the substeps are spent.
constexpr double tolerable_error = 3;
/// After the sweeps have failed an island, so many steps pass before they are tried again.
constexpr std::uint8_t steps_before_retrying = 10;
/// Halving the substeps makes the overlaps four times as deep.
constexpr double error_to_spare = 0.15;

Model model_of(const Island& island, const Model& scene) {
    Model model{.bodies = {.kinds = scene.bodies.kinds}, .reports_contacts = scene.reports_contacts};
    for (const std::uint32_t body : island.bodies) model.bodies.kind_of.push_back(scene.bodies.kind_of[body]);
    for (const std::uint32_t index : island.joints) {
        model.joints.push_back(scene.joints[index]);
        model.joints.back().bodies = island.bodies_of(scene.joints[index]);
    }
    return model;
}

/// Before the step has added anything.
HeapError first_error(const Island& island, const Model& model) {
    HeapError error;
    for (std::size_t body = 0; body < island.bodies.size(); ++body) {
        if (island.history.activity[body].is_tangled != 0)
            error.excuse(island.state.penetration[body] / model.bodies[body].size);
    }
    for (const Joint& joint : model.joints) {
        // No step leaves a joint so far open, so it began that way.
        if (const double joint_error = joint_error_share(joint, model.bodies, island.state);
            joint_error > 0.5)
            error.excuse(joint_error);
    }
    for (const PersistentManifold& contact : island.history.contacts.manifolds) error.add_spring(contact);
    return error;
}

HeapError try_as_heap(Island& island, const Neighborhood& neighborhood, const Model& model, HeapSolver& heap,
                      std::uint8_t refinement, const Step& step, HeapError error) {
    for (Activity& activity : island.history.activity) activity.refinement = refinement;
    heap.place_bodies(island.state, island.history.activity);
    heap.find_pairs(step);
    heap.find_contacts(island.history.contacts, {}, step);
    // An error may come of contacts that were not foreseen, as well as of soft ones.
    const int pieces = collision::Subdivision(0, heap.pieces_wanted() << refinement).pieces;
    heap.advance(island.state, island.history, {}, step, pieces, island.reports);
    island.paths.assign(heap.paths().begin(), heap.paths().begin() + std::ssize(island.bodies));
    for (std::uint32_t body = 0; body < island.bodies.size(); ++body)
        error.add_body(body, model.bodies[body], heap.accounts()[body], neighborhood, step);
    for (const Joint& joint : model.joints) error.add_joint(joint, model.bodies, island.state);
    return error;
}

enum class Outcome { done, direct_for_now, failed };

Outcome advance_as_heap(Island& island, const Neighborhood& neighborhood, Route route, const StepStart& start,
                        const Surroundings& surroundings) {
    const Model model = model_of(island, surroundings.model);
    HeapSolver heap(model, surroundings, surroundings.obstacles.swept_bodies().size());
    island.load(start.state, start.history);
    const HeapError first = first_error(island, model);
    for (auto refinement = min<std::uint8_t>(neighborhood.refinement + (route == alone_after_error ? 1 : 0),
                                             most_refinement);
         ; ++refinement) {
        island.load(start.state, start.history);
        const HeapError error = try_as_heap(island, neighborhood, model, heap, refinement, start.step, first);
        const double size = error.size(neighborhood, start.step);
        if (error.has_stopped_giants(neighborhood)) return Outcome::direct_for_now;
        if (size <= (refinement < most_refinement ? 1 : tolerable_error)) {
            for (Activity& activity : island.history.activity)
                activity.refinement = next_refinement(refinement, size);
            return Outcome::done;
        }
        if (refinement < most_refinement) continue;
        if (neighborhood.bodies <= largest_direct_heap) return Outcome::failed;
        throw BodyDivergence(
            island.bodies[error.worst_body()],
            Divergence("a heap of " + std::to_string(neighborhood.bodies) +
                       " bodies sinks into itself or makes energy, even with 16 times its usual substeps"));
    }
}

}  // namespace

std::uint8_t next_refinement(std::uint8_t refinement, double error) {
    return refinement > 0 && error < error_to_spare ? refinement - 1 : refinement;
}

void advance_alone(Island& island, const Neighborhood& neighborhood, Route route, const StepStart& start,
                   const Surroundings& surroundings, DirectSolver& direct) {
    const bool is_heap = !neighborhood.is_sparse() && !neighborhood.has_failed() && route != alone_and_direct;
    Outcome outcome = route == alone_after_error ? Outcome::failed : Outcome::direct_for_now;
    if (is_heap) outcome = advance_as_heap(island, neighborhood, route, start, surroundings);
    if (outcome == Outcome::done) return;
    island.load(start.state, start.history);
    direct.advance(island, start.step);
    for (Activity& activity : island.history.activity) {
        if (activity.direct_steps > 0) --activity.direct_steps;
        if (outcome == Outcome::failed) activity.direct_steps = steps_before_retrying;
        if (outcome == Outcome::failed && is_heap) activity.refinement = most_refinement;
    }
}

}  // namespace sim::rigid
