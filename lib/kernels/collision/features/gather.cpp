#include "kernels/collision/features/gather.hpp"

namespace sim::collision {
namespace {

// Lengths, as shares of the smaller body's size.
/// The largest cells of a distance grid that are of use, and the largest clusters of triangles that act as
/// one.
constexpr double coarsest_cell_share = 0.15, cluster_share = 0.3;
/// Only a triangle smaller than this is taken to lie in a field that is flat.
constexpr double small_triangle_share = 0.1;

/// Something beside the vertex that stands for a cluster may be nearer, so this share of its separation is
/// trusted.
constexpr double trusted_distance = 0.8;

}  // namespace

Gatherer::Gatherer(const PlacedPart& own, const PlacedPart& other, const SearchLimits& limits,
                   std::vector<Feature>& features, Findings& findings)
    : own_(own),
      other_(other),
      mesh_(own.part().mesh.get()),
      limits_(limits),
      features_(features),
      findings_(findings) {
    const Part& field = other.part();
    if (field.grid && field.grid->cell_size() < coarsest_cell_share * limits.size) {
        grid_ = field.grid.get();
        grid_error_ = grid_->cell_size() / 3;
    }
    has_field_ = !field.mesh || grid_ != nullptr || is_fine(own.part());
    if (is_fine(own.part()) && is_fine(field)) exact_range_ = exact_share * limits.size;
    other_center_ = own.own_point(other.center());
    other_reach_ = other.extent() + limits.range;
    region_ = field.solid->bounds().placed(inverse(own.pose()) * other.pose()).grown(limits.range);
}

bool Gatherer::may_reach(const Bounds& bounds) const {
    return bounds.overlaps(region_) && bounds.squared_distance_to(other_center_) <= square(other_reach_);
}

/// The other's distance less any error, at a point in the pair's axes.
SurfaceDistance Gatherer::field_at(const Vec3& point, double reach) const {
    if (grid_ == nullptr) return other_.distance_to(point, reach);
    const SurfaceDistance rough = grid_->estimate(other_.own_point(point));
    return {rough.distance - grid_error_, other_.turned(rough.normal)};
}

void Gatherer::note_witness(const Vec3& point, double distance) {
    if (distance < -limits_.rounding) findings_.witnesses.push_back({point});
    if (distance < -limits_.depth) findings_.is_deep = true;
}

void Gatherer::test_point(const Vec3& point) {
    if (!other_.part().solid->bounds().contains(other_.own_point(point))) return;
    if (grid_ == nullptr || field_at(point, 0).distance < 0)
        note_witness(point, other_.distance_to(point, 0).distance);
}

void Gatherer::gather_boundary() {
    const Boundary& boundary = *own_.part().boundary;
    for (const Vec3& point : boundary.inner_points) test_point(own_.placed(point));
    boundary.tree.traverse([&](const Bounds& bounds) { return may_reach(bounds); },
                           [&](std::uint32_t index) { try_feature(boundary.features[index]); });
}

bool Gatherer::is_clear_of_ball(const Feature& unplaced) const {
    if (squared_length(unplaced.center - other_center_) > square(unplaced.extent + other_reach_)) return true;
    if (unplaced.core == Core::curve) {
        const double radius = own_.rim_of(unplaced).radius;
        const Vec3 offset = other_center_ - unplaced.origin;
        return radius > 0 &&
               square(dot(offset, unplaced.axis)) + square(length(cross(offset, unplaced.axis)) - radius) >
                   square(other_reach_);
    }
    if (unplaced.role == Feature::Role::corner) return false;
    const double away = unplaced.distance_to(other_center_).distance;
    return away > other_reach_ || away < -other_.extent() - limits_.depth;
}

void Gatherer::try_feature(const Feature& unplaced) {
    if (is_clear_of_ball(unplaced)) return;
    if (has_field_ && grid_ == nullptr) {
        const Vec3 center = own_.placed(unplaced.center);
        const SurfaceDistance at = other_.distance_to(center, infinity);
        if (unplaced.role == Feature::Role::corner) note_witness(center, at.distance);
        const double bulk = other_.part().is_convex() ? bulk_along(unplaced, at.normal) : unplaced.extent;
        if (at.distance - bulk > limits_.range) return;
    }
    // A rim that passes through no face is inside wherever one of its points is.
    if (unplaced.role == Feature::Role::rim) test_point(own_.placed(own_.rim_of(unplaced).stations.front()));
    own_.place(features_.emplace_back(unplaced));
}

/// How far a feature reaches from its centre along a direction, or farther.
double Gatherer::bulk_along(const Feature& unplaced, const Vec3& direction) const {
    const bool is_disc = unplaced.core == Core::curve && own_.rim_of(unplaced).is_closed;
    if (unplaced.role != Feature::Role::ridge && !is_disc) return unplaced.extent;
    const double cosine = dot(own_.turned(unplaced.axis), direction);
    if (is_disc) return unplaced.extent * sqrt(max(0.0, 1 - square(cosine)));
    return (unplaced.extent - unplaced.radius) * abs(cosine) + unplaced.radius;
}

void Gatherer::find_triangles(bool only_corners, std::vector<NearTriangle>& triangles) {
    const MeshSurface& surface = mesh_->surface();
    if (surface.triangles().empty() || findings_.is_deep) return;
    only_corners_ = only_corners;
    triangles_ = &triangles;
    test_point(own_.placed(surface.corners(0)[0]));
    descend(surface.bvh().nodes().front());
}

void Gatherer::descend(const Bvh::Node& node) {
    if (findings_.is_deep || !may_reach(node.bounds)) return;
    if (has_field_) {
        const double radius = length(node.bounds.size()) / 2;
        const SurfaceDistance at = field_at(own_.placed(node.bounds.center()), radius + limits_.range);
        const double bulk = other_.part().is_convex()
                                ? dot(node.bounds.size(), abs(own_.own_direction(at.normal))) / 2
                                : radius;
        const double clearance = at.distance - bulk;
        if (clearance > limits_.range) return;
        if (clearance + grid_error_ > exact_range_ && radius < cluster_share * limits_.size) {
            add_foremost(node, own_.own_direction(at.normal));
            return;
        }
        if (clearance > limits_.rounding && only_corners_ &&
            radius < max(clearance, cluster_share * limits_.size / 2)) {
            add_corners(node);
            return;
        }
    }
    const Bvh& tree = mesh_->surface().bvh();
    if (node.count == 0) {
        descend(tree.nodes()[node.first]);
        descend(tree.nodes()[node.first + 1]);
        return;
    }
    for (const std::uint32_t triangle : tree.items().subspan(node.first, node.count)) try_triangle(triangle);
}

void Gatherer::add_corners(const Bvh::Node& node) {
    const MeshSurface& surface = mesh_->surface();
    if (node.count == 0) {
        add_corners(surface.bvh().nodes()[node.first]);
        add_corners(surface.bvh().nodes()[node.first + 1]);
        return;
    }
    for (const std::uint32_t triangle : surface.bvh().items().subspan(node.first, node.count)) {
        for (std::size_t k = 0; k < 3; ++k) {
            if (mesh_->owns_corner(triangle, k))
                own_.place(features_.emplace_back(mesh_->corner(surface.triangles()[triangle][k])));
        }
    }
}

void Gatherer::try_triangle(std::uint32_t triangle) {
    const auto [a, b, c] = mesh_->surface().corners(triangle);
    if (!may_reach({min(a, min(b, c)), max(a, max(b, c))})) return;
    const Vec3 center = (a + b + c) * (1.0 / 3);
    NearTriangle near{
        own_.placed(center),
        sqrt(max(squared_length(a - center), max(squared_length(b - center), squared_length(c - center))))};
    near.index = triangle;
    near.is_small = near.extent < small_triangle_share * limits_.size && is_fine(own_.part());
    if (has_field_) {
        near.field = field_at(near.center, near.extent + limits_.range);
        if (is_too_deep(near.field)) test_point(near.center);
        const Vec3 up = own_.own_direction(near.field.normal);
        const bool is_flat = other_.part().is_convex() || (grid_ != nullptr && near.is_small);
        const double least =
            near.field.distance +
            (is_flat ? min(dot(a - center, up), min(dot(b - center, up), dot(c - center, up)))
                     : -near.extent);
        if (least > limits_.range) return;
        if (least > exact_range_ && near.is_small) {
            add_distant_corners(near);
            return;
        }
    }
    if (near.extent > other_.extent() && grid_ != nullptr) test_cut(triangle);
    near.corners = {own_.placed(a), own_.placed(b), own_.placed(c)};
    near.normal = own_.turned(mesh_->surface().normal(triangle));
    triangles_->push_back(near);
}

/// A large triangle that cuts through the bulk of a fine mesh is found out before all of that is gathered.
void Gatherer::test_cut(std::uint32_t triangle) {
    const Carrier plane{Core::plane, mesh_->surface().corners(triangle)[0],
                        mesh_->surface().normal(triangle)};
    if (plane.axis == Vec3{}) return;
    const Vec3 middle = plane.foot_of(other_center_),
               across = any_perpendicular(plane.axis) * (other_.extent() / 6);
    for (int spot = 0; spot < 49 && !findings_.is_deep; ++spot) {
        const int row = spot / 7 - 3, column = spot % 7 - 3;
        const Vec3 point = middle + across * row + cross(plane.axis, across) * column;
        if (is_too_deep(field_at(own_.placed(point), 0)) &&
            mesh_->fit(2 * triangle, point, 0, 0).fit != Fit::off)
            test_point(own_.placed(point));
    }
}

/// Whether a normal of the feature may be within the sine `slack` of `direction`.
bool Gatherer::may_face(const Feature& unplaced, const Vec3& direction, double slack) const {
    if (unplaced.role == Feature::Role::corner)
        return mesh_->lean(unplaced.index, direction, slack + widest_lean) < infinity;
    const double cosine = dot(unplaced.axis, direction);
    if (unplaced.role == Feature::Role::face) return cosine > 0 && 1 - square(cosine) <= square(slack);
    return abs(cosine) <= slack &&
           max(dot(unplaced.ways[0], direction), dot(unplaced.ways[1], direction)) <= slack;
}

void Gatherer::add_features(const NearTriangle& triangle) {
    const std::size_t first = features_.size();
    mesh_->add_features(triangle.index, features_);
    // From a triangle that is far for its size, a convex part lies in nearly one direction.
    const bool is_far = other_.part().is_convex() && triangle.field.distance > 2 * triangle.extent;
    const Vec3 direction = own_.own_direction(-triangle.field.normal);
    const double slack = triangle.extent / triangle.field.distance + no_lean;
    std::size_t kept = first;
    for (std::size_t index = first; index < features_.size(); ++index) {
        if (is_far ? !may_face(features_[index], direction, slack) : is_clear_of_ball(features_[index]))
            continue;
        if (kept != index) features_[kept] = features_[index];
        own_.place(features_[kept++]);
    }
    features_.resize(kept);
}

void Gatherer::add_distant_corners(const NearTriangle& triangle) {
    for (std::size_t k = 0; k < 3; ++k) {
        if (mesh_->owns_corner(triangle.index, k))
            add_distant(mesh_->surface().triangles()[triangle.index][k],
                        triangle.is_small ? own_.own_direction(triangle.field.normal) : Vec3{});
    }
}

/// Lets one vertex stand for a small cluster that is not near yet: about the lowest along `up`.
void Gatherer::add_foremost(const Bvh::Node& cluster, const Vec3& up) {
    const MeshSurface& surface = mesh_->surface();
    const auto floor_of = [&](const Bvh::Node& node) {
        return dot(node.bounds.center(), up) - dot(node.bounds.size(), abs(up)) / 4;
    };
    const Bvh::Node* node = &cluster;
    while (node->count == 0) {
        const Bvh::Node* const children = &surface.bvh().nodes()[node->first];
        node = floor_of(children[0]) <= floor_of(children[1]) ? children : children + 1;
    }
    std::uint32_t lowest = no_index;
    double least = infinity;
    for (const std::uint32_t triangle : surface.bvh().items().subspan(node->first, node->count)) {
        for (const std::uint32_t vertex : surface.triangles()[triangle]) {
            const double height = dot(surface.vertices()[vertex], up);
            if (height >= least || !mesh_->is_corner(vertex)) continue;
            least = height;
            lowest = vertex;
        }
    }
    if (lowest != no_index) add_distant(lowest, up);
}

void Gatherer::add_distant(std::uint32_t vertex, const Vec3& up) {
    // The direction is only roughly known.
    const double allowed = 1.5 * widest_lean;
    if (mesh_->lean(vertex, -up, allowed) == infinity) return;
    const Vec3 point = own_.placed(mesh_->surface().vertices()[vertex]);
    const SurfaceDistance at = field_at(point, 2 * limits_.range);
    const Vec3 normal = normalized(at.normal);
    if (at.distance > 2 * limits_.range || at.distance + grid_error_ < exact_range_ / 2 ||
        mesh_->lean(vertex, own_.own_direction(-normal), allowed) == infinity)
        return;
    findings_.distant.push_back(
        {point, normal, exact_range_ + trusted_distance * max(0.0, at.distance - exact_range_)});
}

}  // namespace sim::collision
