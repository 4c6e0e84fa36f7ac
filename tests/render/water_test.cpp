#include <algorithm>

#include "kernels/fields/marching_cubes.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/parallel/parallel.hpp"
#include "recording/liquid_surface.hpp"
#include "recording/shallows.hpp"
#include "sample_run.hpp"
#include "support/catch.hpp"

namespace sim::test {
namespace {

/// From straight above, with parallel rays and x to the right.
render::RenderOptions plan_view(int frame) {
    return {.at = frame,
            .size = render::PictureSize{100, 50},
            .azimuth = 0,
            .elevation = 90,
            .field_of_view = 0,
            .labels = false};
}

int blueness(const formats::Pixel& pixel) { return pixel[2] - pixel[0]; }

TEST_CASE("a liquid tints by its depth and its colour, and shows what is in it", "[slow]") {
    Studio studio;
    SampleObject pool = sample_pool();
    const auto middle = [&](const render::RenderOptions& options) {
        return decode_png(studio.render("a.png", options)).at(50, 25);
    };
    write_sample_run(studio.run(), {pool}, 4);
    CHECK(abs(blueness(middle(plan_view(0)))) < 10);
    CHECK(blueness(middle(plan_view(1))) > 30);
    CHECK(middle(plan_view(4))[0] < middle(plan_view(1))[0] - 20);

    pool.presentation.color = Vec3{0.95, 0.65, 0.1};
    write_sample_run(studio.run(), {pool}, 4);
    CHECK(blueness(middle(plan_view(4))) < -100);

    pool.presentation.color = Vec3{1, 1, 1};
    SampleObject cube = sample_cubes();
    cube.mesh = [mesh = cube.mesh](int) { return mesh(0); };
    write_sample_run(studio.run(), {cube, pool}, 5, 1, true, false);
    render::RenderOptions options = plan_view(5);
    options.look_at = Vec3{0.25, 0, 0.25};
    CHECK(blueness(middle(options)) < -60);
    std::string one, three;
    with_threads(1, [&] { one = studio.render("a.png", options); });
    with_threads(3, [&] { three = studio.render("a.png", options); });
    CHECK((one == three));
}

TEST_CASE("a liquid takes the colours of its nearest particles, or is drawn as those") {
    Studio studio;
    write_sample_run(studio.run(), {sample_pool()}, 1);
    render::RenderOptions options = plan_view(1);
    options.color = "x";
    options.particles = GENERATE(false, true);
    const formats::Image image = decode_png(studio.render("a.png", options));
    int left = 0, right = 0, between = 0;
    for (int y = 10; y < 40; ++y) {
        for (int x = 0; x < 30; ++x) {
            left = max(left, blueness(image.at(x, y)));
            right = min(right, blueness(image.at(99 - x, y)));
        }
        between += int(image.at(50, y)[0] > 150 && image.at(50, y)[2] > 150);
    }
    CHECK((left > 40 && right < -40));
    CHECK((between > 5) == options.particles);

    Studio dry;
    write_sample_run(dry.run(), {sample_cubes()}, 1);
    CHECK_THROWS_WITH(dry.render("a.png", {.particles = true}), mentions("--particles is for a liquid"));
}

TEST_CASE("the normals of a liquid are round, but for an edge at each wall") {
    Mesh dome = tessellate({Sphere{1}});
    std::vector<Vec3f> vertices;
    for (const Vec3& vertex : dome.vertices)
        vertices.push_back(Vec3{vertex.x, max(vertex.y, -0.5), vertex.z}.as<float>());
    const recording::LiquidNormals shading(vertices, dome.triangles);
    CHECK(shading.sources.size() > vertices.size());
    for (std::size_t face = 0; face < dome.triangles.size(); ++face) {
        const bool is_on_floor =
            std::ranges::all_of(dome.triangles[face], [&](auto i) { return vertices[i].y == -0.5F; });
        for (int corner = 0; corner < 3; ++corner) {
            const std::uint32_t vertex = dome.triangles[face][corner],
                                shaded = shading.triangles[face][corner];
            REQUIRE(shading.sources[shaded] == vertex);
            if (is_on_floor) REQUIRE(shading.normals[shaded].y == -1);
            if (vertices[vertex].y > 0) REQUIRE(dot(shading.normals[shaded], vertices[vertex]) > 0.99F);
        }
    }
}

TEST_CASE("a marched block of liquid is drawn out to its walls, and a drop keeps its shape") {
    const bool is_drop = GENERATE(false, true);
    DenseGrid<float> lattice{{-4.5, -4.5, -4.5}, 1, {10, 10, 10}};
    for (int node = 0; node < 1000; ++node) {
        const Vec3 at =
            Vector3<int>{node % 10, node / 10 % 10, node / 100}.as<double>() - Vec3{4.5, 4.5, 4.5};
        const Vec3 inner = clamp(at, Vec3{-3.5, -3.5, -3.5}, Vec3{3.5, 3.5, 3.5});
        const double height = inner.y - 2 - 0.2 * inner.x, in_block = inner == at ? height : abs(height);
        lattice.values.push_back(float(is_drop ? length(at) - 3.2 : in_block));
    }
    const Mesh mesh = marching_cubes(lattice);
    std::vector<Vec3f> vertices(mesh.vertices.size());
    std::ranges::transform(mesh.vertices, vertices.begin(), &Vec3::as<float>);
    const std::vector<Vec3f> moved = recording::without_bevels(vertices, mesh.triangles);
    double volume = 0;
    for (const auto& [a, b, c] : mesh.triangles) volume += dot(moved[a], cross(moved[b], moved[c])) / 6;
    CHECK((moved == vertices) == is_drop);
    if (!is_drop) CHECK(volume == near(8 * 8 * 6, 0.5));
}

TEST_CASE("the shore of shallow water is where its level meets the bed, also in a single row of cells") {
    Studio studio;
    const std::uint32_t along = GENERATE(10, 1);
    write_sample_run(studio.run(), {sample_beach(along)}, 4);
    // The level of 0.55 m meets the bed between two centres, at x = 1.1 m, and that of 0.53 m at 1.06 m.
    const auto wet_pixels = [&](int frame) {
        render::RenderOptions options = plan_view(frame);
        options.look_at = Vec3{1.08, 0, 0.05};
        options.zoom = 10;
        const formats::Image image = decode_png(studio.render("a.png", options));
        int count = 0;
        for (int x = 0; x < image.width; ++x) count += int(image.at(x, 25)[0] < image.at(95, 25)[0] - 5);
        return count;
    };
    const int before = wet_pixels(2), after = wet_pixels(4);
    CHECK((before > 30 && before < 47));
    CHECK((after > 53 && after < 70));
}

TEST_CASE("the land does not rise under a hull, and water stands up to a wall") {
    Studio studio;
    SampleObject beach = sample_beach();
    beach.table = [plain = beach.table](int frame) {
        formats::Table table = plain(frame);
        table.add("bed", 200, [&](std::size_t row) { return table.columns[0].values[row] / 2; });
        std::vector<double>&y = table.columns[1].values, &depth = table.columns[3].values;
        depth[42] = 0.1;
        depth[45] = 0;
        y[45] = table.columns.back().values[45];
        return table;
    };
    write_sample_run(studio.run(), {beach}, 1);
    const recording::Recording run(studio.run());
    const recording::Shallows shallows(run, run.objects()[0], 1, beach.table(1));
    CHECK(shallows.bed[42].y == near(0.125, 1e-12));
    CHECK(shallows.water[45].y == near(0.52, 1e-12));
}

TEST_CASE("shallow water whose table does not fit its manifest is refused") {
    Studio studio;
    SampleObject beach = sample_beach();
    beach.presentation.basin = {20, 11};
    write_sample_run(studio.run(), {beach}, 0);
    CHECK_THROWS_WITH(studio.render("a.png"), mentions("for each cell"));
    CHECK_THROWS_WITH(studio.export_as("a.glb"), mentions("for each cell"));
}

}  // namespace
}  // namespace sim::test
