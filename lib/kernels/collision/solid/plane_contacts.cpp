// Any part against a plane. The separation is the height above the plane, so the contact points are the
// part's lowest points: its corners whose edges all rise, or nearly do, and the lowest point of each rim and
// of each sphere. A plane has no features to pair, and no overlap with it is too deep to tell.
#include <algorithm>
#include <cassert>

#include "kernels/collision/solid/feature_search.hpp"

namespace sim::collision {
namespace {

/// A plane has no edge to slide off, so a corner may lean farther over it than over a face.
constexpr double widest_plane_lean = 0.45;
/// A cylinder's rim counts as level below this sine, and as flat enough to need all its stations below the
/// other.
constexpr double level_rim_sine = 1e-4, flat_rim_sine = widest_lean;

/// Works in the axes of the part's shape, so that only the plane has to be transformed.
class PartOnPlane {
public:
    PartOnPlane(const Part& part, const Pose& pose, const Vec3& point, const Vec3& normal,
                const ContactQuery& query, std::vector<ContactPoint>& contacts)
        : part_(part),
          pose_(pose),
          normal_(normal),
          up_(rotate(inverse(pose.rotation), normal)),
          height_(dot(pose.position - point, normal)),
          query_(query),
          contacts_(contacts) {}

    void meet() {
        if (part_.mesh) {
            meet_mesh(*part_.mesh);
        } else if (part_.kind == Part::Kind::cylinder) {
            meet_cylinder();
        } else {
            const Boundary& boundary = *part_.boundary;
            for (const Feature& feature : boundary.features) meet_feature(boundary, feature);
        }
    }

private:
    double separation_at(const Vec3& point) const { return height_ + dot(point, up_); }

    void add(const Vec3& point) {
        if (const double separation = separation_at(point); separation <= query_.margin)
            contacts_.push_back({pose_.to_world(point), normal_, separation});
    }

    void meet_mesh(const MeshFeatures& mesh) {
        const MeshSurface& surface = mesh.surface();
        const Vec3 spread = abs(up_) / 2;
        surface.bvh().traverse(
            [&](const Bounds& bounds) {
                return separation_at(bounds.center()) - dot(bounds.size(), spread) <= query_.margin;
            },
            [&](std::uint32_t triangle) {
                for (std::size_t k = 0; k < 3; ++k) {
                    if (!mesh.owns_corner(triangle, k)) continue;
                    const std::uint32_t vertex = surface.triangles()[triangle][k];
                    const Vec3& point = surface.vertices()[vertex];
                    if (separation_at(point) <= query_.margin &&
                        mesh.lean(vertex, -up_, widest_plane_lean) < infinity)
                        add(point);
                }
            });
    }

    void meet_cylinder() {
        const Boundary& boundary = *part_.boundary;
        for (const Feature& feature : boundary.features) {
            if (feature.role != Feature::Role::rim) continue;
            const Vec3 outward = normalized(feature.origin - part_.pose.position);
            const double rise = dot(outward, up_);
            if (rise > widest_plane_lean) continue;
            const Vec3 downhill = cross(feature.axis, cross(feature.axis, up_));
            const double sine = length(downhill);
            // The lowest point of a rim that is level but for rounding could be anywhere.
            if (sine > 1e-9) add(feature.origin + downhill * (part_.radius / sine));
            if (sine > flat_rim_sine) continue;
            const std::vector<Vec3>& stations = boundary.rims[feature.index].stations;
            for (const Vec3& station : std::span(stations).subspan(1)) {
                const bool is_by_the_lowest =
                    dot(station - feature.origin, downhill) > 0.86 * part_.radius * sine;
                if (sine < level_rim_sine || !is_by_the_lowest) add(station);
            }
        }
    }

    void meet_feature(const Boundary& boundary, const Feature& feature) {
        if (feature.core == Core::line || feature.core == Core::plane || feature.radius < 0) return;
        if (separation_at(feature.center) - feature.extent > query_.margin) return;
        const Vec3 lowest = feature.origin - up_ * feature.radius;
        if (feature.role == Feature::Role::rim) {
            meet_rim(feature);
        } else if (feature.role == Feature::Role::face) {
            if (boundary.has_face_at(*part_.solid, lowest, -up_)) add(lowest);
        } else if (!faces_away(feature.outward, feature.is_rooted[0], -up_)) {
            const auto dips = [&](const Vec3& way) { return dot(way, up_) < -widest_plane_lean; };
            if (std::ranges::none_of(boundary.corner_edges[feature.index], dips)) add(lowest);
        }
    }

    void meet_rim(const Feature& rim) {
        const PlacedPart own(part_, {}, query_.size);
        const Feature plane{{Core::plane, up_ * -height_, up_}};
        search_rim(
            own, rim, own, plane, {query_.size, query_.margin, infinity, 0},
            [&](RimPlace::Kind kind, const RimPlace& place) {
                const Vec3& point = place.on_rim.position;
                if (kind != RimPlace::Kind::crossing && own.lean(rim, point, -up_, 1) <= widest_plane_lean)
                    add(point);
            });
    }

    const Part& part_;
    const Pose& pose_;
    Vec3 normal_;  ///< the plane's normal in world axes; `up_` is the same in the shape's
    Vec3 up_;
    double height_;  ///< m: the height of the shape's origin
    const ContactQuery& query_;
    std::vector<ContactPoint>& contacts_;
};

void add_round_on_plane(const Part& part, const Pose& pose, const Vec3& point, const Vec3& normal,
                        double margin, std::vector<ContactPoint>& contacts) {
    for (const double end : {-1.0, 1.0}) {
        const Vec3 lowest = pose.to_world(part.pose.to_world(part.half * end)) - normal * part.radius;
        if (const double separation = dot(lowest - point, normal); separation <= margin)
            contacts.push_back({lowest, normal, separation});
        if (part.half.y == 0) return;
    }
}

void add_box_on_plane(const Pose& pose, const Vec3& half, const Vec3& point, const Vec3& normal,
                      double margin, std::vector<ContactPoint>& contacts) {
    const Mat3 axes = to_matrix(pose.rotation);
    const Vec3 up = normal * axes;
    const double height = dot(pose.position - point, normal);
    for (int corner = 0; corner < 8; ++corner) {
        const Vec3 sides{(corner & 1) * 2 - 1.0, (corner & 2) - 1.0, (corner >> 2) * 2 - 1.0},
            rises = scaled(sides, up);
        const double separation = height + dot(rises, half);
        if (separation <= margin && max(rises.x, max(rises.y, rises.z)) <= widest_plane_lean)
            contacts.push_back({pose.position + axes * scaled(sides, half), normal, separation});
    }
}

}  // namespace

void find_plane_contacts(const Part& part, const Pose& pose, const Vec3& point, const Vec3& normal,
                         const ContactQuery& query, std::vector<ContactPoint>& contacts) {
    assert(abs(squared_length(normal) - 1) < 1e-6);
    if (part.kind == Part::Kind::round) {
        add_round_on_plane(part, pose, point, normal, query.margin, contacts);
    } else if (part.kind == Part::Kind::box) {
        add_box_on_plane(pose * part.pose, part.half, point, normal, query.margin, contacts);
    } else {
        PartOnPlane(part, pose, point, normal, query, contacts).meet();
    }
}

}  // namespace sim::collision
