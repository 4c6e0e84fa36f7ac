// How one object changes from each run of a study to the next, and what follows from that (Richardson 1911).
//
// If a step h leaves the error C·hᵖ, halving it changes the result by C·hᵖ·(1 − 2⁻ᵖ), and halving it again by
// 2ᵖ times less. So two changes give the order p, and the first over 1 − 2⁻ᵖ is the error of the first run.
#pragma once

#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "batch/converge/differences.hpp"
#include "scene/refinement.hpp"

namespace sim::batch {

inline constexpr std::size_t study_run_count = 3;

struct Changes {
    std::array<double, study_run_count - 1> sizes{};  ///< the largest of any row
    std::optional<double> order;                      ///< none if either size is no more than rounding
    std::optional<double> error;  ///< of the first run; none unless the changes shrink and can be believed
    bool is_rounding = false;     ///< both sizes are
};

/// From the best to the worst.
enum class Trust {
    unchanged,
    negligible,
    converges,
    close,  ///< the changes do not shrink, but are under 1% of the motion
    not_refined,
    does_not_converge
};

/// An object's positions or its rotations, by which it is judged.
struct Motion {
    std::string name, unit;
    int frame = 0;  ///< the last that was looked at and had rows
    Changes changes;
    Trust trust = Trust::unchanged;
    std::optional<int> agrees_until;  ///< the frame up to which the runs are within 1% of the whole motion
};

struct ObjectChanges {
    std::string name;
    /// The columns of its frame, and then its statistics. None for one that some run has no value of.
    std::vector<std::pair<std::string, std::optional<Changes>>> quantities;
    std::vector<Motion> motions;
    Trust trust = Trust::unchanged;
    std::size_t unmatched_rows = 0;  ///< whose ids only some of the runs have at the last frame
    std::string caveat;
};

struct ObjectFrame {
    formats::Table table;
    std::vector<formats::Statistic> statistics;
    scene::Refinement refinement;
};

/// Follows one object through some frames of the runs, the last among them.
class ObjectWatch {
public:
    explicit ObjectWatch(std::string name) : name_(std::move(name)) {}

    void add(int frame, std::array<ObjectFrame, study_run_count> runs);
    /// `steps` is how many the first run has taken.
    ObjectChanges changes(double steps) const;

private:
    using Sizes = std::array<double, study_run_count - 1>;
    struct Look {
        int frame;
        Sizes sizes;
    };
    struct Range {
        double low = std::numeric_limits<double>::infinity(), high = -low;
    };
    struct Scale {
        double magnitude = 0, extent = 0;  ///< the largest value, and the widest range
    };
    struct Course {
        std::vector<Look> looks;
        double travel = 0;  ///< of the row that has moved most from each look to the next, summed
    };

    using Latest = std::pair<std::string, std::optional<Sizes>>;

    /// Adds the tables' columns of numbers to the latest.
    std::array<Differences, study_run_count - 1> compare(const formats::Table& own,
                                                         const formats::Table& twice,
                                                         const formats::Table& four_times);
    Scale scale_of(const std::string& family) const;
    double rounding_of(const std::string& family, double steps) const;
    Motion judge(const std::string& family, const Course& course, double steps) const;

    std::string name_;
    scene::Refinement refinement_;  ///< with the last caveat and the coarsest arithmetic so far
    int unrefined_lead_ = 0;        ///< the looks at which the solver was not refined, less the others
    formats::Table before_;         ///< of the first run, at the last look
    std::vector<Latest> latest_;
    std::size_t unmatched_rows_ = 0;
    std::map<std::string, Range> ranges_;    ///< of the first run so far, by column
    std::map<std::string, Course> courses_;  ///< of the families of position and rotation
};

}  // namespace sim::batch
