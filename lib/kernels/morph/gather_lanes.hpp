// Looking up eight places in a picture or a lattice at once. Included after kernels/parallel/lanes.hpp.
#if defined(SIM_GATHER_LANES_HPP) == defined(HWY_TARGET_TOGGLE)  // once for each vector path
#ifdef SIM_GATHER_LANES_HPP
#undef SIM_GATHER_LANES_HPP
#else
#define SIM_GATHER_LANES_HPP
#endif

#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::morph::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// Toward zero.
inline Ints truncated(const Floats& a) {
    using T = std::int32_t;
    SIM_EACH_REGISTER(Ints, hn::ConvertTo(Ints::Tag(), a.part[i]));
}

inline Floats as_floats(const Ints& a) {
    using T = float;
    SIM_EACH_REGISTER(Floats, hn::ConvertTo(Floats::Tag(), a.part[i]));
}

template <class T>
inline Lanes<T> gathered(const T* values, const Ints& indices) {
    SIM_EACH_REGISTER(Lanes<T>, hn::GatherIndex(typename Lanes<T>::Tag(), values, indices.part[i]));
}

}  // namespace sim::morph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
