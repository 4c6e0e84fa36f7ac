#include "kernels/fields/poisson.hpp"

#define HWY_TARGET_INCLUDE "kernels/fields/poisson_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
//
#include "kernels/fields/grid_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::poisson::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// The inverse roots of Chebyshev's polynomial on [1/3, 2], the eigenvalues that a coarser level cannot see.
constexpr float gentle_weight = 0.5695F, bold_weight = 1.7319F;

/// A level's equations, by value so that no store can be thought to change them.
struct Stencil {
    explicit Stencil(const PoissonLevel& level)
        : x(level.coupling[0].data()),
          y(level.coupling[1].data()),
          z(level.coupling[2].data()),
          diagonal(level.diagonal.data()),
          row(level.grid.strides().y),
          plane(level.grid.strides().z) {}

    Floats times(const Field& field, std::ptrdiff_t at) const {
        const float* const own = &field[at];
        const auto both = [&](const float* coupling, std::ptrdiff_t stride) {
            return Floats::load(coupling + at) * Floats::load(own - stride) +
                   Floats::load(coupling + at + stride) * Floats::load(own + stride);
        };
        const Floats weight = Floats::load(diagonal + at);
        return only_where(weight > Floats(0),
                          weight * Floats::load(own) - (both(x, 1) + both(y, row) + both(z, plane)));
    }

    const float *x, *y, *z, *diagonal;
    std::ptrdiff_t row, plane;
};

void find_diagonal(PoissonLevel& level) {
    each_strip(level.strips, [&](const Strip& strip) {
        Floats diagonal = load(level.anchor, strip.index);
        each_axis([&](int axis) {
            diagonal += load(level.coupling[axis], strip.index) +
                        load(level.coupling[axis], strip.index + level.grid.strides()[axis]);
        });
        const auto is_unknown = diagonal > Floats(0) && before(strip, level.grid.counts().x);
        store(only_where(is_unknown, diagonal), level.diagonal, strip.index);
        store(only_where(is_unknown, Floats(1) / diagonal), level.inverse, strip.index);
    });
}

void sweep(const PoissonLevel& level, Field& from, float weight, Field& to) {
    level.wrap(from);
    each_strip(level.strips, [&, stencil = Stencil(level)](const Strip& strip) {
        const Floats residual = load(level.right_side, strip.index) - stencil.times(from, strip.index);
        store(load(from, strip.index) + residual * load(level.inverse, strip.index) * Floats(weight), to,
              strip.index);
    });
}

void smooth_down(PoissonLevel& level) {
    each_strip(level.strips, [&](const Strip& strip) {
        store(load(level.right_side, strip.index) * load(level.inverse, strip.index) * Floats(gentle_weight),
              level.spare, strip.index);
    });
    sweep(level, level.spare, bold_weight, level.solution);
    level.wrap(level.solution);
    each_strip(level.strips, [&, stencil = Stencil(level)](const Strip& strip) {
        store(load(level.right_side, strip.index) - stencil.times(level.solution, strip.index), level.spare,
              strip.index);
    });
    for (const auto& [ghost, cell] : level.wraps) level.spare[ghost] = 0;
}

void smooth_up(PoissonLevel& level) {
    sweep(level, level.solution, bold_weight, level.spare);
    sweep(level, level.spare, gentle_weight, level.solution);
}

void restrict_residual(const PoissonLevel& fine, PoissonLevel& coarse) {
    const int row = fine.grid.strides().y, plane = fine.grid.strides().z;
    each_strip(coarse.strips, [&](const Strip& strip) {
        float columns[2 * strip_length] = {}, sums[strip_length];
        for (int half = 0; half < 2 && 2 * strip.cell.x + half * strip_length < fine.grid.counts().x;
             ++half) {
            const int at = fine.grid.index(strip.cell * 2) + half * strip_length;
            (load(fine.spare, at) + load(fine.spare, at + row) + load(fine.spare, at + plane) +
             load(fine.spare, at + row + plane))
                .store(columns + std::ptrdiff_t{half} * strip_length);
        }
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            sums[lane] = columns[2 * lane] + columns[2 * lane + 1];
        store(Floats::load(sums), coarse.right_side, strip.index);
    });
}

void add_correction(const PoissonLevel& coarse, PoissonLevel& fine) {
    each_strip(fine.strips, [&](const Strip& strip) {
        const Floats parents = load_twice(&coarse.solution[coarse.grid.index(strip.cell / 2)]);
        store(load(fine.solution, strip.index) +
                  only_where(load(fine.diagonal, strip.index) > Floats(0), parents),
              fine.solution, strip.index);
    });
}

void multiply(const PoissonLevel& level, const Field& field, Field& product) {
    each_strip(level.strips, [&, stencil = Stencil(level)](const Strip& strip) {
        store(stencil.times(field, strip.index), product, strip.index);
    });
}

double dot(std::span<const Strip> strips, const Field& one, const Field& other) {
    return sum_strips(strips,
                      [&](const Strip& strip) { return load(one, strip.index) * load(other, strip.index); });
}

void combine(std::span<const Strip> strips, float kept, Field& sum, float added, const Field& other) {
    each_strip(strips, [&](const Strip& strip) {
        store(load(sum, strip.index) * Floats(kept) + load(other, strip.index) * Floats(added), sum,
              strip.index);
    });
}

}  // namespace sim::poisson::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::poisson {

void find_diagonal(PoissonLevel& level) { SIM_ON_VECTOR_PATH(find_diagonal)(level); }
void smooth_down(PoissonLevel& level) { SIM_ON_VECTOR_PATH(smooth_down)(level); }
void smooth_up(PoissonLevel& level) { SIM_ON_VECTOR_PATH(smooth_up)(level); }
void restrict_residual(const PoissonLevel& fine, PoissonLevel& coarse) {
    SIM_ON_VECTOR_PATH(restrict_residual)(fine, coarse);
}
void add_correction(const PoissonLevel& coarse, PoissonLevel& fine) {
    SIM_ON_VECTOR_PATH(add_correction)(coarse, fine);
}
void multiply(const PoissonLevel& level, const Field& field, Field& product) {
    SIM_ON_VECTOR_PATH(multiply)(level, field, product);
}
double dot(std::span<const Strip> strips, const Field& one, const Field& other) {
    return SIM_ON_VECTOR_PATH(dot)(strips, one, other);
}
void combine(std::span<const Strip> strips, float kept, Field& sum, float added, const Field& other) {
    SIM_ON_VECTOR_PATH(combine)(strips, kept, sum, added, other);
}

}  // namespace sim::poisson
#endif
