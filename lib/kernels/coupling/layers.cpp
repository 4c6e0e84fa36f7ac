#include "kernels/coupling/layers.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

/// A column through an edge or a node crosses several faces. Crossings within this share of it are one layer.
constexpr double same_layer_share = 1e-6;

}  // namespace

void Layers::assign(std::span<const collision::PlacedProxy> proxies, std::span<const Contact> contacts,
                    std::size_t shift_count) {
    proxies_ = proxies;
    has_contact_.assign(contacts.empty() ? 0 : shift_count, 0);
    for (const Contact& contact : contacts) {
        for (std::uint32_t k = 0; k < contact.stencil.count; ++k) has_contact_[contact.stencil.nodes[k]] = 1;
    }
}

bool Layers::is_piled(const Stencil& stencil) const {
    return !has_contact_.empty() &&
           std::ranges::any_of(std::span(stencil.nodes).first(stencil.count),
                               [&](std::uint32_t node) { return has_contact_[node] != 0; });
}

void Layers::gather_faces(const Bounds& around) {
    faces_.clear();
    face_bounds_.clear();
    for (const collision::PlacedProxy& placed : proxies_) {
        const std::span<const Vec3> position = placed.proxy->position;
        for (const collision::Proxy::Face& face : placed.proxy->faces) {
            const std::array corners{position[face.nodes[0]], position[face.nodes[1]],
                                     position[face.nodes[2]]};
            const Bounds bounds = bounds_of(corners);
            if (!bounds.overlaps(around)) continue;
            faces_.push_back({placed.proxy, corners});
            face_bounds_.push_back(bounds);
        }
    }
}

/// m that the layers in a squeeze's column need, beyond the two thicknesses of its own.
double Layers::padding_of(const Squeeze& squeeze, const Bvh& bvh) const {
    using Layer = std::pair<double, std::uint32_t>;  // how far along the column, and a face
    std::vector<Layer> layers;
    bvh.for_each_near(bounds_of(squeeze.column), [&](std::uint32_t face) {
        const auto& [a, b, c] = faces_[face].corners;
        if (const auto crossing = segment_crosses_triangle(squeeze.column[0], squeeze.column[1], a, b, c))
            layers.emplace_back(crossing->fraction, face);
    });
    if (layers.empty()) return 0;
    std::ranges::sort(layers);
    const auto proxy_of = [&](const Layer& layer) -> auto& { return *faces_[layer.second].proxy; };
    double needed = proxy_of(layers.front()).thickness + proxy_of(layers.back()).thickness;
    for (std::size_t index = 1; index < layers.size(); ++index) {
        const Layer &lower = layers[index - 1], &upper = layers[index];
        if (upper.first - lower.first > same_layer_share && collide(proxy_of(lower), proxy_of(upper)))
            needed += separation_of(proxy_of(lower), proxy_of(upper));
    }
    return max(0.0, needed - 2 * squeeze.thickness);
}

void Layers::pad(std::span<Squeeze> squeezes) {
    Bounds around;
    for (const Squeeze& squeeze : squeezes) {
        if (is_piled(squeeze.stencil)) around.add(bounds_of(squeeze.column));
    }
    if (around.is_empty()) return;
    gather_faces(around);
    const Bvh bvh(face_bounds_);
    parallel_for(squeezes.size(), 256, [&](std::size_t index) {
        Squeeze& squeeze = squeezes[index];
        if (!is_piled(squeeze.stencil)) return;
        squeeze.padding = padding_of(squeeze, bvh);
        squeeze.separation -= squeeze.padding;
    });
}

}  // namespace sim::coupling
