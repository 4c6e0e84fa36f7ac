#include "kernels/cloth/system.hpp"

#include "kernels/cloth/stepper.hpp"

namespace sim::cloth {

System::System() : stepper_(std::make_unique<Stepper>()) {}
System::~System() = default;

Cloth& System::add(Settings settings, double step_duration, std::vector<std::string>& notices) {
    return *cloths_.emplace_back(std::make_unique<Cloth>(std::move(settings), step_duration, notices));
}

void System::step(const Step& step, std::span<Obstacle> obstacles) {
    for (const auto& cloth : cloths_) stepper_->step(std::array{cloth.get()}, step, obstacles);
    for (const auto& cloth : cloths_) cloth->tear();
}

void System::list_fields(const StateVisitor& visit) {
    for (const auto& cloth : cloths_) cloth->list_fields(visit);
}

void System::state_was_replaced() {
    for (const auto& cloth : cloths_) cloth->state_was_replaced();
}

}  // namespace sim::cloth
