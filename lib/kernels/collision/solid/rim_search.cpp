// A curved edge against another feature. The nearest points of a circle and a line are the roots of a
// quartic, and for two circles of an octic, so they are searched for along the rim. It is sampled at stations
// up to 30° apart. Where the slope of the squared distance turns from falling to rising between two of them,
// it brackets a minimum. The cubic through their values and slopes shows where a further one may hide.
#include "kernels/collision/solid/feature_search.hpp"

#include <cassert>

namespace sim::collision {
namespace {

constexpr int most_rim_halvings = 6, most_root_steps = 40;
/// A station that slopes by more than this is left out if the lowest point is next to it, for it would stand
/// in the way of rolling.
constexpr double rolling_slope = 1e-4;
constexpr std::size_t most_stations = 13;

class RimSearch {
public:
    RimSearch(const PlacedPart& part, const Feature& rim, const PlacedPart& other_part, const Feature& other,
              const SearchLimits& limits, RimVisitor visit)
        : part_(part), other_part_(other_part), rim_(rim), other_(other), limits_(limits), visit_(visit) {
        const bool is_plane = other.core == Core::plane;
        level_ = 1e-14 * (is_plane ? 1 : rim.extent + length(rim.origin));
        rounding_ = 1e3 * level_;
    }

    void run() {
        const Rim& rim = part_.rim_of(rim_);
        const std::size_t count = rim.stations.size();
        assert(count <= most_stations);
        std::array<Sample, most_stations> stations;
        for (std::size_t index = 0; index < count; ++index) {
            const bool is_repeated = rim.is_closed && index + 1 == count;
            stations[index] = is_repeated ? stations[0] : sample(part_.placed(rim.stations[index]));
            if (abs(stations[index].slope) < rounding_) stations[index].slope = 0;
        }
        std::array<bool, most_stations> is_by_a_minimum{};
        if (!rim.is_closed && stations[0].slope == 0 && stations[1].slope > 0)
            report(RimPlace::Kind::nearest, stations[0]);
        for (std::size_t index = 0; index + 1 < count; ++index) {
            const Sample &low = stations[index], &high = stations[index + 1];
            search(low, high, 0);
            if (low.slope <= 0 && high.slope >= 0) is_by_a_minimum[index] = is_by_a_minimum[index + 1] = true;
        }
        if (rim.is_closed && is_by_a_minimum[count - 1]) is_by_a_minimum[0] = true;
        for (std::size_t index = 0; index + 1 < count; ++index) {
            const Sample& station = stations[index];
            if (other_.is_surface() && abs(station.separation) <= limits_.rounding)
                visit_(RimPlace::Kind::crossing, station);
            if (lies_flat(station, stations[index + 1], is_by_a_minimum[index]))
                report(RimPlace::Kind::level, station);
        }
    }

private:
    struct Sample : RimPlace {
        Vec3 seed;  ///< this point snaps to the rim here
        double separation = 0;
        /// The value is a smooth function that rises with the separation. Its slope is by the arc length.
        double value = 0, slope = 0;
    };

    Sample sample(const Vec3& seed) const {
        Sample at{{part_.snap_to_rim(rim_, seed)}, seed};
        const Vec3& point = at.on_rim.position;
        if (other_.core == Core::plane) {
            at.separation = at.value = dot(point - other_.origin, other_.axis);
            at.slope = dot(at.on_rim.tangent, other_.axis);
            at.on_other.position = point - other_.axis * at.separation;
            return at;
        }
        at.on_other = other_.core == Core::curve
                          ? other_part_.nearest_on_rim(other_, point)
                          : CurvePoint{point - other_.offset_of(point),
                                       other_.core == Core::line ? other_.axis : Vec3{}};
        const Vec3 offset = point - at.on_other.position;
        const double side = other_.radius < 0 ? -1 : 1;
        at.separation = side * length(offset) - other_.radius;
        at.value = side * squared_length(offset) / 2;
        at.slope = side * dot(offset, at.on_rim.tangent);
        return at;
    }

    void report(RimPlace::Kind kind, const Sample& at) const {
        if (at.separation <= limits_.range && at.separation >= -limits_.depth) visit_(kind, at);
    }

    bool lies_flat(const Sample& station, const Sample& next, bool is_by_a_minimum) const {
        if (station.slope == 0 && next.slope == 0) return true;
        if (!other_.is_surface()) return false;
        const auto sine_at = [&](const Sample& at) {
            return other_.core == Core::plane ? at.slope : at.slope / abs(at.separation + other_.radius);
        };
        const double sine = sine_at(station);
        if (!(abs(sine) < (is_by_a_minimum ? rolling_slope : widest_lean))) return false;
        return abs(sine_at(next) - sine) <
               widest_lean * distance(station.on_rim.tangent, next.on_rim.tangent);
    }

    void search(const Sample& low, const Sample& high, int halvings) const {
        const double span = 1.02 * distance(low.on_rim.position, high.on_rim.position);
        if (low.separation + high.separation - span > 2 * limits_.range ||
            low.separation + high.separation + span < -2 * limits_.depth)
            return;
        if (halvings <= most_rim_halvings && low.slope < 0 && high.slope >= 0) {
            Sample least = high.slope == 0 ? high : root(low, high, &Sample::slope, level_);
            least.slope = 0;
            if (high.slope != 0 || halvings == 0) report(RimPlace::Kind::nearest, least);
            if (high.slope != 0) {
                search(low, least, halvings + 1);
                search(least, high, halvings + 1);
                return;
            }
        }
        if (halvings < most_rim_halvings && may_hide_a_minimum(low, high, span / 1.02)) {
            const Sample middle = sample(mix(low.seed, high.seed, 0.5));
            search(low, middle, halvings + 1);
            search(middle, high, halvings + 1);
        } else if (other_.is_surface() && min(low.separation, high.separation) < -limits_.rounding &&
                   max(low.separation, high.separation) > 0) {
            visit_(RimPlace::Kind::crossing, root(low, high, &Sample::separation, limits_.rounding));
        }
    }

    /// Returns whether the cubic's slope turns against that of both ends, or comes close to it.
    bool may_hide_a_minimum(const Sample& low, const Sample& high, double span) const {
        const double sum = low.slope + high.slope;
        if (other_.core == Core::plane || low.slope * high.slope < 0 || abs(sum) < rounding_) return false;
        // A cubic that rises at both ends is monotonic if they are less than three times as steep as its
        // chord (Fritsch and Carlson 1980).
        const double chord = (high.value - low.value) / span;
        return chord * sum <= 0 || max(abs(low.slope), abs(high.slope)) > 2.9 * abs(chord);
    }

    /// Finds a root by false position, as Anderson and Björck mended it.
    Sample root(const Sample& low, const Sample& high, double Sample::*measure, double precision) const {
        double kept = 0, kept_value = low.*measure, last = 1;
        Sample at = high;
        for (int count = 0; count < most_root_steps && abs(at.*measure) > precision; ++count) {
            const double last_value = at.*measure,
                         next = mix(last, kept, last_value / (last_value - kept_value));
            if (next == last) break;
            at = sample(mix(low.seed, high.seed, next));
            if ((at.*measure > 0) != (last_value > 0)) {
                kept = last;
                kept_value = last_value;
            } else {
                const double gain = 1 - at.*measure / last_value;
                kept_value *= gain > 0 ? gain : 0.5;
            }
            last = next;
        }
        return at;
    }

    const PlacedPart &part_, &other_part_;
    const Feature &rim_, &other_;
    const SearchLimits& limits_;
    RimVisitor visit_;
    double level_ = 0;     ///< a minimum is followed until the slope is this small
    double rounding_ = 0;  ///< a station with less slope has none
};

}  // namespace

void search_rim(const PlacedPart& part, const Feature& rim, const PlacedPart& other_part,
                const Feature& other, const SearchLimits& limits, RimVisitor visit) {
    if (other.core != Core::curve) {
        const double away = other.distance_to(rim.center).distance;
        if (away - rim.extent > limits.range || away + rim.extent < -limits.depth) return;
    }
    RimSearch(part, rim, other_part, other, limits, visit).run();
}

}  // namespace sim::collision
