#include "kernels/skeleton/capsules.hpp"

#include "kernels/geometry/shapes/tessellate.hpp"

namespace sim::skeleton {
namespace {

/// Twelve sides.
constexpr int capsule_detail = 3;

/// The shortest turn from one direction to another; none if either vector is zero.
Quat turn_between(const Vec3& from, const Vec3& to) {
    if (from == Vec3{} || to == Vec3{}) return {};
    const Vec3 start = normalized(from), between = start + normalized(to);
    if (squared_length(between) < 1e-16) return {0, any_perpendicular(start)};
    return {dot(start, normalized(between)), cross(start, normalized(between))};
}

std::shared_ptr<const Solid> capsule_solid(double radius, double length) {
    std::vector<std::string> no_repairs;
    return make_solid({Capsule{radius, length}}, no_repairs);
}

}  // namespace

Capsules::Capsules(const Skeleton& skeleton, std::span<const Pose> poses, std::span<const double> radii) {
    const auto add = [&](std::uint32_t joint, std::optional<std::uint32_t> child, const Vec3& span) {
        parts_.push_back({joint, child, span, radii[joint], capsule_solid(radii[joint], length(span))});
    };
    for (const Bone& bone : skeleton.bones()) {
        const Vec3 span = poses[bone.joint].to_local(skeleton.end_of(bone, poses));
        if (span != Vec3{}) add(bone.joint, bone.child, span);
    }
    if (parts_.empty()) {
        for (std::uint32_t joint = 0; joint < skeleton.size(); ++joint) add(joint, std::nullopt, {});
    }
    const Mesh unit = tessellate({Capsule{1, 2}}, capsule_detail);
    unit_vertices_ = unit.vertices;
    Faces faces;
    for (std::size_t index = 0; index < size(); ++index) {
        const auto first = static_cast<std::uint32_t>(index * unit_vertices_.size());
        for (const auto& [a, b, c] : unit.triangles)
            faces.triangles.push_back({first + a, first + b, first + c});
    }
    faces_ = std::make_shared<const Faces>(std::move(faces));
}

Pose Capsules::pose(std::size_t index, std::span<const Pose> poses) const {
    const Part& part = parts_[index];
    const Vec3 span = part.span(poses);
    // The rotation is made of two, for rounding would spin a bone that points down about its axis.
    return poses[part.joint] *
           Pose{span / 2, turn_between(part.first_span, span) * turn_between({0, 1, 0}, part.first_span)};
}

std::shared_ptr<const Solid> Capsules::solid(std::size_t index, std::span<const Pose> poses) const {
    const Part& part = parts_[index];
    const double now = length(part.span(poses));
    return abs(now - length(part.first_span)) < 1e-9 ? part.first_solid : capsule_solid(part.radius, now);
}

std::vector<Vec3> Capsules::vertices(std::span<const Pose> poses) const {
    std::vector<Vec3> all;
    all.reserve(size() * unit_vertices_.size());
    for (std::size_t index = 0; index < size(); ++index) {
        const Pose placed = pose(index, poses);
        const double half = length(parts_[index].span(poses)) / 2;
        for (const Vec3& vertex : unit_vertices_) {
            const Vec3 end{0, vertex.y > 0 ? 1.0 : -1.0, 0};
            all.push_back(placed.to_world((vertex - end) * parts_[index].radius + end * half));
        }
    }
    return all;
}

}  // namespace sim::skeleton
