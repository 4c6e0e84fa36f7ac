#include "kernels/coupling/fluid/boundary.hpp"

#include <algorithm>
#include <cassert>

namespace sim::coupling {
namespace {

using SolidKind = ImmersedSolid::Kind;

/// Cells beyond a fluid's region within which a solid still shapes it.
constexpr double reach_in_cells = 4;

std::uint32_t first_surface_id(const Surroundings& surroundings) {
    return static_cast<std::uint32_t>(surroundings.colliders.size() + (surroundings.bodies != nullptr
                                                                           ? surroundings.bodies->body_count()
                                                                           : 0));
}

}  // namespace

Boundary::Boundary(std::string name, const Bounds& region, double cell_size, double density)
    : name_(std::move(name)),
      region_(region.grown(reach_in_cells * cell_size)),
      cell_size_(cell_size),
      density_(density) {}

void Boundary::list_colliders(std::span<const Collider> colliders, double duration) {
    solids_.clear();
    for (std::uint32_t index = 0; index < colliders.size(); ++index) {
        const Collider& collider = colliders[index];
        const Bounds bounds = collider.bounds();
        if (!bounds.is_finite() || bounds.grown(collider.top_speed() * duration).overlaps(region_))
            solids_.push_back({.id = index, .collider = collider});
    }
}

void Boundary::look_at(const Surroundings& surroundings) {
    list_colliders(surroundings.colliders, 0);
    auto id = static_cast<std::uint32_t>(surroundings.colliders.size());
    for (std::size_t index = 0; id < first_surface_id(surroundings); ++index, ++id) {
        const Body body = surroundings.bodies->body(index);
        const Collider solid = moving_solid(body, surroundings.bodies->motion(index));
        if (!surroundings.bodies->is_away(index) && !body.ignores(name_) && solid.bounds().overlaps(region_))
            solids_.push_back({.kind = SolidKind::body, .id = id, .collider = solid, .volume = body.volume});
    }
    surfaces_.resize(surroundings.deformables.size());
    for (std::size_t index = 0; index < surfaces_.size(); ++index, ++id) {
        if (surfaces_[index].look_at(*surroundings.deformables[index], region_))
            solids_.push_back(
                {.kind = SolidKind::deformable, .id = id, .collider = surfaces_[index].collider()});
    }
    velocities_.clear();
    index_solids();
}

void Boundary::begin_step(const Surroundings& surroundings, const Step& step) {
    surroundings_ = surroundings;
    step_ = step;
    elapsed_ = 0;
    list_colliders(surroundings.colliders, step.duration);
    bodies_.emplace(surroundings.bodies, surroundings.colliders, step, region_, body_loads_);
    std::uint32_t carriers = 0;
    for (; carriers < bodies_->count(); ++carriers) {
        const Body& body = bodies_->body(carriers);
        if (body.ignores(name_)) continue;
        solids_.push_back(
            {.kind = SolidKind::body,
             .id = static_cast<std::uint32_t>(surroundings.colliders.size()) + bodies_->index(carriers),
             .carrier = carriers,
             .volume = body.volume,
             .is_jointed = bodies_->is_jointed(carriers)});
    }
    surfaces_.resize(surroundings.deformables.size());
    surface_memory_.fit(surroundings.deformables);
    for (std::uint32_t index = 0; index < surfaces_.size(); ++index) {
        ImmersedSurface& surface = surfaces_[index];
        if (!surface.begin_step(*surroundings.deformables[index], surface_memory_.of(index), step, region_,
                                cell_size_, density_))
            continue;
        solids_.push_back({.kind = SolidKind::deformable,
                           .id = first_surface_id(surroundings) + index,
                           .carrier = carriers});
        shown_velocities_.resize(carriers);
        for (const Vec3& velocity : surface.shown_velocities()) shown_velocities_.push_back({velocity, {}});
        carriers = static_cast<std::uint32_t>(shown_velocities_.size());
    }
    velocities_.assign(carriers, {});
    point_mobilities_.assign(carriers, 0);
    place_solids();
}

void Boundary::place_solids() {
    for (ImmersedSolid& solid : solids_) {
        if (solid.kind == SolidKind::collider) {
            solid.collider = surroundings_.colliders[solid.id].after(elapsed_);
        } else if (solid.kind == SolidKind::body) {
            solid.collider = bodies_->solid(solid.carrier);
        } else {
            solid.collider = surfaces_[solid.id - first_surface_id(surroundings_)].collider().after(elapsed_);
        }
    }
    index_solids();
}

void Boundary::index_solids() {
    std::vector<Bounds> bounds;
    bounds.reserve(solids_.size());
    for (const ImmersedSolid& solid : solids_) bounds.push_back(solid.collider.bounds());
    nearby_ = NearbyItems(bounds);
}

void Boundary::begin_substep(double seconds) {
    assert(seconds > 0 && elapsed_ + seconds <= step_.duration * (1 + 1e-9));
    seconds_ = seconds;
    impulses_.assign(carrier_count(), {});
    bodies_->predict(elapsed_, seconds, std::span(velocities_).first(bodies_->count()));
    for (const ImmersedSolid& solid : solids_) {
        if (solid.kind != SolidKind::deformable) continue;
        surfaces_[solid.id - first_surface_id(surroundings_)].predict(
            seconds, std::span(velocities_).subspan(solid.carrier),
            std::span(point_mobilities_).subspan(solid.carrier));
    }
}

void Boundary::end_substep() {
    bodies_->correct(impulses_, velocities_);
    for (const ImmersedSolid& solid : solids_) {
        if (solid.kind == SolidKind::deformable)
            surfaces_[solid.id - first_surface_id(surroundings_)].take(
                std::span(impulses_).subspan(solid.carrier));
    }
    elapsed_ += seconds_;
    place_solids();
}

void Boundary::end_step() {
    bodies_->lay_loads();
    bodies_.reset();
    for (const ImmersedSolid& solid : solids_) {
        if (solid.kind == SolidKind::deformable)
            surfaces_[solid.id - first_surface_id(surroundings_)].lay_drags();
    }
}

NearestSolid Boundary::nearest(const Vec3& point, double reach) const {
    NearestSolid best;
    nearby_.for_each_near(Bounds{point, point}.grown(reach), [&](std::uint32_t solid) {
        const SurfaceDistance found = solids_[solid].collider.distance_to(point, reach);
        if (found.distance <= reach &&
            std::pair(found.distance, solid) < std::pair(best.distance, best.solid))
            best = {found, solid};
    });
    return best;
}

double Boundary::top_speed(const Bounds& region) const {
    double top = 0;
    for (const ImmersedSolid& solid : solids_) {
        const Collider& collider = solid.collider;
        if (!collider.is_moving() || region.is_empty()) continue;
        const Bounds bounds = collider.bounds();
        if (!bounds.is_finite()) {
            top = max(top, length(collider.rigid_velocity_at(region.center())) +
                               length(collider.angular_velocity) * length(region.size()) / 2);
        } else if (bounds.grown(collider.top_speed() * step_.duration).overlaps(region)) {
            top = max(top, collider.top_speed());
        }
    }
    return top;
}

Site Boundary::site_at(std::uint32_t index, const Vec3& point) const {
    const ImmersedSolid& solid = solids_[index];
    if (solid.kind == SolidKind::collider || !bodies_) return {.velocity = solid.collider.velocity_at(point)};
    if (solid.kind == SolidKind::body) {
        const Vec3 center = solid.collider.pose.to_world(bodies_->body(solid.carrier).center);
        return {.count = 1, .carriers = {solid.carrier}, .weights = {1, 0, 0}, .arm = point - center};
    }
    const auto [corners, weights, normal] =
        surfaces_[solid.id - first_surface_id(surroundings_)].nearest(point, elapsed_ / step_.duration);
    return {.count = 3,
            .carriers = {solid.carrier + corners[0], solid.carrier + corners[1], solid.carrier + corners[2]},
            .weights = weights,
            .sheet_normal = normal};
}

Twist Boundary::response_of(std::size_t carrier, const Wrench& impulse) const {
    if (carrier < bodies_->count()) return bodies_->restraint(carrier).mobility.times<Twist>(impulse);
    return {impulse.linear * point_mobilities_[carrier], {}};
}

Wrench Boundary::momentum_of(std::size_t carrier, const Twist& velocity) const {
    if (carrier < bodies_->count()) return bodies_->restraint(carrier).mass.times<Wrench>(velocity);
    return {velocity.linear / point_mobilities_[carrier], {}};
}

void Boundary::respond(std::span<const Wrench> impulses, std::span<Twist> velocities) const {
    assert(impulses.size() == carrier_count() && velocities.size() == carrier_count());
    for (std::size_t carrier = 0; carrier < impulses.size(); ++carrier)
        velocities[carrier] = response_of(carrier, impulses[carrier]);
}

void Boundary::apply(std::span<const Wrench> impulses) {
    assert(impulses.size() == carrier_count());
    for (std::size_t carrier = 0; carrier < impulses.size(); ++carrier) {
        impulses_[carrier] += impulses[carrier];
        velocities_[carrier] = velocities_[carrier] + response_of(carrier, impulses[carrier]);
    }
}

void Boundary::list_fields(const StateVisitor& visit) {
    visit("load on a body", body_loads_);
    surface_memory_.list_fields(visit);
}

}  // namespace sim::coupling
