#include "kernels/liquid/measures.hpp"

#include <algorithm>

#include "kernels/fields/marching_cubes.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/matrix.hpp"

namespace sim::liquid {
namespace {

constexpr NodeIndex one_each{1, 1, 1};
constexpr Vec3 to_center{0.5, 0.5, 0.5};

/// Calls `visit(cell, weight)` for the eight cells whose centres are around a place. Some may be ghosts.
template <class Visit>
void for_each_around(const Vec3& place, const Visit& visit) {
    const NodeIndex high = (place + to_center).as<int>();
    const Vec3 of_high = place + to_center - high.as<double>();
    for_each_between(high - one_each, high, [&](const NodeIndex& cell) {
        const auto along = [&](int axis) {
            return cell[axis] == high[axis] ? of_high[axis] : 1 - of_high[axis];
        };
        visit(cell, along(0) * along(1) * along(2));
    });
}

NodeIndex image_of(const CellGrid& grid, const NodeIndex& cell) {
    return {grid.image_of_cell(0, cell.x), grid.image_of_cell(1, cell.y), grid.image_of_cell(2, cell.z)};
}

/// Cells to the liquid's border, be that with the air or with a solid.
double border_distance(const LevelSet& level_set, const Vec3& place) {
    const CellGrid& grid = level_set.grid();
    double to_air = 0;
    for_each_around(place, [&](const NodeIndex& cell, double weight) {
        const float own = level_set.distance()[grid.index(image_of(grid, cell))];
        to_air += weight * (own == 0 ? 1 : own);
    });
    return to_air >= 1 - 1e-9 ? 1 : max(to_air, -level_set.cuts().distance_at(place).distance);
}

Vec3 within(const CellGrid& grid, const Vec3& point) {
    return clamp(grid.to_cells(point), Vec3{}, grid.counts().as<double>());
}

/// The first and the last of the cells that pass a test; the last is below the first if none does.
template <class Test>
std::array<NodeIndex, 2> box_of(const LevelSet& level_set, const Test& test) {
    const NodeIndex counts = level_set.grid().counts();
    NodeIndex first = counts, last = -one_each;
    for (const Strip& strip : level_set.region().cells()) {
        for (int lane = 0; lane < min(strip_length, counts.x - strip.cell.x); ++lane) {
            if (!test(strip.index + lane)) continue;
            first = min(first, strip.cell + NodeIndex{lane, 0, 0});
            last = max(last, strip.cell + NodeIndex{lane, 0, 0});
        }
    }
    return {first, last};
}

/// Cells to the surface that is drawn. A thread or a sheet that is thinner than a cell never fills half of
/// one, and is drawn where it has most of its greatest fraction.
float drawn_distance(const LevelSet& level_set, std::int32_t cell) {
    constexpr float faintest = 0.17F, share_of_peak = 0.6F;
    const float own = level_set.fraction()[cell], distance = level_set.distance()[cell];
    if (own <= faintest || own > 0.5F) return distance == 0 ? 1 : distance;
    float peak = 0;
    for_each_between(-one_each, one_each, [&](const NodeIndex& step) {
        peak = max(peak, level_set.fraction()[cell + dot(step, level_set.grid().strides())]);
    });
    return share_of_peak * peak >= 0.5F ? distance
                                        : min(distance, 2 * (max(faintest, share_of_peak * peak) - own));
}

Mesh bulk_surface(const LevelSet& level_set) {
    const CellGrid& grid = level_set.grid();
    const auto box =
        box_of(level_set, [&](std::int32_t cell) { return drawn_distance(level_set, cell) < 0; });
    if (box[1].x < 0) return {};
    const NodeIndex first = box[0] - one_each, last = box[1] + one_each;
    DenseGrid<float> lattice{grid.to_world(first.as<double>() + to_center), grid.cell_size(),
                             last - first + one_each};
    lattice.values.resize(lattice.size());
    parallel_for(lattice.counts.z, 1, [&](std::size_t layer) {
        const int z = first.z + static_cast<int>(layer);
        for_each_between({first.x, first.y, z}, {last.x, last.y, z}, [&](const NodeIndex& cell) {
            const NodeIndex inner = clamp(cell, NodeIndex{}, grid.counts() - one_each);
            float value = drawn_distance(level_set, grid.index(inner));
            if (value < 1 && !level_set.cuts().cells().empty())
                value = max(value, -level_set.cuts().distance_at_center(grid.index(inner)));
            lattice.values[lattice.index(cell - first)] = inner == cell ? value : abs(value);
        });
    });
    return marching_cubes(lattice);
}

void add_droplets(const LevelSet& level_set, const Particles& particles, Mesh& mesh) {
    const CellGrid& grid = level_set.grid();
    const LargeArray<std::uint32_t> alone = indices_where(particles.size(), [&](std::size_t index) {
        const NodeIndex high = (particles.all[index].place + to_center.as<float>()).as<int>();
        for (int corner = 0; corner < 8; ++corner) {
            if (drawn_distance(level_set,
                               grid.index(clamp(high - NodeIndex{corner & 1, corner >> 1 & 1, corner >> 2},
                                                NodeIndex{}, grid.counts() - one_each))) < 0)
                return false;
        }
        return true;
    });
    const double radius = cbrt(0.75 / particles_in_cell);
    const Bounds room = Bounds{{}, grid.counts().as<double>()}.grown(-radius);
    for (const std::uint32_t index : alone) {
        const Vec3 center = clamp(particles.all[index].place.as<double>(), room.low, room.high);
        const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
        for (int tip = 0; tip < 6; ++tip)
            mesh.vertices.push_back(
                grid.to_world(center + unit_step(tip / 2).as<double>() * (tip % 2 == 0 ? radius : -radius)));
        for (std::uint32_t face = 0; face < 8; ++face) {
            const std::uint32_t x = face & 1, y = face >> 1 & 1, z = face >> 2;
            mesh.triangles.push_back({first + x, first + 2 + y, first + 4 + z});
            if ((x + y + z) % 2 == 1) std::swap(mesh.triangles.back()[1], mesh.triangles.back()[2]);
        }
    }
}

}  // namespace

double volume_of(const LevelSet& level_set) {
    const CellGrid& grid = level_set.grid();
    const std::span<const Strip> strips = level_set.region().cells();
    const auto of_cell = [&](std::int32_t cell) {
        const float room = 1 - level_set.cuts().share()[cell];
        bool is_inside = level_set.fraction()[cell] > 0.5F;
        for (int axis = 0; axis < 3 && is_inside; ++axis)
            is_inside = min(level_set.fraction()[cell - grid.strides()[axis]],
                            level_set.fraction()[cell + grid.strides()[axis]]) > 0.5F;
        return is_inside ? room : min(room, level_set.filled()[cell]);
    };
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        double cells = 0;
        for (const Strip& strip : strips.subspan(begin, end - begin)) {
            for (int lane = 0; lane < min(strip_length, grid.counts().x - strip.cell.x); ++lane)
                cells += of_cell(strip.index + lane);
        }
        return cells;
    };
    return parallel_reduce(strips.size(), strip_grain, 0.0, of_block, std::plus()) * grid.cell_size() *
           square(grid.cell_size());
}

Mesh surface_of(const LevelSet& level_set, const Particles& particles) {
    Mesh mesh = bulk_surface(level_set);
    add_droplets(level_set, particles, mesh);
    return mesh;
}

std::optional<double> height_at(const LevelSet& level_set, const Vec2& place) {
    const CellGrid& grid = level_set.grid();
    Vec3 at = within(grid, {place.x, 0, place.y});
    double above = 0;
    for (int y = grid.counts().y - 1; y >= 0; --y) {
        at.y = y + 0.5;
        const double here = border_distance(level_set, at);
        if (here < 0)
            return grid
                .to_world({0, at.y + (y + 1 < grid.counts().y ? here / (here - above) : min(-here, 0.5)), 0})
                .y;
        above = here;
    }
    return std::nullopt;
}

std::optional<Reading> reading_at(const LevelSet& level_set, const Particles& particles, const Vec3& point) {
    const CellGrid& grid = level_set.grid();
    const Vec3 place = within(grid, point);
    // A gauge on a solid's surface is in the liquid.
    if (border_distance(level_set, place) > 0.01) return std::nullopt;
    std::vector<std::pair<const Particle*, double>> near;
    double total = 0;
    Vec3 middle;
    for (const TileSort::Bin& bin : level_set.sorted().bins()) {
        const Vec3 corner = grid.first_of(bin.tile).as<double>();
        if (Bounds{corner, corner + tile_size.as<double>()}.squared_distance_to(place) > 2) continue;
        for (const std::uint32_t index : bin.particles) {
            const Particle& particle = particles.all[index];
            const double weight =
                square(max(0.0, 1 - squared_length(particle.place.as<double>() - place) / 2));
            if (weight == 0) continue;
            near.emplace_back(&particle, weight);
            total += weight;
            middle += particle.place.as<double>() * weight;
        }
    }
    if (near.empty()) return std::nullopt;
    middle = middle / total;
    Mat3 spread = Mat3::identity() * 1e-3;  // which keeps a few particles in a plane from tilting the fit
    for (const auto& [particle, weight] : near) {
        const Vec3 offset = particle->place.as<double>() - middle;
        for (int axis = 0; axis < 3; ++axis) spread[axis] += offset * (offset[axis] * weight / total);
    }
    const Vec3 lever = inverse(spread) * (place - middle);
    Reading reading;
    for (const auto& [particle, weight] : near) {
        const double share = weight / total * (1 + dot(lever, particle->place.as<double>() - middle));
        reading.pressure += share * particle->pressure;
        reading.velocity += particle->velocity().as<double>() * share;
    }
    return reading;
}

DenseGrid<CellReading> resampled(const LevelSet& level_set, const Particles& particles) {
    const CellGrid& grid = level_set.grid();
    const auto box = box_of(level_set, [&](std::int32_t cell) { return level_set.filled()[cell] > 0; });
    const NodeIndex first = box[0], last = box[1];
    DenseGrid<CellReading> cells{grid.to_world(first.as<double>() + to_center), grid.cell_size(),
                                 max(last - first + one_each, NodeIndex{})};
    cells.values.resize(cells.size());
    for (const Particle& particle : particles.all) {
        for_each_around(particle.place.as<double>(), [&](const NodeIndex& ghost, double weight) {
            CellReading& sums = cells.values[cells.index(clamp(image_of(grid, ghost), first, last) - first)];
            sums.fraction += weight;
            sums.pressure += weight * particle.pressure;
            sums.velocity += particle.velocity().as<double>() * weight;
        });
    }
    for (CellReading& cell : cells.values) {
        if (cell.fraction > 0)
            cell = {{cell.pressure / cell.fraction, cell.velocity / cell.fraction},
                    min(1.0, cell.fraction / particles_in_cell)};
    }
    return cells;
}

}  // namespace sim::liquid
