#include "kernels/coupling/drags.hpp"

namespace sim::coupling {
namespace {

class Dragger {
public:
    Dragger(Surfaces& surfaces, std::uint32_t member, double seconds)
        : surfaces_(surfaces), member_(member), seconds_(seconds) {}

    /// Adds what the force lacks beyond `known`, at the velocity that the point then ends with.
    Vec3 settle(const Drag& drag, const Vec3& known) {
        select(drag);
        double inverse_mass = 0;
        for (const auto& [node, weight] : terms_)
            inverse_mass += square(weight) * surfaces_.inverse_mass(node);
        const Vec3 velocity = surfaces_.move(member_, drag.point) / seconds_;
        const Vec3 force =
            (drag.pull - velocity * drag.damping - known) / (1 + drag.damping * seconds_ * inverse_mass);
        push(force);
        return force;
    }

    void push(const Drag& drag, const Vec3& force) {
        select(drag);
        push(force);
    }

private:
    void select(const Drag& drag) {
        terms_.clear();
        surfaces_.add_terms(member_, drag.point, 1, terms_);
    }
    void push(const Vec3& force) {
        for (const auto& [node, weight] : terms_)
            surfaces_.push(node, force * (weight * surfaces_.inverse_mass(node) * square(seconds_)));
    }

    Surfaces& surfaces_;
    std::uint32_t member_;
    double seconds_;
    std::vector<Term> terms_;
};

}  // namespace

void apply_drags(Surfaces& surfaces, DragTurn turn, double seconds) {
    for (std::uint32_t member = 0; member < surfaces.members().size(); ++member) {
        if ((surfaces.members()[member].sheet != nullptr) != (turn == DragTurn::sheets)) continue;
        std::vector<Drag>& drags = surfaces.members()[member].deformable->drags;
        Dragger dragger(surfaces, member, seconds);
        if (turn != DragTurn::before_implicit_solids) {
            for (const Drag& drag : drags) dragger.settle(drag, {});
            continue;
        }
        // The material has yet to answer, so only a change of the force is taken to move the points.
        std::vector<Vec3> changes;
        changes.reserve(drags.size());
        for (const Drag& drag : drags) changes.push_back(dragger.settle(drag, drag.force));
        for (std::size_t index = 0; index < drags.size(); ++index) {
            dragger.push(drags[index], drags[index].force);
            drags[index].force += changes[index];
        }
    }
}

}  // namespace sim::coupling
