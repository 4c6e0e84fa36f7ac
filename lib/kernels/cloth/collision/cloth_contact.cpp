#include "kernels/cloth/collision/cloth_contact.hpp"

#include <algorithm>

#include "kernels/geometry/shapes/collider.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::cloth {
namespace {

/// Of the mean edge. Farther apart than this, every feature would be near all its own neighbours.
constexpr double widest_separation = 0.3;
/// Of the mean edge: how much farther than their separation pairs are looked for, for what is not foreseen.
constexpr double search_margin = 0.15;
/// The border of a feature keeps this share of the separation, so that it is no bump to what slides over it.
constexpr double border_share = 0.7;
/// Of the separation: what the two sides of a tear keep.
constexpr double torn_share = 0.25;
/// Of the mean edge. Features that are nearer than this touch.
constexpr double touching_share = 1e-6;
constexpr std::size_t pair_grain = 512;

double own_separation(const Cloth& cloth) {
    return min(cloth.settings().thickness, widest_separation * cloth.model().mean_edge);
}

/// Where the pair is first foreseen to be `wanted` apart, or else where it starts. A plane from the start
/// alone would stand in the way of features that only pass each other.
Approach foreseen_approach(const FeaturePair& pair, const PairPoints& start, const PairPoints& move,
                           Approach now, double wanted) {
    const double least = min(now.distance, wanted);
    double time = 0;
    for (int advance = 0; advance < 3 && !now.is_interior; ++advance) {
        const double closing = -now.along(move), room = now.distance - border_share * wanted;
        if (room <= 0 || closing * (1 - time) <= room) break;
        time += room / closing;
        const Approach later = approach_at(pair.is_edges, start, move, time);
        if (later.along(start) < border_share * least) break;
        now = later;
    }
    return now;
}

}  // namespace

FeatureTrees trees_of(const Model& model) {
    FeatureTree<1>::Features vertices;
    FeatureTree<2>::Features edges;
    FeatureTree<3>::Features triangles;
    for (std::uint32_t particle = 0; particle < model.particle_count(); ++particle) {
        if (model.mass[particle] > 0) vertices.push_back({particle});
    }
    edges.reserve(model.edges.size());
    triangles.reserve(model.elements.size());
    for (const Edge& edge : model.edges) edges.push_back(edge.particles);
    for (const Element& element : model.elements) triangles.push_back(element.particles);
    return {model.rest, std::move(vertices), std::move(edges), std::move(triangles)};
}

bool collide(const Cloth& one, const Cloth& other) {
    if (&one == &other) return one.settings().self_collision;
    return one.settings().cloth_collision && other.settings().cloth_collision;
}

ClothContact::Member ClothContact::member(std::uint32_t shift) const {
    const Sheet& sheet = *std::prev(std::ranges::upper_bound(sheets_, shift, {}, &Sheet::first_shift));
    return {sheet, shift - sheet.first_shift};
}

std::span<const Contact> ClothContact::find(std::span<const Sheet> sheets, std::size_t shift_count,
                                            const Interval& interval) {
    sheets_ = sheets;
    interval_ = interval;
    paths_.start.resize(shift_count);
    paths_.move.resize(shift_count);
    paths_.is_fresh.assign(shift_count, 1);
    double widest = 0, finest = infinity;
    for (const Sheet& sheet : sheets) {
        const Particles& particles = sheet.cloth->particles();
        const Model& model = sheet.cloth->model();
        parallel_for(model.particle_count(), light_grain, [&](std::size_t particle) {
            paths_.start[sheet.first_shift + particle] = particles.position[particle];
            paths_.move[sheet.first_shift + particle] = particles.velocity[particle] * interval.duration();
        });
        paths_.origin = particles.position[model.elements.front().particles[0]];
        widest = max(widest, own_separation(*sheet.cloth));
        finest = min(finest, model.mean_edge);
    }
    radius_ = widest + search_margin * finest;
    find_pairs(radius_, near_);
    contacts_.clear();
    collect(near_.size(), pair_grain, contacts_,
            [&](std::size_t index, auto& found) { add_contact(near_[index], found); });
    return contacts_;
}

void ClothContact::find_pairs(double radius, std::vector<FeaturePair>& pairs) {
    pairs.clear();
    for (const Sheet& sheet : sheets_) sheet.trees->refit(paths_, sheet.first_shift);
    for (std::size_t index = 0; index < sheets_.size(); ++index) {
        for (const Sheet& other : sheets_.subspan(index)) {
            if (collide(*sheets_[index].cloth, *other.cloth))
                sheets_[index].trees->find_pairs(*other.trees, radius, pairs);
        }
    }
}

/// m. Zero for features that touch at rest and still do, as along a seam that is not welded.
double ClothContact::separation(const FeaturePair& pair) const {
    const Sheet &sheet = member(pair.particles[0]).sheet, &other = member(pair.particles[3]).sheet;
    const double wanted = (own_separation(*sheet.cloth) + own_separation(*other.cloth)) / 2;
    if (&sheet != &other) return wanted;
    const Model& model = sheet.cloth->model();
    const PairPoints rest = points_of(pair, model.rest, sheet.first_shift);
    if (squared_length(rest[0] - rest[3]) > square(2 * (model.longest_edge + wanted))) return wanted;
    const double at_rest = approach_at(pair.is_edges, rest).distance;
    if (at_rest > touching_share * model.mean_edge) return min(wanted, at_rest / 2);
    const double now = approach_at(pair.is_edges, points_of(pair, paths_.start)).distance;
    return now > touching_share * model.mean_edge ? torn_share * wanted : 0;
}

void ClothContact::add_contact(const FeaturePair& pair, std::vector<Contact>& contacts) const {
    const PairPoints start = points_of(pair, paths_.start), move = points_of(pair, paths_.move);
    const Approach first = approach_at(pair.is_edges, start);
    if (first.distance == 0) return;
    double wanted = separation(pair);
    if (wanted == 0 || (!first.is_interior && pair.clearance > wanted)) return;
    const Approach approach = foreseen_approach(pair, start, move, first, wanted);
    const double distance = approach.along(start);
    if (!approach.is_interior) {
        if (min(distance, distance + approach.along(move)) > 0.95 * wanted) return;
        wanted *= border_share;
    }

    Contact contact{.normal = approach.normal.as<float>()};
    double free_weight = 0;
    for (int k = 0; k < 4; ++k) {
        if (approach.weights[k] == 0) continue;
        contact.stencil.particles[contact.stencil.count] = pair.particles[k];
        contact.stencil.weights[contact.stencil.count++] = static_cast<float>(approach.weights[k]);
        if (member(pair.particles[k]).inverse_mass() > 0) free_weight += abs(approach.weights[k]);
    }
    if (free_weight < least_free_weight) return;
    const auto friction = [&](int k) {
        return Surface{member(pair.particles[k]).sheet.cloth->settings().friction};
    };
    contact.friction = static_cast<float>(combine(friction(0), friction(3)).friction);
    contact.keep_apart(distance, wanted, interval_);
    contacts.push_back(contact);
}

}  // namespace sim::cloth
