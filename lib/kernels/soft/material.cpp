#include "kernels/soft/material.hpp"

#include "kernels/math/dense.hpp"
#include "kernels/math/functions.hpp"

namespace sim::soft {
namespace {

/// ½ (tr FᵀF − 3) − ln J. Steel strains by 1e-8, of whose square nothing would be left in that difference.
/// But J² = 1 + y, where y is a polynomial in the invariants of E, and the terms of first order cancel.
double neo_hookean_energy(const Mat3& f) {
    const Mat3 strain = StvkPoint(f).strain;
    const double volume = determinant(f), first = trace(strain);
    const double rest = 2 * (square(first) - contract(strain, strain)) + 8 * determinant(strain),
                 y = 2 * first + rest;
    if (volume > 0 && abs(y) < 1e-3) return (y * y * (0.5 - y * (1.0 / 3 - y / 4)) - rest) / 2;
    const double kept = max(volume, least_logarithmic_volume), beyond = volume / kept - 1;
    return first - math::log(kept) - beyond + square(beyond) / 2;
}

template <class Point>
Response response_of(const Point& point, double shear, double energy) {
    return {shear * energy, point.swelling, point.swelling_rate, point.stress(shear, 0)};
}

}  // namespace

// Higham's iteration, where it is quick.
Mat3 rotation_of(const Mat3& f) {
    constexpr int most_rounds = 12;
    Mat3 rotation = f;
    for (int round = 0; round < most_rounds && determinant(rotation) > 0; ++round) {
        const Mat3 change = (cofactor(rotation) * (1 / determinant(rotation)) - rotation) * 0.5;
        rotation += change;
        if (contract(change, change) < 1e-16) return rotation;
    }
    return std::isfinite(contract(f, f)) ? polar_rotation(f) : Mat3::identity();
}

Response response_to(const Mat3& f, Model model, double shear) {
    if (model == Model::neo_hookean) return response_of(NeoHookeanPoint(f), shear, neo_hookean_energy(f));
    if (model == Model::corotated) {
        const Mat3 rotation = rotation_of(f);
        return response_of(CorotatedPoint(f, rotation), shear, contract(f - rotation, f - rotation));
    }
    const StvkPoint point(f);
    return response_of(point, shear, contract(point.strain, point.strain));
}

}  // namespace sim::soft
