// The colour of whatever the rasteriser found at a point of the screen.
#pragma once

#include <span>
#include <vector>

#include "render/raster/draw.hpp"
#include "render/raster/normals.hpp"

namespace sim::render {

class Shader {
public:
    /// Both arguments must outlive the shader.
    Shader(std::span<const Part> parts, const Shot& shot);

    /// The primitives of all parts are numbered in one run.
    std::uint32_t first_primitive(std::size_t part) const { return first_primitives_[part]; }

    /// `primitive` may be DepthBuffer::nothing, for the ground or the backdrop.
    Color color(std::uint32_t primitive, const Vec3f& screen) const;

private:
    Color ground_color(const Vec3f& screen) const;
    Color ball_color(const Part& part, std::size_t index, const Vec3f& screen) const;
    Color triangle_color(std::size_t part_index, std::size_t index, const Vec3f& point) const;
    Color lit(const Color& paint, const Vec3f& point, const Vec3f& normal) const;
    /// How much of a pixel the lines of a plane cover, weighted by their strength.
    float ruling(const Vec3f& point, const Vec3f& normal) const;

    std::span<const Part> parts_;
    const Shot& shot_;
    Lighting lighting_;
    std::vector<std::uint32_t> first_primitives_;
    std::vector<std::vector<CornerNormals>> normals_;  ///< of one copy of each part; none if it is flat
};

}  // namespace sim::render
