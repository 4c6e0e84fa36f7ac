// Keeping some of eight lanes, without a branch. A set of lanes is a number as bits_of gives it.
#if defined(SIM_LANE_SETS_HPP) == defined(HWY_TARGET_TOGGLE)  // once for each vector path
#ifdef SIM_LANE_SETS_HPP
#undef SIM_LANE_SETS_HPP
#else
#define SIM_LANE_SETS_HPP
#endif

#include <bit>

#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::HWY_NAMESPACE {

/// The set of the first `count` lanes, or of all if that is more than eight.
inline unsigned first_lanes(std::size_t count) { return (1U << sim::min(count, lane_count)) - 1; }

/// For each set of lanes, their numbers in rising order.
inline constexpr auto lanes_in_set = [] {
    std::array<std::array<std::uint16_t, lane_count>, 1U << lane_count> table{};
    for (unsigned set = 0; set < table.size(); ++set) {
        for (std::uint16_t lane = 0, size = 0; lane < lane_count; ++lane) {
            if ((set >> lane & 1) != 0) table[set][size++] = lane;
        }
    }
    return table;
}();

// The next two store side by side and return the end of that. They may overwrite eight places in any case.

/// Stores `first` plus the number of each lane in the set.
inline std::uint16_t* store_numbers(unsigned set, std::size_t first, std::uint16_t* to) {
    const hn::Full128<std::uint16_t> tag;
    const auto firsts = hn::Set(tag, static_cast<std::uint16_t>(first));
    hn::StoreU(hn::Add(firsts, hn::LoadU(tag, lanes_in_set[set].data())), tag, to);
    return to + std::popcount(set);
}

/// Stores the lanes in the set. Highway 1.0's own CompressStore copies its table at every call.
template <class T>
requires(sizeof(T) == 4) inline T* store_lanes(unsigned set, const Lanes<T>& a, T* to) {
    const typename Registers<T>::Tag tag;
    const hn::Rebind<std::uint16_t, Ints::Tag> narrow;
    constexpr std::size_t width = Registers<T>::width;
#pragma GCC unroll 2
    for (std::size_t i = 0; i < Registers<T>::count; ++i) {
        const unsigned part = set >> (i * width) & first_lanes(width);
        const auto lanes = hn::PromoteTo(Ints::Tag(), hn::LoadU(narrow, lanes_in_set[part].data()));
        hn::StoreU(hn::TableLookupLanes(a.part[i], hn::IndicesFromVec(tag, lanes)), tag, to);
        to += std::popcount(part);
    }
    return to;
}

}  // namespace sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
