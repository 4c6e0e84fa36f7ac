// Each part's tree is searched in the distance field of the other.
#include "kernels/rigid/collision/findings.hpp"

namespace sim::rigid {
namespace {

// Lengths, as shares of the smaller body's size.
/// Two fine meshes are paired feature by feature within this gap.
constexpr double exact_share = 0.012;
/// The largest cells of a distance grid that are of use, and the largest clusters of triangles that act as
/// one.
constexpr double coarsest_cell_share = 0.15, cluster_share = 0.3;
/// Only a triangle smaller than this is taken to lie in a field that is flat.
constexpr double small_triangle_share = 0.08;

/// A mesh of fewer triangles costs less to pair whole than to prune by another mesh's distance.
constexpr std::size_t fewest_fine_triangles = 200;

bool is_fine(const Part& part) {
    return part.mesh && part.mesh->surface().triangles().size() >= fewest_fine_triangles;
}

class Gatherer {
public:
    Gatherer(const PlacedPart& own, const PlacedPart& other, const Limits& limits,
             std::vector<Feature>& features, Findings& findings)
        : own_(own), other_(other), limits_(limits), features_(features), findings_(findings) {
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

    void gather() {
        if (const MeshFeatures* mesh = own_.part().mesh.get()) {
            const MeshSurface& surface = mesh->surface();
            if (surface.triangles().empty()) return;
            test_point(own_.placed(surface.corners(0)[0]));
            descend(*mesh, surface.bvh().nodes().front());
            return;
        }
        const Boundary& boundary = *own_.part().boundary;
        for (const Vec3& point : boundary.inner_points) test_point(own_.placed(point));
        boundary.tree.traverse([&](const Bounds& bounds) { return may_reach(bounds); },
                               [&](std::uint32_t index) { try_feature(boundary.features[index]); });
    }

private:
    bool may_reach(const Bounds& bounds) const {
        return bounds.overlaps(region_) && bounds.squared_distance_to(other_center_) <= square(other_reach_);
    }

    /// The other's distance less any error, at a point in the pair's axes.
    SurfaceDistance field_at(const Vec3& point, double reach) const {
        if (grid_ == nullptr) return other_.distance_to(point, reach);
        const SurfaceDistance rough = grid_->estimate(other_.own_point(point));
        return {rough.distance - grid_error_, other_.turned(rough.normal)};
    }

    bool is_too_deep(double least_distance) const {
        return least_distance + 4 * grid_error_ < -limits_.depth;
    }

    void note_witness(const Vec3& point, double distance) {
        if (distance < -limits_.rounding) findings_.witnesses.push_back(point);
        if (distance < -limits_.depth) findings_.is_deep = true;
    }

    void test_point(const Vec3& point) {
        if (!other_.part().solid->bounds().contains(other_.own_point(point))) return;
        if (grid_ == nullptr || field_at(point, 0).distance < 0)
            note_witness(point, other_.distance_to(point, 0).distance);
    }

    /// Whether the other's ball is out of range of a feature that is not yet placed.
    bool is_clear_of_ball(const Feature& feature) const {
        if (squared_length(feature.center - other_center_) > square(feature.extent + other_reach_))
            return true;
        if (feature.core == Core::curve) return false;
        const double away = feature.distance_to(other_center_).distance;
        return away > other_reach_ || away < -other_.extent() - limits_.depth;
    }

    void try_feature(const Feature& unplaced) {
        if (is_clear_of_ball(unplaced)) return;
        if (has_field_ && grid_ == nullptr) {
            const Vec3 center = own_.placed(unplaced.center);
            const SurfaceDistance at = other_.distance_to(center, infinity);
            if (unplaced.role == Feature::Role::corner) note_witness(center, at.distance);
            const double bulk = other_.part().is_convex() ? bulk_along(unplaced, at.normal) : unplaced.extent;
            if (at.distance - bulk > limits_.range) return;
        }
        own_.place(features_.emplace_back(unplaced));
    }

    /// How far a feature reaches from its centre along a direction, or farther.
    double bulk_along(const Feature& unplaced, const Vec3& direction) const {
        const bool is_disc = unplaced.core == Core::curve && own_.rim_of(unplaced).is_closed;
        if (unplaced.role != Feature::Role::ridge && !is_disc) return unplaced.extent;
        const double cosine = dot(own_.turned(unplaced.axis), direction);
        if (is_disc) return unplaced.extent * sqrt(max(0.0, 1 - square(cosine)));
        return (unplaced.extent - unplaced.radius) * abs(cosine) + unplaced.radius;
    }

    void descend(const MeshFeatures& mesh, const Bvh::Node& node) {
        if (findings_.is_deep || !may_reach(node.bounds)) return;
        if (has_field_) {
            const double radius = length(node.bounds.size()) / 2;
            const SurfaceDistance at = field_at(own_.placed(node.bounds.center()), radius + limits_.range);
            const double bulk = other_.part().is_convex()
                                    ? dot(node.bounds.size(), abs(own_.own_direction(at.normal))) / 2
                                    : radius;
            if (at.distance - bulk > limits_.range) return;
            if (at.distance - bulk > exact_range_ && radius < cluster_share * limits_.size) {
                add_foremost(mesh, node, own_.own_direction(at.normal));
                return;
            }
        }
        const Bvh& tree = mesh.surface().bvh();
        if (node.count == 0) {
            descend(mesh, tree.nodes()[node.first]);
            descend(mesh, tree.nodes()[node.first + 1]);
        }
        for (const std::uint32_t triangle : tree.items().subspan(node.count > 0 ? node.first : 0, node.count))
            try_triangle(mesh, triangle);
    }

    void try_triangle(const MeshFeatures& mesh, std::uint32_t triangle) {
        const auto [a, b, c] = mesh.surface().corners(triangle);
        if (!may_reach({min(a, min(b, c)), max(a, max(b, c))})) return;
        if (has_field_) {
            const Vec3 center = (a + b + c) * (1.0 / 3);
            const double radius = sqrt(
                max(squared_length(a - center), max(squared_length(b - center), squared_length(c - center))));
            const SurfaceDistance at = field_at(own_.placed(center), radius + limits_.range);
            if (is_too_deep(at.distance)) test_point(own_.placed(center));
            const Vec3 up = own_.own_direction(at.normal);
            const bool is_small = radius < small_triangle_share * limits_.size;
            const bool is_flat = other_.part().is_convex() || (grid_ != nullptr && is_small);
            const double least =
                at.distance +
                (is_flat ? min(dot(a - center, up), min(dot(b - center, up), dot(c - center, up))) : -radius);
            if (least > limits_.range) return;
            if (least > exact_range_ && is_small) {
                for (std::size_t k = 0; k < 3; ++k) {
                    if (mesh.owns_corner(triangle, k))
                        add_distant(mesh, mesh.surface().triangles()[triangle][k], up);
                }
                return;
            }
        }
        const std::size_t first = features_.size();
        mesh.add_features(triangle, features_);
        std::size_t kept = first;
        for (std::size_t index = first; index < features_.size(); ++index) {
            if (is_clear_of_ball(features_[index])) continue;
            if (kept != index) features_[kept] = features_[index];
            own_.place(features_[kept++]);
        }
        features_.resize(kept);
    }

    /// Lets one vertex stand for a small cluster that is not near yet: about the lowest along `up`.
    void add_foremost(const MeshFeatures& mesh, const Bvh::Node& cluster, const Vec3& up) {
        const MeshSurface& surface = mesh.surface();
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
                if (height >= least || !mesh.is_corner(vertex)) continue;
                least = height;
                lowest = vertex;
            }
        }
        if (lowest != no_index) add_distant(mesh, lowest, up);
    }

    void add_distant(const MeshFeatures& mesh, std::uint32_t vertex, const Vec3& up) {
        // The direction is only roughly known.
        if (mesh.lean(vertex, -up, 2 * widest_lean) == infinity) return;
        const Vec3 point = own_.placed(mesh.surface().vertices()[vertex]);
        const SurfaceDistance at = field_at(point, 2 * limits_.range);
        const Vec3 normal = normalized(at.normal);
        if (at.distance > 2 * limits_.range ||
            mesh.lean(vertex, own_.own_direction(-normal), 2 * widest_lean) == infinity)
            return;
        // Something beside the vertex may be nearer.
        findings_.distant.push_back(
            {point, normal, exact_range_ + 0.8 * max(0.0, at.distance - exact_range_)});
    }

    const PlacedPart &own_, &other_;
    const Limits& limits_;
    std::vector<Feature>& features_;
    Findings& findings_;
    const DistanceGrid* grid_ = nullptr;
    double grid_error_ = 0;
    bool has_field_ = false;  ///< whether the other's distance is worth asking for
    double exact_range_ = infinity;
    // Where the other is, in this part's own axes.
    Vec3 other_center_;
    double other_reach_ = 0;
    Bounds region_;
};

}  // namespace

void gather_features(const PlacedPart& own, const PlacedPart& other, const Limits& limits,
                     std::vector<Feature>& features, Findings& findings) {
    Gatherer(own, other, limits, features, findings).gather();
}

}  // namespace sim::rigid
