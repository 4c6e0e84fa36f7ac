#include "scene/objects/particles/point_obstacles.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/coupling/coupling_system.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/setup.hpp"

namespace sim::scene {

namespace {

/// The tree is built on the sheet at rest, so that a resumed run searches it in the same order.
std::shared_ptr<const Solid> solid_of(const collision::Proxy& sheet, std::span<const Vec3> position) {
    std::vector<Triangle> triangles;
    triangles.reserve(sheet.faces.size());
    for (const collision::Proxy::Face& face : sheet.faces) triangles.push_back(face.nodes);
    return refitted(*make_shell(sheet.rest, triangles), position);
}

/// Where the vertices of a sheet that has torn were before: each where the same corner of its triangles was.
std::vector<Vec3> places_before_tear(const collision::Proxy& sheet, const MeshSurface& before) {
    assert(before.triangles().size() == sheet.faces.size());
    std::vector<Vec3> places(sheet.position.begin(), sheet.position.end());
    for (std::uint32_t triangle = 0; triangle < sheet.faces.size(); ++triangle) {
        for (int corner = 0; corner < 3; ++corner)
            places[sheet.faces[triangle].nodes[corner]] = before.corners(triangle)[corner];
    }
    return places;
}

/// Takes `solid` to where the sheet is now, and returns that motion, in which each vertex goes straight.
Collider advance(std::shared_ptr<const Solid>& solid, const collision::Proxy& sheet, double duration) {
    if (solid->surface()->vertices().size() != sheet.position.size())
        solid = solid_of(sheet, places_before_tear(sheet, *solid->surface()));
    Collider collider{.solid = solid, .surface = {sheet.friction}, .thickness = sheet.thickness};
    if (std::ranges::equal(solid->surface()->vertices(), sheet.position)) return collider;
    solid = refitted(*solid, sheet.position);
    collider.deformation = std::make_shared<const Deformation>(collider.solid, solid, duration);
    return collider;
}

}  // namespace

PointObstacles& PointObstacles::of(const Setup& setup, Kinds kinds) {
    if (!kinds.bodies || !setup.shared<RigidSystem>().is_ignored(kinds.name)) kinds.name.clear();
    return setup.common<std::map<Kinds, PointObstacles>>().try_emplace(kinds, setup, kinds).first->second;
}

PointObstacles::PointObstacles(const Setup& setup, const Kinds& kinds)
    : name_(kinds.name),
      colliders_(&setup.shared<ColliderSystem>()),
      bodies_(kinds.bodies ? &setup.shared<RigidSystem>() : nullptr) {
    for (coupling::Deformable* deformable : setup.shared<CouplingSystem>().deformables()) {
        if (kinds.cloth && !deformable->proxy().faces.empty()) sheets_.push_back({deformable});
    }
    restart();
}

void PointObstacles::restart() {
    gathered_step_.reset();
    for (auto& [deformable, solid] : sheets_) {
        const collision::Proxy& sheet = deformable->proxy();
        solid = solid_of(sheet, sheet.position);
    }
}

const collision::ball::Obstacles& PointObstacles::during(const Step& step) {
    if (gathered_step_ == step.index) return obstacles_;
    gathered_step_ = step.index;
    gathered_.assign(colliders_->colliders().begin(), colliders_->colliders().end());
    for (std::size_t body = 0; bodies_ != nullptr && body < bodies_->model().bodies.count(); ++body) {
        if (bodies_->is_obstacle(body, name_)) gathered_.push_back(bodies_->moving_body(body));
    }
    for (auto& [deformable, solid] : sheets_)
        gathered_.push_back(advance(solid, deformable->proxy(), step.duration));
    return obstacles_ = {gathered_, step.duration, parts_};
}

}  // namespace sim::scene
