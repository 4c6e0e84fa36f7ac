#include "kernels/liquid/flip/viscosity.hpp"

#include <algorithm>

#include "kernels/fields/poisson.hpp"

namespace sim::liquid {
namespace {

using coupling::Twist;
using coupling::Wrench;

/// Over the shear viscosity. More takes fewer turns, but more iterations in each.
constexpr float bulk_ratio = 4;
/// Of the change. What is left is in the residual of the next turn.
constexpr double viscous_tolerance = 3e-3;
constexpr int most_viscous_iterations = 2000;

double work(const Wrench& force, const Twist& motion) {
    return dot(force.linear, motion.linear) + dot(force.angular, motion.angular);
}

void combine(std::span<const Strip> strips, float kept, FaceFields& sum, double added,
             const FaceFields& other) {
    for (int axis = 0; axis < 3; ++axis)
        poisson::combine(strips, kept, sum[axis], static_cast<float>(added), other[axis]);
}

/// Whether a strain in the strip, or one that moves its faces, may have weight.
bool is_near_liquid(const LevelSet& level_set, const Strip& strip) {
    bool is_near = false;
    for_each_between({0, -1, -1}, {0, 1, 1}, [&](const NodeIndex& step) {
        const float* const row = &level_set.fraction()[strip.index + dot(step, level_set.grid().strides())];
        is_near = is_near ||
                  std::any_of(row - 1, row + strip_length + 1, [](float fraction) { return fraction > 0; });
    });
    return is_near;
}

}  // namespace

Viscosity::Viscosity(const CellGrid& grid)
    : weights_{Field(grid), Field(grid), face_fields(grid)},
      stresses_{face_fields(grid), face_fields(grid)},
      mass_(face_fields(grid)),
      inverse_(face_fields(grid)),
      resisted_(face_fields(grid)),
      last_change_(face_fields(grid)),
      change_{face_fields(grid)},
      direction_{face_fields(grid)},
      residual_{face_fields(grid)},
      product_{face_fields(grid)} {}

double Viscosity::diffusion_number(const Stage& stage) {
    return stage.settings.viscosity * stage.substep.duration /
           (stage.settings.density * square(stage.settings.cell_size));
}

void Viscosity::clear() {
    stage_->region().clear_all(weights_.normal, weights_.bulk, weights_.shear, stresses_.normal,
                               stresses_.shear, mass_, inverse_, resisted_, last_change_, change_.faces,
                               direction_.faces, residual_.faces, product_.faces);
}

void Viscosity::find_weights(bool has_bulk) {
    const Stage& stage = *stage_;
    viscosity::find_weights(strips_, stage.level_set, static_cast<float>(diffusion_number(stage)),
                            has_bulk ? bulk_ratio : 0, weights_);
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2,
                  on_side = side % 2 * stage.grid().counts()[axis] * stage.grid().strides()[axis];
        if (stage.grid().is_periodic(axis)) continue;
        // A wall is half a cell from the nearest velocity along it.
        const float factor =
            stage.settings.domain.has<NoSlipSide>(side) || stage.settings.domain.has<InflowSide>(side) ? 2
                                                                                                       : 0;
        stage.region().for_each_row_of(side, [&](int index, int length) {
            for (const int along : {(axis + 1) % 3, (axis + 2) % 3}) {
                for (int edge = on_side + index; edge < on_side + index + length; ++edge)
                    weights_.shear[along][edge] *= factor;
            }
        });
    }
    stage.region().wrap(weights_.normal);
    stage.region().wrap(weights_.bulk);
}

void Viscosity::begin(const Stage& stage, const FaceFields& open, bool takes_turns) {
    stage_ = &stage;
    strips_.clear();
    std::ranges::copy_if(stage.region().nodes(), std::back_inserter(strips_),
                         [&](const Strip& strip) { return is_near_liquid(stage.level_set, strip); });
    find_weights(takes_turns);
    viscosity::find_masses(strips_, stage.level_set, open, weights_, mass_, inverse_);
    for (const HeldFace& face : stage.held_faces)
        mass_[face.axis][face.index] = inverse_[face.axis][face.index] = 0;
    in_solids_.clear();
    for (const SolidFace& face : stage.solid_faces) {
        if (face.cut->is_main && stage.level_set.cuts().closed()[face.cut->axis][face.cut->index] > 0.5F)
            in_solids_.push_back(&face);
    }
    find_carrier_drags();
}

void Viscosity::find_carrier_drags() {
    const coupling::Boundary& boundary = stage_->boundary;
    std::vector<double> drags(boundary.carrier_count());
    for (const SolidFace* face : in_solids_) {
        const double drag =
            weights_.shear[(face->cut->axis + 1) % 3][face->cut->index] + weights_.normal[face->cut->index];
        for (std::uint32_t k = 0; k < face->site.count; ++k)
            drags[face->site.carriers[k]] += drag / face->site.count;
    }
    carrier_scales_.resize(drags.size());
    for (std::size_t carrier = 0; carrier < drags.size(); ++carrier) {
        const Vec3 push = Vec3{1, 1, 1} * (drags[carrier] * stage_->cell_mass() / 3);
        carrier_scales_[carrier] =
            stage_->cell_mass() / (1 + dot(boundary.response_of(carrier, {push}).linear, {1, 1, 1}));
    }
}

void Viscosity::set_given_velocities(FaceFields& velocity) const {
    const Stage& stage = *stage_;
    for (const HeldFace& face : stage.held_faces) velocity[face.axis][face.index] = face.velocity;
    for (int side = 0; side < 6; ++side) {
        if (!stage.is_wall(side)) continue;
        const int axis = side / 2, outward = (side % 2 == 0 ? -1 : 1) * stage.grid().strides()[axis];
        stage.for_each_wall_face(side, [&](int face, int inner, const Vec3& given) {
            for (int along = 0; along < 3; ++along)
                velocity[along][along == axis ? face : inner + outward] = static_cast<float>(given[along]);
        });
    }
    for (const SolidFace* face : in_solids_)
        velocity[face->cut->axis][face->cut->index] =
            static_cast<float>(stage.boundary.velocity_at(face->site)[face->cut->axis]);
}

void Viscosity::find_resistance(FaceFields& velocity, bool is_change, FaceFields& resistance) {
    const NodeIndex strides = stage_->grid().strides();
    for (Field& field : velocity) stage_->region().wrap(field);
    viscosity::find_stresses(strips_, strides, weights_, velocity, is_change, stresses_);
    for (Field& field : stresses_.normal) stage_->region().wrap(field);
    for (Field& field : stresses_.shear) stage_->region().wrap(field);
    viscosity::find_resistance(strips_, strides, stresses_, resistance);
}

void Viscosity::gather(const FaceFields& resistance, std::vector<Wrench>& on_carriers) const {
    on_carriers.assign(carrier_scales_.size(), {});
    for (const SolidFace* face : in_solids_) {
        const int axis = face->cut->axis;
        face->site.add(unit_step(axis).as<double>() * double{resistance[axis][face->cut->index]},
                       on_carriers);
    }
}

/// Of the equations with the direction. Returns its dot with that.
double Viscosity::multiply() {
    for (const SolidFace* face : in_solids_)
        direction_.faces[face->cut->axis][face->cut->index] =
            static_cast<float>(face->site.of(direction_.carriers)[face->cut->axis]);
    find_resistance(direction_.faces, true, product_.faces);
    gather(product_.faces, product_.carriers);
    double curvature = viscosity::finish_product(strips_, mass_, direction_.faces, product_.faces);
    for (std::size_t carrier = 0; carrier < carrier_scales_.size(); ++carrier) {
        product_.carriers[carrier] +=
            stage_->boundary.momentum_of(carrier, direction_.carriers[carrier]) / stage_->cell_mass();
        curvature += work(product_.carriers[carrier], direction_.carriers[carrier]);
    }
    return curvature;
}

Twist Viscosity::preconditioned(std::size_t carrier) const {
    return stage_->boundary.response_of(carrier, residual_.carriers[carrier]) * carrier_scales_[carrier];
}

/// Conjugate gradients under the diagonal.
void Viscosity::iterate() {
    const std::size_t carriers = carrier_scales_.size();
    combine(strips_, 0, change_.faces, 0, residual_.faces);
    change_.carriers.assign(carriers, {});
    direction_.carriers.assign(carriers, {});
    double first_size = 0, last_size = 0;
    for (int iteration = 0; iteration < most_viscous_iterations; ++iteration) {
        double size = viscosity::weighted_dot(strips_, inverse_, residual_.faces, residual_.faces);
        for (std::size_t carrier = 0; carrier < carriers; ++carrier)
            size += work(residual_.carriers[carrier], preconditioned(carrier));
        if (iteration == 0) first_size = size;
        if (!(size > square(viscous_tolerance) * first_size)) break;
        const double kept = iteration > 0 ? size / last_size : 0;
        viscosity::turn(strips_, inverse_, residual_.faces, static_cast<float>(kept), direction_.faces);
        for (std::size_t carrier = 0; carrier < carriers; ++carrier)
            direction_.carriers[carrier] = preconditioned(carrier) + direction_.carriers[carrier] * kept;
        const double curvature = multiply(), stride = size / curvature;
        if (!(curvature > 0)) break;
        combine(strips_, 1, change_.faces, stride, direction_.faces);
        combine(strips_, 1, residual_.faces, -stride, product_.faces);
        for (std::size_t carrier = 0; carrier < carriers; ++carrier) {
            change_.carriers[carrier] = change_.carriers[carrier] + direction_.carriers[carrier] * stride;
            residual_.carriers[carrier] += product_.carriers[carrier] * -stride;
        }
        last_size = size;
    }
}

Viscosity::Turn Viscosity::solve(FaceFields& velocity) {
    set_given_velocities(velocity);
    find_resistance(velocity, false, residual_.faces);
    combine(strips_, -1, residual_.faces, 1, resisted_);
    gather(residual_.faces, residual_.carriers);
    combine(strips_, 0, last_change_, 1, change_.faces);
    iterate();
    // From here on, the residual is what the turn adds to the resistance. What the solve has left stays owed.
    combine(strips_, 0, direction_.faces, 0, change_.faces);
    viscosity::finish_product(strips_, mass_, direction_.faces, residual_.faces);
    find_resistance(velocity, false, product_.faces);
    combine(strips_, 1, residual_.faces, 1, product_.faces);
    find_resistance(change_.faces, false, product_.faces);
    combine(strips_, 1, residual_.faces, 1, product_.faces);
    combine(strips_, 1, residual_.faces, -1, resisted_);

    const auto inner = [&](const FaceFields& one, const FaceFields& other) {
        return viscosity::weighted_dot(strips_, mass_, one, other);
    };
    const double changed = inner(change_.faces, change_.faces), before = inner(last_change_, last_change_);
    return {changed > 0 ? sqrt(changed / inner(velocity, velocity)) : 0,
            before > 0 ? inner(change_.faces, last_change_) / before : 0};
}

void Viscosity::push(float multiple, FaceFields& velocity, Field& pressure) {
    combine(strips_, 1, velocity, multiple, change_.faces);
    combine(strips_, 1, resisted_, multiple, residual_.faces);
    viscosity::add_bulk_pressure(strips_, stage_->grid().strides(), weights_.bulk, multiple, change_.faces,
                                 pressure);
    std::vector<Wrench> impulses(change_.carriers.size());
    for (std::size_t carrier = 0; carrier < impulses.size(); ++carrier)
        impulses[carrier] = stage_->boundary.momentum_of(carrier, change_.carriers[carrier] * multiple);
    stage_->boundary.apply(impulses);
}

}  // namespace sim::liquid
