// Cloth against colliders.
#include "kernels/collision/proxies/tangles.hpp"
#include "kernels/math/functions.hpp"
#include "rig.hpp"

namespace sim::cloth {
namespace {

/// The least distance from a collider to many points of every triangle.
double clearance(const Cloth& cloth, const Collider& collider) {
    constexpr int parts = 24;
    const auto& position = cloth.particles().position;
    double least = infinity;
    for (const Element& element : cloth.model().elements) {
        const auto [a, b, c] = element.particles;
        for (int i = 0; i <= parts; ++i) {
            for (int j = 0; i + j <= parts; ++j) {
                const Vec3 point =
                    (position[a] * i + position[b] * j + position[c] * (parts - i - j)) / parts;
                least = min(least, collider.distance_to(point, 0.01).distance);
            }
        }
    }
    return least;
}

}  // namespace

TEST_CASE("cloth sticks on a slope under the friction angle, and slides by Coulomb's law above it") {
    const double angle = math::atan2(0.5, 1) + GENERATE(-0.05, 0.1);
    Rig rig;
    rig.step.gravity = Vec3{math::sin(angle), -math::cos(angle), 0} * standard_gravity;
    const Cloth& cloth = rig.add(sheet({0.5, 0.5}, 4, 4, {0, 0.002, 0}));
    rig.add(Shape{Plane{}});
    rig.run(30);
    const double acceleration = max(0.0, rig.step.gravity.x + 0.5 * rig.step.gravity.y);
    CHECK(mean_of(cloth.particles().position).x == Approx(acceleration / 8).epsilon(0.01).margin(1e-4));
}

TEST_CASE("a moving collider carries cloth along") {
    Rig rig;
    const Cloth& cloth = rig.add(sheet({0.5, 0.5}, 4, 4, {0, 0.502, 0}));
    rig.add(Shape{Box{{4, 1, 4}}}).velocity = {0.5, 0, 0};
    rig.run(20);
    CHECK(distance(mean_of(cloth.particles().velocity), {0.5, 0, 0}) < 1e-3);
}

TEST_CASE("no corner, ridge or small ball pokes between the vertices of a coarse cloth") {
    const Quat on_corner = from_euler({radians(35.26), 0, radians(45)}, "zxy");
    const Shape cube{Box{{0.3, 0.3, 0.3}}, {{}, on_corner}};
    const std::array shapes{cube, Shape{MeshShape{std::make_shared<Mesh>(tessellate(cube))}},
                            Shape{Sphere{0.02}, {{0, 0.24, 0}}}, Shape{Cylinder{0.01, 0.52}},
                            Shape{Capsule{0.005, 2}, {{0, 0.255, 0}, from_axis_angle({1, 0, 0}, pi / 2)}}};
    const Shape& shape = shapes.at(GENERATE(0, 1, 2, 3, 4));
    Settings settings = sheet({1, 1}, 6, 6, {0.03, 0.3, -0.04});
    settings.damping = 2;
    Rig rig;
    const Cloth& cloth = rig.add(settings);
    rig.add(shape);
    for (int turn = 0; turn < 3; ++turn) {
        rig.run(10);
        CAPTURE(shape.form.index(), turn);
        const double found = clearance(cloth, rig.colliders[0]);
        CHECK(found > 0);
        CHECK(found < 0.008);
    }
}

TEST_CASE("the rim of an open tube, and a spike on a plate, do not poke through cloth", "[slow]") {
    Mesh mesh;
    const double tip = GENERATE(0.012, 0.0);
    for (std::uint32_t k = 0; k < 8; ++k) {
        const Vec3 outward{math::cos(k * pi / 4), 0, math::sin(k * pi / 4)};
        mesh.vertices.insert(mesh.vertices.end(),
                             {outward * 0.3, outward * 0.012, outward * tip + Vec3{0.04, 0.08, 0}});
        for (const std::uint32_t ring : {0U, 1U}) {
            const std::uint32_t own = 3 * k + ring, next = (own + 3) % 24;
            mesh.triangles.insert(mesh.triangles.end(), {{own, next, next + 1}, {own, next + 1, own + 1}});
        }
    }
    Rig rig;
    Cloth& cloth = rig.add(sheet({0.5, 0.5}, 14, 13, {0.03, 0.2, 0.01}));
    rig.add(Shape{MeshShape{std::make_shared<Mesh>(mesh)}});
    rig.notices.clear();
    collision::SolidSurfaces surfaces;
    for (int turn = 0; turn < 8; ++turn) {
        rig.run(5);
        collision::report_solids_crossed(
            cloth.proxy(), rig.colliders, surfaces, [](std::size_t) { return std::string("it"); },
            rig.notices);
        REQUIRE(rig.notices.empty());
    }
    CHECK(std::ranges::max(cloth.particles().position, {}, &Vec3::y).y > 0.06);
}

TEST_CASE("a start through a solid is reported, unless the cloth only lies on it or is pinned in it") {
    const Quat upright = from_axis_angle({1, 0, 0}, pi / 2);
    const auto [shape, is_through] =
        GENERATE_COPY(table<Shape, bool>({{{Sphere{0.2}}, true},
                                          {{Cylinder{0.003, 1}, {{0.11, 0, 0.04}}}, true},
                                          {{Grid{{0.05, 1}, {2, 2}}, {{0.11, 0, 0.04}, upright}}, true},
                                          {{Box{{5, 5, 5}}}, true},
                                          {{Plane{}}, false},
                                          {{Sphere{0.05}, {{-0.5, 0, -0.5}}}, false}}));
    Settings settings = sheet({1, 1}, 4, 4);
    settings.pins = {Pin{{0}}};
    Rig rig;
    Cloth& cloth = rig.add(settings);
    rig.add(shape);
    collision::SolidSurfaces surfaces;
    collision::report_solids_crossed(
        cloth.proxy(), rig.colliders, surfaces, [](std::size_t) { return std::string("the anvil"); },
        rig.notices);
    REQUIRE(rig.notices.size() == (is_through ? 1 : 0));
    if (is_through) CHECK(rig.notices[0].find("the anvil") != std::string::npos);
}

TEST_CASE("fast cloth does not pass through a collider that has no thickness") {
    Settings settings = sheet({0.5, 0.5}, 6, 6, {0, 0.3, 0});
    settings.velocity = {0, -30, 0};
    Rig rig;
    const Cloth& cloth = rig.add(settings);
    rig.add(Shape{Grid{{2, 2}, {2, 2}}});
    rig.run(5);
    CHECK(cloth.statistics({}).min_y == Approx(settings.thickness).margin(5e-4));
}

TEST_CASE("cloth keeps its place on a table that turns, at half of what friction can bear") {
    Rig rig;
    Settings settings = sheet({0.1, 0.1}, 3, 3, {0.3, 0.052, 0});
    settings.velocity = {0, 0, -0.3 * 2.8};
    const Cloth& cloth = rig.add(settings);
    rig.add(Shape{Cylinder{1, 0.1}}).angular_velocity = {0, 2.8, 0};
    const auto place = [&] { return rig.colliders[0].pose.to_local(mean_of(cloth.particles().position)); };
    rig.run(30);
    const Vec3 settled = place();
    rig.run(120);
    CHECK(distance(place(), settled) < 2e-4);
}

}  // namespace sim::cloth
