// The page of one run, and the search for how much of the run fits into it.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "render/page.hpp"
#include "render/part_data.hpp"
#include "render/scene_data.hpp"
#include "render/stage/frame_selection.hpp"
#include "render/stage/plan_parts.hpp"
#include "render/stage/shallows_parts.hpp"
#include "render/thinning.hpp"

namespace sim::render {
namespace {

using formats::Json;

/// The most vertices of one object at one frame, with all its copies. A million boids have five each.
constexpr std::size_t most_page_vertices = 6'000'000;
constexpr std::size_t fewest_page_vertices = 60;
/// Objects are thinned rather than leave fewer frames than this.
constexpr std::size_t fewest_page_frames = 24;
/// Without --max-mb, a page grows up to this before objects are thinned. It holds the fewest frames of a
/// million coloured points.
constexpr double large_page_megabytes = 250;
/// What deflates well must still fit a browser's tab once it is unpacked.
constexpr double most_unpacked_bytes = 1e9;
constexpr std::size_t most_statistics_rows = 2000;

/// How much of the run a page holds.
struct PageDetail {
    std::size_t vertices = most_page_vertices;  ///< of each object
    std::size_t statistics_rows = most_statistics_rows;
    std::size_t frames = 0;
    double megabytes = 0;  ///< the limit that this was chosen for
};

struct PageSize {
    double file = 0, unpacked = 0;  ///< bytes

    /// Over 1 for a page that is too large.
    double share_of(double megabytes) const {
        return max(file / (megabytes * 1e6), unpacked / most_unpacked_bytes);
    }
};

struct PageDraft {
    std::string html, note;
    PageSize size;
};

class RunPage {
public:
    RunPage(const Stage& stage, const FrameSelection& selection, std::string title)
        : stage_(stage), take_(selection), title_(std::move(title)) {
        for (const RecordedObject& object : selection.recording->objects()) {
            if (std::ranges::count(stage.options().hidden, object.name) > 0) continue;
            Entry& entry = entries_.emplace_back(Entry{&object, selection.recording->statistics(object)});
            if (!object.has_mesh()) continue;
            for (const int frame : spread(selection.frames, object.presentation.still ? 1 : 3)) {
                const Part& part = entry.probes.emplace(frame, read(object, frame, true)).first->second.part;
                const auto [across, along] = object.presentation.basin;
                const std::size_t vertices =
                    max(part.vertices.size() * part.placements.size(), std::size_t{across} * along);
                if (vertices > entry.vertices) entry.swatch = swatch_data(part);
                entry.vertices = max(entry.vertices, vertices);
            }
        }
    }

    std::size_t largest_object() const { return std::ranges::max(entries_, {}, &Entry::vertices).vertices; }

    PageDraft write(const PageDetail& detail) const {
        const std::vector<int> frames = spread(take_.frames, detail.frames);
        std::vector<std::string> losses;
        if (frames.size() < take_.frames.size())
            losses.push_back(std::to_string(frames.size()) + " of the " +
                             std::to_string(take_.frames.size()) + " frames");
        Blobs blobs;
        Json objects = Json::array();
        for (const Entry& entry : entries_) {
            Thinner thinner(max((entry.vertices + detail.vertices - 1) / detail.vertices, std::size_t{1}));
            if (thinner.keep_one_in() > 1)
                losses.push_back("about 1 in " + std::to_string(thinner.keep_one_in()) + " vertices of \"" +
                                 entry.object->name + '"');
            objects.push_back(object_data(entry, frames, thinner, blobs));
            objects.back()["statistics"] =
                statistics_data(entry.statistics, detail.statistics_rows, frames, blobs);
        }
        if (std::ranges::any_of(entries_, [&](const Entry& entry) {
                return entry.statistics.row_count() > detail.statistics_rows;
            }))
            losses.push_back(std::to_string(detail.statistics_rows) + " points in each plot");

        const std::string note =
            losses.empty() ? ""
                           : "thinned to play smoothly within " + formats::number_text(detail.megabytes) +
                                 " MB (--max-mb): the page holds " + formats::listed(losses);
        Json data = Json::object({{"note", note},
                                  {"fps", take_.recording->fps()},
                                  {"speed", stage_.options().speed},
                                  {"trail", stage_.options().trail},
                                  {"frames", frames},
                                  {"theme", page_theme()},
                                  {"legend", legend_data(stage_, take_.objects)},
                                  {"view", view_data(stage_, blobs)}});
        formats::add_member(data, "objects") = std::move(objects);
        formats::add_member(data, "blobs") = blobs.directory();
        std::string html = assemble_page(
            "run",
            {"common.js", "blobs.js", "plot.js", "legend.js", "camera.js", "gestures.js", "shaders.js",
             "layers.js", "lamps.js", "liquids.js", "viewer.js", "player.js", "statistics.js", "run.js"},
            title_, data, blobs.markup());
        const PageSize size{double(html.size()), double(blobs.unpacked_bytes())};
        return {std::move(html), note, size};
    }

private:
    /// An object at a frame, before it is thinned.
    struct Sample {
        Part part;
        formats::Table table;  ///< without columns unless the colours or the ids need it
    };

    struct Entry {
        const RecordedObject* object;
        formats::Table statistics;
        std::size_t vertices = 0;
        Json swatch;
        std::map<int, Sample> probes;  ///< at the frames that every trial of the page's size reads
    };

    Sample read(const RecordedObject& object, int frame, bool with_ids) const {
        Sample sample{.table = stage_.table_for_part(take_, object, frame)};
        sample.part = stage_.object_part(take_, object, frame, sample.table);
        if (with_ids && sample.table.columns.empty() && object.has_tables() &&
            !object.presentation.is_wet() && object.presentation.form != Form::surface &&
            object.presentation.form != Form::strands)
            sample.table = take_.recording->table(object, frame);
        return sample;
    }

    /// Land and water lose the same cells, so that they still meet at the shore. The land is that of the
    /// first frame.
    void pack_shallows(const Entry& entry, int frame, const Thinner& thinner, Json& parts, Json& fixtures,
                       Blobs& blobs) const {
        const RecordedObject& object = *entry.object;
        const formats::Table table = entry.probes.contains(frame) ? entry.probes.at(frame).table
                                                                  : take_.recording->table(object, frame);
        const Shallows shallows(*take_.recording, object, frame, table);
        const auto stride = std::uint32_t(std::ceil(sqrt(double(thinner.keep_one_in()))));
        if (fixtures.empty())
            fixtures.push_back(PartPacker(blobs).pack(land_part(shallows, stage_.framing(), stride)));
        parts.push_back(PartPacker(blobs).pack(stage_.water_over_bed(object, shallows, table, stride)));
    }

    Json object_data(const Entry& entry, std::span<const int> frames, Thinner& thinner, Blobs& blobs) const {
        const RecordedObject& object = *entry.object;
        Json data = Json::object({{"name", object.name}});
        if (!object.has_mesh()) return data;
        const formats::Presentation& presentation = object.presentation;
        const StageSpace& space = stage_.framing().space();
        Json parts = Json::array(), fixtures = Json::array();
        PartPacker packer(blobs);
        TrailPacker trails;
        for (const int frame : frames.first(presentation.still ? 1 : frames.size())) {
            if (object.has_bed()) {
                pack_shallows(entry, frame, thinner, parts, fixtures, blobs);
                continue;
            }
            auto [part, table] = entry.probes.contains(frame)
                                     ? entry.probes.at(frame)
                                     : read(object, frame, thinner.keep_one_in() > 1);
            if (presentation.on_floor && stage_.options().trail > 0)
                trails.add_frame(frame, Footprints(table, stage_.layout(object), space), part.colors,
                                 [&](std::uint64_t id) { return thinner.keeps(id); });
            parts.push_back(packer.pack(thinner.thin(std::move(part), table.ids)));
        }
        if (presentation.on_floor) {
            for (const Part& fixture :
                 floor_plan_parts(presentation.floor_plan, stage_.layout(object), space))
                fixtures.push_back(PartPacker(blobs).pack(fixture));
        }
        data["swatch"] = entry.swatch.is_null()
                             ? Json::array({css_color(stage_.coloring().object_color(object))})
                             : entry.swatch;
        data["ground"] = presentation.endless && parts.front().is_null();
        data["parts"] = std::move(parts);
        data["trail"] = trails.pack(blobs);
        data["fixtures"] = std::move(fixtures);
        return data;
    }

    const Stage& stage_;
    const FrameSelection& take_;
    std::string title_;
    std::vector<Entry> entries_;
};

/// How a page grows with its frames, by the sizes of pages with two and with three.
class PageGrowth {
public:
    PageGrowth(const RunPage& page, PageDetail detail) {
        detail.frames = 2;
        two_ = page.write(detail).size;
        detail.frames = 3;
        three_ = page.write(detail).size;
    }

    double frames_within(double megabytes) const {
        const auto within = [&](double limit, double PageSize::*bytes) {
            return 2 + (limit - two_.*bytes) / max(three_.*bytes - two_.*bytes, 1.0);
        };
        return min(within(megabytes * 1e6, &PageSize::file),
                   within(most_unpacked_bytes, &PageSize::unpacked));
    }

private:
    PageSize two_, three_;
};

std::size_t statistics_rows_within(const Recording& recording, double megabytes) {
    // The statistics may have a quarter of the page; a double takes up to 11 characters.
    double columns = 1;
    for (const RecordedObject& object : recording.objects())
        columns += double(recording.statistics(object).columns.size());
    return std::size_t(clamp(megabytes * 1e6 / 4 / 11 / columns, 2.0, double{most_statistics_rows}));
}

}  // namespace

std::string make_run_page(const Stage& stage, const FrameSelection& selection, const std::string& title,
                          Notify notify) {
    const RunPage page(stage, selection, title);
    const double usual = stage.options().megabytes.value_or(usual_page_megabytes),
                 most = stage.options().megabytes.value_or(large_page_megabytes);
    const auto all_frames = double(selection.frames.size());
    const double fewest = min(all_frames, double{fewest_page_frames});

    PageDetail detail{clamp(page.largest_object(), fewest_page_vertices, most_page_vertices),
                      statistics_rows_within(*selection.recording, usual)};
    PageGrowth growth(page, detail);
    while (growth.frames_within(most) < fewest && detail.vertices > fewest_page_vertices) {
        detail.vertices = max(detail.vertices / 2, fewest_page_vertices);
        growth = PageGrowth(page, detail);
    }

    // Frames differ in size, so the estimate may be too hopeful.
    double frames =
        clamp(max(growth.frames_within(usual), min(growth.frames_within(most), fewest)), 1.0, all_frames);
    while (frames >= 1) {
        detail.frames = std::size_t(frames);
        const bool has_spare_frames = double(detail.frames) > fewest;
        detail.megabytes = has_spare_frames ? usual : most;
        PageDraft draft = page.write(detail);
        const double share = draft.size.share_of(detail.megabytes);
        if (share <= 1) {
            if (!draft.note.empty()) notify(draft.note);
            if (draft.size.file > usual * 1e6)
                notify("the page takes " + std::to_string(std::lround(draft.size.file / 1e6)) +
                       " MB; --max-mb thins it");
            return std::move(draft.html);
        }
        frames = max(0.95 * double(detail.frames) / share, has_spare_frames ? fewest : 0);
    }
    throw InputError("--max-mb: not one frame of this run fits in " + formats::number_text(most) + " MB");
}

}  // namespace sim::render
