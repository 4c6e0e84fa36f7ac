// Bullet at its default settings, with every body awake, on one thread: bullet pyramid|pile
#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <memory>

#include "work.hpp"

namespace {

using peers::Solid;

btVector3 vector_of(const peers::Point& point) { return {point[0], point[1], point[2]}; }

class Engine {
public:
    explicit Engine(const std::vector<Solid>& solids) {
        world_.setGravity({0, -peers::gravity, 0});
        for (const Solid& solid : solids) {
            if (solid.kind == Solid::ball) {
                add(std::make_unique<btSphereShape>(solid.half_size[0]), solid.center, solid.mass());
            } else {
                add(std::make_unique<btBoxShape>(vector_of(solid.half_size)), solid.center, solid.mass());
            }
        }
        add(std::make_unique<btStaticPlaneShape>(btVector3(0, 1, 0), 0), {}, 0);
    }

    void step() { world_.stepSimulation(peers::step_duration, 0); }

    double mean_height() const {
        double sum = 0, count = 0;
        for (const auto& body : bodies_) {
            if (body->isStaticObject()) continue;
            sum += body->getCenterOfMassPosition().y();
            ++count;
        }
        return sum / count;
    }

private:
    void add(std::unique_ptr<btCollisionShape> shape, const peers::Point& center, float mass) {
        btVector3 inertia(0, 0, 0);
        if (mass > 0) shape->calculateLocalInertia(mass, inertia);
        auto body = std::make_unique<btRigidBody>(mass, nullptr, shape.get(), inertia);
        body->setCenterOfMassTransform(btTransform(btQuaternion::getIdentity(), vector_of(center)));
        body->setFriction(std::sqrt(peers::friction));  // a contact takes the product
        if (mass > 0) body->forceActivationState(DISABLE_DEACTIVATION);
        world_.addRigidBody(body.get());
        shapes_.push_back(std::move(shape));
        bodies_.push_back(std::move(body));
    }

    /// Beyond its pools Bullet allocates each contact by itself, which would slow it unfairly.
    static btDefaultCollisionConstructionInfo roomy() {
        btDefaultCollisionConstructionInfo pools;
        pools.m_defaultMaxPersistentManifoldPoolSize = 1 << 16;
        pools.m_defaultMaxCollisionAlgorithmPoolSize = 1 << 16;
        return pools;
    }

    std::vector<std::unique_ptr<btCollisionShape>> shapes_;
    std::vector<std::unique_ptr<btRigidBody>> bodies_;
    btDefaultCollisionConfiguration configuration_{roomy()};
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase pairs_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &pairs_, &solver_, &configuration_};
};

}  // namespace

int main(int count, char** words) {
    const std::vector<Solid> solids = peers::solids_of(count > 1 ? words[1] : "");
    if (solids.empty()) {
        std::fputs("usage: bullet pyramid|pile\n", stderr);
        return 2;
    }
    Engine engine(solids);
    peers::time_frames(
        peers::rigid_frames, [&] { engine.step(); }, [&] { return engine.mean_height(); });
}
