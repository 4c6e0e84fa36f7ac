// Each vertex of the merged mesh travels from its place on one solid to its place on the other (Kent, Carlson
// and Parent 1992).
#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/math/cubics.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/morph/solid/closed_mesh.hpp"
#include "kernels/morph/solid/overlay.hpp"
#include "kernels/morph/solid/solid_morph.hpp"
#include "kernels/morph/solid/star_center.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::morph {
namespace {

constexpr const char* use_volume = R"(; use "method": "volume", which takes any closed solid)";

Vec3 center_of(const Mesh& mesh, const std::optional<Vec3>& given, const Shape& shape,
               const std::string& key) {
    if (given && sees_whole_surface(mesh, *given)) return *given;
    const std::optional<Vec3> found = is_manifold(mesh) ? find_star_center(mesh) : std::nullopt;
    if (!found) {
        throw InvalidSetting(
            key, name_of(shape) + " is not star-shaped: no point inside sees the whole surface" + use_volume);
    }
    if (!given) return *found;
    throw InvalidSetting("method." + key + "_center",
                         "this point does not see the whole surface; leave it out to have one found");
}

/// The faces' normals are weighted by their angles, so that it does not matter how a flat side is cut up.
std::vector<Vec3> vertex_normals(const Mesh& mesh) {
    std::vector<Vec3> normals(mesh.vertices.size());
    for (const Triangle& triangle : mesh.triangles) {
        for (int k = 0; k < 3; ++k) {
            const Vec3& corner = mesh.vertices[triangle[k]];
            const Vec3 a = mesh.vertices[triangle[(k + 1) % 3]] - corner;
            const Vec3 b = mesh.vertices[triangle[(k + 2) % 3]] - corner;
            normals[triangle[k]] += normalized(cross(a, b)) * math::atan2(length(cross(a, b)), dot(a, b));
        }
    }
    for (Vec3& normal : normals) normal = normalized(normal);
    return normals;
}

class StarMorph final : public SolidMorph {
public:
    /// `travel` leads from the first centre to the second.
    StarMorph(const Mesh& from, const Mesh& to, Overlay merged, VertexPath interpolation, const Vec3& travel)
        : triangles_(std::move(merged.triangles)), paths_(merged.on_first.size()) {
        const std::vector<Vec3> from_normals = vertex_normals(from), to_normals = vertex_normals(to);
        for (std::size_t i = 0; i < paths_.size(); ++i) {
            Curve& path =
                paths_[i] = {merged.on_first[i].of(from.vertices), merged.on_second[i].of(to.vertices)};
            if (interpolation == VertexPath::linear) continue;
            // Seen from the moving centre, a vertex leaves and arrives along the normal, and the surface
            // rises there as fast as on straight paths. So a solid that only moves keeps its shape.
            const Vec3 way = path.end - path.start - travel;
            const auto swerve = [&](const Vec3& normal) { return normal * dot(normal, way) - way; };
            path.leaving = swerve(normalized(merged.on_first[i].of(from_normals)));
            path.arriving = swerve(normalized(merged.on_second[i].of(to_normals)));
        }
    }

    Mesh at(double t) const override {
        Mesh mesh{{triangles_}, std::vector<Vec3>(paths_.size())};
        parallel_for(paths_.size(), 16384, [&](std::size_t i) {
            const Curve& path = paths_[i];
            mesh.vertices[i] =
                path.start * (1 - t) + path.end * t + hermite_bulge(path.leaving, path.arriving, t);
        });
        return mesh;
    }

private:
    /// Hermite's cubic, with its tangents given by how they differ from the chord.
    struct Curve {
        Vec3 start, end, leaving, arriving;
    };

    std::vector<Triangle> triangles_;
    std::vector<Curve> paths_;
};

}  // namespace

std::unique_ptr<SolidMorph> make_morph(const Shape& from, const Shape& to, StarSettings& settings,
                                       std::vector<std::string>& notices) {
    const Mesh first = closed_mesh(from, "from", notices), second = closed_mesh(to, "to", notices);
    const Vec3 first_center = center_of(first, settings.from_center, from, "from");
    const Vec3 second_center = center_of(second, settings.to_center, to, "to");
    settings.from_center = first_center;
    settings.to_center = second_center;
    std::optional<Overlay> merged = overlay(first, first_center, second, second_center);
    if (!merged) throw InvalidSetting("method", std::string("a centre sees a triangle edge on") + use_volume);
    return std::make_unique<StarMorph>(first, second, std::move(*merged), settings.interpolation,
                                       second_center - first_center);
}

}  // namespace sim::morph
