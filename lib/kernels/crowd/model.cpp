#include "kernels/crowd/model.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"

namespace sim::crowd {

Model::Model(Settings settings)
    : plan(std::move(settings.plan)),
      navigation(settings.navigation),
      solver(std::move(settings.solver)),
      counting_lines(std::move(settings.counting_lines)),
      random(settings.random) {
    for (GroupSettings& group : settings.groups) {
        const std::size_t first_id = person_count(), count = group.people.size();
        if (first_id + count > limits::most_people) {
            throw InvalidSetting("groups",
                                 "a crowd holds at most " + std::to_string(limits::most_people) + " people");
        }
        for (const Person& person : group.people) {
            largest_radius = max(largest_radius, person.radius);
            largest_speed = max(largest_speed, person.speed);
        }
        group_indices.resize(first_id + count, static_cast<std::uint32_t>(groups.size()));
        groups.emplace_back(std::move(group), static_cast<std::uint32_t>(first_id), plan, navigation);
    }
    if (const auto* continuum = std::get_if<Continuum>(&solver)) grid = FloorGrid(*continuum, plan, groups);
}

}  // namespace sim::crowd
