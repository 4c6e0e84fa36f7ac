#include "kernels/crowd/crowd.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/crowd/stride.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

/// Velocity obstacles look ahead by themselves, so a step is one stride. The other solvers need fresh wishes
/// and neighbours at least this often, in seconds.
constexpr double longest_blind_stride = 0.1;

/// Most of a stride's loops are too short to wake threads for. From here on it pays to keep them awake.
constexpr std::size_t least_people_for_threads = 2000;

int stride_count(const Solver& solver, double duration) {
    if (std::holds_alternative<Orca>(solver) || std::holds_alternative<Rvo>(solver)) return 1;
    return parts_within(duration, longest_blind_stride);
}

void move_everybody(const Model& model, State& state, Scratch& scratch, double start_time, double duration) {
    scratch.wishes.resize(state.size());
    scratch.old_positions.resize(state.size());
    parallel_for(state.size(), 8 * slot_grain,
                 [&](std::size_t index) { scratch.old_positions[index] = state.position[index]; });
    const Stride stride{model, state, start_time, duration, scratch.wishes, scratch.neighbors, scratch};
    std::visit([&](const auto& solver) { take_stride(solver, stride); }, model.solver);
}

void take_strides(const Model& model, State& state, Scratch& scratch, const Step& step) {
    const int count = stride_count(model.solver, step.duration);
    for (int part = 0; part < count; ++part) {
        const double end_time = part + 1 == count ? step.end_time : step.time_at((part + 1.0) / count);
        if (state.size() > 0) {
            move_everybody(model, state, scratch, step.time_at(static_cast<double>(part) / count),
                           step.duration / count);
            record_moves(model, state, scratch.old_positions, end_time);
        }
        admit_due(model, state, end_time);
        ++state.strides;
    }
}

}  // namespace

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

void step(const Model& model, State& state, Scratch& scratch, const Step& step) {
    const auto work = [&] { take_strides(model, state, scratch, step); };
    state.size() < least_people_for_threads ? work() : with_threads_standing_by(work);
}

}  // namespace sim::crowd
