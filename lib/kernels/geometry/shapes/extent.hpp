// What a shape is made of, and how far it reaches.
#pragma once

#include <span>

#include "kernels/geometry/search/bounds.hpp"
#include "kernels/geometry/shapes/shape.hpp"

namespace sim {

/// The shapes of a union, an intersection or a difference; none for any other shape.
std::span<const Shape> parts_of(const Shape& shape);

/// The shape, with its pose, placed by `outer`.
Shape placed(Shape shape, const Pose& outer);

/// Applies the shape's pose. The bounds are tight, except for an intersection or a difference; a plane's has
/// no end.
Bounds bounds_of(const Shape& shape);
Bounds bounds_of(std::span<const Vec3> points);

/// What messages call the shape: a mesh's file, or "the shape".
std::string name_of(const Shape& shape);

/// Lambdas joined into one visitor for a shape's form.
template <class... Cases>
struct FormCases : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
FormCases(Cases...) -> FormCases<Cases...>;

}  // namespace sim
