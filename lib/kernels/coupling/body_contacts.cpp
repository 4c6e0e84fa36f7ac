// Projected Gauss–Seidel on the shifts, with impulses that add up within a substep and may be taken back.
// Where the bodies are much heavier than the nodes, contacts disturb each other only through the nodes that
// they share. A light body among heavy nodes takes more sweeps, and so does a hard impact.
#include "kernels/coupling/body_contacts.hpp"

#include <cassert>

#include "kernels/geometry/mesh/closest.hpp"

namespace sim::coupling {
namespace {

/// The sweeps end when one disturbs the bodies by less than this share of the first sweep's largest
/// correction.
constexpr double sweep_tolerance = 0.05;
constexpr int most_sweeps = 30;
/// rad that an attached body may turn in a substep before its spin is damped in full.
constexpr double largest_turn_followed = 0.1;

/// m that the end of an arm moves in a small turn, to third order.
Vec3 swing_of(const Vec3& arm, const Vec3& turn) {
    const Vec3 along = cross(turn, arm);
    return along * (1 - squared_length(turn) / 6) + cross(turn, along) * 0.5;
}

TrianglePoint nearest_to_origin(const Vec3& from, const Vec3& to) {
    const double share = closest_on_segment({}, from, to);
    return {mix(from, to, share), {1 - share, share, 0}};
}

}  // namespace

void BodyContacts::clear() {
    contacts_.clear();
    grips_.clear();
    attachments_.clear();
}

BodyContacts::Row BodyContacts::make_row(const BodyContact& contact, const Shift* shifts) {
    Row row{contact};
    weigh(row, shifts);
    return row;
}

void BodyContacts::weigh(Row& row, const Shift* shifts) {
    row.own_inverse_mass = inverse_mass_of(row.stencil, shifts);
    assert(row.own_inverse_mass > 0);
    double along_normal = 0, along_tangent = 0;
    if (const BodyPath* body = row.body) {
        const Vec3 normal = row.normal.as<double>(), tangent = any_perpendicular(normal);
        along_normal = body->inverse_mass_at(row.arm, normal);
        // At least that of any tangent, so that no step of the friction overshoots.
        along_tangent = body->inverse_mass_at(row.arm, tangent) +
                        body->inverse_mass_at(row.arm, cross(normal, tangent)) - body->inverse_mass;
    }
    row.normal_mass = 1 / (row.own_inverse_mass + along_normal);
    row.tangent_mass = 1 / (row.own_inverse_mass + along_tangent);
}

void BodyContacts::add(const BodyContact& contact, std::span<const Shift> shifts) {
    assert(contact.body != nullptr);
    contacts_.push_back(make_row(contact, shifts.data()));
}

void BodyContacts::add(const Grip& grip, std::span<const Shift> shifts) {
    grips_.push_back({make_row(grip.strong, shifts.data()), make_row(grip.weak, shifts.data()), grip.load});
}

void BodyContacts::attach(std::uint32_t node, BodyPath& body, const Vec3& arm, const Vec3& drift,
                          std::span<const Shift> shifts) {
    const double own = shifts[node].inverse_mass;
    const Mat3 lever = cross_matrix(arm);
    const Mat3 inverse_mass =
        Mat3::identity() * (own + body.inverse_mass) - lever * body.inverse_inertia * lever;
    attachments_.push_back({node, &body, arm, drift, arm, own, inverse(inverse_mass)});
}

/// m that the point has moved against the surface.
Vec3f BodyContacts::relative_shift(const Row& row, float substeps, const Shift* shifts) {
    const Vec3f own = shift_of(row.stencil, shifts);
    if (row.body == nullptr) return own - row.surface_shift(substeps);
    const Twist& moved = row.body->moved;
    const Vec3 swing = cross(moved.angular, row.arm);
    const Vec3 arc = tangential(cross(moved.angular, swing), row.normal.as<double>()) * 0.5;
    return own - (moved.linear + swing + arc).as<float>() + row.rebase;
}

// A load that stayed at the point where the interval found it would answer each tilt late, and so feed the
// rocking. The point therefore follows the body, with no jump in its depth or its slip.
void BodyContacts::rock(Row& row, float substeps, const Shift* shifts) {
    const Rocker& first = *row.rocker;
    const Twist& moved = row.body->moved;
    const Vec3 swing = swing_of(first.center, moved.angular);
    const auto corner = [&](std::uint32_t k) {
        return first.corners[k] + shifts[row.stencil.nodes[k]].by.as<double>() - moved.linear - swing;
    };
    const auto [nearest, weights] = row.stencil.count == 3
                                        ? closest_on_triangle({}, corner(0), corner(1), corner(2))
                                        : nearest_to_origin(corner(0), corner(1));
    const float height = dot(row.normal, relative_shift(row, substeps, shifts));
    const Vec3f shares = weights.as<float>();
    row.stencil.weights = {shares.x, shares.y, shares.z};
    row.normal = normalized(nearest).as<float>();
    row.arm = first.center + swing + nearest;
    row.rebase += row.normal * height - relative_shift(row, substeps, shifts);
    weigh(row, shifts);
}

void BodyContacts::push(const Row& row, const Vec3& impulse, Shift* shifts) {
    apply_impulse(row.stencil, impulse.as<float>(), shifts);
    if (row.body != nullptr) row.body->apply_impulse(-impulse, row.arm);
}

/// Returns whether the point sticks.
bool BodyContacts::solve_friction(Row& row, double limit, float substeps, Shift* shifts) {
    const Vec3f slip = tangential(relative_shift(row, substeps, shifts) - row.anchor, row.normal);
    Vec3 impulse = row.tangent_impulse - slip.as<double>() * row.tangent_mass;
    const bool sticks = squared_length(impulse) <= square(limit);
    if (!sticks) impulse *= limit / length(impulse);
    push(row, impulse - row.tangent_impulse, shifts);
    row.tangent_impulse = impulse;
    return sticks;
}

void BodyContacts::solve_contact(Row& row, float substeps, Shift* shifts, Sweep& sweep) {
    const double depth = row.depth(relative_shift(row, substeps, shifts), substeps);
    const double change = max(depth * row.normal_mass, -row.normal_impulse);
    if (change == 0 && row.normal_impulse == 0) return;
    const Vec3 friction_before = row.tangent_impulse;
    row.normal_impulse += change;
    push(row, row.normal.as<double>() * change, shifts);
    solve_friction(row, row.friction * row.normal_impulse, substeps, shifts);
    sweep.add(abs(change) / row.normal_mass, row.own_inverse_mass * row.normal_mass);
    sweep.add(distance(row.tangent_impulse, friction_before) / row.tangent_mass,
              row.own_inverse_mass * row.tangent_mass);
}

void BodyContacts::solve_attachment(AttachmentRow& row, double share, Shift* shifts, Sweep& sweep) {
    const Twist& moved = row.body->moved;
    const Vec3 miss = moved.linear + swing_of(row.first_arm, moved.angular) + row.drift * share -
                      shifts[row.node].by.as<double>();
    const Vec3 impulse = row.effective_mass * miss;
    shifts[row.node].by += (impulse * row.own_inverse_mass).as<float>();
    row.body->apply_impulse(-impulse, row.arm);
    row.total_impulse += impulse;
    if (miss != Vec3{}) sweep.add(length(miss), length(impulse) * row.own_inverse_mass / length(miss));
}

void BodyContacts::solve(int substep, int substeps, double negligible, NodeContacts& with_proxies,
                         std::span<Shift> shifts) {
    const auto taken = static_cast<float>(substep + 1);
    // A lever arm taken as the substep begins does no work, an older one makes energy, and a newer one takes
    // it away. That is wanted only of a spin that the substeps cannot follow.
    for (AttachmentRow& row : attachments_) {
        const Vec3 turn = row.body->moved.angular - row.turned;
        const double lead = min(1.0, squared_length(turn) / square(largest_turn_followed));
        row.arm = row.first_arm + swing_of(row.first_arm, row.turned + turn * lead);
    }
    double first_correction = 0;
    bool has_upset_nodes = false;
    for (int count = 0; count < most_sweeps; ++count) {
        if (has_upset_nodes) with_proxies.solve(substep, shifts);
        Sweep sweep;
        // Sweeping to and fro favours neither end of a body.
        const bool is_backward = (count + substep) % 2 == 1;
        for (std::size_t index = 0; index < contacts_.size(); ++index)
            solve_contact(contacts_[is_backward ? contacts_.size() - 1 - index : index], taken, shifts.data(),
                          sweep);
        has_upset_nodes = sweep.largest > negligible;
        for (AttachmentRow& row : attachments_)
            solve_attachment(row, double{taken} / substeps, shifts.data(), sweep);
        if (count == 0) first_correction = sweep.largest;
        if (!has_upset_nodes && sweep.of_bodies <= sweep_tolerance * first_correction) break;
    }
    for (AttachmentRow& row : attachments_) row.turned = row.body->moved.angular;
    for (Row& row : contacts_) {
        if (row.rocker && row.normal_impulse > 0) rock(row, taken, shifts.data());
        row.anchor = relative_shift(row, taken, shifts.data());
        row.total_impulse += row.normal_impulse;
        row.normal_impulse = 0;
        row.tangent_impulse = {};
    }
}

void BodyContacts::relent(int substep, std::span<const Shift> shifts) {
    const auto taken = static_cast<float>(substep + 1);
    for (Row& row : contacts_) {
        if (row.recovery > 0 &&
            row.depth(relative_shift(row, taken, shifts.data()), taken) > blocked_substeps * row.recovery)
            row.recovery = min(row.recovery, row.least_recovery);
    }
}

// The point stays with the stronger side for as long as that can hold it, and the friction between the two
// solids is then their own solver's. The weaker side bears only what is left over.
void BodyContacts::solve_grips(int substep, std::span<Shift> shifts) {
    const auto taken = static_cast<float>(substep + 1);
    for (auto& [strong, weak, load] : grips_) {
        strong.tangent_impulse = weak.tangent_impulse = {};
        if (!solve_friction(strong, strong.friction * load, taken, shifts.data()))
            solve_friction(weak, weak.friction * load, taken, shifts.data());
        strong.anchor = relative_shift(strong, taken, shifts.data());
        weak.anchor = relative_shift(weak, taken, shifts.data());
    }
}

double BodyContacts::mean_correction(int substeps) const {
    double weighted = 0, weights = 0;
    const auto add = [&](double impulse, double inverse_mass) {
        weighted += square(impulse) * inverse_mass;
        weights += impulse;
    };
    for (const Row& row : contacts_) add(row.total_impulse, row.own_inverse_mass);
    for (const AttachmentRow& row : attachments_) add(length(row.total_impulse), row.own_inverse_mass);
    return weights > 0 ? weighted / (weights * substeps) : 0;
}

}  // namespace sim::coupling
