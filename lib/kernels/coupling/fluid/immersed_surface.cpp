#include "kernels/coupling/fluid/immersed_surface.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::coupling {
namespace {

Vec3 on_surface(const collision::Proxy& proxy, std::size_t point) {
    return proxy.position[point] + (proxy.has_inside() ? proxy.outward[point] : Vec3{});
}

}  // namespace

void SurfaceMemory::fit(std::span<Deformable* const> deformables) {
    std::vector<ImmersedPoint> points;
    std::vector<std::uint64_t> ends;
    const bool is_whole = std::ranges::is_sorted(ends_) && (ends_.empty() || ends_.back() == points_.size());
    for (std::size_t index = 0; index < deformables.size(); ++index) {
        const collision::Proxy& proxy = deformables[index]->proxy();
        const std::size_t count = proxy.faces.empty() ? 0 : proxy.node_count();
        if (is_whole && index < ends_.size() && of(index).size() == count) {
            points.insert(points.end(), of(index).begin(), of(index).end());
        } else {
            for (std::size_t point = 0; point < count; ++point) points.push_back({on_surface(proxy, point)});
        }
        ends.push_back(points.size());
    }
    points_ = std::move(points);
    ends_ = std::move(ends);
}

/// The tree is built on the surface at rest, so that a resumed run searches it in the same order.
std::shared_ptr<const Solid> ImmersedSurface::solid_at(const collision::Proxy& proxy,
                                                       std::span<const Vec3> places) {
    if (areas_.size() != proxy.node_count()) {
        Mesh mesh{.vertices = {proxy.rest.begin(), proxy.rest.end()}};
        areas_.assign(proxy.node_count(), 0);
        for (const collision::Proxy::Face& face : proxy.faces) {
            const auto [a, b, c] = mesh.triangles.emplace_back(face.nodes);
            const double area =
                length(cross(proxy.rest[b] - proxy.rest[a], proxy.rest[c] - proxy.rest[a])) / 2;
            for (const std::uint32_t corner : face.nodes) areas_[corner] += area / 3;
        }
        std::vector<std::string> notices;
        at_rest_ = proxy.has_inside() ? make_solid({MeshShape{std::make_shared<const Mesh>(mesh)}}, notices)
                                      : make_shell(mesh.vertices, mesh.triangles);
    }
    return refitted(*at_rest_, places);
}

bool ImmersedSurface::look_at(Deformable& deformable, const Bounds& region) {
    const collision::Proxy& proxy = deformable.proxy();
    if (proxy.faces.empty() || !bounds_of(proxy.position).overlaps(region)) return false;
    std::vector<Vec3> places(proxy.node_count());
    for (std::size_t point = 0; point < places.size(); ++point) places[point] = on_surface(proxy, point);
    collider_ = {.solid = solid_at(proxy, places), .thickness = proxy.has_inside() ? 0 : proxy.thickness};
    return true;
}

bool ImmersedSurface::begin_step(Deformable& deformable, std::span<ImmersedPoint> points, const Step& step,
                                 const Bounds& region, double cell_size, double density) {
    const collision::Proxy& proxy = deformable.proxy();
    deformable_ = &deformable;
    points_ = points;
    duration_ = step.duration;
    free_velocities_.resize(points.size());
    shown_velocities_.resize(points.size());
    // A solid that starts deep in a fluid bears its pressure from the first, and is not rushed in upon.
    give_ = step.index == 0 && proxy.has_inside() ? 1e-3 : 1;
    std::vector<Vec3> from(points.size()), to(points.size());
    for (std::size_t index = 0; index < points.size(); ++index) {
        ImmersedPoint& point = points[index];
        const Vec3 place = on_surface(proxy, index);
        const bool was_wet = point.damping > 0;
        const Vec3 velocity = was_wet ? (place - point.start) / duration_ : proxy.velocity[index];
        // It felt pull − damping × velocity, and would have been slower by that over the damping.
        free_velocities_[index] = was_wet ? velocity * 2.0 - point.pull / point.damping : velocity;
        from[index] = point.shown;
        to[index] = place + velocity * duration_;
        shown_velocities_[index] = (to[index] - from[index]) / duration_;
        point = {to[index], place};
    }
    Bounds range = bounds_of(from);
    range.add(bounds_of(to));
    if (!range.overlaps(region)) return false;

    collider_ = {.solid = solid_at(proxy, from), .thickness = proxy.has_inside() ? 0 : proxy.thickness};
    at_end_ = solid_at(proxy, to);
    collider_.deformation = std::make_shared<const Deformation>(collider_.solid, at_end_, duration_);
    impulses_.assign(points.size(), {});
    dampings_.resize(points.size());
    // In a mesh that is finer than the grid, the few points that a cell's face meets stand for the others.
    for (std::size_t index = 0; index < points.size(); ++index)
        dampings_[index] = density * cell_size * max(areas_[index], square(cell_size) / 3) / duration_;
    return true;
}

ImmersedSurface::Seat ImmersedSurface::nearest(const Vec3& point, double share) const {
    const MeshSurface& surface = *collider_.solid->surface();
    const SurfacePoint found = BlendedSurface{surface, *at_end_->surface(), share}.nearest(point).value();
    Seat seat{surface.triangles()[found.triangle], found.weights};
    for (std::uint32_t& corner : seat.corners) corner = surface.sources()[corner];
    return seat;
}

void ImmersedSurface::predict(double seconds, std::span<Twist> velocities,
                              std::span<double> mobilities) const {
    for (std::size_t index = 0; index < points_.size(); ++index) {
        velocities[index] = {free_velocities_[index], {}};
        mobilities[index] = give_ / (dampings_[index] * seconds);
    }
}

void ImmersedSurface::take(std::span<const Wrench> impulses) {
    for (std::size_t index = 0; index < points_.size(); ++index) impulses_[index] += impulses[index].linear;
}

void ImmersedSurface::lay_drags() {
    for (std::uint32_t index = 0; index < points_.size(); ++index) {
        if (impulses_[index] == Vec3{}) continue;
        const double damping = dampings_[index];
        const Vec3 force = impulses_[index] / duration_,
                   velocity = free_velocities_[index] + force * (give_ / damping);
        points_[index].pull = force + velocity * damping;
        points_[index].damping = damping;
        deformable_->drags.push_back({index, points_[index].pull, damping, force});
    }
}

}  // namespace sim::coupling
