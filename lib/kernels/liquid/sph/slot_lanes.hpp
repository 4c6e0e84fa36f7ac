// Reading neighbours in vector lanes. Included after kernels/parallel/each_vector_path.hpp.
#if defined(SIM_SPH_SLOT_LANES_HPP) == defined(HWY_TARGET_TOGGLE)  // once for each vector path
#ifdef SIM_SPH_SLOT_LANES_HPP
#undef SIM_SPH_SLOT_LANES_HPP
#else
#define SIM_SPH_SLOT_LANES_HPP
#endif

#include "kernels/liquid/sph/neighbors.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::liquid::sph::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

using Vectors = Vector3<Floats>;

struct RowLanes {
    Vectors value;
    Floats spare;
};

inline Vectors zero_vectors() { return {Floats(0), Floats(0), Floats(0)}; }

inline RowLanes batch_of(const Rows& field, std::size_t first) {
    const auto columns = load_rows([&](std::size_t lane) { return &field[first + lane].value.x; });
    return {{columns[0], columns[1], columns[2]}, columns[3]};
}

inline RowLanes rows_at(const VectorRow* field, const Slot& slot) {
    const auto columns = load_rows(
        [&](std::size_t lane) { return &field[static_cast<std::uint32_t>(slot.points[lane])].value.x; });
    return {{columns[0], columns[1], columns[2]}, columns[3]};
}

inline void store_batch(const RowLanes& rows, Rows& field, std::size_t first) {
    store_rows({rows.value.x, rows.value.y, rows.value.z, rows.spare},
               [&](std::size_t lane) { return &field[first + lane].value.x; });
}

inline Floats scalars_at(const float* field, const Slot& slot) {
    using T = float;
    const Ints points = Ints::load(slot.points.data());
    SIM_EACH_REGISTER(Floats, hn::GatherIndex(Floats::Tag(), field, points.part[i]));
}

inline Floats widened(const Lane<std::int16_t>& numbers) {
    using T = float;
    const hn::Rebind<std::int16_t, Floats::Tag> narrow;
    SIM_EACH_REGISTER(
        Floats, hn::ConvertTo(
                    Floats::Tag(),
                    hn::PromoteTo(Ints::Tag(), hn::LoadU(narrow, numbers.data() + i * Registers<T>::width))));
}

/// Rounds to the nearest, so that opposite numbers stay opposite.
inline void store_narrowed(const Floats& numbers, Lane<std::int16_t>& to) {
    const hn::Rebind<std::int16_t, Floats::Tag> narrow;
    for (std::size_t i = 0; i < Registers<float>::count; ++i)
        hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(numbers.part[i])), narrow,
                   to.data() + i * Registers<float>::width);
}

/// In `gradient_unit`s.
inline Vectors gradient_of(const Slot& slot) {
    return {widened(slot.gradient[0]), widened(slot.gradient[1]), widened(slot.gradient[2])};
}

inline std::span<const Slot> slots_of(const Neighbors& neighbors, std::size_t first) {
    const Block& block = neighbors.blocks[first / block_size];
    const std::size_t batch = first % block_size / lane_count;
    return {block.slots.data() + block.starts[batch], block.slots.data() + block.starts[batch + 1]};
}

}  // namespace sim::liquid::sph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
