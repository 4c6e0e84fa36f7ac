#include "scene/objects/coupling/coupling_system.hpp"

#include <algorithm>

#include "kernels/collision/proxies/tangles.hpp"
#include "kernels/geometry/search/nearby_items.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "scene/blame.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/setup.hpp"

namespace sim::scene {

void CouplingSystem::add(coupling::Deformable& deformable, Client& client, const Setup& setup) {
    std::vector<std::string> notices;
    coupling_.add(deformable, notices);
    setup.notice(notices);
    clients_.push_back(&client);
}

void CouplingSystem::start(Setup& setup) {
    colliders_ = &setup.shared<ColliderSystem>();
    bodies_ = &setup.shared<RigidSystem>();
    FollowedSurfaces surfaces;
    for (Client* client : clients_) client->start(surfaces);
    report_solids_crossed(setup);
}

/// After a later start, only the pairs that are new.
void CouplingSystem::report_solids_crossed(const Setup& setup) {
    const std::size_t collider_count = colliders_->colliders().size();
    const rigid::Bodies& bodies = bodies_->model().bodies;
    std::vector<Collider> all(colliders_->colliders().begin(), colliders_->colliders().end());
    for (std::size_t body = 0; body < bodies.count(); ++body)
        all.push_back({.solid = bodies[body].solid, .pose = bodies_->state().pose[body]});
    std::vector<Bounds> bounds;
    bounds.reserve(all.size());
    for (const Collider& solid : all) bounds.push_back(solid.bounds());
    const NearbyItems nearby(bounds);
    collision::SolidSurfaces surfaces;
    for (std::size_t index = 0; index < deformables().size(); ++index) {
        collision::Proxy& proxy = deformables()[index]->proxy();
        Met met{.is_new = index >= reported_deformables_};
        std::vector<Collider>& solids = met.solids;
        std::vector<const std::string*>& owners = met.owners;
        for (const std::uint32_t solid : nearby.in_order_near(
                 bounds_of(proxy.position).grown(proxy.faces.empty() ? proxy.thickness : 0))) {
            if (index < reported_deformables_ && solid < reported_solids_) continue;
            const bool is_body = solid >= collider_count;
            if (is_body && !bodies_->is_obstacle(solid - collider_count, proxy.name)) continue;
            solids.push_back(all[solid]);
            owners.push_back(is_body ? &bodies[solid - collider_count].filter.name
                                     : &colliders_->owner(solid));
        }
        if (proxy.faces.empty()) clients_[index]->meet(met, setup);
        if (solids.empty() || proxy.faces.empty()) continue;
        std::vector<std::string> notices;
        collision::report_solids_crossed(
            proxy, solids, surfaces, [&](std::size_t solid) { return '"' + *owners[solid] + '"'; }, notices);
        for (const std::string& text : notices) setup.notice(proxy.name + ": " + text);
    }
    reported_deformables_ = deformables().size();
    reported_solids_ = collider_count + bodies.count();
}

void CouplingSystem::step(const Step& step) {
    FollowedSurfaces surfaces;
    for (Client* client : clients_) client->before(step, surfaces);
    try {
        coupling_.step(step, colliders_->colliders(),
                       bodies_->ranges().empty() ? nullptr : &bodies_->participant());
    } catch (const rigid::BodyDivergence& divergence) {
        throw bodies_->named(divergence);
    }
    for (Client* client : clients_) client->after(step);
}

std::string CouplingSystem::remedy() const {
    const auto is_solid = [](coupling::Deformable* deformable) {
        return dynamic_cast<coupling::Sheet*>(deformable) == nullptr;
    };
    if (std::ranges::all_of(deformables(), is_solid))
        return "hold it by more of itself, move its pins and what it touches more gently, or stiffen the "
               "material";
    return "raise solver.substeps, or leave it out to have it chosen, or soften the material";
}

std::unique_ptr<System> make_coupling_system() { return std::make_unique<CouplingSystem>(); }

}  // namespace sim::scene
