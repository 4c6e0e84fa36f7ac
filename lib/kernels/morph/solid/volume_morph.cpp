// Blending distance fields, after Cohen-Or, Levin and Solomovici 1998, "Three-dimensional distance field
// metamorphosis". The warp between the solids is a rigid motion with a scale, and an elastic rest that brings
// their features together. The fields are kept in common axes, with the first part taken out.
#include <algorithm>
#include <cmath>

#include "kernels/core/errors.hpp"
#include "kernels/fields/distance_field.hpp"
#include "kernels/fields/marching_cubes.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/math/dense.hpp"
#include "kernels/morph/solid/closed_mesh.hpp"
#include "kernels/morph/solid/field_blend.hpp"
#include "kernels/morph/solid/solid_morph.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::morph {
namespace {

constexpr double margin_cells = 2.5;  ///< the half keeps a box's faces midway between nodes

/// Leads from the common axes to the world's.
struct Similarity {
    Pose pose;
    double scale = 1;

    Vec3 to_world(const Vec3& common) const { return pose.to_world(common * scale); }
    Vec3 to_common(const Vec3& world) const { return pose.to_local(world) / scale; }
};

/// The rotation that best takes the first features to the second. Where they leave it open, the least.
Quat best_rotation(std::span<const FeaturePair> pairs) {
    FeaturePair middle;
    for (const FeaturePair& pair : pairs) {
        middle.from += pair.from / double(pairs.size());
        middle.to += pair.to / double(pairs.size());
    }
    Mat3 spread;
    double size = 0;
    for (const FeaturePair& pair : pairs) {
        spread += outer(pair.to - middle.to, pair.from - middle.from);
        size += distance(pair.to, middle.to) * distance(pair.from, middle.from);
    }
    return size > 0 ? from_matrix(polar_rotation(spread * (1 / size) + Mat3::identity() * 1e-5)) : Quat{};
}

/// One of the two solids.
struct End {
    Mesh mesh;
    Similarity axes;
    Bounds bounds;  ///< in the common axes
    DenseGrid<float> field;
};

void require_near(const Mesh& mesh, const Vec3& feature, const std::string& key) {
    const Bounds bounds = bounds_of(mesh.vertices);
    if (bounds.grown(0.1 * length(bounds.size())).contains(feature)) return;
    throw InvalidSetting(key,
                         "is far from its solid; features are in the world's axes, with the shape's "
                         "position, rotation and scale applied");
}

class VolumeMorph final : public SolidMorph {
public:
    VolumeMorph(const Shape& from, const Shape& to, const VolumeSettings& settings,
                std::vector<std::string>& notices)
        : from_{closed_mesh(from, "from", notices)}, to_{closed_mesh(to, "to", notices)} {
        const SolidMeasures first = measure(from_.mesh), second = measure(to_.mesh);
        from_.axes = {{first.centroid}, first.radius};
        to_.axes = settings.align
                       ? Similarity{{second.centroid, best_rotation(settings.pairs)}, second.radius}
                       : from_.axes;
        for (std::size_t k = 0; k < settings.pairs.size(); ++k) {
            const FeaturePair& pair = settings.pairs[k];
            require_near(from_.mesh, pair.from, "method.pairs." + std::to_string(k) + ".from");
            require_near(to_.mesh, pair.to, "method.pairs." + std::to_string(k) + ".to");
            features_.push_back({from_.axes.to_common(pair.from), to_.axes.to_common(pair.to)});
            ways_.add(features_.back().to - features_.back().from);
        }
        if (features_.empty()) ways_.add(Vec3{});
        for (End* end : {&from_, &to_}) {
            for (const Vec3& vertex : end->mesh.vertices) end->bounds.add(end->axes.to_common(vertex));
        }
        from_.field = to_.field = lattice_for(settings.resolution);
        sample(from, from_, "from");
        sample(to, to_, "to");
        has_clean_ends_ = is_manifold(from_.mesh) && is_manifold(to_.mesh);
    }

    Mesh at(double blend) const override {
        if (has_clean_ends_ && (blend == 0 || blend == 1)) return blend == 0 ? from_.mesh : to_.mesh;
        Mesh mesh = marching_cubes(field_at(blend));
        const Pose &first = from_.axes.pose, &second = to_.axes.pose;
        const Similarity axes{
            {mix(first.position, second.position, blend), slerp(first.rotation, second.rotation, blend)},
            mix(from_.axes.scale, to_.axes.scale, blend)};
        for (Vec3& vertex : mesh.vertices) vertex = axes.to_world(vertex);
        return mesh;
    }

private:
    DenseGrid<float> lattice_for(int resolution) const {
        Bounds both = from_.bounds;
        both.add(to_.bounds);
        DenseGrid<float> lattice{.spacing = both.size()[largest_axis(both.size())] / resolution};
        // Each field is looked up wherever the warp takes the other solid.
        const Vec3 reach = max(abs(ways_.low), abs(ways_.high)) / (2 * lattice.spacing);
        for (int axis = 0; axis < 3; ++axis) {
            const double margin = margin_cells + floor(min(reach[axis], resolution / 10.0));
            const double cells = both.size()[axis] / lattice.spacing + 2 * margin;
            lattice.origin[axis] = both.low[axis] - margin * lattice.spacing;
            lattice.counts[axis] = int(std::ceil(cells / coarsest_stride)) * coarsest_stride + 1;
        }
        return lattice;
    }

    static void sample(const Shape& shape, End& end, const std::string& key) {
        // A combined shape's own distances are only bounds, so its triangles stand in for it.
        const Shape exact =
            parts_of(shape).empty() ? shape : Shape{MeshShape{std::make_shared<const Mesh>(end.mesh)}};
        std::vector<std::string> repeated_notices;
        const std::shared_ptr<const Solid> solid = make_solid(exact, repeated_notices);
        const auto distance_to = [&](const Vec3& point) {
            const auto [distance, normal] = solid->distance_to(end.axes.to_world(point));
            return SurfaceDistance{distance / end.axes.scale,
                                   rotate(inverse(end.axes.pose.rotation), normal)};
        };
        sample_distances(distance_to, end.field);
        if (std::ranges::min(end.field.values) < 0) return;
        throw InvalidSetting(key, "is thinner than a cell everywhere; raise method.resolution");
    }

    /// On those of the lattice's nodes, and beyond, that either warped solid can reach.
    DenseGrid<float> field_at(double blend) const {
        const DenseGrid<float>& nodes = from_.field;
        const auto in_cells = [&](const Vec3& point) { return (point - nodes.origin) / nodes.spacing; };
        Bounds reach{from_.bounds.low + ways_.low * blend, from_.bounds.high + ways_.high * blend};
        reach.add(
            Bounds{to_.bounds.low - ways_.high * (1 - blend), to_.bounds.high - ways_.low * (1 - blend)});
        NodeIndex corner;
        DenseGrid<float> frame{.spacing = nodes.spacing};
        for (int axis = 0; axis < 3; ++axis) {
            corner[axis] = int(floor(in_cells(reach.low)[axis])) - 2;
            frame.counts[axis] = int(floor(in_cells(reach.high)[axis])) + 4 - corner[axis];
        }
        frame.origin = nodes.place(corner);
        frame.values.resize(frame.size());

        FieldBlend fields{from_.field, to_.field, float(blend)};
        for (const auto& [from, to] : features_)
            fields.pulls.push_back(
                {in_cells(mix(from, to, blend)).as<float>(), ((to - from) / nodes.spacing).as<float>()});
        parallel_for(frame.counts.z, 1, [&](std::size_t z) { fields.fill_plane(int(z), corner, frame); });
        return frame;
    }

    End from_, to_;
    std::vector<FeaturePair> features_;  ///< in the common axes
    Bounds ways_;                        ///< around the ways between features, and so around the elastic warp
    bool has_clean_ends_ = false;        ///< the given meshes can stand among the frames
};

}  // namespace

std::unique_ptr<SolidMorph> make_morph(const Shape& from, const Shape& to, const VolumeSettings& settings,
                                       std::vector<std::string>& notices) {
    return std::make_unique<VolumeMorph>(from, to, settings, notices);
}

}  // namespace sim::morph
