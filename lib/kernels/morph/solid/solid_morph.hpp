// One solid into another.
#pragma once

#include <optional>
#include <variant>

#include "kernels/geometry/shapes/shape.hpp"

namespace sim::morph {

enum class VertexPath { linear, hermite };

/// Morphs solids that each have a centre from which their whole surface is seen. Every frame has the same
/// faces.
struct StarSettings {
    std::optional<Vec3> from_center, to_center;  ///< m; none to find one
    VertexPath interpolation = VertexPath::linear;
};

struct FeaturePair {
    Vec3 from, to;  ///< m
};

/// Morphs any closed solids.
struct VolumeSettings {
    int resolution = 64;  ///< cells along the longest side
    bool align = true;    ///< the solids are brought to one place, size and turn before they are blended
    std::vector<FeaturePair> pairs;
};

using SolidMethod = std::variant<StarSettings, VolumeSettings>;

class SolidMorph {
public:
    virtual ~SolidMorph() = default;

    /// A closed surface that faces out. `blend` is from 0 to 1.
    virtual Mesh at(double blend) const = 0;
};

/// Fills in the method's automatic choices. `notices` gets a sentence for each repair of a mesh. Throws
/// InvalidSetting.
std::unique_ptr<SolidMorph> make_morph(const Shape& from, const Shape& to, StarSettings& settings,
                                       std::vector<std::string>& notices);
std::unique_ptr<SolidMorph> make_morph(const Shape& from, const Shape& to, const VolumeSettings& settings,
                                       std::vector<std::string>& notices);

}  // namespace sim::morph
