// Each deformer against a closed form or an exact property.
#include "../geometry/sample_shapes.hpp"
#include "kernels/deform/blend_shapes.hpp"
#include "kernels/deform/stack.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/math/functions.hpp"
#include "support/one_result.hpp"

namespace sim::deform {
namespace {

using test::mentions;
using test::near;
using Points = std::vector<Vec3>;

/// 1 m tall, standing on the origin.
Mesh bar(double width = 0.2) {
    return subdivided(subdivided(subdivided(tessellate({Box{{width, 1, width}}, {{0, 0.5, 0}}}))));
}

Points deformed(const Mesh& mesh, std::vector<Settings> settings, double time = 0) {
    std::vector<std::string> notices;
    Points vertices;
    Stack(settings, test::mesh_shape(mesh), mesh, {}, notices).evaluate(time, vertices);
    return vertices;
}

template <class Map>
Mesh mapped(Mesh mesh, const Map& map) {
    for (Vec3& vertex : mesh.vertices) vertex = map(vertex);
    return mesh;
}

template <class Map>
double error_of(const Mesh& mesh, std::vector<Settings> settings, const Map& map, double time = 0) {
    const Points found = deformed(mesh, std::move(settings), time);
    double worst = 0;
    for (std::size_t vertex = 0; vertex < found.size(); ++vertex)
        worst = max(distance(found[vertex], map(mesh.vertices[vertex])), worst);
    return worst;
}

MeshShape file_of(Mesh mesh) { return std::get<MeshShape>(test::mesh_shape(std::move(mesh)).form); }
Vec3 sheared(const Vec3& p) { return {p.x + 0.5 * p.y, 2 * p.y + 1, p.z - 0.3 * p.x}; }

/// Moves that take every control point of a lattice where `sheared` does.
std::vector<LatticeMove> shearing_moves(const Lattice& lattice) {
    const auto [size, points] = control_grid(lattice);
    std::vector<LatticeMove> moves;
    for (std::uint32_t n = 0; n < points.size(); ++n) {
        if (std::find(points.begin(), points.end(), points[n]) != points.begin() + n) continue;
        moves.push_back(
            {{n % size[0], n / size[0] % size[1], n / size[0] / size[1]}, sheared(points[n]) - points[n]});
    }
    return moves;
}

Laplacian::Grip grip_where(const Shape& region, const Vec3& offset = {}) { return {{{}, region, offset}}; }

}  // namespace

TEST_CASE("Barr's deformers and squash follow their formulas, about any axes") {
    const Mesh mesh = bar();
    CHECK(error_of(mesh, {Barr{Barr::Kind::twist, 90.0, 0.25, 0.75}}, [](const Vec3& p) {
              return rotate(from_axis_angle({0, 1, 0}, pi / 2 * clamp(p.y - 0.25, 0.0, 0.5)), p);
          }) < 1e-14);
    CHECK(error_of(mesh, {Barr{Barr::Kind::taper, -0.5}}, [](const Vec3& p) {
              return Vec3{p.x * (1 - p.y / 2), p.y, p.z * (1 - p.y / 2)};
          }) < 1e-14);
    // A quarter circle, and then straight on.
    CHECK(error_of(mesh, {Barr{Barr::Kind::bend, 180.0, {}, 0.5}}, [](const Vec3& p) {
              const double arm = 1 / pi - p.x, angle = pi * min(p.y, 0.5);
              return Vec3{1 / pi - arm * math::cos(angle) + max(p.y - 0.5, 0.0), arm * math::sin(angle), p.z};
          }) < 1e-14);
    const Pose lying{{0.1, 0, 0}, from_axis_angle({0, 0, 1}, pi / 2)};
    CHECK(error_of(mesh, {Squash{4.0, lying}}, [](const Vec3& p) {
              return Vec3{4 * p.x - 0.3, p.y / 2, p.z / 2};
          }) < 1e-14);
}

TEST_CASE(
    "a local bend rolls a sheet up as the global one does, but keeps the length of a sheet off the axis") {
    const auto sheet_at = [](double x) {
        return tessellate({Grid{{1, 0.2}, {81, 3}}, {{x, 0.5, 0}, from_axis_angle({0, 0, 1}, pi / 2)}});
    };
    for (const double x : {0.0, -0.2}) {
        CHECK(error_of(sheet_at(x), {Barr{Barr::Kind::bend, 180.0, {}, {}, Barr::Form::local}},
                       [&](const Vec3& p) {
                           return Vec3{x + (1 - math::cos(pi * p.y)) / pi, math::sin(pi * p.y) / pi, p.z};
                       }) < 1e-4);
    }
}

TEST_CASE("a free-form lattice gives the Bernstein polynomials, and leaves what is outside") {
    const Ffd ffd{Vec3{-1, 0, -1}, Vec3{1, 0.5, 1}, {2, 5, 3}, {{{1, 1, std::nullopt}, Vec3{3, 0, 1}}}};
    CHECK(error_of(bar(), {ffd}, [](const Vec3& p) {
              const double t = 2 * p.y;
              return t > 1 ? p : p + Vec3{3, 0, 1} * ((p.x + 1) / 2 * 4 * t * square(1 - t) * (1 - t));
          }) < 1e-14);
    CHECK_THROWS_WITH(deformed(bar(), {Ffd{Vec3{5, 5, 5}, Vec3{6, 6, 6}}}), mentions("no vertex"));
}

TEST_CASE("cylindrical and warped lattices are inverted everywhere, and so reproduce an affine map") {
    Random random(1);
    Mesh mesh = bar();  // with vertices on the axis and on the ends
    for (int n = 0; n < 300; ++n)
        mesh.vertices.push_back(Vec3{0, 0.5, 0} + random.in_unit_ball() * (n % 3 == 0 ? 1e-4 : 0.39));
    PointLattice warped{control_grid({BoxLattice{{-1, -1, -1}, {1, 2, 1}, {1, 2, 1}}}).points, {1, 2, 1}};
    for (Vec3& point : warped.points) point += random.in_unit_ball() * 0.25;
    for (Lattice lattice : {Lattice{CylinderLattice{0.4, 0, 1, {2, 1, 3}}, {{0, 0.5, 0}}}, Lattice{warped}}) {
        lattice.moves = shearing_moves(lattice);
        CHECK(error_of(mesh, {Effd{{lattice}}}, sheared) < 1e-7);
    }
}

TEST_CASE("a point that two lattices share moves in both") {
    const Lattice lower{
        BoxLattice{{-1, 0, -1}, {1, 0.5, 1}}, {}, {{{std::nullopt, 3, std::nullopt}, Vec3{1, 0, 0}}}};
    const Lattice upper{BoxLattice{{-1, 0.5, -1}, {1, 1, 1}}};
    CHECK(error_of(bar(), {Effd{{lower, upper}}}, [](const Vec3& p) {
              const double t = 1 - 2 * abs(p.y - 0.5);
              return p + Vec3{t * t * t, 0, 0};
          }) < 1e-7);
}

TEST_CASE(
    "mean value coordinates reproduce an affine map in a hollowed cage, and are barycentric in a "
    "tetrahedron") {
    Mesh cage = subdivided(tessellate({Box{{1, 1, 1}}, {{0, 0.5, 0}}}));
    *std::ranges::find(cage.vertices, Vec3{0.5, 0.5, 0}) = {0.15, 0.5, 0};
    CHECK(error_of(bar(), {Cage{file_of(cage), file_of(mapped(cage, sheared))}}, sheared) < 1e-9);
    // It is bound anew when a deformer before it moves the mesh.
    Track<double> factor(1.0);
    factor.keys.push_back({1, 0.81});
    CHECK(error_of(
              bar(), {Squash{factor}, Cage{file_of(cage), file_of(mapped(cage, sheared))}},
              [](const Vec3& p) {
                  return sheared({p.x / 0.9, p.y * 0.81, p.z / 0.9});
              },
              1) < 1e-9);

    const Mesh corner{{{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}},
                      {{-1, -1, -1}, {9, -1, -1}, {-1, 9, -1}, {-1, -1, 9}}};
    Mesh pulled = corner;
    pulled.vertices[2].x += 4;
    CHECK(error_of(bar(), {Cage{file_of(corner), file_of(pulled), 0.5}}, [](const Vec3& p) {
              return p + Vec3{(p.y + 1) / 5, 0, 0};
          }) < 1e-12);
    CHECK_THROWS_WITH(deformed(bar(1.2), {Cage{file_of(cage), file_of(cage)}}),
                      mentions("vertex 0 is 0.141 m"));
    const Mesh all_but = tessellate({Box{{1, 1, 1}}, {{0, 0.5 + 3e-7, 0}}});
    CHECK_THROWS_WITH(deformed(bar(), {Cage{file_of(all_but), file_of(all_but)}}),
                      mentions("is 3e-07 m outside"));
}

TEST_CASE("a strip that is edited by its Laplacian bends as a clamped beam does") {
    const auto weights = GENERATE(Laplacian::Weights::cotangent, Laplacian::Weights::uniform);
    const Mesh strip = tessellate({Grid{{1.02, 0.04}, {103, 5}}, {{0.5, 0, 0}}});
    const Laplacian edit{{grip_where({Plane{{1, 0, 0}, 0}}), grip_where({Plane{{-1, 0, 0}, -1}}, {0, 1, 0})},
                         weights};
    // A uniform Laplacian is lopsided on the border, which stiffens the strip in shear.
    CHECK(error_of(strip, {edit}, [](const Vec3& p) {
              const double t = clamp((p.x + 0.005) / 1.01, 0.0, 1.0);
              return p + Vec3{0, t * t * (3 - 2 * t), 0};
          }) < (weights == Laplacian::Weights::cotangent ? 1e-3 : 0.1));
}

TEST_CASE("a Laplacian edit keeps seams shut, leaves loose pieces, and turns its handles") {
    Mesh mesh = test::joined(bar(), tessellate({Sphere{0.1}, {{5, 5, 5}}}));
    mesh.vertices.push_back(mesh.vertices[mesh.triangles[0][0]]);
    mesh.triangles[0][0] = static_cast<std::uint32_t>(mesh.vertices.size() - 1);
    CHECK(error_of(mesh, {Laplacian{{{{{7}, {}, Vec3{1, 2, 3}}}}}}, [](const Vec3& p) {
              return p.x > 4 ? p : p + Vec3{1, 2, 3};
          }) < 1e-6);

    Laplacian::Grip top = grip_where({Box{{1, 0.01, 1}}, {{0, 1, 0}}});
    top.rotation = from_axis_angle({0, 1, 0}, pi / 2);
    CHECK(distance(deformed(bar(), {Laplacian{{top}}})[7], Vec3{0.1, 1, -0.1}) < 1e-12);
}

TEST_CASE("Face IK recovers the weights that put the handles where they are, or stops at a bound") {
    const Mesh mesh = bar();
    const auto nod = [](const Vec3& p) { return p + Vec3{0, 0, square(p.y)}; };
    const auto blend = [&](double first) {
        return [=](const Vec3& p) { return p + (sheared(p) - p) * first + (nod(p) - p) * -0.4; };
    };
    BlendShapes face{{{"a", file_of(mapped(mesh, sheared))}, {"b", file_of(mapped(mesh, nod))}}};
    for (const std::uint32_t vertex : {0, 7})
        face.handles.push_back({{vertex}, {}, blend(0.7)(mesh.vertices[vertex]) - mesh.vertices[vertex]});
    CHECK(error_of(mesh, {face}, blend(0.7)) < 1e-5);
    face.max_weight = 0.5;
    CHECK(error_of(mesh, {face}, blend(0.5)) < 0.01);
}

TEST_CASE("bounded least squares meet the conditions of Karush, Kuhn and Tucker") {
    Random random(2);
    for (std::size_t size = 1; size < 30; ++size) {
        std::vector<double> matrix(size * size), right(size), row(size);
        for (std::size_t term = 0; term <= size; ++term) {
            for (double& each : row) each = random.normal();
            for (std::size_t n = 0; n < matrix.size(); ++n) matrix[n] += row[n / size] * row[n % size];
        }
        for (double& each : right) each = 5 * random.normal();
        const std::vector<double> x = minimize_within(matrix, right, 0, 1);
        for (std::size_t n = 0; n < matrix.size(); ++n) right[n / size] -= matrix[n] * x[n % size];
        for (std::size_t n = 0; n < size; ++n) CHECK(clamp(x[n] + right[n], 0.0, 1.0) == near(x[n], 1e-10));
    }
}

TEST_CASE("half way between two joints, matrices shrink a twist and dual quaternions halve it") {
    const skeleton::Skeleton rig({{"a"}, {"b", 0, {0, 0.5, 0}}});
    const Pose whole{{1, 2, 3}, from_axis_angle({1, 0, 0}, 2)};
    // The sign of a quaternion must not matter.
    const std::vector<Pose> poses{whole, whole * Pose{{0, 0.7, 0}, from_axis_angle({0, 1, 0}, 2) * -1.0}};
    const Mesh mesh = bar();
    Skin skin{.skeleton = &rig,
              .poses = &poses,
              .weights = SkinWeights(mesh.vertices.size(), {{0, 0.5}, {1, 0.5}})};
    for (const double girth : {math::cos(1), 1.0}) {
        skin.method = girth < 1 ? Skin::Method::linear : Skin::Method::dual_quaternion;
        CHECK(error_of(mesh, {skin}, [&](const Vec3& p) {
                  return whole.to_world(
                      rotate(from_axis_angle({0, 1, 0}, 1), Vec3{p.x * girth, p.y + 0.1, p.z * girth}));
              }) < 1e-14);
    }
}

TEST_CASE("heat falls off along a tube as on a cooling fin, and does not reach the leg beside it") {
    const skeleton::Skeleton rig({{"a", {}, {0, -1, 0}},
                                  {"b", 0, {0, 1, 0}, Vec3{0, 1, 0}},
                                  {"beside", {}, {0.21, -1, 0}, Vec3{0, 2, 0}}});
    Mesh tube = mapped(tessellate({Grid{{2 * pi, 2}, {25, 101}}}), [](const Vec3& p) {
        const double angle = p.x == pi ? -pi : p.x;
        return Vec3{0.1 * math::cos(angle), p.z, 0.1 * math::sin(angle)};
    });
    const std::size_t own = tube.vertices.size();
    const SkinWeights weights = heat_weights(test::joined(tube, mapped(tube,
                                                                       [](const Vec3& p) {
                                                                           return p + Vec3{0.21, 0, 0};
                                                                       })),
                                             rig, 4);
    double worst = 0;
    for (std::size_t vertex = 0; vertex < own; ++vertex) {
        const double y = tube.vertices[vertex].y, tail = math::exp(-abs(y) / 0.1) / 2;
        Vec3 found;
        for (const auto& [joint, weight] : weights[vertex]) found[static_cast<int>(joint)] = weight;
        worst = max(worst, distance(found, y < 0 ? Vec3{1 - tail, tail, 0} : Vec3{tail, 1 - tail, 0}));
    }
    CHECK(worst < 0.005);
}

TEST_CASE("a stack of every deformer gives one result", "[slow]") {
    const Mesh mesh = subdivided(subdivided(bar())), cage = tessellate(test::cube(9));
    const skeleton::Skeleton rig({{"a"}, {"b", 0, {0, 0.5, 0}}});
    const std::vector<Pose> poses{{}, {{0, 0.5, 0}, from_axis_angle({1, 0, 0}, 1)}};
    const LatticeMove move{{1, 1, 1}, Vec3{0.3, 0.1, 0}};
    test::check_one_result([&] {
        return deformed(mesh, {Laplacian{{{{{0}}}, {{{7}, {}, Vec3{0.1, 0, 0}}}}},
                               Skin{.skeleton = &rig, .poses = &poses},
                               Barr{Barr::Kind::twist, 40.0, {}, {}, Barr::Form::local}, Ffd{.moves = {move}},
                               Effd{{{CylinderLattice{2, 0, 4}, {}, {move}}}},
                               Cage{file_of(cage), file_of(mapped(cage, sheared))}});
    });
}

}  // namespace sim::deform
