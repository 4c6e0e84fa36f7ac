// Searches among many parts, colliders or bodies find what a pass over all of them finds.
#include <algorithm>

#include "kernels/collision/ball/sweep.hpp"
#include "kernels/collision/swept_colliders.hpp"
#include "kernels/geometry/sample_shapes.hpp"

namespace sim::collision {
namespace {

ball::Part swept_part_of(const Shape& shape) {
    std::vector<std::string> notices;
    return ball::PartCache().part_for(make_solid(shape, notices));
}

/// Adds the parts two at a time, so that no one shape has enough of them to be searched by a tree.
template <class Form>
Shape nested(Shape shape, std::span<const Shape> parts) {
    for (; !parts.empty(); parts = parts.subspan(2)) shape = {Form{{shape, parts[0], parts[1]}}};
    return shape;
}

void check_same_impacts(const Shape& shape, const Shape& reference, Random& random) {
    const ball::Part part = swept_part_of(shape), reference_part = swept_part_of(reference);
    int misses = 0, overlaps = 0, hits = 0;
    for (int trial = 0; trial < 1500; ++trial) {
        const ball::Sweep sweep{random.in_unit_ball() * 3.5, random.in_unit_ball(), trial % 2 * 0.05};
        const std::optional<ball::Impact> found = first_impact(part, sweep),
                                          wanted = first_impact(reference_part, sweep);
        REQUIRE(found.has_value() == wanted.has_value());
        ++(!wanted ? misses : wanted->fraction == 0 ? overlaps : hits);
        if (!found || !wanted) continue;
        REQUIRE(found->fraction == test::near(wanted->fraction, 1e-6));
        REQUIRE(found->surface.distance == test::near(wanted->surface.distance, 1e-6));
        REQUIRE(distance(found->surface.normal, wanted->surface.normal) < 1e-4);
    }
    CHECK(min(misses, min(overlaps, hits)) > 50);
}

}  // namespace

TEST_CASE("A ball hits a union of many parts as it hits the same parts in small unions") {
    Random random(41);
    std::vector<Shape> parts = test::scattered_parts(80, random);
    parts[7] = {Plane{{0, 1, 0}, -2}};
    const Shape hollow{Difference{{test::cube(1), {Sphere{0.6}}}}};
    const Shape reference = nested<Union>(hollow, parts);
    parts.push_back(hollow);
    check_same_impacts({Union{parts}}, reference, random);
}

TEST_CASE("A ball hits a block with many holes as it hits one from which they are cut in turn") {
    Random random(42);
    std::vector<Shape> holes = test::scattered_parts(80, random);
    const Shape block = test::cube(4), reference = nested<Difference>(block, holes);
    check_same_impacts({Difference{{block, {Union{holes}}}}}, reference, random);
    holes.insert(holes.begin(), block);
    check_same_impacts({Difference{holes}}, reference, random);
}

TEST_CASE("Many deforming colliders each find the least body near them") {
    Random random(43);
    const Step step{.duration = 0.02};
    std::vector<std::string> notices;
    Mesh mesh = tessellate(test::cube(0.5));
    const auto solid = make_solid(test::mesh_shape(mesh), notices);
    for (Vec3& vertex : mesh.vertices) vertex = vertex * 1.2;
    const auto growth =
        std::make_shared<const Deformation>(solid, refitted(*solid, mesh.vertices), step.duration);
    std::vector<Collider> colliders(100);
    for (std::size_t index = 0; index < colliders.size(); ++index)
        colliders[index] = {solid,
                            {},
                            {random.in_unit_ball() * 12.0},
                            random.in_unit_ball() * 9.0,
                            random.in_unit_ball() * 9.0,
                            index % 5 == 0 ? nullptr : growth};
    std::vector<CollisionShape> shapes(200);
    std::vector<SweptBody> bodies;
    for (CollisionShape& shape : shapes) {
        shape.size = shape.reach = random.uniform(0.01, 0.4);
        bodies.push_back({.shape = &shape,
                          .center = random.in_unit_ball() * 12.0,
                          .velocity = random.in_unit_ball() * 9.0});
    }
    const std::vector<double> sizes = least_sizes_near(colliders, bodies, step);
    for (std::size_t index = 0; index < colliders.size(); ++index)
        REQUIRE(sizes[index] == least_size_near(colliders[index], bodies, step));
    CHECK(std::ranges::count(sizes, infinity) > 25);
    CHECK(std::ranges::count(sizes, infinity) < 75);
}

TEST_CASE("Colliders of one solid share its collision shape, until one is given another") {
    std::vector<std::string> notices;
    const auto small = make_solid(test::cube(1), notices), large = make_solid(test::cube(2), notices);
    std::vector<Collider> colliders{{small}, {large}, {small}};
    SweptColliders swept(colliders.size());
    swept.place(colliders, 0, {.duration = 0.01}, {});
    CHECK(swept.swept_bodies()[0].shape == swept.swept_bodies()[2].shape);
    colliders[0].solid = large;
    swept.place(colliders, 0, {.duration = 0.01}, {});
    for (std::size_t index = 0; index < colliders.size(); ++index)
        CHECK(swept.swept_bodies()[index].shape->bounds.high == colliders[index].solid->bounds().high);
}

}  // namespace sim::collision
