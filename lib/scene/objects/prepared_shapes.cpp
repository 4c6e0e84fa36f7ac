#include "scene/objects/prepared_shapes.hpp"

#include "kernels/geometry/shapes/extent.hpp"
#include "scene/keys/common.hpp"

namespace sim::scene {
namespace {

void list_meshes(const Shape& shape, std::vector<std::shared_ptr<const Mesh>>& meshes) {
    if (const auto* form = std::get_if<MeshShape>(&shape.form)) meshes.push_back(form->mesh);
    for (const Shape& part : parts_of(shape)) list_meshes(part, meshes);
}

}  // namespace

ShapeKey::ShapeKey(Shape shape)
    : text(Keys::as_json([&](Keys& keys) { keys.required("shape", shape, AnyShape(), ""); })) {
    list_meshes(shape, meshes);
}

}  // namespace sim::scene
