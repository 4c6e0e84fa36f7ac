#include "kernels/coupling/elastic/links.hpp"

#include <algorithm>

#include "kernels/coupling/contacts.hpp"

namespace sim::coupling {
namespace {

/// Friction within this share of its limit slides.
constexpr double sliding_friction_share = 1 - 1e-6;
/// An impact is over within so many lags.
constexpr double lags_in_an_impact = 2;
/// What rounding leaves along the normal of an impulse that is all friction.
constexpr double rounding_share = 1e-9;

}  // namespace

void Links::clear() {
    links_.clear();
    terms_.clear();
}

bool Links::hold_anything() const {
    return std::ranges::any_of(links_,
                               [](const Link& link) { return link.impulse != Vec3{} && !link.has_sheet; });
}

bool Links::may_hold(double reach) const {
    return hold_anything() || std::ranges::any_of(links_, [&](const Link& link) {
               return link.is_tie || (link.has_solid && link.separation <= reach);
           });
}

void Links::add(Link link, std::span<const Term> terms) {
    link.first_term = static_cast<std::uint32_t>(terms_.size());
    for (const Term& term : terms) add_term(terms_, link.first_term, term);
    if (link.body != no_index) terms_.push_back({unknowns_.center_of(link.body), -1});
    link.end_term = static_cast<std::uint32_t>(terms_.size());
    for (const auto& [node, weight] : terms_of(link))
        link.inverse_mass += unknowns_.inverse_mass[node] * square(weight);
    if (!(link.inverse_mass > 0)) return terms_.resize(link.first_term);

    double along_normal = 0, along_any = 0;
    if (link.body != no_index) {
        const BodyPath& body = (*unknowns_.bodies)[link.body];
        const auto by_turning = [&](const Vec3& direction) {
            return body.inverse_mass_at(link.first_arm, direction) - body.inverse_mass;
        };
        along_normal = link.is_tie ? 0 : by_turning(link.normal);
        // At least that of any other direction, so that no step overshoots.
        along_any = by_turning({1, 0, 0}) + by_turning({0, 1, 0}) + by_turning({0, 0, 1}) - along_normal;
    }
    link.normal_mass = 1 / (link.inverse_mass + along_normal);
    link.tangent_mass = 1 / (link.inverse_mass + along_any);
    link.arm = link.first_arm;
    links_.push_back(link);
}

// A body's point is taken to move by turn × arm, and the rest of its arc goes into the goal. Along the normal
// the surface of a rolling ball stays where it is, though its points curve inward.
void Links::aim(double substeps, std::span<const Vec3> position) {
    for (Link& link : links_) {
        link.goal = link.origin + link.stride * substeps + link.bend * square(substeps);
        link.clearance = link.separation - min(0.0, link.separation + link.recovery * substeps);
        if (link.body == no_index) continue;
        const Vec3& turn = position[unknowns_.turn_of(link.body)];
        if (link.is_tie) {
            link.arm = rotate(turn_by(turn), link.first_arm);
            link.goal += link.arm - link.first_arm - cross(turn, link.arm);
        } else {
            link.goal += tangential(cross(turn, cross(turn, link.arm)), link.normal) * 0.5;
        }
    }
}

void Links::recall_loads(double seconds, double weight) {
    for (Link& link : links_) {
        link.new_share =
            seconds / (seconds + clamp(link.history.age - lags_in_an_impact * link.lag, 0.0, link.lag));
        link.old_load = (1 - link.new_share) * link.history.load * weight;
    }
}

void Links::push(const Link& link, const Vec3& impulse, std::span<Vec3> position) const {
    for (const auto& [node, weight] : terms_of(link))
        position[node] += impulse * (weight * unknowns_.inverse_mass[node]);
    if (link.body != no_index)
        position[unknowns_.turn_of(link.body)] -=
            (*unknowns_.bodies)[link.body].inverse_inertia * cross(link.arm, impulse);
}

/// Returns the m by which it has moved the point.
double Links::relax_contact(Link& link, std::span<Vec3> position) const {
    link.way = sum_of(link, position) - link.goal;
    const double before = dot(link.impulse, link.normal);
    const double pressed =
        max(0.0, before - (dot(link.way, link.normal) + link.clearance) * link.normal_mass);
    if (pressed == 0 && link.old_load == 0 && link.impulse == Vec3{}) return 0;
    Vec3 rubbed = tangential(link.impulse - (link.way - link.anchor) * link.tangent_mass, link.normal);
    if (const double limit = link.friction_limit(pressed); squared_length(rubbed) > square(limit))
        rubbed *= limit / length(rubbed);
    const Vec3 impulse = link.normal * pressed + rubbed,
               change = impulse - std::exchange(link.impulse, impulse);
    push(link, change, position);
    link.way += change * link.inverse_mass;
    return length(change) / link.normal_mass;
}

double Links::relax_tie(Link& link, std::span<Vec3> position) const {
    link.way = sum_of(link, position) - link.goal;
    link.impulse -= link.way * link.tangent_mass;
    push(link, link.way * -link.tangent_mass, position);
    return length(link.way);
}

void Links::relax(std::span<Vec3> position, double share, int most_sweeps) {
    const auto relax_one = [&](Link& link) {
        return link.is_tie ? relax_tie(link, position) : relax_contact(link, position);
    };
    for (const Link& link : links_) {
        if (link.impulse != Vec3{}) push(link, link.impulse, position);
    }
    double largest = 0, in_all = 0;
    for (Link& link : links_) {
        largest = max(largest, relax_one(link));
        in_all = max(in_all, squared_length(link.impulse) / square(link.normal_mass));
    }
    near_.clear();
    for (Link& link : links_) {
        if (link.is_tie || dot(link.way, link.normal) + link.clearance < 2 * largest ||
            link.impulse != Vec3{})
            near_.push_back(&link);
    }
    for (int sweep = 1; sweep < most_sweeps && square(largest) > square(share) * in_all; ++sweep) {
        // Sweeping to and fro favours neither end of a body.
        std::ranges::reverse(near_);
        largest = 0;
        for (Link* link : near_) largest = max(largest, relax_one(*link));
    }
}

void Links::push_bodies(double for_offset, double for_stride) const {
    for (const Link& link : links_) {
        if (link.body != no_index && link.impulse != Vec3{})
            (*unknowns_.bodies)[link.body].apply_impulse(-link.impulse, link.arm, for_offset, for_stride);
    }
}

void Links::end_substep(double seconds, double weight) {
    for (Link& link : links_) {
        if (link.is_tie) continue;
        const double along = dot(link.impulse, link.normal),
                     pressed = along > rounding_share * link.old_load ? along : 0;
        link.total_impulse += pressed;
        const double open_for = pressed > 0 ? 0 : link.history.open_for + seconds;
        const bool lasts = pressed > 0 || (link.history.age > 0 && open_for < link.lag);
        link.history = lasts ? ContactHistory{(link.old_load + link.new_share * pressed) / weight,
                                              link.history.age + seconds, open_for}
                             : ContactHistory{};
        if (squared_length(tangential(link.impulse, link.normal)) >=
            square(sliding_friction_share * link.friction_limit(pressed)))
            link.anchor = link.way;
    }
}

double Links::mean_sheet_correction(int substeps) const {
    double weighted = 0, weights = 0;
    for (const Link& link : links_) {
        if (!link.has_sheet) continue;
        weighted += square(link.total_impulse) * link.inverse_mass;
        weights += link.total_impulse;
    }
    return weights > 0 ? weighted / (weights * substeps) : 0;
}

}  // namespace sim::coupling
