// Follows two features along their straight paths to where they touch. Each advance takes them to the plane
// that was between them (Mirtich 1996), so the last plane is in the way of nothing that only passes by.
#pragma once

#include <optional>

#include "kernels/rods/contact/touch.hpp"
#include "kernels/rods/stepping/links.hpp"

namespace sim::rods {

/// The nearest points of a strand's feature and of another, at some time.
struct Nearest {
    double distance = infinity;  ///< m from the centre line
    Vec3 normal;                 ///< toward the strand
    Vec3 move;                   ///< m that its point goes against the other in the whole substep
    double along = 0;            ///< see Touch
    Vec3 there;
    bool is_interior = false;  ///< whether neither can get past the other by an end

    double closing() const { return -dot(normal, move); }
};

/// A plane that two features are kept from.
struct Parting {
    Nearest near;
    double gap = 0;  ///< m, as the substep begins
};

/// A path may be off by this share of its length, and of the distance that is wanted.
inline constexpr double stray_share = 0.2;
/// A substep is taken again if features have come nearer than they were to be by this share of that distance.
inline constexpr double deepest_share = 0.25;

/// m within which features that move so far against each other may come to touch.
inline double reach_of(double travel, const Sweep& sweep, double wanted) {
    return sweep.is_taken ? wanted + travel
                          : (1 + stray_share) * wanted + (1 + look_ahead + stray_share) * travel + sweep.fall;
}

/// `at(time)` gives the Nearest, from 0 to 1, and `near` is the first.
template <class At>
Parting plane_ahead(Nearest near, const At& at, double wanted) {
    constexpr int most_advances = 6;
    double time = 0;
    for (int advance = 0; advance < most_advances; ++advance) {
        const double gap = near.distance - wanted, next = time + gap / near.closing();
        if (!(gap > 0.02 * wanted && next > time && next < 1)) break;
        const Nearest later = at(next);
        // A segment that turns, or a solid that is not convex, may get there sooner.
        if (!(later.distance > wanted / 2 && later.distance < infinity) ||
            dot(later.normal, near.normal) <= 0)
            break;
        near = later;
        time = next;
    }
    const double gap = near.distance - wanted + near.closing() * time;
    return {near, time > 0 ? max(gap, 0.0) : gap};
}

/// Whether the features come nearer than `closest`, or pass through each other.
template <class At>
bool goes_too_deep(Nearest near, const At& at, double closest) {
    constexpr double least_advance = 1.0 / 16, longest_stride = 1.0 / 3;
    for (double time = 0; time < 1;) {
        // Up to `safe` no point can get there. Beyond, the nearest ones stand for all.
        const double gap = near.distance - closest, travel = length(near.move), safe = gap / (2 * travel);
        if (time + safe >= 1) return false;
        const double to_plane = near.closing() > 0 ? gap / near.closing() : infinity;
        time = min(1.0, time + max(least_advance, min(to_plane, max(safe, longest_stride))));
        const Nearest later = at(time);
        if (later.distance < closest) return true;
        if (near.is_interior && later.is_interior && dot(near.normal, later.normal) < -0.5) return true;
        near = later;
    }
    return false;
}

/// The plane that the sweep asks for, if any. The features may sink in by `slack` metres, if that is more
/// than is usual.
template <class At>
std::optional<Parting> plane_for(const Nearest& first, const At& at, const Sweep& sweep, double wanted,
                                 double slack = 0) {
    if (first.distance == infinity || first.normal == Vec3{}) return std::nullopt;
    if (sweep.is_taken) {
        // What is too deep already may get only a little deeper.
        const double allowed = max(deepest_share * wanted, slack);
        const double closest = min(wanted - allowed, first.distance - allowed / 8);
        return goes_too_deep(first, at, closest) ? std::optional(plane_ahead(first, at, wanted))
                                                 : std::nullopt;
    }
    const Parting plane = plane_ahead(first, at, wanted);
    const double closing = plane.near.closing(), left = plane.gap - max(closing, (1 + look_ahead) * closing);
    const double stray = stray_share * (wanted + length(plane.near.move)) + sweep.fall;
    return left < stray ? std::optional(plane) : std::nullopt;
}

}  // namespace sim::rods
