// What a team of strands pushes in a substep: bodies, and nodes of sheets and solids. Each is an outer block
// of its equations.
#pragma once

#include <map>

#include "kernels/coupling/strands.hpp"
#include "kernels/rods/stepping/equations.hpp"

namespace sim::rods {

/// A substep in its interval and its step.
struct Moment {
    double start = 0, share = 1;  ///< of the step
    double elapsed = 0;           ///< s since the interval began
    double seconds = 0;
    int index = 0;  ///< among the island's substeps, if it is one of those

    /// The share of the step that has passed at the end of a stage.
    double end_of(Stage stage) const {
        return start + share * (stage == Stage::trapezoid ? 2 * stage_share : 1);
    }
};

class Partners {
public:
    explicit Partners(Equations& equations) : equations_(equations) {}

    /// `bodies` are places among the island's, in rising order. They last through the interval.
    void assign(const coupling::AroundStrands& around, std::span<const std::uint32_t> bodies);
    std::span<const std::uint32_t> bodies() const { return places_; }

    void begin_substep(const Moment& moment);
    /// Takes back all that the bodies and the nodes were given in the substep.
    void rewind();
    void begin_stage(Stage stage);
    /// Gives them the impulses that have moved their blocks.
    void end_stage(Stage stage);

    /// The nodes of the surfaces that have blocks so far, with those.
    const std::map<std::uint32_t, std::uint32_t>& nodes() const { return block_of_node_; }
    /// kg, of a node or of a body's centre.
    double mass_of(std::uint32_t block) const { return trace(equations_.outer(block).mass) / 3; }
    /// m: the longest step that a node of the surfaces has been solved for.
    double longest_step() const;
    /// m: the farthest that a node of the surfaces has been pushed in the substep.
    double farthest_push() const;

    /// The block of a body's centre. That of its turn is the next.
    std::uint32_t block_of_body(std::uint32_t place) const { return bodies_[index_of(place)].block; }
    /// Subtracts a point of a face from the terms. Returns the m that its held nodes move it, which have no
    /// blocks.
    Vec3 subtract_point(std::uint32_t member, std::uint32_t face, const Vec3& weights,
                        std::vector<Term>& terms);

    /// As the substep begins, with the velocities that take it where its path now ends.
    Collider solid(std::uint32_t place) const;
    /// m, of its centre of mass.
    Vec3 first_center(std::uint32_t place) const { return center_at(place, {}); }
    /// What it would move in the substep at its first velocity.
    coupling::Twist first_stride(std::uint32_t place) const { return bodies_[index_of(place)].stride; }
    /// What Newton's method has now moved it in the substep.
    coupling::Twist shift(std::uint32_t place) const;
    Pose pose_at(std::uint32_t place, const coupling::Twist& shift) const;
    Vec3 center_at(std::uint32_t place, const coupling::Twist& shift) const;

private:
    struct Body {
        std::uint32_t block = 0;
        coupling::BodyPath at_start;
        coupling::SpatialMatrix mass;
        coupling::Twist before, stride;
    };

    std::size_t index_of(std::uint32_t place) const;
    /// That of a free node of the surfaces, which is added if it is new.
    std::uint32_t block_of_node(std::uint32_t node);

    Equations& equations_;
    coupling::AroundStrands around_;
    std::span<const std::uint32_t> places_;
    std::vector<Body> bodies_;
    Moment moment_;
    std::map<std::uint32_t, std::uint32_t> block_of_node_;
    bool has_pushed_nodes_ = false;
    std::vector<Term> of_surface_;
};

}  // namespace sim::rods
