#include "kernels/cloth/membrane.hpp"

#define HWY_TARGET_INCLUDE "kernels/cloth/membrane_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::cloth::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

using Vectors = Vector3<Floats>;

inline float* numbers_of(Shift* row) { return reinterpret_cast<float*>(row); }

inline Vectors load_three(const TriangleBatch::Lane<float>* lanes) {
    return {Floats::load(lanes[0].data()), Floats::load(lanes[1].data()), Floats::load(lanes[2].data())};
}

/// One corner of each triangle of a batch.
struct Corners {
    Vectors shift;
    Floats inverse_mass;

    static Corners load(const TriangleBatch::Lane<std::uint32_t>& particles, Shift* shifts) {
        const auto [x, y, z, w] =
            load_rows([&](std::size_t lane) { return numbers_of(shifts + particles[lane]); });
        return {{x, y, z}, w};
    }

    void store(const Vectors& impulse, const TriangleBatch::Lane<std::uint32_t>& particles,
               Shift* shifts) const {
        const Vectors moved = shift + impulse * inverse_mass;
        store_rows({moved.x, moved.y, moved.z, inverse_mass},
                   [&](std::size_t lane) { return numbers_of(shifts + particles[lane]); });
    }
};

/// A batch on its way through the three stages.
struct Work {
    Corners a, b, c;
    Matrix3<Floats> sides;  ///< and then the impulses along them
};

SIM_VECTOR_ENTRY void solve_membrane(std::span<const TriangleBatch> batches, Shift* shifts) {
    // One batch is a chain too long for the processor to overlap with the next, so a few go through each
    // stage together.
    constexpr std::size_t together = 8;
    Work works[together];
    for (std::size_t first = 0; first < batches.size(); first += together) {
        const auto group = batches.subspan(first, min(together, batches.size() - first));
        for (std::size_t i = 0; i < group.size(); ++i) {
            Work& work = works[i];
            work.a = Corners::load(group[i].particles[0], shifts);
            work.b = Corners::load(group[i].particles[1], shifts);
            work.c = Corners::load(group[i].particles[2], shifts);
            work.sides.x = load_three(&group[i].first_sides[0]) + (work.b.shift - work.a.shift);
            work.sides.y = load_three(&group[i].first_sides[3]) + (work.c.shift - work.b.shift);
            work.sides.z = -(work.sides.x + work.sides.y);
        }
        for (std::size_t i = 0; i < group.size(); ++i) {
            Work& work = works[i];
            work.sides = side_impulses<Floats>(
                work.sides, {work.a.inverse_mass, work.b.inverse_mass, work.c.inverse_mass},
                load_three(&group[i].rest_length[0]),
                {load_three(&group[i].compliance[0]), load_three(&group[i].compliance[3])});
        }
        for (std::size_t i = 0; i < group.size(); ++i) {
            const Work& work = works[i];
            work.a.store(work.sides.x - work.sides.z, group[i].particles[0], shifts);
            work.b.store(work.sides.y - work.sides.x, group[i].particles[1], shifts);
            work.c.store(work.sides.z - work.sides.y, group[i].particles[2], shifts);
        }
    }
}

SIM_VECTOR_ENTRY void move_freely(Momentum& momentum, Shift* shifts, std::size_t begin, std::size_t end) {
    const Floats loss(momentum.loss);
    float* const strides = numbers_of(momentum.stride.data());
    float* const predictions = numbers_of(momentum.predicted.data());
    const float* const pushes = numbers_of(momentum.push.data());
    for (std::size_t i = 4 * begin; i < 4 * end; i += lane_count) {
        const Floats shift = Floats::load(numbers_of(shifts) + i);
        Floats stride = Floats::load(strides + i);
        // The small terms are summed first, or a fast particle would round its acceleration away.
        const Floats correction = shift - Floats::load(predictions + i);
        stride += (correction + Floats::load(pushes + i)) - (stride + correction) * loss;
        const Floats predicted = shift + stride;
        stride.store(strides + i);
        predicted.store(predictions + i);
        predicted.store(numbers_of(shifts) + i);
    }
}

}  // namespace sim::cloth::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::cloth {

void solve_membrane(std::span<const TriangleBatch> batches, Shift* shifts) {
    SIM_ON_VECTOR_PATH(solve_membrane)(batches, shifts);
}

void move_freely(Momentum& momentum, Shift* shifts, std::size_t begin, std::size_t end) {
    SIM_ON_VECTOR_PATH(move_freely)(momentum, shifts, begin, end);
}

}  // namespace sim::cloth
#endif
