#include "kernels/rods/hair/hair_sweeps.hpp"

#include <bit>

#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::rods {
namespace {

constexpr std::uint32_t hair_blocks = 8;
/// Fewer contacts than this are done before a second thread could help.
constexpr std::size_t touch_grain = 4096;
/// The share of an overlap that an interval undoes. More would set strands ringing that yield little.
constexpr float hair_recovery = 0.2F;
/// A contact that moves less than this share of a node is between two roots, and would take a wild lever.
constexpr float least_mobility = 0.02F;

}  // namespace

void HairSweeps::for_each_task(FunctionRef<void(std::size_t)> work) const {
    for (std::size_t apart = 0; apart < hair_blocks; ++apart)
        parallel_for(hair_blocks, keys_.size() < touch_grain ? hair_blocks : 1,
                     [&](std::size_t block) { work(apart * hair_blocks + block); });
}

void HairSweeps::fill_task(std::size_t task, std::span<const HairTouch> touches,
                           std::span<const HairBody> bodies) {
    std::vector<HairBatch>& batches = batches_[task];
    batches.clear();
    // By colour. A contact for which none is left has a batch to itself.
    std::array<std::uint32_t, 65> open;
    open.fill(no_index);
    for (const std::uint32_t index : by_task_[task]) {
        const HairTouch& touch = touches[index];
        const auto [own, other] = touch.nodes;
        const float inverse = masses_[own].inverse * square(1 - touch.along.x) +
                              masses_[own + 1].inverse * square(touch.along.x) +
                              masses_[other].inverse * square(1 - touch.along.y) +
                              masses_[other + 1].inverse * square(touch.along.y);
        if (inverse < least_mobility * min(masses_[own + 1].inverse, masses_[other + 1].inverse)) continue;
        const int color =
            std::countr_one(colors_[own] | colors_[own + 1] | colors_[other] | colors_[other + 1]);
        for (const std::uint32_t node : {own, own + 1, other, other + 1})
            colors_[node] |= color < 64 ? std::uint64_t{1} << color : 0;
        if (open[color] == no_index) {
            open[color] = static_cast<std::uint32_t>(batches.size());
            HairBatch& added = batches.emplace_back();
            for (std::size_t side = 0; side < 2; ++side) added.nodes[side].fill(touch.nodes[side]);
        }
        HairBatch& batch = batches[open[color]];
        const std::uint32_t lane = batch.count++;
        if (batch.count == lane_count || color == 64) open[color] = no_index;
        for (int side = 0; side < 2; ++side) {
            batch.nodes[side][lane] = touch.nodes[side];
            batch.along[side][lane] = touch.along[side];
        }
        batch.normal.set(lane, touch.normal);
        batch.impulse.set(lane, touch.force * seconds_);
        batch.closing[lane] = (touch.gap < 0 ? hair_recovery : closing_share) * touch.gap / seconds_;
        batch.mass[lane] = 1 / inverse;
        batch.friction[lane] = bodies[own].root_of_friction * bodies[other].root_of_friction;
        batch.touches[lane] = index;
    }
    for (const HairBatch& batch : batches) {
        for (const Lane<std::uint32_t>& nodes : batch.nodes) {
            for (const std::uint32_t node : nodes) colors_[node] = colors_[node + 1] = 0;
        }
    }
}

// A contact goes with the blocks of its strands' roots.
void HairSweeps::assign(std::span<const HairTouch> touches, std::span<HairMass> masses,
                        std::span<const HairBody> bodies, float seconds) {
    masses_ = masses;
    seconds_ = seconds;
    const double per_node = hair_blocks / static_cast<double>(masses.size());
    const auto block_of = [&](std::uint32_t node) {
        return static_cast<std::uint32_t>(bodies[node].strand_start * per_node);
    };
    keys_.resize(touches.size());
    parallel_for(touches.size(), touch_grain, [&](std::size_t index) {
        const std::uint32_t one = block_of(touches[index].nodes[0]),
                            other = block_of(touches[index].nodes[1]);
        keys_[index] = (one ^ other) * hair_blocks + one;
    });
    batches_.resize(std::size_t{hair_blocks} * hair_blocks);
    by_task_.sort(keys_, batches_.size());
    colors_.resize(masses.size());
    for_each_task([&](std::size_t task) { fill_task(task, touches, bodies); });
}

void HairSweeps::sweep(bool is_first) {
    for_each_task([&](std::size_t task) { sweep_hair(batches_[task], is_first, masses_.data()); });
}

void HairSweeps::give_forces(std::span<HairTouch> touches) const {
    for_each_task([&](std::size_t task) {
        for (const HairBatch& batch : batches_[task]) {
            for (std::size_t lane = 0; lane < batch.count; ++lane)
                touches[batch.touches[lane]].force = batch.impulse.get(lane) * (1 / seconds_);
        }
    });
}

}  // namespace sim::rods
