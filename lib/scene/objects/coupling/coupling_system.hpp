// Steps every deformable of a scene, with the rigid bodies that may meet one. The rigid system then steps the
// others.
#pragma once

#include "kernels/coupling/coupling.hpp"
#include "scene/objects/followed_surfaces.hpp"
#include "scene/system.hpp"

namespace sim::scene {

class ColliderSystem;
class RigidSystem;

class CouplingSystem final : public System {
public:
    /// The solids around a deformable as it starts, with the names of their objects.
    struct Met {
        std::vector<Collider> solids;
        std::vector<const std::string*> owners;
        bool is_new = true;  ///< the deformable itself; otherwise only these solids are
    };

    /// What an object has to do around the steps of its deformable.
    class Client {
    public:
        virtual ~Client() = default;
        /// See System::start.
        virtual void start(FollowedSurfaces& /*surfaces*/) {}
        /// Comes once all have started, to a deformable that has no faces.
        virtual void meet(const Met& /*met*/, const Setup& /*setup*/) {}
        virtual void before(const Step& /*step*/, FollowedSurfaces& /*surfaces*/) {}
        virtual void after(const Step& /*step*/) {}
    };

    /// Both last as long as the scene.
    void add(coupling::Deformable& deformable, Client& client, const Setup& setup);

    std::span<coupling::Deformable* const> deformables() const { return coupling_.deformables(); }

    Phase phase() const override { return Phase::coupling; }
    void start(Setup& setup) override;
    void step(const Step& step) override;
    void list_fields(const StateVisitor& visit) override { coupling_.list_fields(visit); }
    void state_was_replaced() override { coupling_.state_was_replaced(); }
    std::string remedy() const override;

private:
    void report_solids_crossed(const Setup& setup);

    coupling::Coupling coupling_;
    std::vector<Client*> clients_;
    const ColliderSystem* colliders_ = nullptr;
    RigidSystem* bodies_ = nullptr;
    std::size_t reported_deformables_ = 0, reported_solids_ = 0;
};

}  // namespace sim::scene
