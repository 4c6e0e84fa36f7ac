#include "kernels/liquid/flip/sheets.hpp"

#include <algorithm>

namespace sim::liquid {
namespace {

/// A side that shows less than this share of the other's area is dry, but for a stray cell.
constexpr float least_side_share = 0.15F;
/// Cells from a centre beside a cloth to one that is clear of its skin on the other side.
constexpr double across_skin = 2.5;

}  // namespace

void WetSheets::add_touches(const SolidFace& face, const Field& is_solved) {
    const CellGrid& grid = stage_->grid();
    const int axis = face.cut->axis;
    for (int low = 0; low < 2; ++low) {
        const NodeIndex cell = face.cut->cell - unit_step(axis) * low;
        NodeIndex image = cell;
        if (grid.is_periodic(axis)) image[axis] = grid.image_of_cell(axis, cell[axis]);
        if (is_solved[grid.index(image)] == 0) continue;
        const Vec3 area = unit_step(axis).as<double>() * ((2.0 * low - 1) * face.cut->closed);
        for (int k = 0; k < 3; ++k)
            touches_.push_back(
                {face.site.carriers[k], grid.index(image), image, area * face.site.weights[k]});
    }
}

bool WetSheets::is_wet_across(const Touch& touch, const Vec3& normal) const {
    const Vec3 place = touch.cell.as<double>() + Vec3{0.5, 0.5, 0.5} +
                       normal * (touch.along_normal > 0 ? across_skin : -across_skin);
    const CellGrid& grid = stage_->grid();
    if (!Bounds{{}, grid.counts().as<double>()}.grown(-1e-6).contains(place)) return false;
    const std::int32_t cell = grid.index(place.as<int>());
    return stage_->level_set.distance()[cell] < 0 && stage_->level_set.cuts().share()[cell] < 0.9F;
}

/// Returns whether both sides are wet.
bool WetSheets::balance(std::span<Touch> touches, const Vec3& normal) {
    float behind = 0, ahead = 0;
    for (Touch& touch : touches) {
        touch.along_normal = static_cast<float>(dot(touch.area, normal));
        (touch.along_normal > 0 ? behind : ahead) += abs(touch.along_normal);
    }
    if (min(behind, ahead) <= least_side_share * max(behind, ahead)) return false;
    for (Touch& touch : touches)
        touch.along_normal *= (behind + ahead) / 2 / (touch.along_normal > 0 ? behind : ahead);
    return true;
}

void WetSheets::begin(const Stage& stage, const Field& is_solved) {
    stage_ = &stage;
    touches_.clear();
    patches_.clear();
    std::vector<Vec3> normals;
    for (const SolidFace& face : stage.solid_faces) {
        if (!face.is_of_sheet()) continue;
        add_touches(face, is_solved);
        normals.resize(stage.boundary.carrier_count());
        for (int k = 0; k < 3; ++k)
            normals[face.site.carriers[k]] += face.site.sheet_normal * face.site.weights[k];
    }
    const auto key = [](const Touch& touch) { return std::pair(touch.carrier, touch.index); };
    std::ranges::stable_sort(touches_, {}, key);
    std::size_t kept = 0;
    for (const Touch& touch : touches_) {
        if (kept > 0 && key(touches_[kept - 1]) == key(touch)) {
            touches_[kept - 1].area += touch.area;
        } else {
            touches_[kept++] = touch;
        }
    }
    touches_.resize(kept);
    for (std::size_t first = 0, end = 0; first < kept; first = end) {
        const std::uint32_t carrier = touches_[first].carrier;
        while (end < kept && touches_[end].carrier == carrier) ++end;
        const std::span<Touch> own = std::span(touches_).subspan(first, end - first);
        const coupling::Site site{.count = 3,
                                  .carriers = {carrier, carrier, carrier},
                                  .weights = {1, 0, 0},
                                  .sheet_normal = normalized(normals[carrier])};
        const bool has_two_sides = balance(own, site.sheet_normal);
        // In a wrinkle, all the faces of a patch's other side may be nearer to its neighbours, which then
        // bear both.
        const Touch& widest =
            *std::ranges::max_element(own, {}, [](const Touch& touch) { return abs(touch.along_normal); });
        if (has_two_sides || !is_wet_across(widest, site.sheet_normal))
            patches_.push_back({site, own, has_two_sides});
    }
}

void WetSheets::add_outflows(FunctionRef<Vec3(const coupling::Site&)> velocity_at, Field& sums) const {
    for (const Patch& patch : patches_) {
        const auto speed = static_cast<float>(dot(velocity_at(patch.site), patch.site.sheet_normal));
        for (const Touch& touch : patch.touches) sums[touch.index] += touch.along_normal * speed;
    }
}

void WetSheets::add_impulses(const Field& pressure, std::span<coupling::Wrench> impulses) const {
    for (const Patch& patch : patches_) {
        double push = 0;
        for (const Touch& touch : patch.touches) push += double{touch.along_normal} * pressure[touch.index];
        patch.site.add(patch.site.sheet_normal * (push * stage_->cell_mass()), impulses);
    }
}

void WetSheets::add_weights(const Field& pressure, std::span<coupling::Wrench> impulses) const {
    const Vec3 fall = stage_->substep.gravity * stage_->substep.duration;
    for (const Patch& patch : patches_) {
        if (!patch.has_two_sides) continue;
        double buoyancy = 0, borne = 0;
        for (const Touch& touch : patch.touches) {
            buoyancy += touch.along_normal * dot(fall, (touch.cell - patch.touches[0].cell).as<double>());
            borne += max(0.0F, abs(touch.along_normal) * pressure[touch.index]);
        }
        patch.site.add(patch.site.sheet_normal * (-clamp(buoyancy, -borne, borne) * stage_->cell_mass()),
                       impulses);
    }
}

}  // namespace sim::liquid
