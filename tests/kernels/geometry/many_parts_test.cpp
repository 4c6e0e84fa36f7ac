// Searches among many parts or vertices find what a pass over all of them finds.
#include <algorithm>
#include <iterator>

#include "kernels/geometry/sample_shapes.hpp"
#include "kernels/geometry/shapes/selection.hpp"
#include "kernels/geometry/shapes/solid.hpp"

namespace sim::test {

TEST_CASE("The distance to a union or a difference of many parts is that of the part that decides it") {
    Random random(31);
    std::vector<std::string> notices;
    std::vector<Shape> parts = scattered_parts(120, random);
    parts.insert(parts.begin() + 40, {Plane{{0, 1, 0}, -2}});
    const auto joined = make_solid({Union{parts}}, notices);
    const auto block = make_solid(cube(5), notices);
    parts.insert(parts.begin(), block->shape());
    const auto cut = make_solid({Difference{parts}}, notices);
    for (int trial = 0; trial < 2000; ++trial) {
        const Vec3 point = random.in_unit_ball() * 4.0;
        SurfaceDistance least;
        for (const auto& part : joined->joined_parts()) {
            const SurfaceDistance found = part->distance_to(point);
            if (found.distance < least.distance) least = found;
        }
        REQUIRE(joined->distance_to(point).distance == least.distance);
        REQUIRE(joined->distance_to(point).normal == least.normal);
        REQUIRE((joined->distance_to(point, 0.1).distance > 0.1) == (least.distance > 0.1));
        const double left = max(block->distance_to(point).distance, -least.distance);
        REQUIRE(cut->distance_to(point).distance == near(left, 1e-12));
        REQUIRE((cut->distance_to(point, 0).distance > 0) == (left > 0));

        const Bounds region = Bounds{point, point}.grown(0.3);
        std::vector<std::shared_ptr<const Solid>> overlapping;
        std::ranges::copy_if(joined->joined_parts(), std::back_inserter(overlapping),
                             [&](const auto& part) { return part->bounds().overlaps(region); });
        REQUIRE((joined->joined_parts_near(region) == overlapping));
    }
}

TEST_CASE("Midway between two of many parts of a union, the first gives the normal") {
    const double way = GENERATE(-1.0, 1.0);
    Union row;
    for (int index = 0; index < 40; ++index) row.shapes.push_back(cube(1, {2 * way * index, 0, 0}));
    std::vector<std::string> notices;
    const auto solid = make_solid({row}, notices);
    for (int index = 0; index < 39; ++index)
        CHECK(solid->distance_to({way * (2 * index + 1), 0, 0}).normal == Vec3{way, 0, 0});
}

TEST_CASE("The surface of a plate with many holes encloses what is left of it") {
    Difference plate{{{Box{{11, 1, 11}}}}};
    for (int x = -4; x <= 4; ++x) {
        for (int z = -4; z <= 4; ++z)
            plate.shapes.push_back(
                {Box{{0.5, x < 0 ? 1.0 : 2.0, 0.4}}, {{x + 0.01 * z, 0, z + 0.02 * x}, {}}});
    }
    CHECK(enclosed_volume(tessellate({plate})) == near(121 - 81 * 0.2, 1e-9));
}

TEST_CASE("Each of many selections from one mesh has the vertices in its ball, in their order") {
    Random random(32);
    std::vector<Vec3> vertices(500);
    for (Vec3& vertex : vertices) vertex = random.in_unit_ball();
    const Pose pose = random_pose(random);
    VertexSelector selector(vertices, pose);
    for (std::uint32_t pin = 0; pin < 100; ++pin) {
        const Vec3 center = pose.to_world(vertices[pin]);
        std::vector<std::uint32_t> wanted{499};
        for (std::uint32_t vertex = 0; vertex < vertices.size(); ++vertex) {
            if (distance(pose.to_world(vertices[vertex]), center) <= 0.3) wanted.push_back(vertex);
        }
        REQUIRE(selector.select({499}, Shape{Sphere{0.3}, {center, {}}}, "pin") == wanted);
    }
}

}  // namespace sim::test
