// The nearest point of a segment or a face is a minimum of the distance field over it (Macklin et al. 2020,
// "Local optimization for robust signed distance field collision"). Outside a convex solid the field is
// convex, so each sample's tangent plane lies below it everywhere. The lowest point of the highest of those
// planes is a lower bound, and the next place to sample: Kelley's cutting planes. Flat faces are found by one
// cut, and most segments and faces are ruled out by the samples at their ends with no cut at all.
#include "kernels/collision/proxies/near_solid.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/closest.hpp"

namespace sim::collision {
namespace {

/// A segment or a face is searched if it may dip below its corners by this share of the thickness.
constexpr double least_dip = 0.3;
/// Cuts after the first refine the result on round solids.
constexpr int most_cuts = 3;

/// The ways in which a solid's feet are looked for. None lies along an axis, where a box would offer an edge.
constexpr std::array<Vec2, 5> foot_headings{
    {{0.97, 0.24}, {0.07, 1}, {-0.93, 0.37}, {-0.64, -0.77}, {0.53, -0.85}}};
/// The tangent of the angle by which those ways lean from straight down.
constexpr double foot_lean = 0.2;
/// A body's lowest point over a face is also looked for from any sample whose normal leans by less than this
/// tangent. Otherwise a ball would roll over the nodes as over cobbles.
constexpr double steepest_descent = 0.3;
/// A normal that leans by less than this tangent is upright. A solid that hits such a plane hops at 0.5% of
/// its speed.
constexpr double upright = 0.005;

/// The distance field at a point of the proxy.
struct FieldSample : SurfaceDistance {
    Vec3 point;
};

/// The tangent plane of the field at a sample, by its heights at the corners of a triangle.
Vec3 heights_at(const Mat3& corners, const FieldSample& at) {
    const double level = at.distance - dot(at.normal, at.point);
    return corners * at.normal + Vec3{level, level, level};
}

/// The lowest point of the highest of some planes over a triangle.
struct Pit {
    double height = -infinity;
    Vec3 weights;
};

/// Raises `pit` to the lowest point of three planes, each given by its heights at the corners, if they slope
/// toward one from all sides.
void raise_pit(const Vec3& a, const Vec3& b, const Vec3& c, Pit& pit) {
    const auto slope = [](const Vec3& heights) { return Vec2{heights.y - heights.x, heights.z - heights.x}; };
    const Vec3 shares{cross(slope(b), slope(c)), cross(slope(c), slope(a)), cross(slope(a), slope(b))};
    if (!(shares.x * shares.y > 0 && shares.y * shares.z > 0)) return;
    const double height = dot(shares, Vec3{a.x, b.x, c.x}) / (shares.x + shares.y + shares.z);
    const Vec3 weights = cross(a - b, a - c);
    if (height > pit.height) pit = {height, weights / (weights.x + weights.y + weights.z)};
}

/// The unit normal of a triangle on the side to which `side` points.
Vec3 normal_of(const Mat3& corners, const Vec3& side) {
    const Vec3 normal = cross(corners.y - corners.x, corners.z - corners.x);
    return normalized(normal * dot(normal, side));
}

/// The search between one tile and one solid.
class TileSearch {
public:
    TileSearch(const Proxy& proxy, const Tile& tile, const SolidQuery& query, std::vector<NearPoint>& found)
        : proxy_(proxy),
          tile_(tile),
          query_(query),
          found_(found),
          tolerance_(least_dip * proxy.thickness),
          width_(length(query.solid.solid->bounds().size())) {}

    void run() {
        const double radius = roundness(*query_.solid.solid);
        if (radius == infinity) return probe_nodes(tile_.own_nodes);
        double squared_longest = 0;
        for (const auto& [first, second] : tile_.segments)
            squared_longest = max(squared_longest, squared_length(position(first) - position(second)));
        // No point of a face is farther from all its corners than its longest side over √3.
        if (!query_.is_body && squared_longest / 3 < 2 * radius * tolerance_)
            return probe_nodes(tile_.own_nodes);
        const double longest = sqrt(squared_longest);
        sight_ += longest;
        const std::size_t first_found = found_.size();
        probe_nodes(tile_.nodes.size());
        at_segment_.resize(tile_.segments.size());
        for (std::size_t segment = 0; segment < tile_.segments.size(); ++segment) probe_segment(segment);
        for (const Tile::Face& face : tile_.faces) probe_face(face);
        find_points_at_crests(
            proxy_, tile_, query_, [&](std::uint32_t place) { return at_node_[place].distance < infinity; },
            found_);

        if (!query_.is_body || found_.size() == first_found || width_ > 4 * longest) return;
        const std::span<const NearPoint> own = std::span(found_).subspan(first_found);
        find_feet(std::ranges::min(own, {}, &NearPoint::distance));
    }

private:
    const Vec3& position(std::uint32_t place) const { return proxy_.position[tile_.nodes[place]]; }
    FieldSample sample(const Vec3& point) const { return {query_.solid.distance_to(point, sight_), point}; }

    bool is_in_sight(const Tile::Face& face) const {
        return std::ranges::all_of(face.corners,
                                   [&](std::uint32_t place) { return at_node_[place].distance <= sight_; });
    }
    Mat3 corners_of(const Tile::Face& face) const {
        return {position(face.corners[0]), position(face.corners[1]), position(face.corners[2])};
    }
    Stencil stencil_in(const Tile::Face& face, const Vec3& weights) const {
        const auto [a, b, c] = face.corners;
        const Vec3f shares = weights.as<float>();
        return {{tile_.nodes[a], tile_.nodes[b], tile_.nodes[c], no_node}, {shares.x, shares.y, shares.z}, 3};
    }

    void probe_nodes(std::size_t count) {
        const Bounds bounds = query_.solid.bounds();
        at_node_.resize(count);
        for (std::uint32_t place = 0; place < count; ++place) {
            if (bounds.squared_distance_to(position(place)) > square(sight_)) continue;
            const std::uint32_t node = tile_.nodes[place];
            const FieldSample own = sample(position(place));
            if (own.distance > sight_ ||
                (proxy_.is_free[node] == 0 && own.distance < query_.least_held_distance))
                continue;
            at_node_[place] = own;
            if (place < tile_.own_nodes && own.distance < query_.reach)
                found_.push_back(
                    {{{node, no_node, no_node, no_node}, {1}, 1}, own.point, own.normal, own.distance});
        }
    }

    void probe_segment(std::size_t index) {
        const auto [first, second] = tile_.segments[index];
        if (max(at_node_[first].distance, at_node_[second].distance) == infinity) return;
        FieldSample& lowest = at_segment_[index];
        FieldSample left = at_node_[first], right = at_node_[second];
        const Vec3 way = right.point - left.point;
        const double at_ends = min(left.distance, right.distance);
        double left_at = 0, right_at = 1, lowest_at = 0;
        for (int cut = 0; cut < most_cuts; ++cut) {
            const double fall = -dot(left.normal, way), rise = dot(right.normal, way),
                         width = right_at - left_at;
            if (!(fall > 0 && rise > 0)) break;
            const double along = (left.distance - right.distance + rise * width) / (fall + rise);
            const double bound = left.distance - fall * along;
            if (bound > min(query_.reach, min(at_ends - tolerance_, lowest.distance - tolerance_ / 2))) break;
            const double at = left_at + clamp(along, 0.05 * width, 0.95 * width);
            const FieldSample next = sample(position(first) + way * at);
            if (next.distance < lowest.distance) std::tie(lowest, lowest_at) = std::pair(next, at);
            const bool is_falling = dot(next.normal, way) < 0;
            (is_falling ? left : right) = next;
            (is_falling ? left_at : right_at) = at;
        }
        const double highest = min(query_.reach, is_exact_ ? at_ends : at_ends - tolerance_ / 2);
        if (index >= tile_.own_segments || !(lowest.distance < highest)) return;
        const Vec3 across = lowest.normal - way * (dot(lowest.normal, way) / squared_length(way));
        if (squared_length(across) < 0.1) return;
        const auto share = static_cast<float>(lowest_at);
        found_.push_back(
            {{{tile_.nodes[first], tile_.nodes[second], no_node, no_node}, {1 - share, share}, 2},
             lowest.point,
             normalized(across),
             lowest.distance});
    }

    void probe_face(const Tile::Face& face) {
        if (!is_in_sight(face)) return;
        const Mat3 corners = corners_of(face);
        std::array<const FieldSample*, 6> known{};
        std::size_t count = 0;
        for (int k = 0; k < 3; ++k) {
            known[count++] = &at_node_[face.corners[k]];
            if (at_segment_[face.sides[k]].distance <= sight_) known[count++] = &at_segment_[face.sides[k]];
        }
        const auto samples = std::span(known).first(count);
        const FieldSample* nearest = std::ranges::min(samples, {}, &FieldSample::distance);
        const auto rules_it_out =
            [&, highest = min(query_.reach, nearest->distance - tolerance_)](const FieldSample* at) {
                const Vec3 heights = heights_at(corners, *at);
                return min(heights.x, min(heights.y, heights.z)) > highest;
            };
        if (std::ranges::none_of(samples, rules_it_out)) return cut_face(face, samples);
        if (is_exact_ && nearest->distance < query_.reach) descend(face, *nearest, false);
    }

    /// `samples` are those at its corners and on its sides.
    void cut_face(const Tile::Face& face, std::span<const FieldSample* const> samples) {
        const Mat3 corners = corners_of(face);
        std::array<Vec3, 6 + most_cuts> planes;
        std::size_t count = 0;
        Pit pit;
        FieldSample nearest;
        const auto cut_by = [&](const FieldSample& at) {
            planes[count] = heights_at(corners, at);
            for (std::size_t i = 0; i < count; ++i) {
                for (std::size_t j = 0; j < i; ++j) raise_pit(planes[count], planes[i], planes[j], pit);
            }
            ++count;
            if (at.distance < nearest.distance) nearest = at;
        };
        for (const FieldSample* at : samples) cut_by(*at);
        FieldSample lowest;
        Vec3 lowest_at;
        for (int cut = 0; cut < most_cuts; ++cut) {
            const Vec3 weights = pit.weights;
            const bool is_inside = weights.x > 0 && weights.y > 0 && weights.z > 0;
            if (!is_inside || pit.height > min(query_.reach, nearest.distance - tolerance_)) break;
            const FieldSample next = sample(weights * corners);
            if (next.distance > sight_) break;
            if (next.distance < nearest.distance) std::tie(lowest, lowest_at) = std::pair(next, weights);
            cut_by(next);
        }
        if (is_exact_ && nearest.distance < query_.reach &&
            descend(face, nearest, lowest.distance < infinity))
            return;
        if (!(lowest.distance < query_.reach)) return;
        const Vec3 normal = normal_of(corners, lowest.normal);
        if (normal != Vec3{})
            found_.push_back({stencil_in(face, lowest_at), lowest.point, normal, lowest.distance});
    }

    /// Adds the solid's lowest point over the face, if there is one downhill from `at`, and returns whether
    /// there is.
    ///
    /// Over a ball, an edge or a corner, the tangent of the normal's lean is nearly proportional to the
    /// distance from that point, so the secant method finds it at once. Over a flat side the lean does not
    /// change, and there is none.
    bool descend(const Tile::Face& face, FieldSample at, bool is_inside) {
        const Mat3 corners = corners_of(face);
        const Vec3 up = normal_of(corners, at.normal);
        const auto lean_at = [&](const FieldSample& sampled) {
            return sampled.normal / max(dot(sampled.normal, up), 1e-3) - up;
        };
        const double nudge = 0.01 * proxy_.thickness;
        const Vec3 start = at.point;
        // Only a round solid's field keeps that form below its surface.
        const double deepest = -roundness(*query_.solid.solid) / 2;
        for (int round = 0; round < most_cuts && at.distance > deepest; ++round) {
            const Vec3 lean = lean_at(at), downhill = -normalized(lean);
            if (!is_inside && length(lean) > steepest_descent) return false;
            if (length(lean) < 1e-3 * upright) break;
            const Vec3 nudged = at.point + downhill * nudge;
            if (distance(closest_on_triangle(nudged, corners.x, corners.y, corners.z).position, nudged) >
                nudge / 2)
                break;
            const double change = dot(lean_at(sample(nudged)) - lean, downhill);
            if (!(change > 0)) break;
            const FieldSample next =
                sample(closest_on_triangle(at.point + downhill * (nudge * length(lean) / change), corners.x,
                                           corners.y, corners.z)
                           .position);
            if (!(next.distance < at.distance)) break;
            at = next;
        }
        // A start on the border has a contact already.
        if (!is_inside && at.point == start) return false;
        if (!(at.distance > deepest && at.distance < query_.reach && length(lean_at(at)) < upright))
            return false;
        const Vec3 weights = closest_on_triangle(at.point, corners.x, corners.y, corners.z).weights;
        found_.push_back({stencil_in(face, weights), at.point, at.normal, at.distance});
        return true;
    }

    /// A box that lies flat on one face is equally near all over, and would rock on the single point found.
    /// Seen from far below and a little aside, its nearest point is the foot that it would tip onto.
    void find_feet(const NearPoint nearest) {
        const Vec3 along = any_perpendicular(nearest.normal), across = cross(nearest.normal, along);
        for (const Vec2& heading : foot_headings) {
            const Vec3 far =
                nearest.point +
                (nearest.normal + (along * heading.x + across * heading.y) * foot_lean) * (8 * width_);
            const SurfaceDistance seen = query_.solid.distance_to(far);
            const Vec3 foot = far - seen.normal * seen.distance;
            for (const Tile::Face& face : tile_.faces) {
                if (!is_in_sight(face)) continue;
                const Mat3 corners = corners_of(face);
                const TrianglePoint under = closest_on_triangle(foot, corners.x, corners.y, corners.z);
                if (!(under.weights.x > 0 && under.weights.y > 0 && under.weights.z > 0)) continue;
                const FieldSample at = sample(under.position);
                if (at.distance < query_.reach && !descend(face, at, true))
                    found_.push_back({stencil_in(face, under.weights), at.point, at.normal, at.distance});
            }
        }
    }

    const Proxy& proxy_;
    const Tile& tile_;
    const SolidQuery& query_;
    std::vector<NearPoint>& found_;
    double tolerance_;  ///< m of a dip that is let be
    double width_;      ///< m across the solid
    /// Whether a dip under the tolerance counts too. A body would feel it as a bump, and a round solid has no
    /// crests that would keep it from growing.
    bool is_exact_ = query_.is_body || roundness(*query_.solid.solid) > 0;
    double sight_ =
        query_.reach;  ///< m within which a node may be the end of a segment that comes within reach
    std::vector<FieldSample> at_node_, at_segment_;  ///< infinitely far where they are out of sight
};

}  // namespace

double roundness(const Solid& solid) {
    const auto& form = solid.shape().form;
    if (const auto* sphere = std::get_if<Sphere>(&form)) return sphere->radius;
    if (const auto* capsule = std::get_if<Capsule>(&form)) return capsule->radius;
    return std::holds_alternative<Plane>(form) ? infinity : 0;
}

void prepare_for_search(const Solid& solid) { solid.crests(); }

void find_near_points(const Proxy& proxy, const Tile& tile, const SolidQuery& query,
                      std::vector<NearPoint>& found) {
    if (query.solid.solid->joined_parts().empty()) return TileSearch(proxy, tile, query, found).run();
    // The field of a union shows only the nearest part, which would hide the others from the search.
    Bounds around;
    for (const std::uint32_t node : tile.nodes) around.add(query.solid.pose.to_local(proxy.position[node]));
    Collider part = query.solid;
    for (const auto& solid : query.solid.solid->joined_parts_near(around.grown(query.reach))) {
        part.solid = solid;
        find_near_points(proxy, tile,
                         {part, query.reach, query.least_held_distance, query.is_body, query.duration},
                         found);
    }
}

bool can_bear(const Proxy& proxy, const NearPoint& near, const Collider& solid) {
    const std::span nodes = std::span(near.stencil.nodes).first(near.stencil.count);
    if (near.distance <= 0) return true;
    const Vec3 normal = nodes.size() == 1 ? near.normal : solid.distance_to(near.point).normal;
    Vec3 downhill;
    for (const std::uint32_t other : nodes.size() == 3 ? nodes : proxy.neighbors(nodes.front())) {
        // From a point of a segment, the surface runs to the segment's ends and to the tips of its faces.
        if (nodes.size() == 2 && other != nodes.back() &&
            std::ranges::count(proxy.neighbors(nodes.back()), other) == 0)
            continue;
        const Vec3 way = normalized(proxy.position[other] - near.point);
        if (dot(way, normal) < min(-upright, dot(downhill, normal))) downhill = way;
    }
    if (downhill == Vec3{}) return distance(normal, near.normal) < upright;
    // Under a flat side that is tilted, the plane is the solid's own.
    return distance(solid.distance_to(near.point + downhill * (proxy.thickness / 4)).normal, near.normal) <
           1e-4;
}

// This is the secant method of TileSearch::descend, on the sum of the two leans.
std::optional<Gap> narrowest(Gap gap, const Collider& near, const Collider& far, double most_narrowing) {
    const auto gap_at = [&](const Vec3& point) {
        return Gap{point, near.distance_to(point), far.distance_to(point)};
    };
    const double least_width = gap.width() - most_narrowing, nudge = 0.01 * most_narrowing;
    for (int round = 0; round < most_cuts; ++round) {
        const Vec3 up = normalized(gap.near.normal - gap.far.normal);
        const auto lean_at = [&](const Gap& at) {
            return at.near.normal / max(dot(at.near.normal, up), 1e-3) +
                   at.far.normal / max(-dot(at.far.normal, up), 1e-3);
        };
        const Vec3 lean = lean_at(gap), downhill = -normalized(lean);
        if (length(lean) < 0.01 * upright) break;
        const double change = dot(lean_at(gap_at(gap.point + downhill * nudge)) - lean, downhill);
        if (!(change > 1e-9)) break;
        const double way = nudge * length(lean) / change;
        if (gap.width() - way * length(lean) / 2 < least_width) return {};
        const Gap next = gap_at(gap.point + downhill * way);
        // Over a flat face the step is long, and may end at another foot of the solid.
        if (next.width() < least_width) return {};
        if (!(next.width() < gap.width())) break;
        gap = next;
    }
    return gap;
}

NearPoint foreseen(NearPoint near, const Collider& solid, const Vec3& way, double wanted) {
    double time = 0;
    for (int advance = 0; advance < most_cuts; ++advance) {
        const double closing = -dot(near.normal, way), next = (near.distance - wanted) / closing;
        if (!(closing > 0 && next > time && next < 1)) break;
        time = next;
        const SurfaceDistance later = solid.distance_to(near.point + way * time);
        const double at_start = later.distance - dot(later.normal, way) * time;
        // Where the solid is not convex, a later plane may be no bound on the way there.
        if (later.distance < wanted || at_start < wanted || at_start > near.distance) break;
        near.normal = later.normal;
        near.distance = at_start;
    }
    return near;
}

}  // namespace sim::collision
