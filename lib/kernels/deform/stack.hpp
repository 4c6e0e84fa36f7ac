// Deformers that are applied one after another.
#pragma once

#include <variant>

#include "kernels/deform/barr.hpp"
#include "kernels/deform/blend_shapes.hpp"
#include "kernels/deform/cage.hpp"
#include "kernels/deform/effd.hpp"
#include "kernels/deform/ffd.hpp"
#include "kernels/deform/laplacian.hpp"
#include "kernels/deform/skin.hpp"

namespace sim::deform {

using Settings = std::variant<Barr, Squash, Ffd, Effd, Cage, Laplacian, Skin, BlendShapes>;

class Stack {
public:
    /// Binds each deformer to what those before it make of `rest`, the shape's mesh, at time 0, and fills in
    /// its automatic choices. `pose` is the shape's then. Throws InvalidSetting under "deformers".
    Stack(std::span<Settings> settings, const Shape& shape, const Mesh& rest, const Pose& pose,
          std::vector<std::string>& notices);

    /// The vertices at a time, in the shape's axes. May throw Divergence.
    void evaluate(double time, std::vector<Vec3>& vertices);

    /// The readings of the last evaluation. A name that an earlier deformer has taken gets the deformer's
    /// index.
    std::vector<Reading> readings() const;

private:
    std::vector<Vec3> rest_;
    std::vector<std::unique_ptr<Deformer>> deformers_;
};

}  // namespace sim::deform
