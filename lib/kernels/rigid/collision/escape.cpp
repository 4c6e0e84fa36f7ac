// The body is tried ever farther off in many directions. From each of the first free places it slides back
// along its touches, as in Je et al., "PolyDepth" (2012).
#include "kernels/rigid/collision/escape.hpp"

#include <algorithm>
#include <optional>

namespace sim::rigid {
namespace {

constexpr double first_stride_share = 0.02, stride_growth = 1.6;
constexpr int most_strides = 80;
/// Directions are still tried for so many strides after one is free: a slanting one may lead to a nearer
/// place.
constexpr int further_strides = 1;
constexpr std::size_t most_starts = 8;
constexpr int most_slides = 12, most_projections = 30;
constexpr double settled_share = 1e-5;

class Escape {
public:
    Escape(const Scrutiny& scrutiny, ShiftedLook look) : scrutiny_(scrutiny), look_(look) {}

    std::optional<Vec3> shortest(std::vector<Vec3> directions) {
        std::optional<Vec3> best;
        std::size_t starts = 0;
        double stride = first_stride_share * scrutiny_.size;
        for (int count = 0, last = most_strides; count <= last && starts < most_starts; ++count) {
            for (Vec3& direction : directions) {
                if (direction == Vec3{} || starts == most_starts || !is_free(direction * stride, 0)) continue;
                const Vec3 shift = slide_back(direction * stride);
                if (!best || length(shift) < length(*best) - settled_share * scrutiny_.size) best = shift;
                direction = {};
                ++starts;
                last = min(last, count + further_strides);
            }
            stride *= stride_growth;
        }
        return best;
    }

    /// Leaves the touches there in `seen`.
    bool is_free(const Vec3& shift, double margin) {
        seen.clear();
        return look_(shift, margin, seen);
    }

    /// As far as the way back, but no farther than touches are cheap and their planes can be trusted.
    double margin_at(const Vec3& shift) const {
        return min(length(shift), 0.25 * scrutiny_.size + 0.1 * length(shift));
    }

    std::vector<Touch> seen;

private:
    Vec3 slide_back(Vec3 shift) {
        if (!is_free(shift, margin_at(shift))) return shift;
        for (int count = 0; count < most_slides; ++count) {
            Vec3 step = nearest_allowed(shift) - shift;
            if (length(step) < settled_share * scrutiny_.size) break;
            step *= min(1.0, margin_at(shift) / length(step));
            for (int halvings = 0; !is_free(shift + step, margin_at(shift + step)); ++halvings) {
                if (halvings == 3) return shift;
                step *= 0.5;
            }
            shift += step;
        }
        return shift;
    }

    /// The least shift that the planes of the touches seen at `shift` allow, by Hildreth's method.
    Vec3 nearest_allowed(const Vec3& shift) const {
        std::vector<double> pushes(seen.size());
        Vec3 nearest;
        for (int count = 0; count < most_projections; ++count) {
            for (std::size_t index = 0; index < seen.size(); ++index) {
                const Touch& touch = seen[index];
                const double more = max(-pushes[index], -touch.gap - dot(touch.normal, nearest - shift));
                pushes[index] += more;
                nearest += touch.normal * more;
            }
        }
        return nearest;
    }

    const Scrutiny& scrutiny_;
    ShiftedLook look_;
};

std::vector<Vec3> ways_to_try(const PlacedForm& a, const PlacedForm& b) {
    // The way out of the other's field is likely to be a good one.
    const Vec3 middle =
        a.form->bounds.is_finite() ? a.pose.to_world(a.form->bounds.center()) : a.pose.position;
    std::vector<Vec3> ways{
        rotate(b.pose.rotation, b.form->distance_to(b.pose.to_local(middle), infinity).normal)};
    if (b.form->bounds.is_finite())
        ways.push_back(normalized(middle - b.pose.to_world(b.form->bounds.center())));
    for (const PlacedForm* placed : {&b, &a}) {
        const Quat rotation = placed->pose.rotation * placed->form->parts.front().pose.rotation;
        for (const Vec3& axis : {Vec3{0, 1, 0}, Vec3{1, 0, 0}, Vec3{0, 0, 1}}) {
            for (const double side : {1.0, -1.0}) ways.push_back(rotate(rotation, axis * side));
        }
    }
    for (int corner = 0; corner < 8; ++corner) {
        const Vec3 diagonal{(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, (corner >> 2) - 0.5};
        ways.push_back(rotate(b.pose.rotation, normalized(diagonal)));
    }
    for (auto way = ways.begin(); way != ways.end(); ++way) {
        if (std::any_of(ways.begin(), way, [&](const Vec3& earlier) { return dot(earlier, *way) > 0.9999; }))
            *way = {};
    }
    return ways;
}

}  // namespace

void find_escape_touches(const PlacedForm& a, const PlacedForm& b, const Scrutiny& scrutiny, ShiftedLook look,
                         std::vector<Touch>& touches) {
    Escape escape(scrutiny, look);
    const std::optional<Vec3> shift = escape.shortest(ways_to_try(a, b));
    if (!shift) return;  // there is no room for it anywhere
    escape.is_free(*shift, max(scrutiny.margin, escape.margin_at(*shift)));
    for (const Touch& touch : escape.seen) {
        const double gap = touch.gap - dot(touch.normal, *shift);
        if (gap <= scrutiny.margin) touches.push_back({touch.point - *shift, touch.normal, gap});
    }
}

}  // namespace sim::rigid
