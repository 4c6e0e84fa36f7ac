#include "kernels/waves/solver.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"

namespace sim::waves {
namespace {

/// Cells that a solid may cross in a substep.
constexpr double farthest_move = 0.25;
/// A step that needs more would not end in any useful time.
constexpr double most_substeps = 1e7;

bool is_collider(const coupling::ImmersedSolid& solid) {
    return solid.kind == coupling::ImmersedSolid::Kind::collider;
}

}  // namespace

Solver::Solver(Settings settings, std::string name, const Vec3& gravity, std::vector<std::string>& notices)
    : settings_(std::move(settings)),
      basin_(settings_, gravity, notices),
      starting_levels_(starting_levels(settings_, basin_)),
      region_(reach_of(settings_, basin_, starting_levels_)),
      sides_(settings_, basin_, starting_levels_),
      boundary_(std::move(name), region_, basin_.cell_size, settings_.density),
      stream_(basin_, settings_.manning),
      cutter_(region_) {
    const Domain& domain = settings_.domain;
    check_gauges(settings_.measure,
                 {{domain.min.x, region_.low.y, domain.min.z}, {domain.max.x, region_.high.y, domain.max.z}});
    for (std::size_t index = 0; index < settings_.sources.size(); ++index)
        taps_.emplace_back(settings_.sources[index], basin_, region_, "sources." + std::to_string(index));
}

bool Solver::stands_still(const coupling::ImmersedSolid& solid) const {
    return is_collider(solid) && state_.has_moved[solid.id] == 0;
}

void Solver::lay_ground() {
    std::vector<Collider> standing;
    for (const coupling::ImmersedSolid& solid : colliders_) {
        if (stands_still(solid) && solid.id != bed_collider_) standing.push_back(solid.collider);
    }
    ground_ = make_ground(basin_, settings_.bed, standing, region_);
    relief_.sills = {};
    lay_floor();
    for (const Sill& sill : ground_.sills) relief_.set_sill(sill.axis, sill.cell, sill.top);
}

void Solver::lay_floor() {
    relief_.floor = ground_.heights;
    for (std::size_t index = 0; index < state_.displaced.size(); ++index)
        relief_.floor[state_.displaced_cells[index]] += state_.displaced[index];
}

void Solver::start(const coupling::Surroundings& surroundings, double time) {
    boundary_.look_at(surroundings);
    collider_count_ = surroundings.colliders.size();
    state_.has_moved.assign(collider_count_, 0);
    for (const coupling::ImmersedSolid& solid : boundary_.solids()) {
        if (!is_collider(solid)) continue;
        colliders_.push_back(solid);
        state_.has_moved[solid.id] = solid.collider.is_moving() ? 1 : 0;
    }
    lay_ground();
    sides_.check_inflows(ground_.heights);
    for (Tap& tap : taps_) {
        tap.keep_out_of(ground_, settings_.bed);
        tapped_cells_.insert(tapped_cells_.end(), tap.cells().begin(), tap.cells().end());
    }
    fill();
    set_going(VelocityField(settings_.velocity, time));
    stream_.survey(state_.water);
}

void Solver::fill() {
    Water& water = state_.water;
    water.make_dry(basin_.size());
    for (std::size_t cell = 0; cell < basin_.size(); ++cell) {
        if (basin_.place(cell)[0] < basin_.counts[0])
            water.depth[cell] = max(starting_levels_[cell] - ground(cell), 0.0);
    }
    starting_levels_ = {};
    cut_hulls(infinity);  // floods the hollows that are under water
    make_room(cut_hulls(0));
}

void Solver::set_going(const VelocityField& field) {
    Water& water = state_.water;
    for (std::size_t cell = 0; !settings_.velocity.empty() && cell < basin_.size(); ++cell) {
        if (!is_wet(cell)) continue;
        const Vec2 center = basin_.center(basin_.place(cell));
        const Vec2 velocity =
            on_ground(field.at(Vec3{center.x, level(cell) - basin_.lean(center), center.y}));
        for (int axis = 0; axis < 2; ++axis) water.discharge[axis][cell] = water.depth[cell] * velocity[axis];
    }
}

/// Takes away the water that is where a solid is.
void Solver::make_room(std::span<const Hull> hulls) {
    patch_.gather(basin_, ground_.heights, hulls, wet_slabs(), {});
    std::vector<double> levels, thicknesses;
    for (const std::uint32_t cell : patch_.cells()) levels.push_back(level(cell));
    for (const Displacement& solid : patch_.displacements(levels)) {
        double& depth = state_.water.depth[patch_.cells()[thicknesses.size()]];
        thicknesses.push_back(min(solid.thickness, depth));
        depth -= thicknesses.back();
    }
    displace(thicknesses);
}

// A collider that starts to move leaves the ground, and is a hull from then on. The levels stay as they are.
void Solver::notice_moving_colliders() {
    bool has_ground_moved = false;
    for (const coupling::ImmersedSolid& solid : boundary_.solids()) {
        if (!stands_still(solid)) continue;
        const auto first = std::ranges::lower_bound(colliders_, solid.id, {}, &coupling::ImmersedSolid::id);
        const bool was_here = first != colliders_.end() && first->id == solid.id;
        if (was_here && !solid.collider.is_moving()) continue;
        state_.has_moved[solid.id] = 1;
        has_ground_moved = has_ground_moved || was_here;
    }
    if (!has_ground_moved) return;
    const std::vector<double> floor = std::move(relief_.floor);
    state_.displaced_cells.clear();
    state_.displaced.clear();
    lay_ground();
    for (std::uint32_t cell = 0; cell < floor.size(); ++cell) {
        if (floor[cell] <= ground(cell) || !is_wet(cell)) continue;
        state_.displaced_cells.push_back(cell);
        state_.displaced.push_back(floor[cell] - ground(cell));
    }
    lay_floor();
}

std::vector<Hull> Solver::cut_hulls(double seconds) {
    std::vector<Hull> hulls;
    const Moorings moorings{basin_, ground_.heights, relief_.floor, state_.water.depth};
    for (std::uint32_t index = 0; index < boundary_.solids().size(); ++index) {
        const coupling::ImmersedSolid& solid = boundary_.solids()[index];
        if (stands_still(solid)) continue;
        if (state_.flooded.size() <= solid.id) state_.flooded.resize(solid.id + 1);
        Hull hull = cutter_.cut(solid, moorings, state_.flooded[solid.id], seconds);
        hull.solid = index;
        if (!hull.facets.empty()) hulls.push_back(std::move(hull));
    }
    return hulls;
}

std::vector<Slab> Solver::wet_slabs() const {
    std::vector<Slab> slabs;
    for (const Slab& slab : ground_.slabs) {
        if (slab.low < level(slab.cell)) slabs.push_back(slab);
    }
    return slabs;
}

/// `thicknesses` are by slot of the patch, which has all the cells that were displaced before.
void Solver::displace(std::span<const double> thicknesses) {
    state_.displaced_cells.clear();
    state_.displaced.clear();
    for (std::size_t slot = 0; slot < thicknesses.size(); ++slot) {
        const std::uint32_t cell = patch_.cells()[slot];
        relief_.floor[cell] = ground(cell);
        if (thicknesses[slot] == 0) continue;
        relief_.floor[cell] += thicknesses[slot];
        state_.displaced_cells.push_back(cell);
        state_.displaced.push_back(thicknesses[slot]);
    }
}

void Solver::take_substep(double seconds, double start_time, double end_time) {
    boundary_.begin_substep(seconds);
    const auto is_covered = [&](std::uint32_t cell) { return relief_.floor[cell] > ground(cell); };
    for (const Tap& tap : taps_) tap.pour(tap.rise(start_time, end_time) * seconds, is_covered, state_.water);
    stream_.survey(state_.water, tapped_cells_);
    const std::vector<Hull> hulls = cut_hulls(seconds);
    std::vector<Sill> covered;
    for (const Hull& hull : hulls) {
        for (const Sill& sill : hull.sills) {
            covered.push_back({sill.cell, sill.axis, relief_.sill(sill.axis, sill.cell)});
            relief_.set_sill(sill.axis, sill.cell, max(sill.top, covered.back().top));
        }
    }
    sides_.look_outside((start_time + end_time) / 2, ground_.heights);
    stream_.advance(state_.water, relief_, sides_, seconds);

    const std::vector<Slab> slabs = wet_slabs();
    if (!hulls.empty() || !slabs.empty() || !state_.displaced.empty()) {
        patch_.gather(basin_, ground_.heights, hulls, slabs, state_.displaced_cells);
        displace(press({basin_, patch_, hulls, ground_.heights, relief_, settings_.density, seconds},
                       state_.water, boundary_));
        stream_.survey(state_.water, patch_.cells());
    }
    for (; !covered.empty(); covered.pop_back())
        relief_.set_sill(covered.back().axis, covered.back().cell, covered.back().top);
    boundary_.end_substep();
}

/// For the rest of a step, of which the share `done` has passed.
double Solver::longest_substep(const Step& step, double done) {
    sides_.look_outside(step.time_at(done), ground_.heights);
    double poured = 0;  // m/s of the waves that a source makes on dry land in a substep
    for (const Tap& tap : taps_) {
        const double rise = tap.rise(step.time_at(done), step.end_time);
        if (rise > 0)
            poured =
                max(poured, length(tap.velocity()) + math::cbrt(basin_.gravity * rise * basin_.cell_size));
    }
    double longest = min(stream_.stable_step(sides_, poured), step.duration / settings_.substeps.value_or(1));
    const Moorings moorings{basin_, ground_.heights, relief_.floor, state_.water.depth};
    for (const coupling::ImmersedSolid& solid : boundary_.solids()) {
        if (!solid.collider.is_moving()) continue;
        const double speed = speed_in_water(solid.collider, moorings, region_, longest);
        if (speed > 0) longest = min(longest, farthest_move * basin_.cell_size / speed);
    }
    return longest;
}

void Solver::step(const coupling::Surroundings& surroundings, const Step& step) {
    boundary_.begin_step(surroundings, step);
    notice_moving_colliders();
    state_.substeps = 0;
    for (double left = step.duration; left > 0; ++state_.substeps) {
        const double done = 1 - left / step.duration;
        const double count = max(std::ceil(left / longest_substep(step, done) - 1e-6), 1.0);
        if (!(count + state_.substeps < most_substeps))
            throw Divergence("the shallow water, or a solid in it, moves too fast for its cells");
        const double seconds = left / count;
        left -= seconds;
        take_substep(seconds, step.time_at(done), step.time_at(1 - left / step.duration));
    }
    boundary_.end_step();
}

bool Solver::joins_next(std::size_t cell, std::size_t next, int axis) const {
    return is_wet(cell) && is_wet(next) &&
           min(level(cell), level(next)) > max(max(ground(cell), ground(next)), relief_.sill(axis, cell));
}

void Solver::list_fields(const StateVisitor& visit) {
    state_.list_fields(visit);
    boundary_.list_fields(visit);
}

void Solver::state_was_replaced() {
    const Water& water = state_.water;
    const auto is_cell = [&](std::uint32_t cell) {
        return cell < basin_.size() && basin_.place(cell)[0] < basin_.counts[0];
    };
    if (water.depth.size() != basin_.size() || water.discharge[0].size() != basin_.size() ||
        water.discharge[1].size() != basin_.size() || state_.has_moved.size() != collider_count_ ||
        state_.displaced.size() != state_.displaced_cells.size() ||
        !std::ranges::all_of(state_.displaced_cells, is_cell))
        throw InvalidSetting("", "the state is not of this grid");
    lay_ground();
    stream_.survey(water);
}

}  // namespace sim::waves
