// One part's vertices and edges in the distance field of another. Edges are searched for their closest
// points, after Macklin et al., "Local Optimization for Robust Signed Distance Field Collision" (2020).
#include <algorithm>

#include "kernels/geometry/closest.hpp"
#include "kernels/rigid/collision/touch.hpp"

namespace sim::rigid {
namespace {

// Lengths, as shares of the smaller body's size.
/// The field is read this far under a probe. Read at the probe itself, it would push the corner of a block
/// that stands flush on another sideways, for the side is as near as the top.
constexpr double inset_share = 0.03;
/// An edge is cut into pieces this long, each taken to pass over one feature of a concave field.
constexpr double piece_share = 0.25;
constexpr double edge_precision_share = 2e-3;
/// A probe is still pulled back through a shell from this deep.
constexpr double shell_depth_share = 0.25;
/// The largest cells of a distance grid that are of use, and the largest clusters of probes that act as one.
constexpr double coarsest_cell_share = 0.15, cluster_share = 0.3;

/// An edge that climbs the field more gently than this lies flat on it.
constexpr double flat_slope = 0.02;
/// Normals that differ by less than this cosine (11°) belong to one surface.
constexpr double same_surface_cosine = 0.98;
/// A vertex that can press in directions this far from its own may be caught in a concave corner.
constexpr double sharp_facing = 0.45;
/// A cylinder stands on the corners of its rim when its axis is within this cosine of the normal.
constexpr double standing_cosine = 0.95;

/// Works in the axes of the form that has the field.
class Prober {
public:
    Prober(const Part& part, const Pose& pose, const Part& field, const Pose& field_pose,
           const Scrutiny& scrutiny, std::vector<Touch>& touches)
        : part_(part),
          field_(field),
          field_pose_(field_pose),
          placed_(inverse(field_pose) * pose),
          scrutiny_(scrutiny),
          touches_(touches) {
        if (part.kind == Part::Kind::round) {
            radius_ = part.radius;
        } else if (!part.is_shell && field.kind != Part::Kind::plane) {
            inset_ = inset_share * scrutiny.size;
        }
        if (field.grid && radius_ == 0 && field.grid->cell_size() < coarsest_cell_share * scrutiny.size) {
            grid_ = field.grid.get();
            grid_error_ = grid_->cell_size() / 3;
        }
        reach_ = scrutiny.margin + radius_ + inset_;
        if (field.is_shell && radius_ == 0) reach_ = max(reach_, shell_depth_share * scrutiny.size);
    }

    void probe_round() {
        const Vec3 top = primitive_point(part_.half);
        probe_vertex({top, top});
        if (part_.half.y == 0) return;
        const Vec3 bottom = primitive_point(-part_.half);
        probe_vertex({bottom, bottom});
        probe_edge({bottom, top});
    }

    void probe_listed() {
        turn_ = to_matrix(placed_.rotation);
        if (!part_.probes.empty()) descend(part_.probe_tree.nodes().front());
    }

    void probe_cylinder() {
        const Vec3 axis = rotate(placed_.rotation * part_.pose.rotation, Vec3{0, 1, 0});
        const std::size_t first = touches_.size();
        probe_listed();
        // Rolling on the rim's corners would be a bumpy ride.
        const Vec3 world_axis = rotate(field_pose_.rotation, axis);
        touches_.erase(std::remove_if(touches_.begin() + static_cast<std::ptrdiff_t>(first), touches_.end(),
                                      [&](const Touch& touch) {
                                          return abs(dot(touch.normal, world_axis)) < standing_cosine;
                                      }),
                       touches_.end());

        const Vec3 u = any_perpendicular(axis), v = cross(axis, u);
        for (const double end : {-1.0, 1.0}) {
            const Vec3 cap = primitive_point(part_.half * end);
            if (field_.is_convex()) {
                probe_rim(cap, axis * end, {});
            } else {
                for (const Vec3& radial : {u, -u, v, -v}) probe_rim(cap, axis * end, radial);
            }
        }
        if (field_.kind == Part::Kind::cylinder) probe_crossing_sides(axis);
    }

private:
    struct Sample : SurfaceDistance {
        Vec3 position;
    };

    Vec3 primitive_point(const Vec3& local) const { return placed_.to_world(part_.pose.to_world(local)); }

    /// From the grid where that is clear of the skin, and else exact.
    Sample sample(const Vec3& position, double reach) const {
        if (grid_ != nullptr) {
            const SurfaceDistance rough = grid_->estimate(position);
            const double near = radius_ + inset_ + skin_share * scrutiny_.size + grid_error_;
            if (rough.distance > near) return {{rough.distance, normalized(rough.normal)}, position};
            const SurfaceDistance exact = field_.solid->distance_to(position, near);
            return {exact.distance > near ? SurfaceDistance{near, normalized(rough.normal)} : exact,
                    position};
        }
        return {field_.solid->distance_to(position, reach), position};
    }

    Probe placed_probe(std::uint32_t item) const {
        const Probe& own = part_.probes[part_.probe_tree.items()[item]];
        return {placed_.position + turn_ * own.from, placed_.position + turn_ * own.to, turn_ * own.outward,
                own.least_facing};
    }

    void descend(const Bvh::Node& node) {
        const Vec3 center = placed_.position + turn_ * node.bounds.center();
        const double radius = length(node.bounds.size()) / 2;
        const SurfaceDistance at =
            grid_ != nullptr ? grid_->estimate(center) : field_.solid->distance_to(center, radius + reach_);
        const double clearance = at.distance - radius - grid_error_;
        if (clearance > reach_) return;
        if (grid_ != nullptr && clearance > 0 && radius < cluster_share * scrutiny_.size) {
            probe_foremost(node, at.normal * turn_);
        } else if (node.count == 0) {
            descend(part_.probe_tree.nodes()[node.first]);
            descend(part_.probe_tree.nodes()[node.first + 1]);
        } else {
            for (std::uint32_t item = node.first; item < node.first + node.count; ++item) {
                const Probe probe = placed_probe(item);
                if (probe.is_vertex()) {
                    probe_vertex(probe);
                } else if (field_.kind != Part::Kind::plane) {
                    probe_edge(probe);
                }
            }
        }
    }

    /// Lets one vertex stand for a small cluster that does not touch yet: about the lowest along `up`.
    void probe_foremost(const Bvh::Node& cluster, const Vec3& up) {
        const auto floor_of = [&](const Bvh::Node& node) {
            return dot(node.bounds.center(), up) - dot(node.bounds.size(), abs(up)) / 4;
        };
        const Bvh::Node* node = &cluster;
        while (node->count == 0) {
            const Bvh::Node* const children = &part_.probe_tree.nodes()[node->first];
            node = floor_of(children[0]) <= floor_of(children[1]) ? children : children + 1;
        }
        const auto items = part_.probe_tree.items().subspan(node->first, node->count);
        const auto lowest = std::ranges::min_element(
            items, {}, [&](std::uint32_t index) { return dot(part_.probes[index].from, up); });
        Probe probe = placed_probe(node->first + static_cast<std::uint32_t>(lowest - items.begin()));
        probe.to = probe.from;
        probe_vertex(probe);
    }

    /// `at` is the field's tangent plane near `point`, a point of the probe.
    void add(const Probe& probe, const Vec3& point, Sample at) {
        if (field_.is_shell && radius_ == 0 && dot(at.normal, probe.outward) > 0) {
            const Vec3 middle = placed_.to_world(part_.solid->bounds().center());
            const bool has_crossed = at.distance + dot(middle - at.position, at.normal) < 0;
            if (has_crossed) at = {{-at.distance, -at.normal}, at.position};
        }
        const double gap = at.distance + dot(point - at.position, at.normal) - radius_;
        const double facing = -dot(at.normal, probe.outward);
        if (gap > scrutiny_.margin || (part_.is_shell ? abs(facing) : facing) < probe.least_facing) return;
        touches_.push_back({field_pose_.to_world(point - at.normal * radius_),
                            rotate(field_pose_.rotation, at.normal), gap});
    }

    void probe_vertex(const Probe& probe) {
        const Sample nearest = sample(probe.from - probe.outward * inset_, reach_);
        if (nearest.distance > reach_) return;
        add(probe, probe.from, nearest);
        if (field_.is_convex() || probe.least_facing > sharp_facing) return;

        // In a concave corner the field names only the nearest wall. Stepping away from it shows the next.
        const double stride = reach_ - nearest.distance;
        Sample last = nearest;
        for (int wall = 1; wall < 3; ++wall) {
            const Sample next = sample(last.position + last.normal * stride, reach_ + stride);
            const double likeness = max(dot(next.normal, last.normal), dot(next.normal, nearest.normal));
            if (next.distance > reach_ + stride || likeness > same_surface_cosine) return;
            // The tangent plane holds back at the vertex only if nothing is nearer there than the nearest
            // wall.
            if (next.distance + dot(nearest.position - next.position, next.normal) <
                nearest.distance - 1e-3 * stride)
                return;
            add(probe, probe.from, next);
            last = next;
        }
    }

    void probe_edge(const Probe& probe) {
        const double reach = reach_ + distance(probe.from, probe.to);
        const Vec3 inward = probe.outward * -inset_;
        search(probe, sample(probe.from + inward, reach), sample(probe.to + inward, reach));
    }

    /// Finds where the edge stops falling toward the surface, and where it starts to rise from it.
    void search(const Probe& probe, const Sample& from, const Sample& to) {
        const double span = distance(from.position, to.position);
        if (from.distance + to.distance - span > 2 * reach_) return;
        if (!field_.is_convex() && span > piece_share * scrutiny_.size) {
            const Sample middle = sample(mix(from.position, to.position, 0.5), reach_ + span / 2);
            search(probe, from, middle);
            search(probe, middle, to);
            return;
        }
        const Vec3 along = (to.position - from.position) / span;
        const double first_slope = dot(from.normal, along), last_slope = dot(to.normal, along);
        for (const double slope : {-flat_slope, flat_slope}) {
            if (first_slope < slope && last_slope > slope) bisect(probe, from, to, slope);
        }
    }

    void bisect(const Probe& probe, Sample low, Sample high, double slope) {
        const Vec3 along = normalized(high.position - low.position);
        for (double span = distance(low.position, high.position);
             span > edge_precision_share * scrutiny_.size; span /= 2) {
            if (low.distance + high.distance - span > 2 * reach_) return;
            const Sample middle = sample(mix(low.position, high.position, 0.5), reach_ + span);
            (dot(middle.normal, along) < slope ? low : high) = middle;
        }
        // Of the normals between those on either side, the one across the edge.
        const double falling = dot(low.normal, along), rising = dot(high.normal, along);
        const double fraction = clamp(falling / (falling - rising), 0.0, 1.0);
        const Vec3 blend = mix(low.normal, high.normal, fraction), across = blend - along * dot(blend, along);
        const double strength = length(across);
        if (strength < 0.5) return;  // the edge runs into the surface, or over a crest of the field inside
        const Vec3 position = mix(low.position, high.position, fraction);
        const double height = mix(low.distance, high.distance, fraction);
        add(probe, position + probe.outward * inset_,
            {{height < 0 ? height / strength : height, across / strength}, position});
    }

    /// Walks round the rim from `radial` to its point nearest to the surface.
    void probe_rim(const Vec3& cap, const Vec3& axis, Vec3 radial) {
        for (int iteration = 0; iteration < 3; ++iteration) {
            const double reach = reach_ + 2 * part_.radius;
            const Sample at = sample(cap - axis * inset_ + radial * (part_.radius - inset_), reach);
            const Vec3 toward = axis * dot(at.normal, axis) - at.normal;
            if (at.distance > reach || squared_length(toward) < 1e-8) return;
            radial = normalized(toward);
        }
        const Vec3 point = cap + radial * part_.radius;
        probe_vertex({point, point, normalized(radial + axis), sharp_facing + 0.01});
    }

    void probe_crossing_sides(const Vec3& axis) {
        const Vec3 a = primitive_point(-part_.half), b = primitive_point(part_.half);
        const Vec3 c = field_.pose.to_world(-field_.half), d = field_.pose.to_world(field_.half);
        const SegmentFractions closest = closest_between_segments(a, b, c, d);
        const Vec3 on_axis = mix(a, b, closest.first), toward = mix(c, d, closest.second) - on_axis;
        const Vec3 radial = normalized(toward - axis * dot(toward, axis));
        const Vec3 point = on_axis + radial * part_.radius;
        probe_vertex({point, point, radial, same_surface_cosine});
    }

    const Part &part_, &field_;
    const Pose& field_pose_;
    Pose placed_;
    Mat3 turn_;  ///< of `placed_`, for the listed probes
    const DistanceGrid* grid_ = nullptr;
    double grid_error_ = 0;
    const Scrutiny& scrutiny_;
    std::vector<Touch>& touches_;
    double radius_ = 0;  ///< of the probes
    double inset_ = 0;
    double reach_ = 0;  ///< beyond this the field does not matter
};

}  // namespace

void find_probe_touches(const Part& part, const Pose& pose, const Part& other, const Pose& other_pose,
                        const Scrutiny& scrutiny, std::vector<Touch>& touches) {
    Prober prober(part, pose, other, other_pose, scrutiny, touches);
    switch (part.kind) {
        case Part::Kind::round: prober.probe_round(); break;
        case Part::Kind::cylinder: prober.probe_cylinder(); break;
        default: prober.probe_listed();
    }
}

}  // namespace sim::rigid
