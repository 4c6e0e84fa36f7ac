// Whole numbers that closed lines keep for as long as none passes through another, or through itself.
#pragma once

#include <cmath>

#include "rods.hpp"

namespace sim::test {

/// Where a segment is seen in front of another. A place is a segment's index and the share along it.
struct Overpass {
    double over = 0, under = 0;
    int sign = 0;
};

/// Of one closed line over another or itself, seen from a direction that no scene singles out.
inline std::vector<Overpass> overpasses(const Line& upper, const Line& lower) {
    const Vec3 view{0.2113, 0.3571, 0.9098};
    std::vector<Overpass> found;
    for (std::size_t own = 0; own < upper.size(); ++own) {
        for (std::size_t theirs = 0; theirs < lower.size(); ++theirs) {
            const Vec3 &a = upper[own], &b = upper[(own + 1) % upper.size()], &c = lower[theirs],
                       &d = lower[(theirs + 1) % lower.size()];
            const double whole = dot(cross(b - a, d - c), view);
            if (whole == 0 || a == c || a == d || b == c) continue;
            const double first = dot(cross(c - a, d - c), view) / whole,
                         second = dot(cross(c - a, b - a), view) / whole;
            if (min(first, second) >= 0 && max(first, second) < 1 &&
                dot(mix(a, b, first) - mix(c, d, second), view) > 0)
                found.push_back({static_cast<double>(own) + first, static_cast<double>(theirs) + second,
                                 whole > 0 ? 1 : -1});
        }
    }
    return found;
}

/// Leads the last node off by `out` and the first by its opposite, and joins them `aside` of there.
inline Line closed(Line line, const Vec3& out, const Vec3& aside) {
    const Vec3 first = line.front() - out, last = line.back() + out;
    line.insert(line.end(), {last, last + aside, first + aside, first});
    return line;
}

inline int linking_number(const Line& one, const Line& other) {
    int sum = 0;
    for (const Overpass& overpass : overpasses(one, other)) sum += overpass.sign;
    return sum;
}

/// In turns, by Gauss's integral: the sum of the solid angles under which each two segments are seen to
/// cross.
inline double writhe(const Line& loop) {
    const auto solid_angle = [](const Vec3& a, const Vec3& b, const Vec3& c) {
        return 2 * std::atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
    };
    double sum = 0;
    for (std::size_t own = 0; own < loop.size(); ++own) {
        for (std::size_t theirs = own + 2; theirs < loop.size() - (own == 0 ? 1 : 0); ++theirs) {
            const Vec3 &a = loop[own], &b = loop[own + 1], &c = loop[theirs],
                       &d = loop[(theirs + 1) % loop.size()];
            const Vec3 first = normalized(c - a), last = normalized(d - b);
            sum += solid_angle(first, normalized(c - b), last) + solid_angle(first, last, normalized(d - a));
        }
    }
    return sum / (2 * pi);
}

/// Alexander's polynomial at −1, without its sign: 1 for a plain loop, and 3 for an overhand knot.
inline long knot_determinant(const Line& loop) {
    std::vector<Overpass> all = overpasses(loop, loop);
    std::ranges::sort(all, {}, &Overpass::under);
    // Arc k ends under the kth overpass.
    const std::size_t size = all.size();
    std::vector rows(size, std::vector<double>(size));
    for (std::size_t row = 0; row < size; ++row) {
        rows[row]
            [(std::ranges::lower_bound(all, all[row].over, {}, &Overpass::under) - all.begin()) % size] += 2;
        rows[row][row] -= 1;
        rows[row][(row + 1) % size] -= 1;
    }
    double minor = 1;
    for (std::size_t pivot = 1; pivot < size && minor != 0; ++pivot) {
        std::swap(rows[pivot], *std::ranges::max_element(std::span(rows).subspan(pivot), {},
                                                         [&](const auto& row) { return abs(row[pivot]); }));
        minor *= rows[pivot][pivot];
        for (std::size_t row = pivot + 1; row < size && minor != 0; ++row) {
            const double factor = rows[row][pivot] / rows[pivot][pivot];
            for (std::size_t column = pivot; column < size; ++column)
                rows[row][column] -= factor * rows[pivot][column];
        }
    }
    return std::lround(abs(minor));
}

}  // namespace sim::test
