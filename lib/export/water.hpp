// Liquids and shallow water as the programs that make pictures want them.
#pragma once

#include "export/exporters.hpp"

namespace sim::exports {

/// Whether it gets a clear material. Without its bed, shallow water is one surface with the land.
inline bool is_clear(const RecordedObject& object) {
    return object.presentation.form == Form::liquid || object.has_bed();
}

/// The frame's mesh, in which the dry vertices of shallow water lie under its bed.
formats::FrameMesh shown_mesh(const Recording& recording, const RecordedObject& object, int frame);

/// The land of an object that `has_bed`, with the faces of its mesh.
formats::FrameMesh bed_mesh(const Recording& recording, const RecordedObject& object, int frame);

std::vector<Vec3f> in_single_precision(std::span<const Vec3> vertices);

}  // namespace sim::exports
