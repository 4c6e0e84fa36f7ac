#include "kernels/cloth/fabric.hpp"

#include <functional>

#include "kernels/math/functions.hpp"
#include "kernels/parallel/large_array.hpp"

namespace sim::cloth {
namespace {

/// Most hinges are near their rest angle, where a series is exact to 1e-12 and many times faster.
double angle_of(const Vec2& turn) {
    if (!(abs(turn.y) < 0.2 * turn.x)) return math::atan2(turn.y, turn.x);
    const double tangent = turn.y / turn.x, s = square(tangent), s2 = square(s);
    const double low = (1 - s * (1.0 / 3)) + s2 * (1.0 / 5 - s * (1.0 / 7));
    const double high = (1.0 / 9 - s * (1.0 / 11)) + s2 * (1.0 / 13 - s * (1.0 / 15));
    return tangent * (low + square(s2) * high);
}

/// The two triangles of a hinge, from the first end of its edge.
struct Wings {
    Vec3 edge, first, second;
    Vec3 first_normal, second_normal;  ///< as long as twice the area
    double edge_length;

    Wings(const std::array<std::uint32_t, 4>& particles, std::span<const Vec3> position)
        : edge(position[particles[1]] - position[particles[0]]),
          first(position[particles[2]] - position[particles[0]]),
          second(position[particles[3]] - position[particles[0]]),
          first_normal(cross(edge, first)),
          second_normal(cross(second, edge)),
          edge_length(length(edge)) {}

    /// A multiple of the cosine and sine of the angle between the normals.
    Vec2 turn() const { return {dot(first_normal, second_normal), -edge_length * dot(second_normal, first)}; }
};

/// `growths` has each edge's extension times its rest length.
double stretch_energy(const Element& element, const Vec3& moduli, std::span<const double> growths) {
    // Each side's extension adds a strain that leaves the other two sides as they are.
    Vec3 strain;  // along the warp, along the weft, and in shear, times the square of twice the area
#pragma GCC unroll 3
    for (int k = 0; k < 3; ++k) {
        const Vec2 next = element.side((k + 1) % 3), last = element.side((k + 2) % 3);
        const double growth = growths[element.edges[k]];
        strain += Vec3{next.y * last.y, next.x * last.x, -next.x * last.y - next.y * last.x} * growth;
    }
    const double area = element.area();
    return dot(moduli, scaled(strain, strain)) / (32 * area * square(area));
}

double extension_of(const Edge& edge, std::span<const Vec3> position) {
    return distance(position[edge.particles[0]], position[edge.particles[1]]) - edge.rest_length;
}

double sliver_energy(const Model& model, const Element& element, const Fabric& fabric,
                     std::span<const Vec3> position) {
    Vec3 extensions;
    for (int k = 0; k < 3; ++k) extensions[k] = extension_of(model.edges[element.edges[k]], position);
    return 0.5 * fabric.stretch * squared_length(extensions);
}

double yarn_energy(const Element& element, const Fabric& fabric, std::span<const Vec3> position) {
    double energy = 0;
    for (const Yarn& yarn : yarns_of(element, fabric))
        energy +=
            0.5 * yarn.stiffness * square(max(0.0, length(yarn.vector(element.particles, position)) - 1));
    return energy;
}

double bending_energy(const BendStencil& stencil, std::span<const double> angles) {
    Vec3 angle;
    for (int k = 0; k < 3; ++k) angle[k] = stencil.hinges[k] == no_index ? 0 : angles[stencil.hinges[k]];
    return 0.5 * dot(angle, stencil.stiffness * angle);
}

double angle_from_rest(const Hinge& hinge, const Wings& wings) {
    if (wings.edge_length == 0) return 0;
    const Vec2 turn = wings.turn();
    return angle_of({dot(hinge.rest_turn, turn), cross(hinge.rest_turn, turn)});
}

}  // namespace

Vec3 membrane_moduli(const Fabric& fabric) {
    const double most = fabric.compression.value_or(infinity);
    return {min(fabric.stretch, most), min(fabric.weft(), most), fabric.shear};
}

bool has_yarns(const Fabric& fabric) {
    return fabric.compression && *fabric.compression < max(fabric.stretch, fabric.weft());
}

std::array<Yarn, 2> yarns_of(const Element& element, const Fabric& fabric) {
    if (element.is_sliver()) return {};
    // The gradient of a corner's barycentric coordinate is the opposite side, turned a quarter, over twice
    // the area.
    const double scale = 1 / cross(element.flat[0], element.flat[1]);
    const Vec2 a = element.side(1) * scale, b = element.side(2) * scale, c = element.side(0) * scale;
    const Vec3 moduli = membrane_moduli(fabric);
    return {Yarn{{-a.y, -b.y, -c.y}, (fabric.stretch - moduli.x) * element.area()},
            Yarn{{a.x, b.x, c.x}, (fabric.weft() - moduli.y) * element.area()}};
}

Mat3 stretch_compliance(const Element& element, const Fabric& fabric) {
    if (element.is_sliver()) return Mat3::identity() * (1 / fabric.stretch);
    Mat3 extension;  // of each side, for a unit strain along the warp, along the weft, and in shear
    for (int k = 0; k < 3; ++k) {
        const Vec2 side = element.side(k);
        extension[k] = Vec3{side.x * side.x, side.y * side.y, side.x * side.y} * (1 / length(side));
    }
    const Vec3 moduli = membrane_moduli(fabric);
    const Vec3 softness = Vec3{1 / moduli.x, 1 / moduli.y, 1 / moduli.z} / element.area();
    return extension * Mat3::diagonal(softness) * transpose(extension);
}

void add_hinges(Model& model) {
    model.hinges.reserve(model.edges.size());
    for (std::uint32_t index = 0; index < model.edges.size(); ++index) {
        Edge& edge = model.edges[index];
        if (edge.elements[1] == no_index) continue;
        const Element &first = model.elements[edge.elements[0]], &second = model.elements[edge.elements[1]];
        const std::array particles{edge.particles[0], edge.particles[1], first.tip_over(index),
                                   second.tip_over(index)};
        if (first.is_sliver() || second.is_sliver() || particles[2] == particles[3]) continue;
        edge.hinge = static_cast<std::uint32_t>(model.hinges.size());
        model.hinges.push_back(
            {particles, normalized(Wings(particles, model.rest).turn()), {first.area(), second.area()}});
    }
}

BendStencil bend_stencil(const Model& model, std::uint32_t element, double bend) {
    // The shape operator is S = Σ angle |e| / (A₁ + A₂) t tᵀ, with t across each side, and the energy is
    // ½ bend A tr S².
    const Element& own = model.elements[element];
    BendStencil stencil{{no_index, no_index, no_index}, {}};
    Vec3 scale;
    for (int k = 0; k < 3; ++k) {
        const Edge& edge = model.edges[own.edges[k]];
        const std::uint32_t index = edge.hinge;
        if (index == no_index || (edge.elements[0] != element && edge.elements[1] != element)) continue;
        stencil.hinges[k] = index;
        const bool wound_alike = (edge.particles[0] == own.particles[k]) == (edge.elements[0] == element);
        const auto [first_area, second_area] = model.hinges[index].rest_areas;
        scale[k] = (wound_alike ? 1 : -1) / (edge.rest_length * (first_area + second_area));
    }
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            stencil.stiffness[i][j] =
                bend * own.area() * scale[i] * scale[j] * square(dot(own.side(i), own.side(j)));
        }
    }
    return stencil;
}

HingeAngle hinge_angle(const Hinge& hinge, std::span<const Vec3> position) {
    const Wings wings(hinge.particles, position);
    if (wings.edge_length == 0) return {};
    const auto lift = [&](const Vec3& normal, double rest_area) {
        return normal * (-wings.edge_length / max(squared_length(normal), square(rest_area)));
    };
    const Vec3 first = lift(wings.first_normal, hinge.rest_areas[0]);
    const Vec3 second = lift(wings.second_normal, hinge.rest_areas[1]);
    const Vec3 far_end = (first * dot(wings.first, wings.edge) + second * dot(wings.second, wings.edge)) *
                         (-1 / square(wings.edge_length));
    return {angle_from_rest(hinge, wings), {-(first + second + far_end), far_end, first, second}};
}

double elastic_energy(const Fabric& fabric, const Model& model, std::span<const Vec3> position,
                      const Softening& softening) {
    LargeArray<double> growths(model.edges.size()), angles(model.hinges.size());
    parallel_for(growths.size(), light_grain, [&](std::size_t index) {
        growths[index] = extension_of(model.edges[index], position) * model.edges[index].rest_length;
    });
    parallel_for(angles.size(), light_grain, [&](std::size_t index) {
        angles[index] = angle_from_rest(model.hinges[index], Wings(model.hinges[index].particles, position));
    });
    const Vec3 moduli = membrane_moduli(fabric);
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        double energy = 0;
        for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
            const Element& element = model.elements[index];
            double stretched = element.is_sliver() ? sliver_energy(model, element, fabric, position)
                                                   : stretch_energy(element, moduli, growths);
            if (has_yarns(fabric)) stretched += yarn_energy(element, fabric, position);
            energy += stretched * share_at(softening.stretch, index);
            if (!angles.empty())
                energy += bending_energy(
                    bend_stencil(model, index, fabric.bend * share_at(softening.bend, index)), angles);
        }
        return energy;
    };
    return parallel_reduce(model.elements.size(), light_grain, 0.0, of_block, std::plus());
}

}  // namespace sim::cloth
