#include "kernels/geometry/shapes/solid.hpp"

#include <mutex>
#include <numeric>

#include "kernels/geometry/mesh/crests.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/search/nearby_items.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/primitive_distance.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"

namespace sim {
namespace {

using SolidPointer = std::shared_ptr<const Solid>;

/// Only cloth asks for crests, so a solid that meets none never finds them.
class LazyCrests {
public:
    template <class Find>
    const Crests* get(const Find& find) const {
        std::call_once(once_, [&] { crests_.emplace(find()); });
        return &*crests_;
    }

private:
    mutable std::once_flag once_;
    mutable std::optional<Crests> crests_;
};

/// Those of a shape that is no mesh are its tessellation's.
Crests crests_of(const Shape& shape) {
    const Mesh mesh = tessellate(shape);
    const Grouping welded = weld(mesh.vertices);
    std::vector<Vec3> vertices;
    vertices.reserve(welded.count());
    for (const std::uint32_t first : welded.first_of) vertices.push_back(mesh.vertices[first]);
    const std::vector<Triangle> triangles = welded_triangles(mesh.triangles, welded);
    return {vertices, triangles, triangles.size(), Crests::Kinds::sharp};
}

template <class Form>
class PrimitiveSolid final : public Solid {
public:
    PrimitiveSolid(const Shape& shape, const Form& form)
        : Solid(shape, bounds_of(shape)),
          form_(form),
          axes_(to_matrix(shape.pose.rotation)),
          is_turned_(shape.pose.rotation != Quat{}) {}

    SurfaceDistance distance_to(const Vec3& point, double /*reach*/) const override {
        const Vec3 offset = point - shape().pose.position;
        if (!is_turned_) return sim::distance_to(form_, offset);
        const SurfaceDistance local = sim::distance_to(form_, offset * axes_);
        return {local.distance, axes_ * local.normal};
    }

    const Crests* crests() const override {
        constexpr bool is_sharp = std::is_same_v<Form, Box> || std::is_same_v<Form, Cylinder>;
        return is_sharp ? crests_.get([&] { return crests_of(shape()); }) : nullptr;
    }

private:
    LazyCrests crests_;
    Form form_;
    Mat3 axes_;
    bool is_turned_;
};

class MeshSolid final : public Solid {
public:
    MeshSolid(const Shape& shape, MeshSurface surface)
        : Solid(shape, surface.bounds()), surface_(std::move(surface)) {}

    SurfaceDistance distance_to(const Vec3& point, double reach) const override {
        return surface_.distance_to(point, reach);
    }
    const MeshSurface* surface() const override { return &surface_; }
    const Crests* crests() const override {
        return crests_.get([&] {
            return Crests(surface_.vertices(), surface_.triangles(), surface_.closed_count(),
                          Crests::Kinds::sharp_and_blunt);
        });
    }

private:
    MeshSurface surface_;
    LazyCrests crests_;
};

/// The least of the parts' distances for a union, and the greatest for the other two, with the sign turned
/// for the parts that are taken away (Ricci 1973).
class CombinedSolid final : public Solid {
public:
    CombinedSolid(const Shape& shape, OpenMesh open, std::vector<std::string>& notices)
        : Solid(shape, bounds_of(shape)) {
        std::vector<Bounds> part_bounds;
        for (const Shape& part : parts_of(shape)) {
            const OpenMesh part_open = is_taken_away(parts_.size()) ? OpenMesh::capped : open;
            parts_.push_back(make_solid(placed(part, shape.pose), notices, part_open));
            // What the solid must lie inside of counts however far away it is.
            const bool is_local = is_union() || is_taken_away(parts_.size() - 1);
            part_bounds.push_back(is_local ? parts_.back()->bounds() : Bounds::everything());
        }
        nearby_ = NearbyItems(part_bounds);
    }

    SurfaceDistance distance_to(const Vec3& point, double reach) const override {
        return is_union() ? least(point, reach) : greatest(point, reach);
    }

    std::span<const SolidPointer> joined_parts() const override {
        return std::span(parts_).first(is_union() ? parts_.size() : 0);
    }

    std::vector<SolidPointer> joined_parts_near(const Bounds& region) const override {
        std::vector<SolidPointer> near;
        if (!is_union()) return near;
        for (const std::uint32_t part : nearby_.in_order_near(region)) {
            if (parts_[part]->bounds().overlaps(region)) near.push_back(parts_[part]);
        }
        return near;
    }

    const Crests* crests() const override {
        if (joined_parts().empty()) return crests_.get([&] { return crests_of(shape()); });
        std::call_once(once_for_parts_, [&] {
            for (const SolidPointer& part : parts_) part->crests();
        });
        return nullptr;
    }

private:
    bool is_union() const { return std::holds_alternative<Union>(shape().form); }
    bool is_taken_away(std::size_t part) const {
        return part > 0 && std::holds_alternative<Difference>(shape().form);
    }

    // In both searches the first of equal parts wins, in whatever order they are visited.

    SurfaceDistance least(const Vec3& point, double reach) const {
        SurfaceDistance best;
        std::uint32_t best_part = 0;
        double squared_reach = infinity;
        nearby_.for_each_within(point, squared_reach, [&](std::uint32_t part) {
            if (parts_[part]->bounds().squared_distance_to(point) > squared_reach) return;
            const SurfaceDistance found = parts_[part]->distance_to(point, min(reach, best.distance));
            if (!(found.distance < best.distance || (found.distance == best.distance && part < best_part)))
                return;
            best = found;
            best_part = part;
            squared_reach = square(max(best.distance, 0.0));
        });
        return best;
    }

    SurfaceDistance greatest(const Vec3& point, double reach) const {
        SurfaceDistance best{-infinity};
        std::uint32_t best_part = 0;
        double squared_reach = infinity;
        nearby_.for_each_within(point, squared_reach, [&](std::uint32_t part) {
            if (best.distance > max(reach, 0.0)) return;
            // A part that is taken away matters only where it is nearer than the surface found so far.
            SurfaceDistance found =
                parts_[part]->distance_to(point, is_taken_away(part) ? -best.distance : reach);
            if (is_taken_away(part)) found = {-found.distance, -found.normal};
            if (!(found.distance > best.distance || (found.distance == best.distance && part < best_part)))
                return;
            best = found;
            best_part = part;
            squared_reach = square(min(best.distance, 0.0));
        });
        return best;
    }

    std::vector<SolidPointer> parts_;
    NearbyItems nearby_;
    LazyCrests crests_;
    mutable std::once_flag once_for_parts_;
};

}  // namespace

std::shared_ptr<const Solid> make_solid(const Shape& shape, std::vector<std::string>& notices,
                                        OpenMesh open) {
    const auto of_triangles = [&](std::vector<std::string>& repairs) -> SolidPointer {
        return std::make_shared<MeshSolid>(
            shape, MeshSurface(repair(tessellate(shape), open, name_of(shape), repairs)));
    };
    std::vector<std::string> known_to_be_a_sheet;
    return std::visit(FormCases{[&](const MeshShape&) { return of_triangles(notices); },
                                [&](const Grid&) { return of_triangles(known_to_be_a_sheet); },
                                [&]<class Form>(const Form& form) -> SolidPointer {
                                    if constexpr (requires { form.shapes; }) {
                                        return std::make_shared<CombinedSolid>(shape, open, notices);
                                    } else {
                                        return std::make_shared<PrimitiveSolid<Form>>(shape, form);
                                    }
                                }},
                      shape.form);
}

std::shared_ptr<const Solid> make_shell(std::span<const Vec3> vertices, std::vector<Triangle> triangles) {
    RepairedMesh mesh{
        {vertices.begin(), vertices.end()}, std::vector<std::uint32_t>(vertices.size()), triangles};
    std::iota(mesh.sources.begin(), mesh.sources.end(), 0);
    const MeshShape shape{std::make_shared<const Mesh>(Mesh{{std::move(triangles)}, mesh.vertices})};
    return std::make_shared<MeshSolid>(Shape{shape}, MeshSurface(std::move(mesh)));
}

std::shared_ptr<const Solid> refitted(const Solid& solid, std::span<const Vec3> vertices) {
    MeshSurface surface = *solid.surface();
    surface.refit(vertices);
    return std::make_shared<MeshSolid>(solid.shape(), std::move(surface));
}

}  // namespace sim
