#include "kernels/liquid/flip/projection.hpp"

#include <algorithm>

#include "kernels/liquid/flip/skins.hpp"

namespace sim::liquid {
namespace {

/// Of the velocity that a projection changes. It leaves still water moving at well under a millimetre a
/// second.
constexpr double pressure_tolerance = 3e-4;
constexpr double density_tolerance = 0.1;
/// The share of an uneven density that a substep undoes. All of it would overshoot, and shake the surface.
constexpr float evening_share = 0.5F;
constexpr float longest_evening_move = 0.5F;
/// The share of its excess by which a pocket with yielding walls swells in a substep.
constexpr double swelling_share = 0.1;

bool has_liquid(const Field& distance, const Strip& strip) {
    return std::any_of(&distance[strip.index], &distance[strip.index] + strip_length,
                       [](float own) { return own < 0; });
}

}  // namespace

Projection::Projection(const CellGrid& grid)
    : poisson_(grid),
      open_(face_fields(grid)),
      is_wet_(face_fields(grid)),
      reach_(face_fields(grid)),
      unknowns_(grid),
      total_(grid),
      excess_(grid) {}

void Projection::clear() { stage_->region().clear_all(open_, is_wet_, reach_, unknowns_, total_, excess_); }

void Projection::find_open_faces() {
    projection::find_open(stage_->region(), stage_->level_set.cuts().closed(), open_);
    for (int side = 0; side < 6; ++side) {
        if (stage_->is_wall(side))
            stage_->region().for_each_face_of(
                side, [&](int face, int, const NodeIndex&) { open_[side / 2][face] = 0; });
    }
}

void Projection::begin(const Stage& stage) {
    stage_ = &stage;
    has_projected_ = false;
    const Field& distance = stage.level_set.distance();
    find_open_faces();
    projection::find_reach(stage.region(), distance, open_, reach_, is_wet_);
    std::vector<Strip> strips;
    std::ranges::copy_if(stage.region().cells(), std::back_inserter(strips),
                         [&](const Strip& strip) { return has_liquid(distance, strip); });
    PoissonLevel& equations = poisson_.begin(std::move(strips));
    projection::fill_equations(distance, open_, reach_, equations);

    yielding_.clear();
    for (const SolidFace& face : stage.solid_faces) {
        const std::int32_t high = face.cut->index, low = high - stage.grid().strides()[face.cut->axis];
        if (face.site.yields() && min(distance[low], distance[high]) < 0) yielding_.push_back(&face);
    }
    impulses_.resize(stage.boundary.carrier_count());
    responses_.resize(impulses_.size());
    pockets_ = stage.level_set.find_pockets(stage.boundary);
    add_helping_anchors(equations);
    poisson_.prepare();
    sheets_.begin(stage, equations.diagonal);
    std::erase_if(yielding_, [](const SolidFace* face) { return face->is_of_sheet(); });
    projection::find_excess(equations, stage.level_set, open_, excess_);
    springs_.clear();
    for (const Pouring& source : stage.substep.sources) add_springs(source);
}

/// A source in the air makes room as its particles fly out of it. One under the surface must push.
void Projection::add_springs(const Pouring& source) {
    const CellGrid& grid = stage_->grid();
    const Bounds bounds = source.shape->bounds().shared_with(grid.bounds());
    const auto cell_at = [&](const Vec3& place) {
        return min(grid.to_cells(place).as<int>(), grid.counts() - NodeIndex{1, 1, 1});
    };
    std::vector<std::int32_t> cells;
    for_each_between(cell_at(bounds.low), cell_at(bounds.high), [&](const NodeIndex& cell) {
        if (source.shape->distance_to(grid.to_world(cell.as<double>() + Vec3{0.5, 0.5, 0.5}), 0).distance <=
            0)
            cells.push_back(grid.index(cell));
    });
    if (cells.empty()) cells.push_back(grid.index(cell_at(bounds.center())));
    const Field &distance = stage_->level_set.distance(), &share = stage_->level_set.cuts().share();
    std::erase_if(cells, [&](std::int32_t cell) { return distance[cell] != 0 && share[cell] > 0.5F; });
    if (std::ranges::any_of(cells,
                            [&](std::int32_t cell) { return poisson_.equations().diagonal[cell] == 0; }))
        return;
    const double speed = source.rate / (square(grid.cell_size()) * static_cast<double>(cells.size()));
    for (const std::int32_t cell : cells) {
        springs_.push_back({cell, static_cast<float>(speed)});
        excess_[cell] -= static_cast<float>(speed * stage_->substep.duration / grid.cell_size());
    }
}

// A sealed pocket's pressure is known only up to a constant, so its top is pinned to zero. The points of a
// surface yield about as a cell of liquid does, each on its own.
void Projection::add_helping_anchors(PoissonLevel& equations) {
    const CellGrid& grid = stage_->grid();
    helping_anchors_.clear();
    for (const SolidFace* face : yielding_) {
        if (face->site.count == 1) continue;
        const int axis = face->cut->axis;
        const Vec3 push = unit_step(axis).as<double>() * (stage_->cell_mass() / 3);
        const auto weight =
            static_cast<float>(stage_->boundary.response_of(face->site.carriers[0], {push}).linear[axis]);
        // Only the cell outside the solid takes the face as its wall.
        const float outward = face->cut->normal[axis];
        const NodeIndex cell = face->cut->cell - unit_step(axis) * int{outward < 0};
        if (!grid.contains(cell) || stage_->level_set.distance()[grid.index(cell)] >= 0) continue;
        float openings = 0;
        for (int side = 0; side < 6; ++side)
            openings += open_[side / 2][grid.index(cell) + side % 2 * grid.strides()[side / 2]];
        if (openings > 0)
            helping_anchors_.push_back(
                {grid.index(cell), weight * face->cut->closed * abs(outward) * min(openings, 1.0F)});
    }
    for (const Anchor& anchor : helping_anchors_) equations.anchor[anchor.cell] += anchor.weight;
    for (const Pocket& pocket : pockets_) equations.anchor[pocket.top] += 1;
}

void Projection::remove_help(const Field& of, Field& product, bool keeps_pins) const {
    for (const auto& [cell, weight] : helping_anchors_) product[cell] -= weight * of[cell];
    for (const Pocket& pocket : pockets_) {
        if (pocket.yields && !keeps_pins) product[pocket.top] -= of[pocket.top];
    }
}

/// `outflow` is through the face's closed part, along its axis.
void Projection::add_to_cells(const SolidFace& face, double outflow, Field& sums) const {
    const CellGrid& grid = stage_->grid();
    const int axis = face.cut->axis, stride = grid.strides()[axis];
    const std::int32_t high = face.cut->index;
    const std::int32_t low =
        high - stride +
        (grid.is_periodic(axis) && face.cut->cell[axis] == 0 ? grid.counts()[axis] * stride : 0);
    const float flux = static_cast<float>(outflow) * face.cut->closed;
    if (poisson_.equations().diagonal[low] > 0) sums[low] += flux;
    if (poisson_.equations().diagonal[high] > 0) sums[high] -= flux;
}

void Projection::find_impulses(const Field& unknowns) {
    std::ranges::fill(impulses_, coupling::Wrench{});
    sheets_.add_impulses(unknowns, impulses_);
    for (const SolidFace* face : yielding_) {
        const int axis = face->cut->axis;
        const float drop =
            unknowns[face->cut->index - stage_->grid().strides()[axis]] - unknowns[face->cut->index];
        if (drop != 0)
            face->site.add(unit_step(axis).as<double>() * (drop * face->cut->closed * stage_->cell_mass()),
                           impulses_);
    }
}

float Projection::mean_excess(const Pocket& pocket) const {
    double total = 0;
    for (const std::int32_t cell : pocket.cells) total += excess_[cell];
    return static_cast<float>(total / static_cast<double>(pocket.cells.size()));
}

void Projection::balance_pockets(bool also_yielding) {
    Field& inflow = poisson_.right_side();
    for (const Pocket& pocket : pockets_) {
        if (pocket.yields && !also_yielding) continue;
        double total = 0;
        for (const std::int32_t cell : pocket.cells) total += inflow[cell];
        const auto mean = static_cast<float>(total / static_cast<double>(pocket.cells.size()));
        for (const std::int32_t cell : pocket.cells) inflow[cell] -= mean;
    }
}

void Projection::solve(FaceFields& velocity) {
    const Stage& stage = *stage_;
    const PoissonLevel& equations = poisson_.equations();
    Field& inflow = poisson_.right_side();
    for (Field& field : velocity) stage.region().wrap(field);
    projection::find_inflow(equations, open_, velocity, inflow);
    for (const SolidFace& face : stage.solid_faces) {
        if (!face.is_of_sheet())
            add_to_cells(face, -stage.boundary.velocity_at(face.site)[face.cut->axis], inflow);
    }
    sheets_.add_outflows([&](const coupling::Site& site) { return -stage.boundary.velocity_at(site); },
                         inflow);
    for (int side = 0; side < 6; ++side) {
        if (!stage.settings.domain.has<InflowSide>(side)) continue;
        stage.for_each_wall_face(side, [&](int face, int inner, const Vec3& given) {
            const double flux = given[side / 2] * (1 - stage.level_set.cuts().closed()[side / 2][face]);
            if (equations.diagonal[inner] > 0)
                inflow[inner] += static_cast<float>(side % 2 == 0 ? flux : -flux);
        });
    }
    for (const auto& [cell, speed] : springs_) inflow[cell] += speed;
    for (const Pocket& pocket : pockets_) {
        if (!pocket.yields) continue;
        const auto swelling = static_cast<float>(swelling_share * mean_excess(pocket) *
                                                 stage.settings.cell_size / stage.substep.duration);
        for (const std::int32_t cell : pocket.cells) inflow[cell] += swelling;
    }
    balance_pockets(false);
    // A later projection only corrects the first.
    poisson_.solve(unknowns_, has_projected_ ? 10 * pressure_tolerance : pressure_tolerance,
                   [&](const Field& of, Field& product) {
                       remove_help(of, product, false);
                       if (yielding_.empty() && sheets_.is_empty()) return;
                       find_impulses(of);
                       stage.boundary.respond(impulses_, responses_);
                       sheets_.add_outflows([&](const coupling::Site& site) { return site.of(responses_); },
                                            product);
                       for (const SolidFace* face : yielding_)
                           add_to_cells(*face, face->site.of(responses_)[face->cut->axis], product);
                   });
    has_projected_ = true;
}

void Projection::push(float multiple, FaceFields& velocity) {
    projection::subtract_gradient(stage_->region(), unknowns_, reach_, multiple,
                                  std::numeric_limits<float>::max(), velocity);
    poisson::combine(poisson_.equations().strips, 1, total_, multiple, unknowns_);
    if (yielding_.empty() && sheets_.is_empty()) return;
    find_impulses(unknowns_);
    for (coupling::Wrench& impulse : impulses_) impulse = impulse * multiple;
    stage_->boundary.apply(impulses_);
}

bool Projection::weigh_skins() {
    std::ranges::fill(impulses_, coupling::Wrench{});
    add_skin_weights(*stage_, total_, impulses_);
    sheets_.add_weights(total_, impulses_);
    stage_->boundary.apply(impulses_);
    return std::ranges::any_of(impulses_,
                               [](const coupling::Wrench& impulse) { return impulse.linear != Vec3{}; });
}

void Projection::even_out(FaceFields& moves) {
    poisson::combine(poisson_.equations().strips, 0, poisson_.right_side(), evening_share, excess_);
    const double cells_per_speed = stage_->substep.duration / stage_->settings.cell_size;
    for (const SolidFace* face : yielding_) {
        const int axis = face->cut->axis;
        const double drift = stage_->boundary.drift_at(face->site)[axis] * cells_per_speed;
        add_to_cells(*face, -drift, poisson_.right_side());
        if (face->cut->closed == 1) moves[axis][face->cut->index] = static_cast<float>(drift);
    }
    sheets_.add_outflows(
        [&](const coupling::Site& site) { return stage_->boundary.drift_at(site) * -cells_per_speed; },
        poisson_.right_side());
    balance_pockets(true);
    poisson_.solve(unknowns_, density_tolerance,
                   [&](const Field& of, Field& product) { remove_help(of, product, true); });
    projection::subtract_gradient(stage_->region(), unknowns_, reach_, 1, longest_evening_move, moves);
}

// Into a solid the pressure goes on as in still liquid, and into the air along its slope to the surface.
void Projection::find_pressure(Field& pressure) const {
    const Stage& stage = *stage_;
    const CellGrid& grid = stage.grid();
    const Field& is_solved = poisson_.equations().diagonal;
    const auto scale =
        static_cast<float>(stage.settings.density * stage.settings.cell_size / stage.substep.duration);
    const Vec3f rise =
        (stage.substep.gravity * (stage.settings.density * stage.settings.cell_size)).as<float>();
    const auto beyond = [&](std::int32_t cell) {
        float total = 0, count = 0;
        for (int side = 0; side < 6; ++side) {
            const int axis = side / 2, way = side % 2 == 0 ? -1 : 1,
                      other = cell + way * grid.strides()[axis];
            if (is_solved[other] == 0) continue;
            const float reach = reach_[axis][max(cell, other)], own = scale * total_[other];
            total += reach == 0                           ? own - static_cast<float>(way) * rise[axis]
                     : stage.settings.surface_tension > 0 ? own
                                                          : own * (1 - reach);
            ++count;
        }
        return count > 0 ? total / count : 0;
    };
    for_each_strip(stage.region().cells(), [&](const Strip& strip) {
        for (std::int32_t cell = strip.index; cell < strip.index + strip_length; ++cell)
            pressure[cell] = is_solved[cell] > 0                    ? scale * total_[cell]
                             : stage.level_set.fraction()[cell] > 0 ? beyond(cell)
                                                                    : 0;
    });
    stage.region().fill_ghosts(pressure);
    for (int side = 0; side < 6; ++side) {
        const int way = side % 2 == 0 ? -1 : 1, outward = way * grid.strides()[side / 2];
        if (grid.is_periodic(side / 2)) continue;
        const int first = (side % 2 == 0 ? 0 : grid.counts()[side / 2] - 1) * grid.strides()[side / 2];
        stage.region().for_each_row_of(side, [&](int index, int length) {
            for (int inner = first + index; inner < first + index + length; ++inner)
                pressure[inner + outward] = stage.is_wall(side)
                                                ? pressure[inner] + static_cast<float>(way) * rise[side / 2]
                                                : -pressure[inner];
        });
    }
}

}  // namespace sim::liquid
