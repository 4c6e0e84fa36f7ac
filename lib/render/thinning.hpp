// Making an object lighter for a page: fewer of its pieces, or a coarser surface.
#pragma once

#include <span>

#include "render/raster/part.hpp"

namespace sim::render {

/// Thins one object alike at every frame, so that nothing flickers.
class Thinner {
public:
    /// About one vertex in `keep_one_in` is kept.
    explicit Thinner(std::size_t keep_one_in) : keep_one_in_(keep_one_in) {}

    /// `ids` are those of the rows if the part has a piece for each, and may be none.
    Part thin(Part part, std::span<const std::uint64_t> ids);

    bool keeps(std::uint64_t id) const;
    std::size_t keep_one_in() const { return keep_one_in_; }

private:
    /// Some of a mesh's vertices, and triangles between them.
    struct Selection {
        std::vector<std::uint32_t> vertices;
        std::shared_ptr<const Faces> faces;
    };

    Selection whole_pieces(const Part& part, std::size_t piece_size,
                           std::span<const std::uint64_t> ids) const;
    const Selection& coarse_surface(const Part& part);
    Part thin_strands(const Part& part) const;

    std::size_t keep_one_in_;
    std::shared_ptr<const Faces> coarsened_faces_;  ///< what `coarse_` was made from
    Selection coarse_;
};

}  // namespace sim::render
