// The rigid bodies as the collision layer sees them, and the names from that layer that the solver uses most.
#pragma once

#include <map>

#include "kernels/collision/contact_cache.hpp"
#include "kernels/rigid/bodies.hpp"

namespace sim::rigid {

using collision::CollisionShape;
using collision::ContactCache;
using collision::ContactKey;
using collision::most_points;
using collision::Pair;
using collision::PersistentManifold;
using collision::SweptBody;

/// Returns one shape for each kind of body. Kinds of one solid share its features.
inline std::vector<CollisionShape> make_collision_shapes(const Bodies& bodies) {
    std::vector<CollisionShape> shapes;
    std::map<const Solid*, std::size_t> first_with;
    for (const BodyKind& kind : bodies.kinds) {
        const auto [first, is_new] = first_with.try_emplace(kind.solid.get(), shapes.size());
        if (is_new) {
            shapes.push_back(collision::make_body_shape(kind.solid, kind.center, kind.size));
        } else {
            shapes.emplace_back(shapes[first->second]).fit_to_body(kind.center, kind.size);
        }
    }
    return shapes;
}

}  // namespace sim::rigid
