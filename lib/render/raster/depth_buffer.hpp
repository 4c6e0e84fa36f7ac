// The rasteriser: which primitive is nearest at the centre of each sample, and how near it is.
#pragma once

#include <cstdint>
#include <vector>

#include "render/raster/capsule.hpp"
#include "render/raster/part.hpp"

namespace sim::render {

class DepthBuffer {
public:
    static constexpr std::uint32_t nothing = ~0U;
    static constexpr float farthest = -std::numeric_limits<float>::max();

    /// A light needs only the nearness, and saves the time to note which primitive has it.
    enum class Keep { nearness, primitives };

    /// A strand is drawn at least `least_strand_width` samples wide. Below 1 it may have gaps.
    DepthBuffer(const Camera& camera, Keep keep, float least_strand_width = 1);

    /// Hides whatever is drawn afterwards below this height, if the eye is above it.
    void lay_ground(float height);

    /// Numbers the part's triangles, segments or balls from `first_primitive`, copy by copy.
    void draw(const Part& part, std::uint32_t first_primitive = 0);

    const Camera& camera() const { return camera_; }
    const float* nearness(int row) const { return &nearness_[std::size_t(row) * camera_.size.width]; }
    const std::uint32_t* primitives(int row) const {
        return &primitives_[std::size_t(row) * camera_.size.width];
    }

private:
    void draw_strands(const Part& part, std::uint32_t first_primitive);
    void draw_clipped(const std::array<Vec3f, 3>& view, std::uint32_t primitive);
    void fill_triangle(Vec3f a, Vec3f b, Vec3f c, std::uint32_t primitive);
    void fill_ball(const Vec3f& view, float radius, std::uint32_t primitive);
    void fill_capsule(const ViewCapsule& capsule, std::uint32_t primitive);
    void fill_span(int row, float left, float right, const Vec3f& known, float slope,
                   std::uint32_t primitive);

    Camera camera_;
    float least_strand_width_;
    std::vector<float> nearness_;
    std::vector<std::uint32_t> primitives_;
    bool front_only_ = false;  ///< for the part being drawn
};

}  // namespace sim::render
