// Implicit viscosity, with no stress at the surface (Batty and Bridson 2008), solved together with the
// carriers.
//
// The new velocity has the least sum of its change's kinetic energy and what the strain dissipates. Normal
// strains lie at the cells' centres and shears on their edges, each weighted by the liquid there. A face in a
// solid moves with it, and a strain across a wall counts by the inverse of the distance to that.
//
// Viscosity and pressure taken once each would let thick liquids slip along walls and stretch too easily. So
// the two take turns, and each turn of this adds only what the stress has changed by. A bulk viscosity on
// that change keeps it nearly free of divergence, so that few turns are needed, and leaves the answer as it
// is.
#pragma once

#include "kernels/liquid/flip/stage.hpp"

namespace sim::liquid {

/// All times the viscosity × substep / (density × cell size²).
struct StrainWeights {
    Field normal, bulk;
    FaceFields shear;  ///< on the edges along each axis
};

struct Stresses {
    FaceFields normal;  ///< at the centres
    FaceFields shear;   ///< on the edges
};

/// Scratch.
class Viscosity {
public:
    explicit Viscosity(const CellGrid& grid);

    /// Viscosity × substep / (density × cell size²).
    static double diffusion_number(const Stage& stage);

    /// The stage lasts until `clear`. `takes_turns` says whether `solve` will follow projections.
    void begin(const Stage& stage, const FaceFields& open, bool takes_turns);
    void clear();

    struct Turn {
        double change = 0;  ///< over the velocity
        double ratio = 0;   ///< of the part of the change that is along the last turn's, to that
    };

    /// Finds the change of the velocity, to which it gives the walls' and the solids'.
    Turn solve(FaceFields& velocity);
    /// Adds a multiple of that change to the velocity and the carriers, and its bulk stress to `pressure`.
    void push(float multiple, FaceFields& velocity, Field& pressure);

private:
    /// Of the faces that are free, and of the carriers.
    struct Motion {
        FaceFields faces;
        std::vector<coupling::Twist> carriers;
    };
    struct Forces {
        FaceFields faces;
        std::vector<coupling::Wrench> carriers;
    };

    void find_weights(bool has_bulk);
    void find_carrier_drags();
    void set_given_velocities(FaceFields& velocity) const;
    /// What resists a motion, or a change of one, on all faces.
    void find_resistance(FaceFields& velocity, bool is_change, FaceFields& resistance);
    void gather(const FaceFields& resistance, std::vector<coupling::Wrench>& on_carriers) const;
    double multiply();
    coupling::Twist preconditioned(std::size_t carrier) const;
    void iterate();

    const Stage* stage_ = nullptr;
    std::vector<Strip> strips_;  ///< near the liquid
    std::vector<const SolidFace*> in_solids_;
    std::vector<double> carrier_scales_;  ///< of their mobilities, in the preconditioner
    StrainWeights weights_;
    Stresses stresses_;
    FaceFields mass_, inverse_;  ///< zero on faces that are not free
    FaceFields resisted_;        ///< so far in the substep
    FaceFields last_change_;
    Motion change_, direction_;
    Forces residual_, product_;
};

/// The arithmetic, in vector lanes.
namespace viscosity {

void find_weights(std::span<const Strip> strips, const LevelSet& level_set, float number, float bulk_ratio,
                  StrainWeights& weights);
void find_masses(std::span<const Strip> strips, const LevelSet& level_set, const FaceFields& open,
                 const StrainWeights& weights, FaceFields& mass, FaceFields& inverse);
void find_stresses(std::span<const Strip> strips, const NodeIndex& strides, const StrainWeights& weights,
                   const FaceFields& velocity, bool has_bulk, Stresses& stresses);
void find_resistance(std::span<const Strip> strips, const NodeIndex& strides, const Stresses& stresses,
                     FaceFields& resistance);
/// Returns the sum of `weight` × `one` × `other`.
double weighted_dot(std::span<const Strip> strips, const FaceFields& weight, const FaceFields& one,
                    const FaceFields& other);
/// Adds the inertia to the product, and drops it on faces that are not free. Returns its dot with the
/// direction.
double finish_product(std::span<const Strip> strips, const FaceFields& mass, const FaceFields& direction,
                      FaceFields& product);
void turn(std::span<const Strip> strips, const FaceFields& inverse, const FaceFields& residual, float kept,
          FaceFields& direction);
void add_bulk_pressure(std::span<const Strip> strips, const NodeIndex& strides, const Field& bulk,
                       float multiple, const FaceFields& change, Field& pressure);

}  // namespace viscosity

}  // namespace sim::liquid
