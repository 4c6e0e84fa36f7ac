// The rods of an island through its intervals.
#include <algorithm>
#include <deque>

#include "kernels/parallel/parallel.hpp"
#include "kernels/rods/hair/hair_contacts.hpp"
#include "kernels/rods/stepping/rosters.hpp"

namespace sim::rods {
namespace {

/// A strand may whip up to so many times the speed of the fastest thing around it within an interval.
constexpr double whip_ratio = 1.5;
/// Teams that one thread takes at a time, in one scratch.
constexpr std::size_t team_grain = 4;

class Stepper final : public coupling::StrandStepper {
public:
    void begin_step(std::span<const coupling::Member> rods, const Step& step) override {
        members_ = rods;
        step_ = step;
        rods_.clear();
        for (const coupling::Member& member : rods) rods_.push_back(static_cast<Rod*>(member.strands));
        hair_.begin_step(rods_);
    }

    // A body's own solver corrects its path once in an interval. If the body rang on a cable for several
    // substeps in that, the corrections would feed the ringing.
    double longest_interval(bool has_bodies) const override {
        double longest = hair_.longest_interval();
        for (const Rod* rod : rods_) {
            if (has_bodies) longest = min(longest, step_.duration / rod->substeps_taken());
        }
        return longest;
    }

    void begin_interval(coupling::Interval& interval, const coupling::AroundStrands& around) override {
        around_ = around;
        const double seconds = interval.duration();
        hair_.find(seconds, step_.gravity);
        rosters_ =
            find_rosters(rods_, around, whip_ratio * top_speed() + length(step_.gravity) * seconds, seconds);
        alone_ = {std::stable_partition(rosters_.begin(), rosters_.end(), std::mem_fn(&Roster::is_coupled)),
                  rosters_.end()};
        coupled_.clear();
        double share = 1;
        for (const Roster& roster : std::span(rosters_).first(rosters_.size() - alone_.size())) {
            coupled_.emplace_back().assign(roster, around, step_);
            share = min(share, coupled_.back().longest_share());
            note_touches(roster);
        }
        const double needed = std::ceil(seconds / (share * step_.duration) - 1e-6);
        if (needed <= interval.substeps) return;
        interval.substeps = static_cast<int>(needed);
        interval.substep = seconds / needed;
    }

    bool touches_surfaces() const override {
        return std::ranges::any_of(std::span(rosters_).first(coupled_.size()),
                                   [](const Roster& roster) { return !roster.faces.empty(); });
    }

    bool take_substep(int substep, const coupling::Interval& interval) override {
        const Moment moment{interval.share_after(substep),
                            (interval.end - interval.start) / interval.substeps, substep * interval.substep,
                            interval.substep, substep};
        return std::ranges::all_of(coupled_, [&](Team& team) { return team.take_substep(moment); });
    }

    void end_interval(const coupling::Interval& interval) override {
        for (Team& team : coupled_) team.write_back();
        parallel_blocks(alone_.size(), alone_.size() > 16 * team_grain ? team_grain : 1,
                        [&](std::size_t begin, std::size_t end) {
                            Team team;
                            for (const Roster& roster : alone_.subspan(begin, end - begin)) {
                                team.assign(roster, around_, step_);
                                team.take_interval(interval);
                                team.write_back();
                            }
                        });
        hair_.keep();
    }

private:
    /// m/s
    double top_speed() const {
        double speed = 0;
        for (const std::span<const coupling::Member> some : {members_, around_.surfaces->members()}) {
            for (const coupling::Member& member : some) speed = max(speed, member.extent.speed_against({}));
        }
        for (const Collider& solid : around_.solids)
            speed =
                max(speed, solid.solid->bounds().is_finite() ? solid.top_speed() : length(solid.velocity));
        return speed;
    }

    void note_touches(const Roster& roster) const {
        const Strand& thinnest = std::ranges::min(roster.strands, {}, &Strand::radius);
        for (const std::uint32_t place : roster.bodies) {
            (*around_.bodies)[place].note_touch(thinnest.radius(), true);
            (*around_.bodies)[place].strains_rod = around_.bodies->is_jointed(place);
        }
        for (const Strand& strand : roster.strands) {
            for (const coupling::Attachment& attachment : strand.rod->attachments())
                (*around_.bodies)[around_.bodies->place_of(attachment.body)].strains_rod = true;
        }
    }

    std::span<const coupling::Member> members_;
    std::vector<Rod*> rods_;
    Step step_;
    coupling::AroundStrands around_;
    HairContacts hair_;
    std::vector<Roster> rosters_;  ///< the coupled ones first
    std::span<const Roster> alone_;
    std::deque<Team> coupled_;
};

}  // namespace

std::unique_ptr<coupling::StrandStepper> Rod::make_stepper() const { return std::make_unique<Stepper>(); }

}  // namespace sim::rods
