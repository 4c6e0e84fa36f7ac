#include "kernels/liquid/sph/tension.hpp"

namespace sim::liquid::sph {
namespace {

/// Smaller areas are the disorder of the bulk, and larger ones count by their excess.
constexpr float least_area = 0.02F;
/// Blurs of the normals and of the curvatures. With fewer, the disorder of the outer layer shows in them.
constexpr int normal_blurs = 3, curvature_blurs = 2;
/// About how far below the surface the blurred normals are.
constexpr float normals_depth = 1.5F;

}  // namespace

void SurfaceTension::smooth(const Stage& stage, Rows& field, int passes, bool is_vector) {
    for (int pass = 0; pass < passes; ++pass) {
        if (is_vector) {
            stage.points.reflect_changes(field);
        } else {
            stage.points.copy_to_images(field);
        }
        blur(stage.neighbors, field, blurred_);
        field.swap(blurred_);
    }
}

// The force that a uniform pressure of 1 would put on a particle is its area.
void SurfaceTension::find_areas(const Stage& stage) {
    stage.for_each_particle(
        [&](std::size_t index) { areas_[index] = {stage.neighbors.gradients[index].value * -2.0F}; });
    for (const Contact& contact : stage.contacts.all()) areas_[contact.particle].value += contact.gradient();
    smooth(stage, areas_, 1, true);
}

void SurfaceTension::find_curvatures(const Stage& stage) {
    copy_in_parallel(areas_.data(), stage.points.particle_count(), normals_.data());
    for (int pass = 0; pass < normal_blurs; ++pass) {
        smooth(stage, normals_, 1, true);
        for (const Contact& contact : stage.contacts.all()) {
            // As if the mirror image were there. A film keeps the normal that points away from the solid.
            Vec3f& normal = normals_[contact.particle].value;
            const float away = dot(normal, contact.normal);
            if (square(away) < 0.9F * squared_length(normal))
                normal -= contact.normal * (away * min(4 * contact.density, 1.0F));
        }
    }
    stage.for_each_particle([&](std::size_t index) {
        const Vec3f normal = normals_[index].value;
        normals_[index] = {normalized(normal), max(length(normal) - least_area, 0.0F)};
    });
    stage.points.reflect_changes(normals_);
    sum_curvatures(stage.neighbors, normals_, curvatures_);
    smooth(stage, curvatures_, curvature_blurs, false);
}

void SurfaceTension::pull(const Stage& stage, float tension, Rows& velocities) {
    for (Rows* field : {&areas_, &normals_, &curvatures_, &blurred_}) stage.points.fit(*field);
    find_areas(stage);
    find_curvatures(stage);
    stage.for_each_particle([&](std::size_t index) {
        const Vec3f& weighted = curvatures_[index].value;
        if (normals_[index].spare == 0 || !(weighted.y > 0)) return;
        // The particles resolve no sharper bend, and no hollow narrower than the kernel.
        const float below = clamp(weighted.x / weighted.y, -1.0F, 2.0F);
        const float curvature = below / (1 + max(below, 0.0F) * normals_depth / 2);
        velocities[index].value -= areas_[index].value * (tension * curvature);
    });
}

}  // namespace sim::liquid::sph
