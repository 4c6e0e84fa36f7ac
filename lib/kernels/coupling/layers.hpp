// Cloth that is folded or piled between two solids keeps them as far apart as all its layers need. Pressed
// into the room of one, the layers' own contacts would fight the solids', and throw a body back.
#pragma once

#include "kernels/collision/proxies/proxy_pairs.hpp"
#include "kernels/coupling/squeezes.hpp"

namespace sim::coupling {

/// Scratch, for one interval.
class Layers {
public:
    /// `contacts` are those among the proxies. These last until `pad`.
    void assign(std::span<const collision::PlacedProxy> proxies, std::span<const Contact> contacts,
                std::size_t shift_count);

    /// Whether another layer is near this point of the island.
    bool is_piled(const Stencil& stencil) const;

    /// Takes the room of further layers from the squeezes' separations.
    void pad(std::span<Squeeze> squeezes);

private:
    struct Face {
        const collision::Proxy* proxy;
        std::array<Vec3, 3> corners;
    };

    void gather_faces(const Bounds& around);
    double padding_of(const Squeeze& squeeze, const Bvh& bvh) const;

    std::span<const collision::PlacedProxy> proxies_;
    std::vector<std::uint8_t> has_contact_;  ///< by shift; empty if none has
    std::vector<Face> faces_;
    std::vector<Bounds> face_bounds_;
};

}  // namespace sim::coupling
