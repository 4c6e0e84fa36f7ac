// The colour of whatever the rasteriser found at a point of the screen.
#pragma once

#include <span>
#include <vector>

#include "render/raster/draw.hpp"
#include "render/raster/lighting.hpp"

namespace sim::render {

class Shader {
public:
    /// `ground_ink` is from ground_ruling. The arguments must outlive the shader.
    Shader(std::span<const Part> parts, const Shot& shot, std::span<const float> ground_ink);

    /// The primitives of all parts are numbered in one run.
    std::uint32_t first_primitive(std::size_t part) const { return first_primitives_[part]; }

    /// `primitive` may be DepthBuffer::nothing, for the ground or the backdrop.
    Color color(std::uint32_t primitive, const Vec3f& screen) const;
    const Lighting& lighting() const { return lighting_; }

private:
    void sample_sky_on_ground();
    /// The light on the ground, or on what lies flat on it.
    Color floor_light(const Vec3f& screen, const Vec3f& point) const;
    Color ground_color(const Vec3f& screen) const;
    Color ball_color(const Part& part, std::size_t index, const Vec3f& screen) const;
    Color strand_color(const Part& part, std::size_t segment, const Vec3f& screen) const;
    Color triangle_color(std::size_t part_index, std::uint32_t index, const Vec3f& screen) const;
    Color lit(const Color& paint, const Vec3f& point, const Vec3f& normal, float sky, float gloss = 1) const;
    /// The share of the light that the ground's lines leave.
    float between_lines(const Vec3f& screen) const;

    std::span<const Part> parts_;
    const Shot& shot_;
    std::span<const float> ground_ink_;
    Lighting lighting_;
    int sky_columns_;
    std::vector<float> sky_on_ground_;  ///< at a lattice of points on the screen, row by row
    std::vector<std::uint32_t> first_primitives_;
    std::vector<std::vector<CornerNormals>> normals_;  ///< of one copy of each part; none if it is flat
    std::vector<VertexSky> vertex_skies_;              ///< of each part
};

}  // namespace sim::render
