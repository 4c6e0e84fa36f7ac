// Depenetration: the shortest way out of a deep overlap.
//
// The shifts at which two shapes are free of each other form a set that need not be convex, and the way out
// is its nearest point. The body is tried ever farther off in many directions. At a free shift s, each
// contact point bounds that set by a plane: separation + n · (s′ − s) ≥ 0. So from each of the first free
// places the body slides to the least s′ that those planes allow, and looks again, as in Je et al.,
// "PolyDepth" (2012).
#include "kernels/collision/solid/contact_points.hpp"

#include <algorithm>
#include <optional>

#include "kernels/collision/shapes/features.hpp"

namespace sim::collision {
namespace {

/// The first try is this share of the size away, and each further one this many times as far.
constexpr double first_stride_share = 0.02, stride_growth = 1.6;
constexpr int most_strides = 80;
constexpr std::size_t most_starts = 8;
constexpr int most_projections = 30;

struct Effort {
    int bisections = 0, slides = 0;
    double margin_share = 0, settled_share = 0;  ///< these are shares of the size
};
constexpr Effort thorough{0, 12, 0.25, 1e-5};
/// The search is cut short for a mesh of this many triangles, whose contact points cost a hundred times as
/// much.
constexpr Effort cheap{2, 4, 0.04, 2e-3};
constexpr std::size_t costly_triangles = 100;

class Depenetration {
public:
    Depenetration(const ContactQuery& query, const Effort& effort, ShiftedQuery look)
        : query_(query), effort_(effort), look_(look) {}

    /// Tries every direction at every stride, and one stride more than it must: a slanting start may lead to
    /// a nearer place.
    std::optional<Vec3> shortest(std::vector<Vec3> directions) {
        std::size_t starts = 0;
        double stride = first_stride_share * query_.size;
        for (int count = 0, last = most_strides; count <= last; ++count, stride *= stride_growth) {
            for (Vec3& direction : directions) {
                if (direction == Vec3{} || starts == most_starts || !is_free(direction * stride, 0)) continue;
                start_from(direction * stride);
                direction = {};
                ++starts;
                last = min(last, count + 1);
            }
        }
        return best_;
    }

    /// Follows the first direction out, and tries the others only for a shorter way.
    std::optional<Vec3> short_enough(std::span<const Vec3> directions) {
        const double least = first_stride_share * query_.size;
        double stride = least;
        for (int count = 0; !is_free(directions.front() * stride, 0); ++count, stride *= stride_growth) {
            if (count == most_strides) return std::nullopt;
        }
        start_from(directions.front() * stride);
        stride = length(*best_);
        std::optional<Vec3> shorter;
        for (const Vec3& direction : directions.subspan(1)) {
            for (; direction != Vec3{} && stride > least && is_free(direction * stride, 0);
                 stride /= stride_growth)
                shorter = direction * stride;
        }
        if (shorter) start_from(*shorter);
        return best_;
    }

    /// Returns whether the overlap at `shift` is at most shallow, and leaves the contact points there in
    /// `seen`.
    bool is_free(const Vec3& shift, double margin) {
        seen.clear();
        return look_(shift, margin, seen);
    }

    /// The margin reaches as far as the way back, but no farther than contact points are cheap and their
    /// planes can be trusted.
    double margin_at(const Vec3& shift) const {
        return min(length(shift), effort_.margin_share * query_.size + 0.1 * length(shift));
    }

    std::vector<ContactPoint> seen;

private:
    void start_from(const Vec3& free) {
        const Vec3 shift = slide_back(free);
        if (!best_ || length(shift) < length(*best_) - effort_.settled_share * query_.size) best_ = shift;
    }

    Vec3 slide_back(Vec3 shift) {
        Vec3 blocked = shift / stride_growth;
        for (int count = 0; count < effort_.bisections; ++count) {
            const Vec3 middle = mix(blocked, shift, 0.5);
            (is_free(middle, 0) ? shift : blocked) = middle;
        }
        if (!is_free(shift, margin_at(shift))) return shift;
        for (int count = 0; count < effort_.slides; ++count) {
            Vec3 step = nearest_allowed(shift) - shift;
            if (length(step) < effort_.settled_share * query_.size) break;
            step *= min(1.0, margin_at(shift) / length(step));
            for (int halvings = 0; !is_free(shift + step, margin_at(shift + step)); ++halvings) {
                if (halvings == 3) return shift;
                step *= 0.5;
            }
            shift += step;
        }
        return shift;
    }

    /// Returns the least shift that the planes of the contact points seen at `shift` allow, by Hildreth's
    /// method.
    Vec3 nearest_allowed(const Vec3& shift) const {
        std::vector<double> pushes(seen.size());
        Vec3 nearest;
        for (int count = 0; count < most_projections; ++count) {
            for (std::size_t index = 0; index < seen.size(); ++index) {
                const ContactPoint& contact = seen[index];
                const double more =
                    max(-pushes[index], -contact.separation - dot(contact.normal, nearest - shift));
                pushes[index] += more;
                nearest += contact.normal * more;
            }
        }
        return nearest;
    }

    const ContactQuery& query_;
    const Effort& effort_;
    ShiftedQuery look_;
    std::optional<Vec3> best_;
};

std::vector<Vec3> directions_to_try(const PlacedShape& a, const PlacedShape& b) {
    // The way out of the other's field is likely to be a good one.
    const Vec3 middle =
        a.shape->bounds.is_finite() ? a.pose.to_world(a.shape->bounds.center()) : a.pose.position;
    std::vector<Vec3> ways{
        rotate(b.pose.rotation, b.shape->distance_to(b.pose.to_local(middle), infinity).normal)};
    if (b.shape->bounds.is_finite())
        ways.push_back(normalized(middle - b.pose.to_world(b.shape->bounds.center())));
    for (const PlacedShape* placed : {&b, &a}) {
        const Quat rotation = placed->pose.rotation * placed->shape->parts.front().pose.rotation;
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

void find_penetration_contacts(const PlacedShape& a, const PlacedShape& b, const ContactQuery& query,
                               ShiftedQuery look, std::vector<ContactPoint>& contacts) {
    const auto is_large = [](const Part& part) {
        return part.mesh && part.mesh->surface().triangles().size() >= costly_triangles;
    };
    const bool is_costly =
        std::ranges::any_of(a.shape->parts, is_large) || std::ranges::any_of(b.shape->parts, is_large);
    Depenetration search(query, is_costly ? cheap : thorough, look);
    const std::vector<Vec3> ways = directions_to_try(a, b);
    const std::optional<Vec3> shift = is_costly ? search.short_enough(ways) : search.shortest(ways);
    if (!shift) return;  // there is no room for the body anywhere
    // A place that is only just free may not seem so within a wider margin, and the first look there was
    // within none.
    const double margin = max(min(query.margin, query.size / 4), search.margin_at(*shift));
    if (!search.is_free(*shift, margin) && !search.is_free(*shift, 0)) return;
    for (const ContactPoint& contact : search.seen) {
        const double separation = contact.separation - dot(contact.normal, *shift);
        if (separation <= query.margin)
            contacts.push_back({contact.point - *shift, contact.normal, separation});
    }
}

}  // namespace sim::collision
