#include "kernels/rigid/lone_island.hpp"

#include "kernels/rigid/heap/heap_error.hpp"
#include "kernels/rigid/heap/heap_solver.hpp"

namespace sim::rigid {
namespace {

/// An error of so many tolerances is put up with once the substeps are spent.
constexpr double tolerable_error = 3;
/// After the sweeps have failed an island, so many steps pass before they are tried again.
constexpr std::uint8_t steps_before_retrying = 10;
/// Halving the substeps makes the overlaps four times as deep.
constexpr double error_to_spare = 0.15;

/// Takes the island from `start`, which is in its own numbers, through the step.
HeapError try_as_heap(Island& island, const Neighborhood& neighborhood, const Model& model, HeapSolver& heap,
                      std::uint8_t refinement, const StepStart& start) {
    const Step& step = start.step;
    island.state = start.state;
    island.history = start.history;
    island.reports.clear();
    for (Activity& activity : island.history.activity) activity.refinement = refinement;
    heap.place_bodies(island.state, island.history.activity);
    heap.find_pairs(step);
    heap.find_contacts(island.history.contacts, {}, step);
    // An error may come of contacts that were not foreseen, as well as of soft ones.
    const int pieces = collision::Subdivision(0, heap.pieces_wanted() << refinement).pieces;
    heap.advance(island.state, island.history, {}, step, pieces, island.reports);
    island.paths.assign(heap.paths().begin(), heap.paths().begin() + std::ssize(island.bodies));
    HeapError error;
    measure_heap_errors(model, start, island.state, heap.accounts(), {&neighborhood, 1}, {}, {&error, 1});
    return error;
}

enum class Outcome { done, direct_for_now, failed };

/// A contact's spring compresses by load / (m ω²), and ω is in proportion to the substeps, so each doubling
/// of them quarters the overlaps. The island is tried with ever more until its error is within the tolerance.
Outcome advance_as_heap(Island& island, const Neighborhood& neighborhood, Route route, const StepStart& start,
                        const Surroundings& surroundings) {
    const Model model = island.model_of(surroundings.model);
    island.load(start);
    const BodyState first_state = std::move(island.state);
    const History first_history = std::move(island.history);
    const StepStart own_start{first_state, first_history, island.drive, start.step};
    HeapSolver heap(model, surroundings, island.drive, surroundings.obstacles.swept_bodies().size());
    for (auto refinement = min<std::uint8_t>(neighborhood.refinement + (route == alone_after_error ? 1 : 0),
                                             most_refinement);
         ; ++refinement) {
        const HeapError error = try_as_heap(island, neighborhood, model, heap, refinement, own_start);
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
    island.load(start);
    direct.advance(island, start.step);
    for (Activity& activity : island.history.activity) {
        if (activity.direct_steps > 0) --activity.direct_steps;
        if (outcome == Outcome::failed) activity.direct_steps = steps_before_retrying;
        if (outcome == Outcome::failed && is_heap) activity.refinement = most_refinement;
    }
}

}  // namespace sim::rigid
