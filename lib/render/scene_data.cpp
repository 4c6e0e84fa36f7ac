#include "render/scene_data.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "formats/run/column_units.hpp"
#include "recording/theme.hpp"
#include "render/page.hpp"
#include "render/part_data.hpp"
#include "render/pictures.hpp"
#include "render/stage/scenery.hpp"

namespace sim::render {
namespace {

using formats::Json;

Json vector_data(const Vec3f& vector) { return Json::array({vector.x, vector.y, vector.z}); }

Json bearing_data(Bearing bearing) {
    return Json::object({{"azimuth", bearing.azimuth}, {"elevation", bearing.elevation}});
}

Json key_data(const std::string& label, const Color& color) {
    return Json::object({{"label", label}, {"color", css_color(color)}});
}

/// It reaches past the lines and the shadows, beyond which the ground looks like the backdrop.
Part ground_part(const Ground& ground) {
    constexpr float reach = 8;
    const float y = ground.height;
    PartBuilder builder;
    builder.add_quad({{{-reach, y, -reach}, {-reach, y, reach}, {reach, y, reach}, {reach, y, -reach}}});
    return builder.finish(Finish::floor, {ground.color});
}

Json floor_plan_keys(const ObjectList& objects) {
    std::map<std::string, std::uint32_t> colors;
    for (const RecordedObject* object : objects) {
        const formats::FloorPlan& plan = object->presentation.floor_plan;
        for (const formats::FloorPlan::Level& level : plan.levels) {
            if (!level.exits.empty()) colors["exit"] = theme::exit;
            if (!level.obstacles.empty()) colors["obstacle"] = theme::obstacle;
        }
        if (!plan.doors.empty()) colors["door"] = theme::door;
        if (!plan.stairs.empty()) colors["stair"] = theme::treads[1];
    }
    Json keys = Json::array();
    for (const auto& [label, color] : colors) keys.push_back(key_data(label, color_of(color)));
    return keys;
}

}  // namespace

Json view_data(const Stage& stage, Blobs& blobs) {
    const Framing& framing = stage.framing();
    const Shot shot = framing.shot(still_size, Quality::film);
    const Vec2f extent = framing.extent(still_size);
    Json labels = Json::array();
    for (const auto& [text, place] : framing.labels()) {
        if (stage.options().labels)
            labels.push_back(
                Json::object({{"text", text}, {"place", vector_data(framing.space().point(place))}}));
    }
    float shadow_reach = 0;
    for (const Vec3f& corner : shot.lights.reach) shadow_reach = max(shadow_reach, length(corner));
    return Json::object({
        {"bearing", bearing_data(framing.bearing())},
        {"target", vector_data(shot.camera.target)},
        {"width", extent.x},
        {"height", extent.y},
        {"convergence", shot.camera.convergence},
        {"sun", bearing_data(shot.lights.sun)},
        {"shadowReach", shadow_reach},
        {"labels", labels},
        {"stacked", framing.is_stacked()},
        {"trailWidth", trail_width / framing.space().radius},
        {"ground", Json::object({{"color", pixel_of(shot.ground.color)},
                                 {"origin", vector_data(shot.ground.origin)},
                                 {"spacing", shot.ground.spacing},
                                 {"part", PartPacker(blobs).pack(ground_part(shot.ground))}})},
    });
}

Json legend_data(const Stage& stage, const ObjectList& objects) {
    if (!stage.options().labels) return {};
    const Legend legend = stage.coloring().legend();
    Json groups = Json::array();
    for (const auto& [label, color] : stage.coloring().groups()) groups.push_back(key_data(label, color));
    return Json::object(
        {{"column", legend.title},
         {"unit", formats::unit_of_column(legend.title).value_or("")},
         {"range", legend.range ? Json::array({legend.range->low, legend.range->high}) : Json()},
         {"groups", groups},
         {"plan", floor_plan_keys(objects)}});
}

Json swatch_data(const Part& part) {
    constexpr std::size_t looked_at = 64, shown = 4;
    std::set<std::string> distinct;
    for (const int index : spread(part.colors.size(), looked_at))
        distinct.insert(css_color(part.colors[index]));
    Json colors = Json::array();
    for (const int index : spread(distinct.size(), shown))
        colors.push_back(*std::next(distinct.begin(), index));
    return colors;
}

Json statistics_data(const formats::Table& statistics, std::size_t most_rows, std::span<const int> frames,
                     Blobs& blobs) {
    const std::vector<int> rows = spread(statistics.row_count(), most_rows);
    Json columns = Json::array();
    for (const formats::Table::Column& column : statistics.columns) {
        const std::vector<double>& row_frames = statistics.columns.front().values;
        std::vector<double> values(rows.size()), readouts(frames.size());
        std::ranges::transform(rows, values.begin(), [&](int row) { return column.values[row]; });
        std::ranges::transform(frames, readouts.begin(), [&](double frame) {
            const auto row = std::ranges::lower_bound(row_frames, frame);
            return row != row_frames.end() && *row == frame ? column.values[row - row_frames.begin()]
                                                            : std::numeric_limits<double>::quiet_NaN();
        });
        columns.push_back(Json::object({{"name", column.name},
                                        {"unit", formats::unit_of_column(column.name).value_or("")},
                                        {"values", blobs.add(values)},
                                        {"readouts", blobs.add(readouts)}}));
    }
    return columns;
}

}  // namespace sim::render
