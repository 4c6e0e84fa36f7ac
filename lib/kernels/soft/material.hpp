// The three materials, for one number or for lanes. With the deformation gradient F, each stores
//
//     shear(F) + ½ λ θ(F)²
//
// per volume, where θ is its measure of the change of volume. With J = det F, F = R S and E = ½ (FᵀF − 1):
//
//     neo-Hookean    ½ G (tr FᵀF − 3) − G ln J     θ = J − 1
//     corotated      G |F − R|²                    θ = tr S − 3
//     StVK           G |E|²                        θ = tr E
//
// A *point* is a material at one F. It gives θ and its derivative, the stress under a given pressure λ θ, and
// the change of that stress with F and the pressure.
#pragma once

#include "kernels/math/matrix.hpp"
#include "kernels/soft/settings.hpp"

namespace sim::soft {

/// Pa. Quadratic elements lock if each of their points must keep its volume. So only so much of Lamé's λ acts
/// at each point, and the rest on the element's mean θ.
struct Moduli {
    double shear = 0, pointwise = 0, of_mean = 0;

    double lame() const { return pointwise + of_mean; }
};

inline Moduli moduli_of(const Material& material) {
    // In shear moduli: all of λ up to a Poisson's ratio of 0.3.
    constexpr double most_pointwise = 1.5;
    const double poisson = material.poisson_ratio, shear = material.youngs_modulus / (2 * (1 + poisson));
    const double lame = 2 * shear * poisson / (1 - 2 * poisson),
                 pointwise = min(lame, most_pointwise * shear);
    return {shear, pointwise, lame - pointwise};
}

/// Below this J, −ln J goes on as its parabola, so that an element can be turned inside out and come back.
inline constexpr double least_logarithmic_volume = 0.3;

template <class T>
SIM_INLINE T contract(const Matrix3<T>& a, const Matrix3<T>& b) {
    return dot(a.x, b.x) + dot(a.y, b.y) + dot(a.z, b.z);
}

template <class T>
SIM_INLINE Matrix3<T> cofactor(const Matrix3<T>& a) {
    return {cross(a.y, a.z), cross(a.z, a.x), cross(a.x, a.y)};
}

/// No eigenvalue of a symmetric matrix is larger (Gershgorin).
template <class T>
SIM_INLINE T eigenvalue_bound(const Matrix3<T>& a) {
    const Vector3<T> sums = abs(a.x) + abs(a.y) + abs(a.z);
    return max(sums.x, max(sums.y, sums.z));
}

template <class T>
struct NeoHookeanPoint {
    Matrix3<T> f, swelling_rate;
    T swelling, slope, curvature;  ///< θ, and the derivatives of −ln J

    SIM_INLINE explicit NeoHookeanPoint(const Matrix3<T>& deformation)
        : f(deformation), swelling_rate(cofactor(f)) {
        const T volume = dot(f.x, swelling_rate.x), kept = max(volume, T(least_logarithmic_volume)),
                over = T(1) / kept;
        swelling = volume - T(1);
        curvature = over * over;
        slope = (volume - kept) * curvature - over;
    }

    SIM_INLINE Matrix3<T> stress(const T& shear, const T& pressure) const {
        return f * shear + swelling_rate * (shear * slope + pressure);
    }

    SIM_INLINE Matrix3<T> stress_change(const T& shear, const T& pressure, const Matrix3<T>& df,
                                        const T& dp) const {
        const Matrix3<T> turn{cross(df.y, f.z) + cross(f.y, df.z), cross(df.z, f.x) + cross(f.z, df.x),
                              cross(df.x, f.y) + cross(f.x, df.y)};
        return df * shear + swelling_rate * (shear * curvature * contract(swelling_rate, df) + dp) +
               turn * (shear * slope + pressure);
    }

    /// Pa, a bound on the stiffness against any change of F.
    SIM_INLINE T modulus(const T& shear, const T& lame, const T& pressure) const {
        return shear +
               (shear * curvature + lame) * eigenvalue_bound(swelling_rate * transpose(swelling_rate)) +
               abs(shear * slope + pressure) * sqrt(eigenvalue_bound(f * transpose(f)));
    }
};

template <class T>
struct CorotatedPoint {
    Matrix3<T> f, swelling_rate;  ///< the latter is R
    T swelling;

    SIM_INLINE CorotatedPoint(const Matrix3<T>& deformation, const Matrix3<T>& rotation)
        : f(deformation), swelling_rate(rotation), swelling(contract(f, rotation) - T(3)) {}

    SIM_INLINE Matrix3<T> stress(const T& shear, const T& pressure) const {
        return f * (shear + shear) + swelling_rate * (pressure - shear - shear);
    }

    /// R turns by (tr S − S)⁻¹ times the skew part of Rᵀ dF. Where two stretches cancel, R jumps, and the
    /// small addition keeps its rate finite.
    SIM_INLINE Matrix3<T> stress_change(const T& shear, const T& pressure, const Matrix3<T>& df,
                                        const T& dp) const {
        const Matrix3<T> back = transpose(swelling_rate), stretch = back * f, d = back * df;
        const Vector3<T> turn = inverse(Matrix3<T>::identity() * (trace(stretch) + T(1e-9)) - stretch) *
                                Vector3<T>{d.z.y - d.y.z, d.x.z - d.z.x, d.y.x - d.x.y};
        return df * (shear + shear) + swelling_rate * dp +
               swelling_rate * cross_matrix(turn) * (pressure - shear - shear);
    }

    SIM_INLINE T modulus(const T& shear, const T& lame, const T& pressure) const {
        const Matrix3<T> stretch = transpose(swelling_rate) * f;
        const T least_sum = max(trace(stretch) - eigenvalue_bound(stretch), T(0.5));
        return max(shear + shear + lame, T(2) * abs(pressure - shear - shear) / least_sum) + abs(pressure);
    }
};

template <class T>
struct StvkPoint {
    Matrix3<T> swelling_rate, strain;  ///< F and E
    T swelling;

    SIM_INLINE explicit StvkPoint(const Matrix3<T>& f)
        : swelling_rate(f),
          strain((transpose(f) * f - Matrix3<T>::identity()) * T(0.5)),
          swelling(trace(strain)) {}

    SIM_INLINE Matrix3<T> second_stress(const T& shear, const T& pressure) const {
        return strain * (shear + shear) + Matrix3<T>::identity() * pressure;
    }
    SIM_INLINE Matrix3<T> stress(const T& shear, const T& pressure) const {
        return swelling_rate * second_stress(shear, pressure);
    }

    SIM_INLINE Matrix3<T> stress_change(const T& shear, const T& pressure, const Matrix3<T>& df,
                                        const T& dp) const {
        const Matrix3<T> d = transpose(swelling_rate) * df;
        return df * second_stress(shear, pressure) +
               swelling_rate * ((d + transpose(d)) * shear + Matrix3<T>::identity() * dp);
    }

    SIM_INLINE T modulus(const T& shear, const T& lame, const T& pressure) const {
        return (shear + shear + lame) * eigenvalue_bound(strain * T(2) + Matrix3<T>::identity()) +
               eigenvalue_bound(second_stress(shear, pressure));
    }
};

/// An element that is folded over between its points looks sound at each of them, and could rest so for ever.
/// Its *fold* is by how much the spread of its F, Σ |F − mean F|², exceeds this share of |mean F|², which
/// takes a bend of over a right angle within the element. It stores ½ × fold_stiffness × G × fold² per
/// volume.
inline constexpr double smooth_spread = 0.5, fold_stiffness = 0.25;

template <class T>
struct Fold {
    Matrix3<T> mean;
    T size;

    SIM_INLINE Fold(const Matrix3<T>& a, const Matrix3<T>& b, const Matrix3<T>& c, const Matrix3<T>& d)
        : mean(((a + b) + (c + d)) * T(0.25)) {
        size = max(T(0), (contract(a, a) + contract(b, b)) + (contract(c, c) + contract(d, d)) -
                             contract(mean, mean) * T(4 + smooth_spread));
    }

    /// The derivative of the fold by the F of one point.
    SIM_INLINE Matrix3<T> rate(const Matrix3<T>& f) const {
        return f * T(2) - mean * T(2 + smooth_spread / 2);
    }
};

/// The R of F = R S, with det R = +1 also where F is inverted (Irving, Teran and Fedkiw 2004).
Mat3 rotation_of(const Mat3& f);

/// What the scalar code asks of any of the materials.
struct Response {
    double shear_energy = 0;  ///< J/m³
    double swelling = 0;
    Mat3 swelling_rate;
    Mat3 shear_stress;  ///< Pa: the first Piola–Kirchhoff stress without pressure
};
Response response_to(const Mat3& f, Model model, double shear);

}  // namespace sim::soft
