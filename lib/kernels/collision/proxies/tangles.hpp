// Proxies that pass through each other, or through a solid, as they start.
#pragma once

#include <map>

#include "kernels/collision/proxies/proxy.hpp"
#include "kernels/core/function_ref.hpp"
#include "kernels/geometry/shapes/collider.hpp"

namespace sim::collision {

/// Adds a sentence that names the first few places, if there are any. The two proxies may be the same one.
void report_tangles(const Proxy& proxy, const Proxy& other, std::vector<std::string>& notices);

/// The triangles of solids, made once for those that have none of their own. The solids must outlive it.
class SolidSurfaces {
public:
    const MeshSurface& of(const Solid& solid);

private:
    std::map<const Solid*, std::shared_ptr<const Solid>> shells_;
};

/// Adds a sentence for each name of the solids that the proxy is in, or passes through. Where it is pinned
/// inside one, it is meant to be there.
void report_solids_crossed(Proxy& proxy, std::span<const Collider> solids, SolidSurfaces& surfaces,
                           FunctionRef<std::string(std::size_t)> name_of, std::vector<std::string>& notices);

}  // namespace sim::collision
