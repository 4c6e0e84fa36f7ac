// Random pairs of shapes, brought close and judged by a search of their own that knows only their distance
// fields.
#pragma once

#include <algorithm>

#include "kernels/collision/solid/contact_points.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "kernels/rigid/bodies.hpp"

namespace sim::collision::trials {

inline Shape ball(double radius) { return {Sphere{radius}}; }
inline Shape cube(double side) { return {Box{{side, side, side}}}; }
inline Quat about_z(double degrees) { return from_axis_angle({0, 0, 1}, radians(degrees)); }

inline Shape as_mesh(Mesh mesh) { return {MeshShape{std::make_shared<const Mesh>(std::move(mesh))}}; }

inline Vec3 any_vector(Random& random) {
    return {random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
}
inline Quat any_rotation(Random& random) { return from_rotation_vector(any_vector(random) * 3.0); }

/// A few rings of few corners, some narrow and some wide.
inline Shape vase(Random& random) {
    const auto corners = static_cast<std::uint32_t>(random.uniform(3, 10));
    Mesh mesh;
    for (const double height : {-0.7, -0.6, 0.0, 0.6}) {
        const double radius = random.uniform(0.1, 0.7);
        for (std::uint32_t k = 0; k < corners; ++k)
            mesh.vertices.push_back(
                {radius * math::sin(2 * pi * k / corners), height, radius * math::cos(2 * pi * k / corners)});
    }
    mesh.vertices.insert(mesh.vertices.end(), {{0, -1, 0}, {0, 1, 0}});
    for (std::uint32_t k = 0; k < corners; ++k) {
        const std::uint32_t next = (k + 1) % corners, top = 3 * corners;
        mesh.triangles.insert(mesh.triangles.end(),
                              {{4 * corners, next, k}, {4 * corners + 1, top + k, top + next}});
        for (std::uint32_t ring = 0; ring < top; ring += corners) {
            mesh.triangles.push_back({ring + k, ring + next, ring + corners + next});
            mesh.triangles.push_back({ring + k, ring + corners + next, ring + corners + k});
        }
    }
    return as_mesh(mesh);
}

/// A cube of side 2 · `half` with a cube of side 2 · `hollow` missing from its middle.
inline Shape hollow_mesh(double half, double hollow) {
    Mesh mesh = tessellate({Box{Vec3{2, 2, 2} * half}});
    const Mesh inner = tessellate({Box{Vec3{2, 2, 2} * hollow}});
    mesh.vertices.insert(mesh.vertices.end(), inner.vertices.begin(), inner.vertices.end());
    for (const auto& [a, b, c] : inner.triangles) mesh.triangles.push_back({c + 8, b + 8, a + 8});
    return as_mesh(mesh);
}

/// The kinds of shape. Those before `plane` can be bodies, and those from `room` on hold the body inside.
enum Kind {
    sphere,
    box,
    capsule,
    cylinder,
    coarse_mesh,
    globe,
    pair,
    slice,
    drilled,
    pipe,
    lens,
    cup,
    slanted,
    cross_drilled,
    drilled_mesh,
    nested,
    plane,
    sheet,
    room,
    mesh_room,
    round_room,
    tunnel,
    kind_count
};

inline Shape any_shape(int kind, Random& random) {
    const auto between = [&](double least, double most) { return random.uniform(least, most); };
    const auto plain = [&](double x) {
        return Shape{any_shape(static_cast<int>(between(0, 4)), random).form, {{x, 0, 0}, {}}};
    };
    const Shape block{Box{{1.1, 1.1, 1.1}}}, walls{Box{{4.2, 4.2, 4.2}}};
    switch (kind) {
        case sphere: return {Sphere{between(0.2, 1)}};
        case box: return {Box{{between(0.15, 1.1), between(0.15, 1.1), between(0.15, 1.1)}}};
        case capsule: return {Capsule{between(0.1, 0.5), between(0.3, 1)}};
        case cylinder: return {Cylinder{between(0.14, 0.7), between(0.1, 1.4)}};
        case coarse_mesh: return vase(random);
        case globe: return as_mesh(geodesic_sphere(between(0.4, 1), 3));
        case pair: return {Union{{plain(-0.3), plain(0.3)}}};
        case slice: return {Intersection{{{Sphere{1}}, {Box{{1.5, 1, 3}}}}}};
        case drilled: return {Difference{{block, {Cylinder{between(0.2, 0.45), 2}}}}};
        case pipe:
            return {Difference{
                {{Cylinder{0.7, 1}}, {Cylinder{between(0.3, 0.68), between(0, 1) < 0.5 ? 1.0 : 2.0}}}}};
        case lens: return {Intersection{{{Sphere{1}, {{0, 0.6, 0}, {}}}, {Sphere{1}, {{0, -0.6, 0}, {}}}}}};
        case cup:
            return {
                Difference{{{Sphere{1}}, {Sphere{0.85}}, {Box{{3, 2, 3}}, {{0, between(0.8, 1.3), 0}, {}}}}}};
        case slanted:
            return {
                Intersection{{{Cylinder{0.5, 1.6}}, {Plane{normalized(Vec3{between(0.2, 1), 1, 0}), 0.3}}}}};
        case cross_drilled:
            return {Difference{
                {{Cylinder{0.6, 1.4}},
                 {Cylinder{between(0.2, 0.4), 3}, {any_vector(random) * 0.15, any_rotation(random)}}}}};
        case drilled_mesh:
            return {Difference{{as_mesh(tessellate(block)),
                                {Sphere{0.6}, {any_vector(random) * 0.2 + Vec3{0, 0.5, 0}, {}}}}}};
        case nested:
            return {Difference{
                {{Union{{block, {Capsule{0.3, 1.4}}}}}, {Box{{0.6, 0.6, 2}}, {{0.5, 0.4, 0}, {}}}}}};
        case plane: return {Plane{}};
        case sheet: return {Grid{{2, 2}, {3, 4}}};
        case room: return {Difference{{walls, {Box{{4, 4, 4}}}}}};
        case mesh_room: return hollow_mesh(2.1, 2);
        case round_room: return {Difference{{walls, {Sphere{2}}}}};
        default: return {Difference{{walls, {Cylinder{1.6, 4}}}}};
    }
}

inline CollisionShape body_shape(const Shape& shape) {
    std::vector<std::string> notices;
    const rigid::BodyKind kind({shape}, {shape, notices});
    return make_body_shape(kind.solid, kind.center, kind.size);
}

inline CollisionShape collider_shape(const Shape& shape) {
    std::vector<std::string> notices;
    return ColliderShape().update({make_solid(shape, notices)}, true);
}

inline std::vector<ContactPoint> contacts_of(const CollisionShape& a, const Pose& pose,
                                             const CollisionShape& b, double margin, const Pose& of_b = {}) {
    std::vector<ContactPoint> contacts;
    find_contact_points(a, pose, b, of_b, {margin, a.size}, contacts);
    return contacts;
}

inline ContactPoint least_of(std::span<const ContactPoint> contacts) {
    return contacts.empty() ? ContactPoint{{}, {}, infinity}
                            : std::ranges::min(contacts, {}, &ContactPoint::separation);
}

/// The least over space of the greater of two distance fields, by branch and bound. It is below zero just if
/// the solids share a ball. The search gives up at `enough`, and after some thousands of boxes.
inline double least_common_distance(const CollisionShape& a, const Pose& pose, const CollisionShape& b,
                                    double enough) {
    struct Cell {
        double bound, half;
        Vec3 center;
        bool operator<(const Cell& other) const { return bound > other.bound; }
    };
    std::vector<Cell> cells{{0, 1.6, {}}};
    double least = infinity;
    for (int count = 0; count < 1500 && !cells.empty() && least >= enough; ++count) {
        std::pop_heap(cells.begin(), cells.end());
        const Cell cell = cells.back();
        cells.pop_back();
        for (int corner = 0; corner < 8; ++corner) {
            const Vec3 center =
                cell.center +
                Vec3{(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, (corner >> 2) - 0.5} * cell.half;
            const double value = max(a.distance_to(center, infinity).distance,
                                     b.distance_to(pose.to_world(center), infinity).distance);
            least = min(least, value);
            if (value - 0.87 * cell.half >= enough) continue;
            // Deeper cells go first, or a flat contact would use up the search.
            cells.push_back({value - 0.5 * cell.half, cell.half / 2, center});
            std::push_heap(cells.begin(), cells.end());
        }
    }
    return least;
}

/// Throws one body at the other shape in steps of the least separation, and says what was wrong on the way,
/// if anything.
class Trial {
public:
    Trial(const CollisionShape& a, const CollisionShape& b, bool is_inside, Random& random)
        : a_(a), b_(b), size_(a.size) {
        const Vec3 way = normalized(any_vector(random));
        const Vec3 start = is_inside ? Vec3{} : (b.is_plane() ? normalized(way + Vec3{0, 2, 0}) : way) * 2.8;
        heading_ = is_inside ? way : normalized(any_vector(random) * 0.4 - start);
        // Many poses are square to the other's, or nearly so.
        const double tilt =
            std::array{3.0, 3.0, 0.1, 1e-3, 0.0}[static_cast<std::size_t>(random.uniform(0, 5))];
        const Quat square_on = from_axis_angle({1, 0, 0}, pi / 2 * floor(random.uniform(0, 4)));
        pose = {start, from_rotation_vector(any_vector(random) * tilt) * square_on};
        turn_ = any_vector(random);
        shift_ = any_vector(random);
        depth_ = size_ * math::pow(10, random.uniform(-5, -2));
    }

    std::string fault() {
        ContactPoint least;
        for (int count = 0; count < 200; ++count) {
            least = least_of(contacts_of(a_, pose, b_, 0.5 * size_));
            if (least.separation < -1e-6 * size_) return "a step of the least separation led to an overlap";
            if (least.separation < 5e-3 * size_ || length(pose.position) > 4) break;
            pose.position += heading_ * (min(least.separation, 0.5 * size_) - 1e-3 * size_);
        }
        if (least.separation >= 5e-3 * size_) return {};
        has_met = true;
        for (const ContactPoint& contact : contacts_of(a_, pose, b_, 0.5 * size_)) {
            if (contact.separation < 0.01 * size_ && !joins_the_surfaces(contact))
                return "a contact point is not between the surfaces";
        }
        if (least_common_distance(a_, pose, b_, least.separation / 2 - 2e-6 * size_) <
                least.separation / 2 - 2e-6 * size_ &&
            are_fields_exact())
            return "the surfaces are nearer than the least separation";
        if (least_common_distance(a_, pose, b_, -1e-6 * size_) < -1e-6 * size_) return "they overlap unseen";
        if (!is_gradient(least)) return "the normal is not the gradient of the separation";
        return fault_when_sunk(least);
    }

    Pose pose;
    bool has_met = false;

private:
    bool are_fields_exact() const {
        const auto is_exact = [](const Part& part) { return part.is_convex() || part.mesh; };
        return std::ranges::all_of(a_.parts, is_exact) && std::ranges::all_of(b_.parts, is_exact);
    }

    /// A corner of a manifold, or a point that a wall has under the floor, may be a little inside.
    bool joins_the_surfaces(const ContactPoint& contact) const {
        return a_.distance_to(pose.to_local(contact.point), infinity).distance < 1e-3 * size_ &&
               b_.distance_to(contact.point_on_second(), infinity).distance < 1e-3 * size_ &&
               abs(length(contact.normal) - 1) < 1e-9;
    }

    /// Where two contact points tie, the least separation falls as fast as that of either.
    bool is_gradient(const ContactPoint& least) const {
        const double step = 1e-7;
        const Pose moved{pose.position + shift_ * step, from_rotation_vector(turn_ * step) * pose.rotation};
        double foreseen = infinity;
        for (const ContactPoint& contact : contacts_of(a_, pose, b_, least.separation + 0.01 * size_))
            foreseen = min(foreseen, contact.separation +
                                         step * dot(contact.normal,
                                                    shift_ + cross(turn_, contact.point - pose.position)));
        return abs(least_of(contacts_of(a_, moved, b_, least.separation + 0.01 * size_)).separation -
                   foreseen) < 0.05 * step;
    }

    /// Pressed in along its normal, it must be seen to overlap, by no more than the way back.
    std::string fault_when_sunk(const ContactPoint& least) {
        pose.position -= least.normal * (least.separation + depth_);
        const std::vector<ContactPoint> contacts = contacts_of(a_, pose, b_, 0.02 * size_);
        const double separation = least_of(contacts).separation;
        if (separation < -depth_ - 2e-6 * size_) return "an overlap is deeper than the way in";
        const double shared = -least_common_distance(a_, pose, b_, -infinity);
        if (shared > 1e-6 * size_ && -separation < 0.5 * shared)
            return "an overlap is deeper than its contact points say";
        return {};
    }

    const CollisionShape &a_, &b_;
    double size_;
    Vec3 heading_, turn_, shift_;
    double depth_ = 0;
};

}  // namespace sim::collision::trials
