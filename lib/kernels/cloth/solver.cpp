#include "kernels/cloth/solver.hpp"

#include <algorithm>

namespace sim::cloth {

double governing_value(const Model& model, std::span<const double> of_element) {
    std::vector<std::uint32_t> order(of_element.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t index) { return of_element[index]; });
    const double largest = of_element[order.front()];
    double area = 0;
    for (const std::uint32_t index : order) {
        area += model.elements[index].area();
        if (area >= 0.1 * model.area) return min(largest, 1.5 * of_element[index]);
    }
    return largest;
}

std::unique_ptr<Solver> make_solver(Settings& settings, const Model& model, double step_duration,
                                    std::vector<std::string>& notices) {
    return std::visit(
        [&](auto& solver) { return make_solver(solver, settings, model, step_duration, notices); },
        settings.solver);
}

}  // namespace sim::cloth
