#include "kernels/liquid/sph/sph.hpp"

#include "kernels/liquid/sph/pressure.hpp"
#include "kernels/liquid/sph/tension.hpp"
#include "kernels/liquid/sph/viscosity.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::liquid {
namespace sph {
namespace {

/// Spacings that the fastest particle goes in a substep.
constexpr double courant_number = 0.5;
/// The same for the speed √(pressure / density), with which pressed particles rattle in their places.
constexpr double rattling_number = 0.9;
/// Of the time √(density × spacing³ / tension). A drop is still stable at 1.2.
constexpr double capillary_number = 0.8;
/// A viscosity below this does far less than the calming does, and is not worth a solve.
constexpr double least_viscosity = 1e-4;

// What a particle remembers in place of a gradient: see `Pressures`. The pressures are in Pa.
float& lasting_pressure(Particle& particle) { return particle.motion[0].gradient.x; }
float lasting_pressure(const Particle& particle) { return particle.motion[0].gradient.x; }
float& whole_pressure(Particle& particle) { return particle.motion[0].gradient.y; }
float& swelling(Particle& particle) { return particle.motion[1].gradient.x; }
/// Zero until it has been in a solve, and then one.
float& seniority(Particle& particle) { return particle.motion[0].gradient.z; }

float top_pressure(const Particles& particles) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        float top = 0;
        for (std::size_t index = begin; index < end; ++index)
            top = max(top, lasting_pressure(particles.all[index]));
        return top;
    };
    return parallel_reduce(particles.size(), light_grain, 0.0F, of_block,
                           [](float a, float b) { return max(a, b); });
}

/// Only an inflow that draws the liquid out lets a particle through.
void stop_at_walls(const Sides& sides, const Vec3f& start, Vec3f& place, Vec3f& velocity) {
    for (int side = 0; side < 6; ++side) {
        const float distance = sides.distance(side, place), inward = Sides::inward(side);
        if (distance >= least_clearance || !sides.is_mirror(side)) continue;
        const float own = sides.velocity(side, place)[side / 2] * inward;
        const float least =
            sides.is_inflow(side) ? min(sides.distance(side, start), least_clearance) : least_clearance;
        if (own < 0 || distance >= least) continue;
        place[side / 2] += (least - distance) * inward;
        velocity[side / 2] = max(velocity[side / 2] * inward, own) * inward;
    }
}

class SphSolver final : public Solver {
public:
    SphSolver(const Settings& settings, const CellGrid& grid)
        : settings_(&settings), grid_(&grid), spacing_(grid.cell_size() / spacings_in_cell) {}

    double longest_substep(const Particles& particles, double speed, double gravity) const override;
    void find_pressure(const Substep& substep, Particles& particles, coupling::Boundary& boundary) override;
    void take(const Substep& substep, Particles& particles, coupling::Boundary& boundary) override;

private:
    Stage prepare(const Substep& substep, Particles& particles, coupling::Boundary& boundary);
    void find_held();
    void load(const Stage& stage, Particles& particles);
    void guess_for_newcomers(const Stage& stage, Particles& particles);
    void hold();
    void add_forces(const Stage& stage, const Vec3& gravity);
    void store_pressures(const Stage& stage, Particles& particles);
    void store_motion(const Stage& stage, Particles& particles);

    const Settings* settings_;
    const CellGrid* grid_;
    double spacing_;

    Units units_;
    std::optional<Sides> sides_;
    std::vector<Held> held_;
    Points points_;
    Contacts contacts_;
    Neighbors neighbors_;
    PressureSolver pressure_;
    ViscositySolver viscosity_;
    SurfaceTension tension_;
    Rows velocities_, moves_, rough_, smooth_;
    Pressures pressures_;
};

double SphSolver::longest_substep(const Particles& particles, double speed, double gravity) const {
    const double density = settings_->density, tension = settings_->surface_tension;
    // An impact's pressure rises as the substep falls, and must not drive it down without end.
    const double steady = min(top_pressure(particles) / density,
                              16 * (square(speed) + gravity * length(grid_->bounds().size())));
    const double rattling = sqrt(max(steady, gravity * grid_->cell_size()));
    const double rate =
        std::max({speed / (courant_number * spacing_), rattling / (rattling_number * spacing_),
                  sqrt(tension / (density * spacing_)) / (capillary_number * spacing_)});
    return rate > 0 ? 1 / rate : infinity;
}

void SphSolver::load(const Stage& stage, Particles& particles) {
    for (Rows* field : {&velocities_, &moves_, &rough_, &smooth_}) points_.fit(*field);
    for (Scalars* field : {&pressures_.lasting, &pressures_.whole, &pressures_.swelling}) points_.fit(*field);
    const auto per_speed = static_cast<float>(1 / stage.units.speed()),
               per_pressure = static_cast<float>(1 / stage.units.pressure());
    stage.for_each_particle([&](std::size_t index) {
        Particle& particle = particles.all[index];
        velocities_[index] = {particle.velocity() * per_speed};
        pressures_.lasting[index] = lasting_pressure(particle) * per_pressure;
        pressures_.whole[index] = whole_pressure(particle) * per_pressure;
        pressures_.swelling[index] = swelling(particle);
    });
}

/// A particle that has just been poured takes its neighbours' pressure.
void SphSolver::guess_for_newcomers(const Stage& stage, Particles& particles) {
    const double seniors = stage.sum([&](std::size_t index) { return seniority(particles.all[index]); });
    if (seniors == static_cast<double>(particles.size())) return;
    stage.for_each_particle([&](std::size_t index) {
        rough_[index] = {
            {pressures_.lasting[index], pressures_.whole[index], seniority(particles.all[index])}};
    });
    points_.copy_to_images(rough_);
    blur(neighbors_, rough_, smooth_);
    stage.for_each_particle([&](std::size_t index) {
        const Vec3f& around = smooth_[index].value;
        if (rough_[index].value.z > 0 || around.z <= 0) return;
        pressures_.lasting[index] = around.x / around.z;
        pressures_.whole[index] = around.y / around.z;
    });
}

void SphSolver::find_held() {
    constexpr float held_layers = 2;
    held_.clear();
    for (int side = 0; side < 6; ++side) {
        if (!sides_->is_inflow(side)) continue;
        collect(points_.particle_count(), light_grain, held_,
                [&](std::size_t index, std::vector<Held>& found) {
                    const Vec3f& place = points_.places()[index].value;
                    if (sides_->distance(side, place) >= held_layers) return;
                    const Vec3f velocity = sides_->velocity(side, place);
                    const auto is_in_the_way = [&](const Contact& contact) {
                        return dot(contact.normal, velocity) < -0.1F * length(velocity);
                    };
                    if (velocity[side / 2] != 0 && std::ranges::none_of(contacts_.of(index), is_in_the_way))
                        found.push_back({static_cast<std::uint32_t>(index), velocity});
                });
    }
}

void SphSolver::hold() {
    for (const Held& held : held_) velocities_[held.particle].value = held.velocity;
}

Stage SphSolver::prepare(const Substep& substep, Particles& particles, coupling::Boundary& boundary) {
    units_ = {spacing_, substep.duration, settings_->density};
    const Sides& sides = sides_.emplace(settings_->domain, *grid_, units_, substep.time);
    points_.arrange(particles, sides);
    contacts_.find(points_, sides, boundary, units_);
    find_neighbors(points_, sides, contacts_, neighbors_);
    find_held();
    const Stage stage{units_, sides, points_, contacts_, neighbors_, boundary, held_};
    load(stage, particles);
    guess_for_newcomers(stage, particles);
    hold();
    return stage;
}

void SphSolver::add_forces(const Stage& stage, const Vec3& gravity) {
    const Vec3f fall = (gravity * (units_.time / units_.speed())).as<float>();
    stage.for_each_particle([&](std::size_t index) { velocities_[index].value += fall; });
    if (settings_->surface_tension > 0)
        tension_.pull(stage, static_cast<float>(settings_->surface_tension / (units_.pressure() * spacing_)),
                      velocities_);
    hold();
}

void SphSolver::store_pressures(const Stage& stage, Particles& particles) {
    const auto unit = static_cast<float>(units_.pressure());
    stage.for_each_particle([&](std::size_t index) {
        rough_[index] = {{pressures_.lasting[index], pressures_.whole[index], pressures_.swelling[index]}};
    });
    points_.copy_to_images(rough_);
    blur(neighbors_, rough_, smooth_);
    stage.for_each_particle([&](std::size_t index) {
        Particle& particle = particles.all[index];
        lasting_pressure(particle) = pressures_.lasting[index] > 0 ? smooth_[index].value.x * unit : 0;
        whole_pressure(particle) = pressures_.whole[index] * unit;
        seniority(particle) = 1;
        swelling(particle) = smooth_[index].value.z;
        particle.pressure = smooth_[index].value.y * unit;
    });
}

void SphSolver::store_motion(const Stage& stage, Particles& particles) {
    const auto unit = static_cast<float>(units_.speed());
    stage.for_each_particle([&](std::size_t index) {
        const Vec3f& start = points_.places()[index].value;
        Vec3f place = start + moves_[index].value, velocity = velocities_[index].value;
        stop_at_walls(stage.sides, start, place, velocity);
        particles.all[index].place = place / spacings_in_cell;
        particles.all[index].set_velocity(velocity * unit);
    });
}

void SphSolver::find_pressure(const Substep& substep, Particles& particles, coupling::Boundary& boundary) {
    if (particles.size() == 0) return;
    const Stage stage = prepare(substep, particles, boundary);
    // The first solve takes the jolt with which a flow starts, which is no pressure that lasts.
    pressure_.solve_from_nothing(stage, velocities_, pressures_.lasting);
    add_forces(stage, substep.gravity);
    pressure_.solve_from_nothing(stage, velocities_, pressures_.lasting);
    pressures_.whole = pressures_.lasting;
    store_pressures(stage, particles);
}

void SphSolver::take(const Substep& substep, Particles& particles, coupling::Boundary& boundary) {
    if (particles.size() == 0) return;
    const Stage stage = prepare(substep, particles, boundary);
    add_forces(stage, substep.gravity);
    if (const double viscosity = settings_->viscosity / (units_.pressure() * units_.time);
        viscosity > least_viscosity) {
        viscosity_.solve(stage, static_cast<float>(viscosity), pressures_.whole, velocities_);
        hold();
    }
    pressure_.solve(stage, velocities_, pressures_);
    viscosity_.calm(stage, velocities_);
    hold();
    stop_at_solids(contacts_, points_, stage.sides, units_, boundary, velocities_, moves_);
    store_pressures(stage, particles);
    store_motion(stage, particles);
}

}  // namespace
}  // namespace sph

std::unique_ptr<Solver> make_sph(const Settings& settings, const CellGrid& grid) {
    return std::make_unique<sph::SphSolver>(settings, grid);
}

}  // namespace sim::liquid
