#include "kernels/liquid/flip/skins.hpp"

namespace sim::liquid {
namespace {

/// Cells of one solid, as the faces across each axis count them.
struct Volumes {
    Vec3 whole, skin;
};

/// A probe sees neither a plate's rim nor all sides of a pellet, so what it found is scaled up until the rest
/// is the body's true volume. A body that is not wholly in the grid has too few faces for that.
double skin_share(const coupling::CutFace& face, const coupling::ImmersedSolid& solid, const Volumes& volumes,
                  double cell_size) {
    const double whole = volumes.whole[face.axis], found = volumes.skin[face.axis];
    const double wanted = whole - solid.volume / (cell_size * square(cell_size));
    if (solid.volume == 0 || found == 0 || wanted < found / 2) return face.skin;
    if (wanted <= found) return face.skin * wanted / found;
    // What is lacking goes to the thick parts only if there are hardly any.
    return mix(double{face.skin}, 1.0, found > whole / 4 ? (wanted - found) / (whole - found) : 0);
}

/// Cells of liquid that the pressure under a face would bear.
double head_under(const Stage& stage, const coupling::CutFace& face, const Field& pressure) {
    const NodeIndex down = unit_step(face.axis) * (stage.substep.gravity[face.axis] > 0 ? 1 : -1);
    float most = 0;
    for (int step = 0; step < 3; ++step) {
        const NodeIndex cell = min(face.cell, face.cell + down) + down * step;
        if (stage.grid().contains(cell)) most = max(most, pressure[stage.grid().index(cell)]);
    }
    return most / (length(stage.substep.gravity) * stage.substep.duration);
}

}  // namespace

void add_skin_weights(const Stage& stage, const Field& pressure, std::span<coupling::Wrench> impulses) {
    if (impulses.empty()) return;
    const coupling::CutCells& cuts = stage.level_set.cuts();

    std::vector<Volumes> volumes(stage.boundary.solids().size());
    for (const coupling::CutFace& face : cuts.faces()) {
        Volumes& own = volumes[cuts.solid_with(face.owner)];
        own.whole[face.axis] += face.closed;
        own.skin[face.axis] += face.closed * face.skin;
    }
    const Vec3 weight = stage.substep.gravity * (stage.substep.duration * stage.cell_mass());

    for (const SolidFace& face : stage.solid_faces) {
        const auto& [cut, site] = face;
        if (!site.yields() || face.is_of_sheet() || weight[cut->axis] == 0) continue;
        const std::uint32_t solid = cuts.solid_with(cut->owner);
        const double skin =
            skin_share(*cut, stage.boundary.solids()[solid], volumes[solid], stage.settings.cell_size);
        if (skin == 0) continue;
        const double wet = min(stage.wet_share(cut->index, cut->axis), 2 * head_under(stage, *cut, pressure));

        site.add(unit_step(cut->axis).as<double>() * (skin * wet * cut->closed * weight[cut->axis]),
                 impulses);
    }
}

}  // namespace sim::liquid
