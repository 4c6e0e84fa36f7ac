// Overlaps and open joints that no substep made: those of the start, or of a body that something else has
// moved. They are undone by moving the bodies as little as their masses allow, which leaves the velocities
// alone.
#include "kernels/rigid/direct/direct_solver.hpp"

namespace sim::rigid {
namespace {

/// One move undoes no more than this share of the size, and the contacts are then found anew.
constexpr double longest_correction = 0.2;
/// The compliance of a given contact, over the island's inverse mass. Two rigid ones that nearly face each
/// other would throw a body far aside to undo the slightest overlap. With this it goes at most five times as
/// far.
constexpr double given_compliance_share = 0.01;
constexpr int most_corrections = 32, most_halvings = 10;

}  // namespace

/// Returns the deepest overlap or the largest error of a joint, as a share of the size.
DirectSolver::ErrorEstimate DirectSolver::deepest_overlap(bool counts_given) const {
    const auto [violation, bodies] = joints_.largest_violation();
    ErrorEstimate deepest{violation, {bodies[0], bodies[1]}};
    for (const ContactManifold& manifold : now_.proximity.manifolds) {
        if (counts_given || !is_given(manifold.pair.b))
            deepest.note(-manifold.storage[0].separation / manifold.size, manifold.pair);
    }
    return deepest;
}

/// What moves over a curved surface sinks in by the height of an arc. The next kick needs that to follow the
/// chord.
bool DirectSolver::needs_correction() const {
    return joints_.needs_correction() ||
           std::ranges::any_of(now_.proximity.manifolds, [&](const ContactManifold& manifold) {
               const double share = clamp(manifold.speed * period_ / manifold.size, 2 * tolerance::slop,
                                          2 * tolerance::separation);
               return -manifold.storage[0].separation > share * manifold.size;
           });
}

/// Newton's method on the positions: each pass finds the least displacement Δx, in the norm of the masses,
/// with J Δx ≥ −separation, which is a kick's problem without friction. It ends when a pass gains too little.
void DirectSolver::correct_positions() {
    double last_depth = infinity;
    for (int count = 0; count < most_corrections && needs_correction(); ++count) {
        const double depth = deepest_overlap().size;
        if (depth > last_depth - 0.05 * min(last_depth, longest_correction)) break;
        last_depth = depth;
        if (count == 0 && depth > tolerance::least_clearance / 2) find_contacts_again(2 * longest_correction);

        // The velocities of this motion are displacements.
        kicked_.frames = now_.motion.frames;
        kicked_.velocities.assign(bodies_.count(), {});
        solver_.clear();
        joints_.add_correction(solver_);
        for (ContactManifold& manifold : now_.proximity.manifolds) {
            const auto rule = [&](const ManifoldPoint& point) -> std::optional<PointRule> {
                const double out = point.separation > 0
                                       ? -point.separation
                                       : max(-point.separation - tolerance::slop * manifold.size / 2, 0.0);
                return PointRule{
                    .target = min(out, longest_correction * manifold.size) -
                              dot(point.surface_velocity, point.normal),
                    .compliance = is_given(manifold.pair.b) ? given_compliance_share / bodies_.mass() : 0};
            };
            add_rows(manifold, rule, {.acts = false}, bodies_, kicked_, solver_);
        }
        solver_.solve(kicked_.velocities, tolerance::joint * bodies_.least_size());

        // A light link in a taut line is sent far aside to gain a little length, and would overshoot.
        double share = min(search_.trusted_displacement(now_.proximity, kicked_), 1.0);
        for (int halvings = 0; halvings <= most_halvings; ++halvings, share /= 2) {
            bodies_.drift(kicked_, share, next_.motion);
            joints_.linearize(next_.motion.frames, now_.joints);
            if (joints_.largest_violation().share <= depth) break;
        }
        std::swap(now_.motion.frames, next_.motion.frames);
        find_contacts_again(clamp(2 * depth, tolerance::least_clearance, 2 * longest_correction));
    }
    uncorrected_ = deepest_overlap().size;
}

}  // namespace sim::rigid
