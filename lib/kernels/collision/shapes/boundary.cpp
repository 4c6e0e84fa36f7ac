// Boundary evaluation: from a CSG tree to the faces, edges and corners of its surface (Requicha and Voelcker,
// "Boolean Operations in Solid Modeling", 1985).
//
// The surface of a combined solid is a subset of its primitives' surfaces. So every edge lies on the curve in
// which two of their faces meet, and can begin or end only where a third face crosses that curve. Each such
// curve is therefore broken at those crossings, and one point of each stretch is classified by asking the
// solid. Corners are where the edges that remain meet. Nothing is tessellated, so a rim stays a circle.
#include <algorithm>
#include <cassert>

#include "kernels/collision/shapes/features.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::collision {
namespace {

/// A face of one primitive of a CSG tree, before the others cut it.
struct ShapeFace {
    Carrier carrier;  ///< it faces out of the combined shape
    Bounds bounds;
    std::uint32_t mesh = no_index;  ///< a triangle's mesh, as the index of that mesh's first face
    Triangle vertices{};
};

struct ShapeFaces {
    std::vector<ShapeFace> faces;
    double least_width = infinity;  ///< m: the least width of any primitive
    bool has_shell = false;
};

void add_flat_pair(const Pose& pose, const Vec3& half, int axis, ShapeFaces& all) {
    for (const double side : {-1.0, 1.0}) {
        Vec3 normal;
        normal[axis] = side;
        Bounds bounds{-half, half};
        bounds.low[axis] = bounds.high[axis] = side * half[axis];
        all.faces.push_back({{Core::plane, pose.to_world(normal * half[axis]), rotate(pose.rotation, normal)},
                             bounds.placed(pose)});
    }
    all.least_width = min(all.least_width, 2 * half[axis]);
}

void add_round_face(Core core, const Shape& shape, double height, double radius, ShapeFaces& all) {
    const Vec3 origin = shape.pose.to_world({0, height, 0});
    all.faces.push_back({{core, origin, rotate(shape.pose.rotation, Vec3{0, 1, 0}), radius},
                         core == Core::point ? Bounds{origin, origin}.grown(radius) : bounds_of(shape)});
    all.least_width = min(all.least_width, 2 * radius);
}

void add_triangle_faces(const Shape& shape, OpenMesh open, ShapeFaces& all) {
    std::vector<std::string> repeated;  // making the whole solid has named the same repairs
    const std::shared_ptr<const Solid> solid = make_solid(shape, repeated, open);
    const MeshSurface* surface = solid->surface();
    if (surface == nullptr) return;
    const auto mesh = static_cast<std::uint32_t>(all.faces.size());
    for (std::uint32_t triangle = 0; triangle < surface->triangles().size(); ++triangle) {
        all.has_shell = all.has_shell || surface->is_shell(triangle);
        if (surface->normal(triangle) == Vec3{}) continue;
        const std::array<Vec3, 3> corners = surface->corners(triangle);
        all.faces.push_back({{Core::plane, corners[0], surface->normal(triangle)},
                             bounds_of(corners),
                             mesh,
                             surface->triangles()[triangle]});
    }
    all.least_width = min(all.least_width, length(solid->bounds().size()) / 10);
}

void add_shape_faces(const Shape& shape, OpenMesh open, ShapeFaces& all) {
    const Pose& pose = shape.pose;
    const std::span<const Shape> parts = parts_of(shape);
    for (const Shape& part : parts) {
        const bool cuts = std::holds_alternative<Difference>(shape.form) && &part != parts.data();
        const std::size_t first = all.faces.size();
        add_shape_faces(placed(part, pose), cuts ? OpenMesh::capped : open, all);
        if (!cuts) continue;
        for (ShapeFace& face : std::span(all.faces).subspan(first)) face.carrier = face.carrier.inside_out();
    }
    if (!parts.empty()) return;
    std::visit(
        FormCases{[&](const Plane& plane) {
                      all.faces.push_back({{Core::plane, pose.to_world(plane.normal * plane.offset),
                                            rotate(pose.rotation, plane.normal)},
                                           Bounds::everything()});
                  },
                  [&](const Sphere& sphere) { add_round_face(Core::point, shape, 0, sphere.radius, all); },
                  [&](const Box& box) {
                      for (int axis = 0; axis < 3; ++axis) add_flat_pair(pose, box.size / 2, axis, all);
                  },
                  [&](const Capsule& capsule) {
                      add_round_face(Core::line, shape, 0, capsule.radius, all);
                      for (const double end : {-0.5, 0.5})
                          add_round_face(Core::point, shape, end * capsule.length, capsule.radius, all);
                  },
                  [&](const Cylinder& cylinder) {
                      add_round_face(Core::line, shape, 0, cylinder.radius, all);
                      add_flat_pair(pose, {cylinder.radius, cylinder.height / 2, cylinder.radius}, 1, all);
                  },
                  [&](const auto& /*mesh or grid*/) { add_triangle_faces(shape, open, all); }},
        shape.form);
}

ShapeFaces faces_of(const Shape& shape, OpenMesh open) {
    ShapeFaces all;
    add_shape_faces(shape, open, all);
    return all;
}

/// A face or an edge that has no end is cut off at this many metres, so that a tree can hold its bounds.
constexpr double unbounded_face_reach = 1e9;
/// An edge is recognised by probing its faces this many epsilons away, where the probe of one cannot see the
/// other.
constexpr double epsilons_beside_an_edge = 3000;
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
        const double room = epsilons_beside_an_edge * boundary_.epsilon_at({});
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
    enum class Edge { none, convex, concave };

    struct EdgeEnd {
        Vec3 point, way, outward;
        Edge edge = Edge::none;

        /// Returns a sort key that brings the ends at one point together.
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
                const double inset = epsilons_beside_an_edge * boundary_.epsilon_at(feature.origin);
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
        for (const IntersectionCurve& curve :
             intersect({faces_[first].carrier, faces_[second].carrier}, region)) {
            std::vector<double> breaks{curve.low, curve.high};
            face_tree_.for_each_near(region, [&](std::uint32_t third) {
                if (third != first && third != second && faces_[third].bounds.overlaps(region))
                    find_breaks(curve, faces_[third].carrier, breaks);
            });
            std::ranges::sort(breaks);
            add_stretches(curve, breaks);
        }
    }

    /// Adds the parameters at which the curve passes through `other`.
    void find_breaks(const IntersectionCurve& curve, const Carrier& other,
                     std::vector<double>& breaks) const {
        if (curve.kind == IntersectionCurve::Kind::line) {
            for (const double place : other.ray_hits(curve.origin, curve.axis)) {
                if (place > curve.low && place < curve.high) breaks.push_back(place);
            }
            return;
        }
        const int count = curve.kind == IntersectionCurve::Kind::circle ? searched_arcs : 1;
        for (int arc = 0; arc < count; ++arc)
            search_arc(curve, other, curve.high * arc / count, curve.high * (arc + 1) / count, 0, breaks);
    }

    void search_arc(const IntersectionCurve& curve, const Carrier& other, double low, double high,
                    int halvings, std::vector<double>& breaks) const {
        const Vec3 from = curve.at(low), to = curve.at(high);
        const double first = other.distance_to(from).distance, last = other.distance_to(to).distance;
        if (max(abs(first), abs(last)) < boundary_.epsilon_at(from)) return;  // the curve runs along `other`
        if (abs(first) + abs(last) > 1.1 * distance(from, to)) return;
        if (halvings < most_arc_halvings && distance(from, to) > boundary_.least_width / 16) {
            search_arc(curve, other, low, (low + high) / 2, halvings + 1, breaks);
            search_arc(curve, other, (low + high) / 2, high, halvings + 1, breaks);
        } else if ((first > 0) != (last > 0)) {
            for (int count = 0; count < 48; ++count) {
                const double middle = (low + high) / 2;
                ((other.distance_to(curve.at(middle)).distance > 0) == (first > 0) ? low : high) = middle;
            }
            breaks.push_back(low);
        }
    }

    /// Adds the edges along a curve. Between two breaks the curve is one kind of edge throughout.
    void add_stretches(const IntersectionCurve& curve, std::span<const double> breaks) {
        const double pace = curve.kind == IntersectionCurve::Kind::circle ? curve.radius : length(curve.axis);
        Edge running = Edge::none;
        double start = curve.low;
        for (std::size_t next = 1; next < breaks.size(); ++next) {
            const double low = breaks[next - 1], high = breaks[next];
            if ((high - low) * pace < 2 * epsilons_beside_an_edge * boundary_.epsilon_at({})) {
                // This stretch is too short to judge. It is the curve's own overhang, or belongs to the
                // stretch before.
                if (next + 1 < breaks.size() || curve.kind != IntersectionCurve::Kind::line) continue;
                add_edge(curve, running, start, low);
                return;
            }
            // The stretch is judged near the origin, where rounding is least.
            const double inset = min((high - low) / 2, 100 * boundary_.least_width / pace);
            const Edge edge = edge_at(curve, curve.at(clamp(0.0, low + inset, high - inset)));
            if (edge == running) continue;
            add_edge(curve, running, start, low);
            running = edge;
            start = low;
        }
        add_edge(curve, running, start, curve.high);
    }

    /// Classifies a point of a curve. At a convex edge each face goes on behind the other's carrier, and at a
    /// concave edge in front of it. If neither or both hold, the curve is no edge there.
    Edge edge_at(const IntersectionCurve& curve, const Vec3& point) const {
        const std::array<Vec3, 2> ways = face_directions(curve.sides, point);
        if (ways[0] == Vec3{}) return Edge::none;
        const auto has_faces = [&](double step) {
            return std::ranges::all_of(std::array{0, 1}, [&](int side) {
                const Vec3 beside = curve.sides[side].foot_of(point + ways[side] * step);
                return boundary_.has_face_at(solid_, beside, curve.sides[side].distance_to(beside).normal);
            });
        };
        const double step = epsilons_beside_an_edge * boundary_.epsilon_at(point);
        const bool stands_out = has_faces(step), is_hollow = has_faces(-step);
        return stands_out == is_hollow ? Edge::none : stands_out ? Edge::convex : Edge::concave;
    }

    static Vec3 outward_at(const IntersectionCurve& curve, const Vec3& point) {
        return normalized(curve.sides[0].distance_to(point).normal +
                          curve.sides[1].distance_to(point).normal);
    }

    void add_edge(const IntersectionCurve& curve, Edge edge, double low, double high) {
        assert(low <= high);
        if (edge == Edge::none) return;
        const double step = (high - low) / 64;
        for (const auto& [end, next] : {std::pair{low, low + step}, {high, high - step}}) {
            const Vec3 point = curve.at(end), chord = curve.at(next) - point;
            const Vec3 along = curve.kind == IntersectionCurve::Kind::line
                                   ? curve.axis
                                   : snap_to_both(curve.sides, point).tangent;
            ends_.push_back({point, dot(along, chord) < 0 ? -along : along, outward_at(curve, point), edge});
        }
        if (edge == Edge::concave) return;
        const Vec3 middle = curve.at((low + high) / 2);
        if (boundary_.inner_points.empty())
            add_inner_point(middle - outward_at(curve, middle) *
                                         (epsilons_beside_an_edge * boundary_.epsilon_at(middle)));
        if (curve.kind == IntersectionCurve::Kind::line) {
            add_ridge(curve, low, high);
        } else {
            add_rim(curve, low, high);
        }
    }

    void add_ridge(const IntersectionCurve& curve, double low, double high) {
        const bool is_combined = !parts_of(solid_.shape()).empty();
        add({{Core::line, curve.origin, curve.axis},
             Feature::Role::ridge,
             {is_combined, is_combined},
             0,
             curve.at((low + high) / 2),
             (high - low) / 2,
             low,
             high,
             face_directions(curve.sides, curve.origin),
             outward_at(curve, curve.origin)},
            bounds_of(std::array{curve.at(low), curve.at(high)}));
    }

    void add_rim(const IntersectionCurve& curve, double low, double high) {
        const bool is_circle = curve.kind == IntersectionCurve::Kind::circle;
        Rim rim{curve.sides, {}, curve.radius, is_circle && high - low == 2 * pi};
        const int count =
            is_circle ? max(2, static_cast<int>(std::ceil((high - low) / widest_station_angle - 1e-9))) : 1;
        double stride = 0;
        for (int station = 0; station <= count; ++station) {
            rim.stations.push_back(curve.at(mix(low, high, 1.0 * station / count)));
            if (station > 0) stride = max(stride, distance(rim.stations[station - 1], rim.stations[station]));
        }
        if (rim.is_closed) rim.stations.back() = rim.stations.front();
        const double bulge = stride / 10;
        const Bounds bounds = bounds_of(rim.stations).grown(bulge);
        Feature feature{{Core::curve, curve.origin, normalized(curve.axis)}, Feature::Role::rim};
        feature.index = static_cast<std::uint32_t>(boundary_.rims.size());
        feature.center = rim.is_closed ? curve.origin : bounds.center();
        for (const Vec3& station : rim.stations)
            feature.extent =
                max(feature.extent, distance(station, feature.center) + (rim.is_closed ? 0 : bulge));
        boundary_.rims.push_back(std::move(rim));
        add(feature, bounds);
    }

    /// Adds a corner wherever a convex edge ends and the edges there do not all run along one line.
    void add_corners() {
        std::ranges::stable_sort(ends_, {}, &EdgeEnd::rank);
        std::vector<EdgeEnd> meeting;
        for (std::size_t first = 0; first < ends_.size(); ++first) {
            if (ends_[first].edge == Edge::none) continue;
            const EdgeEnd lead = ends_[first];
            const double near = epsilons_beside_an_edge * boundary_.epsilon_at(lead.point) / 4;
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
        if (!has(Edge::convex) || std::ranges::none_of(ends, turns)) return;
        Feature corner{{Core::point, ends[0].point}, Feature::Role::corner};
        corner.center = corner.origin;
        corner.index = static_cast<std::uint32_t>(boundary_.corner_edges.size());
        std::vector<Vec3>& ways = boundary_.corner_edges.emplace_back();
        for (const EdgeEnd& end : ends) {
            ways.push_back(end.way);
            corner.outward += end.outward;
        }
        corner.outward = normalized(corner.outward);
        corner.is_rooted.fill(has(Edge::concave));
        add(corner, {corner.origin, corner.origin});
    }

    const Solid& solid_;
    std::vector<ShapeFace> faces_;
    Bvh face_tree_;
    std::vector<Bounds> bounds_;  ///< the features' bounds, with the faces first
    std::vector<EdgeEnd> ends_;
    Boundary boundary_;
};

}  // namespace

bool Boundary::has_face_at(const Solid& solid, const Vec3& point, const Vec3& normal) const {
    const double epsilon = epsilon_at(point);
    const SurfaceDistance above = solid.distance_to(point + normal * epsilon, 2 * epsilon);
    if (abs(above.distance - epsilon) > 0.1 * epsilon || dot(above.normal, normal) < 0.99) return false;
    // The mouth of a hole that was cut flush is as near from below as from above.
    return solid.distance_to(point - normal * epsilon, 2 * epsilon).distance < 0.97 * epsilon;
}

std::shared_ptr<const Boundary> make_boundary(const Solid& solid, OpenMesh open) {
    const ShapeFaces all = faces_of(solid.shape(), open);
    if (all.has_shell) return nullptr;
    return std::make_shared<const Boundary>(BoundaryBuilder(solid, all).build());
}

std::shared_ptr<const Boundary> make_round_boundary(const Vec3& from, const Vec3& to, double radius) {
    assert(radius > 0);
    const Vec3 along = normalized(to - from), middle = mix(from, to, 0.5);
    const double half = distance(from, to) / 2;
    Boundary boundary{.inner_points = {middle}, .least_width = 2 * radius};
    const auto add_end = [&](const Vec3& end, const Vec3& way) {
        const auto index = static_cast<std::uint32_t>(boundary.corner_edges.size());
        boundary.features.push_back(
            {{Core::point, end, {}, radius}, Feature::Role::corner, {}, index, end, radius});
        boundary.corner_edges.push_back({way});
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
