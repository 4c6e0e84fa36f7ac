#include "kernels/deform/deformer.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"

namespace sim::deform {

Mesh Binding::placed(const MeshShape& file) const {
    const auto* own = std::get_if<MeshShape>(&shape.form);
    return tessellate({MeshShape{file.mesh, own != nullptr ? own->scale : 1, file.file}, shape.pose});
}

std::vector<std::uint32_t> vertices_of(const Handle& handle, const std::string& key, const Binding& binding) {
    std::vector<std::uint32_t> all = binding.selector.select(handle.vertices, handle.inside, key);
    if (all.empty()) throw InvalidSetting(key, "a handle needs `vertices` or `inside`");
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

void report_coverage(std::size_t inside, const Binding& binding) {
    const std::size_t count = binding.mesh.vertices.size();
    if (inside == 0) throw InvalidSetting("", "no vertex of the mesh is inside the lattice");
    if (inside == count) return;
    binding.notices.push_back(std::to_string(count - inside) + " of " + std::to_string(count) +
                              " vertices are outside the lattice, which does not move them");
}

}  // namespace sim::deform
