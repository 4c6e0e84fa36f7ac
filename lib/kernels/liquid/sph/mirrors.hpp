// The images of the liquid in the faces of solids.
//
// They need no points of their own: two particles at the distances a and b from a face are √(r² + 4ab) from
// each other's image. So a solid is as smooth as its shape, however thin it is, and has no friction but
// through the viscosity.
#pragma once

#include "kernels/liquid/sph/contacts.hpp"

namespace sim::liquid::sph {

/// What images add to a particle, in the terms of `kernel_height` and `kernel_slope`.
struct Mirrored {
    float height = 0;
    float slope = 0;  ///< acts along the line to the point itself
    Vec3f at_walls;   ///< what the overlap with the walls' images adds to the density's gradient
};

/// A particle that has contacts, and the faces that it shares with each point around it.
class Mirrors {
public:
    Mirrors() = default;
    Mirrors(const Points& points, const Sides& sides, Contacts& contacts, std::size_t particle);

    /// Whether a thin solid lies between it and a point. The answer is the same from either end.
    bool is_parted_from(std::size_t point) const;

    /// Also adds to the density and the slope of its contacts. The point may be the particle itself.
    Mirrored add_images_of(std::size_t point);

private:
    struct Face;

    std::size_t list_faces(std::size_t point, float direct, std::span<Face> faces) const;

    const Points* points_ = nullptr;
    const Sides* sides_ = nullptr;
    const Contacts* contacts_ = nullptr;
    std::span<Contact> own_;
    Vec3f place_;
    unsigned walls_ = 0;  ///< a bit for each near side that faces somewhat as one of its contacts does
};

}  // namespace sim::liquid::sph
