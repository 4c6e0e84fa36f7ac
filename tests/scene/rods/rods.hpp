// Scenes with rods, and what their tests measure.
#pragma once

#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

#include "support/cloth_laws.hpp"
#include "support/scene_text.hpp"

namespace sim::test {

using Line = std::vector<Vec3>;

/// A track from nothing at the start to a value.
template <class Value>
std::string eased_to(const Value& value, double seconds) {
    return filled("{keys: [{time: 0, value: #}, {time: #, value: #}], interpolation: smooth}", Value{},
                  seconds, value);
}

/// Points of a curve at `segments` equal steps of its parameter.
template <class Curve>
Line sampled(int segments, double from, double to, const Curve& curve) {
    Line line;
    for (int node = 0; node <= segments; ++node) line.push_back(curve(mix(from, to, 1.0 * node / segments)));
    return line;
}

/// A round section of a material, with the stiffnesses that beam theory gives it.
struct Wire {
    double radius = 0.005, modulus = 1e10, density = 1000, poisson = 0.3;

    double area() const { return pi * radius * radius; }
    double line_density() const { return density * area(); }
    double weight() const { return line_density() * g; }  ///< N/m
    double stretching() const { return modulus * area(); }
    double bending() const { return modulus * pi * square(square(radius)) / 4; }
    double twisting() const { return modulus / (2 + 2 * poisson) * pi * square(square(radius)) / 2; }
};

inline std::string scene_text(const Wire& wire) {
    return filled("type: rod, radius: #, material: {youngs_modulus: #, density: #, poisson_ratio: #}",
                  wire.radius, wire.modulus, wire.density, wire.poisson);
}

inline const std::string weightless = "gravity: [0, 0, 0],";

/// The rod "it" among other objects.
inline Scene rod_scene(const Wire& wire, const std::string& keys, const std::string& world = "",
                       const std::string& others = "") {
    const std::string text = filled("{# objects: {it: {#, #}, #}}", world, wire, keys, others);
    UNSCOPED_INFO(text.substr(0, 1500));
    return Scene(text);
}

inline Line nodes_of(const Scene& scene, const std::string& name = "it") {
    return scene.object(name).mesh().vertices;
}

inline Vec3 momentum_of(const Scene& scene, const std::string& name) {
    return {scene.statistic(name, "momentum_x"), scene.statistic(name, "momentum_y"),
            scene.statistic(name, "momentum_z")};
}

/// A signal of one value in each frame.
struct Swing {
    double period = 0;                     ///< s, between its passes through the middle of its range
    double first_size = 0, last_size = 0;  ///< half its range over the first period, and over the last
};

template <class Signal>
Swing swing_of(Scene& scene, int frames, const Signal& signal) {
    std::vector<double> values{signal()}, passes;
    for (int frame = 1; frame <= frames; ++frame) {
        scene.run_to(frame);
        values.push_back(signal());
    }
    const auto [low, high] = std::ranges::minmax(values);
    for (std::size_t frame = 2; frame < values.size(); ++frame) {
        const double before = values[frame - 1] - (low + high) / 2, after = values[frame] - (low + high) / 2;
        if (before < 0 && after >= 0) passes.push_back(static_cast<double>(frame) - after / (after - before));
    }
    REQUIRE(passes.size() >= 2);
    const double period = (passes.back() - passes.front()) / static_cast<double>(passes.size() - 1);
    const auto size_of = [](std::span<const double> some) {
        return (std::ranges::max(some) - std::ranges::min(some)) / 2;
    };
    const auto count = static_cast<std::size_t>(period) + 2;
    return {period * scene.world().time() / frames, size_of(std::span(values).first(count)),
            size_of(std::span(values).last(count))};
}

/// The least distance between two centre lines. Of a line with itself, `apart` segments are left between.
inline double least_distance(const Line& one, const Line& other, std::size_t apart = 0) {
    double least = infinity;
    for (std::size_t own = 0; own + 1 < one.size(); ++own) {
        for (std::size_t theirs = apart > 0 ? own + apart + 1 : 0; theirs + 1 < other.size(); ++theirs) {
            const Vec3 &a = one[own], &b = one[own + 1], &c = other[theirs], &d = other[theirs + 1];
            const auto [first, second] = closest_between_segments(a, b, c, d);
            least = min(least, distance(mix(a, b, first), mix(c, d, second)));
        }
    }
    return least;
}

/// m. A segment is a chord, which the solver lets dip so far into a smooth solid.
inline constexpr double allowed_dip = 3e-4;

/// The times that the centre line passes through a triangle.
inline int passes_through(const Line& line, const formats::FrameMesh& mesh) {
    int count = 0;
    for (std::uint32_t triangle = 0; triangle < mesh.faces->triangles.size(); ++triangle) {
        const auto [a, b, c] = corners_of(mesh, triangle);
        for (std::size_t node = 0; node + 1 < line.size(); ++node)
            count += segment_crosses_triangle(line[node], line[node + 1], a, b, c) ? 1 : 0;
    }
    return count;
}

}  // namespace sim::test
