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
    const Bounds roomy{box.low - slack, box.high + slack};
    report_coverage(
        std::ranges::count_if(binding.mesh.vertices, [&](const Vec3& at) { return roomy.contains(at); }),
        binding);
    return std::make_unique<FreeForm>(settings);
}

}  // namespace sim::deform
