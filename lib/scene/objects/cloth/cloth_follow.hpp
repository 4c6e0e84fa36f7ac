// Pins that keep their first place on another object.
#pragma once

#include "kernels/cloth/cloth.hpp"
#include "scene/objects/follow.hpp"
#include "scene/objects/followed_surfaces.hpp"

namespace sim::scene {

/// Carries the holds of one pin with something that they do not pull on, or each with the nearest triangle of
/// a surface.
class PinCarrier {
public:
    /// Throws InvalidSetting, at `object` or `id`, if there is nothing to follow.
    PinCarrier(const Object& followed, std::uint32_t id, std::span<cloth::Hold* const> holds,
               FollowedSurfaces& surfaces);

    /// Puts the holds where the object is now.
    void carry(FollowedSurfaces& surfaces) const;

private:
    struct Seat {
        cloth::Hold* hold = nullptr;
        std::uint32_t triangle = 0;  ///< of a surface
        Vec3 weights;                ///< of its corners
        Vec3 local;                  ///< m from that point in the triangle's axes, or in the body's
    };

    static Seat nearest_seat(cloth::Hold* hold, const formats::FrameMesh& mesh, const Bvh& tree);

    const Object* followed_;
    std::uint32_t id_;
    bool is_surface_;
    std::vector<Seat> seats_;
};

}  // namespace sim::scene
