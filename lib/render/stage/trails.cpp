#include "render/stage/trails.hpp"

#include <algorithm>
#include <bit>

#include "recording/recording.hpp"
#include "recording/theme.hpp"
#include "render/stage/scenery.hpp"

namespace sim::render {
namespace {

constexpr float trail_strength = 0.5F;  ///< of the walker's colour against the floor
// A large crowd gets coarser trails; they are only a few pixels long.
constexpr std::size_t segments_for_all = 30'000;
constexpr std::size_t most_segments = 16;
constexpr std::size_t tables_remembered = 128;

/// The frames that a trail passes through, latest first. They lie on a fixed beat, so a trail does not
/// tremble.
std::vector<int> trail_frames(std::span<const int> frames, int now, double duration, std::size_t segments) {
    const int beat = int(clamp(duration / double(segments), 1.0, 1e9));
    std::vector<int> chosen;
    for (int frame = now == 0 ? -1 : (now - 1) / beat * beat; frame >= 0 && frame > now - duration;
         frame -= beat) {
        const auto written = std::ranges::lower_bound(frames, frame);
        if (written != frames.end() && *written < (chosen.empty() ? now : chosen.back()))
            chosen.push_back(*written);
    }
    return chosen;
}

}  // namespace

Color trail_color(const Color& walker) { return mix(color_of(theme::floor), walker, trail_strength); }

Footprints::Footprints(const formats::Table& table, const PlanLayout& layout, const StageSpace& space) {
    for (const Vec3& place : world_vectors(table, "", true)) {
        ids.push_back(table.id(ids.size()));
        places.push_back(space.point(layout.placed(place)) + Vec3f{0, trail_height, 0});
        pieces.push_back(layout.is_stacked() ? 0 : layout.storey_at(place.y));
    }
}

std::optional<Vec3f> Footprints::earlier_place(const Footprints& later, std::size_t row) const {
    const std::size_t own = std::ranges::lower_bound(ids, later.ids[row]) - ids.begin();
    if (own == ids.size() || ids[own] != later.ids[row] || pieces[own] != later.pieces[row])
        return std::nullopt;
    return places[own];
}

std::shared_ptr<const Footprints> Trails::past(const Recording& recording, const RecordedObject& object,
                                               int frame, const PlanLayout& layout,
                                               const StageSpace& space) const {
    const std::scoped_lock lock(mutex_);
    if (remembered_.size() > tables_remembered) remembered_.erase(remembered_.begin());
    std::shared_ptr<const Footprints>& known = remembered_[{frame, &object}];
    if (!known) known = std::make_shared<const Footprints>(recording.table(object, frame), layout, space);
    return known;
}

Part Trails::part(const Recording& recording, const RecordedObject& object, int frame,
                  const formats::Table& table, std::span<const Color> colors, const PlanLayout& layout,
                  const StageSpace& space, double seconds) const {
    const Footprints now(table, layout, space);
    const double duration = seconds * recording.fps();
    const std::size_t segments =
        std::bit_floor(clamp(segments_for_all / (now.ids.size() + 1), std::size_t{2}, most_segments));
    const auto half_width = float(trail_width / 2 / space.radius);

    PartBuilder builder;
    std::vector<Color> quad_colors;
    std::vector<Vec3f> ends = now.places;
    float width = half_width;
    for (const int earlier : trail_frames(object.table_frames, frame, duration, segments)) {
        const std::shared_ptr<const Footprints> then = past(recording, object, earlier, layout, space);
        const float narrower = half_width * float(1 - (frame - earlier) / duration);
        for (std::size_t row = 0; row < now.ids.size(); ++row) {
            const std::optional<Vec3f> place = then->earlier_place(now, row);
            if (!place) continue;
            const Vec3f from = ends[row], to = *place;
            const Vec3f aside = normalized(cross(to - from, Vec3f{0, 1, 0}));
            builder.add_quad(
                {from - aside * width, from + aside * width, to + aside * narrower, to - aside * narrower});
            quad_colors.push_back(trail_color(colors[row % colors.size()]));
            ends[row] = to;
        }
        width = narrower;
    }
    return builder.finish(Finish::paint, std::move(quad_colors));
}

}  // namespace sim::render
