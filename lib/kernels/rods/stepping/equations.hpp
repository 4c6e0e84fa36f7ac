// The linear equations of one Newton step: the chain's band, and the terms of all that it is joined to.
//
// A *block* is the unknowns of a node of the chain, or after those, of something outside it: the shift of a
// body's centre, its turn, or the shift of a node of a sheet or a solid. As long as every term falls within
// the band, that is all there is to solve. Otherwise a sparse factorization takes the band with the rest.
#pragma once

#include "kernels/coupling/elastic/elastic.hpp"
#include "kernels/rods/stepping/chain.hpp"
#include "kernels/sparse/small_blocks.hpp"

namespace sim::rods {

using coupling::Term;

/// A block outside the chain. It has no angle.
struct Outer {
    Mat3 mass;     ///< kg, or kg·m² for a turn
    Vec3 shift;    ///< m or rad since the substep began
    Vec3 free;     ///< where it would be with no forces
    Mat3 mixed{};  ///< kg·m of a turn: what couples it to the block before, its body's centre
};

/// Of two segments it is the skins that stick, which move along them as they turn. So the outer of two turns
/// on a drum goes faster than the inner.
struct Skins {
    Vec3 normal;
    std::array<Vec3, 2> levers;

    /// Of the four nodes: its move adds this times its part along the normal.
    Vec3 lever_of(std::size_t term) const { return term % 2 == 0 ? -levers[term / 2] : levers[term / 2]; }
};

/// A point that blocks carry: their weighted sum, less what the turn of a body adds at `arm`.
struct Carried {
    std::span<const Term> terms;
    std::uint32_t turn = no_index;
    Vec3 arm{};                    ///< m
    const Skins* skins = nullptr;  ///< if the terms are the nodes of two segments

    /// `move_of(block)` is that of each.
    template <class MoveOf>
    Vec3 move_by(const MoveOf& move_of) const {
        Vec3 sum = turn == no_index ? Vec3{} : cross(arm, move_of(turn));
        for (std::size_t term = 0; term < terms.size(); ++term) {
            const Vec3 move = move_of(terms[term].node);
            sum += move * terms[term].weight;
            if (skins != nullptr) sum += skins->lever_of(term) * dot(skins->normal, move);
        }
        return sum;
    }
};

/// A block's part in a row of a Jacobian.
struct Coefficient {
    std::uint32_t block = 0;
    Unknowns<double> by;
};

class Equations {
public:
    explicit Equations(Chain& chain) : chain_(chain) {}

    /// s, of the stage.
    double seconds() const { return chain_.seconds(); }
    std::vector<Outer>& outers() { return outers_; }
    Outer& outer(std::uint32_t block) { return outers_[block - chain_.node_count()]; }
    std::uint32_t add_outer(const Mat3& mass) {
        outers_.push_back({mass});
        return static_cast<std::uint32_t>(chain_.node_count() + outers_.size() - 1);
    }

    /// Starts from the strands' own terms and the inertia of all blocks.
    void linearize();
    /// A force in N on the point, which falls by `stiffness` times its step.
    void add_spring(const Carried& point, const Vec3& force, const Mat3& stiffness);
    void add_force(std::uint32_t block, const Vec3& force);
    void add_force(std::uint32_t block, const Unknowns<double>& force);
    /// Adds the block and, off the diagonal, its transpose.
    void add_stiffness(std::uint32_t row, std::uint32_t column, const Mat3& block);
    /// The stiffness Jᵀ J of three rows of a Jacobian, which name the same blocks.
    void add_squares(const std::array<std::span<const Coefficient>, 3>& rows);

    void solve();
    /// m or rad, once it is solved.
    Vec3 step_of(std::uint32_t block) {
        const double* step = chain_.right_of(block);
        return {step[0], step[chain_.lanes()], step[2 * chain_.lanes()]};
    }
    Vec3 step_of(const Carried& point) {
        return point.move_by([&](std::uint32_t block) { return step_of(block); });
    }
    /// Moves the chain and the outer blocks.
    void take_step(double share);

private:
    using Block = sparse::SmallBlockSolver::Block;

    /// `size` rows and columns of it, where `row` is not before `column`.
    template <std::size_t Size, class EntryAt>
    void add_entries(std::uint32_t row, std::uint32_t column, const EntryAt& entry_at);
    void add_spring_between_skins(const Carried& point, const Vec3& force, const Mat3& stiffness);
    /// Lists a block of the band with the others, unless it is zero.
    template <std::size_t Apart>
    void gather_block(std::uint32_t row);

    Chain& chain_;
    std::vector<Outer> outers_;
    std::vector<sparse::SmallBlockSolver::Pair> pairs_;  ///< of the blocks beyond the band
    std::vector<Block> blocks_;
    sparse::SmallBlockSolver solver_;
};

}  // namespace sim::rods
