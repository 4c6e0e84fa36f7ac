#include "kernels/collision/features/boundary.hpp"

#include <algorithm>

#include "kernels/collision/features/shape_faces.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::collision {
namespace {

/// m: where a face or an edge that has no end is cut off.
constexpr double unbounded_face_reach = 1e9;
/// An edge is recognised by its faces, this many hairs from it.
constexpr double hairs_beside_an_edge = 3000;
constexpr double widest_station_angle = pi / 6;
/// A circle is searched for the faces that cross it in this many arcs, each of which may be halved so often.
constexpr int searched_arcs = 16, most_arc_halvings = 10;
constexpr std::size_t most_inner_points = 4;

Bounds cut_off(Bounds bounds) {
    for (int axis = 0; axis < 3; ++axis) {
        if (bounds.low[axis] == -infinity)
            bounds.low[axis] = min(bounds.high[axis], 0.0) - unbounded_face_reach;
        if (bounds.high[axis] == infinity)
            bounds.high[axis] = max(bounds.low[axis], 0.0) + unbounded_face_reach;
    }
    return bounds;
}

bool may_share_an_edge(const ShapeFace& first, const ShapeFace& second) {
    if (first.mesh == no_index || first.mesh != second.mesh) return true;
    return std::ranges::count_if(first.vertices, [&](std::uint32_t vertex) {
               return std::ranges::find(second.vertices, vertex) != second.vertices.end();
           }) == 2;
}

class BoundaryBuilder {
public:
    BoundaryBuilder(const Solid& solid, const ShapeFaces& all) : solid_(solid) {
        if (all.least_width < infinity) boundary_.least_width = all.least_width;
        for (const ShapeFace& face : all.faces)
            boundary_.greatest_radius = max(boundary_.greatest_radius, abs(face.carrier.radius));
        const double room = hairs_beside_an_edge * boundary_.hair_at({});
        for (ShapeFace face : all.faces) {
            face.bounds = face.bounds.grown(room).shared_with(solid.bounds().grown(room));
            if (face.bounds.is_empty()) continue;
            face.bounds = cut_off(face.bounds);
            faces_.push_back(face);
            bounds_.push_back(face.bounds);
        }
        face_tree_ = Bvh(bounds_);
    }

    Boundary build() {
        for (const ShapeFace& face : faces_) add_face(face);
        for (std::uint32_t first = 0; first < faces_.size(); ++first) {
            face_tree_.for_each_near(faces_[first].bounds, [&](std::uint32_t second) {
                if (second > first) add_edges(first, second);
            });
        }
        add_corners();
        boundary_.tree = Bvh(bounds_, 8);
        return std::move(boundary_);
    }

private:
    enum class Edge { none, ridge, hollow };

    struct EdgeEnd {
        Vec3 point, way, outward;
        Edge edge = Edge::none;

        /// Brings the ends at one point together when they are sorted.
        double rank() const { return dot(point, Vec3{0.43, 0.57, 0.69}); }
    };

    void add(const Feature& feature, const Bounds& bounds) {
        boundary_.features.push_back(feature);
        bounds_.push_back(bounds);
    }

    void add_face(const ShapeFace& face) {
        Feature& feature = boundary_.features.emplace_back(Feature{face.carrier});
        feature.center = face.bounds.center();
        feature.extent = length(face.bounds.size()) / 2;
        if (face.carrier.core != Core::point) return;
        for (const Vec3& way : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
            for (const double side : {-1.0, 1.0}) {
                const double inset = hairs_beside_an_edge * boundary_.hair_at(feature.origin);
                add_inner_point(feature.origin + way * (side * (feature.radius - inset)));
            }
        }
    }

    void add_inner_point(const Vec3& point) {
        if (boundary_.inner_points.size() < most_inner_points && solid_.distance_to(point, 0).distance < 0)
            boundary_.inner_points.push_back(point);
    }

    void add_edges(std::uint32_t first, std::uint32_t second) {
        const Bounds region = faces_[first].bounds.shared_with(faces_[second].bounds);
        if (region.is_empty() || !may_share_an_edge(faces_[first], faces_[second])) return;
        for (const Path& path : find_paths({faces_[first].carrier, faces_[second].carrier}, region)) {
            std::vector<double> breaks{path.low, path.high};
            face_tree_.for_each_near(region, [&](std::uint32_t third) {
                if (third != first && third != second && faces_[third].bounds.overlaps(region))
                    find_breaks(path, faces_[third].carrier, breaks);
            });
            std::ranges::sort(breaks);
            add_stretches(path, breaks);
        }
    }

    /// Adds the places at which the path passes through `other`.
    void find_breaks(const Path& path, const Carrier& other, std::vector<double>& breaks) const {
        if (path.kind == Path::Kind::line) {
            for (const double place : other.passages(path.origin, path.axis)) {
                if (place > path.low && place < path.high) breaks.push_back(place);
            }
            return;
        }
        const int count = path.kind == Path::Kind::circle ? searched_arcs : 1;
        for (int arc = 0; arc < count; ++arc)
            search_arc(path, other, path.high * arc / count, path.high * (arc + 1) / count, 0, breaks);
    }

    void search_arc(const Path& path, const Carrier& other, double low, double high, int halvings,
                    std::vector<double>& breaks) const {
        const Vec3 from = path.at(low), to = path.at(high);
        const double first = other.distance_to(from).distance, last = other.distance_to(to).distance;
        if (max(abs(first), abs(last)) < boundary_.hair_at(from)) return;  // it runs along the other
        if (abs(first) + abs(last) > 1.1 * distance(from, to)) return;
        if (halvings < most_arc_halvings && distance(from, to) > boundary_.least_width / 16) {
            search_arc(path, other, low, (low + high) / 2, halvings + 1, breaks);
            search_arc(path, other, (low + high) / 2, high, halvings + 1, breaks);
        } else if ((first > 0) != (last > 0)) {
            for (int count = 0; count < 48; ++count) {
                const double middle = (low + high) / 2;
                ((other.distance_to(path.at(middle)).distance > 0) == (first > 0) ? low : high) = middle;
            }
            breaks.push_back(low);
        }
    }

    /// Between two breaks the path is one kind of edge throughout.
    void add_stretches(const Path& path, std::span<const double> breaks) {
        const double pace = path.kind == Path::Kind::circle ? path.radius : length(path.axis);
        Edge running = Edge::none;
        double start = path.low;
        for (std::size_t next = 1; next < breaks.size(); ++next) {
            const double low = breaks[next - 1], high = breaks[next];
            if ((high - low) * pace < 2 * hairs_beside_an_edge * boundary_.hair_at({})) {
                // Too short to judge: the path's own overhang, or a part of the stretch that it follows.
                if (next + 1 < breaks.size() || path.kind != Path::Kind::line) continue;
                add_edge(path, running, start, low);
                return;
            }
            // Rounding is least near the origin.
            const double inset = min((high - low) / 2, 100 * boundary_.least_width / pace);
            const Edge edge = edge_at(path, path.at(clamp(0.0, low + inset, high - inset)));
            if (edge == running) continue;
            add_edge(path, running, start, low);
            running = edge;
            start = low;
        }
        add_edge(path, running, start, path.high);
    }

    Edge edge_at(const Path& path, const Vec3& point) const {
        const std::array<Vec3, 2> ways = ways_behind(path.sides, point);
        if (ways[0] == Vec3{}) return Edge::none;
        const auto has_faces = [&](double step) {
            return std::ranges::all_of(std::array{0, 1}, [&](int side) {
                const Vec3 beside = path.sides[side].foot_of(point + ways[side] * step);
                return boundary_.has_face_at(solid_, beside, path.sides[side].distance_to(beside).normal);
            });
        };
        const double step = hairs_beside_an_edge * boundary_.hair_at(point);
        const bool stands_out = has_faces(step), is_hollow = has_faces(-step);
        return stands_out == is_hollow ? Edge::none : stands_out ? Edge::ridge : Edge::hollow;
    }

    static Vec3 outward_at(const Path& path, const Vec3& point) {
        return normalized(path.sides[0].distance_to(point).normal + path.sides[1].distance_to(point).normal);
    }

    void add_edge(const Path& path, Edge edge, double low, double high) {
        if (edge == Edge::none) return;
        const double step = (high - low) / 64;
        for (const auto& [end, next] : {std::pair{low, low + step}, {high, high - step}}) {
            const Vec3 point = path.at(end), chord = path.at(next) - point;
            const Vec3 along =
                path.kind == Path::Kind::line ? path.axis : snap_to_both(path.sides, point).tangent;
            ends_.push_back({point, dot(along, chord) < 0 ? -along : along, outward_at(path, point), edge});
        }
        if (edge == Edge::hollow) return;
        const Vec3 middle = path.at((low + high) / 2);
        if (boundary_.inner_points.empty())
            add_inner_point(middle -
                            outward_at(path, middle) * (hairs_beside_an_edge * boundary_.hair_at(middle)));
        if (path.kind == Path::Kind::line) {
            add_ridge(path, low, high);
        } else {
            add_rim(path, low, high);
        }
    }

    void add_ridge(const Path& path, double low, double high) {
        const bool is_combined = !parts_of(solid_.shape()).empty();
        add({{Core::line, path.origin, path.axis},
             Feature::Role::ridge,
             {is_combined, is_combined},
             0,
             path.at((low + high) / 2),
             (high - low) / 2,
             low,
             high,
             ways_behind(path.sides, path.origin),
             outward_at(path, path.origin)},
            bounds_of(std::array{path.at(low), path.at(high)}));
    }

    void add_rim(const Path& path, double low, double high) {
        const bool is_circle = path.kind == Path::Kind::circle;
        Rim rim{path.sides, {}, path.radius, is_circle && high - low == 2 * pi};
        const int count =
            is_circle ? max(2, static_cast<int>(std::ceil((high - low) / widest_station_angle - 1e-9))) : 1;
        double stride = 0;
        for (int station = 0; station <= count; ++station) {
            rim.stations.push_back(path.at(mix(low, high, 1.0 * station / count)));
            if (station > 0) stride = max(stride, distance(rim.stations[station - 1], rim.stations[station]));
        }
        if (rim.is_closed) rim.stations.back() = rim.stations.front();
        const double bulge = stride / 10;
        const Bounds bounds = bounds_of(rim.stations).grown(bulge);
        Feature feature{{Core::curve, path.origin, normalized(path.axis)}, Feature::Role::rim};
        feature.index = static_cast<std::uint32_t>(boundary_.rims.size());
        feature.center = rim.is_closed ? path.origin : bounds.center();
        for (const Vec3& station : rim.stations)
            feature.extent =
                max(feature.extent, distance(station, feature.center) + (rim.is_closed ? 0 : bulge));
        boundary_.rims.push_back(std::move(rim));
        add(feature, bounds);
    }

    void add_corners() {
        std::ranges::stable_sort(ends_, {}, &EdgeEnd::rank);
        std::vector<EdgeEnd> meeting;
        for (std::size_t first = 0; first < ends_.size(); ++first) {
            if (ends_[first].edge == Edge::none) continue;
            const EdgeEnd lead = ends_[first];
            const double near = hairs_beside_an_edge * boundary_.hair_at(lead.point) / 4;
            meeting.clear();
            for (EdgeEnd& end : std::span(ends_).subspan(first)) {
                if (end.rank() > lead.rank() + near) break;
                if (end.edge == Edge::none || distance(end.point, lead.point) > near) continue;
                meeting.push_back(end);
                end.edge = Edge::none;
            }
            add_corner(meeting);
        }
    }

    void add_corner(std::span<const EdgeEnd> ends) {
        const auto has = [&](Edge edge) {
            return std::ranges::find(ends, edge, &EdgeEnd::edge) != ends.end();
        };
        const auto turns = [&](const EdgeEnd& end) { return length(cross(end.way, ends[0].way)) > 1e-4; };
        if (!has(Edge::ridge) || std::ranges::none_of(ends, turns)) return;
        Feature corner{{Core::point, ends[0].point}, Feature::Role::corner};
        corner.center = corner.origin;
        corner.index = static_cast<std::uint32_t>(boundary_.corner_ways.size());
        std::vector<Vec3>& ways = boundary_.corner_ways.emplace_back();
        for (const EdgeEnd& end : ends) {
            ways.push_back(end.way);
            corner.outward += end.outward;
        }
        corner.outward = normalized(corner.outward);
        corner.is_rooted.fill(has(Edge::hollow));
        add(corner, {corner.origin, corner.origin});
    }

    const Solid& solid_;
    std::vector<ShapeFace> faces_;
    Bvh face_tree_;
    std::vector<Bounds> bounds_;  ///< of the features, of which the faces come first
    std::vector<EdgeEnd> ends_;
    Boundary boundary_;
};

}  // namespace

bool Boundary::has_face_at(const Solid& solid, const Vec3& point, const Vec3& normal) const {
    const double hair = hair_at(point);
    const SurfaceDistance above = solid.distance_to(point + normal * hair, 2 * hair);
    if (abs(above.distance - hair) > 0.1 * hair || dot(above.normal, normal) < 0.99) return false;
    // The mouth of a hole that was cut flush is as near from below as from above.
    return solid.distance_to(point - normal * hair, 2 * hair).distance < 0.97 * hair;
}

std::shared_ptr<const Boundary> make_boundary(const Solid& solid, OpenMesh open) {
    const ShapeFaces all = faces_of(solid.shape(), open);
    if (all.has_shell) return nullptr;
    return std::make_shared<const Boundary>(BoundaryBuilder(solid, all).build());
}

std::shared_ptr<const Boundary> make_round_boundary(const Vec3& from, const Vec3& to, double radius) {
    const Vec3 along = normalized(to - from), middle = mix(from, to, 0.5);
    const double half = distance(from, to) / 2;
    Boundary boundary{.inner_points = {middle}, .least_width = 2 * radius};
    const auto add_end = [&](const Vec3& end, const Vec3& way) {
        const auto index = static_cast<std::uint32_t>(boundary.corner_ways.size());
        boundary.features.push_back(
            {{Core::point, end, {}, radius}, Feature::Role::corner, {}, index, end, radius});
        boundary.corner_ways.push_back({way});
    };
    add_end(from, along);
    if (half > 0) {
        add_end(to, -along);
        boundary.features.push_back({{Core::line, middle, along, radius},
                                     Feature::Role::ridge,
                                     {},
                                     0,
                                     middle,
                                     half + radius,
                                     -half,
                                     half});
    }
    boundary.tree = Bvh(std::vector(boundary.features.size(), bounds_of(std::array{from, to}).grown(radius)));
    return std::make_shared<const Boundary>(std::move(boundary));
}

}  // namespace sim::collision
