#include "batch/converge/changes.hpp"

#include <algorithm>
#include <cmath>

#include "batch/converge/differences.hpp"
#include "kernels/math/functions.hpp"

namespace sim::batch {
namespace {

/// Changes that shrink more slowly than this order are taken not to shrink. No solver is below first order.
constexpr double least_order = 0.5;
/// Shares of the whole motion. Runs that are further apart than the second may have nothing to do with each
/// other, and the ratio of their changes may be chance.
constexpr double agreeing_share = 0.01, unrelated_share = 0.1;
/// m or rad. What rests, rests a little differently in each run.
constexpr double negligible_change = 1e-6;

Changes changes_of(const std::array<double, study_run_count - 1>& sizes, double rounding) {
    const auto [first, second] = sizes;
    Changes changes{.sizes = sizes, .is_rounding = first <= rounding && second <= rounding};
    if (first > rounding && second > rounding) changes.order = math::log(first / second) / math::log(2.0);
    if (first > rounding && (changes.order ? *changes.order >= least_order : second < first))
        changes.error = first / (1 - second / first);
    return changes;
}

/// The largest of the values of a family's columns, if any has one.
std::optional<double> largest_of_family(std::string_view family, const formats::Table& table,
                                        const Differences& by_column) {
    std::optional<double> largest;
    for (std::size_t index = 0; index < by_column.size(); ++index) {
        if (family_of(table.columns[index].name) == family) largest = std::max(largest, by_column[index]);
    }
    // A quaternion's components change by half the angle.
    return largest && family == rotation_family ? 2 * *largest : largest;
}

}  // namespace

void ObjectWatch::add(int frame, std::array<ObjectFrame, study_run_count> runs) {
    const scene::Refinement& now = runs[0].refinement;
    if (frame == 0) refinement_ = now;
    if (!now.caveat.empty()) refinement_.caveat = now.caveat;
    unrefined_lead_ += now.is_refined ? -1 : 1;
    for (const ObjectFrame& run : runs)
        refinement_.epsilon = std::max(refinement_.epsilon, run.refinement.epsilon);
    if (!refinement_.has_lasting_rows) return;

    latest_.clear();
    const auto& [own, twice, four_times] = runs;
    const std::array differences = compare(own.table, twice.table, four_times.table);
    compare(as_table(own.statistics), as_table(twice.statistics), as_table(four_times.statistics));
    unmatched_rows_ = count_unmatched_rows(std::array{&own.table, &twice.table, &four_times.table});

    const Differences moves = before_.columns.empty()
                                  ? Differences()
                                  : largest_differences(own.table, before_, refinement_.periods);
    for (const std::string_view family : {position_family, rotation_family}) {
        const std::optional<double> first = largest_of_family(family, own.table, differences[0]),
                                    second = largest_of_family(family, own.table, differences[1]);
        if (!first || !second) continue;
        Course& course = courses_[std::string(family)];
        course.looks.push_back({frame, {*first, *second}});
        course.travel += largest_of_family(family, own.table, moves).value_or(0);
    }
    before_ = std::move(runs[0].table);
}

std::array<Differences, study_run_count - 1> ObjectWatch::compare(const formats::Table& own,
                                                                  const formats::Table& twice,
                                                                  const formats::Table& four_times) {
    const Differences first = largest_differences(own, twice, refinement_.periods),
                      second = largest_differences(twice, four_times, refinement_.periods);
    for (std::size_t index = 0; index < own.columns.size(); ++index) {
        const formats::Table::Column& column = own.columns[index];
        const bool is_known = std::ranges::count(latest_, column.name, &Latest::first) > 0;
        if (!column.labels.empty() || is_known) continue;
        latest_.emplace_back(column.name, std::nullopt);
        if (first[index] && second[index]) latest_.back().second = {*first[index], *second[index]};
        auto& [low, high] = ranges_[column.name];
        for (const double value : column.values) {
            low = std::fmin(low, value);
            high = std::fmax(high, value);
        }
    }
    return {first, second};
}

ObjectWatch::Scale ObjectWatch::scale_of(const std::string& family) const {
    Scale scale;
    for (const auto& [column, range] : ranges_) {
        if (family_of(column) != family) continue;
        scale.magnitude = std::max({scale.magnitude, -range.low, range.high});
        scale.extent = std::max(scale.extent, range.high - range.low);
    }
    return scale;
}

/// In double precision, roundings may add up from step to step. Solvers keep single precision for how far
/// things move, not for where they are. What is always 0 but for rounding has no size of its own to go by.
double ObjectWatch::rounding_of(const std::string& family, double steps) const {
    constexpr double least_size = 0.1, least_roundings = 1e4, roundings_per_step = 4, solver_roundings = 16;
    const auto [magnitude, extent] = scale_of(family);
    const double roundings = std::max(least_roundings, roundings_per_step * steps);
    return std::max(std::numeric_limits<double>::epsilon() * roundings * std::max(magnitude, least_size),
                    refinement_.epsilon * solver_roundings * std::max(extent, least_size));
}

Motion ObjectWatch::judge(const std::string& family, const Course& course, double steps) const {
    const double rounding = rounding_of(family, steps);
    // What goes round and round moves far, but two runs of it are never further apart than its room.
    const double travel = std::min(course.travel, scale_of(family).extent);
    const Look& last = course.looks.back();
    Motion motion{family, family == position_family ? "m" : "rad", last.frame,
                  changes_of(last.sizes, rounding)};
    for (const Look& look : course.looks) {
        if (std::ranges::max(look.sizes) > std::max(agreeing_share * travel, negligible_change)) break;
        motion.agrees_until = look.frame;
    }
    // Steps that are merely too long show the same order all along.
    constexpr std::size_t steady_looks = 5;
    constexpr double steady_spread = 0.2;
    const auto has_that_order = [&](const Look& look) {
        const std::optional<double> order = changes_of(look.sizes, rounding).order;
        return order && motion.changes.order && std::abs(*order - *motion.changes.order) < steady_spread;
    };
    const double largest = std::ranges::max(last.sizes);
    const std::size_t recent = std::min(steady_looks, std::max<std::size_t>(course.looks.size() - 1, 1));
    if (largest > unrelated_share * travel &&
        !std::ranges::all_of(std::span(course.looks).last(recent), has_that_order))
        motion.changes.error.reset();
    motion.trust = motion.changes.is_rounding          ? Trust::unchanged
                   : motion.changes.error              ? Trust::converges
                   : largest < negligible_change       ? Trust::negligible
                   : motion.agrees_until == last.frame ? Trust::close
                                                       : Trust::does_not_converge;
    return motion;
}

ObjectChanges ObjectWatch::changes(double steps) const {
    ObjectChanges object{.name = name_, .unmatched_rows = unmatched_rows_, .caveat = refinement_.caveat};
    for (const auto& [family, course] : courses_)
        object.trust =
            std::max(object.trust, object.motions.emplace_back(judge(family, course, steps)).trust);
    // Without refinement, only runs that all drift apart still tell something.
    const auto drifts = [](const Motion& motion) {
        return motion.trust == Trust::does_not_converge && motion.changes.order;
    };
    if (unrefined_lead_ >= 0 && std::ranges::none_of(object.motions, drifts))
        object.trust = Trust::not_refined;
    for (Motion& motion : object.motions) {
        if (object.trust == Trust::not_refined) motion.changes.error.reset();
    }
    for (const auto& [column, sizes] : latest_) {
        std::optional<Changes>& changes = object.quantities.emplace_back(column, std::nullopt).second;
        if (!sizes) continue;
        changes = changes_of(*sizes, rounding_of(family_of(column), steps));
        if (object.trust > Trust::close) changes->error.reset();
    }
    return object;
}

}  // namespace sim::batch
