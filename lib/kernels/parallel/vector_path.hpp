// Which vector instructions the solvers use. Every path gives the same bits.
#pragma once

#include <cstddef>
#include <string_view>

namespace sim {

/// Vector code works on this many elements at a time on every path, so data layouts and the shape of sums
/// are the same on all of them.
inline constexpr std::size_t lane_count = 8;

enum class VectorPath { baseline, avx2 };

/// The widest path that this processor has; in use until another is chosen.
VectorPath widest_vector_path();

VectorPath vector_path();

/// Throws std::invalid_argument for a path that the processor lacks.
void use_vector_path(VectorPath path);

std::string_view name_of(VectorPath path);

}  // namespace sim
