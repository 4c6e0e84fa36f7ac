// What vector code does with the fields of a CellGrid: loops over strips, and the trilinear transfers between
// a grid and eight particles. It includes kernels/parallel/lanes.hpp, and is used as that is.
#if defined(SIM_GRID_LANES_HPP) == defined(HWY_TARGET_TOGGLE)  // once for each vector path
#ifdef SIM_GRID_LANES_HPP
#undef SIM_GRID_LANES_HPP
#else
#define SIM_GRID_LANES_HPP
#endif

#include <functional>

#include "kernels/fields/cell_grid.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::HWY_NAMESPACE {

inline Floats load(const Field& field, int index) { return Floats::load(&field[index]); }
inline Ints to_ints(const Floats& whole_numbers) {
    using T = std::int32_t;
    SIM_EACH_REGISTER(Ints, hn::ConvertTo(Ints::Tag(), whole_numbers.part[i]));
}

/// Four numbers, each in two lanes.
inline Floats load_twice(const float* four) {
    using T = float;
    static constexpr std::int32_t halves[lane_count] = {0, 0, 1, 1, 2, 2, 3, 3};
    SIM_EACH_REGISTER(
        Floats, hn::TableLookupLanes(hn::LoadDup128(Floats::Tag(), four),
                                     hn::SetTableIndices(Floats::Tag(), halves + i * Registers<T>::width)));
}

inline void store(const Floats& values, Field& field, int index) { values.store(&field[index]); }

/// The lanes of a strip whose x is below `end`.
inline LaneMask<float> before(const Strip& strip, int end) {
    return Floats::indices() < Floats(end - strip.cell.x);
}

template <class Body>
SIM_VECTOR_ENTRY void take_strips(std::span<const Strip> strips, const Body& body) {
    for (const Strip& strip : strips) body(strip);
}

/// Calls `body(strip)` on all threads.
template <class Body>
void each_strip(std::span<const Strip> strips, const Body& body) {
    parallel_blocks(strips.size(), strip_grain, [&](std::size_t begin, std::size_t end) {
        take_strips(strips.subspan(begin, end - begin), body);
    });
}

/// Likewise, and sums the lanes that it returns.
template <class Body>
double sum_strips(std::span<const Strip> strips, const Body& body) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Floats total(0);
        take_strips(strips.subspan(begin, end - begin), [&](const Strip& strip) { total += body(strip); });
        return double{sum(total)};
    };
    return parallel_reduce(strips.size(), strip_grain, 0.0, of_block, std::plus());
}

template <class Body>
SIM_INLINE void each_axis(const Body& body) {
    body(0);
    body(1);
    body(2);
}

/// Where eight particles are among the samples of one field.
class Trilinear {
public:
    struct Sample {
        Floats value;
        Vector3<Floats> gradient;  ///< for each cell
    };

    /// `place` is in cells, within the grid. The samples lie on the faces across an axis, or else at the
    /// centres.
    Trilinear(const CellGrid& grid, const Vector3<Floats>& place, int across = -1)
        : row_(grid.strides().y), plane_(grid.strides().z) {
        Ints first(grid.index({}));
        each_axis([&](int axis) {
            const Floats along = axis == across ? place[axis] : place[axis] - Floats(0.5),
                         whole = floor(along);
            fraction_[axis] = along - whole;
            first += to_ints(whole) * Ints(grid.strides()[axis]);
        });
        first.store(first_);
    }

    Floats value(const Field& field) const { return sample(field).value; }

    Sample sample(const Field& field) const {
        Floats on_edge[4], along_x[4];
#pragma GCC unroll 4
        for (int edge = 0; edge < 4; ++edge) {
            const float* const start = field.data() + offset_of(edge);
            const auto ends = load_rows([&](std::size_t lane) { return start + first_[lane]; });
            along_x[edge] = ends[1] - ends[0];
            on_edge[edge] = ends[0] + along_x[edge] * fraction_.x;
        }
        const Floats near = mix(on_edge[0], on_edge[1], fraction_.y),
                     far = mix(on_edge[2], on_edge[3], fraction_.y);
        return {mix(near, far, fraction_.z),
                {mix(mix(along_x[0], along_x[1], fraction_.y), mix(along_x[2], along_x[3], fraction_.y),
                     fraction_.z),
                 mix(on_edge[1] - on_edge[0], on_edge[3] - on_edge[2], fraction_.z), far - near}};
    }

    /// Adds each particle's `mass`, by its weights.
    void scatter(const Floats& mass, Field& field) const {
#pragma GCC unroll 4
        for (int edge = 0; edge < 4; ++edge) {
            const Floats weight = weight_of(edge) * mass, of_high = weight * fraction_.x;
            float low[lane_count], high[lane_count];
            (weight - of_high).store(low);
            of_high.store(high);
            float* const start = field.data() + offset_of(edge);
#pragma GCC unroll 8
            for (std::size_t lane = 0; lane < lane_count; ++lane) {
                start[first_[lane]] += low[lane];
                start[first_[lane] + 1] += high[lane];
            }
        }
    }

    /// Adds pairs of that, and of that times the value which the particle's gradient gives at the sample.
    void scatter(const Floats& mass, const Sample& sample, FieldOf<Vec2f>& sums) const {
        const Floats at_first = sample.value - dot(sample.gradient, fraction_);
        const hn::Full128<float> quad;
        float rows[lane_count][4][4];
#pragma GCC unroll 4
        for (int edge = 0; edge < 4; ++edge) {
            const Floats weight = weight_of(edge) * mass, high = weight * fraction_.x, low = weight - high;
            Floats value = at_first;
            if (edge % 2 == 1) value += sample.gradient.y;
            if (edge / 2 == 1) value += sample.gradient.z;
            store_rows({low, low * value, high, high * (value + sample.gradient.x)},
                       [&](std::size_t lane) { return rows[lane][edge]; });
        }
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
#pragma GCC unroll 4
            for (int edge = 0; edge < 4; ++edge) {
                float* const pair = &sums[first_[lane] + offset_of(edge)].x;
                hn::StoreU(hn::Add(hn::LoadU(quad, pair), hn::LoadU(quad, rows[lane][edge])), quad, pair);
            }
        }
    }

private:
    // The eight samples around a particle are the ends of four edges along x.
    int offset_of(int edge) const { return edge % 2 * row_ + edge / 2 * plane_; }
    Floats weight_of(int edge) const {
        return (edge % 2 == 1 ? fraction_.y : Floats(1) - fraction_.y) *
               (edge / 2 == 1 ? fraction_.z : Floats(1) - fraction_.z);
    }

    int row_, plane_;
    std::int32_t first_[lane_count];
    Vector3<Floats> fraction_;
};

}  // namespace sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
