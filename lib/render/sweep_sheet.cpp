#include "render/sweep_sheet.hpp"

#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "kernels/core/text.hpp"
#include "render/pictures.hpp"
#include "render/slides.hpp"
#include "render/stage/frame_selection.hpp"

namespace sim::render {
namespace {

constexpr int most_sweep_panels = 36;
constexpr int longest_grid_side = 9;  ///< panels

/// 0.6000000000000001 is 0.6 in a caption.
std::string caption_value(const std::string& cell) {
    const std::optional<double> number = formats::exact_number(cell);
    return number && cell.size() >= 12 ? text_of(*number, 6) : cell;
}

std::vector<std::string> caption_of(const SweepTable& table, const std::vector<std::string>& row) {
    std::vector<std::string> lines = varied_values(table, row);
    if (row[table.status_column] != "complete") lines.push_back(row[table.status_column]);
    return lines;
}

/// Gives the number of runs after which the cells repeat, if that makes a grid that can be shown.
std::optional<int> period_of(const std::vector<std::string>& cells) {
    const auto again = std::find(cells.begin() + 1, cells.end(), cells.front());
    const auto length = int(again - cells.begin());
    const bool repeats = again != cells.end() && std::equal(again, cells.end(), cells.begin());
    const bool fits =
        length > 1 && length <= longest_grid_side && int(cells.size()) <= length * longest_grid_side;
    return repeats && fits ? std::optional(length) : std::nullopt;
}

/// Where several paths are varied, a row of the sheet goes once through the values of the last. The label
/// stands after all paths, wherever its table came among them.
std::optional<int> grid_row_length(const SweepTable& table) {
    if (table.status_column < 3) return std::nullopt;
    const std::size_t last = table.status_column - 1;
    const std::optional<int> length = period_of(table.cells(last));
    return !length && table.columns[last] == "label" ? period_of(table.cells(last - 1)) : length;
}

}  // namespace

std::vector<std::string> varied_values(const SweepTable& table, const std::vector<std::string>& row,
                                       std::string_view left_out) {
    constexpr std::string_view common_start = "objects.";
    std::vector<std::string> lines;
    for (std::size_t column = 1; column < table.status_column; ++column) {
        const std::string& path = table.columns[column];
        if (row[column].empty() || path == left_out) continue;
        if (path == "label") {
            lines.insert(lines.begin(), row[column]);
            continue;
        }
        lines.push_back(path.substr(path.starts_with(common_start) ? common_start.size() : 0) + " = " +
                        caption_value(row[column]));
    }
    return lines;
}

SweepPanels::SweepPanels(const SweepTable& table, std::span<const int> wanted_rows,
                         const RenderOptions& options, Notify notify) {
    selections.reserve(wanted_rows.size());
    for (const int index : wanted_rows) {
        const std::optional<formats::RunFolder> run = table.usable_run(index, notify);
        if (!run) continue;
        FrameSelection& selection = selections.emplace_back(recordings.emplace_back(run->root()), options);
        // A run that ended before the frame asked for shows its last.
        const int wanted = options.at.value_or(RenderOptions::last_frame);
        selection.frames = {
            selection.frame_at(wanted > selection.frames.back() ? RenderOptions::last_frame : wanted)};
        panels.push_back({&selection, selection.frames.back(), caption_of(table, table.rows[index])});
        rows.push_back(index);
    }
    if (selections.empty()) throw InputError(table.folder.root().string() + ": has no run to show");
}

bool SweepPanels::are_images() const { return std::ranges::all_of(selections, shows_images); }

formats::Image draw_sweep_sheet(const formats::SweepFolder& folder, const RenderOptions& options,
                                Notify notify) {
    const SweepTable table(folder);
    const std::vector<int> rows = spread(table.rows.size(), options.panels.value_or(most_sweep_panels));
    if (rows.size() < table.rows.size()) {
        notify("the sheet shows " + std::to_string(rows.size()) + " of the " +
               std::to_string(table.rows.size()) + " runs; --panels sets how many");
    }

    const SweepPanels runs(table, rows, options, notify);
    const auto row_length = runs.panels.size() == table.rows.size() ? grid_row_length(table) : std::nullopt;
    if (runs.are_images())
        return Slides(runs.selections.front(), options).draw_sheet(runs.panels, row_length);
    return draw_sheet(Stage(runs.selections, options), runs.panels, row_length);
}

}  // namespace sim::render
