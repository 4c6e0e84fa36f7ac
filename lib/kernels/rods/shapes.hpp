// The nodes of a rod at rest, and what can be wrong with them.
#pragma once

#include "kernels/geometry/mesh/mesh.hpp"
#include "kernels/geometry/shapes/collider.hpp"
#include "kernels/math/random.hpp"
#include "kernels/rods/rod.hpp"

namespace sim::rods {

/// What is taken if `segments` is left out.
int usual_segments(const Settings& settings);

/// Cuts the line of `points` into its segments. Throws InvalidSetting.
std::vector<Vec3> cut_line(const Settings& settings);

/// What strands are grown on.
struct Scalp {
    std::span<const Vec3> vertices;
    std::span<const Triangle> triangles;
    /// The same as a solid, if the triangles only stand for it.
    const Collider* solid = nullptr;
};

/// In growth.cpp. The nodes of all strands; those that are listed together are near each other. Throws
/// InvalidSetting.
std::vector<Vec3> grow_strands(const Settings& settings, const Scalp& scalp, const Random& random);

/// Throws InvalidSetting at `radius` if the inside of a bend would fold.
void check_bends(const Settings& settings, std::span<const Vec3> nodes);

/// Two segments that start through each other.
struct Tangle {
    std::array<const Rod*, 2> rods{};
    std::array<std::uint32_t, 2> nodes{};  ///< at which they begin
    Vec3 place;                            ///< m
};

/// In the order of the rods, at most one for each segment. Strands that are held at one place may overlap
/// there.
std::vector<Tangle> find_tangles(std::span<const Rod* const> rods);

/// The first node that starts inside the solid, or after which a segment does, and is not buried there with
/// its end.
std::optional<std::uint32_t> first_node_inside(const Rod& rod, const Collider& solid);

}  // namespace sim::rods
