// Seen from an apex in the tetrahedron, a point is in the solid if the apex is, unless a facet of the surface
// lies between them. So a part's moments are those of the whole tetrahedron, if it has the apex, and of the
// shadows of its facets: added for one that faces the apex, and taken away for one that does not. That is
// exact, however thin the part.
#include "kernels/soft/cutting.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/shapes/mass.hpp"

namespace sim::soft {
namespace {

constexpr std::array<Vec3, 4> regular_corners{{{1, 1, 1}, {1, -1, -1}, {-1, -1, 1}, {-1, 1, -1}}};
constexpr double regular_volume = 8.0 / 3, regular_variance = 0.2;

/// Near the middle, but on no plane that a designer would draw.
constexpr Barycentric apex_shares{0.2431871, 0.2617293, 0.2379457, 0.2571379};

/// Each region is spread by at least this share of a whole tetrahedron's variance. A flat one would leave its
/// element free to flap across it.
constexpr double least_spread = 0.005;
/// Shares of a tetrahedron below this are lost in the rounding of the shadows.
constexpr double least_share = 1e-9;
/// The search for parts costs the square of the patches. With more than this, the tetrahedron is one part.
constexpr std::size_t most_patches = 12;

Vec3 regular_point(const Barycentric& at) {
    Vec3 sum;
    for (int corner = 0; corner < 4; ++corner) sum += regular_corners[corner] * at[corner];
    return sum;
}

double share_of_corner(int corner, const Vec3& point) {
    return (1 + dot(regular_corners[corner], point)) / 4;
}

Barycentric shares_at(const Vec3& point) {
    return {share_of_corner(0, point), share_of_corner(1, point), share_of_corner(2, point),
            share_of_corner(3, point)};
}

/// A convex polygon. Each corner tells where the side that starts at it lies: on side 0, 1 or 2 of its
/// triangle, or on face 0 to 3 of the tetrahedron, counted on from `first_face`.
class Outline {
public:
    static constexpr int first_face = 3;
    struct Corner {
        Vec3 point;
        int side = 0;
    };

    void add(const Corner& corner) {
        if (count_ < corners_.size()) corners_[count_++] = corner;
    }
    std::span<const Corner> corners() const { return std::span(corners_).first(count_); }

    /// Keeps what has a positive height. The new side is marked as `side`.
    template <class Height>
    Outline clipped(const Height& height, int side) const {
        Outline kept;
        for (std::size_t index = 0; index < count_; ++index) {
            const Corner &from = corners_[index], &to = corners_[(index + 1) % count_];
            const double before = height(from.point), after = height(to.point);
            if (before > 0) kept.add(from);
            if ((before > 0) != (after > 0))
                kept.add(
                    {mix(from.point, to.point, before / (before - after)), before > 0 ? side : from.side});
        }
        return kept;
    }

    Vec3 middle() const {
        Vec3 sum;
        for (const Corner& corner : corners()) sum += corner.point;
        return sum / static_cast<double>(count_);
    }

    template <class Visit>
    void for_each_triangle(const Visit& visit) const {
        for (std::size_t last = 2; last < count_; ++last)
            visit(corners_[0].point, corners_[last - 1].point, corners_[last].point);
    }

private:
    std::array<Corner, 12> corners_;
    std::size_t count_ = 0;
};

struct Piece {
    Outline outline;
    Vec3 normal;  ///< out of the solid, as long as twice its triangle's area
    double area = 0;
};

Moments shadow_of(const Outline& outline) {
    const Vec3 apex = regular_point(apex_shares);
    Moments shadow;
    for (int face = 0; face < 4; ++face) {
        const auto nearness = [](int corner, const Vec3& at) {
            return share_of_corner(corner, at) / apex_shares[corner];
        };
        Outline before_face = outline;
        for (int other = 0; other < 4; ++other) {
            if (other == face) continue;
            before_face = before_face.clipped(
                [&](const Vec3& at) { return nearness(other, at) - nearness(face, at); }, 0);
        }
        const auto cast = [&](const Vec3& at) { return apex + (at - apex) / (1 - nearness(face, at)); };
        before_face.for_each_triangle([&](const Vec3& a, const Vec3& b, const Vec3& c) {
            shadow.add_tetrahedron({apex, a, b, c});
            shadow.add_tetrahedron({apex, cast(a), cast(c), cast(b)});
        });
    }
    return shadow;
}

class Cutter {
public:
    Cutter(const Tetrahedron& tetrahedron, const Mesh& surface, const MeshEdges& edges)
        : tetrahedron_(tetrahedron), surface_(surface), edges_(edges) {}

    void add_triangle(std::uint32_t triangle) {
        // A tetrahedron that is wound against the regular one mirrors the triangle.
        const bool is_mirrored = tetrahedron_.signed_volume() < 0;
        Outline outline;
        for (int k = 0; k < 3; ++k) {
            const Vec3& vertex = surface_.vertices[surface_.triangles[triangle][is_mirrored ? 2 - k : k]];
            outline.add({regular_point(tetrahedron_.shares_of(vertex)), is_mirrored ? (4 - k) % 3 : k});
        }
        const std::span corners = outline.corners();
        const Vec3 normal = cross(corners[1].point - corners[0].point, corners[2].point - corners[0].point);
        for (int face = 0; face < 4; ++face)
            outline = outline.clipped([&](const Vec3& at) { return share_of_corner(face, at); },
                                      Outline::first_face + face);
        if (outline.corners().size() < 3) return;

        Cut::Facet& facet = cut_.facets.emplace_back(Cut::Facet{triangle});
        for (const auto& [point, side] : outline.corners()) {
            if (side >= Outline::first_face) {
                facet.faces |= 1U << (side - Outline::first_face);
            } else {
                on_edges_.emplace_back(edges_.of_triangle[triangle][side], pieces_.size());
            }
        }
        Piece& piece = pieces_.emplace_back(Piece{outline, normal});
        outline.for_each_triangle(
            [&](const Vec3& a, const Vec3& b, const Vec3& c) { piece.area += length(cross(b - a, c - a)); });
    }

    Cut finish() && {
        if (pieces_.empty()) return {};
        const Grouping parts = find_parts();
        for (std::size_t piece = 0; piece < pieces_.size(); ++piece)
            cut_.facets[piece].part = parts.group_of[piece];
        // A surface that passes through itself has no clear parts.
        if (!weigh_parts(parts.count())) {
            for (Cut::Facet& facet : cut_.facets) facet.part = 0;
            weigh_parts(1);
        }
        for (int face = 0; face < 4; ++face) {
            Barycentric at = apex_shares;
            at[(face + 1) % 4] += std::exchange(at[face], 0) / 2;
            at[(face + 2) % 4] += apex_shares[face] / 2;
            cut_.part_at_face[face] = part_at(regular_point(at));
        }
        for (std::size_t piece = 0; piece < pieces_.size(); ++piece) keep_in_range(piece);
        return std::move(cut_);
    }

private:
    using Crossings = std::vector<std::pair<double, std::uint32_t>>;

    /// The pieces that lie between a point and the middle of the piece `last`, and then that one.
    Crossings crossings_to(const Vec3& from, std::uint32_t last, std::uint32_t ignored = no_index) const {
        const Vec3 to = pieces_[last].outline.middle();
        Crossings crossings{{2, last}};
        for (std::uint32_t piece = 0; piece < pieces_.size(); ++piece) {
            if (piece == last || piece == ignored) continue;
            pieces_[piece].outline.for_each_triangle([&](const Vec3& a, const Vec3& b, const Vec3& c) {
                if (const auto crossing = segment_crosses_triangle(from, to, a, b, c))
                    crossings.emplace_back(crossing->fraction, piece);
            });
        }
        std::ranges::sort(crossings);
        return crossings;
    }

    std::uint32_t part_at(const Vec3& point) const {
        const auto largest =
            static_cast<std::uint32_t>(std::ranges::max_element(pieces_, {}, &Piece::area) - pieces_.begin());
        const std::uint32_t first = crossings_to(point, largest).front().second;
        const bool is_behind = dot(pieces_[first].outline.middle() - point, pieces_[first].normal) > 0;
        return is_behind ? cut_.facets[first].part : no_index;
    }

    /// Pieces that share an edge make a *patch*. A line from one patch to another goes through every region
    /// between them, and the patches at which it enters and leaves the solid bound the same part.
    Grouping find_parts() {
        DisjointSets sets(pieces_.size());
        std::ranges::sort(on_edges_);
        for (std::size_t index = 1; index < on_edges_.size(); ++index) {
            if (on_edges_[index].first == on_edges_[index - 1].first)
                sets.join(on_edges_[index].second, on_edges_[index - 1].second);
        }
        const Grouping patches = sets.groups();
        if (patches.count() > most_patches) return {std::vector<std::uint32_t>(pieces_.size()), {0}};
        std::vector<std::uint32_t> largest = patches.first_of;
        for (std::uint32_t piece = 0; piece < pieces_.size(); ++piece) {
            std::uint32_t& best = largest[patches.group_of[piece]];
            if (pieces_[piece].area > pieces_[best].area) best = piece;
        }
        for (std::size_t patch = 0; patch < largest.size(); ++patch) {
            for (std::size_t other = 0; other < patch; ++other)
                join_along(largest[patch], largest[other], sets);
        }
        return sets.groups();
    }

    void join_along(std::uint32_t first, std::uint32_t last, DisjointSets& sets) const {
        const Vec3 from = pieces_[first].outline.middle(), way = pieces_[last].outline.middle() - from;
        std::uint32_t before = first;
        for (const auto& [fraction, piece] : crossings_to(from, last, first)) {
            if (dot(pieces_[before].normal, way) <= 0 || dot(pieces_[piece].normal, way) >= 0)
                sets.join(before, piece);
            before = piece;
        }
    }

    /// Returns whether the volumes are possible.
    bool weigh_parts(std::size_t count) {
        cut_.parts.assign(count, {});
        for (std::size_t piece = 0; piece < pieces_.size(); ++piece)
            cut_.parts[cut_.facets[piece].part].add(shadow_of(pieces_[piece].outline), 1);
        if (const std::uint32_t part = part_at(regular_point(apex_shares)); part != no_index)
            cut_.parts[part].add(Moments::whole(), 1);
        double total = 0;
        for (const Moments& part : cut_.parts) total += part.share() > -least_share ? part.share() : infinity;
        return total < 1 + least_share;
    }

    /// Where the surface overlaps itself the solid counts once, and a speck counts as a point.
    void keep_in_range(std::size_t piece) {
        Moments& part = cut_.parts[cut_.facets[piece].part];
        if (part.share() < -least_share) part.add(Moments::whole(), 1);
        if (part.share() > 1) part = Moments::whole();
        if (part.share() >= least_share) return;
        part = {};
        part.add_point(shares_at(pieces_[piece].outline.middle()), least_share);
    }

    const Tetrahedron& tetrahedron_;
    const Mesh& surface_;
    const MeshEdges& edges_;
    std::vector<Piece> pieces_;                                      ///< one for each facet
    std::vector<std::pair<std::uint32_t, std::uint32_t>> on_edges_;  ///< an edge of the surface, and a piece
    Cut cut_;
};

}  // namespace

Moments Moments::whole() {
    Moments moments;
    moments.share_ = 1;
    moments.second_ = Mat3::identity() * regular_variance;
    return moments;
}

Barycentric Moments::centroid() const { return shares_at(first_ / share_); }

void Moments::add_point(const Barycentric& at, double share) {
    const Vec3 point = regular_point(at);
    share_ += share;
    first_ += point * share;
    second_ += outer(point, point) * share;
}

void Moments::add_tetrahedron(const std::array<Vec3, 4>& corners) {
    const auto& [a, b, c, d] = corners;
    const double share = determinant(Mat3{b - a, c - a, d - a}) / (6 * regular_volume);
    const Vec3 sum = a + b + c + d;
    share_ += share;
    first_ += sum * (share / 4);
    second_ += (outer(a, a) + outer(b, b) + outer(c, c) + outer(d, d) + outer(sum, sum)) * (share / 20);
}

void Moments::add(const Moments& other, double factor) {
    share_ += other.share_ * factor;
    first_ += other.first_ * factor;
    second_ += other.second_ * factor;
}

// The regular corners have a mean of 0 and a covariance of 1, so the root of a covariance takes them to such
// points.
std::array<Barycentric, points_in_element> Moments::points() const {
    const Vec3 mean = first_ / share_;
    const auto [variances, axes] = principal_axes(second_ * (1 / share_) - outer(mean, mean));
    Vec3 deviations;
    for (int axis = 0; axis < 3; ++axis)
        deviations[axis] = sqrt(max(variances[axis], least_spread * regular_variance));
    std::array<Barycentric, points_in_element> points{};
    for (int point = 0; point < points_in_element; ++point) {
        const Vec3 at =
            mean + rotate(axes, scaled(deviations, rotate(inverse(axes), regular_corners[point])));
        points[point] = shares_at(at);
    }
    return points;
}

Cut cut(const Tetrahedron& tetrahedron, const Mesh& surface, const MeshEdges& edges,
        std::span<const std::uint32_t> triangles) {
    Cutter cutter(tetrahedron, surface, edges);
    for (const std::uint32_t triangle : triangles) cutter.add_triangle(triangle);
    return std::move(cutter).finish();
}

}  // namespace sim::soft
