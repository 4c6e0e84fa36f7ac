// The contacts of one substep, under Coulomb's law.
//
// Each is a stiff spring about a guess at its force, and each Newton step improves the guess (an augmented
// Lagrangian). Every step is taken whole, and then tells which contacts have closed, opened, stuck or slid:
// the primal–dual active set method (Hüeber, Stadler and Wohlmuth 2008). That can go round in circles, so
// after some steps contacts may only close and stick, which must end.
//
// TR-BDF2 would throw a node back from a wall at up to 1.4 times its speed. A force in its first stage acts
// like an impulse at 0.414 of the substep. So it is the point that far ahead, x + 0.414 h v, that is kept
// from the wall. The node then stops within two substeps, at the wall itself.
#pragma once

#include "kernels/rods/stepping/equations.hpp"

namespace sim::rods {

/// The share of a substep by which contacts look ahead: √2 − 1.
inline constexpr double look_ahead = std::numbers::sqrt2 - 1;

struct Link {
    enum class State : std::uint8_t { open, sticking, sliding };

    std::uint32_t first_term = 0, end_term = 0;
    std::uint32_t turn = no_index;  ///< the block of a body's turn, if the other side is one
    std::uint32_t strand = 0;       ///< of the team, which remembers its force, if any
    double key = 0;
    Vec3 normal;  ///< the way in which it pushes
    Vec3 arm;     ///< m from the body's centre of mass
    std::optional<Skins> skins{};
    Vec3 stride,
        bend;  ///< m. After the share s of the substep, what nothing moves has gone s × stride + s² × bend
    Vec3 drift;      ///< m that the sides would move against each other at their first velocity
    double gap = 0;  ///< m that they may come closer; if negative, that they are to part
    double friction = 0;
    double radius = 0;          ///< m, of the strand
    double weight = 0;          ///< N/m with which the inertia of the strand's node resists in a stage
    double stiffness = 0;       ///< N/m
    double most_stiffness = 0;  ///< N/m
    Vec3 force;                 ///< N; in the trapezoidal stage, the sum of those at its two ends
    State state = State::open;
    /// Whether it has opened late in the stage. It then bears next to nothing, and gets no friction.
    bool is_marginal = false;

    Vec3 way;          ///< m that the sides have moved against each other
    double least = 0;  ///< m of that along the normal, in this stage
    Vec3 anchor;       ///< m of it at which friction holds them
    // As it was linearized.
    Vec3 applied;
    Vec3 heading;       ///< of the friction, if it slides
    double across = 0;  ///< N/m along the surface, but for the heading
};

class Links {
public:
    explicit Links(Equations& equations) : equations_(equations) {}

    void clear();
    /// The terms may name a block several times.
    void add(Link link, std::span<const Term> terms);
    std::span<const Link> all() const { return links_; }

    /// Starts them again from the forces that they were added with.
    void rewind();
    void drop_friction();

    /// `shift_of(block)` is how far the first guess has moved it since the substep began.
    void begin_stage(Stage stage, FunctionRef<Vec3(std::uint32_t)> shift_of);
    void linearize();
    /// Follows the share of the solved step that is taken. Returns whether all are now right, to within
    /// `tolerance` metres.
    bool update(double share, double tolerance, bool may_slip);

private:
    Carried point_of(const Link& link) const {
        return {std::span(terms_).subspan(link.first_term, link.end_term - link.first_term), link.turn,
                link.arm, link.skins ? &*link.skins : nullptr};
    }

    Equations& equations_;
    std::vector<Link> links_;
    std::vector<Term> terms_;
    std::vector<Vec3> marked_forces_;
};

}  // namespace sim::rods
