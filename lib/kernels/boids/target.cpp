#include "kernels/boids/target.hpp"

namespace sim::boids {

Target::Target(std::vector<Member> members) : members_(std::move(members)) {
    std::vector<Bounds> places;
    places.reserve(members_.size());
    for (const Member& member : members_) places.push_back({member.position, member.position});
    tree_ = Bvh(places);
}

const Target::Member* Target::nearest(const Vec3& point, double reach, const Vec3& period) const {
    if (members_.empty()) return nullptr;
    const auto squared_gap = [&](const Bounds& box) {
        const Vec3 to_center = shortest_offset(box.center() - point, period);
        return squared_length(max(abs(to_center) - box.size() * 0.5, Vec3{}));
    };
    const Member* best = nullptr;
    double least = square(reach);
    const auto consider = [&](std::uint32_t index) {
        const Member* member = &members_[index];
        const double squared = squared_length(shortest_offset(member->position - point, period));
        if (squared > least || (squared == least && (best == nullptr || best < member))) return;
        least = squared;
        best = member;
    };

    // A dive into the nearer child at each level finds a member that lets the search skip most of the tree.
    const std::span<const Bvh::Node> nodes = tree_.nodes();
    const Bvh::Node* node = nodes.data();
    while (node->count == 0) {
        node = &nodes[node->first];
        if (squared_gap(node[1].bounds) < squared_gap(node[0].bounds)) ++node;
    }
    consider(tree_.items()[node->first]);
    tree_.traverse([&](const Bounds& box) { return squared_gap(box) <= least; }, consider);
    return best;
}

}  // namespace sim::boids
