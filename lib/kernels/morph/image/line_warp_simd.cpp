#include "kernels/morph/image/line_warp.hpp"

#define HWY_TARGET_INCLUDE "kernels/morph/image/line_warp_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::morph::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// Uses products and square roots alone, which round alike everywhere.
inline Floats raised(const Floats& base, int exponent) {
    Floats result(1), root = base;
    for (int whole = exponent >> LineWarp::falloff_bits; whole > 0; --whole) result *= base;
    for (int bit = 1 << LineWarp::falloff_bits; exponent % bit != 0;) {
        bit /= 2;
        root = sqrt(root);
        if ((exponent & bit) != 0) result *= root;
    }
    return result;
}

/// What one line says along one row of pixels, where x alone is left to vary.
struct FieldOnRow {
    FieldOnRow(const LineWarp::Field& field, float y) {
        const float down = y - field.start.y;
        u = down * field.direction.y;
        v = down * field.direction.x;
        for (int k = 0; k < 4; ++k) offsets[k] = field.at_start[k] + field.per_y[k] * down;
    }

    float u, v;
    Offsets<float> offsets;
};

template <class Power>
inline void fill_with(const LineWarp& warp, WarpBand& band, const Power& power) {
    std::vector<FieldOnRow> on_row;
    for (int row = 0; row < band.rows; ++row) {
        on_row.clear();
        for (const LineWarp::Field& field : warp.fields)
            on_row.emplace_back(field, float(band.first_row + row) + 0.5F);
        for (int column = 0; column < band.stride; column += lane_count) {
            const Floats x = Floats::indices() + Floats(float(column) + 0.5F);
            Floats total(0);
            Offsets<Floats> sums{total, total, total, total};
            for (std::size_t index = 0; index < on_row.size(); ++index) {
                const LineWarp::Field& field = warp.fields[index];
                const Floats right = x - Floats(field.start.x);
                const Floats u = Floats(on_row[index].u) + right * Floats(field.direction.x);
                const Floats v = Floats(on_row[index].v) - right * Floats(field.direction.y);
                const Floats beyond = u - clamp(u, Floats(0), Floats(field.length));
                const Floats apart = sqrt(beyond * beyond + v * v);
                const Floats weight = power(Floats(field.strength) / (Floats(warp.softness) + apart));
                total += weight;
#pragma GCC unroll 4
                for (int k = 0; k < 4; ++k)
                    sums[k] += weight * (Floats(on_row[index].offsets[k]) + right * Floats(field.per_x[k]));
            }
            for (int k = 0; k < 4; ++k) (sums[k] / total).store(band.line(row, k) + column);
        }
    }
}

SIM_VECTOR_ENTRY void fill_band(const LineWarp& warp, WarpBand& band) {
    if (warp.falloff == 2 << LineWarp::falloff_bits)
        return fill_with(warp, band, [](const Floats& base) HWY_ATTR { return base * base; });
    fill_with(warp, band, [&](const Floats& base) HWY_ATTR { return raised(base, warp.falloff); });
}

}  // namespace sim::morph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::morph {

void LineWarp::fill(WarpBand& band) const {
    if (!fields.empty()) SIM_ON_VECTOR_PATH(fill_band)(*this, band);
}

}  // namespace sim::morph
#endif
