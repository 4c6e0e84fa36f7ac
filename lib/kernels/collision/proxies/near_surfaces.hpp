// The narrow phase between proxies of which at least one has an inside.
//
// Sheets have to be kept from ever crossing, since nothing tells afterwards on which side one belongs. The
// surface of a solid does tell. So solids may start in exact touch, and what has got a little inside one is
// pushed out. Vertices meet triangles along the triangles' own normals, so flat faces slide smoothly, and
// edges meet edges only where the solid has a ridge.
#pragma once

#include "kernels/collision/proxies/proxy_pairs.hpp"

namespace sim::collision {

/// Two features that are to be kept apart, with the proxies that they belong to.
struct NearSurfaces : NearFeatures {
    std::array<const Proxy*, 2> proxies{};
};

/// Scratch.
class SurfacePairs {
public:
    /// Finds the contacts of an interval of `duration` seconds. The proxies are in the order of their nodes.
    /// The distances are those of the surfaces themselves, and negative where they overlap.
    std::span<const NearSurfaces> find(std::span<const PlacedProxy> proxies, double duration);

private:
    /// A vertex before or behind a triangle.
    struct Candidate {
        std::uint32_t vertex = 0, other = 0;  ///< and the first node of the triangle's proxy
        double rank = 0;                      ///< m; the least is the nearest
        bool lands = false;                   ///< whether it is heading for the triangle itself
        NearSurfaces contact;
    };

    const PlacedProxy& owner_of(std::uint32_t node) const;
    Vec3 outward_at(std::uint32_t node) const;
    bool can_meet(const FeaturePair& pair, double distance) const;
    NearSurfaces contact_of(const FeaturePair& pair, const std::array<double, 4>& weights,
                            const Vec3& normal) const;
    void add_candidate(const FeaturePair& pair, std::vector<Candidate>& candidates) const;
    void choose_among(std::span<const Candidate> of_one_vertex);
    std::optional<std::array<Vec3, 2>> flanks_of(std::uint32_t from, std::uint32_t to) const;
    void add_edges(const FeaturePair& pair, std::vector<NearSurfaces>& contacts) const;

    std::span<const PlacedProxy> proxies_;
    Paths paths_;
    std::vector<FeaturePair> pairs_;
    std::vector<Candidate> candidates_;
    std::vector<NearSurfaces> contacts_;
};

}  // namespace sim::collision
