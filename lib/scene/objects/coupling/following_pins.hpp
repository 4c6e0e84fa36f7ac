// Pins that keep their first place on another object.
#pragma once

#include "kernels/coupling/holds.hpp"
#include "kernels/geometry/shapes/pin.hpp"
#include "scene/objects/follow.hpp"
#include "scene/objects/followed_surfaces.hpp"

namespace sim::scene {

void declare_pin(Keys& keys, Pin& pin);

/// Carries the holds of one pin with something that they do not pull on, or each with the nearest triangle of
/// a surface.
class PinCarrier {
public:
    /// Throws InvalidSetting, at `object` or `id`, if there is nothing to follow.
    PinCarrier(const Object& followed, std::uint32_t id, bool is_surface,
               std::span<coupling::Hold* const> holds, FollowedSurfaces& surfaces);

    /// Puts the holds where the object is now.
    void carry(FollowedSurfaces& surfaces) const;

private:
    struct Seat {
        coupling::Hold* hold = nullptr;
        std::uint32_t triangle = 0;  ///< of a surface
        Vec3 weights;                ///< of its corners
        Vec3 local;                  ///< m from that point in the triangle's axes, or in the body's
    };

    static Seat nearest_seat(coupling::Hold* hold, const formats::FrameMesh& mesh, const Bvh& tree);

    const Object* followed_;
    std::uint32_t id_;
    bool is_surface_;
    std::vector<Seat> seats_;
};

/// Those pins of one deformable that have the key `follow`.
class FollowingPins {
public:
    struct Wish {
        std::uint32_t pin = 0;
        std::string key;  ///< of its `follow`, within the object
        Follow follow;
        bool is_on_skin = false;  ///< whether it follows the surface of a skeleton, and not one joint
    };

    /// Returns the body that it is tied to, if any. Throws InvalidSetting under its key.
    std::optional<coupling::Carrier> connect(const Wish& wish, const Object& owner, Setup& setup);
    /// Returns by pin the body that it is tied to, if any. Throws InvalidSetting under `pins`.
    std::vector<std::optional<coupling::Carrier>> connect(std::span<const Pin> pins, const Object& owner,
                                                          Setup& setup);

    /// Seats the holds that are not attached on what their pins follow. It keeps pointers into `holds`.
    void start(std::span<coupling::Hold> holds, FollowedSurfaces& surfaces);

    /// Puts those holds where the followed objects are now.
    void carry(FollowedSurfaces& surfaces) const;

private:
    /// A pin that follows an object.
    struct Follower {
        std::string key;  ///< from the top of the scene
        const Object* followed;
        std::uint32_t id;
        std::uint32_t pin;
        bool is_surface;
    };

    std::vector<Follower> followers_;
    std::vector<PinCarrier> carriers_;
};

}  // namespace sim::scene
