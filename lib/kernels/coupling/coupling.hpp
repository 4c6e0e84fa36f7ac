// Steps everything that may meet across solvers. Contact belongs to none of them.
//
// A step is: a broad phase over what each deformable and body may reach; the islands that this and the joints
// and attachments make; and each island with a deformable in it, in intervals and substeps of its own
// (island.hpp). Bodies that can meet no deformable are left to their own solver, which takes the step
// afterwards.
#pragma once

#include "kernels/coupling/bodies.hpp"
#include "kernels/coupling/deformable.hpp"

namespace sim::coupling {

struct Pace;

class Coupling {
public:
    Coupling();
    ~Coupling();

    /// It must outlive the last step. `notices` gets a sentence for each proxy that it starts tangled with.
    void add(Deformable& deformable, std::vector<std::string>& notices);

    std::span<Deformable* const> deformables() const { return deformables_; }

    /// `bodies` may be null. The colliders are as they move through this step. Throws Divergence.
    void step(const Step& step, std::span<const Collider> colliders, BodySolver* bodies = nullptr);

    /// Lists the deformables' fields too.
    void list_fields(const StateVisitor& visit);
    /// Throws InvalidSetting if the fields do not fit.
    void state_was_replaced();

private:
    std::vector<Deformable*> deformables_;
    std::vector<Bounds> bounds_at_start_;
    std::vector<Pace> paces_;  ///< by deformable
    struct Scratch;
    std::unique_ptr<Scratch> scratch_;
};

}  // namespace sim::coupling
