// The page of a sweep.
#include <nlohmann/json.hpp>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/file.hpp"
#include "formats/images/png.hpp"
#include "formats/run/column_units.hpp"
#include "kernels/parallel/parallel.hpp"
#include "render/page.hpp"
#include "render/scene_data.hpp"
#include "render/slides.hpp"
#include "render/studies.hpp"
#include "render/sweep_sheet.hpp"
#include "scene/key_units.hpp"

namespace sim::render {
namespace {

using formats::Json;

/// Each takes some tens of milliseconds, and some tens of kilobytes.
constexpr int most_run_pictures = 400;
/// A sweep with no more runs than this gets larger and finer pictures.
constexpr std::size_t few_run_pictures = 36;

std::string png_text(const formats::Image& image) { return formats::base64(formats::format_png(image)); }

/// A picture of each of some runs, under one camera and one scale of colours.
struct RunPictures {
    std::map<int, std::string> by_row;
    std::optional<Json> legend;

    std::size_t bytes() const {
        std::size_t sum = 0;
        for (const auto& [row, text] : by_row) sum += text.size();
        return sum;
    }
};

Json legend_with_objects(const Stage& stage, const Panel& panel) {
    Json legend = legend_data(stage, panel.selection->objects);
    if (legend.is_null()) return legend;
    for (const RecordedObject* object : panel.selection->objects) {
        const formats::Table table = stage.table_for_part(*panel.selection, *object, panel.frame);
        const Part part = stage.object_part(*panel.selection, *object, panel.frame, table);
        if (!part.vertices.empty())
            legend["objects"].push_back(
                Json::object({{"name", object->name}, {"swatch", swatch_data(part)}}));
    }
    return legend;
}

/// The page writes each run's values and the legend itself, so the pictures have neither.
RunPictures draw_runs(const SweepPanels& runs, const RenderOptions& options) {
    const bool are_few = runs.panels.size() <= few_run_pictures;
    const PictureSize size = are_few ? film_size : PictureSize{360, 224};
    std::vector<std::string> texts(runs.panels.size());
    const auto draw_all = [&](FunctionRef<formats::Image(const Panel&)> draw) {
        parallel_for(texts.size(), 1, [&](std::size_t i) {
            texts[i] = png_text(draw({runs.panels[i].selection, runs.panels[i].frame}));
        });
    };
    RunPictures pictures;
    if (runs.are_images()) {
        const Slides slides(runs.selections.front(), options);
        draw_all([&](const Panel& panel) { return slides.draw(panel, slides.size_for(size.width)); });
    } else {
        const Stage stage(runs.selections, options);
        const Painter painter(stage.framing().shot(stage.framing().picture_size(size),
                                                   are_few ? Quality::still : Quality::film));
        draw_all([&](const Panel& panel) { return draw_panel(stage, panel, painter, false); });
        pictures.legend = legend_with_objects(stage, runs.panels.front());
    }
    for (std::size_t i = 0; i < texts.size(); ++i) pictures.by_row[runs.rows[i]] = std::move(texts[i]);
    return pictures;
}

/// Leaves out pictures, evenly, until the others take at most `bytes`.
void thin_pictures(RunPictures& pictures, double bytes) {
    while (!pictures.by_row.empty() && double(pictures.bytes()) > bytes) {
        std::vector<int> rows;
        for (const auto& [row, text] : pictures.by_row) rows.push_back(row);
        const auto count = std::size_t(double(rows.size()) * max(bytes, 0.0) / double(pictures.bytes()));
        rows = count > 0 ? spread(rows, count) : std::vector<int>{};
        std::erase_if(pictures.by_row,
                      [&](const auto& entry) { return !std::ranges::binary_search(rows, entry.first); });
    }
}

RunPictures run_pictures(const SweepTable& table, const RenderOptions& options, double bytes, Notify notify) {
    const std::vector<int> rows = spread(table.rows.size(), options.panels.value_or(most_run_pictures));
    try {
        const SweepPanels runs(table, rows, options, notify);
        RunPictures pictures = draw_runs(runs, options);
        thin_pictures(pictures, bytes);
        const bool lacks_room = pictures.by_row.size() < runs.panels.size();
        if (lacks_room || rows.size() < table.rows.size())
            notify(
                "the page has pictures of " + std::to_string(pictures.by_row.size()) + " of the " +
                std::to_string(table.rows.size()) + " runs; " +
                (lacks_room ? "a higher --max-mb or a smaller --size keeps more" : "--panels sets how many"));
        return pictures;
    } catch (const MissingFrames&) {
        // The plots need only the table, so a sweep that wrote no frames still gets them.
        notify("the page has no pictures; for them, run the sweep with --formats obj,csv");
        return {};
    }
}

/// The scene of the first complete run, which tells the types of the objects. Null if there is none.
Json scene_of_a_run(const SweepTable& table) {
    for (const std::vector<std::string>& row : table.rows) {
        const auto file = table.folder.run(int(formats::exact_number(row[0]).value_or(0))).resolved_file();
        if (row[table.status_column] == "complete" && formats::is_present(file))
            return formats::parse_json(formats::read_file(file), file.string());
    }
    return {};
}

/// One for each column: those of the varied keys, and then those of the results, OBJECT.COLUMN.
std::vector<std::string> units_of_sweep(const SweepTable& table) {
    std::vector<std::string> units =
        scene::units_of_keys(scene_of_a_run(table), std::span(table.columns).first(table.status_column));
    for (const std::string& name : std::span(table.columns).subspan(table.status_column))
        units.emplace_back(formats::unit_of_column(name.substr(name.find('.') + 1)).value_or(""));
    return units;
}

}  // namespace

std::string make_sweep_page(const formats::SweepFolder& folder, const RenderOptions& options,
                            const std::string& title, Notify notify) {
    const SweepTable table(folder);
    const double megabytes = options.megabytes.value_or(usual_page_megabytes), bytes = megabytes * 1e6;
    const std::string limit = formats::number_text(megabytes) + " MB";
    std::string notes;
    std::set<std::string> told;  // the pictures and the chart both tell of a run that is left out
    const auto note = [&](const std::string& text) {
        if (!told.insert(text).second) return;
        notify(text);
        // There may be hundreds about single runs, whose status the page's table has anyway.
        if (!text.starts_with(folder.runs_folder().string())) notes += text + ". ";
    };
    // Pictures may have half of the page.
    const auto chart = draw_people_left(folder.root(), {.hidden = options.hidden}, note);
    std::string curves = chart ? png_text(*chart) : "";
    if (double(curves.size()) > bytes / 2) {
        curves.clear();
        note("the curve of people left is left out, as it would take over half of --max-mb");
    }
    const RunPictures pictures = run_pictures(table, options, bytes / 2 - double(curves.size()), note);
    const std::vector<std::string> units = units_of_sweep(table);

    for (std::size_t count = table.rows.size(); count > 0; count = count * 2 / 3) {
        // A run with a picture keeps its row.
        std::set<int> kept;
        for (const int row : spread(table.rows.size(), count)) kept.insert(row);
        for (const auto& [row, text] : pictures.by_row) kept.insert(row);
        Json rows = Json::array(), pictures_by_run = Json::object();
        for (const int row : kept) rows.push_back(table.rows[row]);
        for (const auto& [row, text] : pictures.by_row) pictures_by_run[table.rows[row][0]] = text;
        const std::string thinned = "thinned to " + limit + " (--max-mb): the page holds " +
                                    std::to_string(kept.size()) + " of the " +
                                    std::to_string(table.rows.size()) + " runs";
        const bool is_thinned = kept.size() < table.rows.size();
        std::string page =
            assemble_page("sweep", {"common.js", "plot.js", "legend.js", "sweep_runs.js", "sweep.js"}, title,
                          Json::object({{"note", is_thinned ? notes + thinned : notes},
                                        {"theme", page_theme()},
                                        {"legend", pictures.legend.value_or(Json())},
                                        {"columns", table.columns},
                                        {"units", units},
                                        {"rows", rows},
                                        {"curves", curves},
                                        {"pictures", pictures_by_run}}));
        if (double(page.size()) <= bytes) {
            if (is_thinned) notify(thinned);
            return page;
        }
    }
    throw InputError("--max-mb: not one run of this sweep fits in " + limit);
}

}  // namespace sim::render
