// The work of pyramid.json, pile.json and cloth_hang.json, in terms that any engine can take.
#pragma once

#include <array>
#include <chrono>
#include <cstdio>
#include <numbers>
#include <string_view>
#include <vector>

namespace peers {

constexpr float step_duration = 1.0F / 60, gravity = 9.81F, friction = 0.5F, density = 1000;
constexpr int rigid_frames = 300;

constexpr int cloth_frames = 120, cloth_substeps = 20, cloth_side = 128;
constexpr float cloth_mass = 0.2F;

using Point = std::array<float, 3>;

struct Solid {
    enum Kind { ball, box, wall } kind;
    Point center;
    Point half_size;  ///< m; a ball's radius along each axis

    float mass() const {
        const float cube = 8 * half_size[0] * half_size[1] * half_size[2] * density;
        return kind == wall ? 0 : kind == ball ? cube * std::numbers::pi_v<float> / 6 : cube;
    }
};

/// Where item `index` of a row of `count` lies, if the row's middle is at zero.
inline float in_row(int index, int count, float spacing) { return (index - (count - 1) / 2.0F) * spacing; }

inline std::vector<Solid> pyramid() {
    std::vector<Solid> solids;
    for (int layer = 0; layer < 15; ++layer) {
        const int side = 15 - layer;
        for (int place = 0; place < side * side; ++place) {
            const Point center{in_row(place / side, side, 1.02F), layer + 0.5F,
                               in_row(place % side, side, 1.02F)};
            solids.push_back({Solid::box, center, {0.5F, 0.5F, 0.5F}});
        }
    }
    return solids;
}

inline std::vector<Solid> pile() {
    constexpr int side = 16;
    std::vector<Solid> solids{{Solid::wall, {-11, 15, 0}, {0.5F, 15, 11.5F}},
                              {Solid::wall, {11, 15, 0}, {0.5F, 15, 11.5F}},
                              {Solid::wall, {0, 15, -11}, {11.5F, 15, 0.5F}},
                              {Solid::wall, {0, 15, 11}, {11.5F, 15, 0.5F}}};
    for (int place = 0; place < side * side * side; ++place) {
        const int layer = place / side / side, row = place / side % side, column = place % side;
        const bool is_ball = (layer + row + column) % 2 == 0;
        const float stagger = layer % 2 == 0 ? 0 : 0.1F, half = is_ball ? 0.5F : 0.4F;
        const Point center{in_row(row, side, 1.2F) + stagger, 1 + 1.2F * layer,
                           in_row(column, side, 1.2F) + stagger};
        solids.push_back({is_ball ? Solid::ball : Solid::box, center, {half, half, half}});
    }
    return solids;
}

/// All stand on the plane y = 0. Empty if there is no such benchmark.
inline std::vector<Solid> solids_of(std::string_view benchmark) {
    return benchmark == "pyramid" ? pyramid() : benchmark == "pile" ? pile() : std::vector<Solid>();
}

/// Prints the seconds that the frames take, and then a height in metres that shows where the work ended.
template <class Step, class Height>
void time_frames(int frames, const Step& step, const Height& mean_height) {
    const auto start = std::chrono::steady_clock::now();
    for (int frame = 0; frame < frames; ++frame) step();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    std::printf("%g %g\n", seconds, mean_height());
}

}  // namespace peers
