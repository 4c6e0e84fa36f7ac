// Warping by pairs of lines (Beier and Neely 1992, "Feature-based image metamorphosis"). Each line carries
// the plane along: stretched with it lengthwise, and unchanged across. A pixel takes the mean of what the
// lines say, with the weights (length^p / (a + distance))^b.
#pragma once

#include <string>

#include "kernels/morph/image/warp.hpp"

namespace sim::morph {

/// A line runs from its first end to its second, in pixels.
using Line = std::array<Vec2, 2>;

struct LinePair {
    Line from, to;
};

enum class LineMotion {
    straight,  ///< each end moves along a straight line
    turning,   ///< the middle does, and the length and the direction are blended
};

struct LineSettings {
    std::vector<LinePair> pairs;
    double softness = 1;         ///< a; pixels
    double falloff = 2;          ///< b, of which the nearest multiple of 1/1024 is used
    double length_weight = 0.5;  ///< p
    LineMotion motion = LineMotion::straight;
};

/// Throws InvalidSetting.
void check(const LineSettings& settings);

/// Sentences about pairs that can be drawn but are likely mistakes, in images of `size` pixels.
std::vector<std::string> doubts_about(const LineSettings& settings, const Vec2& size);

class LineWarp final : public Warp {
public:
    /// One line of the frame. A place is `start + u · direction + v · perpendicular(direction)`.
    struct Field {
        Vec2f start, direction;
        float length;
        float strength;                         ///< length^p, as a share of the greatest
        Offsets<float> at_start, per_x, per_y;  ///< its offsets, which are linear in the place
    };

    LineWarp(const LineSettings& settings, double blend);
    void fill(WarpBand& band) const override;

    std::vector<Field> fields;
    float softness;
    int falloff;  ///< in units of 2^−falloff_bits
    static constexpr int falloff_bits = 10;
};

}  // namespace sim::morph
