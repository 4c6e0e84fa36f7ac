#include <algorithm>

#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "render/lettering.hpp"
#include "render/raster/draw.hpp"
#include "render/raster/lighting.hpp"
#include "render/raster/thickness.hpp"
#include "support/catch.hpp"

using namespace sim;
using namespace sim::render;
using test::near;

namespace {

Part part_of(const Shape& shape) {
    const Mesh mesh = tessellate(shape);
    Part part{.faces = std::make_shared<const Faces>(mesh), .colors = {{1, 0, 0}}};
    for (const Vec3& vertex : mesh.vertices) part.vertices.push_back(vertex.as<float>());
    return part;
}

/// Seeded, in the cube from −1 to 1.
std::vector<Vec3f> scattered_points(int seed, std::size_t count) {
    Random random(seed);
    std::vector<Vec3f> points(count);
    for (Vec3f& point : points) point = random.in_box({-1, -1, -1}, {1, 1, 1}).as<float>();
    return points;
}

/// Möller and Trumbore's test: how far along `way` the ray meets the triangle, or infinity.
double ray_distance(const Vec3& start, const Vec3& way, const Vec3& a, const Vec3& b, const Vec3& c) {
    const Vec3 p = cross(way, c - a), q = cross(start - a, b - a);
    const double determinant = dot(b - a, p), u = dot(start - a, p) / determinant,
                 v = dot(way, q) / determinant;
    const double along = dot(c - a, q) / determinant;
    return u >= 0 && v >= 0 && u + v <= 1 && along > 0 ? along : infinity;
}

double distance_to_axis(const Vec3f& point, const Vec3f& a, const Vec3f& b) {
    return distance(point,
                    mix(a, b, clamp(dot(point - a, b - a) / max(squared_length(b - a), 1e-20F), 0.F, 1.F)));
}

}  // namespace

TEST_CASE("every sRGB byte survives the way through linear light") {
    for (std::uint32_t byte = 0; byte < 256; ++byte) CHECK(pixel_of(color_of(byte))[2] == byte);
    CHECK(color_of(0x808080).x == near(0.2159, 1e-4));
}

TEST_CASE("a fitted camera sees every point, as large as it can, and undoes its projection") {
    const int seed = GENERATE(range(0, 8));
    const std::vector<Vec3f> points = scattered_points(seed, 30);
    const Camera camera = fit_camera(points, {0.9 * seed, 0.2 * seed}, 0.25 * (seed % 4), {300, 200}, 0.9);
    float farthest = 0;
    for (const Vec3f& point : points) {
        const Vec3f screen = camera.to_screen(point);
        farthest = max(farthest, max(abs(screen.x / 150 - 1), abs(screen.y / 100 - 1)));
        CHECK(distance(camera.from_screen(screen), point) < 1e-4);
    }
    CHECK(farthest == near(0.9, 1e-4));
}

TEST_CASE("the rasteriser finds the triangles that rays do, also those that pass behind the eye") {
    Part part{.vertices = scattered_points(GENERATE(1, 2, 3), 60)};
    Faces faces;
    for (std::uint32_t i = 0; i < 60; i += 3) faces.triangles.push_back({i, i + 1, i + 2});
    const Camera camera = fit_camera(part.vertices, {0.4, 0.3}, 0.8, {48, 36}, 1);
    part.vertices[0] = camera.target + camera.axes.z * (3 / camera.convergence) + camera.axes.x * 2;
    part.faces = std::make_shared<const Faces>(faces);
    DepthBuffer buffer(camera, DepthBuffer::Keep::primitives);
    buffer.draw(part);

    const Vec3 eye = (camera.target + camera.axes.z / camera.convergence).as<double>();
    int disagreements = 0, covered = 0;
    for (int y = 0; y < 36; ++y) {
        for (int x = 0; x < 48; ++x) {
            const Vec3 way = camera.from_screen({x + 0.5F, y + 0.5F, 0}).as<double>() - eye;
            const auto along = [&](const Triangle& t) {
                const auto at = [&](int corner) { return part.vertices[t[corner]].as<double>(); };
                return ray_distance(eye, way, at(0), at(1), at(2));
            };
            const auto first = std::ranges::min_element(faces.triangles, {}, along);
            const auto expected = along(*first) < infinity ? std::uint32_t(first - faces.triangles.begin())
                                                           : DepthBuffer::nothing;
            disagreements += int(buffer.primitives(y)[x] != expected);
            covered += int(expected != DepthBuffer::nothing);
        }
    }
    CHECK(covered > 200);
    CHECK(disagreements <= 1);  // a sample may lie on an edge, within rounding
}

TEST_CASE("the rasteriser finds the surface of strands that marching along rays does") {
    Part part{
        .vertices = scattered_points(GENERATE(1, 2, 3), 12), .vertices_in_strand = 4, .strand_radius = 0.15F};
    const Camera camera = fit_camera(part.vertices, {0.4, 0.3}, 0.8, {48, 36}, 1);
    // One segment passes behind the eye, one is seen end on, and one has no length.
    part.vertices[0] = camera.target + camera.axes.z * (3 / camera.convergence) + camera.axes.x * 4;
    part.vertices[4] = part.vertices[5] + normalized(camera.toward_eye(part.vertices[5]));
    part.vertices[8] = part.vertices[9];
    DepthBuffer buffer(camera, DepthBuffer::Keep::primitives, 0);
    buffer.draw(part);

    const auto clearance = [&](const Vec3f& point) {
        double least = infinity;
        for (const auto& [a, b] : formats::strand_segments(12, 4))
            least = min(least, distance_to_axis(point, part.vertices[a], part.vertices[b]));
        return float(least) - part.strand_radius;
    };
    int disagreements = 0, covered = 0;
    for (int y = 0; y < 36; ++y) {
        for (int x = 0; x < 48; ++x) {
            Vec3f point = camera.target + camera.axes.z / camera.convergence;
            const Vec3f way = normalized(camera.from_screen({x + 0.5F, y + 0.5F, 0}) - point);
            for (int step = 0; step < 500 && length(point) < 20; ++step) point += way * clearance(point);
            const bool is_met = clearance(point) < 1e-5F;
            covered += int(is_met);
            disagreements +=
                int(is_met ? !(distance(camera.from_screen({x + 0.5F, y + 0.5F, buffer.nearness(y)[x]}),
                                        point) < 1e-3F)
                           : buffer.primitives(y)[x] != DepthBuffer::nothing);
        }
    }
    CHECK(covered > 200);
    CHECK(disagreements <= 2);  // marching is slow along a ray that grazes
}

TEST_CASE("no sample falls between the triangles of a mesh") {
    // The vertices lie exactly on the centres of samples, which is the hard case.
    const Part sheet = part_of({Grid{{4, 4}, {33, 33}}, {{1 / 32.0, 0, 1 / 32.0}}});
    DepthBuffer buffer({{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}, {}, 16, 0, {40, 40}},
                       DepthBuffer::Keep::primitives);
    buffer.draw(sheet);
    CHECK(std::count(buffer.primitives(0), buffer.primitives(0) + 1600, DepthBuffer::nothing) == 0);
}

TEST_CASE("normals are radial on a sphere and sharp on a box") {
    const Part ball = part_of({Sphere{1}}), box = part_of({Box{{1, 2, 3}}});
    const std::vector<CornerNormals> round = corner_normals(ball.vertices, ball.faces->triangles, 0.7F);
    float least = 1;
    for (std::size_t i = 0; i < round.size(); ++i)
        least = min(least, dot(round[i][0], ball.vertices[ball.faces->triangles[i][0]]));
    CHECK(least > 0.999);
    for (const CornerNormals& corners : corner_normals(box.vertices, box.faces->triangles, 0.7F))
        CHECK(dot(abs(corners[0]), Vec3f{1, 1, 1}) == near(1, 1e-6));
}

TEST_CASE("a ball's shadow falls where the sun's ray through it meets the ground") {
    const std::array parts{part_of({Sphere{0.2}, {{0, 1, 0}}})};
    const Lighting lighting(
        parts, {{pi / 2, pi / 4}, 3, 6, 128, 32, {{-1, 0, -1}, {1, 1.5, 1}, {1, 0, 1}, {-1, 1.5, -1}}});
    CHECK(lighting.at({-1, 0, 0}, {0, 1, 0}).sun == 0);
    CHECK(lighting.at({1, 0, 0}, {0, 1, 0}).sun == near(math::sin(pi / 4), 0.02));
    CHECK(distance(lighting.at({50, 0, 0}, {0, 1, 0}).light, Color{1, 1, 1}) < 1e-5);
}

TEST_CASE("a level sheet's vertices see all of the sky from above and none from below, unless it is coarse") {
    const LightPlan plan{{0, pi / 4}, 1, 6, 16, 32, {{-1, -1, -1}, {1, 1, 1}, {1, -1, 1}, {-1, 1, -1}}};
    const auto sky_on_grid = [&](std::uint32_t side) {
        Part sheet = part_of({Grid{{1, 1}, {side, side}}});
        sheet.placements.front().position = {0, 0.3F, 0};
        return VertexSky(sheet, corner_normals(sheet.vertices, sheet.faces->triangles, 0.1F),
                         Lighting({&sheet, 1}, plan));
    };
    const VertexSky fine = sky_on_grid(12);
    CHECK(distance(fine.at_corners(100, false).value_or(Vec3f{}), Vec3f{1, 1, 1}) < 0.1);
    CHECK(fine.at_corners(100, true) == Vec3f{});
    CHECK_FALSE(sky_on_grid(2).at_corners(0, false));
}

TEST_CASE("an edge is antialiased by the share of the pixel that it covers") {
    Part square = part_of({Grid{{1.25, 1.25}, {2, 2}}});
    square.finish = Finish::paint;
    square.colors = {{0, 0, 0}};
    const Camera above{{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}, {}, 4, 0, {16, 16}};
    const Ground white{{1, 1, 1}, -0.1F, 1000, {500, 0, 500}};
    const formats::Image image =
        Painter({above, white, {{0, 1}, 1, 4, 16, 16, {{-1, 0, -1}, {1, 0, 1}}}, 2}).draw({&square, 1});
    CHECK(image.at(9, 8)[0] == 0);
    CHECK(image.at(10, 8) == pixel_of({0.5, 0.5, 0.5}));
    CHECK(image.at(11, 8)[0] == 255);
}

TEST_CASE("lettering stays within its width, knows other scripts, and may leave the picture") {
    const auto written = [](const std::string& text, float x) {
        formats::Image image(80, 24, {255, 255, 255});
        draw_text(image, text, {x, 18}, 16, {0, 0, 0});
        return image;
    };
    const formats::Image word = written("Hill", 4);
    int last_inked = 0;
    for (int x = 0; x < word.width; ++x) last_inked = word.at(x, 14)[0] < 200 ? x : last_inked;
    CHECK(last_inked == near(4 + text_width("Hill", 16), 3));
    CHECK_FALSE(written("Ж", 4) == written("λ", 4));
    CHECK(written("far \xff\x80", -500) == written("", 0));
}

TEST_CASE("a liquid's thickness is what a ray crosses of it above the ground") {
    Part drops = part_of({Sphere{0.4}});
    Faces faces = *drops.faces;
    const auto each = std::uint32_t(drops.vertices.size());
    for (const auto& [a, b, c] : drops.faces->triangles)
        faces.triangles.push_back({a + each, b + each, c + each});
    for (std::uint32_t i = 0; i < each; ++i) drops.vertices.push_back(drops.vertices[i] + Vec3f{0, 0, -0.9F});
    drops.faces = std::make_shared<const Faces>(std::move(faces));
    const Camera camera = fit_camera(drops.vertices, {0.3, 0.2}, GENERATE(0.0, 0.6), {24, 12}, 0.9);
    DepthBuffer solid(camera, DepthBuffer::Keep::nearness);
    solid.lay_ground(-0.1F);
    const std::vector<float> thickness = thickness_before(solid, drops);
    int through_both = 0;
    for (int sample = 0; sample < 24 * 12; ++sample) {
        const int row = sample / 24;
        const Vec3f seen = camera.from_screen({sample % 24 + 0.5F, row + 0.5F, 0});
        const Vec3 way = -camera.toward_eye(seen).as<double>(), start = seen.as<double>() - way * 1.2;
        const double ground = way.y < 0 ? (-0.1 - start.y) / way.y : infinity;
        std::vector<double> hits;
        for (const auto& [a, b, c] : drops.faces->triangles) {
            const std::vector<Vec3f>& at = drops.vertices;
            const double along =
                ray_distance(start, way, at[a].as<double>(), at[b].as<double>(), at[c].as<double>());
            if (along < infinity) hits.push_back(min(along, ground));
        }
        std::ranges::sort(hits);
        double expected = 0;
        for (std::size_t i = 1; i < hits.size(); i += 2) expected += hits[i] - hits[i - 1];
        through_both += int(hits.size() == 4);
        CHECK(thickness[sample] == near(expected, 1e-3));
    }
    CHECK(through_both > 5);
}
