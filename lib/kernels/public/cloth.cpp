#include "sim/cloth.hpp"

#include "kernels/cloth/frame.hpp"
#include "kernels/cloth/system.hpp"

namespace sim {

struct ClothSimulation::Parts {
    Step step;  ///< the next to be taken
    cloth::System system;
    std::vector<const cloth::Cloth*> cloths;
    std::vector<Collider> colliders;
    std::vector<std::string> notices;
};

ClothSimulation::ClothSimulation(double step_duration, const Vec3& gravity)
    : parts_(std::make_unique<Parts>()) {
    if (!(step_duration > 0)) throw InvalidSetting("step_duration", "a step must last longer than 0 s");
    parts_->step = {step_duration, gravity, 0, 0, step_duration};
}

ClothSimulation::ClothSimulation(ClothSimulation&&) noexcept = default;
ClothSimulation& ClothSimulation::operator=(ClothSimulation&&) noexcept = default;
ClothSimulation::~ClothSimulation() = default;

std::size_t ClothSimulation::add_cloth(cloth::Settings settings) {
    parts_->cloths.push_back(
        &parts_->system.add(std::move(settings), parts_->step.duration, parts_->notices));
    return parts_->cloths.size() - 1;
}

void ClothSimulation::add_collider(const Shape& shape, double friction) {
    parts_->colliders.push_back({make_solid(shape, parts_->notices), {.friction = friction}});
}

void ClothSimulation::step() {
    std::vector<cloth::Obstacle> obstacles;
    obstacles.reserve(parts_->colliders.size());
    for (const Collider& collider : parts_->colliders) obstacles.push_back({collider});
    parts_->system.step(parts_->step, obstacles);
    parts_->system.list_fields(StateVisitor([](const StateField& field) {
        if (!field.is_finite())
            throw Divergence("a cloth's " + std::string(field.name) + " is no longer finite");
    }));
    parts_->step = parts_->step.next();
}

double ClothSimulation::time() const { return parts_->step.start_time; }

Mesh ClothSimulation::mesh(std::size_t cloth) const {
    const cloth::Cloth& chosen = *parts_->cloths.at(cloth);
    return {faces_of(chosen), vertices_of(chosen)};
}

const std::vector<std::string>& ClothSimulation::notices() const { return parts_->notices; }

}  // namespace sim
