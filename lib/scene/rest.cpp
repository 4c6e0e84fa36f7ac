#include "scene/rest.hpp"

#include <algorithm>
#include <numeric>

#include "scene/world.hpp"

namespace sim::scene {
namespace {

/// A way to be at rest: no coordinate changes by more than the tolerance, in metres or in the units of a
/// quaternion, for this many seconds.
struct RestRule {
    double tolerance, seconds;
};

/// The first ends a run soon after its bodies sleep. The second is for what trembles or creeps for ever.
/// Neither is met by anything that accelerates by 0.3 mm/s², not even as it turns back.
constexpr std::array<RestRule, 2> rest_rules{{{1e-8, 0.5}, {2e-4, 3}}};
/// Steps that are longer than a rule's time may meet a swing at the same point twice, but hardly this often.
constexpr std::uint64_t fewest_steps_at_rest = 4;

/// In weak gravity all falls slowly, so the tolerances shrink with it.
double scale_of_tolerances(const Vec3& gravity) {
    const double share = length(gravity) / length(SceneSettings().gravity);
    return share > 0 ? min(share, 1.0) : 1;
}

/// Elements that tremble count for less, but their mean counts fully, so that a slow slide is no rest.
void append_column(const std::vector<double>& values, double trembling, std::vector<double>& coordinates) {
    const double tolerance = rest_rules.back().tolerance, weight = tolerance / max(trembling, tolerance);
    for (const double value : values) coordinates.push_back(weight * value);
    if (weight < 1 && !values.empty())
        coordinates.push_back(std::accumulate(values.begin(), values.end(), 0.0) /
                              static_cast<double>(values.size()));
}

/// Appends where the object's elements are, and how they are turned. Returns false for a body that spins so
/// fast that it may show the same side at every step.
bool append_coordinates(const Object& object, double step_duration, std::vector<double>& coordinates) {
    constexpr std::string_view of_a_pose[] = {"x", "y", "z", "qw", "qx", "qy", "qz"};
    constexpr std::string_view of_a_spin[] = {"wx", "wy", "wz"};
    const formats::Presentation shown = object.presentation();
    // What has no form only tells of other objects, or follows its tracks.
    if (shown.form == formats::Presentation::Form::none) return true;
    const auto is_fast = [&](double spin) { return abs(spin) * step_duration > 1; };
    for (const formats::Table::Column& column : object.table().columns) {
        if (std::ranges::count(of_a_pose, column.name) > 0)
            append_column(column.values, object.trembling(), coordinates);
        if (std::ranges::count(of_a_spin, column.name) > 0 && std::ranges::any_of(column.values, is_fast))
            return false;
    }
    if (!shown.soft) return true;
    for (const Vec3& vertex : object.mesh().vertices)
        coordinates.insert(coordinates.end(), {vertex.x, vertex.y, vertex.z});
    return true;
}

}  // namespace

void RestWatch::observe(std::span<const NamedObject> objects, const LiveTracks& tracks, const Step& step) {
    const auto changes_later = [&](const auto& named) { return named.second.last_change() > step.end_time; };
    const auto acts_later = [&](const NamedObject& entry) { return entry.object->acts_after(step.end_time); };
    if (std::ranges::any_of(tracks, changes_later) || std::ranges::any_of(objects, acts_later))
        return restart();
    std::vector<double> now;
    now.reserve(stays_.front().start.size());
    for (const NamedObject& entry : objects) {
        if (!append_coordinates(*entry.object, step.duration, now)) return restart();
    }
    for (std::size_t rule = 0; rule < rest_rules.size(); ++rule) {
        const double tolerance = rest_rules[rule].tolerance * scale_of_tolerances(step.gravity);
        const auto is_near = [&](double a, double b) { return abs(a - b) <= tolerance; };
        Stay& stay = stays_[rule];
        if (stay.steps > 0 && std::ranges::equal(now, stay.start, is_near)) {
            stay.seconds = static_cast<double>(stay.steps++) * step.duration;
        } else {
            stay = {.start = now, .steps = 1};
        }
    }
}

bool RestWatch::is_at_rest() const {
    for (std::size_t rule = 0; rule < rest_rules.size(); ++rule) {
        if (stays_[rule].steps > fewest_steps_at_rest && stays_[rule].seconds >= rest_rules[rule].seconds)
            return true;
    }
    return false;
}

void RestWatch::list_fields(const StateVisitor& visit) {
    for (Stay& stay : stays_) {
        visit("resting place", stay.start);
        visit("seconds at rest", stay.seconds);
        visit("steps at rest", stay.steps);
    }
}

}  // namespace sim::scene
