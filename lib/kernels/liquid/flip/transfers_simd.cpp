#include "kernels/liquid/flip/transfers.hpp"

#define HWY_TARGET_INCLUDE "kernels/liquid/flip/transfers_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
//
#include "kernels/liquid/particle_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::liquid::HWY_NAMESPACE {

/// Particles that a stretch has drawn into rows, or that have come to one place, would never part in a smooth
/// flow. So they are shaken where the fraction is above the first of these, by up to the second in cells.
constexpr float crowded_fraction = 1.15F, longest_shake = 0.25F;

SIM_VECTOR_ENTRY void scatter_motion(const CellGrid& grid, const Particles& particles,
                                     const TileSort::Bin& bin, FaceSums& sums) {
    for (std::size_t first = 0; first < bin.particles.size(); first += lane_count) {
        const ParticleLanes batch(particles, bin.particles, first);
        const Vector3<Floats> place = batch.place();
        each_axis([&](int axis) {
            Trilinear(grid, place, axis).scatter(batch.volume(), batch.motion(axis), sums[axis]);
        });
    }
}

void find_velocity(const TileSet& region, const FaceSums& sums, const Vec3f& gain, FaceFields& mass,
                   FaceFields& velocity) {
    each_strip(region.nodes(), [&](const Strip& strip) {
        each_axis([&](int axis) {
            const auto pairs = load_rows(
                [&](std::size_t lane) { return &sums[axis][strip.index + static_cast<int>(lane)].x; });
            store(pairs[0], mass[axis], strip.index);
            store(only_where(pairs[0] > Floats(1e-12), pairs[1] / pairs[0]) + Floats(gain[axis]),
                  velocity[axis], strip.index);
        });
    });
}

void add_multiple(const TileSet& region, const FaceFields& fields, float multiple, FaceFields& sums) {
    each_strip(region.nodes(), [&](const Strip& strip) {
        each_axis([&](int axis) {
            store(load(sums[axis], strip.index) + load(fields[axis], strip.index) * Floats(multiple),
                  sums[axis], strip.index);
        });
    });
}

Floats limited(const Floats& move, int cells) { return min(max(move, Floats(-cells)), Floats(cells)); }

/// From −1 to 1, by a hash of the place and the lane.
Floats noise(const Floats& place) {
    Words bits =
        (bits_as<std::uint32_t>(place) + bits_as<std::uint32_t>(to_ints(Floats::indices() * Floats(7919)))) *
        Words(0x9e3779b1U);
    bits = (bits + shifted_right<15>(bits)) * Words(0x85ebca6bU);
    return bits_as<float>(shifted_right<9>(bits) | Words(0x40000000U)) - Floats(3);
}

SIM_VECTOR_ENTRY void advect(const Advection& advection, const Particles& particles, const TileSort::Bin& bin,
                             Particles& moved) {
    const CellGrid& grid = advection.grid;
    for (std::size_t first = 0; first < bin.particles.size(); first += lane_count) {
        const ParticleLanes batch(particles, bin.particles, first);
        Vector3<Floats> place = batch.place(), move;
        std::array<Trilinear::Sample, 3> motion;
        each_axis([&](int axis) {
            const Trilinear among_faces(grid, place, axis);
            motion[axis] = among_faces.sample(advection.velocity[axis]);
            move[axis] = motion[axis].value * Floats(advection.cells_per_speed) +
                         among_faces.value(advection.moves[axis]);
        });

        const Trilinear among_cells(grid, place);
        const Floats pressure =
            advection.pressure != nullptr ? among_cells.value(*advection.pressure) : Floats(0);
        const Floats fraction = among_cells.value(advection.fraction);
        if (any(fraction > Floats(crowded_fraction))) {
            const Floats shake =
                clamp((fraction - Floats(crowded_fraction)) * Floats(0.5), Floats(0), Floats(longest_shake));
            each_axis([&](int axis) { move[axis] += noise(place[axis]) * shake; });
        }
        const Floats freedom =
            clamp(Floats(2) - fraction * Floats(1 / advection.spray_fraction), Floats(0), Floats(1));
        if (any(freedom > Floats(0))) {
            each_axis([&](int axis) {
                const Floats flying = batch.motion(axis).value + Floats(advection.fall[axis]);
                move[axis] = mix(
                    move[axis],
                    (flying - Floats(advection.fall[axis] / 2)) * Floats(advection.cells_per_speed), freedom);
                motion[axis] = {mix(motion[axis].value, flying, freedom),
                                motion[axis].gradient * (Floats(1) - freedom)};
            });
        }
        each_axis([&](int axis) {
            const Floats to = place[axis] + limited(move[axis], LevelSet::reach), low(advection.low[axis]),
                         high(advection.high[axis]);
            Floats& speed = motion[axis].value;
            speed = only_where(!((to < low && speed < Floats(0)) || (to > high && speed > Floats(0))), speed);
            place[axis] = clamp(to, low, high);
        });

        Particle spare;
        const auto own = [&](std::size_t lane) -> Particle& {
            return lane < batch.count() ? moved.all[bin.first + first + lane] : spare;
        };
        store_rows({place.x, place.y, place.z, pressure * (Floats(1) - freedom)},
                   [&](std::size_t lane) { return &own(lane).place.x; });
        each_axis([&](int axis) {
            const auto& [value, gradient] = motion[axis];
            store_rows({value, gradient.x, gradient.y, gradient.z},
                       [&](std::size_t lane) { return &own(lane).motion[axis].value; });
        });
    }
    for (std::size_t index = 0; index < bin.particles.size(); ++index)
        moved.ids[bin.first + index] = particles.ids[bin.particles[index]];
}

}  // namespace sim::liquid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::liquid {

void scatter_motion(const CellGrid& grid, const Particles& particles, const TileSort::Bin& bin,
                    FaceSums& sums) {
    SIM_ON_VECTOR_PATH(scatter_motion)(grid, particles, bin, sums);
}
void find_velocity(const TileSet& region, const FaceSums& sums, const Vec3f& gain, FaceFields& mass,
                   FaceFields& velocity) {
    SIM_ON_VECTOR_PATH(find_velocity)(region, sums, gain, mass, velocity);
}
void add_multiple(const TileSet& region, const FaceFields& fields, float multiple, FaceFields& sums) {
    SIM_ON_VECTOR_PATH(add_multiple)(region, fields, multiple, sums);
}
void advect(const Advection& advection, const Particles& particles, const TileSort::Bin& bin,
            Particles& moved) {
    SIM_ON_VECTOR_PATH(advect)(advection, particles, bin, moved);
}

}  // namespace sim::liquid
#endif
