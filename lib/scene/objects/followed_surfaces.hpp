// The meshes of the objects that pins follow, at one moment. Each is fetched once, however many pins follow
// it.
#pragma once

#include <map>

#include "kernels/geometry/search/bvh.hpp"
#include "scene/object.hpp"

namespace sim::scene {

class FollowedSurfaces {
public:
    const formats::FrameMesh& mesh_of(const Object& object);
    /// Its items are the triangles of that mesh.
    const Bvh& tree_of(const Object& object);

private:
    std::map<const Object*, formats::FrameMesh> meshes_;
    std::map<const Object*, Bvh> trees_;
};

}  // namespace sim::scene
