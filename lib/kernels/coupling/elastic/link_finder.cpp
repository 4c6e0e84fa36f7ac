#include "kernels/coupling/elastic/link_finder.hpp"

#include <algorithm>

#include "kernels/math/random.hpp"

namespace sim::coupling {
namespace {

/// Friction lags by the time that a shear wave takes through the solid and back. Any less lets too much of a
/// tremor through.
constexpr double crossings_in_a_lag = 2;
/// s over which a tie makes up what it is off by. Any quicker would jolt a stiff solid.
constexpr double healing_time = 0.01;
/// A sheet covers a vertex within so many of its thicknesses, from what comes along a normal of at least this
/// cosine.
constexpr double covering_thicknesses = 3, covering_cosine = 0.7;
/// What a covered vertex meets stays this many of the sheet's thicknesses away, if it is. That is a little
/// less than the sheet's own contacts ask for, so that they press it and hold it by friction.
constexpr double spacer_thicknesses = 1.8;

std::uint64_t key_of(const Stencil& stencil, std::uint64_t other) {
    Random key(other);
    for (std::uint32_t k = 0; k < stencil.count; ++k) key = key.branch(stencil.nodes[k]);
    return key.bits();
}

}  // namespace

void LinkFinder::find(const Interval& interval, const Surroundings& around) {
    interval_ = interval;
    around_ = around;
    links_.clear();
    unknown_of_shift_.assign(around.shifts.size(), no_index);
    proxies_.clear();
    for (const Member& member : around.members) proxies_.push_back({member.proxy, member.first_shift});
    const std::span<const collision::NearSurfaces> pairs = pairs_.find(proxies_, interval.duration());
    covers_.assign(
        around.shifts.empty() ? 0 : proxies_.back().first_node + proxies_.back().proxy->node_count(), {});
    for (const collision::NearSurfaces& near : pairs) note_cover(near);

    for (const collision::NearSurfaces& near : pairs) add_pair(near);
    for (const ElasticTouch& touch : around.touches) add_touch(touch);
    for (const Unknowns::Part& part : unknowns_.parts) add_ties(part);
}

/// Null for a node of a sheet.
const Unknowns::Part* LinkFinder::part_with(std::uint32_t proxy_node) const {
    const auto after =
        std::ranges::upper_bound(unknowns_.parts, proxy_node, {}, &Unknowns::Part::first_proxy_node);
    return after == unknowns_.parts.begin() ? nullptr : &*std::prev(after);
}

/// Returns the weight of the stencil's free nodes.
double LinkFinder::gather_terms(const Stencil& stencil) {
    terms_.clear();
    double free_weight = 0, on_first_side = 0, on_second_side = 0;
    for (std::uint32_t k = 0; k < stencil.count; ++k)
        (stencil.weights[k] > 0 ? on_first_side : on_second_side) += abs(stencil.weights[k]);
    for (std::uint32_t k = 0; k < stencil.count; ++k) {
        // In single precision the weights of a side miss 1 by as much as steel strains.
        const double weight = stencil.weights[k] / (stencil.weights[k] > 0 ? on_first_side : on_second_side);
        const std::uint32_t node = stencil.nodes[k];
        if (const Unknowns::Part* part = part_with(node)) {
            const std::uint32_t point = node - part->first_proxy_node;
            for (const Term& term : part->solid->embedding().terms_of(point))
                terms_.push_back({part->first + term.node, term.weight * weight});
            free_weight += part->solid->proxy().is_free[point] != 0 ? abs(weight) : 0;
            continue;
        }
        if (unknown_of_shift_[node] == no_index) {
            unknown_of_shift_[node] = static_cast<std::uint32_t>(unknowns_.position.size());
            unknowns_.sheet_shifts.push_back(node);
            unknowns_.position.emplace_back();
            unknowns_.inverse_mass.push_back(around_.shifts[node].inverse_mass);
        }
        terms_.push_back({unknown_of_shift_[node], weight});
        free_weight += around_.shifts[node].inverse_mass > 0 ? abs(weight) : 0;
    }
    return free_weight;
}

/// Its path starts where its terms are.
void LinkFinder::add(Link link) {
    for (const auto& [node, weight] : terms_) link.origin += unknowns_.position[node] * weight;
    links_.add(link, terms_);
}

void LinkFinder::note_cover(const collision::NearSurfaces& near) {
    if (near.wanted == 0 || near.distance > covering_thicknesses * near.wanted) return;
    const double friction = near.proxies[near.proxies[0]->has_inside() ? 1 : 0]->friction;
    for (std::uint32_t k = 0; k < near.stencil.count; ++k)
        covers_[near.stencil.nodes[k]] = {
            near.normal.as<double>() * (near.stencil.weights[k] > 0 ? 1.0 : -1.0), near.wanted, friction};
}

// A node of a sheet is far too light to pass on the force between two solids. But squeezed between them it is
// only a spacer, and they slide on it by the lesser of their frictions.
Link LinkFinder::contact_at(const Stencil& stencil, const Vec3& normal, double distance, double wanted,
                            std::array<double, 2> frictions) const {
    Link link{.has_sheet = wanted > 0,
              .normal = normal,
              .separation = distance - wanted,
              .friction = sqrt(frictions[0] * frictions[1])};
    for (std::uint32_t k = 0; k < stencil.count && !link.has_sheet; ++k)
        link.lag =
            max(link.lag, crossings_in_a_lag * part_with(stencil.nodes[k])->solid->options().crossing_time);
    link.recovery = recovery_speed(max(-link.separation, 0.0), 0, interval_.duration()) * interval_.substep;
    for (std::uint32_t k = 0; k < stencil.count && !covers_.empty() && !link.has_sheet; ++k) {
        const Cover& cover = covers_[stencil.nodes[k]];
        if (dot(cover.normal, normal) * (stencil.weights[k] > 0 ? 1 : -1) < covering_cosine ||
            distance < cover.thickness / 2)
            continue;
        link.separation = max(0.0, distance - spacer_thicknesses * cover.thickness);
        link.friction = sqrt(cover.friction * min(frictions[0], frictions[1]));
    }
    return link;
}

void LinkFinder::add_pair(const collision::NearSurfaces& near) {
    if (gather_terms(near.stencil) < collision::least_free_weight) return;
    Link link = contact_at(near.stencil, normalized(near.normal.as<double>()), near.distance, near.wanted,
                           {near.proxies[0]->friction, near.proxies[1]->friction});
    link.key = key_of(near.stencil, 0);
    add(link);
}

void LinkFinder::add_touch(const ElasticTouch& touch) {
    const collision::NearPoint& near = touch.near;
    const Collider& solid = around_.solids[touch.solid];
    const bool is_body = touch.solid < unknowns_.bodies->count();
    if (gather_terms(near.stencil) < collision::least_free_weight && (!is_body || touch.is_carried)) return;

    const Unknowns::Part& part = *part_with(near.stencil.nodes[0]);
    const collision::Proxy& proxy = part.solid->proxy();
    Vec3 outward;
    for (std::uint32_t k = 0; k < near.stencil.count; ++k)
        outward +=
            proxy.outward[near.stencil.nodes[k] - part.first_proxy_node] * double{near.stencil.weights[k]};
    const double distance = near.distance + dot(near.normal, outward);
    Link link = contact_at(near.stencil, near.normal, distance, 0, {proxy.friction, solid.surface.friction});
    link.has_solid = true;
    link.key = key_of(near.stencil, touch.solid + 1);
    const Vec3 point = near.point + outward - near.normal * distance;
    if (is_body) {
        link.body = touch.solid;
        link.first_arm = point - (*unknowns_.bodies)[touch.solid].center;
    } else {
        Contact moving{.normal = near.normal.as<float>()};
        moving.move_with(solid, point, interval_);
        link.stride = moving.surface_stride.as<double>();
        link.bend = moving.surface_bend.as<double>();
    }
    add(link);
}

void LinkFinder::add_ties(const Unknowns::Part& part) {
    const double share = (interval_.end - interval_.start) / interval_.substeps;
    for (const Tether& tether : part.solid->tethers()) {
        const std::span<const Term> terms = part.solid->embedding().terms_of(tether.point);
        if (terms.size() == 1 && part.solid->nodes().is_led[terms.front().node] != 0) continue;
        terms_.clear();
        for (const Term& term : terms) terms_.push_back({part.first + term.node, term.weight});
        Link link{.is_tie = true,
                  .is_led = tether.pulls_on_nothing(),
                  .key = Random(part.first).branch(tether.point).bits(),
                  .stride = tether.rate_at(interval_.start) * share,
                  .bend = tether.bend * square(share)};
        Vec3 place = tether.at(interval_.start);
        if (tether.body != no_index) {
            link.body = unknowns_.bodies->place_of(tether.body);
            const Vec3 anchor = around_.solids[link.body].pose.to_world(tether.anchor);
            link.first_arm = anchor - (*unknowns_.bodies)[link.body].center;
            place += anchor;
        }
        for (const auto& [node, weight] : tether.seat) {
            const std::uint32_t first =
                std::ranges::find(unknowns_.parts, tether.partner, &Unknowns::Part::solid)->first;
            terms_.push_back({first + node, -weight});
            place += unknowns_.position[first + node] * weight;
        }
        const Vec3 miss = place - part.solid->embedding().at(tether.point, part.of(unknowns_.position));
        link.stride += miss * (interval_.substep / max(healing_time, interval_.duration()));
        add(link);
    }
}

}  // namespace sim::coupling
