// The derivatives of the elastic energy, and the bounds that explicit steps rest on.
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "samples.hpp"

namespace sim::soft {
namespace {

const Mat3 turned = to_matrix(from_rotation_vector({1, -0.5, 0.7}));
const Mat3 stretched = turned * Mat3{{1.4, 0.2, 0}, {0, 0.8, 0.1}, {0, 0, 0.95}};
const Mat3 crushed = turned * Mat3{{1.2, 0, 0}, {0, 0.2, 0}, {0, 0, 0.9}};
const Mat3 inverted = turned * Mat3{{1.3, 0.1, 0}, {0, -0.4, 0}, {0, 0, 0.9}};

Material any_material() {
    const Model model = GENERATE(Model::neo_hookean, Model::corotated, Model::stvk);
    return {.poisson_ratio = GENERATE(0.0, 0.3, 0.49), .model = model};
}

std::vector<Vec3> forces_at(Elasticity& elasticity, const std::vector<Vec3>& position) {
    std::vector<Vec3> forces(position.size());
    elasticity.find_forces(position, forces);
    return forces;
}

TEST_CASE("forces are the energy's slope and the stiffness is theirs, also inside out") {
    const Material material = any_material();
    static const ElementMesh mesh = body_of(tilted_box, 0.15).mesh();
    Elasticity elasticity(mesh, material);
    const std::size_t count = mesh.rest.size();
    for (const Mat3& map : {turned, stretched, crushed, inverted}) {
        CAPTURE(material.model, material.poisson_ratio, determinant(map));
        constexpr double step = 1e-7;
        const std::vector<Vec3> position = moved(mapped(mesh.rest, map), noise(count), 0.002),
                                way = noise(count, 2);
        const std::vector<Vec3> ahead = moved(position, way, step), behind = moved(position, way, -step);
        const std::vector<Vec3> forces = forces_at(elasticity, position);
        const double slope =
            (elasticity.totals(ahead).energy - elasticity.totals(behind).energy) / (2 * step);
        CHECK(sparse::inner_product(forces, way) == test::near(-slope, 1e-6 * norm(forces)));

        std::vector<Vec3> product(count), rough(count);
        elasticity.multiply(position, way, product);
        const std::vector<Vec3> change =
            moved(forces_at(elasticity, ahead), forces_at(elasticity, behind), -1);
        CHECK(norm(moved(product, change, 0.5 / step)) < 1e-6 * norm(product));

        elasticity.find_rough_forces(position, [&](std::size_t first, std::span<const Vec3> block) {
            std::ranges::copy(block, std::span(rough).subspan(first).begin());
        });
        CHECK(norm(moved(rough, forces, -1)) < 1e-4 * norm(forces));
    }
}

TEST_CASE("at small strain every model stores Hooke's energy, and its matrix is its stiffness") {
    const Material material = any_material();
    CAPTURE(material.model, material.poisson_ratio);
    static const ElementMesh mesh = body_of(tilted_box, 0.15).mesh();
    Elasticity elasticity(mesh, material);
    constexpr double strain = 1e-4, volume = 0.3 * 0.2 * 0.15;
    const double across = 1 - material.poisson_ratio * strain;
    const Mat3 pulled = turned * Mat3{{1 + strain, 0, 0}, {0, across, 0}, {0, 0, across}};
    CHECK(elasticity.totals(mapped(mesh.rest, pulled)).energy ==
          Approx(material.youngs_modulus * strain * strain / 2 * volume).epsilon(1e-3));

    const std::vector<Vec3> position = mapped(mesh.rest, turned), way = noise(position.size());
    sparse::BlockMatrix matrix = elasticity.make_matrix();
    elasticity.add_material_stiffness(position, 2, matrix);
    std::vector<Vec3> product(way.size()), by_matrix(way.size());
    elasticity.multiply(position, way, product);
    for (std::size_t row = 0; row < way.size(); ++row) by_matrix[row] = matrix.row_times(row, way);
    CHECK(norm(moved(by_matrix, product, -2)) < 1e-8 * norm(product));
}

TEST_CASE("no vibration is quicker than the highest frequency", "[slow]") {
    const Material material = any_material();
    for (const Shape& shape : {Shape{Box{{0.3, 0.15, 0.15}}}, tilted_box, Shape{Sphere{0.12}}}) {
        Body body = body_of(shape, 0.15, material);
        const std::vector<double>& mass = body.nodes().mass;
        for (const Mat3& map : {turned, stretched, crushed}) {
            CAPTURE(material.model, material.poisson_ratio, shape.form.index(), determinant(map));
            const std::vector<Vec3> position = mapped(body.mesh().rest, map);
            std::vector<Vec3> mode = noise(mass.size(), 7), force(mass.size());
            double squared = 0;  // Rayleigh's quotient, which is never too high
            for (int round = 0; round < 400; ++round) {
                body.multiply(position, mode, force);
                double inertia = 0;
                for (std::size_t node = 0; node < mass.size(); ++node)
                    inertia += mass[node] * squared_length(mode[node]);
                squared = sparse::inner_product(mode, force) / inertia;
                const double size = norm(force);
                for (std::size_t node = 0; node < mass.size(); ++node)
                    mode[node] = force[node] / (mass[node] * size);
            }
            const double ratio = body.highest_frequency(position) / sqrt(abs(squared));
            CHECK(ratio >= 1);
            if (determinant(map) == Approx(1)) CHECK(ratio < 1.1);
        }
    }
}

TEST_CASE("the ripple filter keeps momentum and affine motion, and only takes energy") {
    const Body body = body_of(notched_box, 0.1);
    const std::vector<double>& mass = body.nodes().mass;
    std::vector<std::uint8_t> is_led(mass.size());
    RippleFilter filter(body.mesh(), mass, is_led);
    const auto momenta_and_energy = [&](const std::vector<Vec3>& velocity) {
        std::array<Vec3, 3> sums;
        for (std::size_t node = 0; node < mass.size(); ++node) {
            sums[0] += velocity[node] * mass[node];
            sums[1] += cross(body.mesh().rest[node], velocity[node]) * mass[node];
            sums[2] += scaled(velocity[node], velocity[node]) * mass[node];
        }
        return sums;
    };
    std::vector<Vec3> velocity = noise(mass.size());
    for (int round = 0; round < 30; ++round) {
        const auto before = momenta_and_energy(velocity);
        filter.apply(velocity, round % 2 == 0 ? 1 : 0.1);
        const auto after = momenta_and_energy(velocity);
        CHECK(distance(after[0], before[0]) < 1e-12);
        CHECK(distance(after[1], before[1]) < 1e-12);
        for (int axis = 0; axis < 3; ++axis) CHECK(after[2][axis] < before[2][axis]);
    }

    const std::vector<Vec3> affine = mapped(body.mesh().rest, stretched);
    velocity = affine;
    filter.apply(velocity, 1);
    CHECK(norm(moved(velocity, affine, -1)) < 1e-12);

    for (std::size_t node = 0; node < mass.size(); node += 3) is_led[node] = 1;
    const std::vector<Vec3> given = noise(mass.size());
    velocity = given;
    RippleFilter(body.mesh(), mass, is_led).apply(velocity, 1);
    for (std::size_t node = 0; node < mass.size(); node += 3) CHECK(velocity[node] == given[node]);
}

}  // namespace
}  // namespace sim::soft
