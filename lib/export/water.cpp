#include "export/water.hpp"

#include <algorithm>

#include "recording/shallows.hpp"

namespace sim::exports {
namespace {

formats::FrameMesh layer_of_shallows(const Recording& recording, const RecordedObject& object, int frame,
                                     std::vector<Vec3> Shallows::*layer) {
    formats::FrameMesh mesh = recording.world_mesh(object, frame);
    Shallows shallows(recording, object, frame, recording.table(object, frame));
    if (mesh.vertices.size() != shallows.bed.size())
        throw InputError(recording.folder().frame_file(object.name, frame, "obj").string() +
                         ": does not have a vertex for each cell");
    mesh.vertices = std::move(shallows.*layer);
    return mesh;
}

}  // namespace

formats::FrameMesh shown_mesh(const Recording& recording, const RecordedObject& object, int frame) {
    return object.has_bed() ? layer_of_shallows(recording, object, frame, &Shallows::water)
                            : recording.world_mesh(object, frame);
}

formats::FrameMesh bed_mesh(const Recording& recording, const RecordedObject& object, int frame) {
    return layer_of_shallows(recording, object, frame, &Shallows::bed);
}

std::vector<Vec3f> in_single_precision(std::span<const Vec3> vertices) {
    std::vector<Vec3f> rounded(vertices.size());
    std::ranges::transform(vertices, rounded.begin(), &Vec3::as<float>);
    return rounded;
}

}  // namespace sim::exports
