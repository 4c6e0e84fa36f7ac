#include "kernels/morph/solid/slivers.hpp"

#include <algorithm>

#include "kernels/geometry/shapes/extent.hpp"

namespace sim::morph {
namespace {

class SliverRemover {
public:
    explicit SliverRemover(Mesh& mesh)
        : mesh_(mesh),
          tolerance_(1e-7 * length(bounds_of(mesh.vertices).size())),
          fans_(mesh.vertices.size()),
          merged_(mesh.vertices.size()) {
        for (std::uint32_t index = 0; index < mesh.triangles.size(); ++index) {
            for (const std::uint32_t vertex : mesh.triangles[index]) fans_[vertex].push_back(index);
        }
    }

    /// Returns whether anything has changed.
    bool collapse_short_edges() {
        bool changed = false;
        for (const Triangle& triangle : mesh_.triangles) {
            for (int k = 0; k < 3 && triangle[0] != no_index; ++k) {
                const std::uint32_t a = triangle[k], b = triangle[(k + 1) % 3];
                changed |= apart(a, b) < tolerance_ && collapse(min(a, b), max(a, b));
            }
        }
        return changed;
    }

    /// The same.
    bool flip_slivers() {
        bool changed = false;
        for (std::uint32_t index = 0; index < mesh_.triangles.size(); ++index) {
            if (mesh_.triangles[index][0] == no_index) continue;
            const auto [a, b, c] = with_longest_edge_first(mesh_.triangles[index]);
            changed |= is_sliver(a, b, c) && flip(index, a, b, c);
        }
        return changed;
    }

    Grouping finish() {
        Grouping groups = merged_.groups();
        std::erase_if(mesh_.triangles, [](const Triangle& triangle) { return triangle[0] == no_index; });
        mesh_.triangles = welded_triangles(mesh_.triangles, groups);
        for (std::size_t i = 0; i < groups.count(); ++i)
            mesh_.vertices[i] = mesh_.vertices[groups.first_of[i]];
        mesh_.vertices.resize(groups.count());
        return groups;
    }

private:
    double apart(std::uint32_t a, std::uint32_t b) const {
        return distance(mesh_.vertices[a], mesh_.vertices[b]);
    }

    Triangle with_longest_edge_first(const Triangle& triangle) const {
        const auto [a, b, c] = triangle;
        const int longest = largest_axis({apart(a, b), apart(b, c), apart(c, a)});
        return {triangle[longest], triangle[(longest + 1) % 3], triangle[(longest + 2) % 3]};
    }

    /// The edge from `a` to `b` is the longest.
    bool is_sliver(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
        const std::vector<Vec3>& at = mesh_.vertices;
        return length(cross(at[b] - at[a], at[c] - at[a])) <= tolerance_ * apart(a, b);
    }

    /// The triangle's corner that is `steps` on from `vertex`.
    std::uint32_t corner_after(std::uint32_t triangle, std::uint32_t vertex, int steps = 1) const {
        const Triangle& corners = mesh_.triangles[triangle];
        return corners[(std::ranges::find(corners, vertex) - corners.begin() + steps) % 3];
    }

    /// The one that runs along the edge from `a` to `b`, or no_index.
    std::uint32_t triangle_along(std::uint32_t a, std::uint32_t b) const {
        const bool from_a = fans_[a].size() <= fans_[b].size();
        for (const std::uint32_t triangle : fans_[from_a ? a : b]) {
            if (from_a ? corner_after(triangle, a) == b : corner_after(triangle, b, 2) == a) return triangle;
        }
        return no_index;
    }

    void replace(std::uint32_t triangle, const Triangle& corners) {
        for (const std::uint32_t vertex : mesh_.triangles[triangle]) std::erase(fans_[vertex], triangle);
        mesh_.triangles[triangle] = corners;
        if (corners[0] == no_index) return;
        for (const std::uint32_t vertex : corners) fans_[vertex].push_back(triangle);
    }

    /// Refuses where the two have a third neighbour in common, which would pinch the surface.
    bool collapse(std::uint32_t kept, std::uint32_t gone) {
        const auto is_shared = [&](std::uint32_t triangle) {
            const std::uint32_t neighbor = corner_after(triangle, gone);
            return neighbor != kept && triangle_along(kept, neighbor) != no_index;
        };
        if (std::ranges::count_if(fans_[gone], is_shared) != 2) return false;
        if (fans_[gone].size() == 3 && fans_[kept].size() == 3) return false;  // a tetrahedron
        for (const std::uint32_t triangle : std::vector(fans_[gone])) {
            Triangle corners = mesh_.triangles[triangle];
            const bool vanishes = std::ranges::count(corners, kept) > 0;
            std::ranges::replace(corners, gone, kept);
            replace(triangle, vanishes ? Triangle{no_index, no_index, no_index} : corners);
        }
        merged_.join(kept, gone);
        return true;
    }

    /// `c` lies on the edge from `a` to `b`, so the triangle beyond that edge is split at it. Each flip gives
    /// fewer slivers or a shorter edge, so they come to an end.
    bool flip(std::uint32_t sliver, std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        const std::uint32_t beyond = triangle_along(b, a);
        if (beyond == no_index) return false;
        const std::uint32_t d = corner_after(beyond, a);
        if (d == c || triangle_along(c, d) != no_index) return false;
        const auto [p, q, r] = with_longest_edge_first({b, a, d});
        if (is_sliver(p, q, r) && r != d) return false;  // its own longest edge goes first
        replace(sliver, {a, d, c});
        replace(beyond, {d, b, c});
        return true;
    }

    Mesh& mesh_;
    double tolerance_;                              ///< m
    std::vector<std::vector<std::uint32_t>> fans_;  ///< the triangles at each vertex
    DisjointSets merged_;
};

}  // namespace

Grouping remove_slivers(Mesh& mesh) {
    constexpr int most_sweeps = 100;  // a sliver that is left does no harm to the surface
    SliverRemover remover(mesh);
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
        if (!remover.collapse_short_edges() && !remover.flip_slivers()) break;
    }
    return remover.finish();
}

}  // namespace sim::morph
