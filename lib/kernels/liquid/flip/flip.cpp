#include "kernels/liquid/flip/flip.hpp"

#include <algorithm>

#include "kernels/fields/filters.hpp"
#include "kernels/liquid/flip/collisions.hpp"
#include "kernels/liquid/flip/projection.hpp"
#include "kernels/liquid/flip/tension.hpp"
#include "kernels/liquid/flip/viscosity.hpp"
#include "kernels/liquid/flip/walls.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::liquid {
namespace {

/// Cells that the fastest particle goes in a substep.
constexpr double courant_number = 2;
/// Of √(cell size / gravity). The shortest ripples grow beyond 1.1.
constexpr double ripple_share = 0.7;
/// Diffusion numbers. Below the first, viscosity does less than the transfers, and is left out. Above the
/// second it takes turns with the pressure.
constexpr double least_diffusion = 5e-4, thick_diffusion = 0.05;
constexpr int most_viscous_turns = 10;
/// The turns end when all that are left would change the velocity by less than this share. They are taken to
/// fall off by no less than the ratio.
constexpr double settled_turn = 0.02, slowest_decay = 0.92;
/// A face with this much liquid, in cells, keeps its velocity although no pressure acts on it: in a thin
/// liquid, and in a thick one.
constexpr float least_own_mass = 0.1F, least_stressed_mass = 0.005F;
/// A lone particle has a fraction of at most ⅛, and the corner of a block ⅜. A thick liquid draws finer
/// threads.
constexpr float spray_fraction = 0.15F, thick_spray_fraction = 0.05F;

class Flip final : public Solver {
public:
    Flip(const Settings& settings, LevelSet& level_set)
        : settings_(settings),
          level_set_(level_set),
          grid_(level_set.grid()),
          sums_{FieldOf<Vec2f>(grid_), FieldOf<Vec2f>(grid_), FieldOf<Vec2f>(grid_)},
          mass_(face_fields(grid_)),
          velocity_(face_fields(grid_)),
          moves_(face_fields(grid_)),
          spare_(face_fields(grid_)),
          pressure_(grid_),
          projection_(grid_),
          viscosity_(grid_),
          tension_(grid_) {}

    double longest_substep(const Particles& /*particles*/, double speed, double gravity) const override {
        const double cell = settings_.cell_size, way = courant_number * cell;
        const double for_speed = 2 * way / (speed + sqrt(square(speed) + 4 * gravity * way));
        const double for_tension =
            sqrt(settings_.density * cell * square(cell) / (2 * pi * settings_.surface_tension));
        return min(for_speed, min(ripple_share * sqrt(cell / gravity), for_tension));
    }

    void find_pressure(const Substep& substep, Particles& particles, coupling::Boundary& boundary) override {
        run(substep, particles, boundary);
        for (const TileSort::Bin& bin : level_set_.sorted().bins()) {
            for (std::size_t index = 0; index < bin.particles.size(); ++index)
                particles.all[bin.particles[index]].pressure = moved_.all[bin.first + index].pressure;
        }
    }

    void take(const Substep& substep, Particles& particles, coupling::Boundary& boundary) override {
        run(substep, particles, boundary);
        std::swap(particles, moved_);
    }

private:
    void run(const Substep& substep, const Particles& particles, coupling::Boundary& boundary) {
        level_set_.update(particles, boundary, substep.gravity);
        find_solid_faces(boundary);
        scatter(substep, particles);
        hold_in_nozzles(substep);
        const Stage stage{settings_, substep, level_set_, boundary, solid_faces_, held_faces_};
        projection_.begin(stage);
        if (Viscosity::diffusion_number(stage) > thick_diffusion) {
            apply_thick_forces(stage);
        } else {
            apply_thin_forces(stage);
        }
        stop_at_solids(stage, velocity_);
        stop_at_walls(stage, velocity_);
        projection_.even_out(moves_);
        if (substep.is_last) projection_.find_pressure(pressure_);
        move(stage, particles);

        projection_.clear();
        stage.region().clear_all(mass_, velocity_, moves_, spare_, pressure_);
        stage.region().clear(std::array{&sums_[0][0].x, &sums_[1][0].x, &sums_[2][0].x}, 2);
    }

    void find_solid_faces(const coupling::Boundary& boundary) {
        const coupling::CutCells& cuts = level_set_.cuts();
        solid_faces_.clear();
        collect(
            cuts.faces().size(), 512, solid_faces_, [&](std::size_t index, std::vector<SolidFace>& found) {
                const coupling::CutFace& face = cuts.faces()[index];
                const Field& fraction = level_set_.fraction();
                float wetness = fraction[face.index];
                for (int axis = 0; axis < 3; ++axis)
                    wetness += fraction[face.index - grid_.strides()[axis]] +
                               fraction[face.index + grid_.strides()[axis]];
                if (wetness == 0) return;
                found.push_back({&face, boundary.site_at(cuts.solid_with(face.owner),
                                                         grid_.to_world(face_center(face.cell, face.axis)))});
            });
    }

    void scatter(const Substep& substep, const Particles& particles) {
        level_set_.sorted().scatter(
            [&](const TileSort::Bin& bin) { scatter_motion(grid_, particles, bin, sums_); });
        for (int axis = 0; axis < 3; ++axis) level_set_.region().fold_ghosts(&sums_[axis][0].x, 2, axis);
        find_velocity(level_set_.region(), sums_, (substep.gravity * substep.duration).as<float>(), mass_,
                      velocity_);
    }

    void hold_in_nozzles(const Substep& substep) {
        held_faces_.clear();
        for (const Pouring& nozzle : substep.sources) {
            if (!nozzle.is_nozzle) continue;
            const Bounds bounds = nozzle.shape->bounds().shared_with(grid_.bounds());
            const NodeIndex last =
                min(grid_.to_cells(bounds.high).as<int>(), grid_.counts() - NodeIndex{1, 1, 1});
            for_each_between(grid_.to_cells(bounds.low).as<int>(), last, [&](const NodeIndex& cell) {
                for (int axis = 0; axis < 3; ++axis) {
                    const HeldFace face{grid_.index(cell), axis, static_cast<float>(nozzle.velocity[axis])};
                    if (mass_[axis][face.index] == 0 ||
                        nozzle.shape->distance_to(grid_.to_world(face_center(cell, axis)), 0).distance > 0)
                        continue;
                    velocity_[axis][face.index] = face.velocity;
                    held_faces_.push_back(face);
                }
            });
        }
    }

    void apply_thin_forces(const Stage& stage) {
        if (Viscosity::diffusion_number(stage) > least_diffusion) {
            viscosity_.begin(stage, projection_.open(), false);
            viscosity_.solve(velocity_);
            viscosity_.push(1, velocity_, projection_.total());
            viscosity_.clear();
        }
        if (settings_.surface_tension > 0) tension_.add(stage, projection_.reach(), velocity_);
        projection_.solve(velocity_);
        projection_.push(1, velocity_);
        if (projection_.weigh_skins()) {
            projection_.solve(velocity_);
            projection_.push(1, velocity_);
        }
        extend_from_wet(velocity_);
    }

    // Stress reaches the faces beyond the surface too, so they keep their own velocity. Were they given that
    // of the wet ones, which is a cell away, a rigid turn would be a strain.
    void apply_thick_forces(const Stage& stage) {
        extend_from_particles();
        const auto push_by_pressure = [&](float multiple) {
            projection_.push(multiple, moves_);
            extend_from_wet(moves_);
            add_multiple(stage.region(), moves_, 1, velocity_);
            stage.region().clear_all(moves_);
        };
        if (settings_.surface_tension > 0) {
            tension_.add(stage, projection_.reach(), moves_);
            add_multiple(stage.region(), velocity_, 1, spare_);
            add_multiple(stage.region(), moves_, 1, spare_);
        }
        projection_.solve(settings_.surface_tension > 0 ? spare_ : velocity_);
        push_by_pressure(1);
        projection_.weigh_skins();
        viscosity_.begin(stage, projection_.open(), true);
        for (int turn = 0; turn < most_viscous_turns; ++turn) {
            const auto [change, ratio] = viscosity_.solve(velocity_);
            viscosity_.push(1, velocity_, projection_.total());
            projection_.solve(velocity_);
            const double decay = clamp(ratio, 0.0, slowest_decay);
            // In a narrow gap the turns fall off slowly and evenly, so every third also adds all that would
            // follow it (Aitken).
            const auto rest = static_cast<float>(turn % 3 == 2 ? decay / (1 - decay) : 0);
            if (rest > 0) viscosity_.push(rest, velocity_, projection_.total());
            push_by_pressure(1 + rest);
            if (change < settled_turn * (turn > 0 ? 1 - decay : 1 - slowest_decay)) break;
        }
        viscosity_.clear();
        extend_from_particles();
    }

    /// Gives the faces in the air and in the solids a value, as far as particles sample them.
    void extend(FaceFields& fields, int axis, Field& is_known, float least_mass) {
        const TileSet& region = level_set_.region();
        const PartField own{fields[axis], spare_[0]}, other{spare_[1], spare_[2]};
        region.clear_all(spare_);
        extrapolate_layer(region, axis, {fields[axis], is_known}, other, mass_[axis], least_mass);
        extrapolate_layer(region, axis, other, own, mass_[axis], least_mass);
        extrapolate_layer(region, axis, own, other, mass_[axis], least_mass);
        extrapolate_layer(region, axis, other, own, mass_[axis], least_mass);
    }
    void extend_from_wet(FaceFields& fields) {
        for (int axis = 0; axis < 3; ++axis) extend(fields, axis, projection_.is_wet()[axis], least_own_mass);
    }
    void extend_from_particles() {
        for (int axis = 0; axis < 3; ++axis) extend(velocity_, axis, spare_[0], least_stressed_mass);
        level_set_.region().clear_all(spare_);
    }

    void move(const Stage& stage, const Particles& particles) {
        const auto cells_per_speed = static_cast<float>(stage.substep.duration / settings_.cell_size);
        Advection advection{
            grid_,
            velocity_,
            moves_,
            level_set_.fraction(),
            stage.substep.is_last ? &pressure_ : nullptr,
            cells_per_speed,
            (stage.substep.gravity * stage.substep.duration).as<float>(),
            Viscosity::diffusion_number(stage) > thick_diffusion ? thick_spray_fraction : spray_fraction};
        const auto stops = [&](int side) {
            return settings_.domain.has<SlipSide>(side) || settings_.domain.has<NoSlipSide>(side);
        };
        for (int axis = 0; axis < 3; ++axis) {
            stage.region().fill_ghosts(velocity_[axis], axis);
            stage.region().fill_ghosts(moves_[axis], axis);
            constexpr float nowhere = std::numeric_limits<float>::max();
            advection.low[axis] = stops(2 * axis) ? wall_margin : -nowhere;
            advection.high[axis] =
                stops(2 * axis + 1) ? static_cast<float>(grid_.counts()[axis]) - wall_margin : nowhere;
        }
        if (moved_.all.capacity() < particles.size()) moved_ = {};
        moved_.all.reserve(particles.all.capacity());
        moved_.all.resize(particles.size());
        moved_.ids.resize(particles.size());
        level_set_.sorted().for_each_bin([&](const TileSort::Bin& bin) {
            advect(advection, particles, bin, moved_);
            if (!stage.boundary.solids().empty())
                keep_out_of_solids(stage, advection, particles, bin, moved_);
        });
    }

    const Settings& settings_;
    LevelSet& level_set_;
    const CellGrid& grid_;
    FaceSums sums_;
    FaceFields mass_, velocity_, moves_, spare_;
    Field pressure_;
    std::vector<SolidFace> solid_faces_;
    std::vector<HeldFace> held_faces_;
    Projection projection_;
    Viscosity viscosity_;
    Tension tension_;
    Particles moved_;
};

}  // namespace

std::unique_ptr<Solver> make_flip(const Settings& settings, LevelSet& level_set) {
    return std::make_unique<Flip>(settings, level_set);
}

}  // namespace sim::liquid
