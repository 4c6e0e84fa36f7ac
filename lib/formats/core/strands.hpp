// The segments of strands that all have one number of vertices, and lie one after another in an array.
#pragma once

#include <array>
#include <cassert>
#include <cstdint>
#include <vector>

namespace sim::formats {

/// The indices of two vertices.
using StrandSegment = std::array<std::uint32_t, 2>;

inline std::size_t segment_count(std::size_t vertices, std::uint32_t vertices_in_strand) {
    assert(vertices_in_strand >= 2 && vertices % vertices_in_strand == 0);
    return vertices - vertices / vertices_in_strand;
}

/// The index of a segment's first vertex. Its second is the next.
inline std::size_t start_of_segment(std::size_t segment, std::uint32_t vertices_in_strand) {
    return segment + segment / (vertices_in_strand - 1);
}

inline std::vector<StrandSegment> strand_segments(std::size_t vertices, std::uint32_t vertices_in_strand) {
    std::vector<StrandSegment> segments(segment_count(vertices, vertices_in_strand));
    for (std::size_t segment = 0; segment < segments.size(); ++segment) {
        const auto start = static_cast<std::uint32_t>(start_of_segment(segment, vertices_in_strand));
        segments[segment] = {start, start + 1};
    }
    return segments;
}

}  // namespace sim::formats
