#include "kernels/rods/stepping/chain.hpp"

#include "kernels/math/random.hpp"
#include "kernels/rods/rod.hpp"
#include "support/one_result.hpp"

namespace sim::rods {
namespace {

constexpr std::uint32_t chain_nodes = 9;

/// A crooked strand of its own material, whose nodes fly apart.
void set_random_strand(Chain& chain, std::uint32_t first, Random random) {
    Rod rod({.segments = chain_nodes - 1, .material = {.youngs_modulus = random.uniform(1e6, 1e8)}}, 0);
    std::vector<Vec3> nodes{random.in_unit_ball()};
    while (nodes.size() < chain_nodes)
        nodes.push_back(nodes.back() + Vec3{0.05, 0, 0} + random.in_unit_ball() * 0.02);
    rod.lay(nodes);
    for (std::uint32_t node = 0; node < chain_nodes; ++node) {
        const RestNode& rest = rod.rest()[node];
        const bool is_last = node + 1 == chain_nodes;
        const double over_span = node > 0 && !is_last ? 1 / rest.span : 0;
        chain.set(first + node, NodeState<double>{{nodes[node]},
                                                  {random.in_unit_ball(), is_last ? 0 : random.normal()},
                                                  rod.sections()[node].frame});
        chain.set(first + node,
                  NodeMaterial<double>{rest.turn, rest.length, is_last ? 0 : rod.stretching() / rest.length,
                                       sqrt(rod.twisting() * over_span), sqrt(rod.bending() * over_span),
                                       rod.mass()[node], rod.inertia(node)});
        chain.set(first + node, NodeLoad<double>{{0, -9.81, 0}});
    }
}

/// Takes substeps with both rules, and returns the bits of every node's state.
auto states_after_substeps(Chain& chain) {
    for (int substep = 0; substep < 3; ++substep) {
        chain.begin_substep();
        for (const Stage stage : substep == 1 ? std::vector{Stage::backward_euler}
                                              : std::vector{Stage::trapezoid, Stage::backward_difference}) {
            chain.begin_stage(stage, 3e-4);
            for (int count = 0; count < 6; ++count) {
                chain.linearize(0);
                chain.solve_band();
                if (count == 5) CHECK(chain.measure_step().move < 1e-9);
                chain.take_step(1);
            }
            chain.end_stage();
        }
    }
    using Numbers = std::array<double, sizeof(NodeState<double>) / sizeof(double)>;
    std::vector<Numbers> states;
    for (std::uint32_t node = 0; node < chain.node_count(); ++node)
        states.push_back(std::bit_cast<Numbers>(chain.state(node)));
    return states;
}

}  // namespace

TEST_CASE("strands step to the same numbers side by side in lanes, one after another, and each alone") {
    const Random random(GENERATE(1, 2, 3));
    const auto together = [&](std::size_t lanes) {
        Chain chain;
        chain.resize(lanes, chain_nodes * lane_count / lanes);
        for (std::uint32_t strand = 0; strand < lane_count; ++strand)
            set_random_strand(chain, strand * chain_nodes, random.branch(strand));
        return states_after_substeps(chain);
    };
    const auto wide = together(lane_count);
    CHECK((together(1) == wide));
    for (std::uint32_t strand = 0; strand < lane_count; ++strand) {
        Chain alone;
        alone.resize(1, chain_nodes);
        set_random_strand(alone, 0, random.branch(strand));
        CHECK(std::ranges::equal(states_after_substeps(alone),
                                 std::span(wide).subspan(strand * chain_nodes, chain_nodes)));
    }
    test::check_one_result([&] { return together(lane_count); });
}

}  // namespace sim::rods
