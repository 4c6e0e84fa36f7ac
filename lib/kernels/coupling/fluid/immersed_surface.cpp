#include "kernels/coupling/fluid/immersed_surface.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::coupling {
namespace {

/// Cells that the points of a patch may be from its first.
constexpr double patch_radius = 1.2;
/// A dashpot that gave back all that it has taken would ring for ever between the fluid and a stiff solid. So
/// a point is drawn by this share toward its own last velocity, and not toward the fluid's.
constexpr double lost_share = 0.6;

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
/// Grows each patch along the edges, so that it never spans a fold.
void ImmersedSurface::find_patches(const collision::Proxy& proxy, double cell_size) {
    if (leaders_.size() == proxy.node_count()) return;
    std::vector<std::vector<std::uint32_t>> neighbors(proxy.node_count());
    for (const auto& [one, other] : proxy.segments) {
        neighbors[one].push_back(other);
        neighbors[other].push_back(one);
    }
    leaders_.assign(proxy.node_count(), no_index);
    patch_areas_.assign(proxy.node_count(), 0);
    for (std::uint32_t leader = 0; leader < leaders_.size(); ++leader) {
        for (std::vector<std::uint32_t> front{leader}; !front.empty();) {
            const std::uint32_t point = front.back();
            front.pop_back();
            if (leaders_[point] != no_index ||
                distance(proxy.rest[point], proxy.rest[leader]) > patch_radius * cell_size)
                continue;
            leaders_[point] = leader;
            patch_areas_[leader] += areas_[point];
            front.insert(front.end(), neighbors[point].begin(), neighbors[point].end());
        }
    }
}

void ImmersedSurface::prepare(const collision::Proxy& proxy) {
    if (areas_.size() == proxy.node_count()) return;
    Mesh mesh{.vertices = {proxy.rest.begin(), proxy.rest.end()}};
    // A point that has no face still needs a dashpot.
    areas_.assign(proxy.node_count(), 1e-6 * square(proxy.spacing));
    for (const collision::Proxy::Face& face : proxy.faces) {
        const auto [a, b, c] = mesh.triangles.emplace_back(face.nodes);
        const double area = length(cross(proxy.rest[b] - proxy.rest[a], proxy.rest[c] - proxy.rest[a])) / 2;
        for (const std::uint32_t corner : face.nodes) areas_[corner] += area / 3;
    }
    std::vector<std::string> notices;
    at_rest_ = proxy.has_inside() ? make_solid({MeshShape{std::make_shared<const Mesh>(mesh)}}, notices)
                                  : make_shell(mesh.vertices, mesh.triangles);
}

bool ImmersedSurface::look_at(Deformable& deformable, const Bounds& region) {
    const collision::Proxy& proxy = deformable.proxy();
    if (proxy.faces.empty() || !bounds_of(proxy.position).overlaps(region)) return false;
    prepare(proxy);
    std::vector<Vec3> places(proxy.node_count());
    for (std::size_t point = 0; point < places.size(); ++point) places[point] = on_surface(proxy, point);
    collider_ = {.solid = refitted(*at_rest_, places), .thickness = proxy.has_inside() ? 0 : proxy.thickness};
    return true;
}

bool ImmersedSurface::begin_step(Deformable& deformable, std::span<ImmersedPoint> points, const Step& step,
                                 const Bounds& region, double cell_size, double density) {
    const collision::Proxy& proxy = deformable.proxy();
    deformable_ = &deformable;
    points_ = points;
    duration_ = step.duration;
    if (points.empty()) return false;
    prepare(proxy);
    find_patches(proxy, cell_size);
    damping_ = density * cell_size / duration_;
    free_velocities_.assign(points.size(), {});
    last_velocities_.assign(points.size(), {});
    shown_velocities_.assign(points.size(), {});
    // A solid that starts deep in a fluid bears its pressure from the first, and is not rushed in upon.
    give_ = step.index == 0 && proxy.has_inside() ? 1e-3 : 1;
    std::vector<Vec3> from(points.size()), to(points.size());
    for (std::size_t index = 0; index < points.size(); ++index) {
        ImmersedPoint& point = points[index];
        const Vec3 place = on_surface(proxy, index);
        const bool was_wet = point.damping > 0;
        const Vec3 velocity = was_wet ? (place - point.start) / duration_ : proxy.velocity[index];
        const Vec3 felt = point.pull - velocity * point.damping;
        const std::uint32_t leader = leaders_[index];
        last_velocities_[leader] += velocity * (areas_[index] / patch_areas_[leader]);
        free_velocities_[leader] += (velocity * areas_[index] - felt / damping_) / patch_areas_[leader];
        from[index] = point.shown;
        to[index] = place + velocity * duration_;
        shown_velocities_[leader] +=
            (to[index] - from[index]) * (areas_[index] / patch_areas_[leader] / duration_);
        point = {to[index], place};
    }
    Bounds range = bounds_of(from);
    range.add(bounds_of(to));
    if (!range.overlaps(region)) return false;

    collider_ = {.solid = refitted(*at_rest_, from), .thickness = proxy.has_inside() ? 0 : proxy.thickness};
    at_end_ = refitted(*at_rest_, to);
    collider_.deformation = std::make_shared<const Deformation>(collider_.solid, at_end_, duration_);
    impulses_.assign(points.size(), {});
    return true;
}

ImmersedSurface::Seat ImmersedSurface::nearest(const Vec3& point, double share) const {
    const MeshSurface& surface = *collider_.solid->surface();
    const SurfacePoint found = BlendedSurface{surface, *at_end_->surface(), share}.nearest(point).value();
    Seat seat{surface.triangles()[found.triangle], found.weights};
    for (std::uint32_t& corner : seat.corners) corner = leaders_[surface.sources()[corner]];
    if (collider_.thickness > 0)
        seat.sheet_normal = normalized(
            mix(surface.normal(found.triangle), at_end_->surface()->normal(found.triangle), share));
    return seat;
}

void ImmersedSurface::predict(double seconds, std::span<Twist> velocities,
                              std::span<double> mobilities) const {
    for (std::size_t index = 0; index < points_.size(); ++index) {
        velocities[index] = {free_velocities_[index], {}};
        mobilities[index] = give_ / (damping_ * patch_areas_[leaders_[index]] * seconds);
    }
}

void ImmersedSurface::take(std::span<const Wrench> impulses) {
    for (std::size_t index = 0; index < points_.size(); ++index) impulses_[index] += impulses[index].linear;
}

void ImmersedSurface::lay_drags() {
    for (std::uint32_t index = 0; index < points_.size(); ++index) {
        const std::uint32_t leader = leaders_[index];
        if (impulses_[leader] == Vec3{}) continue;
        const double damping = damping_ * areas_[index];
        const Vec3 force = impulses_[leader] * (areas_[index] / patch_areas_[leader] / duration_);
        const Vec3 velocity =
            mix(free_velocities_[leader] + force * (give_ / damping), last_velocities_[leader], lost_share);
        points_[index].pull = force + velocity * damping;
        points_[index].damping = damping;
        deformable_->drags.push_back({index, points_[index].pull, damping, force});
    }
}

}  // namespace sim::coupling
