#include "kernels/rigid/collision/touch.hpp"

namespace sim::rigid {
namespace {

void find_part_touches(const Part& a, const Pose& pose_a, const Part& b, const Pose& pose_b,
                       const Scrutiny& scrutiny, std::vector<Touch>& touches) {
    using Kind = Part::Kind;
    if (a.kind == Kind::box && b.kind == Kind::box) {
        find_box_touches(pose_a * a.pose, a.half, pose_b * b.pose, b.half, scrutiny, touches);
        return;
    }
    // A round part finds all of its touches in the other's field, and a plane has nothing to probe with.
    if (a.kind == Kind::round || b.kind != Kind::round)
        find_probe_touches(a, pose_a, b, pose_b, scrutiny, touches);
    if (a.kind == Kind::round || b.kind == Kind::plane) return;
    const std::size_t first = touches.size();
    find_probe_touches(b, pose_b, a, pose_a, scrutiny, touches);
    for (Touch& touch : std::span(touches).subspan(first)) touch.normal = -touch.normal;
}

}  // namespace

void find_touches(const Form& a, const Pose& pose_a, const Form& b, const Pose& pose_b,
                  const Scrutiny& scrutiny, std::vector<Touch>& touches) {
    if (a.parts.size() == 1 && b.parts.size() == 1) {
        find_part_touches(a.parts.front(), pose_a, b.parts.front(), pose_b, scrutiny, touches);
        return;
    }
    const Pose a_in_b = inverse(pose_b) * pose_a;
    for (const Part& part_a : a.parts) {
        const Bounds region = part_a.solid->bounds().placed(a_in_b).grown(scrutiny.margin);
        for (const Part& part_b : b.parts) {
            if (!region.overlaps(part_b.solid->bounds())) continue;
            find_part_touches(part_a, pose_a, part_b, pose_b, scrutiny, touches);
        }
    }
}

}  // namespace sim::rigid
