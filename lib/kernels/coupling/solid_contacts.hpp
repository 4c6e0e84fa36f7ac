// Finds the contacts between an island's proxies and its solids, and sorts them by who must solve them: a
// point against a collider moves only nodes, one against a body pushes that too, and one that cannot give way
// is a squeeze.
#pragma once

#include "kernels/coupling/layers.hpp"

namespace sim::coupling {

/// Bounds on where some nodes are and how they move.
struct Extent {
    Bounds position, velocity;

    /// m/s that no node exceeds against something of this velocity.
    double speed_against(const Vec3& other) const {
        return length(max(abs(velocity.low - other), abs(velocity.high - other)));
    }
    Extent& operator+=(const Extent& more) {
        position.add(more.position);
        velocity.add(more.velocity);
        return *this;
    }
};

/// m/s. Nodes that are faster have blown up, though their numbers may stay finite for a long time.
inline constexpr double divergent_speed = 1e5;

/// Throws Divergence if the nodes have left the physical range.
Extent measure_extent(const collision::Proxy& proxy);

class Elastic;
class Strands;

/// A deformable in its island.
struct Member {
    Deformable* deformable = nullptr;
    Sheet* sheet = nullptr;      ///< the same, if it is one
    Elastic* elastic = nullptr;  ///< likewise
    Strands* strands = nullptr;  ///< likewise
    collision::Proxy* proxy = nullptr;
    std::uint32_t first_shift = 0;  ///< the nodes of the solids' proxies are counted on after the last shift
    Extent extent;                  ///< as the interval begins
    std::span<const Vec3> start{};  ///< of its nodes, likewise
};

/// A point of an elastic solid's proxy that is near a body or a collider.
struct ElasticTouch {
    collision::NearPoint near;  ///< its stencil counts the nodes of the island
    std::uint32_t solid = 0;
    bool is_carried = false;  ///< whether the elastic solid is tied to that body
};

/// A proxy has been let in once it is nearer to a solid than this share of its thickness.
inline constexpr double let_in_share = 0.25;

/// m. A contact's plane stands for a curved surface, so a proxy moves no farther than this against it in an
/// interval.
inline double contact_travel(const collision::Proxy& proxy) {
    return max(0.5 * proxy.spacing, proxy.thickness);
}

inline bool is_flat_and_steady(const Collider& solid) {
    return std::holds_alternative<Plane>(solid.solid->shape().form) && solid.angular_velocity == Vec3{};
}

/// Whether a member may touch the solid within `duration`.
bool may_touch(const Member& member, const Collider& solid, const Vec3& gravity, double duration);

/// The broad phase pairs members with a collider only if these two ranges overlap. The collider's holds for
/// every interval of a step of `duration`, and the members' for the one that begins.
Bounds range_of(const Collider& collider, double duration);
Bounds range_of(std::span<const Member> members, const Vec3& gravity, double duration);

/// Scratch. The solids are the island's bodies and then the colliders near it, as they are when the interval
/// begins.
class SolidContacts {
public:
    /// The broad phase, for an interval of up to `longest` seconds. Returns how long it may be for the
    /// contacts' planes to hold. Its arguments last until the last `find`.
    double find_pairs(std::span<const Member> members, std::span<const Collider> solids,
                      const BodyPaths& bodies, const Vec3& gravity, double longest);

    /// The narrow phase. It fills the three sets, and has the bodies' paths predicted.
    void find(const Interval& interval, BodyPaths& bodies, std::span<const Shift> shifts,
              NodeContacts& with_colliders, BodyContacts& with_bodies);

    /// Once the interval has been taken: whether its contacts have let a proxy into a solid, or nearly. They
    /// are planes, and a sharp corner can slip
    /// past them where the proxy slides and turns. `after` are the solids at its end.
    bool has_let_in(std::span<const Collider> after, double duration) const;

    /// What `find` has left to the elastic solids.
    std::span<const ElasticTouch> elastic_touches() const { return elastic_touches_; }
    Squeezes& squeezes() { return squeezes_; }
    /// To be assigned before `find`.
    Layers& layers() { return layers_; }

private:
    struct PlacedTile {
        const Member* member;
        const collision::Tile* tile;
    };
    struct Pair {
        std::uint32_t tile = 0, solid = 0;
        double speed = 0;           ///< m/s at which they may be closing
        double gap = 0;             ///< m that they are apart at least
        double nearest = infinity;  ///< m, of the points that the narrow phase found
    };
    struct Found {
        std::vector<Contact> with_colliders;
        std::vector<BodyContact> with_bodies;
        std::vector<Squeeze> squeezes;
        std::vector<ElasticTouch> of_elastic;
        std::vector<std::uint32_t> touched;  ///< the bodies that have got any of them
    };
    class Sorter;

    bool has_let_in(const Pair& pair, const Collider& after, double duration) const;
    void place_tiles(std::span<const Member> members);

    std::span<const Collider> solids_;
    std::vector<Bounds> solid_bounds_;
    std::vector<PlacedTile> tiles_;
    std::vector<Bounds> tile_bounds_;
    std::vector<Pair> pairs_;            ///< by tile
    std::vector<std::span<Pair>> runs_;  ///< of one tile each
    std::vector<Found> found_;           ///< by run
    std::vector<Contact> with_colliders_;
    std::vector<Squeeze> squeezed_;
    std::vector<ElasticTouch> elastic_touches_;
    Layers layers_;
    Squeezes squeezes_;
};

}  // namespace sim::coupling
