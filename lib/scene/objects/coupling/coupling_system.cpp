#include "scene/objects/coupling/coupling_system.hpp"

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
    for (Client* client : clients_) client->start();
}

void CouplingSystem::step(const Step& step) {
    for (Client* client : clients_) client->before(step);
    try {
        coupling_.step(step, colliders_->colliders(),
                       bodies_->ranges().empty() ? nullptr : &bodies_->participant());
    } catch (const rigid::BodyDivergence& divergence) {
        throw bodies_->named(divergence);
    }
    for (Client* client : clients_) client->after(step);
}

std::unique_ptr<System> make_coupling_system() { return std::make_unique<CouplingSystem>(); }

}  // namespace sim::scene
