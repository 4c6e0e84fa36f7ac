// The elastic solids of one island, as its stepper sees them. For each interval they take whichever of two
// rules is cheaper: explicit substeps, which are as short as stability demands, or implicit ones, which are
// as long as their error allows. So jelly is explicit, and steel implicit but for the moment of an impact.
#pragma once

#include "kernels/coupling/elastic/link_finder.hpp"
#include "kernels/coupling/elastic/tr_bdf2.hpp"
#include "kernels/coupling/elastic/verlet.hpp"

namespace sim::coupling {

/// Holds only scratch. Without solids, every call does nothing.
class ElasticGroup {
public:
    void begin_step(std::span<const Member> solids, BodyPaths& bodies, const Step& step);
    void end_step();
    bool is_empty() const { return unknowns_.parts.empty(); }
    Unknowns& unknowns() { return unknowns_; }
    std::size_t node_count() const { return start_position_.size(); }

    /// Readies an interval from here. It may then be tried many times.
    void mark();
    void rewind();

    /// s
    double longest_interval(bool has_sheets) const;
    /// Chooses the rule for the interval, and cuts it into more substeps if that needs them.
    void fit(Interval& interval);
    /// Tells the bodies that are tied to a solid so, before their paths are predicted.
    void note_ties();

    void begin_interval(const Interval& interval, const Surroundings& around);
    bool touches_sheets() const { return !is_empty() && !unknowns_.sheet_shifts.empty(); }
    /// The sheets and the bodies have taken it already. False if the interval must be taken again, at the
    /// pace that this has then set.
    bool take_substep(int substep, const Interval& interval, std::span<Shift> shifts);
    void end_interval(const Interval& interval);

    /// See Links::mean_sheet_correction.
    double mean_sheet_correction(int substeps) const {
        return is_empty() ? 0 : links_.mean_sheet_correction(substeps);
    }

private:
    double stable_substep() const;
    double implicit_substep() const;
    bool is_explicit_cheaper(double implicit_substep) const;
    void gather_nodes(double substep);
    bool is_stable(const Interval& interval);
    bool meets_impact(const Interval& interval);
    bool take_implicit_substep(int substep, const Interval& interval, std::span<Shift> shifts);
    double energy_of_motion() const;
    bool has_been_jolted(const Interval& interval) const;

    Step step_;
    ElasticPace pace_;
    Elastic::Options options_;  ///< the most that any solid asks for
    double least_error_ = 0;    ///< J that are always let pass
    double frequency_ = 0;      ///< rad/s that explicit substeps must follow
    double until_impact_ = 0;   ///< s from the mark
    bool is_explicit_ = true;
    double shortest_substep_ = 0;  ///< s, so far in the step
    double largest_error_ = 0;     ///< of the interval's substeps, as a share of what is allowed

    Unknowns unknowns_;
    Links links_{unknowns_};
    LinkFinder finder_{unknowns_, links_};
    Verlet verlet_{unknowns_, links_};
    TrBdf2 tr_bdf2_{unknowns_, links_};
    std::vector<Vec3> start_position_, start_velocity_;
};

}  // namespace sim::coupling
