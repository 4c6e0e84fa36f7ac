#include "render/stage/framing.hpp"

#include "kernels/math/functions.hpp"
#include "recording/theme.hpp"

namespace sim::render {
namespace {

constexpr double usual_field_of_view = 26;  ///< degrees; a long lens distorts little
constexpr double picture_fill = 0.86;
constexpr double stack_fill = 0.8;  ///< leaves room for the names of the storeys
constexpr PictureSize usual_shape{800, 500};

/// Scenery is framed as far as it lies within this many diagonals of the motion. A floor a hundred metres
/// wide must not shrink the ball on it to a dot.
constexpr double prop_reach = 0.2;
/// A floor plan explains the motion, so it is shown whole unless it is vast.
constexpr double plan_reach = 3;

Bounds bounds_around(std::span<const Vec3> points) {
    Bounds bounds;
    for (const Vec3& point : points) bounds.add(point);
    return bounds;
}

std::vector<Vec3> points_to_frame(const Survey& survey) {
    std::vector<Vec3> points = survey.action;
    const Bounds motion = bounds_around(points);
    const double reach =
        points.empty() ? 0 : (survey.on_floor ? plan_reach : prop_reach) * length(motion.size());
    const Bounds near = reach > 0 ? motion.grown(reach) : Bounds::everything();
    for (const Vec3& point : survey.props) points.push_back(clamp(point, near.low, near.high));
    // A lone point, or nothing, is shown with a metre around it.
    if (points.empty()) points.push_back({0, survey.ground.value_or(0), 0});
    const Bounds all = bounds_around(points);
    if (length(all.size()) < 1e-12) points = {all.grown(0.5).low, all.grown(0.5).high};
    return points;
}

/// The largest power of ten that is at most `length`.
double power_of_ten_below(double length) { return math::pow(10, floor(math::log(length) / math::log(10))); }

}  // namespace

Framing::Framing(const Survey& survey, const RenderOptions& options)
    : options_(options),
      field_of_view_(radians(options.field_of_view.value_or(
          survey.is_stacked || (survey.on_floor && !options.elevation) ? 0 : usual_field_of_view))),
      triangles_(survey.triangles + survey.balls),
      is_stacked_(survey.is_stacked),
      labels_(survey.labels) {
    const std::vector<Vec3> points = points_to_frame(survey);
    bounds_ = bounds_around(points);
    space_ = {bounds_.center(), length(bounds_.size()) / 2};
    for (const Vec3& point : points) points_.push_back(space_.point(point));
    place_ground(survey);
    bearing_ = best_bearing(survey);
}

void Framing::place_ground(const Survey& survey) {
    // Without a plane of its own, the run gets a ground a little under its lowest point, to catch its shadow.
    const double lowest = min(bounds_.low.y, bounds_around(survey.props).low.y);
    // A liquid lies on the floor of its domain, and land is a slab.
    const bool stands =
        survey.on_floor || !survey.liquid_thickness.empty() || lowest < bounds_around(survey.action).low.y;
    const double clearance = survey.has_land ? 0.03 : stands ? 0.002 : 0.12;
    const double height = survey.ground.value_or(lowest - clearance * space_.radius);

    double spacing = power_of_ten_below(space_.radius / 3);
    if (space_.radius / spacing > 15) spacing *= 2;
    const auto crossing = [&](double place) { return floor(place / (10 * spacing)) * 10 * spacing; };
    const Vec3f origin = space_.point({crossing(space_.center.x), height, crossing(space_.center.z)});
    ground_ = {color_of(theme::backdrop), origin.y, float(spacing / space_.radius), origin};

    if (abs(bounds_.low.y - height) < space_.radius) {
        // The ground under the middle half of the motion is framed too, for the shadows on it.
        for (std::size_t i = 0, count = points_.size(); i < count; ++i)
            points_.push_back({points_[i].x / 2, ground_.height, points_[i].z / 2});
        bounds_.add(Vec3{space_.center.x, height, space_.center.z});
    }
}

Bearing Framing::best_bearing(const Survey& survey) const {
    if (is_stacked_)
        return {radians(options_.azimuth.value_or(stack_azimuth)),
                radians(options_.elevation.value_or(stack_elevation))};
    const Vec3 size = bounds_.size();
    const bool flat = survey.has_land || size.y < 0.15 * max(size.x, size.z);
    const double elevation = radians(options_.elevation.value_or(survey.on_floor ? 90 : flat ? 36 : 22));
    if (options_.azimuth || survey.on_floor) return {radians(options_.azimuth.value_or(0)), elevation};

    // The first bearing stays unless another shows the motion clearly larger, or more walls from the front.
    constexpr double clearly_better = 1.2, hidden_wall_penalty = 0.5;
    // Scenery belongs behind the motion.
    Vec3 to_props;
    if (!survey.props.empty() && !survey.action.empty()) {
        const Vec3 way =
            (bounds_around(survey.props).center() - bounds_around(survey.action).center()) / space_.radius;
        to_props = Vec3{way.x, 0, way.z} / max(length(way), 1.0);
    }
    Bearing best;
    double best_score = 0;
    for (const double azimuth : {30, -30, 60, -60, 120, -120, 150, -150}) {
        const Bearing bearing{radians(azimuth), elevation};
        const Camera camera = fit_camera(points_, bearing, 0, usual_shape, 1);
        // The area in view counts too, or a sheet would be seen edge on.
        const Vec3 back = abs(camera.axes.z.as<double>());
        const Vec3 box = size / space_.radius + Vec3{0.1, 0.1, 0.1};
        double score = camera.scale * sqrt(dot(back, Vec3{box.y * box.z, box.x * box.z, box.x * box.y}));
        score *= 1 - 0.6 * dot(to_props, camera.axes.z.as<double>());
        for (const Vec3& normal : survey.walls) {
            if (dot(normal, camera.axes.z.as<double>()) < 0.1) score *= hidden_wall_penalty;
        }
        if (score <= best_score * clearly_better) continue;
        best_score = score;
        best = bearing;
    }
    return best;
}

bool Framing::is_overhead() const { return bearing_.elevation > radians(70); }

PictureSize Framing::picture_size(PictureSize usual) const {
    if (options_.size || !(is_overhead() || is_stacked_)) return options_.size.value_or(usual);
    // A map takes the shape of its plan, with room for a caption above and a legend below.
    constexpr double room_for_labels = 70;
    const Camera camera = fit_camera(points_, bearing_, 0, {usual.width, 100 * usual.width}, picture_fill);
    double half_height = 0;
    for (const Vec3f& point : points_)
        half_height = max<double>(half_height, camera.to_view(point).y * camera.scale);
    const double tallest = usual.width * (is_stacked_ ? 1.5 : 0.75);
    const double margin = labels_.empty() ? room_for_labels : 1.6 * room_for_labels;
    const double height = clamp(2 * half_height + margin, usual.width / 4.0, tallest);
    return {usual.width, int(height / 2) * 2};  // video codecs want even sizes
}

LightPlan Framing::plan_lights(PictureSize size, Quality quality) const {
    // The sun shines from behind the left shoulder; on a map, from the top left.
    LightPlan plan{{bearing_.azimuth - radians(is_overhead() ? 135 : 52), radians(54)}};

    // Every lamp draws every triangle, so heavy scenes get fewer lamps.
    const bool still = quality == Quality::still;
    const std::size_t affordable = (still ? 12'000'000 : 500'000) / (triangles_ + 1);
    plan.sky_lamps = int(clamp<std::size_t>(affordable, still ? 8 : 4, still ? 50 : 16));
    plan.sun_lamps = still ? plan.sky_lamps / 5 : 1;
    plan.sun_map_size = clamp(max(size.width, size.height) * 2 / 3, 256, 2048);
    plan.sky_map_size = still ? 200 : 80;

    const Bounds reach = bounds_.grown(0.1 * space_.radius);
    for (int corner = 0; corner < 8; ++corner) {
        Vec3 point;
        for (int axis = 0; axis < 3; ++axis)
            point[axis] = (corner >> axis & 1 ? reach.high : reach.low)[axis];
        plan.reach.push_back(space_.point(point));
    }
    return plan;
}

double Framing::fill() const { return is_stacked_ ? stack_fill : picture_fill; }

Vec2f Framing::extent(PictureSize size) const {
    const Camera camera = fit_camera(points_, bearing_, field_of_view_, size, fill());
    const Vec2f middle = Vec2f{float(size.width), float(size.height)} / 2.F;
    Vec2f half = middle / 4.F;  // motion along a line has no width of its own
    for (const Vec3f& point : points_) {
        const Vec3f spot = camera.to_screen(point);
        half = max(half, Vec2f{abs(spot.x - middle.x), abs(spot.y - middle.y)} / float(fill()));
    }
    return half * float(2 / (camera.scale * options_.zoom));
}

Shot Framing::shot(PictureSize size, Quality quality) const {
    Camera camera = fit_camera(points_, bearing_, field_of_view_, size, fill());
    if (options_.look_at) camera.target = space_.point(*options_.look_at);
    camera.scale *= float(options_.zoom);
    constexpr int large_picture = 4'000'000;  // pixels; nine samples of each would take 300 MB
    const bool fine = quality == Quality::still && size.width * size.height < large_picture;
    return {camera, ground_, plan_lights(size, quality), fine ? 3 : 2};
}

}  // namespace sim::render
