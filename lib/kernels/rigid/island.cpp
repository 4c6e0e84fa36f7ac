#include "kernels/rigid/island.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace sim::rigid {

History History::select(const Selection& selection, std::size_t body_count) const {
    const std::span<const std::uint32_t> bodies = selection.bodies;
    assert(std::ranges::is_sorted(bodies) &&
           std::ranges::is_sorted(contacts.keys, std::less(), &ContactKey::pair));
    History own;
    auto next = contacts.keys.begin();
    for (std::uint32_t index = 0; index < bodies.size(); ++index) {
        const std::uint32_t body = bodies[index];
        own.activity.push_back(activity[body]);
        next = std::partition_point(next, contacts.keys.end(),
                                    [&](const ContactKey& key) { return key.pair.a < body; });
        for (; next != contacts.keys.end() && next->pair.a == body; ++next) {
            std::uint32_t other = next->pair.b;
            if (unmarked(other) < activity.size()) {
                const std::uint32_t place = place_among(bodies, unmarked(other));
                if (place == the_world) continue;
                other = place | (other & given_bit);
            } else if (!is_given(other)) {
                other = static_cast<std::uint32_t>(other - activity.size() + body_count);
            }
            own.contacts.keys.push_back({{index, other}, next->point_count});
            own.contacts.manifolds.push_back(contacts.manifolds[next - contacts.keys.begin()]);
        }
    }
    for (const std::uint32_t joint : selection.joints) own.joints.push_back(joints[joint]);
    return own;
}

void History::store(const Selection& selection, const History& own) {
    for (std::size_t index = 0; index < selection.bodies.size(); ++index)
        activity[selection.bodies[index]] = own.activity[index];
    for (std::size_t index = 0; index < selection.joints.size(); ++index)
        joints[selection.joints[index]] = own.joints[index];
    for (const auto& [pair, point_count] : own.contacts.keys) {
        const std::uint32_t other =
            pair.b == the_world ? the_world : selection.in_scene(unmarked(pair.b), activity.size());
        contacts.keys.push_back({{selection.bodies[pair.a], other | (pair.b & given_bit)}, point_count});
    }
    contacts.manifolds.insert(contacts.manifolds.end(), own.contacts.manifolds.begin(),
                              own.contacts.manifolds.end());
}

void sort_by_pair(ContactCache& contacts, std::size_t sorted_count, ContactCache& spare) {
    if (std::ranges::is_sorted(contacts.keys, std::less(), &ContactKey::pair)) return;
    const auto by_pair = [&](std::uint32_t a, std::uint32_t b) {
        return contacts.keys[a].pair < contacts.keys[b].pair;
    };
    std::vector<std::uint32_t> order(contacts.keys.size());
    std::iota(order.begin(), order.end(), 0U);
    const auto middle = order.begin() + static_cast<std::ptrdiff_t>(sorted_count);
    std::stable_sort(middle, order.end(), by_pair);
    std::inplace_merge(order.begin(), middle, order.end(), by_pair);
    spare.keys.clear();
    spare.manifolds.clear();
    for (const std::uint32_t index : order) {
        spare.keys.push_back(contacts.keys[index]);
        spare.manifolds.push_back(contacts.manifolds[index]);
    }
    std::swap(contacts, spare);
}

void exclude_joined(const Joint& joint, const BodyPair& bodies, std::vector<Pair>& excluded) {
    const auto [a, b] = bodies;
    if (!joint.collide && b != the_world) excluded.push_back({min(a, b), max(a, b)});
}

void Island::load(const StepStart& start) {
    state = state_of(start.state);
    history = start.history.select(*this, bodies.size());
    reports.clear();
    drive = {.delay = start.drive.delay, .intervals = start.drive.intervals, .age = start.drive.age};
    const std::vector<GivenPair>& given = start.drive.given;
    for (std::uint32_t index = 0; index < bodies.size(); ++index) {
        if (!start.drive.loads.empty()) drive.loads.push_back(start.drive.loads[bodies[index]]);
        for (auto next = std::ranges::lower_bound(given, bodies[index], {}, &GivenPair::body);
             next != given.end() && next->body == bodies[index]; ++next) {
            GivenPair& own = drive.given.emplace_back(*next);
            own.body = index;
            own.other = place_among(bodies, next->other);
            assert((own.other == the_world) == (next->other == the_world));
        }
    }
}

void Island::hand_back(BodyState& scene_state, History& scene_history,
                       std::vector<ContactReport>& scene_reports) const {
    store(state, scene_state);
    scene_history.store(*this, history);
    for (ContactReport report : reports) {
        report.body = bodies[report.body];
        if (!is_given(report.other)) report.other = in_scene(report.other, scene_state.pose.size());
        scene_reports.push_back(report);
    }
}

}  // namespace sim::rigid
