#include "kernels/liquid/sph/kernel.hpp"

#include "kernels/fields/cell_grid.hpp"

namespace sim::liquid::sph {
namespace {

template <class Term>
double lattice_sum(const Term& term, int lowest_layer = -static_cast<int>(support)) {
    constexpr int most = static_cast<int>(support);
    double sum = 0;
    for_each_between({-most, -most, lowest_layer}, {most, most, most},
                     [&](const NodeIndex& at) { sum += term(length(at.as<double>())); });
    return sum;
}

KernelScales find_scales() {
    const double height = 1 / lattice_sum([](double r) { return kernel_height(r); });
    const double slope = 3 / lattice_sum([](double r) { return kernel_slope(r) * r * r; });
    // Over all directions, x² y² averages r⁴ / 15, and the force is half the second moment.
    const double dashpot = 30 / lattice_sum([](double r) { return dashpot_weight(r * r) * square(r * r); });
    return {static_cast<float>(height),
            static_cast<float>(slope),
            static_cast<float>(dashpot),
            static_cast<float>(lattice_sum([&](double r) { return square(slope * kernel_slope(r) * r); })),
            static_cast<float>(
                lattice_sum([&](double r) { return dashpot * dashpot_weight(r * r) * r * r / 3; })),
            static_cast<float>(height * lattice_sum([](double r) { return kernel_height(r); }, 1))};
}

}  // namespace

const KernelScales& kernel_scales() {
    static const KernelScales scales = find_scales();
    return scales;
}

}  // namespace sim::liquid::sph
