#include "kernels/rigid/island.hpp"

#include <algorithm>
#include <cassert>

namespace sim::rigid {
void Island::load(const BodyState& scene_state, const History& scene_history) {
    assert(std::ranges::is_sorted(bodies));
    const auto scene_count = static_cast<std::uint32_t>(scene_state.pose.size());
    const auto count = static_cast<std::uint32_t>(bodies.size());
    const std::vector<ContactKey>& keys = scene_history.contacts.keys;
    state = {};
    history = {};
    reports.clear();
    auto next = keys.begin();
    for (std::uint32_t index = 0; index < count; ++index) {
        const std::uint32_t body = bodies[index];
        state.add(scene_state.pose[body], scene_state.velocity[body], scene_state.angular_velocity[body]);
        state.penetration.back() = scene_state.penetration[body];
        history.activity.push_back(scene_history.activity[body]);
        next =
            std::partition_point(next, keys.end(), [&](const ContactKey& key) { return key.pair.a < body; });
        for (; next != keys.end() && next->pair.a == body; ++next) {
            const std::uint32_t other = next->pair.b;
            const std::uint32_t here =
                other < scene_count ? place_among(bodies, other) : other - scene_count + count;
            if (here == no_body) continue;
            history.contacts.keys.push_back({{index, here}, next->point_count});
            history.contacts.manifolds.push_back(scene_history.contacts.manifolds[next - keys.begin()]);
        }
    }
    for (const std::uint32_t joint : joints) history.joints.push_back(scene_history.joints[joint]);
}

void Island::store(BodyState& scene_state, History& scene_history,
                   std::vector<ContactReport>& scene_reports) const {
    const std::size_t scene_count = scene_state.pose.size();
    for (std::size_t index = 0; index < bodies.size(); ++index) {
        const std::uint32_t body = bodies[index];
        scene_state.pose[body] = state.pose[index];
        scene_state.velocity[body] = state.velocity[index];
        scene_state.angular_velocity[body] = state.angular_velocity[index];
        scene_state.penetration[body] = state.penetration[index];
        scene_history.activity[body] = history.activity[index];
    }
    for (std::size_t index = 0; index < joints.size(); ++index)
        scene_history.joints[joints[index]] = history.joints[index];
    ContactCache& contacts = scene_history.contacts;
    for (const auto& [pair, point_count] : history.contacts.keys)
        contacts.keys.push_back({{bodies[pair.a], in_scene(pair.b, scene_count)}, point_count});
    contacts.manifolds.insert(contacts.manifolds.end(), history.contacts.manifolds.begin(),
                              history.contacts.manifolds.end());
    for (ContactReport report : reports) {
        report.body = bodies[report.body];
        report.other = in_scene(report.other, scene_count);
        scene_reports.push_back(report);
    }
}

BodyPair Island::bodies_of(const Joint& joint) const { return places_among(bodies, joint.bodies); }

std::uint32_t Island::in_scene(std::uint32_t swept_body, std::size_t scene_body_count) const {
    return swept_body < bodies.size()
               ? bodies[swept_body]
               : static_cast<std::uint32_t>(swept_body - bodies.size() + scene_body_count);
}

}  // namespace sim::rigid
