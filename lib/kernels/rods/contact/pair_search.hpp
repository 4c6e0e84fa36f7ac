// Segments against each other.
#pragma once

#include "kernels/geometry/search/bvh.hpp"
#include "kernels/rods/contact/touch.hpp"

namespace sim::rods {

/// Whether strands of two rods, which may be the same, are kept apart at all.
inline bool collide(const Rod& one, const Rod& other) {
    return one.settings().self_collision && other.settings().self_collision;
}

/// Segments of one strand that are fewer places apart than this never touch: they could not bend that
/// sharply.
inline std::uint32_t nearest_to_touch(double radius, double spacing) {
    return 2 + static_cast<std::uint32_t>(min(pi * radius / spacing, 1e9));
}

/// Holds a tree of the segments, so one serves one list of strands. Hair meets hair in hair_contacts.hpp.
class PairSearch {
public:
    void forget() { is_built_ = false; }
    void find(const Sweep& sweep, std::vector<Touch>& touches);

private:
    struct Segment {
        std::uint32_t strand = 0, node = 0;
    };

    void build(const Sweep& sweep, const Vec3& common);

    std::vector<Segment> segments_;  ///< of all but hair
    std::vector<Bounds> bounds_;
    Bvh tree_;
    bool is_built_ = false;
};

}  // namespace sim::rods
