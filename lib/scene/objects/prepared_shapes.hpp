// What is slow to work out from a shape is worked out once, however many objects have that shape.
#pragma once

#include "kernels/geometry/shapes/tessellate.hpp"
#include "scene/keys/slot.hpp"
#include "scene/setup.hpp"

namespace sim::scene {

/// Equal for equal shapes. Meshes count by their addresses, since two may have one name.
struct ShapeKey {
    explicit ShapeKey(Shape shape);
    auto operator<=>(const ShapeKey&) const = default;

    std::string text;
    std::vector<std::shared_ptr<const Mesh>> meshes;
};

template <class Prepared>
struct PreparedShape {
    Prepared prepared;
    std::shared_ptr<const Mesh> mesh;  ///< as it is drawn
    std::vector<std::string> notices;
};

/// Gives what `prepare(shape, notices)` makes of an object's `shape`, and passes its notices on. Each kind of
/// result has to have one `prepare`.
template <class Prepare>
const auto& prepare_once(const Setup& setup, const Shape& shape, const Prepare& prepare) {
    std::vector<std::string> notices;
    using Entry = PreparedShape<decltype(prepare(shape, notices))>;
    auto& known = setup.common<std::map<ShapeKey, Entry>>();
    ShapeKey key(shape);
    auto found = known.find(key);
    if (found == known.end()) {
        Entry entry{prepare(shape, notices)};
        under_key("shape", [&] { entry.mesh = std::make_shared<const Mesh>(tessellate(shape)); });
        entry.notices = std::move(notices);
        found = known.emplace(std::move(key), std::move(entry)).first;
    }
    setup.notice(found->second.notices);
    return found->second;
}

}  // namespace sim::scene
