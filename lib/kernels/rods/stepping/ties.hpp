// The pinned and clamped ends of a team's strands.
//
// An end's place is held by a spring far stiffer than its segment. A clamp is a joint between that segment
// and a frame that is given, over half the segment's length: so it acts at the very end, and does not shorten
// the rod.
#pragma once

#include "kernels/rods/contact/touch.hpp"
#include "kernels/rods/joint.hpp"
#include "kernels/rods/stepping/partners.hpp"

namespace sim::rods {

class Ties {
public:
    Ties(Chain& chain, Equations& equations, Partners& partners)
        : chain_(chain), equations_(equations), partners_(partners) {}

    /// The strands last through the interval.
    void assign(std::span<const Strand> strands, const coupling::AroundStrands& around);

    void begin_substep(const Moment& moment);
    void begin_stage(Stage stage);
    void linearize();
    /// Follows the share of the solved step that is taken.
    void update(double share);
    /// Keeps the clamps' frames as those of the next substep.
    void end_substep();
    void write_back() const;

private:
    /// For the two nodes of the segment next to a clamp, and the turn of its body.
    using Row = std::array<Coefficient, 3>;

    struct Tie {
        const Strand* strand = nullptr;
        int side = 0;
        std::uint32_t node = 0, segment = 0;
        std::uint32_t body = no_index;    ///< its place among the island's
        std::uint32_t member = no_index;  ///< of the surfaces, if it pulls on one
        Quat clamp;                       ///< as the substep begins
        Vec3 miss;                        ///< m from its place on either, likewise
        Vec3 first_arm;                   ///< m from that body's centre of mass, likewise
        Row old_torque{};                 ///< the gradient of the clamp's energy, likewise
        Seat seat;
        std::vector<Term> terms;
        Vec3 arm;
        double stiffness = 0;  ///< N/m
        Vec3 applied, force;   ///< N on the end, as it was linearized and as it was solved
    };

    Carried point_of(const Tie& tie) const;
    Vec3 arm_of(const Tie& tie, const coupling::Twist& shift) const;
    Joint<double> joint_of(const Tie& tie, const Quat& clamp) const;
    Row row_of(const Tie& tie, const Vec3& axis) const;
    void seat_on_surface(Tie& tie);
    void hold_place(Tie& tie);
    void hold_turn(const Tie& tie);

    Chain& chain_;
    Equations& equations_;
    Partners& partners_;
    const coupling::Surfaces* surfaces_ = nullptr;
    std::vector<Tie> ties_;
    Moment moment_;
};

}  // namespace sim::rods
