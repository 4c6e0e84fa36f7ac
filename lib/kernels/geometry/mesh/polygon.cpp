#include "kernels/geometry/mesh/polygon.hpp"

#include <algorithm>

#include "kernels/geometry/search/bounds.hpp"

namespace sim {
namespace {

/// The corners not yet clipped, as a ring.
class EarClipper {
public:
    explicit EarClipper(std::span<const Vec2> polygon)
        : points_(polygon), winding_(signed_area(polygon) < 0 ? -1 : 1) {
        const auto count = static_cast<std::uint32_t>(polygon.size());
        for (std::uint32_t i = 0; i < count; ++i)
            ears_.push_back({(i + count - 1) % count, i, (i + 1) % count});
        for (std::uint32_t i = 0; i < count; ++i) {
            if (!is_convex(i)) blockers_.push_back(i);
        }
    }

    /// The first ear from `corner` on. If the polygon crosses itself there may be none.
    std::uint32_t find_ear(std::uint32_t corner) const {
        std::uint32_t candidate = corner;
        do {
            if (is_convex(candidate) && is_empty(ears_[candidate])) return candidate;
            candidate = next(candidate);
        } while (candidate != corner);
        return least_turn(corner);
    }

    Triangle clip(std::uint32_t corner) {
        const Triangle ear = ears_[corner];
        ears_[ear[0]][2] = ear[2];
        ears_[ear[2]][0] = ear[0];
        for (const std::uint32_t touched : ear) {
            if (touched == corner || is_convex(touched)) std::erase(blockers_, touched);
        }
        return ear;
    }

    std::uint32_t next(std::uint32_t corner) const { return ears_[corner][2]; }

private:
    double turn(const Vec2& a, const Vec2& b, const Vec2& c) const { return winding_ * cross(b - a, c - a); }
    double turn(std::uint32_t corner) const {
        return turn(points_[ears_[corner][0]], points_[corner], points_[next(corner)]);
    }
    bool is_convex(std::uint32_t corner) const { return turn(corner) > 0; }

    bool is_empty(const Triangle& ear) const {
        const Vec2 &a = points_[ear[0]], &b = points_[ear[1]], &c = points_[ear[2]];
        return std::ranges::none_of(blockers_, [&](std::uint32_t blocker) {
            const Vec2& p = points_[blocker];
            return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a && p != b &&
                   p != c;
        });
    }

    std::uint32_t least_turn(std::uint32_t start) const {
        std::uint32_t best = start;
        for (std::uint32_t corner = next(start); corner != start; corner = next(corner)) {
            if (abs(turn(corner)) < abs(turn(best))) best = corner;
        }
        return best;
    }

    std::span<const Vec2> points_;
    double winding_;
    std::vector<Triangle> ears_;           ///< each corner between its neighbours
    std::vector<std::uint32_t> blockers_;  ///< the corners that are not convex: only they can spoil an ear
};

}  // namespace

double signed_area(std::span<const Vec2> polygon) {
    double twice = 0;
    for (std::size_t i = 2; i < polygon.size(); ++i) {
        twice += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
    }
    return twice / 2;
}

bool contains(std::span<const Vec2> polygon, const Vec2& point) {
    bool inside = false;
    for (std::size_t i = 0, previous = polygon.size() - 1; i < polygon.size(); previous = i++) {
        Vec2 low = polygon[previous], high = polygon[i];
        if (low.y > high.y) std::swap(low, high);
        if (low.y <= point.y && point.y < high.y && cross(high - low, point - low) > 0) inside = !inside;
    }
    return inside;
}

std::vector<Triangle> triangulate(std::span<const Vec2> polygon) {
    std::vector<Triangle> triangles;
    if (polygon.size() < 3) return triangles;
    EarClipper ring(polygon);
    for (std::uint32_t corner = 1; triangles.size() + 2 < polygon.size();) {
        const Triangle ear = ring.clip(ring.find_ear(corner));
        triangles.push_back(ear);
        corner = ring.next(ear[2]);  // skipping a corner gives rings of triangles, not a fan of slivers
    }
    return triangles;
}

std::vector<Triangle> triangulate(std::span<const Vec3> polygon) {
    Vec3 normal;
    for (std::size_t i = 2; i < polygon.size(); ++i) {
        normal += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
    }
    // Dropping an axis rounds nothing, so corners that are in line stay in line.
    const int dropped = largest_axis(abs(normal));
    std::vector<Vec2> flat;
    flat.reserve(polygon.size());
    for (const Vec3& corner : polygon) flat.push_back({corner[(dropped + 1) % 3], corner[(dropped + 2) % 3]});
    return triangulate(flat);
}

}  // namespace sim
