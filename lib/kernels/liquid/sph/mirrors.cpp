#include "kernels/liquid/sph/mirrors.hpp"

#include <bit>

namespace sim::liquid::sph {

/// A solid's face or a wall that the particle has in common with a point.
struct Mirrors::Face {
    Contact* contact;  ///< null for a wall, whose images are points already
    Vec3f normal;
    float weight, other_distance;
    float detour;  ///< what the mirror adds to the square of their distance
};

namespace {

/// Below this cosine, two faces are at least square to each other.
constexpr float least_cosine = 0.01F;

/// The share of the image in a face that the one in another has counted. A wedge of liquid with the angle α
/// needs 360° / α − 1 images, which this and `twice_mirrored` come near from 90° to 180°.
float overlap_of(const Vec3f& a, const Vec3f& b) { return square(square(max(dot(a, b), 0.0F))); }

/// How much the image in one face and then in another counts: fully in a square corner.
float twice_mirrored(const Vec3f& a, const Vec3f& b) {
    const float cosine = dot(a, b);
    return max(1 - max(2 * cosine, -cosine), 0.0F);
}

Vec3f normal_of_side(int side) { return unit_step(side / 2).as<float>() * Sides::inward(side); }

}  // namespace

Mirrors::Mirrors(const Points& points, const Sides& sides, Contacts& contacts, std::size_t particle)
    : points_(&points),
      sides_(&sides),
      contacts_(&contacts),
      own_(contacts.of(particle)),
      place_(points.places()[particle].value) {
    for (int side = 0; side < 6; ++side) {
        if (sides.distance(side, place_) >= support || !sides.is_mirror(side)) continue;
        for (const Contact& contact : own_)
            walls_ |= dot(contact.normal, normal_of_side(side)) > least_cosine ? 1U << side : 0;
    }
}

bool Mirrors::is_parted_from(std::size_t point) const {
    const Vec3f offset = points_->places()[point].value - place_;
    for (const Contact& own : own_) {
        if (dot(offset, own.normal) >= -own.distance) continue;
        const Image* const image = points_->image(point);
        for (const Contact& other : contacts_->of(image != nullptr ? image->particle : point)) {
            const Vec3f normal = image != nullptr ? scaled(other.normal, image->sliding.signs) : other.normal;
            if (max(dot(normal, own.normal), dot(other.normal, own.normal)) < -0.5F &&
                dot(offset, normal) > other.distance)
                return true;
        }
    }
    return false;
}

/// The walls come first, and then the solids' faces by their detours.
std::size_t Mirrors::list_faces(std::size_t point, float direct, std::span<Face> faces) const {
    const Image* const image = points_->image(point);
    std::size_t count = 0;
    for (unsigned walls = walls_; walls != 0; walls &= walls - 1) {
        const int side = std::countr_zero(walls);
        const float distance = sides_->distance(side, points_->places()[point].value);
        if (distance > 0)
            faces[count++] = {nullptr, normal_of_side(side), 1, distance,
                              4 * (sides_->distance(side, place_) * distance)};
    }
    const std::size_t wall_count = count;
    for (Contact& own : own_) {
        for (const Contact& other : contacts_->of(image != nullptr ? image->particle : point)) {
            const float distance = max(other.distance, least_clearance),
                        detour = 4 * (max(own.distance, least_clearance) * distance);
            if (direct + detour >= square(support) || count == faces.size()) continue;
            // Around an edge the normals part, and the solid fills less than a half-space.
            const Vec3f normal = image != nullptr ? scaled(other.normal, image->sliding.signs) : other.normal;
            const float cosine = dot(own.normal, normal);
            if (cosine <= least_cosine) continue;
            std::size_t at = count++;
            for (; at > wall_count && faces[at - 1].detour > detour; --at) faces[at] = faces[at - 1];
            faces[at] = {&own, (own.normal + normal) * (1 / sqrt(2 + 2 * cosine)), square(cosine), distance,
                         detour};
        }
    }
    return count > wall_count ? count : 0;
}

Mirrored Mirrors::add_images_of(std::size_t point) {
    const float direct = squared_length(points_->places()[point].value - place_);
    std::array<Face, 12> faces;
    const std::size_t count = list_faces(point, direct, faces);
    Mirrored sum;
    // Half of the force along a normal is by the other point's pressure, which is taken to be this one's.
    const auto push = [&, scale = 4 * kernel_scales().slope](const Face& face, float slope) {
        if (face.contact != nullptr) {
            face.contact->slope += scale * face.other_distance * slope;
        } else {
            sum.at_walls -= face.normal * (scale * face.other_distance * slope);
        }
    };
    const auto add = [&](float weight, const Face& face, const Face* second = nullptr) {
        const float apart = sqrt(direct + face.detour + (second != nullptr ? second->detour : 0)),
                    slope = weight * kernel_slope(apart);
        sum.height += weight * kernel_height(apart);
        sum.slope += slope;
        push(face, slope);
        if (second != nullptr) push(*second, slope);
    };
    const auto height_in = [&](const Face& face) { return kernel_height(sqrt(direct + face.detour)); };
    for (std::size_t index = 0; index < count; ++index) {
        Face& face = faces[index];
        if (face.contact == nullptr) continue;
        face.contact->density += face.weight * height_in(face) * kernel_scales().height;
        // Of two images that overlap, the fainter one counts only in part.
        const float whole = face.weight;
        for (const Face& first : std::span(faces).first(index)) {
            if (first.detour <= face.detour) {
                face.weight *= 1 - first.weight * overlap_of(first.normal, face.normal);
            } else {
                add(-whole * overlap_of(first.normal, face.normal), first);
            }
        }
        add(face.weight, face);
        for (const Face& first : std::span(faces).first(index)) {
            if (first.contact != nullptr)
                add(face.weight * first.weight * twice_mirrored(first.normal, face.normal), face, &first);
        }
    }
    return sum;
}

}  // namespace sim::liquid::sph
