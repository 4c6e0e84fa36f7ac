#include "kernels/rods/stepping/contacts.hpp"

#include <algorithm>

#include "kernels/coupling/contacts.hpp"

namespace sim::rods {
namespace {

/// A link's spring is at first so many times as stiff as what holds the strand's node across it, and may
/// become so many times stiffer still. A stiffer one is deep for fewer steps, but opens and slides more
/// slowly.
constexpr double spring_ratio = 100, stiffest_ratio = 1e5;
/// Its last force would press it in by no more than this share of the radius.
constexpr double pressed_share = 0.05;
/// An overlap is undone over so many seconds, and by at most this share in a substep. What is deeper than the
/// share of the radius is undone by that most.
constexpr double overlap_time = 0.01, overlap_share = 0.25, shallow_share = 0.1;
/// Its sides part no faster than so many m/s, and this share of the speed at which they slide.
constexpr double fastest_parting = 0.1, sliding_parting = 0.1;
/// But a node that may not go where it is pushed gets this share of the overlap in each substep, once it
/// bears a load.
constexpr double sheet_recovery = 0.5;

/// The strand's node and the kind of touch fill the upper of a double's 53 bits.
double key_of(const Touch& touch, const Strand& strand) {
    constexpr std::uint64_t of_other = (1U << 28) - 1;
    return static_cast<double>(
        (std::uint64_t{touch.node - strand.first} * 4 + static_cast<std::uint64_t>(touch.kind)) << 28 |
        (touch.key & of_other));
}

/// Segments share their nodes, and faces their edges and corners, so one touch is often found several times.
/// That of the least key stays, and so is the same from substep to substep.
void drop_repeats(std::vector<Touch>& touches, std::size_t first) {
    constexpr double same_place = 1e-3, same_cosine = 0.9999;
    std::size_t kept = first;
    for (const Touch& touch : std::span(touches).subspan(first)) {
        Touch* same = nullptr;
        for (std::size_t index = kept;
             index-- > first && touches[index].node + 1 >= touch.node && same == nullptr;) {
            Touch& other = touches[index];
            if (abs(touch.node - other.node + touch.along - other.along) < same_place &&
                dot(touch.normal, other.normal) > same_cosine &&
                abs(touch.gap - other.gap) < 1e-9 + same_place * abs(touch.gap))
                same = &other;
        }
        if (same == nullptr) {
            touches[kept++] = touch;
        } else if (same->node == touch.node && touch.key < same->key) {
            *same = touch;
        }
    }
    touches.resize(kept);
}

}  // namespace

void Contacts::assign(std::span<const Strand> strands, const coupling::AroundStrands& around,
                      std::span<const NearFace> faces) {
    strands_ = strands;
    around_ = around;
    pairs_.forget();
    faces_.assign(*around.surfaces, faces);
    has_ropes_ = std::ranges::any_of(strands, [](const Strand& strand) {
        return !strand.rod->is_hair() && strand.rod->settings().self_collision;
    });
    grips_.resize(strands.size());
    for (std::size_t index = 0; index < strands.size(); ++index)
        grips_[index] = strands[index].rod->grips(strands[index].index);
    for (std::vector<Vec3>* values : {&start_, &drift_, &move_}) values->resize(chain_.node_count());
}

// The field of a union shows only the nearest part, which would hide the others.
void Contacts::place_solids(const Sweep& sweep) {
    solids_.clear();
    const auto add = [&](const auto& self, const NearSolid& near) -> void {
        if (near.solid.solid->joined_parts().empty()) return solids_.push_back(near);
        const Collider later = near.solid.after(2 * moment_.seconds);
        Bounds around;
        for (std::size_t node = 0; node < start_.size(); ++node) {
            around.add(near.solid.pose.to_local(start_[node]));
            around.add(later.pose.to_local(start_[node] + move_[node] * 2));
        }
        double margin = sweep.fall;
        for (const Strand& strand : strands_) margin = max(margin, sweep.fall + 2 * strand.radius());
        NearSolid part = near;
        for (const auto& solid : near.solid.solid->joined_parts_near(around.grown(margin))) {
            part.solid.solid = solid;
            self(self, part);
        }
    };
    for (const std::uint32_t place : partners_.bodies()) add(add, {partners_.solid(place), place, true});
    for (auto index = static_cast<std::uint32_t>(around_.bodies->count()); index < around_.solids.size();
         ++index)
        add(add, {around_.solids[index].after(moment_.elapsed), index});
}

void Contacts::search(bool is_taken) {
    const Sweep sweep{strands_, start_, move_, moment_.seconds, fall_, is_taken};
    touches_.clear();
    place_solids(sweep);
    find_solid_touches(sweep, solids_, samples_, touches_);
    std::erase_if(touches_, [&](const Touch& touch) {
        const NearSolid& near = solids_[touch.other];
        return near.is_body && std::ranges::binary_search(around_.bodies->body(near.index).ignored,
                                                          strands_[touch.strand].rod->settings().name);
    });
    const std::size_t first_pair = touches_.size();
    if (has_ropes_) pairs_.find(sweep, touches_);
    drop_repeats(touches_, first_pair);
    const std::size_t first_face = touches_.size();
    faces_.find(sweep, touches_);
    drop_repeats(touches_, first_face);
}

void Contacts::find(const Moment& moment, const Vec3& gravity, double stage_seconds) {
    moment_ = moment;
    stage_seconds_ = stage_seconds;
    fall_ = length(gravity) * square(moment.seconds);
    for (std::uint32_t node = 0; node < start_.size(); ++node) {
        start_[node] = chain_.position(node);
        move_[node] = drift_[node] = chain_.velocity(node) * moment.seconds;
    }
    search(false);
    borne_.assign(start_.size(), 0);
    for (const Touch& touch : touches_) {
        if (touch.kind != Touch::Kind::solid || !solids_[touch.other].is_body) continue;
        for (const std::uint32_t node : {touch.node, touch.along > 0 ? touch.node + 1 : touch.node})
            borne_[node] = max(borne_[node], around_.bodies->body(solids_[touch.other].index).mass);
    }
    links_.clear();
    for (const Touch& touch : touches_) add_link(touch, true);
    back_sheets();
}

bool Contacts::has_let_in() {
    for (std::uint32_t node = 0; node < start_.size(); ++node)
        move_[node] = chain_.position(node) - start_[node];
    search(true);
    return !touches_.empty();
}

void Contacts::add_missed() {
    for (const Touch& touch : touches_) add_link(touch, false);
}

// A node of a sheet is far too light to pass a strand's load on by itself, so what it lies on holds it in
// this solve too.
void Contacts::back_sheets() {
    const coupling::Surfaces& surfaces = *around_.surfaces;
    if (partners_.nodes().empty() || solids_.empty()) return;
    Link stiffest;
    for (const Link& link : links_.all()) {
        if (link.stiffness > stiffest.stiffness) stiffest = link;
    }
    for (const auto& [node, block] : partners_.nodes()) {
        const coupling::Member* sheet = surfaces.sheet_with(node);
        if (sheet == nullptr || stiffest.stiffness == 0) break;
        const Vec3 point = surfaces.position(static_cast<std::uint32_t>(sheet - surfaces.members().data()),
                                             node - sheet->first_shift);
        const double thickness = sheet->proxy->thickness,
                     reach = 2 * thickness + length(stiffest.drift) + length(surfaces.move_of(node));
        for (std::uint32_t place = 0; place < solids_.size(); ++place) {
            const NearSolid& near = solids_[place];
            const auto [apart, normal] = near.solid.distance_to(point, reach);
            if (apart > reach || apart < 0 ||
                (near.is_body &&
                 std::ranges::binary_search(around_.bodies->body(near.index).ignored, sheet->proxy->name)))
                continue;
            Link link{.strand = no_index,
                      .normal = normal,
                      .gap = max(0.0, apart - thickness),
                      .friction = combine({sheet->proxy->friction}, near.solid.surface).friction,
                      .radius = thickness,
                      .weight = partners_.mass_of(block) / square(stage_seconds_),
                      .stiffness = stiffest.stiffness,
                      .most_stiffness = stiffest.most_stiffness};
            terms_.assign(1, {block, 1});
            add_solid_side({.other = place, .there = point}, link);
            links_.add(link, terms_);
        }
    }
}

// Along its normal a turning ball's surface stays where it is, though its points curve inward.
void Contacts::add_solid_side(const Touch& touch, Link& link) {
    const NearSolid& near = solids_[touch.other];
    if (near.is_body) {
        const std::uint32_t center = partners_.block_of_body(near.index);
        const coupling::Twist stride = partners_.first_stride(near.index);
        terms_.push_back({center, -1});
        link.turn = center + 1;
        link.arm = touch.there - partners_.first_center(near.index);
        link.bend =
            coupling::tangential(cross(stride.angular, cross(stride.angular, link.arm)), link.normal) * 0.5;
        link.drift -= stride.at(link.arm);
        return;
    }
    const Vec3 turn = near.solid.angular_velocity * moment_.seconds;
    link.stride = near.solid.velocity_at(touch.there) * moment_.seconds;
    link.bend =
        coupling::tangential(cross(turn, cross(turn, touch.there - near.solid.pose.position)), link.normal) *
        0.5;
    link.drift -= link.stride;
}

void Contacts::set_stiffness(const Touch& touch, Link& link) const {
    const Strand& strand = strands_[touch.strand];
    const double length = strand.spacing(), tension = chain_.tension(min(touch.node, strand.last() - 1));
    link.radius = strand.radius();
    link.weight = strand.rod->mass()[strand.in_rod(touch.node)] / square(stage_seconds_);
    const double first =
        spring_ratio *
        (link.weight + (6 * strand.rod->bending() / square(length) + 2 * abs(tension)) / length);
    // The other side may be far lighter.
    double inverse = 1 / link.weight;
    for (const auto& [block, weight] : terms_) {
        if (block >= chain_.node_count())
            inverse += square(weight * stage_seconds_) / partners_.mass_of(block);
    }
    link.weight = 1 / inverse;
    const double for_bodies = borne_[touch.node] / square(stage_seconds_);
    link.most_stiffness = max(stiffest_ratio * first, spring_ratio * for_bodies);
    link.stiffness = clamp(max(for_bodies, dot(link.force, link.normal) / (pressed_share * link.radius)),
                           first, link.most_stiffness);
}

/// m of an overlap that the substep is to undo. The push stays in the velocity, so a quick one would add
/// energy.
double Contacts::recovery_of(const Touch& touch, const Link& link) const {
    const double seconds = moment_.seconds, overlap = -touch.gap;
    if (touch.kind == Touch::Kind::face && link.force != Vec3{} &&
        !around_.surfaces->yields_at_once(faces_.face(touch.other).member))
        return min(sheet_recovery * overlap, coupling::fastest_recovery * seconds);
    const double deep = max(0.0, overlap - shallow_share * strands_[touch.strand].radius());
    const double wanted = max(overlap * min(seconds / overlap_time, overlap_share), deep * overlap_share);
    return min(wanted, fastest_parting * seconds + sliding_parting * length(link.drift));
}

/// A segment's skin moves along it by this times the difference of its ends' moves along the normal.
Vec3 Contacts::lever_of(std::uint32_t node, const Vec3& normal, double radius) const {
    const Vec3 edge = start_[node + 1] - start_[node];
    return coupling::tangential(edge, normal) * (radius / squared_length(edge));
}

void Contacts::add_link(const Touch& touch, bool is_warm) {
    Link link{.strand = touch.strand,
              .key = key_of(touch, strands_[touch.strand]),
              .normal = touch.normal,
              .friction = touch.friction};
    const std::vector<Grip>& grips = grips_[touch.strand];
    for (auto grip = std::ranges::lower_bound(grips, link.key, {}, &Grip::key);
         is_warm && grip != grips.end() && grip->key == link.key; ++grip) {
        // Parts of a union share a key.
        if (dot(grip->force, link.normal) > dot(link.force, link.normal)) link.force = grip->force;
    }
    terms_.assign(1, {touch.node, 1 - touch.along});
    if (touch.along > 0 || touch.kind == Touch::Kind::strand) terms_.push_back({touch.node + 1, touch.along});
    if (touch.kind == Touch::Kind::strand) {
        terms_.insert(terms_.end(), {{touch.other, -touch.there.x}, {touch.other + 1, -touch.there.y}});
        const double radius = strands_[touch.strand].radius();
        link.skins = {link.normal,
                      {lever_of(touch.node, link.normal, radius),
                       lever_of(touch.other, link.normal, touch.other_radius)}};
    }
    link.drift = Carried{.terms = terms_, .skins = link.skins ? &*link.skins : nullptr}.move_by(
        [&](std::uint32_t node) { return drift_[node]; });
    if (touch.kind == Touch::Kind::solid) add_solid_side(touch, link);
    if (touch.kind == Touch::Kind::face)
        link.stride = partners_.subtract_point(faces_.face(touch.other).member, faces_.face(touch.other).face,
                                               touch.there, terms_);

    link.gap = touch.gap >= 0 ? touch.gap : -recovery_of(touch, link);
    set_stiffness(touch, link);
    links_.add(link, terms_);
}

void Contacts::end_substep() {
    for (std::vector<Grip>& grips : grips_) grips.clear();
    for (const Link& link : links_.all()) {
        if (link.strand != no_index && link.state != Link::State::open && dot(link.force, link.normal) > 0)
            grips_[link.strand].push_back({link.key, link.force});
    }
    for (std::vector<Grip>& grips : grips_) {
        if (!std::ranges::is_sorted(grips, {}, &Grip::key)) std::ranges::stable_sort(grips, {}, &Grip::key);
    }
}

void Contacts::write_back() {
    for (std::size_t index = 0; index < strands_.size(); ++index)
        strands_[index].rod->grips(strands_[index].index) = grips_[index];
}

}  // namespace sim::rods
