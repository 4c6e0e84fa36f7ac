// The first stage of the search by features: the features of each part that may be in range of the other.
//
// A part's tree is descended in the other's signed distance field. Distance changes no faster than position,
// so a node whose centre is farther off than its radius plus the range holds nothing of use. Two fine meshes
// would still have thousands of features in range. So those are paired exactly only where they nearly touch,
// and farther out one vertex stands for each small cluster, as a distant contact point whose separation is a
// cautious estimate. A point that is found inside the other part is noted as a witness.
#include <algorithm>
#include <cassert>

#include "kernels/collision/solid/feature_search.hpp"
#include "kernels/collision/solid/near_pairs.hpp"

namespace sim::collision {
namespace {

/// Two fine meshes are paired feature by feature within this share of the smaller body's size.
constexpr double exact_share = 0.012;

/// Its vectors are in the pair's axes.
struct NearTriangle {
    Vec3 center;
    double extent = 0;  ///< m from the centre to the farthest corner
    std::array<Vec3, 3> corners;
    Vec3 normal;
    SurfaceDistance field;  ///< the other part's distance at the centre, if it was asked for
    std::uint32_t index = 0;
    bool is_small = false;     ///< it is of a fine mesh, and small beside the smaller body
    bool has_partner = false;  ///< a triangle of the other mesh is in range
};

/// Searches one part of a pair in the field of the other.
class Midphase {
public:
    /// Witnesses and distant contact points go to `findings`, the latter with `own` first.
    Midphase(const PlacedPart& own, const PlacedPart& other, const SearchLimits& limits,
             std::vector<Feature>& features, Findings& findings);

    /// Adds the features of a part that has a boundary.
    void gather_boundary();
    /// Lists a mesh's triangles that may be in range. With `only_corners`, the corners of what does not touch
    /// are added at once, and the rest is left out.
    void find_triangles(bool only_corners, std::vector<NearTriangle>& triangles);
    void add_features(const NearTriangle& triangle);
    /// Adds distant contact points in place of the features of a triangle that is beyond the exact range.
    void add_distant_corners(const NearTriangle& triangle);

private:
    bool may_reach(const Bounds& bounds) const;
    SurfaceDistance field_at(const Vec3& point, double reach) const;
    bool is_too_deep(const SurfaceDistance& field) const {
        return field.distance + 2 * grid_error_ < -limits_.depth;
    }
    void note_witness(const Vec3& point, double distance);
    void test_point(const Vec3& point);
    bool is_clear_of_ball(const Feature& unplaced) const;
    void try_feature(const Feature& unplaced);
    double bulk_along(const Feature& unplaced, const Vec3& direction) const;
    void descend(const Bvh::Node& node);
    void try_triangle(std::uint32_t triangle);
    void test_cut(std::uint32_t triangle);
    void add_corners(const Bvh::Node& node);
    bool may_face(const Feature& unplaced, const Vec3& direction, double slack) const;
    void add_foremost(const Bvh::Node& cluster, const Vec3& up);
    void add_distant(std::uint32_t vertex, const Vec3& up);

    const PlacedPart &own_, &other_;
    const MeshFeatures* mesh_;
    const SearchLimits& limits_;
    std::vector<Feature>& features_;
    std::vector<NearTriangle>* triangles_ = nullptr;
    Findings& findings_;
    const DistanceGrid* grid_ = nullptr;
    double grid_error_ = 0;
    bool has_field_ = false;  ///< whether the other's distance is worth asking for

    bool only_corners_ = false;
    double exact_range_ = infinity;
    // These say where the other part is, in this part's own axes.
    Vec3 other_center_;
    double other_reach_ = 0;
    Bounds region_;
};

// A distance grid is of use only if its cells are under the first share of the size. A cluster of triangles
// acts as one only if its radius is under the second.
constexpr double coarsest_cell_share = 0.15, cluster_share = 0.3;
/// Only a triangle smaller than this share of the size is taken to lie in a field that is flat.
constexpr double small_triangle_share = 0.1;

/// Something beside the vertex that stands for a cluster may be nearer, so this share of its separation is
/// trusted.
constexpr double trusted_distance = 0.8;

Midphase::Midphase(const PlacedPart& own, const PlacedPart& other, const SearchLimits& limits,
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

bool Midphase::may_reach(const Bounds& bounds) const {
    return bounds.overlaps(region_) && bounds.squared_distance_to(other_center_) <= square(other_reach_);
}

/// Returns the other part's distance less any error, at a point in the pair's axes.
SurfaceDistance Midphase::field_at(const Vec3& point, double reach) const {
    if (grid_ == nullptr) return other_.distance_to(point, reach);
    const SurfaceDistance rough = grid_->estimate(other_.own_point(point));
    return {rough.distance - grid_error_, other_.turned(rough.normal)};
}

void Midphase::note_witness(const Vec3& point, double distance) {
    if (distance < -limits_.rounding) findings_.witnesses.push_back({point});
    if (distance < -limits_.depth) findings_.is_deep = true;
}

void Midphase::test_point(const Vec3& point) {
    if (!other_.part().solid->bounds().contains(other_.own_point(point))) return;
    if (grid_ == nullptr || field_at(point, 0).distance < 0)
        note_witness(point, other_.distance_to(point, 0).distance);
}

void Midphase::gather_boundary() {
    assert(own_.part().boundary != nullptr);
    const Boundary& boundary = *own_.part().boundary;
    for (const Vec3& point : boundary.inner_points) test_point(own_.placed(point));
    boundary.tree.traverse([&](const Bounds& bounds) { return may_reach(bounds); },
                           [&](std::uint32_t index) { try_feature(boundary.features[index]); });
}

bool Midphase::is_clear_of_ball(const Feature& unplaced) const {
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

void Midphase::try_feature(const Feature& unplaced) {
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

/// Returns an upper bound on how far a feature reaches from its centre along a direction.
double Midphase::bulk_along(const Feature& unplaced, const Vec3& direction) const {
    const bool is_disc = unplaced.core == Core::curve && own_.rim_of(unplaced).is_closed;
    if (unplaced.role != Feature::Role::ridge && !is_disc) return unplaced.extent;
    const double cosine = dot(own_.turned(unplaced.axis), direction);
    if (is_disc) return unplaced.extent * sqrt(max(0.0, 1 - square(cosine)));
    return (unplaced.extent - unplaced.radius) * abs(cosine) + unplaced.radius;
}

void Midphase::find_triangles(bool only_corners, std::vector<NearTriangle>& triangles) {
    assert(mesh_ != nullptr);
    const MeshSurface& surface = mesh_->surface();
    if (surface.triangles().empty() || findings_.is_deep) return;
    only_corners_ = only_corners;
    triangles_ = &triangles;
    test_point(own_.placed(surface.corners(0)[0]));
    descend(surface.bvh().nodes().front());
}

void Midphase::descend(const Bvh::Node& node) {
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

void Midphase::add_corners(const Bvh::Node& node) {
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

void Midphase::try_triangle(std::uint32_t triangle) {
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
void Midphase::test_cut(std::uint32_t triangle) {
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

/// Returns whether a normal of the feature may be within the sine `slack` of `direction`.
bool Midphase::may_face(const Feature& unplaced, const Vec3& direction, double slack) const {
    if (unplaced.role == Feature::Role::corner)
        return mesh_->lean(unplaced.index, direction, slack + widest_lean) < infinity;
    const double cosine = dot(unplaced.axis, direction);
    if (unplaced.role == Feature::Role::face) return cosine > 0 && 1 - square(cosine) <= square(slack);
    return abs(cosine) <= slack &&
           max(dot(unplaced.ways[0], direction), dot(unplaced.ways[1], direction)) <= slack;
}

void Midphase::add_features(const NearTriangle& triangle) {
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

void Midphase::add_distant_corners(const NearTriangle& triangle) {
    for (std::size_t k = 0; k < 3; ++k) {
        if (mesh_->owns_corner(triangle.index, k))
            add_distant(mesh_->surface().triangles()[triangle.index][k],
                        triangle.is_small ? own_.own_direction(triangle.field.normal) : Vec3{});
    }
}

/// Lets one vertex stand for a small cluster that is not near yet. It is about the lowest along `up`.
void Midphase::add_foremost(const Bvh::Node& cluster, const Vec3& up) {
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

void Midphase::add_distant(std::uint32_t vertex, const Vec3& up) {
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

bool is_clear_of_plane(const NearTriangle& triangle, const NearTriangle& other, double above, double below) {
    const auto height = [&](std::size_t k) {
        return dot(triangle.corners[k] - other.corners[0], other.normal);
    };
    const double first = height(0), second = height(1), third = height(2);
    return min(first, min(second, third)) > above || max(first, max(second, third)) < -below;
}

/// Marks the triangles that come within range of one of the other list. Between fine meshes that is the exact
/// range, or more if both are so large that their corners cannot stand for them.
void find_partners(std::span<NearTriangle> of_a, std::span<NearTriangle> of_b, bool are_fine,
                   const SearchLimits& limits) {
    thread_local std::vector<NearTriangle*> listed;
    listed.clear();
    for (const std::span<NearTriangle> triangles : {of_a, of_b}) {
        for (NearTriangle& triangle : triangles) listed.push_back(&triangle);
    }
    const double least = are_fine ? exact_share * limits.size : limits.range;
    const auto try_pair = [&](NearTriangle& first, NearTriangle& second) {
        if (first.has_partner && second.has_partner) return;
        const double above = clamp(min(first.extent, second.extent) / 4, least, limits.range),
                     below = max(above, limits.depth);
        if (is_clear_of_plane(first, second, above, below) || is_clear_of_plane(second, first, above, below))
            return;
        first.has_partner = second.has_partner = true;
    };
    for_each_near_pair(std::span(listed).first(of_a.size()), std::span(listed).subspan(of_a.size()), least,
                       try_pair);
}

/// Flat and hollow faces meet nothing of a mesh but its corners.
bool meet_only_corners(std::span<const Feature> features) {
    return std::ranges::all_of(
        features, [](const Feature& feature) { return feature.core == Core::plane || feature.radius < 0; });
}

/// Runs `gather` for the second part of a pair, whose distant contact points have to be turned round.
template <class Gather>
void as_second(Findings& findings, const Gather& gather) {
    const std::size_t first = findings.distant.size();
    gather();
    for (ContactPoint& contact : std::span(findings.distant).subspan(first)) contact = contact.reversed();
}

void gather_meshes(Midphase& a, Midphase& b, bool are_fine, const SearchLimits& limits, Findings& findings) {
    thread_local std::vector<NearTriangle> of_a, of_b;
    of_a.clear();
    of_b.clear();
    as_second(findings, [&] { b.find_triangles(false, of_b); });
    a.find_triangles(false, of_a);
    if (findings.is_deep) return;
    find_partners(of_a, of_b, are_fine, limits);
    const auto add = [&](Midphase& midphase, std::span<const NearTriangle> triangles) {
        for (const NearTriangle& triangle : triangles) {
            if (triangle.has_partner) midphase.add_features(triangle);
            if (are_fine && !(triangle.has_partner && triangle.is_small))
                midphase.add_distant_corners(triangle);
        }
    };
    add(a, of_a);
    as_second(findings, [&] { add(b, of_b); });
}

void gather_part(const PlacedPart& placed, Midphase& midphase, bool only_corners) {
    if (!placed.part().mesh) {
        midphase.gather_boundary();
        return;
    }
    thread_local std::vector<NearTriangle> triangles;
    triangles.clear();
    midphase.find_triangles(only_corners, triangles);
    for (const NearTriangle& triangle : triangles) midphase.add_features(triangle);
}

}  // namespace

void gather_features(const PlacedPart& a, const PlacedPart& b, const SearchLimits& limits,
                     std::vector<Feature>& of_a, std::vector<Feature>& of_b, Findings& findings) {
    Midphase first(a, b, limits, of_a, findings), second(b, a, limits, of_b, findings);
    const bool is_a_fine = is_fine(a.part()), is_b_fine = is_fine(b.part());
    if (a.part().mesh && b.part().mesh && is_a_fine == is_b_fine) {
        gather_meshes(first, second, is_a_fine, limits, findings);
    } else if (is_a_fine ||
               !b.part().mesh) {  // the simpler part goes first, and tells what is needed of the other
        gather_part(b, second, false);
        gather_part(a, first, meet_only_corners(of_b));
    } else {
        gather_part(a, first, false);
        gather_part(b, second, meet_only_corners(of_a));
    }
}

}  // namespace sim::collision
