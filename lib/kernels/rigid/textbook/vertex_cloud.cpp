#include "kernels/rigid/textbook/vertex_cloud.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/functions.hpp"

namespace sim::rigid {

VertexCloud::VertexCloud(const BodyKind& kind) {
    const Mesh mesh = tessellate(kind.solid->shape());
    const Grouping places = weld(mesh.vertices);
    std::vector<double> area_at(places.count());
    for (const Triangle& corners : mesh.triangles) {
        for (int k = 0; k < 3; ++k) {
            const Vec3& here = mesh.vertices[corners[k]];
            const Vec3 one = mesh.vertices[corners[(k + 1) % 3]] - here,
                       other = mesh.vertices[corners[(k + 2) % 3]] - here;
            const double twice = length(cross(one, other));
            area_at[places.group_of[corners[k]]] += twice / 2 * math::atan2(twice, dot(one, other)) / pi;
        }
    }
    std::vector<std::uint32_t> index_at(places.count(), no_index);
    std::vector<Bounds> bounds;
    for (std::size_t place = 0; place < places.count(); ++place) {
        if (area_at[place] == 0) continue;
        const Vec3 offset = mesh.vertices[places.first_of[place]] - kind.center;
        index_at[place] = static_cast<std::uint32_t>(offsets.size());
        offsets.push_back(offset);
        areas.push_back(area_at[place]);
        bounds.push_back({offset, offset});
        radius = max(radius, length(offset));
    }
    for (const std::uint32_t place : places.group_of) of_mesh_vertex.push_back(index_at[place]);
    tree = Bvh(bounds, 8);
}

std::vector<VertexCloud> make_vertex_clouds(const Model& model) {
    if (!model.joints.empty()) {
        throw InvalidSetting("", "this solver moves bodies against colliders only; joints need \"contact\"");
    }
    if (model.reports_contacts) {
        throw InvalidSetting("", "this solver keeps no list of contacts; writing them needs \"contact\"");
    }
    return {model.bodies.kinds.begin(), model.bodies.kinds.end()};
}

void require_solid_colliders(std::span<const Collider> colliders) {
    for (const Collider& collider : colliders) {
        if (collider.solid->surface() == nullptr || collider.solid->surface()->is_closed()) continue;
        throw InvalidSetting(
            "",
            "this solver acts on vertices that are inside a collider, and an open mesh or a grid "
            "has no inside; use \"contact\" or \"barrier\"");
    }
}

double fastest_surface(std::span<const Collider> colliders, const Vec3& center, double radius) {
    double fastest = 0;
    for (const Collider& collider : colliders) {
        if (!collider.is_moving()) continue;
        const double spin = length(collider.angular_velocity) * radius;
        fastest =
            max(fastest, length(collider.rigid_velocity_at(center)) + spin + collider.deformation_speed());
    }
    return fastest;
}

}  // namespace sim::rigid
