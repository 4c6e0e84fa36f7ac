#include "kernels/fields/distance_field.hpp"
#include "kernels/fields/marching_cubes.hpp"
#include "kernels/morph/solid/closed_mesh.hpp"
#include "solids.hpp"
#include "support/one_result.hpp"

namespace sim::test {

using morph::VolumeSettings;

TEST_CASE("the contour of any field is closed, faces out and parts the inside nodes from the rest") {
    Random random(1);
    DenseGrid<float> lattice{.counts = {17, 16, 15}};  // enough for each of the 256 kinds of cube
    lattice.values.assign(lattice.size(), 1);
    std::vector<NodeIndex> inner(15 * 14 * 13);
    for (int node = 0; node < int(inner.size()); ++node)
        inner[node] = {1 + node % 15, 1 + node / 15 % 14, 1 + node / 210};
    for (const NodeIndex& node : inner)
        lattice.values[lattice.index(node)] = random.uniform() < 0.1 ? 0 : float(random.uniform(-1.2, 1));
    const Mesh mesh = marching_cubes(lattice);
    CHECK(is_closed(mesh));
    CHECK(weld(mesh.vertices).count() == mesh.vertices.size());
    const MeshSurface surface({mesh.vertices, {}, mesh.triangles, mesh.triangles.size()});
    CHECK(std::ranges::all_of(inner, [&](const NodeIndex& node) {
        return surface.contains(lattice.place(node) + Vec3{0, 1e-6, 2e-6}) ==
               (lattice.values[lattice.index(node)] < 0);
    }));
}

TEST_CASE("the sampled distances are exact near the surface, and within a tenth of a cell elsewhere") {
    std::vector<std::string> notices;
    const auto solid =
        make_solid({Union{{box_at({1, 0.5, 0.2}), {Sphere{0.3}, {{0.5, 0.9, 0.4}}}}}}, notices);
    DenseGrid<float> lattice{{-1, -1, -1}, 0.07, {33, 41, 33}};
    sample_distances([&](const Vec3& point) { return solid->distance_to(point); }, lattice);
    double worst_near = 0, worst = 0;
    for (int index = 0; index < int(lattice.size()); ++index) {
        const double wanted =
            solid->distance_to(lattice.place({index % 33, index / 33 % 41, index / (33 * 41)})).distance /
            0.07;
        double& record = abs(wanted) < 1 ? worst_near : worst;
        record = max(record, abs(lattice.values[index] - wanted));
    }
    CHECK(worst_near < 1e-6);
    CHECK(worst < 0.1);
}

TEST_CASE("a ball becomes a larger one elsewhere through the balls between them", "[slow]") {
    const auto morph = solid_morph({Sphere{1}}, {Sphere{3}, {{20, 0, 0}}}, VolumeSettings{24});
    CHECK(farthest_from(morph->at(0.25), {Sphere{1.5}, {{5, 0, 0}}}) < 0.01);
    const auto in_place = solid_morph({Sphere{1}}, {Sphere{3}}, VolumeSettings{24, false});
    CHECK(farthest_from(in_place->at(0.75), {Sphere{2.5}}) < 0.02);
}

TEST_CASE("a ring closes its hole, every frame is closed, and the ends are the solids themselves") {
    const auto morph = solid_morph(square_ring(), cube(2), VolumeSettings{16});
    for (const double blend : {0.0, 1e-6, 0.3, 0.5, 0.7, 1 - 1e-6, 1.0}) CHECK(is_closed(morph->at(blend)));
    CHECK(farthest_from(morph->at(0), square_ring()) < 1e-12);
    CHECK(farthest_from(morph->at(1), cube(2)) < 1e-12);
    CHECK(euler_characteristic(morph->at(1e-6)) == 0);
    CHECK(euler_characteristic(morph->at(1 - 1e-6)) == 2);
    CHECK(enclosed_volume(morph->at(1e-6)) == near(8, 0.4));
}

TEST_CASE("features turn a solid as a whole, by the least turn where they leave it open") {
    const auto bar = [](double angle) {
        return Shape{Box{{4, 1, 2}}, {{angle, 0, 0}, from_axis_angle({0, 0, 1}, angle)}};
    };
    VolumeSettings settings{24};
    for (const Vec3& feature : {Vec3{2, 0, 0}, Vec3{-2, 0, 0}, Vec3{0, 0.5, 1}}) {
        settings.pairs.push_back({feature, bar(2).pose.to_world(feature)});
        if (settings.pairs.size() > 1)
            CHECK(farthest_from(solid_morph(bar(0), bar(2), settings)->at(0.3), bar(0.6)) < 0.1);
    }
}

TEST_CASE("a feature carries its part of the solid along, alike on any threads and vectors") {
    const auto plate_with_post = [](double x) {
        return Shape{Union{{box_at({6, 1, 2}), box_at({0.8, 2, 0.8}, {x, 1, 0})}}};
    };
    VolumeSettings settings{24, false};
    const auto top_at_half = [&] {
        const Mesh mesh = solid_morph(plate_with_post(-1.5), plate_with_post(1.5), settings)->at(0.5);
        CHECK(is_closed(mesh));
        return std::ranges::max(mesh.vertices, {}, &Vec3::y);
    };
    CHECK(top_at_half().y < 1.2);
    settings.pairs = {{{-1.5, 2, 0}, {1.5, 2, 0}},
                      {{-1.5, 1, 0}, {1.5, 1, 0}},
                      {{-3, 0, 0}, {-3, 0, 0}},
                      {{3, 0, 0}, {3, 0, 0}}};
    CHECK(distance(top_at_half(), {0, 2, 0}) < 0.5);
    check_one_result(top_at_half);
    settings.pairs[0].to.y = 9;
    CHECK_THROWS_WITH(top_at_half(), mentions("far from its solid"));
}

TEST_CASE("a solid that the lattice would miss is refused") {
    CHECK_THROWS_WITH(solid_morph(box_at({1, 1e-3, 1}), cube(1), VolumeSettings{8}), mentions("resolution"));
}

TEST_CASE("a box has the volume, area and radius of gyration that the formulas give") {
    const morph::SolidMeasures measures = morph::measure(tessellate(box_at({1, 2, 3}, {7, 8, 9})));
    CHECK(measures.volume == near(6, 1e-12));
    CHECK(measures.area == near(22, 1e-12));
    CHECK(distance(measures.centroid, {7, 8, 9}) < 1e-12);
    CHECK(measures.radius == near(sqrt(14.0 / 12), 1e-12));
}

}  // namespace sim::test
