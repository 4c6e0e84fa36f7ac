// 3×3 matrices over any number type.
#pragma once

#include "kernels/math/vector.hpp"

namespace sim {

/// Three rows; zero by default.
template <class T>
struct Matrix3 {
    using Scalar = T;
    Vector3<T> x, y, z;

    SIM_INLINE static constexpr Matrix3 diagonal(const Vector3<T>& d) {
        return {{d.x, T(0), T(0)}, {T(0), d.y, T(0)}, {T(0), T(0), d.z}};
    }
    SIM_INLINE static constexpr Matrix3 identity() { return diagonal({T(1), T(1), T(1)}); }

    SIM_INLINE constexpr Vector3<T>& operator[](int row) { return row == 0 ? x : row == 1 ? y : z; }
    SIM_INLINE constexpr const Vector3<T>& operator[](int row) const {
        return row == 0 ? x : row == 1 ? y : z;
    }
    template <class U>
    SIM_INLINE constexpr Matrix3<U> as() const {
        return {x.template as<U>(), y.template as<U>(), z.template as<U>()};
    }

    SIM_INLINE friend constexpr Matrix3 operator+(const Matrix3& a, const Matrix3& b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    SIM_INLINE friend constexpr Matrix3 operator-(const Matrix3& a, const Matrix3& b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
    SIM_INLINE friend constexpr Matrix3 operator*(const Matrix3& a, const T& s) {
        return {a.x * s, a.y * s, a.z * s};
    }
    SIM_INLINE friend constexpr Matrix3 operator*(const T& s, const Matrix3& a) { return a * s; }
    SIM_INLINE friend constexpr Vector3<T> operator*(const Matrix3& a, const Vector3<T>& v) {
        return {dot(a.x, v), dot(a.y, v), dot(a.z, v)};
    }
    /// The row vector `v` times the matrix, which is transpose(a) * v.
    SIM_INLINE friend constexpr Vector3<T> operator*(const Vector3<T>& v, const Matrix3& a) {
        return a.x * v.x + a.y * v.y + a.z * v.z;
    }
    SIM_INLINE friend constexpr Matrix3 operator*(const Matrix3& a, const Matrix3& b) {
        return {a.x * b, a.y * b, a.z * b};
    }
    SIM_INLINE constexpr Matrix3& operator+=(const Matrix3& b) { return *this = *this + b; }
    SIM_INLINE constexpr Matrix3& operator-=(const Matrix3& b) { return *this = *this - b; }
    bool operator==(const Matrix3&) const = default;
};

using Mat3 = Matrix3<double>;

template <class T>
SIM_INLINE constexpr Matrix3<T> transpose(const Matrix3<T>& a) {
    return {{a.x.x, a.y.x, a.z.x}, {a.x.y, a.y.y, a.z.y}, {a.x.z, a.y.z, a.z.z}};
}
template <class T>
SIM_INLINE constexpr T trace(const Matrix3<T>& a) {
    return a.x.x + a.y.y + a.z.z;
}
template <class T>
SIM_INLINE constexpr T determinant(const Matrix3<T>& a) {
    return dot(a.x, cross(a.y, a.z));
}
template <class T>
SIM_INLINE constexpr Matrix3<T> inverse(const Matrix3<T>& a) {
    return transpose(Matrix3<T>{cross(a.y, a.z), cross(a.z, a.x), cross(a.x, a.y)}) * (T(1) / determinant(a));
}

/// a bᵀ
template <class T>
SIM_INLINE constexpr Matrix3<T> outer(const Vector3<T>& a, const Vector3<T>& b) {
    return {b * a.x, b * a.y, b * a.z};
}

/// The matrix that takes v to cross(a, v).
template <class T>
SIM_INLINE constexpr Matrix3<T> cross_matrix(const Vector3<T>& a) {
    return {{T(0), -a.z, a.y}, {a.z, T(0), -a.x}, {-a.y, a.x, T(0)}};
}

}  // namespace sim
