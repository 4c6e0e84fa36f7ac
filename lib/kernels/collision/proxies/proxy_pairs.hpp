// Proxies against themselves and each other, after Bridson, Fedkiw and Anderson 2002, "Robust treatment of
// collisions, contact and friction for cloth animation".
//
// Before an interval, vertices that are heading for triangles and edges that are heading for edges get
// contacts, which do nearly all the work. After it, every node's straight path from start to end is
// checked, and paths that would cross are changed until none does. So what starts clean stays clean.
#pragma once

#include "kernels/collision/proxies/approach.hpp"
#include "kernels/collision/proxies/proxy.hpp"

namespace sim::collision {

/// A proxy whose nodes are numbered together with those of others.
struct PlacedProxy {
    Proxy* proxy = nullptr;
    std::uint32_t first_node = 0;
};

/// Two features that are to be kept apart along a normal.
struct NearFeatures {
    Stencil stencil;  ///< gives the first feature's point less the second's
    Vec3f normal;
    float friction = 0;
    double distance = 0, wanted = 0;  ///< m
};

/// m that two proxies keep apart, or two layers of one.
double separation_of(const Proxy& one, const Proxy& other);

/// Scratch.
class ProxyPairs {
public:
    /// Finds the contacts of an interval of `duration` seconds. The proxies are in the order of their nodes,
    /// and last until `keep_from_crossing`.
    std::span<const NearFeatures> find(std::span<const PlacedProxy> proxies, std::size_t node_count,
                                       double duration);

    /// Corrects the nodes at the end of that interval. Throws Divergence.
    void keep_from_crossing();
    /// The farthest that this pushed a pair apart, as a share of their separation.
    double farthest_push() const { return farthest_push_; }

private:
    struct Meeting {
        FeaturePair pair;
        Approach approach;
        double wanted = 0;  ///< m apart
    };

    /// One node of some proxy.
    struct Node {
        const PlacedProxy& placed;
        std::uint32_t node;

        double mass() const { return placed.proxy->mass[node]; }
        double inverse_mass() const { return placed.proxy->is_free[node] != 0 ? 1 / mass() : 0; }
        Vec3& position() const { return placed.proxy->position[node]; }
        Vec3& velocity() const { return placed.proxy->velocity[node]; }
    };

    Node node_at(std::uint32_t index) const;
    void find_pairs(double radius, std::vector<FeaturePair>& pairs);
    double separation(const FeaturePair& pair) const;
    void add_contact(const FeaturePair& pair, std::vector<NearFeatures>& contacts) const;

    // In crossing.cpp.
    bool take_actual_paths();
    void check_strays() const;
    void add_meeting(const FeaturePair& pair, std::vector<Meeting>& meetings) const;
    void push_apart(const Meeting& meeting);
    bool join_zones(std::span<const Meeting> meetings, DisjointSets& zones);
    void set_move(std::uint32_t index, const Vec3& move, const Vec3& velocity);

    std::span<const PlacedProxy> proxies_;

    double radius_ = 0;  ///< m within which the predicted paths of `near_` come
    double farthest_push_ = 0;
    Paths paths_;
    std::vector<float> strayed_;  ///< m from the predicted path
    std::vector<FeaturePair> near_, fresh_pairs_;
    std::vector<NearFeatures> contacts_;
};

}  // namespace sim::collision
