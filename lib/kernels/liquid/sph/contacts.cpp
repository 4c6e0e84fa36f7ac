#include "kernels/liquid/sph/contacts.hpp"

#include "kernels/parallel/collect.hpp"

namespace sim::liquid::sph {
namespace {

/// Particles that ask together which solids are near.
constexpr std::size_t group_size = 32;

/// Normals with a greater cosine between them belong to one curved face.
constexpr float same_face_cosine = 0.9F;

/// The nearest face, and in a hollow of the solid up to two more. Those are found from places that are out of
/// the first one's reach.
void add_faces(const Collider& collider, Contact contact, const Vec3& place, double spacing,
               std::vector<Contact>& found) {
    const std::size_t first = found.size();
    Vec3 offset;
    for (int face = 0; face < 3; ++face) {
        const double reach = solid_reach * spacing;
        const SurfaceDistance nearest = collider.distance_to(place + offset, reach);
        if (nearest.distance >= reach) return;
        contact.normal = nearest.normal.as<float>();
        contact.distance = static_cast<float>((nearest.distance - dot(nearest.normal, offset)) / spacing);
        for (std::size_t known = first; known < found.size(); ++known) {
            // No face is nearer than the nearest: that would be the far side of a thin one.
            if (dot(found[known].normal, contact.normal) > same_face_cosine || found[first].distance < 0)
                return;
            contact.distance = max(contact.distance, found[first].distance);
        }
        if (contact.distance >= solid_reach) return;
        found.push_back(contact);
        offset += nearest.normal * (solid_reach * spacing - nearest.distance);
    }
}

void find_for_group(std::size_t begin, std::size_t end, const Points& points, const Sides& sides,
                    const coupling::Boundary& boundary, double spacing, std::vector<Contact>& found) {
    Bounds bounds;
    for (std::size_t index = begin; index < end; ++index)
        bounds.add(sides.to_world(points.places()[index].value));
    const Bounds region = bounds.grown(solid_reach * spacing);
    const double reach = length(bounds.size()) / 2 + solid_reach * spacing;
    std::vector<std::uint32_t> solids = boundary.solids_near(region);
    std::erase_if(solids, [&](std::uint32_t solid) {
        return boundary.solids()[solid].collider.distance_to(bounds.center(), reach).distance > reach;
    });
    for (std::size_t index = begin; index < end && !solids.empty(); ++index) {
        const Vec3f& place = points.places()[index].value;
        const std::size_t first = found.size();
        for (const std::uint32_t solid : solids)
            add_faces(boundary.solids()[solid].collider, {static_cast<std::uint32_t>(index), solid},
                      sides.to_world(place), spacing, found);
        for (Contact& contact : std::span(found).subspan(first))
            contact.site = boundary.site_at(contact.solid, sides.to_world(place));
    }
}

/// The most that a particle may approach a face in this substep. One that is too near is led out by and by.
float room_before(const Contact& contact) { return max(contact.distance - least_clearance, -0.2F); }

/// Inelastic impacts, one after another, so that many of them do not overshoot on a light body.
void exchange_impulses(const Contacts& contacts, const Units& units, coupling::Boundary& boundary,
                       Rows& velocities) {
    std::vector<coupling::Wrench> impulses(contacts.has_carriers() ? boundary.carrier_count() : 0);
    std::vector<coupling::Twist> gained(impulses.size());
    for (const Contact& contact : contacts.all()) {
        const coupling::Site& site = contact.site;
        const Vec3 normal = contact.normal.as<double>();
        Vec3f& velocity = velocities[contact.particle].value;
        const double excess =
            dot((boundary.velocity_at(site) + site.of(gained)) / units.speed() - velocity.as<double>(),
                normal) -
            max(room_before(contact), 0.0F);
        if (excess <= 0) continue;
        const double impulse = excess / (1 + mobility_along(site, normal, boundary) * units.mass());
        velocity += (normal * impulse).as<float>();
        site.add(normal * (-impulse * units.impulse()), impulses);
        for (int k = 0; k < static_cast<int>(site.count); ++k)
            gained[site.carriers[k]] = boundary.response_of(site.carriers[k], impulses[site.carriers[k]]);
    }
    if (contacts.has_carriers()) boundary.apply(impulses);
}

/// A move that is longer than the contacts can vouch for is traced, and ends where it first meets a solid.
Vec3f traced_move(const Vec3& start, const Vec3f& move, double longest, double spacing,
                  const coupling::Boundary& boundary) {
    const double whole = length(move);
    const Vec3 direction = move.as<double>() / whole;
    double gone = 0;
    while (gone < min(whole, longest)) {
        const double rest = whole - gone + least_clearance;
        const coupling::NearestSolid nearest =
            boundary.nearest(start + direction * (gone * spacing), rest * spacing);
        if (nearest.solid == no_index) break;
        const double clearance = nearest.distance / spacing;
        if (gone > 0 && clearance < least_clearance / 2 && dot(nearest.normal, direction) < 0)
            return (direction * gone).as<float>();
        gone += max(clearance - least_clearance / 4.0, least_clearance / 4.0);
    }
    return move;
}

}  // namespace

double mobility_along(const coupling::Site& site, const Vec3& direction, const coupling::Boundary& boundary) {
    double mobility = 0;
    for (int k = 0; k < static_cast<int>(site.count); ++k) {
        const coupling::Twist gain =
            boundary.response_of(site.carriers[k], {direction, cross(site.arm, direction)});
        mobility += square(site.weights[k]) * dot(gain.at(site.arm), direction);
    }
    return mobility;
}

void Contacts::find(const Points& points, const Sides& sides, const coupling::Boundary& boundary,
                    const Units& units) {
    all_.clear();
    has_carriers_ = false;
    starts_.assign(points.particle_count() + 1, 0);
    if (boundary.solids().empty()) return;
    collect_blocks(points.particle_count(), 16 * group_size, all_, contact_blocks_,
                   [&](std::size_t begin, std::size_t end, std::vector<Contact>& found) {
                       for (std::size_t first = begin; first < end; first += group_size)
                           find_for_group(first, min(first + group_size, end), points, sides, boundary,
                                          units.length, found);
                   });
    for (const Contact& contact : all_) ++starts_[contact.particle + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    has_carriers_ = std::ranges::any_of(all_, [](const Contact& contact) { return contact.site.yields(); });
}

void stop_at_solids(const Contacts& contacts, const Points& points, const Sides& sides, const Units& units,
                    coupling::Boundary& boundary, Rows& velocities, Rows& moves) {
    exchange_impulses(contacts, units, boundary, velocities);
    copy_in_parallel(velocities.data(), points.particle_count(), moves.data());
    if (boundary.solids().empty()) return;
    // In a corner, leaving one face may enter another.
    for (int sweep = 0; sweep < 3; ++sweep) {
        bool is_moved = false;
        for (const Contact& contact : contacts.all()) {
            // A deformable's shape follows its own solver, and not quite the velocity that the liquid sees.
            const coupling::ImmersedSolid& solid = boundary.solids()[contact.solid];
            const Vec3 own =
                solid.kind == coupling::ImmersedSolid::Kind::deformable
                    ? solid.collider.velocity_at(sides.to_world(points.places()[contact.particle].value))
                    : boundary.velocity_at(contact.site);
            Vec3f& move = moves[contact.particle].value;
            const float excess =
                dot((own / units.speed()).as<float>() - move, contact.normal) - room_before(contact);
            if (excess <= 1e-4F) continue;
            move += contact.normal * excess;
            is_moved = true;
        }
        if (!is_moved) break;
    }
    parallel_for(points.particle_count(), light_grain, [&](std::size_t index) {
        Vec3f& move = moves[index].value;
        if (squared_length(move) > square(solid_reach / 2))
            move = traced_move(sides.to_world(points.places()[index].value), move, length(sides.extent()),
                               units.length, boundary);
    });
}

}  // namespace sim::liquid::sph
