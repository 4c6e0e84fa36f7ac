// Strands that take their substeps together: those that may touch each other or the same body, or else eight
// that are side by side in the vector lanes.
//
// A substep is solved by Newton's method, with the strands' contacts and with all that those move. It is as
// long as its error allows, and is taken again shorter if that method fails, or a strand has gone into
// something.
#pragma once

#include "kernels/rods/stepping/contacts.hpp"
#include "kernels/rods/stepping/ties.hpp"

namespace sim::rods {

/// What a team is made of.
struct Roster {
    std::vector<Strand> strands;        ///< their `first` nodes are not yet set
    std::vector<std::uint32_t> bodies;  ///< places among the island's, in rising order
    std::vector<NearFace> faces;
    bool is_wide = false;  ///< up to eight strands of one rod that touch nothing but colliders

    /// Whether it moves anything else, and so must take the island's substeps.
    bool is_coupled() const { return !bodies.empty() || !faces.empty(); }
};

/// Scratch. The rods stay as they are until `write_back`, but for their paces.
class Team {
public:
    Team() = default;
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    ~Team() = default;

    /// The roster lasts through the interval.
    void assign(const Roster& roster, const coupling::AroundStrands& around, const Step& step);
    /// The share of a step that a substep may now be.
    double longest_share() const;
    /// False if it must be taken again shorter; the strands are then as they were. Throws Divergence.
    bool take_substep(const Moment& moment);
    /// For a team that is not coupled.
    void take_interval(const coupling::Interval& interval);
    void write_back();

private:
    void load_strand(const Strand& strand);
    void set_loads(const Moment& moment);
    bool solve_stage(Stage stage, double seconds);
    bool solve_substep(const Moment& moment, bool is_first_order);
    void rewind();
    bool solve_without_entering(const Moment& moment);
    bool fit_pace(const Moment& moment);
    void keep_pace();

    std::vector<Strand> strands_;
    std::size_t real_strands_ = 0;  ///< the others repeat the last, to fill the lanes
    Step step_;
    Pace pace_;
    bool is_hair_ = false, touches_surfaces_ = false, has_changing_loads_ = false;
    bool is_first_order_ =
        false;  ///< whether it takes backward Euler, as it does among surfaces or pushed by other hair
    double most_share_ = 1;     ///< of a step, whatever the errors
    double resting_speed_ = 0;  ///< m/s
    double longest_push_ = 0;   ///< m that a node of a surface may be pushed in a substep

    Chain chain_;
    Equations equations_{chain_};
    Partners partners_{equations_};
    Links links_{equations_};
    Ties ties_{chain_, equations_, partners_};
    Contacts contacts_{chain_, links_, partners_};
};

}  // namespace sim::rods
