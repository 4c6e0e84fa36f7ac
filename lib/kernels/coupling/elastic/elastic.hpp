// How a solver of elastic solids takes part in islands that span solvers.
//
// A stiff solid feels a touch all through within a substep, so its contacts cannot be solved after its
// material, as a cloth's are. It therefore takes no steps of its own. It gives its masses and its forces, and
// the island takes all its solids through time together with what they touch (group.hpp). Its proxy has no
// nodes of its own: each point of it is a weighted sum of the solid's nodes.
#pragma once

#include "kernels/core/stepping.hpp"
#include "kernels/coupling/deformable.hpp"
#include "kernels/coupling/elastic/contact_memory.hpp"
#include "kernels/coupling/elastic/preconditioner.hpp"

namespace sim::coupling {

struct Term {
    std::uint32_t node = 0;
    double weight = 0;
};

/// Adds its weight to that of the same node among the terms from `first` on, or else appends it.
inline void add_term(std::vector<Term>& terms, std::size_t first, const Term& term) {
    for (Term& own : std::span(terms).subspan(first)) {
        if (own.node == term.node) return void(own.weight += term.weight);
    }
    terms.push_back(term);
}

/// Points that nodes carry. The first are the proxy's.
class Embedding {
public:
    /// Returns its index.
    std::uint32_t add_point(std::span<const Term> terms) {
        terms_.insert(terms_.end(), terms.begin(), terms.end());
        starts_.push_back(terms_.size());
        return static_cast<std::uint32_t>(starts_.size() - 2);
    }

    std::span<const Term> terms_of(std::size_t point) const {
        return std::span(terms_).subspan(starts_[point], starts_[point + 1] - starts_[point]);
    }
    Vec3 at(std::size_t point, std::span<const Vec3> at_nodes) const {
        Vec3 sum;
        for (const auto& [node, weight] : terms_of(point)) sum += at_nodes[node] * weight;
        return sum;
    }

private:
    std::vector<Term> terms_;
    std::vector<std::size_t> starts_{0};
};

/// A point that is held, and the parabola along which it is led through a step.
struct Tether {
    std::uint32_t point = 0;
    std::uint32_t body = no_index;     ///< index into the solver of bodies, if it pulls on one
    Vec3 anchor;                       ///< m, in the axes of that body's solid
    const Elastic* partner = nullptr;  ///< or else another solid that it pulls on
    std::vector<Term> seat;            ///< its place on that, of that one's nodes
    Vec3 start, slope,
        bend;  ///< m from either place, or else from the world's origin, by the share of the step

    bool pulls_on_nothing() const { return body == no_index && partner == nullptr; }

    Vec3 at(double share) const { return start + (slope + bend * share) * share; }
    Vec3 rate_at(double share) const { return slope + bend * (2 * share); }
};

/// What the errors of an island's solids asked for at the end of its last interval.
struct ElasticPace {
    using Scalar = double;
    double share = 1;         ///< of a step: the longest implicit substep
    double energy = 0;        ///< J of motion that they have had of late, against which errors are measured
    double solves = 0;        ///< that the last implicit substeps took, each
    double firmness = 1;      ///< of the springs that implicit substeps solve contacts with; see Stage
    double is_in_impact = 0;  ///< 1 while an impact lasts that is shorter than any implicit substep

    bool is_possible() const {
        return share > 0 && share <= 1 && energy >= 0 && solves >= 0 && firmness >= 1;
    }
};

class Elastic : public Deformable {
public:
    struct Nodes {
        std::vector<Vec3> position, velocity;
        std::vector<double> mass;  ///< kg, positive
        std::vector<std::uint8_t>
            is_led;  ///< whether it is itself the point of a tether that pulls on nothing
    };
    using UseForces = FunctionRef<void(std::size_t, std::span<const Vec3>)>;
    struct Options {
        double damping = 0;  ///< 1/s
        Stepping stepping = Stepping::automatic;
        int least_substeps = 1;
        double crossing_time = 0;  ///< s that a shear wave takes through it
        /// A solve of its preconditioner, with a product, costs about as much as so many explicit substeps.
        double substeps_in_a_solve = 0;
    };
    /// What the island keeps with each solid from step to step.
    struct Memory {
        ElasticPace pace;
        Preconditioner preconditioner;
        ContactMemory contacts;  ///< the island's first solid has those of all
        int substeps_taken =
            0;  ///< in the last step, if all had been as short as its shortest; only for reports

        void list_fields(const StateVisitor& visit) {
            visit("elastic_pace", pace);
            preconditioner.list_fields(visit);
            contacts.list_fields(visit);
        }
        bool fits(std::size_t node_count) const {
            return pace.is_possible() && preconditioner.fits(node_count) && contacts.is_possible();
        }
    };

    virtual Nodes& nodes() = 0;
    virtual Memory& memory() = 0;
    virtual Options options() const = 0;
    virtual const Embedding& embedding() const = 0;
    /// Their paths are those of the step that was begun last.
    virtual std::span<const Tether> tethers() const = 0;
    /// Puts the proxy where the nodes are.
    virtual void place_proxy() = 0;

    /// N, of the material alone.
    virtual void find_forces(std::span<const Vec3> position, std::span<Vec3> forces) = 0;
    /// The same for an explicit substep, in which they may be rounded if that stirs nothing visibly.
    /// Once all positions have been read, `use` gets them block by block, on any threads, with the first node
    /// of each.
    virtual void find_quick_forces(std::span<const Vec3> position, UseForces use) = 0;
    /// The stiffness matrix at `position` times `direction`.
    virtual void multiply(std::span<const Vec3> position, std::span<const Vec3> direction,
                          std::span<Vec3> product) = 0;
    /// Damps, for so many seconds, the motion that is too fine for its nodes to carry.
    virtual void calm(std::span<Vec3> velocity, double seconds) = 0;
    /// rad/s that no vibration about `position` exceeds.
    virtual double highest_frequency(std::span<const Vec3> position) = 0;

    // What the preconditioner is made of.
    virtual sparse::BlockMatrix make_matrix() const = 0;
    /// Adds `weight` times a matrix that is near the stiffness at `position`, and never negative.
    virtual void add_stiffness(std::span<const Vec3> position, double weight,
                               sparse::BlockMatrix& matrix) const = 0;
    /// Of the nodes, as sparse::make_multigrid takes them.
    virtual std::vector<Vec3> grid_places() const = 0;
};

}  // namespace sim::coupling
