// The pressure that keeps the liquid's volume, solved together with all that it pushes.
//
// The unknown of a cell is its pressure × substep / (density × cell size), so that its difference across a
// face is what that face loses in m/s. At the surface the pressure is the air's, at its true place between
// two centres (ghost fluid; Gibou, Fedkiw, Cheng and Kang 2002). A face counts by its open share, and through
// the rest flows the solid. Carriers add J M⁻¹ Jᵀ to the equations, which is applied and never stored (Batty,
// Bertails and Bridson 2007).
#pragma once

#include "kernels/fields/poisson.hpp"
#include "kernels/liquid/flip/sheets.hpp"

namespace sim::liquid {

/// The flow through a face that is less open may be a jet in a crack, which no particle should take for its
/// own.
inline constexpr float least_telling_opening = 0.15F;

/// Scratch.
class Projection {
public:
    explicit Projection(const CellGrid& grid);

    /// Sets up the equations. The stage lasts until `clear`.
    void begin(const Stage& stage);
    void clear();

    /// By face, with ghosts at the periodic sides. A wall is not open.
    const FaceFields& open() const { return open_; }
    /// 1 on the faces that the pressure acts on and that are not nearly closed, or else 0.
    FaceFields& is_wet() { return is_wet_; }
    /// On those, the inverse of the cells from a centre to the next, or to the surface.
    const FaceFields& reach() const { return reach_; }

    /// Finds the pressure that takes the divergence out of the velocity. It may be called again.
    void solve(FaceFields& velocity);
    /// Lets a multiple of that pressure act on the wet faces of a velocity, and on the carriers.
    void push(float multiple, FaceFields& velocity);
    /// Lays the weight of the skins on the carriers, after a first push. Returns whether there was any.
    bool weigh_skins();
    /// Gives the moves, in cells, that even out the particles and keep them with the surfaces.
    void even_out(FaceFields& moves);
    /// Pa by cell, of all projections since `begin`, and a cell beyond the liquid.
    void find_pressure(Field& pressure) const;
    /// Their sum, in the units of the unknowns.
    Field& total() { return total_; }

private:
    struct Anchor {
        std::int32_t cell = 0;
        float weight = 0;
    };

    /// Where a source under the surface pours.
    struct Spring {
        std::int32_t cell = 0;
        float speed = 0;  ///< m/s, if it all went through one face
    };

    void find_open_faces();
    void add_springs(const Pouring& source);
    void add_helping_anchors(PoissonLevel& equations);
    void add_to_cells(const SolidFace& face, double outflow, Field& sums) const;
    void find_impulses(const Field& unknowns);
    void remove_help(const Field& of, Field& product, bool keeps_pins) const;
    void balance_pockets(bool also_yielding);
    float mean_excess(const Pocket& pocket) const;

    const Stage* stage_ = nullptr;
    Poisson poisson_;
    FaceFields open_, is_wet_, reach_;
    Field unknowns_, total_, excess_;
    std::vector<Pocket> pockets_;
    std::vector<Spring> springs_;
    /// They stand for what yields in the preconditioner, and are taken out of the equations again.
    std::vector<Anchor> helping_anchors_;
    std::vector<const SolidFace*> yielding_;  ///< but for those of sheets
    WetSheets sheets_;
    std::vector<coupling::Wrench> impulses_;
    std::vector<coupling::Twist> responses_;
    bool has_projected_ = false;
};

/// The arithmetic, in vector lanes.
namespace projection {

void find_open(const TileSet& region, const FaceFields& closed, FaceFields& open);
void find_reach(const TileSet& region, const Field& distance, const FaceFields& open, FaceFields& reach,
                FaceFields& is_wet);
void fill_equations(const Field& distance, const FaceFields& open, const FaceFields& reach,
                    PoissonLevel& equations);
void find_inflow(const PoissonLevel& equations, const FaceFields& open, const FaceFields& velocity,
                 Field& inflow);
/// By how much the particles and the solids overfill each cell.
void find_excess(const PoissonLevel& equations, const LevelSet& level_set, const FaceFields& open,
                 Field& excess);
void subtract_gradient(const TileSet& region, const Field& unknowns, const FaceFields& reach, float multiple,
                       float most, FaceFields& from);

}  // namespace projection

}  // namespace sim::liquid
