#include "kernels/liquid/flip/collisions.hpp"

namespace sim::liquid {
namespace {

/// Cells. No solid is thinner than twice this.
constexpr double longest_stride = 0.45;

/// Follows one particle in the frame of the nearest solid, in which the distances hold all through the
/// substep.
class PathTracer {
public:
    explicit PathTracer(const Stage& stage)
        : stage_(stage), cuts_(stage.level_set.cuts()), end_(stage.grid().counts().as<double>()) {}

    /// Returns whether it has met a solid.
    bool trace(const Vec3& from, Particle& particle) {
        const Vec3 to = particle.place.as<double>();
        const SurfaceDistance at_start = distance_at(from);
        if (at_start.distance >= coupling::CutCells::band && squared_length(to - from) < 1) return false;
        const Vec3 near = at_start.distance < coupling::CutCells::band ? from : within(to);
        const bool has_solid = at_start.distance < coupling::CutCells::band ||
                               distance_at(near).distance < coupling::CutCells::band;
        const Vec3 solid_velocity = has_solid ? velocity_near(near) : Vec3{};
        const Vec3 carried = solid_velocity * (stage_.substep.duration / stage_.settings.cell_size);
        const Vec3 reach = Vec3{1, 1, 1} * double{LevelSet::reach},
                   move = clamp(to - from - carried, -reach, reach);
        if (at_start.distance > length(move) + wall_margin) return false;

        place_ = from;
        here_ = at_start;
        touched_.reset();
        if (here_.distance < 0) leave_solid();
        const int strides = 1 + static_cast<int>(length(move) / longest_stride);
        for (int stride = 0; stride < strides; ++stride) take(move / static_cast<double>(strides));
        if (!touched_) return false;
        particle.place = (place_ + carried).as<float>();
        const Vec3 velocity = particle.velocity().as<double>();
        particle.set_velocity(
            (velocity - *touched_ * min(0.0, dot(velocity - solid_velocity, *touched_))).as<float>());
        return true;
    }

private:
    Vec3 within(Vec3 place) const {
        for (int axis = 0; axis < 3; ++axis) {
            if (stage_.grid().is_periodic(axis)) place[axis] -= end_[axis] * floor(place[axis] / end_[axis]);
        }
        return clamp(place, Vec3{}, end_);
    }
    SurfaceDistance distance_at(const Vec3& place) const { return cuts_.distance_at(within(place)); }

    Vec3 velocity_near(const Vec3& place) const {
        const std::uint32_t solid = cuts_.solid_at(place);
        const coupling::ImmersedSolid& own = stage_.boundary.solids()[solid];
        if (own.is_still()) return {};
        const Vec3 point = stage_.grid().to_world(place);
        // A surface goes where it is shown to, whatever its points seem to yield.
        if (own.kind == coupling::ImmersedSolid::Kind::deformable) return own.collider.velocity_at(point);
        return stage_.boundary.velocity_at(stage_.boundary.site_at(solid, point));
    }

    /// Inside a thin solid the grid cannot tell the sides apart, but the solid itself can.
    void leave_solid() {
        const Vec3 normal = stage_.boundary.solids()[cuts_.solid_at(place_)]
                                .collider.distance_to(stage_.grid().to_world(place_))
                                .normal;
        touched_ = normal;
        for (double gone = 0; here_.distance < 0 && gone < 1;) {
            const double stride = min(longest_stride, wall_margin + max(-here_.distance, gone));
            place_ += normal * stride;
            gone += stride;
            here_ = distance_at(place_);
        }
    }

    /// It slides along what it meets, and stays where it is if that leads deeper in.
    void take(Vec3 stride) {
        const double least = min(here_.distance, double{wall_margin});
        const Vec3 normal = normalized(here_.normal);
        if (const double depth = least - (here_.distance + dot(here_.normal, stride)); depth > 0) {
            stride += normal * min(depth / length(here_.normal), -dot(normal, stride));
            touched_ = normal;
        }
        for (int attempt = 0; attempt < 3; ++attempt) {
            const SurfaceDistance there = distance_at(place_ + stride);
            if (there.distance >= least - 1e-5) {
                place_ += stride;
                here_ = there;
                return;
            }
            const Vec3 outward =
                dot(there.normal, normal) > -0.5 * length(there.normal) ? normalized(there.normal) : normal;
            stride +=
                outward * min(longest_stride, (least - there.distance) / max(0.5, length(there.normal)));
            touched_ = outward;
        }
    }

    const Stage& stage_;
    const coupling::CutCells& cuts_;
    Vec3 end_, place_;
    SurfaceDistance here_;
    std::optional<Vec3> touched_;  ///< the normal of the last contact
};

}  // namespace

void keep_out_of_solids(const Stage& stage, const Advection& advection, const Particles& particles,
                        const TileSort::Bin& bin, Particles& moved) {
    const CellGrid& grid = stage.grid();
    const coupling::CutCells& cuts = stage.level_set.cuts();
    const NodeIndex around = NodeIndex{1, 1, 1} * (LevelSet::reach + 1);
    bool is_near = false;
    grid.for_each_tile(
        grid.first_of(bin.tile) - around, grid.last_of(bin.tile) + around, [&](std::uint32_t tile) {
            is_near = is_near || (cuts.tile(tile) != nullptr && cuts.tile(tile)->is_near_solid);
        });
    if (!is_near) return;
    PathTracer tracer(stage);
    for (std::size_t index = 0; index < bin.particles.size(); ++index) {
        const Vec3f from = particles.all[bin.particles[index]].place;
        Particle& particle = moved.all[bin.first + index];
        // The nearest node is under a cell away.
        if (!cuts.is_within_band((from + Vec3f{0.5F, 0.5F, 0.5F}).as<int>()) &&
            squared_length(particle.place - from) < 0.25F)
            continue;
        if (tracer.trace(from.as<double>(), particle))
            particle.place = clamp(particle.place, advection.low, advection.high);
    }
}

}  // namespace sim::liquid
