// A mesh is summed as signed tetrahedra (Blow and Binstock 2004).
#include "kernels/geometry/shapes/mass.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/geometry/csg/csg.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"

namespace sim {
namespace {

/// The integrals of 1, x and x xᵀ over a solid, which add up over its parts. x is measured from a point near
/// the solid, or the last would lose its digits.
struct Moments {
    double volume = 0;
    Vec3 first;
    Mat3 second;

    void add(const Moments& other, double weight = 1) {
        volume += other.volume * weight;
        first += other.first * weight;
        second += other.second * weight;
    }
};

/// The moments of a solid that is symmetric in its own axes, with the integrals of x², y² and z² there.
Moments symmetric_moments(double volume, const Vec3& squares, const Pose& pose) {
    const Mat3 axes = to_matrix(pose.rotation);
    return {volume, pose.position * volume,
            axes * Mat3::diagonal(squares) * transpose(axes) + outer(pose.position, pose.position) * volume};
}

Moments capsule_moments(const Capsule& capsule, const Pose& pose) {
    const double r = capsule.radius, half = capsule.length / 2;
    const double tube = 2 * pi * r * r * half, ball = 4 * pi / 3 * r * r * r;
    const double across = (tube / 4 + ball / 5) * r * r;
    const double along = tube * half * half / 3 + ball * (r * r / 5 + half * half + 0.75 * half * r);
    return symmetric_moments(tube + ball, {across, along, across}, pose);
}

Moments triangle_moments(std::span<const Vec3> vertices, std::span<const Triangle> triangles) {
    Moments sum;
    for (const Triangle& triangle : triangles) {
        const Vec3 &a = vertices[triangle[0]], &b = vertices[triangle[1]], &c = vertices[triangle[2]];
        const Vec3 all = a + b + c;
        const Mat3 squares = outer(a, a) + outer(b, b) + outer(c, c) + outer(all, all);
        sum.add({20, all * 5.0, squares}, dot(a, cross(b - a, c - a)));
    }
    return {sum.volume / 120, sum.first / 120.0, sum.second * (1.0 / 120)};
}

/// Boxes that only touch do not overlap.
bool any_overlap(std::span<const Bounds> boxes) {
    constexpr double rounding = 1e-12;
    const Bvh tree(boxes);
    bool found = false;
    for (std::size_t i = 0; i < boxes.size() && !found; ++i) {
        const Bounds inner = boxes[i].grown(-rounding * length(boxes[i].size()));
        tree.for_each_near(inner, [&](std::uint32_t other) {
            found = found || (other != i && inner.overlaps(boxes[other]));
        });
    }
    return found;
}

/// Where pieces overlap, as the parts of a model often do, the space counts once.
Moments mesh_moments(const RepairedMesh& mesh) {
    std::vector<Bounds> bounds;
    std::size_t start = 0;
    for (const std::size_t end : mesh.piece_ends) {
        const auto piece = std::span(mesh.triangles).subspan(start, end - start);
        start = end;
        Bounds& box = bounds.emplace_back();
        for (const Triangle& triangle : piece) {
            for (const std::uint32_t vertex : triangle) box.add(mesh.vertices[vertex]);
        }
    }
    if (!any_overlap(bounds))
        return triangle_moments(mesh.vertices, std::span(mesh.triangles).first(mesh.closed_count));

    const Mesh surface = outer_surface(mesh);
    return triangle_moments(surface.vertices, surface.triangles);
}

/// The error of a tessellation falls with its detail squared, so two of them extrapolate to the curved
/// surface (Richardson). Flat parts are exact in both.
Moments csg_moments(const Shape& shape, std::vector<std::string>& notices) {
    constexpr int detail = 8;
    std::vector<std::string> repeated;
    const Mesh coarse = csg_mesh(shape, detail, OpenMesh::capped, notices);
    const Mesh fine = csg_mesh(shape, 2 * detail, OpenMesh::capped, repeated);
    Moments result = triangle_moments(fine.vertices, fine.triangles), change = result;
    change.add(triangle_moments(coarse.vertices, coarse.triangles), -1);
    result.add(change, 1.0 / 3);
    return result;
}

Moments moments_of(const Shape& shape, std::vector<std::string>& notices);

Moments union_moments(const Shape& shape, std::vector<std::string>& notices) {
    std::vector<Bounds> bounds;
    for (const Shape& part : parts_of(shape)) bounds.push_back(bounds_of(part));
    if (any_overlap(bounds)) return csg_moments(shape, notices);
    Moments sum;
    for (const Shape& part : parts_of(shape)) sum.add(moments_of(placed(part, shape.pose), notices));
    return sum;
}

Moments moments_of(const Shape& shape, std::vector<std::string>& notices) {
    return std::visit(
        FormCases{
            [&](const Sphere& sphere) {
                return capsule_moments({sphere.radius, 0}, shape.pose);
            },
            [&](const Capsule& capsule) { return capsule_moments(capsule, shape.pose); },
            [&](const Box& box) {
                const double volume = box.size.x * box.size.y * box.size.z;
                return symmetric_moments(volume, scaled(box.size, box.size) * (volume / 12), shape.pose);
            },
            [&](const Cylinder& cylinder) {
                const double volume = pi * square(cylinder.radius) * cylinder.height;
                const double across = square(cylinder.radius) / 4, along = square(cylinder.height) / 12;
                return symmetric_moments(volume, Vec3{across, along, across} * volume, shape.pose);
            },
            [&](const MeshShape&) {
                return mesh_moments(repair(tessellate(shape), OpenMesh::capped, name_of(shape), notices));
            },
            [&](const Union&) { return union_moments(shape, notices); },
            [&](const Intersection&) { return csg_moments(shape, notices); },
            [&](const Difference&) { return csg_moments(shape, notices); },
            [](const auto& /*a sheet*/) { return Moments{}; }},
        shape.form);
}

}  // namespace

MassProperties mass_properties(const Shape& shape, std::vector<std::string>& notices) {
    const Bounds bounds = bounds_of(shape);
    if (!bounds.is_empty() && !bounds.is_finite()) {
        throw InvalidSetting("", "the shape has no end, so it has no finite volume; intersect it with a box");
    }
    const Vec3 middle = bounds.center();
    const Moments moments = bounds.is_empty() ? Moments{} : moments_of(placed(shape, {-middle, {}}), notices);
    if (!(moments.volume > 0)) {
        throw InvalidSetting("",
                             name_of(shape) + " encloses no volume, so it has no mass: it is flat or empty");
    }
    const Vec3 center = moments.first / moments.volume;
    const Mat3 lopsided = moments.second - outer(center, center) * moments.volume;
    const Mat3 spread = (lopsided + transpose(lopsided)) * 0.5;
    const Mat3 inertia = Mat3::identity() * trace(spread) - spread;
    if (!std::isnormal(trace(inertia))) {
        throw InvalidSetting("",
                             name_of(shape) + " is too large or too small for its inertia to be computed");
    }
    return {moments.volume, middle + center, inertia};
}

/// Jacobi's method, which leaves the axes alone where the inertia is diagonal already.
PrincipalAxes principal_axes(const Mat3& inertia) {
    constexpr int sweeps = 12;  // it converges quadratically, in about five
    constexpr double negligible = 1e-15;
    Mat3 turned = inertia, axes = Mat3::identity();
    for (int step = 0; step < 3 * sweeps; ++step) {
        const int p = step % 3, q = (step + 1) % 3;
        if (abs(turned[p][q]) <= negligible * abs(trace(inertia))) continue;
        const double cotangent = (turned[q][q] - turned[p][p]) / (2 * turned[p][q]);
        const double tangent = (cotangent < 0 ? -1 : 1) / (abs(cotangent) + sqrt(square(cotangent) + 1));
        Mat3 turn = Mat3::identity();
        turn[p][p] = turn[q][q] = 1 / sqrt(square(tangent) + 1);
        turn[p][q] = tangent * turn[p][p];
        turn[q][p] = -turn[p][q];
        turned = transpose(turn) * turned * turn;
        axes = axes * turn;
    }
    return {{turned.x.x, turned.y.y, turned.z.z}, normalized(from_matrix(axes))};
}

}  // namespace sim
