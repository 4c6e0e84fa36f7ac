#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/shapes/solid.hpp"

#include "kernels/geometry/sample_shapes.hpp"

namespace sim::test {
namespace {

std::shared_ptr<const Solid> solid_of(const Shape& shape) {
    std::vector<std::string> notices;
    return make_solid(shape, notices);
}

}  // namespace

TEST_CASE("No point of a triangle or a segment is closer than the closest") {
    Random random(7);
    for (int trial = 0; trial < 300; ++trial) {
        const Vec3 a = random.in_unit_ball(), b = trial % 7 == 0 ? a : random.in_unit_ball();
        const Vec3 c = trial % 5 == 0 ? mix(a, b, 0.3) : random.in_unit_ball();
        const Vec3 p = random.in_unit_ball(), q = trial % 3 == 0 ? p + (b - a) : random.in_unit_ball();
        // A point of a convex set is the closest if the set lies behind it.
        const auto is_behind = [](const Vec3& corner, const Vec3& closest, const Vec3& point) {
            return dot(corner - closest, point - closest) < 1e-12;
        };
        const auto [position, weights] = closest_on_triangle(p, a, b, c);
        REQUIRE(distance(position, a * weights.x + b * weights.y + c * weights.z) < 1e-12);
        REQUIRE((is_behind(a, position, p) && is_behind(b, position, p) && is_behind(c, position, p)));
        const auto [first, second] = closest_between_segments(a, b, p, q);
        const Vec3 x = mix(a, b, first), y = mix(p, q, second);
        REQUIRE((is_behind(a, x, y) && is_behind(b, x, y) && is_behind(p, y, x) && is_behind(q, y, x)));
    }
}

TEST_CASE("A segment crosses a triangle where it passes through it") {
    const Vec3 a{0, 0, 0}, b{1, 0, 0}, c{0, 1, 0};
    const Crossing crossing =
        segment_crosses_triangle({0.25, 0.5, -1}, {0.25, 0.5, 3}, a, b, c).value_or(Crossing{});
    CHECK(crossing.fraction == 0.25);
    CHECK(crossing.weights == Vec3{0.25, 0.25, 0.5});
    CHECK(segment_crosses_triangle({0.5, 0, 1}, {0.5, 0, -1}, a, b, c));
    CHECK_FALSE(segment_crosses_triangle({0.25, 0.5, 1}, {0.25, 0.5, 3}, a, b, c));
    CHECK_FALSE(segment_crosses_triangle({0.75, 0.5, -1}, {0.75, 0.5, 3}, a, b, c));
}

TEST_CASE("A tree finds what a search of every item finds, after a refit too") {
    Random random(8);
    std::vector<Bounds> boxes(300, Bounds{{}, {}});
    for (std::size_t i = 0; i < 200; ++i)
        boxes[i].low = boxes[i].high = Vec3{std::ldexp(1.0, -static_cast<int>(i)), 0, 0};
    boxes.back() = Bounds::everything();
    Bvh tree(boxes);
    for (int trial = 0; trial < 5; ++trial) {
        const Bounds region = Bounds{{}, {}}.grown(0.1 * (trial + 1));
        std::ptrdiff_t found = 0;
        tree.for_each_near(region,
                           [&](std::uint32_t item) { found += region.overlaps(boxes[item]) ? 1 : 0; });
        CHECK(found == std::ranges::count_if(boxes, [&](const Bounds& box) { return region.overlaps(box); }));
        for (Bounds& box : boxes) box.low = box.high = random.in_unit_ball();
        tree.refit(boxes);
    }
}

TEST_CASE("A tree finds every box that a moving ball touches, and every pair of boxes that overlap") {
    Random random(9);
    const auto some_boxes = [&](std::size_t count) {
        std::vector<Bounds> boxes(count);
        for (Bounds& box : boxes) {
            box.add(random.in_unit_ball());
            box.add(box.low + random.in_unit_ball() * 0.3);
        }
        return boxes;
    };
    const std::vector<Bounds> boxes = some_boxes(200), others = some_boxes(GENERATE(1, 37, 900));
    const Bvh tree(boxes, 1), other(others, 1, Bvh::Split::full_leaves);
    const auto bounds_of = [&](std::uint32_t node) { return tree.nodes()[node].bounds; };

    for (const double radius : {0.0, 0.05, 0.4}) {
        const BallPath ball{random.direction(), random.in_unit_ball() * 2, radius};
        std::vector<bool> is_visited(boxes.size());
        tree.for_each_along(bounds_of, ball, 0, 1, [&](std::uint32_t item) { is_visited[item] = true; });
        for (std::size_t item = 0; item < boxes.size(); ++item) {
            double least = infinity;
            for (int part = 0; part <= 200; ++part)
                least = min(least, boxes[item].squared_distance_to(ball.from + ball.path * (part / 200.0)));
            if (least <= square(radius)) REQUIRE(is_visited[item]);
            if (least > square(radius + 0.3)) REQUIRE_FALSE(is_visited[item]);
        }
    }

    std::vector<std::array<std::uint32_t, 2>> found, wanted;
    const auto test_for = [&](std::uint32_t node) {
        return [&, node](std::uint32_t theirs) {
            return bounds_of(node).overlaps(other.nodes()[theirs].bounds);
        };
    };
    tree.for_each_pair(
        other, [](std::uint32_t) { return true; }, test_for,
        [&](std::uint32_t leaf, std::uint32_t theirs) {
            found.push_back(
                {tree.items()[tree.nodes()[leaf].first], other.items()[other.nodes()[theirs].first]});
        });
    for (const std::uint32_t item : tree.items()) {
        for (const std::uint32_t theirs : other.items()) {
            if (boxes[item].overlaps(others[theirs])) wanted.push_back({item, theirs});
        }
    }
    CHECK(found == wanted);
}

TEST_CASE("A mesh's nearest triangle is that of a search of them all, at any size and place") {
    const double size = GENERATE(1e-6, 1e6);
    Random random(13);
    Mesh mesh = geodesic_sphere(size, 4);
    for (Vec3& vertex : mesh.vertices) vertex = vertex * random.uniform(0.8, 1) + Vec3{1e5 * size, 0, 0};
    std::vector<std::string> notices;
    const MeshSurface surface(repair(mesh, OpenMesh::shell, "m.obj", notices));
    for (int trial = 0; trial < 30; ++trial) {
        const Vec3 point = mesh.vertices[trial] + random.direction() * (size * std::ldexp(1.0, 10 - trial));
        std::pair<double, std::uint32_t> wanted{infinity, 0};
        for (std::uint32_t triangle = 0; triangle < surface.triangles().size(); ++triangle) {
            const auto [a, b, c] = surface.corners(triangle);
            wanted = std::min(
                wanted, {squared_length(point - closest_on_triangle(point, a, b, c).position), triangle});
        }
        REQUIRE(surface.nearest(point).value_or(SurfacePoint{}).triangle == wanted.second);
    }
}

TEST_CASE("A primitive and a mesh of it agree on distances, and normals are their gradient") {
    Random random(9);
    for (Shape shape :
         {Shape{Sphere{0.7}}, Shape{Box{{1, 2, 3}}}, Shape{Capsule{0.6, 1}}, Shape{Cylinder{0.8, 2}}}) {
        shape.pose = random_pose(random);
        const auto exact = solid_of(shape), faceted = solid_of(mesh_shape(tessellate(shape)));
        for (int trial = 0; trial < 50; ++trial) {
            const Vec3 point = shape.pose.position + random.in_unit_ball() * 1.5,
                       step = random.direction() * 1e-7;
            REQUIRE(faceted->distance_to(point).distance == near(exact->distance_to(point).distance, 0.016));
            for (const auto& solid : {exact, faceted}) {
                const SurfaceDistance here = solid->distance_to(point);
                REQUIRE(solid->distance_to(point + step).distance - here.distance ==
                        near(dot(here.normal, step), 1e-11));
            }
        }
    }
}

TEST_CASE("A mesh has the right sign in line with its edges and corners, and on its surface") {
    const auto exact = solid_of(cube(2)), faceted = solid_of(mesh_shape(tessellate(cube(2))));
    for (int i = 0; i < 7 * 7 * 7; ++i) {
        const int x = i % 7, y = i / 7 % 7, z = i / 49;
        const Vec3 point = Vec3{x - 3.0, y - 3.0, z - 3.0} * 0.5;
        const double wanted = exact->distance_to(point).distance;
        const SurfaceDistance found = faceted->distance_to(point);
        REQUIRE(found.distance == near(wanted, 1e-15));
        REQUIRE(dot(found.normal, point) >= 0);
        if (wanted != 0) REQUIRE(faceted->surface()->contains(point) == (wanted < 0));
    }
}

TEST_CASE("Within reach and inside the answer is the full one, and beyond it is a lower bound") {
    const Shape lump = mesh_shape(geodesic_sphere(0.8, 2));
    Random random(10);
    for (const Shape& shape :
         {lump, Shape{Union{{lump, cube(1, {1, 0, 0})}}}, Shape{Intersection{{lump, cube(1.2)}}},
          Shape{Difference{{cube(1.5), lump}}}, Shape{Grid{{1, 1}, {3, 3}}}}) {
        const auto solid = solid_of(shape);
        for (int trial = 0; trial < 100; ++trial) {
            const Vec3 point = random.in_unit_ball() * 1.5;
            const double reach = 0.1 * (trial % 3), full = solid->distance_to(point).distance;
            const double found = solid->distance_to(point, reach).distance;
            REQUIRE((full <= reach ? found == full : found > reach && found <= full));
        }
    }
}

TEST_CASE("A bowl is solid where its box is and its ball is not") {
    const auto bowl = solid_of({Difference{{{Box{{2, 1, 2}}, {{0, -0.5, 0}, {}}}, {Sphere{0.8}}}}});
    CHECK(bowl->distance_to({0, -0.7, 0}).distance == near(0.1, 1e-15));
    CHECK(bowl->distance_to({0, -0.85, 0}).distance == near(-0.05, 1e-15));
    CHECK(bowl->distance_to({0, -0.85, 0}).normal == Vec3{0, 1, 0});
}

TEST_CASE("One mesh may hold a sheet, which has two outsides, and a solid") {
    const auto solid = solid_of(mesh_shape(joined(tessellate({Plane{}}), tessellate(cube(2, {0, 3, 0})))));
    CHECK(solid->distance_to({0.3, -0.5, 0.1}).distance == near(0.5, 1e-15));
    CHECK(solid->distance_to({0.3, -0.5, 0.1}).normal == Vec3{0, -1, 0});
    CHECK(solid->distance_to({0.3, 3, 0.1}, 0.01).distance == near(-0.7, 1e-15));
}

TEST_CASE("A refitted surface is where its vertices went") {
    Mesh mesh = joined(tessellate(cube(2)), tessellate(cube(2)));
    std::vector<std::string> notices;
    MeshSurface surface(repair(mesh, OpenMesh::shell, "m.obj", notices));
    for (Vec3& vertex : mesh.vertices) vertex = {vertex.y * 3 + 10, -vertex.x, vertex.z};
    surface.refit(mesh.vertices);
    CHECK(surface.distance_to({12.75, 0.1, 0.2}).distance == near(-0.25, 1e-14));
    CHECK(surface.distance_to({12.75, 0.1, 0.2}).normal == Vec3{1, 0, 0});
    CHECK_FALSE(surface.nearest({}, 5));
}

}  // namespace sim::test
