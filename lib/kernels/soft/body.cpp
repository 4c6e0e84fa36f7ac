#include "kernels/soft/body.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/soft/masses.hpp"
#include "kernels/soft/pins.hpp"
#include "kernels/soft/surface.hpp"

namespace sim::soft {
namespace {

/// A weight below this is rounding, as at a vertex that is itself a node.
constexpr double least_weight = 1e-9;
/// The proxy lies under the skin by the least of these shares: of an element, of the skin's edges and of the
/// solid's thickness.
constexpr double inset_in_elements = 0.03, inset_in_edges = 0.2, inset_in_thickness = 0.1;
/// Of the ripple filter, in the time that a shear wave takes to cross an element. A wall that is thinner than
/// its elements bends more slowly, and gets less.
constexpr double ripple_strength = 1.5;
/// A skin is finely divided if its edges are shorter than this share of the distance between nodes.
constexpr double fine_share = 0.85;
/// The power method falls short of the highest frequency, by less than this factor after so many rounds.
constexpr int frequency_rounds = 60;
constexpr double frequency_margin = 1.02;
/// A node whose stiffness over its mass is within this factor of the highest may have the quickest vibration.
constexpr double lively_ratio = 1.5;

}  // namespace

Body::Body(Settings settings, std::vector<std::string>& notices) : settings_(std::move(settings)) {
    Form form = make_form(settings_, notices);
    settings_.element_size = form.element_size;
    Mesher mesher(form.skin, *form.lattice);
    std::vector<Site> skin_sites(form.skin.vertices.size());
    for (std::uint32_t vertex = 0; vertex < skin_sites.size(); ++vertex)
        skin_sites[vertex] = mesher.site_of_vertex(vertex);
    vertex_sites_ = skin_sites;
    faces_ = form.shown ? *form.shown : form.skin;
    if (form.shown) {
        vertex_sites_.resize(form.shown->vertices.size());
        parallel_for(vertex_sites_.size(), 256, [&](std::size_t vertex) {
            vertex_sites_[vertex] = mesher.site_of(form.shown->vertices[vertex]);
        });
        first_vertex_ = static_cast<std::uint32_t>(skin_sites.size());
    }
    const PinnedPoints pinned = find_pinned_points(settings_, mesher, form.skin, vertex_sites_);
    mesh_ = std::move(mesher.mesh());

    for (const Site& site : skin_sites) {
        embedding_.add_point(terms_at(site));
        element_of_skin_.push_back(site.element);
    }
    for (const Site& site : std::span(vertex_sites_).first(form.shown ? vertex_sites_.size() : 0))
        embedding_.add_point(terms_at(site));
    elasticity_.emplace(mesh_, settings_.material);
    const double shear_speed = sqrt(elasticity_->moduli().shear / settings_.material.density),
                 thickness = 2 * form.mass.volume / form.area;
    crossing_time_ = math::cbrt(form.mass.volume) / shear_speed;
    ripple_rate_ =
        ripple_strength * shear_speed / form.element_size * min(1.0, thickness / form.element_size);
    place_nodes(form.mass);
    add_holds(pinned);
    build_proxy(std::move(form.skin), form.mass.volume / form.area, pinned);
    find_frequency_at_rest();
}

/// Far outside its element, as a loose vertex of a mesh may be, a point follows the corners alone.
std::vector<coupling::Term> Body::terms_at(const Site& site) const {
    ByNode<double> weights = shape_functions(site.at);
    if (std::ranges::min(site.at) < -1) weights = {site.at[0], site.at[1], site.at[2], site.at[3]};
    std::vector<coupling::Term> terms;
    for (int node = 0; node < nodes_in_element; ++node) {
        if (abs(weights[node]) > least_weight)
            terms.push_back({mesh_.elements[site.element].nodes[node], weights[node]});
    }
    double total = 0;
    for (const coupling::Term& term : terms) total += term.weight;
    for (coupling::Term& term : terms) term.weight /= total;
    return terms;
}

void Body::place_nodes(const MassProperties& solid) {
    nodes_.mass = lumped_volumes(mesh_, solid, *elasticity_);
    for (double& mass : nodes_.mass) mass *= settings_.material.density;
    const Vec3 center = settings_.pose.to_world(solid.center);
    for (const Vec3& place : mesh_.rest) {
        const Vec3& position = nodes_.position.emplace_back(settings_.pose.to_world(place));
        nodes_.velocity.push_back(settings_.velocity + cross(settings_.angular_velocity, position - center));
    }
    nodes_.is_led.assign(mesh_.rest.size(), 0);
}

void Body::add_holds(const PinnedPoints& pinned) {
    const auto add = [&](std::span<const coupling::Term> terms, std::uint32_t pin) {
        const std::uint32_t point = embedding_.add_point(terms);
        const Vec3 place = embedding_.at(point, nodes_.position);
        holds_.push_back({point, pin, place, place});
    };
    for (const PinnedPoints::Point& point : pinned.between) add(terms_at(point.site), point.pin);
    for (std::uint32_t node = 0; node < pinned.pin_of_node.size(); ++node) {
        const std::uint32_t pin = pinned.pin_of_node[node];
        if (pin == no_index) continue;
        add(std::array{coupling::Term{node, 1}}, pin);
        nodes_.is_led[node] = 1;
        nodes_.position[node] += settings_.pins[pin].offset.at(0);
        nodes_.velocity[node] = {};
    }
    for (const coupling::Hold& hold : holds_) tethers_.push_back({hold.point});
}

void Body::attach(std::span<const std::optional<coupling::Carrier>> of_pin) {
    assert(of_pin.size() == settings_.pins.size() && attachments_.empty());
    for (std::size_t index = 0; index < holds_.size(); ++index) {
        coupling::Hold& hold = holds_[index];
        if (!of_pin[hold.pin]) continue;
        const auto& [body, motion, center_of_mass] = *of_pin[hold.pin];
        tethers_[index] = {hold.point, body, motion.pose.to_local(hold.first_place)};
        if (attachments_.empty() || attachments_.back().body != body)
            attachments_.push_back({hold.point, body});
        release(hold, motion.velocity + cross(motion.angular_velocity,
                                              hold.first_place - motion.pose.to_world(center_of_mass)));
    }
    place_proxy();
}

void Body::attach(std::uint32_t pin, const Body& partner) {
    partners_.push_back(&partner);
    const Bvh skin_tree = tree_of_points(partner.skin_rest_);
    for (std::size_t index = 0; index < holds_.size(); ++index) {
        if (holds_[index].pin != pin) continue;
        coupling::Tether& tether = tethers_[index];
        tether.partner = &partner;
        tether.seat = partner.seat_at(partner.settings_.pose.to_local(holds_[index].first_place), skin_tree);
        Vec3 velocity;
        for (const auto& [node, weight] : tether.seat) velocity += partner.nodes_.velocity[node] * weight;
        release(holds_[index], velocity);
    }
    place_proxy();
}

/// A node that pulls on something has its own mass again, and starts at that one's velocity.
void Body::release(coupling::Hold& hold, const Vec3& velocity) {
    hold.is_attached = true;
    const std::span<const coupling::Term> terms = embedding_.terms_of(hold.point);
    if (terms.size() > 1) return;
    nodes_.is_led[terms.front().node] = 0;
    nodes_.velocity[terms.front().node] = velocity;
}

/// The nearest vertex of the skin, and the way from there as the corners of its element stretch and turn it.
std::vector<coupling::Term> Body::seat_at(const Vec3& point, const Bvh& skin_tree) const {
    std::uint32_t nearest = 0;
    double least = infinity;
    skin_tree.for_each_within(point, least, [&](std::uint32_t vertex) {
        const double squared = squared_length(skin_rest_[vertex] - point);
        if (std::pair(squared, vertex) < std::pair(least, nearest))
            std::tie(least, nearest) = std::pair(squared, vertex);
    });
    const Element& element = mesh_.elements[element_of_skin_[nearest]];
    const Tetrahedron tetrahedron = mesh_.tetrahedron(element);
    const Barycentric from = tetrahedron.shares_of(skin_rest_[nearest]), to = tetrahedron.shares_of(point);
    std::vector<coupling::Term> terms(embedding_.terms_of(nearest).begin(),
                                      embedding_.terms_of(nearest).end());
    for (int corner = 0; corner < 4; ++corner)
        terms.push_back({element.nodes[corner], to[corner] - from[corner]});
    return terms;
}

void Body::build_proxy(Mesh skin, double half_thickness, const PinnedPoints& pinned) {
    const MeshEdges found = find_edges(skin.vertices.size(), skin.triangles);
    for (const MeshEdge& edge : found.edges) {
        const std::uint32_t from = edge.vertices[0], to = edge.vertices[1];
        const auto tip_of = [&](std::uint32_t triangle) {
            const auto [a, b, c] = skin.triangles[triangle != no_index ? triangle : edge.triangles[0]];
            return a + b + c - from - to;
        };
        proxy_.segments.push_back({min(from, to), max(from, to)});
        proxy_.tips.push_back({tip_of(edge.triangles[0]), tip_of(edge.triangles[1])});
        const double edge_length = distance(skin.vertices[from], skin.vertices[to]);
        proxy_.spacing += edge_length / static_cast<double>(found.edges.size());
        proxy_.widest_spacing = max(proxy_.widest_spacing, edge_length);
    }
    for (std::uint32_t face = 0; face < skin.triangles.size(); ++face) {
        proxy_.faces.push_back({skin.triangles[face], found.of_triangle[face], face});
        corner_weights_.push_back(corner_weights(skin.vertices, skin.triangles[face]));
    }
    const auto is_led = [&](const coupling::Term& term) { return nodes_.is_led[term.node] != 0; };
    for (std::size_t vertex = 0; vertex < skin.vertices.size(); ++vertex)
        proxy_.is_free.push_back(
            pinned.holds_vertex[vertex] != 0 || std::ranges::all_of(embedding_.terms_of(vertex), is_led) ? 0
                                                                                                         : 1);

    proxy_.name = settings_.name;
    proxy_.friction = settings_.friction;
    proxy_.collides_with_itself = settings_.self_collision;
    proxy_.size = length(bounds_of(skin.vertices).size());
    proxy_.thickness = min(inset_in_elements * *settings_.element_size,
                           min(inset_in_edges * proxy_.spacing, 2 * inset_in_thickness * half_thickness));
    // However fine the skin is, it bends no more sharply than its elements.
    const double bending_length = min(*settings_.element_size, 4 * half_thickness) / 2;
    proxy_.is_finely_divided = proxy_.spacing < fine_share * bending_length;
    proxy_.spacing = max(proxy_.spacing, bending_length);
    proxy_.through = ways_through(skin, proxy_.spacing);
    skin_rest_ = std::move(skin.vertices);
    for (std::vector<Vec3>* values : {&skin_position_, &skin_velocity_, &skin_outward_})
        values->resize(skin_rest_.size());
    skin_mass_.assign(skin_rest_.size(), std::accumulate(nodes_.mass.begin(), nodes_.mass.end(), 0.0) /
                                             static_cast<double>(skin_rest_.size()));
    proxy_.rest = skin_rest_;
    proxy_.position = skin_position_;
    proxy_.velocity = skin_velocity_;
    proxy_.outward = skin_outward_;
    proxy_.mass = skin_mass_;
    place_proxy();
}

void Body::find_frequency_at_rest() {
    const std::span<const double> mass = nodes_.mass;
    std::vector<Vec3> mode(mass.size()), force(mass.size());
    Random random;
    for (std::size_t node = 0; node < mass.size(); ++node)
        mode[node] = random.in_box({-1, -1, -1}, {1, 1, 1}) / sqrt(mass[node]);
    for (int round = 0; round < frequency_rounds; ++round) {
        elasticity_->multiply(mesh_.rest, mode, force);
        const double energy = sparse::inner_product(mode, force);
        for (std::size_t node = 0; node < mass.size(); ++node) mode[node] = force[node] / mass[node];
        const double squared = sparse::inner_product(mode, force) / energy;
        for (Vec3& entry : mode) entry *= 1 / squared;
        frequency_at_rest_ = frequency_margin * sqrt(squared);
    }
    stiffnesses_.resize(mass.size());
    elasticity_->bound_stiffnesses(mesh_.rest, stiffnesses_);
    double liveliest = 0;
    for (std::size_t node = 0; node < mass.size(); ++node)
        liveliest = max(liveliest, stiffnesses_[node] / mass[node]);
    for (std::size_t node = 0; node < mass.size(); ++node)
        critical_stiffnesses_.push_back(max(stiffnesses_[node], mass[node] * liveliest / lively_ratio));
}

Statistics Body::statistics(const Vec3& gravity) const {
    const Elasticity::Totals totals = elasticity_->totals(nodes_.position);
    Statistics sums{.elastic_energy = totals.energy, .volume = totals.volume};
    for (std::size_t node = 0; node < nodes_.mass.size(); ++node) {
        const double mass = nodes_.mass[node];
        sums.kinetic_energy += mass * squared_length(nodes_.velocity[node]) / 2;
        sums.potential_energy -= mass * dot(gravity, nodes_.position[node]);
        sums.momentum += nodes_.velocity[node] * mass;
    }
    return sums;
}

}  // namespace sim::soft
