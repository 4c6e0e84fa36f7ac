#include "kernels/crowd/crowd.hpp"

#include "kernels/crowd/social_force.hpp"
#include "kernels/crowd/stride.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

/// Velocity obstacles look ahead by themselves, so a step is one stride. The other solvers need fresh wishes
/// and neighbours at least this often, in seconds.
constexpr double longest_blind_stride = 0.1;

/// Most of a stride's loops are too short to wake threads for. From here on it pays to keep them awake.
constexpr std::size_t least_people_for_threads = 2000;

Stride stride_of(const Model& model, State& state, Scratch& scratch, double start_time, double duration) {
    scratch.wishes.resize(state.size());
    return {model, state, start_time, duration, scratch.wishes, scratch.neighbors, scratch};
}

/// A step is one stride or a few.
template <class Method>
void take_strides(const Method& method, const Model& model, State& state, Scratch& scratch,
                  const Step& step) {
    constexpr bool looks_ahead = std::is_same_v<Method, Orca> || std::is_same_v<Method, Rvo>;
    const int count = looks_ahead ? 1 : parts_within(step.duration, longest_blind_stride);
    for (int part = 0; part < count; ++part) {
        const double end_time = part + 1 == count ? step.end_time : step.time_at((part + 1.0) / count);
        if (state.size() > 0) {
            scratch.old_positions.resize(state.size());
            parallel_for(state.size(), 8 * slot_grain,
                         [&](std::size_t index) { scratch.old_positions[index] = state.position[index]; });
            take_stride(method,
                        stride_of(model, state, scratch, step.time_at(static_cast<double>(part) / count),
                                  step.duration / count));
            record_moves(model, state, scratch.old_positions, end_time);
        }
        admit_due(model, state, end_time);
        ++state.strides;
    }
}

/// The anticipation model keeps a clock of its own. A step that ends within a stride shows everybody part of
/// the way along it, and changes nothing else, so the result is the same to the bit at any frame rate.
void take_strides(const Anticipation& law, const Model& model, State& state, Scratch& scratch,
                  const Step& step) {
    constexpr double rounding = 1e-9;  // s
    constexpr double duration = 1 / strides_per_second;
    parts_within(step.duration, duration);  // refuses a step that would never end
    const auto clock_with = [&](double left) {
        const double time = step.time_at(1 - left / step.duration),
                     whole = std::round(time * strides_per_second) / strides_per_second;
        return abs(time - whole) < 1000 * rounding ? whole : time;
    };
    for (double left = step.duration; left > 0;) {
        if (state.stride_time == 0 && state.size() > 0)
            choose_velocities(law, stride_of(model, state, scratch, clock_with(left), duration));
        const bool ends = state.stride_time + left > duration - rounding;
        const double elapsed = ends ? duration : state.stride_time + left;
        left = ends && left - (duration - state.stride_time) > rounding
                   ? left - (duration - state.stride_time)
                   : 0;
        state.stride_time = ends ? 0 : elapsed;
        parallel_for(state.size(), 8 * slot_grain, [&](std::size_t index) {
            state.position[index] = state.stride_start[index] + state.velocity[index] * elapsed;
        });
        if (!ends) return;
        record_moves(model, state, state.stride_start, clock_with(left));
        state.stride_start = state.position;
        admit_due(model, state, clock_with(left));
        ++state.strides;
    }
}

}  // namespace

void step(const Model& model, State& state, Scratch& scratch, const Step& step) {
    const auto work = [&] {
        std::visit([&](const auto& method) { take_strides(method, model, state, scratch, step); },
                   model.solver);
    };
    state.size() < least_people_for_threads ? work() : with_threads_standing_by(work);
}

double longest_whole_step(const Model& model) {
    if (const auto* forces = std::get_if<SocialForce>(&model.solver)) return longest_substep(*forces);
    if (std::holds_alternative<Continuum>(model.solver)) return longest_blind_stride;
    return model.anticipates() ? 0 : infinity;
}

}  // namespace sim::crowd
