#include "kernels/waves/loads.hpp"

#include <algorithm>
#include <utility>

#include "kernels/geometry/mesh/topology.hpp"

namespace sim::waves {
namespace {

using coupling::Site;
using coupling::SpatialMatrix;

/// A surface lifts a layer of water of this share of its body's thickness. It gives a ball half its volume.
constexpr double lifted_share = 0.75;

Vec3 along(int axis) { return axis == 0 ? Vec3{1, 0, 0} : Vec3{0, 0, 1}; }

Vec3 middle_of(const Corners& corners) { return (corners[0] + corners[1] + corners[2]) / 3.0; }

double power(const coupling::Wrench& wrench, const coupling::Twist& twist) {
    return dot(wrench.linear, twist.linear) + dot(wrench.angular, twist.angular);
}

void add_outer(SpatialMatrix& sum, const coupling::Wrench& direction, double weight) {
    sum.linear = sum.linear + outer(direction.linear * weight, direction.linear);
    sum.mixed = sum.mixed + outer(direction.linear * weight, direction.angular);
    sum.angular = sum.angular + outer(direction.angular * weight, direction.angular);
}

SpatialMatrix inverse_of(const SpatialMatrix& matrix) {
    const Mat3 linear = inverse(matrix.linear), carried = linear * matrix.mixed;
    const Mat3 angular = inverse(matrix.angular - transpose(matrix.mixed) * carried);
    return {linear + carried * angular * transpose(carried), angular, carried * angular * -1.0};
}

SpatialMatrix mass_of(const coupling::Boundary& boundary, std::size_t carrier) {
    SpatialMatrix mass{};
    for (int axis = 0; axis < 3; ++axis) {
        const Vec3 unit = Mat3::identity()[axis];
        const coupling::Wrench of_shift = boundary.momentum_of(carrier, {unit, {}});
        mass.linear[axis] = of_shift.linear;
        mass.mixed[axis] = of_shift.angular;
        mass.angular[axis] = boundary.momentum_of(carrier, {{}, unit}).angular;
    }
    if (trace(mass.angular) == 0) mass.angular = Mat3::identity();  // a point, which nothing turns
    return mass;
}

}  // namespace

Loads::Loads(const Setting& setting, std::span<const Hull> hulls, std::span<const double> levels)
    : setting_(setting),
      impulse_per_volume_(setting.density * setting.basin.gravity * setting.seconds),
      carriers_(setting.boundary.carrier_count()),
      last_terms_(levels.size(), no_index),
      driven_(levels.size()),
      sums_(carriers_.size()),
      losses_(carriers_.size()) {
    for (const Hull& hull : hulls) {
        for (const Facet& facet : hull.facets)
            add_facet(hull, facet, levels[setting.patch.slot_of(facet.cell)]);
        for (const Paddle& paddle : hull.paddles) add_paddle(hull, paddle, levels);
        for (const Fringe& fringe : hull.fringes) add_fringe(hull, fringe, levels);
    }
    for (std::uint32_t carrier = 0; carrier < carriers_.size(); ++carrier) {
        if (carriers_[carrier].is_wet) settle(carrier);
    }
}

void Loads::add_facet(const Hull& hull, const Facet& facet, double level) {
    const Basin& basin = setting_.basin;
    const double ground = setting_.ground[facet.cell];
    const auto [low, high] = std::minmax(
        {basin.height(facet.corners[0]), basin.height(facet.corners[1]), basin.height(facet.corners[2])});
    if (low >= level || level <= ground) return;
    const std::uint32_t slot = setting_.patch.slot_of(facet.cell);
    if (low > ground && high < level) return add_wet(hull, slot, facet.corners, level, facet.is_sheet);

    Polygon wet =
        Polygon(facet.corners).where_negative([&](const Vec3& at) { return basin.height(at) - level; });
    if (low <= ground) {
        const auto depth_at = [&](const Vec3& at) { return ground - basin.height(at); };
        const Polygon buried =
            high <= ground ? wet : wet.where_negative([&](const Vec3& at) { return -depth_at(at); });
        if (!facet.is_sheet)
            buried.for_each_triangle([&](const Corners& part) { add_buried(hull, slot, part, level); });
        wet = wet.where_negative(depth_at);
    }
    wet.for_each_triangle([&](const Corners& part) { add_wet(hull, slot, part, level, facet.is_sheet); });
}

void Loads::add_wet(const Hull& hull, std::uint32_t slot, const Corners& corners, double level,
                    bool is_sheet) {
    const Vec3 area = area_vector(corners), center = middle_of(corners);
    if (squared_length(area) == 0) return;
    const Site site = setting_.boundary.site_at(hull.solid, center);
    add_drag(slot, site, starting_velocity(hull, site, center), area, is_sheet);
    if (!is_sheet) add_pressure(hull, slot, site, corners, area, level);
}

void Loads::add_pressure(const Hull& hull, std::uint32_t slot, const Site& site, const Corners& corners,
                         const Vec3& area, double level) {
    const Vec3 center = middle_of(corners);
    add_area(slot, site, area);
    add_impulse(site, area * (impulse_per_volume_ * (setting_.basin.height(center) - level)));
    if (site.count != 1) return;

    Vec3 moment;  // of the height over the triangle, about its centre
    for (const Vec3& corner : corners)
        moment += (corner - center) * (dot(corner - center, setting_.basin.up()) / 12);
    carriers_[site.carriers[0]].impulse.angular += cross(moment, area) * impulse_per_volume_;
    add_buoyant_stiffness(site, corners);
    add_mass(hull, site, center, area_vector(corners));
}

// What is under the ground is pressed from below and above alone. So a hull that rests on the bed keeps its
// buoyancy, and one that dips through a bed that does not hold it comes back.
void Loads::add_buried(const Hull& hull, std::uint32_t slot, const Corners& corners, double level) {
    const Vec3 area = area_vector(corners), center = middle_of(corners);
    if (area.y == 0) return;
    const Site site = setting_.boundary.site_at(hull.solid, center);
    if (!site.yields()) return;
    add_pressure(hull, slot, site, corners, setting_.basin.up() * area.y, level);
}

void Loads::add_paddle(const Hull& hull, const Paddle& paddle, std::span<const double> levels) {
    const std::uint32_t own = setting_.patch.slot_of(paddle.own),
                        ahead = setting_.patch.slot_of(paddle.ahead);
    const double foot = setting_.basin.height(paddle.foot), head = setting_.basin.height(paddle.head);
    const double low = max(foot, max(setting_.ground[paddle.own], setting_.ground[paddle.ahead]));
    const double width = setting_.basin.cell_size;
    if (head <= low) return;
    const auto site_at = [&](double height) {
        return setting_.boundary.site_at(hull.solid,
                                         mix(paddle.foot, paddle.head, (height - foot) / (head - foot)));
    };
    for (const auto& [slot, sign] : {std::pair(own, 1.0), std::pair(ahead, -1.0)}) {
        const double wet = min(head, levels[slot]) - low, mean_head = levels[slot] - low - wet / 2;
        if (wet <= 0) continue;
        add_impulse(site_at(low + wet / 2 - square(wet) / (12 * mean_head)),
                    paddle.normal * (sign * impulse_per_volume_ * width * wet * mean_head));
    }
    // As the wall passes a centre, that cell's water is left behind it. It has handed as much on by then.
    const Vec3 middle = mix(paddle.foot, paddle.head, 0.5);
    const Vec3 velocity = starting_velocity(hull, setting_.boundary.site_at(hull.solid, middle), middle);
    const double wet = min(head, levels[dot(velocity, paddle.normal) > 0 ? ahead : own]) - low;
    if (wet <= 0) return;
    hand_over(paddle.own < paddle.ahead ? own : ahead, paddle.normal.x != 0 ? 0 : 1, site_at(low + wet / 2),
              width * wet);
}

void Loads::add_fringe(const Hull& hull, const Fringe& fringe, std::span<const double> levels) {
    const Patch& patch = setting_.patch;
    const std::uint32_t slot = patch.slot_of(fringe.cell);
    const double step = levels[patch.faces()[patch.face_after(slot, fringe.axis)].after] - levels[slot];
    const Site site = setting_.boundary.site_at(hull.solid, fringe.place);
    add_impulse(site, along(fringe.axis) * (-impulse_per_volume_ * fringe.pressed * fringe.wet_share * step));
    hand_over(slot, fringe.axis, site, fringe.pressed);
    hand_over(slot, fringe.axis, {.velocity = starting_velocity(hull, site, fringe.place)}, fringe.carried);
}

void Loads::hand_over(std::uint32_t slot, int axis, const Site& site, double area) {
    const std::uint32_t face = setting_.patch.face_after(slot, axis);
    add_area(slot, site, along(axis) * -area);
    add_area(setting_.patch.faces()[face].after, site, along(axis) * area);
    paddles_.push_back({face, site, along(axis), area});
}

Vec3 Loads::starting_velocity(const Hull& hull, const Site& site, const Vec3& point) const {
    return site.count == 1 ? setting_.boundary.solids()[hull.solid].collider.rigid_velocity_at(point)
                           : setting_.boundary.velocity_at(site);
}

void Loads::add_area(std::uint32_t slot, const Site& site, const Vec3& area) {
    driven_[slot] += dot(site.velocity, area);
    for (int k = 0; k < static_cast<int>(site.count); ++k) {
        std::uint32_t& last = last_terms_[slot];
        if (last == no_index || terms_[last].carrier != site.carriers[k]) {
            last = static_cast<std::uint32_t>(terms_.size());
            terms_.push_back({slot, site.carriers[k], {}});
        }
        terms_[last].area += {area * site.weights[k], cross(site.arm, area)};
    }
}

void Loads::add_impulse(const Site& site, const Vec3& impulse) {
    for (int k = 0; k < static_cast<int>(site.count); ++k) {
        carriers_[site.carriers[k]].is_wet = true;
        carriers_[site.carriers[k]].impulse += {impulse * site.weights[k], cross(site.arm, impulse)};
    }
}

// The pressure on a surface falls as it rises through the substep. Summed over a hull, this is the stiffness
// of its waterplane, which would throw a light body about if it were explicit.
void Loads::add_buoyant_stiffness(const Site& site, const Corners& corners) {
    const Vec3 up = setting_.basin.up(), center = middle_of(corners);
    const double weight = -area_vector(corners).y * impulse_per_volume_ * setting_.seconds;
    if (weight == 0) return;
    SpatialMatrix& resistance = carriers_[site.carriers[0]].resistance;
    add_outer(resistance, {up, cross(site.arm, up)}, weight);
    for (const Vec3& corner : corners) {
        const Vec3 lever = cross(corner - center, up);
        resistance.angular = resistance.angular + outer(lever * (weight / 12), lever);
    }
}

// Only for rising and turning: the solver's own water takes the momentum of what moves sideways.
void Loads::add_mass(const Hull& hull, const Site& site, const Vec3& center, const Vec3& area) {
    const Collider& body = setting_.boundary.solids()[hull.solid].collider;
    const Wrench direction{{0, area.y, 0}, cross(site.arm, area)};
    const double weight = setting_.density * lifted_share * hull.thickness / length(area);
    const Twist before{body.rigid_velocity_at(center - site.arm), body.angular_velocity};
    Carrier& carrier = carriers_[site.carriers[0]];
    add_outer(carrier.resistance, direction, weight);
    carrier.impulse += direction * (weight * power(direction, before));
}

// A surface that advances into the water feels ½ ρ w², for a speed w along its normal. That gives a cube a
// drag coefficient of 1, and a ball one of ½.
void Loads::add_drag(std::uint32_t slot, const Site& site, const Vec3& velocity, const Vec3& area,
                     bool is_sheet) {
    const double size = length(area);
    const Vec3 normal = area / size, water{setting_.velocities[slot].x, 0, setting_.velocities[slot].y};
    const double speed = dot(velocity - water, normal);
    if (speed == 0 || (speed < 0 && !is_sheet)) return;
    const double mass = setting_.density / 2 * abs(speed) * size * setting_.seconds;
    drags_.push_back({slot, site, normal, mass});
    add_impulse(site, normal * (mass * dot(water, normal)));
    for (int k = 0; k < static_cast<int>(site.count); ++k)
        add_outer(carriers_[site.carriers[k]].resistance, {normal, cross(site.arm, normal)},
                  mass * site.weights[k]);
}

void Loads::settle(std::uint32_t index) {
    Carrier& carrier = carriers_[index];
    const SpatialMatrix mass = mass_of(setting_.boundary, index), &more = carrier.resistance;
    carrier.mobility =
        inverse_of({mass.linear + more.linear, mass.angular + more.angular, mass.mixed + more.mixed});
    Wrench impulse = carrier.impulse;
    impulse += more.times<Wrench>(setting_.boundary.velocity_of(index)) * -1;
    carrier.gain = carrier.mobility.times<Twist>(impulse);
    wet_carriers_.push_back(index);
}

const std::vector<coupling::Twist>& Loads::losses(std::span<const double> rises) const {
    for (const Term& term : terms_) sums_[term.carrier] += term.area * rises[term.slot];
    for (const std::uint32_t carrier : wet_carriers_)
        losses_[carrier] =
            carriers_[carrier].mobility.times<Twist>(std::exchange(sums_[carrier], {})) * impulse_per_volume_;
    return losses_;
}

void Loads::add_growth(std::span<double> thicknesses) const {
    const double scale = setting_.seconds / setting_.basin.cell_area();
    for (std::size_t slot = 0; slot < driven_.size(); ++slot) thicknesses[slot] += scale * driven_[slot];
    for (const Term& term : terms_)
        thicknesses[term.slot] += scale * power(term.area, setting_.boundary.velocity_of(term.carrier) +
                                                               carriers_[term.carrier].gain);
}

void Loads::add_yield(std::span<const double> rises, std::span<double> thicknesses) const {
    const double scale = setting_.seconds / setting_.basin.cell_area();
    const std::vector<Twist>& lost = losses(rises);
    for (const Term& term : terms_) thicknesses[term.slot] += scale * power(term.area, lost[term.carrier]);
}

void Loads::add_diagonal_of_yield(std::span<double> diagonal) const {
    const double scale = setting_.seconds / setting_.basin.cell_area() * impulse_per_volume_;
    for (const Term& term : terms_)
        diagonal[term.slot] +=
            scale * power(term.area, carriers_[term.carrier].mobility.times<Twist>(term.area));
}

Loads::Outcome Loads::outcome(std::span<const double> rises) const {
    Outcome outcome{std::vector<Wrench>(carriers_.size()), std::vector<double>(setting_.patch.faces().size()),
                    std::vector<Vec2>(rises.size()), std::vector<double>(rises.size())};
    std::vector<Twist> velocities = losses(rises);
    for (const std::uint32_t carrier : wet_carriers_) {
        const Twist gain = carriers_[carrier].gain - velocities[carrier];
        outcome.impulses[carrier] = setting_.boundary.momentum_of(carrier, gain);
        velocities[carrier] = setting_.boundary.velocity_of(carrier) + gain;
    }
    const auto speed_of = [&](const Push& push) {
        return dot(push.site.velocity + push.site.of(velocities), push.normal);
    };
    for (const Push& paddle : paddles_)
        outcome.handed_over[paddle.index] +=
            paddle.weight * speed_of(paddle) * setting_.seconds / setting_.basin.cell_area();
    for (const Push& drag : drags_) {
        const Vec2 normal = on_ground(drag.normal);
        outcome.drag[drag.index] +=
            normal * (drag.weight * (speed_of(drag) - dot(setting_.velocities[drag.index], normal)));
        outcome.drag_mass[drag.index] += drag.weight * squared_length(normal);
    }
    return outcome;
}

}  // namespace sim::waves
