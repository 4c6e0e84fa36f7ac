// Density and paths over a floor plan.
#include <algorithm>
#include <map>
#include <set>

#include "formats/core/errors.hpp"
#include "recording/theme.hpp"
#include "render/captions.hpp"
#include "render/stage/plan_parts.hpp"
#include "render/stage/scenery.hpp"
#include "render/studies.hpp"

namespace sim::render {
namespace {

/// What lies over a plan: coloured quadrilaterals, where they are drawn in metres.
struct PlanOverlay {
    std::vector<std::array<Vec3, 4>> quads;
    std::vector<Color> colors;
    Legend legend;
    std::string caption;
};

/// Where a level has several maps, the first is drawn.
PlanOverlay density_overlay(const Recording& recording, const Survey& survey, const ObjectList& crowds,
                            const RenderOptions& options) {
    const bool is_mean = options.study == Study::density;
    PlanOverlay overlay{.legend = {.title = "people/m²", .ramp = heat_color},
                        .caption = is_mean ? "mean density" : "greatest density"};
    std::vector<double> densities;
    bool has_map = false;
    for (const RecordedObject* crowd : crowds) {
        const formats::FloorPlan& plan = crowd->presentation.floor_plan;
        const PlanLayout& layout = survey.layouts.at(crowd);
        std::set<std::size_t> mapped;
        for (const formats::FloorPlan::Map& map : plan.maps) {
            const double height = plan.levels[map.level].elevation;
            if (!layout.shows(height) || !mapped.insert(map.level).second) continue;
            has_map = true;
            for (const MapCell& cell : recording.density_map(*crowd, map)) {
                std::ranges::transform(
                    cell.corners, overlay.quads.emplace_back().begin(),
                    [&](const Vec2& corner) { return layout.placed(at_height(corner, height)); });
                densities.push_back(is_mean ? cell.mean_density : cell.max_density);
            }
        }
    }
    if (!has_map)
        throw InputError(
            R"(--show: there is no map to draw; give the crowd a measure such as {"type": "map", "cell_size": 1})");
    const ValueRange range =
        options.color_range.value_or(ValueRange{0, densities.empty() ? 1 : std::ranges::max(densities)});
    overlay.legend.range = range;
    for (const double density : densities)
        overlay.colors.push_back(heat_color((density - range.low) / (range.high - range.low)));
    return overlay;
}

/// Joins each person's places into a line, frame by frame.
class PathTracer {
public:
    PathTracer(const PlanLayout& layout, std::uint64_t one_in, PlanOverlay& overlay)
        : layout_(layout), one_in_(one_in), overlay_(overlay) {}

    /// A stroke has no width yet: its quadrilateral is its start twice, and its end twice.
    void add(const formats::Table& table, std::span<const Color> colors) {
        constexpr double shortest_stroke = 0.2;  // m; those who wait add none
        const std::vector<Vec3> places = world_vectors(table, "", true);
        for (std::size_t row = 0; row < places.size(); ++row) {
            if (table.id(row) % one_in_ != 0) continue;
            const Vec3& now = places[row];
            Vec3& last = ends_.try_emplace(table.id(row), now).first->second;
            if (distance(last, now) < shortest_stroke) continue;
            const bool is_joined =
                layout_.is_stacked() || layout_.storey_at(last.y) == layout_.storey_at(now.y);
            if (is_joined && layout_.shows(now.y)) {
                const Vec3 from = layout_.placed(last), to = layout_.placed(now);
                overlay_.quads.push_back({from, from, to, to});
                overlay_.colors.push_back(colors[row % colors.size()]);
            }
            last = now;
        }
    }

private:
    const PlanLayout& layout_;
    std::uint64_t one_in_;
    PlanOverlay& overlay_;
    std::map<std::uint64_t, Vec3> ends_;  ///< by id
};

std::vector<int> frames_of_paths(const Recording& recording, const ObjectList& crowds,
                                 const RenderOptions& options, Notify notify) {
    constexpr std::size_t most_frames = 2000;
    std::vector<int> frames = recording.frames(crowds, Files::tables);
    std::erase_if(frames,
                  [&](int frame) { return frame < options.from || frame > options.to.value_or(frame); });
    if (frames.size() < 2)
        throw InputError("--show paths needs two frames or more; see the run's --every, and --from and --to");
    if (frames.size() > most_frames)
        notify("the paths join " + std::to_string(most_frames) + " of the " + std::to_string(frames.size()) +
               " frames; --from and --to give finer ones");
    return spread(frames, most_frames);
}

PlanOverlay path_overlay(const Recording& recording, Survey& survey, const ObjectList& crowds,
                         const RenderOptions& options, Notify notify) {
    constexpr std::uint64_t most_paths = 2000;  // more would only paint the floor
    const std::vector<int> frames = frames_of_paths(recording, crowds, options, notify);
    std::uint64_t last_id = 0;
    survey.coloring.observe(recording);
    for (const RecordedObject* crowd : crowds) {
        for (const int frame : frames) {
            const formats::Table table = recording.table(*crowd, frame);
            survey.coloring.observe(table);
            if (table.row_count() > 0) last_id = max(last_id, table.id(table.row_count() - 1));
        }
    }
    survey.coloring.require_column();
    const std::uint64_t one_in = last_id / most_paths + 1;
    PlanOverlay overlay{.legend = survey.coloring.legend(),
                        .caption = one_in == 1 ? "paths" : "paths of 1 person in " + std::to_string(one_in)};
    for (const RecordedObject* crowd : crowds) {
        PathTracer tracer(survey.layouts.at(crowd), one_in, overlay);
        for (const int frame : frames) {
            const formats::Table table = recording.table(*crowd, frame);
            tracer.add(table, survey.coloring.colors(*crowd, table, 0));
        }
    }
    return overlay;
}

/// Strokes get their width here, where the size of a pixel is known.
Part overlay_part(PlanOverlay& overlay, bool has_strokes, const StageSpace& space, const Camera& camera) {
    constexpr float stroke_pixels = 0.8F;
    PartBuilder builder;
    for (const std::array<Vec3, 4>& quad : overlay.quads) {
        const Vec3f along = space.point(quad[2]) - space.point(quad[0]);
        const Vec3f aside = has_strokes
                                ? normalized(cross(along, camera.axes.z)) * (stroke_pixels / 2 / camera.scale)
                                : Vec3f{};
        const auto corner = [&](int i) {
            return space.point(quad[i]) + upward * (has_strokes ? walker_height : map_height);
        };
        builder.add_quad({corner(0) - aside, corner(1) + aside, corner(2) + aside, corner(3) - aside});
    }
    return builder.finish(Finish::paint, std::move(overlay.colors));
}

}  // namespace

ObjectList crowds_of(const Recording& recording, const RenderOptions& options) {
    for (const std::string& name : options.hidden) recording.object(name, "--hide");
    ObjectList crowds;
    for (const RecordedObject& object : recording.objects()) {
        if (object.presentation.on_floor && std::ranges::count(options.hidden, object.name) == 0)
            crowds.push_back(&object);
    }
    return crowds;
}

formats::Image draw_plan_study(const Recording& recording, const RenderOptions& options, Notify notify) {
    const ObjectList crowds = crowds_of(recording, options);
    if (crowds.empty()) throw InputError("--show: the run has no crowd");
    Survey survey(crowds, options);
    const bool has_strokes = options.study == Study::paths;
    PlanOverlay overlay = has_strokes ? path_overlay(recording, survey, crowds, options, notify)
                                      : density_overlay(recording, survey, crowds, options);
    for (const std::array<Vec3, 4>& quad : overlay.quads)
        survey.action.insert(survey.action.end(), {quad[0], quad[2]});

    const Framing framing(survey, options);
    const Shot shot = framing.shot(framing.picture_size(still_size), Quality::still);
    std::vector<Part> parts{overlay_part(overlay, has_strokes, framing.space(), shot.camera)};
    for (const RecordedObject* crowd : crowds) {
        std::ranges::move(
            floor_plan_parts(crowd->presentation.floor_plan, survey.layouts.at(crowd), framing.space()),
            std::back_inserter(parts));
    }
    formats::Image image = Painter(shot).draw(parts);
    if (!options.labels) return image;
    draw_storey_labels(image, framing);
    draw_caption(image, {&overlay.caption, 1});
    draw_legend(image, overlay.legend);
    return image;
}

}  // namespace sim::render
