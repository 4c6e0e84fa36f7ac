#include "kernels/soft/masses.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/math/dense.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"

namespace sim::soft {
namespace {

/// Shape functions alone give corners a negative mass, and Bernstein's polynomials too much. This share of
/// the latter gives a whole element the masses of Hinton, Rock and Zienkiewicz 1976, and a cut one its own
/// centroid.
constexpr double bernstein_share = 14.0 / 27;

/// A node in cut elements may be this many times as stiff for its mass as in whole ones. The stiffest sets
/// the length of every explicit step.
constexpr double most_excess_stiffness = 1.3;
/// For the same reason the fit leaves each node most of its mass: the first of these shares with which it
/// misses no moment of inertia by more than the share below. The last is for a bar of one element across.
constexpr std::array kept_shares{0.9, 0.75, 0.3};
constexpr double tolerated_inertia_miss = 0.015;
/// What a change of the masses costs against a miss of the second moments, which a coarse mesh cannot always
/// meet.
constexpr double fit_ridge = 3e-3;

ByNode<double> volumes_in(const Element& element) {
    ByNode<double> volumes{};
    for (const Barycentric& at : element.points) {
        const ByNode<double> shapes = shape_functions(at);
        for (int node = 0; node < nodes_in_element; ++node) {
            const auto [a, b] = corners_of_node[node];
            volumes[node] += mix(shapes[node], at[a] * at[b] * (a == b ? 1 : 2), bernstein_share) *
                             element.volume / points_in_element;
        }
    }
    return volumes;
}

/// From 1 to 10: how many nodes' worth of stiffness pull as one when the element swells. Where its points lie
/// close together, all do.
double coherence_of(const ElementMesh& mesh, const Element& element, const ByNode<double>& grips) {
    Barycentric middle{};
    for (const Barycentric& at : element.points) {
        for (int corner = 0; corner < 4; ++corner) middle[corner] += at[corner] / points_in_element;
    }
    const ByNode<Vec3> gradients = mesh.tetrahedron(element).shape_gradients(middle);
    double sum = 0;
    for (int node = 0; node < nodes_in_element; ++node)
        sum += squared_length(gradients[node]) * element.volume / grips[node];
    return sum;
}

std::vector<double> steady_volumes(const ElementMesh& mesh) {
    struct Sums {
        double volume = 0, grip = 0, whole_volume = 0, whole_grip = 0;
    };
    std::vector<Sums> sums(mesh.rest.size());
    for (const Element& element : mesh.elements) {
        const Element whole{element.nodes, abs(mesh.tetrahedron(element).signed_volume())};
        const ByNode<double> volumes = volumes_in(element), grips = grip_on_nodes(mesh, element),
                             whole_volumes = volumes_in(whole), whole_grips = grip_on_nodes(mesh, whole);
        const double coherence = coherence_of(mesh, element, grips) / coherence_of(mesh, whole, whole_grips);
        for (int node = 0; node < nodes_in_element; ++node) {
            Sums& sum = sums[element.nodes[node]];
            sum = {sum.volume + volumes[node], sum.grip + grips[node] * coherence,
                   sum.whole_volume + whole_volumes[node], sum.whole_grip + whole_grips[node]};
        }
    }
    std::vector<double> volumes;
    volumes.reserve(sums.size());
    for (const Sums& sum : sums)
        volumes.push_back(
            max(sum.volume, sum.grip * sum.whole_volume / (sum.whole_grip * most_excess_stiffness)));
    return volumes;
}

/// A few clusters of cut elements still vibrate more quickly than whole ones. Powers of the matrix over that
/// frequency's square leave only those modes of a random shape, and their nodes are made heavier.
void weigh_down_quick_modes(const ElementMesh& mesh, Elasticity& elasticity, std::span<double> volumes) {
    constexpr double whole_frequency = 7.3;  // times the speed of sound over a cell's side
    constexpr int rounds = 4, powers = 10;
    constexpr double heavier = 1.25;
    std::vector<std::uint8_t> is_cut(volumes.size());
    for (const Element& element : mesh.elements) {
        for (const std::uint32_t node : element.nodes) is_cut[node] |= element.points != gauss_points ? 1 : 0;
    }
    const Vec3& cell = mesh.cell_size;
    const double over_sides = (1 / square(cell.x) + 1 / square(cell.y) + 1 / square(cell.z)) / 3;
    const double limit =
        square(whole_frequency) * over_sides * (elasticity.moduli().lame() + 2 * elasticity.moduli().shear);
    std::vector<Vec3> shape(volumes.size()), force(volumes.size());
    Random random;
    for (int round = 0; round < rounds && std::ranges::count(is_cut, 1) > 0; ++round) {
        for (std::size_t node = 0; node < volumes.size(); ++node)
            shape[node] = random.in_box({-1, -1, -1}, {1, 1, 1}) / sqrt(volumes[node]);
        for (int power = 0; power < powers; ++power) {
            elasticity.multiply(mesh.rest, shape, force);
            for (std::size_t node = 0; node < volumes.size(); ++node)
                shape[node] = force[node] / (limit * volumes[node]);
        }
        for (std::size_t node = 0; node < volumes.size(); ++node) {
            if (is_cut[node] != 0 && volumes[node] * squared_length(shape[node]) > 0.1)
                volumes[node] *= heavier;
        }
    }
}

/// 1, and the monomials of the first and second degree less their means over the solid.
class Monomials {
public:
    static constexpr std::size_t count = 10, linear_count = 4;
    using Values = std::array<double, count>;

    explicit Monomials(const MassProperties& solid) : center_(solid.center) {
        const auto [moments, axes] = principal_axes(solid.inertia);
        axes_ = axes;
        const double half_trace = (moments.x + moments.y + moments.z) / 2;
        for (int axis = 0; axis < 3; ++axis)
            scales_[axis] = sqrt(solid.volume / max(half_trace - moments[axis], 1e-12 * half_trace));
    }

    Values at(const Vec3& point) const {
        const auto [x, y, z] = scaled(rotate(inverse(axes_), point - center_), scales_);
        return {1, x, y, z, x * x - 1, y * y - 1, z * z - 1, x * y, y * z, z * x};
    }

    /// The largest share by which these shares of the mass miss a principal moment of inertia.
    double inertia_miss(std::span<const Vec3> places, std::span<const double> shares) const {
        Vec3 miss, whole;
        for (std::size_t node = 0; node < places.size(); ++node) {
            const Values values = at(places[node]);
            miss += Vec3{values[4], values[5], values[6]} * shares[node];
        }
        for (int axis = 0; axis < 3; ++axis) miss[axis] *= whole[axis] = 1 / square(scales_[axis]);
        const auto about = [&](int a, int b) { return abs(miss[a] + miss[b]) / (whole[a] + whole[b]); };
        return max(about(0, 1), max(about(1, 2), about(2, 0)));
    }

private:
    Vec3 center_, scales_;
    Quat axes_;
};

/// Multiplies the movable part of each share by the exponential of a polynomial, which Newton's method finds.
/// Of all changes that give the moments, that one has the least relative entropy.
void fit_moments(std::span<const Vec3> places, const Monomials& monomials, double kept_share,
                 std::span<double> shares) {
    constexpr std::size_t count = Monomials::count;
    // The last rounds leave the second moments as they are, so that the centre is right in any case.
    constexpr int rounds_for_all = 60, most_rounds = 80;
    const std::vector<double> before(shares.begin(), shares.end());
    Monomials::Values factors{};
    for (int round = 0; round < most_rounds; ++round) {
        Monomials::Values miss{1};
        std::array<double, count * count> hessian{};
        for (std::size_t node = 0; node < places.size(); ++node) {
            const Monomials::Values values = monomials.at(places[node]);
            const double exponent = std::inner_product(values.begin(), values.end(), factors.begin(), 0.0);
            const double movable = (1 - kept_share) * before[node] * math::exp(exponent);
            shares[node] = kept_share * before[node] + movable;
            for (std::size_t row = 0; row < count; ++row) {
                miss[row] -= shares[node] * values[row];
                for (std::size_t column = 0; column <= row; ++column)
                    hessian[row * count + column] += movable * values[row] * values[column];
            }
        }
        for (std::size_t row = Monomials::linear_count; row < count; ++row) {
            miss[row] -= fit_ridge * factors[row];
            hessian[row * count + row] += round < rounds_for_all ? fit_ridge : 1e30;
        }
        if (!solve_positive_definite(hessian, miss)) return;
        const double stride = sqrt(std::inner_product(miss.begin(), miss.end(), miss.begin(), 0.0));
        if (stride < 1e-11) return;
        for (std::size_t row = 0; row < count; ++row) factors[row] += miss[row] * min(1.0, 0.5 / stride);
    }
}

void scale_to(double total, std::span<double> values) {
    const double factor = total / std::accumulate(values.begin(), values.end(), 0.0);
    for (double& value : values) value *= factor;
}

}  // namespace

ByNode<double> grip_on_nodes(const ElementMesh& mesh, const Element& element) {
    const Tetrahedron tetrahedron = mesh.tetrahedron(element);
    ByNode<double> grips{};
    for (const Barycentric& at : element.points) {
        const ByNode<Vec3> gradients = tetrahedron.shape_gradients(at);
        for (int node = 0; node < nodes_in_element; ++node)
            grips[node] += squared_length(gradients[node]) * element.volume / points_in_element;
    }
    return grips;
}

std::vector<double> lumped_volumes(const ElementMesh& mesh, const MassProperties& solid,
                                   Elasticity& elasticity) {
    std::vector<double> steady = steady_volumes(mesh);
    weigh_down_quick_modes(mesh, elasticity, steady);
    scale_to(1, steady);
    const Monomials monomials(solid);
    std::vector<double> volumes;
    for (const double kept_share : kept_shares) {
        fit_moments(mesh.rest, monomials, kept_share, volumes = steady);
        if (monomials.inertia_miss(mesh.rest, volumes) <= tolerated_inertia_miss) break;
    }
    scale_to(solid.volume, volumes);
    return volumes;
}

}  // namespace sim::soft
