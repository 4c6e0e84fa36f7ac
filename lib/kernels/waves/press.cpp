#include "kernels/waves/press.hpp"

#include <algorithm>
#include <numeric>

namespace sim::waves {
namespace {

// What a solve leaves undone is a misfit that the next substep takes up. It loses no water.
constexpr double residual_share = 1e-3;
constexpr int most_iterations = 1000;
/// Newton's method stops once another pass would change the rise by less than this share.
constexpr double settled_share = 0.05;
constexpr int most_passes = 6;
/// Water that has less than this share of its column is held back, or the pressure would make a jet of it.
constexpr double seeping_share = 20 * porosity;
/// In cells: a smaller misfit is rounding.
constexpr double least_misfit = 1e-12;

double inner_product(std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Conjugate gradients from zero, scaled by the diagonal. The porosity bounds the condition number.
template <class Multiply>
std::vector<double> solve(const Multiply& multiply, std::span<const double> diagonal,
                          std::vector<double> residual, double least) {
    const std::size_t count = residual.size();
    std::vector<double> solution(count), direction(count), scaled(count), product(count);
    double enough = 0, last = infinity;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        for (std::size_t slot = 0; slot < count; ++slot) scaled[slot] = residual[slot] / diagonal[slot];
        const double size = inner_product(residual, scaled);
        if (iteration == 0) enough = max(square(residual_share) * size, square(least));
        if (!(size > enough)) break;
        for (std::size_t slot = 0; slot < count; ++slot)
            direction[slot] = scaled[slot] + size / last * direction[slot];
        last = size;
        multiply(direction, product);
        const double step = size / inner_product(direction, product);
        for (std::size_t slot = 0; slot < count; ++slot) {
            solution[slot] += step * direction[slot];
            residual[slot] -= step * product[slot];
        }
    }
    return solution;
}

/// All arrays are by slot or by face of the patch.
class Pressing {
public:
    Pressing(const Press& setting, const Water& water) : setting_(setting), faces_(setting.patch.faces()) {
        for (const std::uint32_t cell : setting.patch.cells()) {
            depths_.push_back(water.depth[cell]);
            velocities_.push_back(water.velocity(cell));
            levels_.push_back(setting.relief.floor[cell] + water.depth[cell]);
        }
        rises_.resize(levels_.size());
        openings_.resize(faces_.size());
        conductances_.resize(faces_.size());
    }

    Loads::Outcome find_levels(const coupling::Boundary& boundary) {
        std::vector<Displacement> solids = setting_.patch.displacements(levels_);
        for (int pass = 1;; ++pass) {
            open_faces();
            const Loads loads({setting_.basin, setting_.patch, boundary, setting_.ground, velocities_,
                               setting_.density, setting_.seconds},
                              setting_.hulls, levels_);
            const std::vector<double> change = newton_step(solids, loads);
            for (std::size_t slot = 0; slot < levels_.size(); ++slot) {
                levels_[slot] += change[slot];
                rises_[slot] += change[slot];
            }
            std::vector<Displacement> next = setting_.patch.displacements(levels_);
            if (pass == most_passes || is_settled(solids, next, change)) return loads.outcome(change);
            solids = std::move(next);
        }
    }

    void move_water(const Loads::Outcome& outcome, Water& water) {
        carry(limited_transfers(outcome.handed_over));
        accelerate();
        const Basin& basin = setting_.basin;
        for (std::size_t slot = 0; slot < depths_.size(); ++slot) {
            const std::uint32_t cell = setting_.patch.cells()[slot];
            const double depth = water.depth[cell] = depths_[slot];
            const double mass = setting_.density * basin.cell_area() * depth + outcome.drag_mass[slot];
            const Vec2 discharge = depth > basin.dry_depth ? (velocities_[slot] + outcome.drag[slot] / mass) *
                                                                 (depth * freedom(slot))
                                                           : Vec2{};
            water.discharge[0][cell] = discharge.x;
            water.discharge[1][cell] = discharge.y;
        }
    }

    /// Comes last.
    std::vector<double> thicknesses() const {
        std::vector<double> result(levels_.size());
        for (std::size_t slot = 0; slot < result.size(); ++slot) {
            if (setting_.patch.has_solid(slot))
                result[slot] = max(levels_[slot] - ground(slot) - depths_[slot], 0.0);
        }
        return result;
    }

private:
    double ground(std::size_t slot) const { return setting_.ground[setting_.patch.cells()[slot]]; }

    /// The share of its velocity that a cell's water keeps. The film in a solid only seeps.
    double freedom(std::size_t slot) const {
        const double column = max(levels_[slot] - ground(slot), depths_[slot]);
        return min(depths_[slot] / (seeping_share * column), 1.0);
    }

    // A step of the level drives water through a face by speeding it up, and also by the diffusion of the HLL
    // flux. Without the second here, the finite volumes would overshoot with it in the next substep.
    void open_faces() {
        const Basin& basin = setting_.basin;
        const double rate = setting_.seconds / basin.cell_size;
        for (std::size_t index = 0; index < faces_.size(); ++index) {
            const auto [before, after, axis, drop] = faces_[index];
            const double one = levels_[before], other = levels_[after] + drop;
            const double crest = max(max(one - depths_[before], other - depths_[after]),
                                     setting_.relief.sill(axis, setting_.patch.cells()[before]));
            const double opening = openings_[index] = max(max(one, other) - crest, 0.0);
            const double speed = max(abs(velocities_[before][axis]), abs(velocities_[after][axis])) +
                                 sqrt(basin.gravity * opening);
            conductances_[index] = opening > 0 ? rate * (speed / 2 + rate * basin.gravity * opening) : 0;
        }
    }

    void add_outflow(std::span<const double> rises, std::span<double> outflow) const {
        for (std::size_t index = 0; index < faces_.size(); ++index) {
            const PatchFace& face = faces_[index];
            const double through = conductances_[index] * (rises[face.before] - rises[face.after]);
            outflow[face.before] += through;
            outflow[face.after] -= through;
        }
    }

    std::vector<double> newton_step(std::span<const Displacement> solids, const Loads& loads) {
        const std::size_t count = levels_.size();
        std::vector<double> excess(count), outflow(count);
        add_outflow(rises_, outflow);
        diagonal_.resize(count);
        for (std::size_t slot = 0; slot < count; ++slot) {
            excess[slot] =
                depths_[slot] - outflow[slot] + solids[slot].thickness - (levels_[slot] - ground(slot));
            diagonal_[slot] = 1 - solids[slot].waterplane;
        }
        loads.add_growth(excess);
        loads.add_diagonal_of_yield(diagonal_);
        for (std::size_t index = 0; index < faces_.size(); ++index) {
            diagonal_[faces_[index].before] += conductances_[index];
            diagonal_[faces_[index].after] += conductances_[index];
        }
        const auto multiply = [&](std::span<const double> rises, std::span<double> room) {
            for (std::size_t slot = 0; slot < count; ++slot)
                room[slot] = (1 - solids[slot].waterplane) * rises[slot];
            add_outflow(rises, room);
            loads.add_yield(rises, room);
        };
        return solve(multiply, diagonal_, std::move(excess), least_misfit * setting_.basin.cell_size);
    }

    bool is_settled(std::span<const Displacement> before, std::span<const Displacement> after,
                    std::span<const double> change) const {
        double largest = least_misfit * setting_.basin.cell_size / porosity, further = 0;
        for (std::size_t slot = 0; slot < change.size(); ++slot) {
            const double expected = before[slot].thickness + before[slot].waterplane * change[slot];
            largest = max(largest, abs(rises_[slot]));
            further = max(further, abs(after[slot].thickness - expected) / diagonal_[slot]);
        }
        return further <= settled_share * largest;
    }

    /// m of depth through each face. No cell gives more than it has.
    std::vector<double> limited_transfers(std::vector<double> transfers) const {
        std::vector<double> given(depths_.size());
        const auto giver = [&](std::size_t face) {
            return transfers[face] > 0 ? faces_[face].before : faces_[face].after;
        };
        for (std::size_t face = 0; face < faces_.size(); ++face) {
            transfers[face] +=
                conductances_[face] * (rises_[faces_[face].before] - rises_[faces_[face].after]);
            given[giver(face)] += abs(transfers[face]);
        }
        for (std::size_t face = 0; face < faces_.size(); ++face) {
            const std::uint32_t slot = giver(face);
            if (given[slot] > depths_[slot]) transfers[face] *= depths_[slot] / given[slot];
        }
        return transfers;
    }

    /// Water takes its velocity along.
    void carry(std::span<const double> transfers) {
        std::vector<double> taken(depths_.size());
        std::vector<Vec2> brought(depths_.size());
        for (std::size_t face = 0; face < faces_.size(); ++face) {
            std::uint32_t from = faces_[face].before, to = faces_[face].after;
            if (transfers[face] < 0) std::swap(from, to);
            depths_[from] -= abs(transfers[face]);
            taken[to] += abs(transfers[face]);
            brought[to] += (velocities_[from] - velocities_[to]) * abs(transfers[face]);
        }
        for (std::size_t slot = 0; slot < depths_.size(); ++slot) {
            depths_[slot] = max(depths_[slot], 0.0) + taken[slot];
            if (taken[slot] > 0) velocities_[slot] += brought[slot] / depths_[slot];
        }
    }

    void accelerate() {
        const double rate = setting_.seconds * setting_.basin.gravity / (2 * setting_.basin.cell_size);
        for (std::size_t index = 0; index < faces_.size(); ++index) {
            const PatchFace& face = faces_[index];
            if (openings_[index] == 0) continue;
            const double gain = rate * (rises_[face.before] - rises_[face.after]) * openings_[index];
            for (const std::uint32_t slot : {face.before, face.after})
                velocities_[slot][face.axis] += gain / max(depths_[slot], openings_[index]);
        }
    }

    const Press& setting_;
    std::span<const PatchFace> faces_;
    std::vector<double> depths_, levels_, rises_, diagonal_;
    std::vector<Vec2> velocities_;
    std::vector<double> openings_;      ///< m of depth
    std::vector<double> conductances_;  ///< the depth that passes, for each metre by which the rises differ
};

}  // namespace

std::vector<double> press(const Press& setting, Water& water, coupling::Boundary& boundary) {
    Pressing pressing(setting, water);
    const Loads::Outcome outcome = pressing.find_levels(boundary);
    boundary.apply(outcome.impulses);
    pressing.move_water(outcome, water);
    return pressing.thicknesses();
}

}  // namespace sim::waves
