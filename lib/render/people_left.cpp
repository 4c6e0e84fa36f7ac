// The curve of the people who are left, from the statistics alone.
#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"
#include "recording/theme.hpp"
#include "render/chart.hpp"
#include "render/studies.hpp"
#include "render/sweep_sheet.hpp"

namespace sim::render {
namespace {

/// The people on the floors of one run.
struct HeadCount {
    double fps = 1;
    std::vector<float> by_frame;  ///< empty for a run without a crowd

    /// A building that has emptied stays empty. Of any other, nothing is known after the last frame.
    std::optional<double> at(double time) const {
        const auto frame = std::size_t(min(time * fps, double(by_frame.size())));
        if (frame < by_frame.size()) return by_frame[frame];
        return by_frame.back() == 0 ? std::optional(0.0) : std::nullopt;
    }

    /// The time from which nobody is left, or else the run's end.
    double duration() const {
        const auto last =
            std::find_if(by_frame.rbegin(), by_frame.rend(), [](float count) { return count > 0; });
        return double(max<std::ptrdiff_t>(by_frame.rend() - last, 1)) / fps;
    }
};

HeadCount head_count(const Recording& recording, const RenderOptions& options) {
    HeadCount count{recording.fps()};
    for (const RecordedObject* crowd : crowds_of(recording, options)) {
        const formats::Table statistics = recording.statistics(*crowd);
        const formats::Table::Column* active = find_column(statistics, "active");
        if (active == nullptr) continue;
        count.by_frame.resize(max(count.by_frame.size(), active->values.size()));
        for (std::size_t frame = 0; frame < active->values.size(); ++frame) {
            if (!(active->values[frame] >= 0 && active->values[frame] < 1e9))
                throw InputError(recording.folder().statistics_file(crowd->name).string() +
                                 ": has a count out of range");
            count.by_frame[frame] += float(active->values[frame]);
        }
    }
    return count;
}

/// The runs that differ only in their seed.
struct SeedGroup {
    std::string label;
    std::vector<HeadCount> runs;

    /// Ends with the first run that stops with people inside, since the others alone would look too quick.
    std::optional<Chart::Sample> operator()(double time) const {
        Chart::Sample sample{infinity, 0, 0};
        for (const HeadCount& run : runs) {
            const std::optional<double> count = run.at(time);
            if (!count) return std::nullopt;
            sample = {min(sample.low, *count), sample.middle + *count / double(runs.size()),
                      max(sample.high, *count)};
        }
        return sample;
    }
};

std::vector<SeedGroup> groups_of_sweep(const formats::SweepFolder& folder, const RenderOptions& options,
                                       Notify notify) {
    const SweepTable table(folder);
    std::vector<SeedGroup> groups;
    bool is_any_left_out = false;
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        const std::string label = formats::listed(varied_values(table, table.rows[row], "seed"));
        const auto known = std::ranges::find(groups, label, &SeedGroup::label);
        if (known == groups.end() && groups.size() == theme::series.size()) {
            is_any_left_out = true;
        } else if (const std::optional<formats::RunFolder> run = table.usable_run(row, notify)) {
            HeadCount count = head_count(Recording(run->root()), options);
            if (count.by_frame.empty()) break;
            (known != groups.end() ? *known : groups.emplace_back(SeedGroup{label}))
                .runs.push_back(std::move(count));
        }
    }
    if (is_any_left_out)
        notify("the people left are plotted for the first " + std::to_string(groups.size()) +
               " combinations");
    return groups;
}

}  // namespace

std::optional<formats::Image> draw_people_left(const std::filesystem::path& folder,
                                               const RenderOptions& options, Notify notify) {
    constexpr double headroom = 1.04;
    std::vector<SeedGroup> groups;
    if (const formats::SweepFolder sweep(folder); sweep.exists()) {
        groups = groups_of_sweep(sweep, options, notify);
    } else if (const HeadCount count = head_count(Recording(folder), options); !count.by_frame.empty()) {
        groups.push_back({"", {count}});
    }
    if (groups.empty()) return std::nullopt;
    Chart chart{{0, 1}, "time (s)", "people left"};
    for (const SeedGroup& group : groups) {
        for (const HeadCount& run : group.runs)
            chart.greatest =
                max(chart.greatest, Vec2{run.duration(), std::ranges::max(run.by_frame)} * headroom);
        chart.curves.push_back({group.label, series_color(chart.curves.size()), std::cref(group)});
    }
    if (const std::size_t seeds = groups.front().runs.size(); seeds > 1) {
        const bool is_even =
            std::ranges::all_of(groups, [&](const SeedGroup& group) { return group.runs.size() == seeds; });
        chart.y_title +=
            ": the mean and the range of " + (is_even ? std::to_string(seeds) : "the") + " seeds";
    }
    return chart.draw(options.size.value_or(still_size), options.labels);
}

}  // namespace sim::render
