#include "kernels/deform/ffd.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::deform {
namespace {

class FreeForm final : public Deformer {
public:
    explicit FreeForm(const Ffd& settings) : settings_(settings) {
        for (std::size_t move = 0; move < settings.moves.size(); ++move)
            moved_.push_back(
                points_of(settings.moves[move], settings.resolution, "moves." + std::to_string(move)));
    }

    void apply(double time, std::span<Vec3> vertices) override {
        const LatticeSize& size = settings_.resolution;
        offsets_.assign(size[0] * size[1] * size[2], {});
        for (std::size_t move = 0; move < moved_.size(); ++move) {
            const Vec3 offset = settings_.moves[move].offset.at(time);
            for (const std::uint32_t point : moved_[move]) offsets_[point] += offset;
        }
        parallel_blocks(vertices.size(), vertex_grain, [&](std::size_t begin, std::size_t end) {
            add_offsets({*settings_.min, *settings_.max}, {offsets_.data(), size, size},
                        vertices.subspan(begin, end - begin));
        });
    }

private:
    Ffd settings_;
    std::vector<std::vector<std::uint32_t>> moved_;  ///< the points of each move
    std::vector<Vec3> offsets_;
};

}  // namespace

std::vector<std::uint32_t> points_of(const LatticeMove& move, const LatticeSize& size,
                                     const std::string& key) {
    LatticeSize first{}, end = size;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!move.index[axis]) continue;
        first[axis] = *move.index[axis];
        end[axis] = first[axis] + 1;
        if (first[axis] < size[axis]) continue;
        throw InvalidSetting(
            key + ".index." + std::to_string(axis),
            "the lattice's points along this axis are 0 to " + std::to_string(size[axis] - 1));
    }
    std::vector<std::uint32_t> points;
    for (std::uint32_t k = first[2]; k < end[2]; ++k) {
        for (std::uint32_t j = first[1]; j < end[1]; ++j) {
            for (std::uint32_t i = first[0]; i < end[0]; ++i)
                points.push_back((k * size[1] + j) * size[0] + i);
        }
    }
    return points;
}

std::unique_ptr<Deformer> bind(Ffd& settings, const Binding& binding) {
    const Bounds whole = bounds_of(binding.mesh.vertices);
    const Bounds box{settings.min.value_or(whole.low), settings.max.value_or(whole.high)};
    for (int axis = 0; axis < 3; ++axis) {
        if (box.low[axis] < box.high[axis]) continue;
        throw InvalidSetting("max", std::string("must be above `min` in ") + "xyz"[axis] +
                                        (settings.max ? "" : "; a flat mesh needs both given"));
    }
    settings.min = box.low;
    settings.max = box.high;
    const Vec3 slack = box.size() * lattice_tolerance;
    const Bounds padded{box.low - slack, box.high + slack};
    report_coverage(
        std::ranges::count_if(binding.mesh.vertices, [&](const Vec3& at) { return padded.contains(at); }),
        binding);
    return std::make_unique<FreeForm>(settings);
}

}  // namespace sim::deform
