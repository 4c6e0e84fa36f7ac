#include "kernels/cloth/cloth.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/cloth/fabric.hpp"
#include "kernels/cloth/springs.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/geometry/shapes/selection.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::cloth {
namespace {

/// Gives 2,562 vertices.
constexpr int sphere_frequency = 16;

Mesh rest_mesh_of(const Shape& shape) {
    if (const auto* sphere = std::get_if<Sphere>(&shape.form)) {
        Mesh mesh = geodesic_sphere(sphere->radius, sphere_frequency);
        for (Vec3& vertex : mesh.vertices) vertex = shape.pose.to_world(vertex);
        return mesh;
    }
    if (const auto* grid = std::get_if<Grid>(&shape.form)) {
        if (static_cast<double>(grid->resolution[0]) * grid->resolution[1] > limits::most_grid_vertices) {
            throw InvalidSetting(
                "shape.resolution",
                "a grid has at most " + std::to_string(limits::most_grid_vertices) + " vertices");
        }
    } else if (!std::holds_alternative<MeshShape>(shape.form)) {
        throw InvalidSetting("shape", "a cloth's shape is a grid, a mesh or a sphere");
    }
    return tessellate(shape);
}

/// Whether every index leads somewhere, as it may not in a state that was read back.
bool fits(const Topology& topology, const Mesh& rest, const Particles& particles) {
    const auto& [triangles, particle_of, source_of] = topology;
    const auto is_sound = [count = particle_of.size()](const Triangle& triangle) {
        return std::ranges::max(triangle) < count;
    };
    return !particle_of.empty() && source_of.size() == particle_of.size() &&
           std::ranges::max(source_of) < rest.vertices.size() &&
           std::size_t{std::ranges::max(particle_of)} + 1 == particles.position.size() &&
           particles.velocity.size() == particles.position.size() &&
           triangles.size() == rest.triangles.size() && std::ranges::all_of(triangles, is_sound);
}

/// Sums and extremes of one block of particles or edges.
Statistics combined(Statistics a, const Statistics& b) {
    a.kinetic_energy += b.kinetic_energy;
    a.potential_energy += b.potential_energy;
    a.momentum += b.momentum;
    a.min_y = min(a.min_y, b.min_y);
    a.mean_strain += b.mean_strain;
    a.max_strain = max(a.max_strain, b.max_strain);
    return a;
}

}  // namespace

Cloth::Cloth(Settings settings, double step_duration, std::vector<std::string>& notices)
    : settings_(std::move(settings)),
      step_duration_(step_duration),
      rest_(rest_mesh_of(settings_.shape)),
      topology_(make_topology(rest_, settings_.weld)) {
    build_model();
    if (settings_.volume_ratio && !(model_.is_closed && enclosed_volume(model_, model_.rest) != 0)) {
        throw InvalidSetting("volume_ratio",
                             "only a closed mesh, with its faces wound one way, holds a volume");
    }
    for (std::size_t particle = 0; particle < model_.particle_count(); ++particle) {
        particles_.position.push_back(settings_.pose.to_world(model_.rest[particle]));
        particles_.velocity.push_back(model_.mass[particle] > 0 ? settings_.velocity : Vec3{});
    }
    find_holds();
    for (const coupling::Hold& hold : holds_) {
        particles_.position[hold.point] += settings_.pins[hold.pin].offset.at(0);
        particles_.velocity[hold.point] = {};
    }
    build_solver(notices);
}

void Cloth::build_model() {
    solver_.reset();
    model_ =
        make_model(rest_, topology_,
                   std::visit([](const auto& material) { return material.area_density; }, settings_.material),
                   settings_.shape.pose.rotation);
    const auto* fabric = std::get_if<Fabric>(&settings_.material);
    if (fabric != nullptr && fabric->bend > 0) add_hinges(model_);
    if (const auto* springs = std::get_if<Springs>(&settings_.material)) add_springs(*springs, model_);
}

void Cloth::find_holds() {
    std::vector<std::uint32_t> pin_of(model_.particle_count(), no_index);
    VertexSelector selector(rest_.vertices, settings_.pose);
    for (std::uint32_t pin = 0; pin < settings_.pins.size(); ++pin) {
        const std::string key = "pins." + std::to_string(pin);
        const std::vector<std::uint32_t> held =
            selector.select(settings_.pins[pin].vertices, settings_.pins[pin].inside, key);
        if (held.empty()) throw InvalidSetting(key, "a pin needs `vertices` or `inside`");
        // Where pins overlap, as two edges do at a corner, the later one holds.
        for (const std::uint32_t vertex : held) pin_of[topology_.particle_of[vertex]] = pin;
    }
    for (std::uint32_t particle = 0; particle < pin_of.size(); ++particle) {
        const Vec3& place = particles_.position[particle];
        if (pin_of[particle] != no_index) holds_.push_back({particle, pin_of[particle], place, place});
    }
}

void Cloth::build_solver(std::vector<std::string>& notices) {
    for (const coupling::Hold& hold : holds_)
        model_.inverse_mass[hold.point] = hold.is_attached ? 1 / model_.mass[hold.point] : 0;
    solver_ = make_solver(settings_, model_, step_duration_, notices);
    if (settings_.wind) wind_.emplace(model_, *settings_.wind, settings_.seed);
    volume_.reset();
    // A torn balloon has lost its air.
    if (settings_.volume_ratio && model_.is_closed) volume_.emplace(model_, *settings_.volume_ratio);
    build_proxy();
}

void Cloth::attach(std::span<const std::optional<coupling::Carrier>> of_pin) {
    assert(of_pin.size() == settings_.pins.size() && attachments_.empty());
    for (coupling::Hold& hold : holds_) {
        if (!of_pin[hold.pin]) continue;
        const auto& [body, motion, center_of_mass] = *of_pin[hold.pin];
        hold.is_attached = model_.mass[hold.point] > 0;
        if (!hold.is_attached) continue;
        attachments_.push_back({hold.point, body, motion.pose.to_local(hold.first_place)});
        particles_.velocity[hold.point] =
            motion.velocity +
            cross(motion.angular_velocity, hold.first_place - motion.pose.to_world(center_of_mass));
    }
    assert(std::ranges::is_sorted(attachments_, {}, &coupling::Attachment::node));
    std::vector<std::string> given_before;
    build_solver(given_before);
}

void Cloth::state_was_replaced() {
    const bool has_its_pins = holds_.empty() || holds_.back().point < particles_.position.size();
    if (!has_its_pins || !fits(topology_, rest_, particles_))
        throw InvalidSetting("", "the state is not one of this cloth");
    if (particles_.position.size() == model_.particle_count()) return build_proxy();
    std::vector<std::string> given_before;
    build_model();
    build_solver(given_before);
}

void Cloth::list_fields(const StateVisitor& visit) {
    visit("position", particles_.position);
    visit("velocity", particles_.velocity);
    if (std::holds_alternative<Implicit>(settings_.solver)) visit("convergence", convergence_);
    if (!settings_.tear_strain) return;
    visit("triangles", topology_.triangles);
    visit("particle_of", topology_.particle_of);
    visit("source_of", topology_.source_of);
}

Statistics Cloth::statistics(const Vec3& gravity) const {
    const std::span<const Vec3> position = particles_.position;
    const auto of_particles = [&](std::size_t begin, std::size_t end) {
        Statistics part{.min_y = infinity};
        for (std::size_t particle = begin; particle < end; ++particle) {
            const double mass = model_.mass[particle];
            part.kinetic_energy += 0.5 * mass * squared_length(particles_.velocity[particle]);
            part.potential_energy -= mass * dot(gravity, position[particle]);
            part.momentum += particles_.velocity[particle] * mass;
            if (mass > 0) part.min_y = min(part.min_y, position[particle].y);
        }
        return part;
    };
    const auto of_edges = [&](std::size_t begin, std::size_t end) {
        Statistics part{.min_y = infinity};
        for (const Edge& edge : std::span(model_.edges).subspan(begin, end - begin)) {
            const double strain = abs(edge.strain(position));
            part.mean_strain += strain;
            part.max_strain = max(part.max_strain, strain);
        }
        return part;
    };
    Statistics all =
        parallel_reduce(position.size(), light_grain, Statistics{.min_y = infinity}, of_particles, combined);
    all = parallel_reduce(model_.edges.size(), light_grain, all, of_edges, combined);
    all.mean_strain /= static_cast<double>(model_.edges.size());
    const std::optional<double> held = solver_->held_energy(position);
    all.elastic_energy =
        held ? *held
             : std::visit([&](const auto& material) { return elastic_energy(material, model_, position); },
                          settings_.material);
    all.volume = model_.is_closed ? abs(enclosed_volume(model_, position)) : 0;
    all.pieces = model_.pieces;
    return all;
}

}  // namespace sim::cloth
