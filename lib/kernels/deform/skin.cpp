#include "kernels/deform/skin.hpp"

#include <algorithm>

#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::deform {
namespace {

class Skinner final : public Deformer {
public:
    Skinner(const Skin& settings, const SkinWeights& weights)
        : method_(settings.method), poses_(*settings.poses) {
        for (const Pose& rest : settings.skeleton->place(settings.skeleton->rest()))
            unbind_.push_back(inverse(rest));
        for (const std::vector<Influence>& own : weights) {
            const auto first = influences_.insert(influences_.end(), own.begin(), own.end());
            std::iter_swap(first, std::ranges::max_element(first, influences_.end(), {}, &Influence::weight));
            starts_.push_back(influences_.size());
        }
    }

    void apply(double /*time*/, std::span<Vec3> vertices) override {
        method_ == Skin::Method::linear ? blend_matrices(vertices) : blend_dual_quaternions(vertices);
    }

private:
    /// The heaviest comes first.
    std::span<const Influence> influences_of(std::size_t vertex) const {
        return std::span(influences_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
    }

    void blend_matrices(std::span<Vec3> vertices) const {
        std::vector<std::pair<Mat3, Vec3>> motions;
        for (std::size_t joint = 0; joint < unbind_.size(); ++joint) {
            const Pose motion = poses_[joint] * unbind_[joint];
            motions.emplace_back(to_matrix(motion.rotation), motion.position);
        }
        parallel_for(vertices.size(), vertex_grain, [&](std::size_t vertex) {
            const Vec3 rest = vertices[vertex];
            Vec3 sum;
            for (const auto& [joint, weight] : influences_of(vertex))
                sum += (motions[joint].first * rest + motions[joint].second) * weight;
            vertices[vertex] = sum;
        });
    }

    void blend_dual_quaternions(std::span<Vec3> vertices) const {
        struct Dual {
            Quat real, dual;
        };
        std::vector<Dual> motions;
        for (std::size_t joint = 0; joint < unbind_.size(); ++joint) {
            const Pose motion = poses_[joint] * unbind_[joint];
            motions.push_back({motion.rotation, Quat{0, motion.position / 2} * motion.rotation});
        }
        parallel_for(vertices.size(), vertex_grain, [&](std::size_t vertex) {
            const std::span<const Influence> own = influences_of(vertex);
            const Quat& heaviest = motions[own.front().joint].real;
            Quat real{0}, dual{0};
            for (const auto& [joint, weight] : own) {
                // Of a motion's two signs, that which makes the blend go the short way.
                const double share = std::copysign(weight, dot(motions[joint].real, heaviest));
                real = real + motions[joint].real * share;
                dual = dual + motions[joint].dual * share;
            }
            // Normalising divides both the turn and the shift by the squared length, so it needs no root.
            const Vec3 rest = vertices[vertex];
            const Vec3 change = cross(real.v, cross(real.v, rest) + rest * real.w) + (dual * inverse(real)).v;
            vertices[vertex] = rest + change * (2 / dot(real, real));
        });
    }

    Skin::Method method_;
    const std::vector<Pose>& poses_;
    std::vector<Pose> unbind_;  ///< from the mesh's axes to each joint's at rest
    std::vector<std::size_t> starts_{0};
    std::vector<Influence> influences_;
};

/// A clip in other units, or a mesh that was modelled somewhere else, would be torn apart without a word.
void report_misfit(const skeleton::Skeleton& skeleton, const Binding& binding) {
    constexpr double widest_ratio = 10;
    const std::vector<Pose> rest = skeleton.place(skeleton.rest());
    const Bounds mesh = bounds_of(binding.mesh.vertices);
    Bounds bones;
    for (const Pose& joint : rest) bones.add(joint.position);
    for (const skeleton::Bone& bone : skeleton.bones()) bones.add(skeleton.end_of(bone, rest));
    const double size = length(mesh.size()), ratio = length(bones.size()) / size;
    if (ratio > widest_ratio || (ratio > 0 && ratio < 1 / widest_ratio)) {
        binding.notices.push_back(std::string("the skeleton is over ten times ") +
                                  (ratio > 1 ? "larger" : "smaller") +
                                  " than the mesh; check the `scale` of both");
    } else if (!mesh.grown(size / widest_ratio).overlaps(bones)) {
        binding.notices.emplace_back(
            "the skeleton's rest pose, which the skin binds to, lies outside the mesh");
    }
}

}  // namespace

std::unique_ptr<Deformer> bind(const Skin& settings, const Binding& binding) {
    report_misfit(*settings.skeleton, binding);
    if (settings.weights) return std::make_unique<Skinner>(settings, *settings.weights);
    return std::make_unique<Skinner>(settings,
                                     heat_weights(binding.mesh, *settings.skeleton, settings.max_influences));
}

}  // namespace sim::deform
