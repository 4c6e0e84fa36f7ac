#include "kernels/deform/skin.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/deform/surface.hpp"
#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/search/bvh.hpp"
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
            assert(!own.empty());
            const auto first = influences_.insert(influences_.end(), own.begin(), own.end());
            std::iter_swap(first, std::ranges::max_element(first, influences_.end(), {}, &Influence::weight));
            starts_.push_back(influences_.size());
        }
    }

    void apply(double /*time*/, std::span<Vec3> vertices) override {
        assert(vertices.size() + 1 == starts_.size() && poses_.size() == unbind_.size());
        method_ == Skin::Method::linear ? blend_matrices(vertices) : blend_dual_quaternions(vertices);
    }

private:
    /// The heaviest comes first.
    std::span<const Influence> influences_of(std::size_t vertex) const {
        return std::span(influences_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
    }

    /// x′ = Σ wⱼ Mⱼ x, where Mⱼ takes joint j from rest to its pose. A mean of rotations is no rotation, so
    /// girth is lost.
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

    /// A motion is the dual quaternion q + ε ½ t q. A weighted sum of those, once normalised, is again a
    /// rigid motion: it turns by the real part r and shifts by 2 d r̄ / ‖r‖², for the dual part d.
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
                // A motion has two signs, and the one nearer the heaviest makes the blend go the short way.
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

/// A bond's matrix B puts a vertex a little off its place at rest: by e = B bound − rest. Linear skinning is
/// then x′ = Σ w M (x + e), which is the plain blend plus Σ w R e, for the rotation R of each joint. Dual
/// quaternions blend only rigid motions, so they take x + Σ w e.
class BindPoseSkinner final : public Deformer {
public:
    explicit BindPoseSkinner(const Skin& settings)
        : pose_(*settings.bind_pose),
          poses_(*settings.poses),
          is_linear_(settings.method == Skin::Method::linear),
          rigid_(settings, weights_by_joint(pose_)) {}

    void apply(double time, std::span<Vec3> vertices) override {
        if (is_linear_) rigid_.apply(time, vertices);
        const std::vector<Affine> matrices = pose_.matrices(time);
        parallel_for(vertices.size(), vertex_grain, [&](std::size_t vertex) {
            for (const auto& [bond, weight] : pose_.weights[vertex]) {
                const Vec3 shift = (matrices[bond](pose_.bound[vertex]) - pose_.rest[vertex]) * weight;
                vertices[vertex] += is_linear_ ? rotate(poses_[pose_.joints[bond]].rotation, shift) : shift;
            }
        });
        if (!is_linear_) rigid_.apply(time, vertices);
    }

private:
    static SkinWeights weights_by_joint(const BindPose& pose) {
        SkinWeights weights = pose.weights;
        for (std::vector<Influence>& own : weights) {
            for (Influence& influence : own) influence.joint = pose.joints[influence.joint];
        }
        return weights;
    }

    BindPose pose_;
    const std::vector<Pose>& poses_;
    bool is_linear_;
    Skinner rigid_;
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

/// A bone behind another part of the surface gives this share of its heat: too little to matter beside one in
/// sight, but enough for a piece that sees none.
constexpr double hidden_share = 0.01;
/// Bones whose distances differ by less than this share are equally near, as two are round their joint.
constexpr double tie_share = 1e-6;
/// A lighter influence moves no vertex visibly, and is dropped.
constexpr double least_weight = 1e-4;

struct HeatSource {
    std::uint32_t joint;
    Vec3 from, to;

    Vec3 nearest(const Vec3& point) const { return mix(from, to, closest_on_segment(point, from, to)); }
};

std::vector<HeatSource> heat_sources(const skeleton::Skeleton& skeleton) {
    const std::vector<Pose> rest = skeleton.place(skeleton.rest());
    std::vector<HeatSource> sources;
    std::vector<bool> is_last(skeleton.size(), true);
    for (const skeleton::Bone& bone : skeleton.bones()) {
        const Vec3 from = rest[bone.joint].position, to = skeleton.end_of(bone, rest);
        if (from != to) sources.push_back({bone.joint, from, to});
        if (from != to || bone.child) is_last[bone.joint] = false;
    }
    // A last joint without a tip has a stub, and so takes what lies beyond it.
    const double stub = skeleton.mean_bone_length() / 100;
    for (std::uint32_t joint = 0; joint < skeleton.size(); ++joint) {
        const Vec3& place = rest[joint].position;
        if (is_last[joint]) sources.push_back({joint, place, place + skeleton.direction_of(joint) * stub});
    }
    return sources;
}

class Sight {
public:
    explicit Sight(const WeldedSurface& surface) : surface_(surface) {
        std::vector<Bounds> bounds(surface.triangles.size());
        for (std::size_t triangle = 0; triangle < bounds.size(); ++triangle) {
            for (const std::uint32_t node : surface.triangles[triangle])
                bounds[triangle].add(surface.places[node]);
        }
        tree_ = Bvh(bounds);
    }

    bool is_clear(const Vec3& from, const Vec3& to) const {
        constexpr double margin = 1e-6;  // either end may lie on the surface
        const Vec3 way = to - from;
        const auto is_near = [&](const Bounds& box) {
            const Vec3 middle = box.center();
            return squared_length(from + way * closest_on_segment(middle, from, to) - middle) <=
                   squared_length(box.size()) / 4;
        };
        bool is_hidden = false;
        tree_.traverse(is_near, [&](std::uint32_t triangle) {
            const auto [a, b, c] = surface_.triangles[triangle];
            const auto crossing = segment_crosses_triangle(from, to, surface_.places[a], surface_.places[b],
                                                           surface_.places[c]);
            is_hidden =
                is_hidden || (crossing && crossing->fraction > margin && crossing->fraction < 1 - margin);
        });
        return !is_hidden;
    }

private:
    const WeldedSurface& surface_;
    Bvh tree_;
};

/// For each node, its nearest joints, each with the heat that it gives at a temperature of 1.
SkinWeights heat_given(const WeldedSurface& surface, const skeleton::Skeleton& skeleton) {
    const std::vector<HeatSource> sources = heat_sources(skeleton);
    const std::vector<double> areas = surface.areas();
    const Sight sight(surface);
    const double least_distance = skeleton.mean_bone_length() / 1000;
    SkinWeights heat(surface.size());
    parallel_for(heat.size(), 256, [&](std::size_t node) {
        const Vec3& place = surface.places[node];
        double least = infinity;
        for (const HeatSource& source : sources) least = min(least, distance(place, source.nearest(place)));
        for (const HeatSource& source : sources) {
            const Vec3 nearest = source.nearest(place);
            if (distance(place, nearest) > least * (1 + tie_share)) continue;
            if (std::ranges::count(heat[node], source.joint, &Influence::joint) > 0) continue;
            heat[node].push_back({source.joint, sight.is_clear(place, nearest) ? 1 : hidden_share});
        }
        const double share =
            areas[node] / square(max(least, least_distance)) / static_cast<double>(heat[node].size());
        for (Influence& influence : heat[node]) influence.weight *= share;
    });
    return heat;
}

/// Keeps the heaviest, in order.
void offer(std::vector<Influence>& kept, const Influence& influence, std::size_t room) {
    if (influence.weight < least_weight / 10) return;
    kept.insert(
        std::ranges::find_if(kept, [&](const Influence& own) { return own.weight < influence.weight; }),
        influence);
    if (kept.size() > room) kept.pop_back();
}

/// The heaviest weight that is dropped is taken off the others, so none leaves a step where it ends.
void prune(std::vector<Influence>& kept, std::size_t most) {
    double cut = least_weight;
    if (kept.size() > most) cut = max(cut, kept.back().weight);
    if (kept.front().weight - cut < least_weight) cut = 0;
    kept.resize(min(kept.size(), most));
    std::erase_if(kept, [&](const Influence& own) { return own.weight <= cut; });
    double sum = 0;
    for (Influence& own : kept) sum += own.weight -= cut;
    for (Influence& own : kept) own.weight /= sum;
}

}  // namespace

std::unique_ptr<Deformer> bind(const Skin& settings, const Binding& binding) {
    if (settings.bind_pose) return std::make_unique<BindPoseSkinner>(settings);
    report_misfit(*settings.skeleton, binding);
    if (settings.weights) return std::make_unique<Skinner>(settings, *settings.weights);
    return std::make_unique<Skinner>(settings,
                                     heat_weights(binding.mesh, *settings.skeleton, settings.max_influences));
}

// At equilibrium, what a node conducts to its neighbours equals what its nearest bone gives it: L w = H (p −
// w). L is the cotangent Laplacian, H is area / distance² to that bone, and p is 1 where the bone is the
// joint's. The matrix L + H is the same for all joints, so it is factorised once, and solved for three joints
// at a time.
SkinWeights heat_weights(const Mesh& mesh, const skeleton::Skeleton& skeleton, std::uint32_t max_influences) {
    const WeldedSurface surface(mesh);
    const SkinWeights heat = heat_given(surface, skeleton);
    std::vector<sparse::Row> rows = surface.cotangent_laplacian();
    for (std::uint32_t node = 0; node < rows.size(); ++node) {
        for (const Influence& influence : heat[node]) rows[node].add(node, influence.weight);
    }
    AnchoredSystem system(std::move(rows), std::vector<bool>(surface.size()), surface.places);

    SkinWeights of_node(surface.size());
    std::vector<Vec3> temperatures;
    for (std::uint32_t first = 0; first < skeleton.size(); first += 3) {
        temperatures.assign(surface.size(), {});
        for (std::size_t node = 0; node < surface.size(); ++node) {
            for (const auto& [joint, amount] : heat[node]) {
                if (joint >= first && joint < first + 3)
                    temperatures[node][static_cast<int>(joint - first)] = amount;
            }
        }
        system.solve(temperatures);
        parallel_for(surface.size(), vertex_grain, [&](std::size_t node) {
            for (std::uint32_t joint = first; joint < min<std::size_t>(first + 3, skeleton.size()); ++joint)
                offer(of_node[node], {joint, temperatures[node][static_cast<int>(joint - first)]},
                      max_influences + 1);
        });
    }
    for (std::vector<Influence>& kept : of_node) prune(kept, max_influences);
    SkinWeights weights;
    for (const std::uint32_t node : surface.nodes.group_of) weights.push_back(of_node[node]);
    return weights;
}

}  // namespace sim::deform
