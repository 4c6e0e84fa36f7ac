// An order of elimination with little fill, by nested dissection (George 1973, "Nested dissection of a
// regular finite element mesh"): a line of points that cuts the mesh in two comes last, and each half is
// ordered in the same way.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/core/function_ref.hpp"
#include "kernels/math/vector.hpp"

namespace sim::sparse {

/// Rows that are eliminated together: a cut, or a part too small to cut.
struct Separator {
    /// The separator's own rows, then the later ones that its subtree reaches, in the order of elimination.
    std::vector<std::uint32_t> rows;
    std::size_t own = 0;                ///< how many of the rows are its own; none between loose pieces
    std::vector<std::size_t> children;  ///< none or two
    std::vector<std::uint32_t> handed;  ///< for each row that is not its own, the place in its parent's rows
    std::size_t first_descendant = 0;   ///< its subtree is the separators from this one up to itself
    int depth = 0;
};

struct Dissection {
    std::vector<Separator> separators;  ///< each after its descendants
    std::vector<std::uint32_t> rank;    ///< of each row in the order of elimination

    /// Where a row is among those of a separator that has it.
    std::uint32_t place_in(const Separator& separator, std::uint32_t row) const;
};

/// The columns in which a row has entries.
using Pattern = FunctionRef<std::span<const std::uint32_t>(std::uint32_t)>;

enum class Cuts {
    at_the_median,
    between_layers,  ///< of a lattice, near the median; one through a layer would be ragged
};

/// Cuts by planes across the axes, through the `places` of the rows, down to parts of `most_uncut_rows`.
Dissection dissect(Pattern columns, std::span<const Vec3> places, std::size_t most_uncut_rows,
                   Cuts cuts = Cuts::at_the_median);

}  // namespace sim::sparse
