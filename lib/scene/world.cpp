#include "scene/world.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstring>
#include <utility>

#include "formats/core/errors.hpp"
#include "kernels/core/errors.hpp"
#include "scene/blame.hpp"
#include "scene/loader.hpp"
#include "scene/state_scan.hpp"

namespace sim::scene {

Diverged::Diverged(const NamedObject& object, int frame, const std::string& cause)
    : Divergence("\"" + object.name + "\" diverged " +
                 (frame > 0 ? "at frame " + std::to_string(frame) : "before frame 0") + ": " + cause +
                 ". To keep it stable, " + object.system->remedy() + ".") {}

World::World(Source source, AssetStore& assets, bool is_steered)
    : stepped_(load(std::move(source), assets, contents_, is_steered)) {}

World::World(Source settings) { load_empty(std::move(settings), contents_); }

void World::add(const std::string& name, Source object, AssetStore& assets, std::uint64_t gust_seed) {
    contents_.gust_seed = gust_seed;
    stepped_ = load_object(name, std::move(object), assets, contents_);
}

std::string World::resolved() { return write_resolved(contents_); }

std::vector<std::string> World::take_notices() { return std::exchange(contents_.notices, {}); }

std::uint64_t World::steps_until(int frame) const {
    const TimeSettings& time = settings().time;
    return frame < 0 ? 0 : time.steps_per_frame * (static_cast<std::uint64_t>(time.preroll_frames) + frame);
}

void World::advance() {
    advance([] { return false; });
}

double World::clock_after(std::uint64_t steps) const {
    const TimeSettings& time = settings().time;
    const std::uint64_t preroll = steps_until(0);
    return time.time_of(static_cast<double>(std::max(steps, preroll) - preroll) / time.steps_per_frame);
}

bool World::advance(FunctionRef<bool()> wants_pause) {
    const TimeSettings& time = settings().time;
    const std::uint64_t end = steps_until(frame_ + 1);
    while (steps_ < end) {
        const Step step{time.step_duration(), settings().gravity, steps_, clock_after(steps_),
                        clock_after(steps_ + 1)};
        take_step(step, frame_ + 1);
        if (time.stop_at_rest && frame_ >= 0) rest_.observe(objects(), tracks(), step);
        if (++steps_ < end && wants_pause()) return false;
    }
    ++frame_;
    digest_ = next_digest(digest_, stepped_);
    return true;
}

void World::rehearse_step() {
    const double duration = settings().time.step_duration();
    try {
        take_step({duration, settings().gravity, 0, 0, duration}, 1);
    } catch (const Diverged&) {
        return;  // a run reports that
    }
}

double World::step_seconds() const {
    double total = 0;
    for (const auto& [system, seconds] : seconds_by_system_) total += seconds;
    return total;
}

void World::take_step(const Step& step, int frame) {
    for (System* system : stepped_) {
        const auto start = std::chrono::steady_clock::now();
        try {
            system->step(step);
            seconds_by_system_[system] +=
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
            // After every step, so that no solver is ever handed a NaN.
            if (const std::optional<std::string> field = field_not_finite(*system))
                throw Divergence("its " + *field + " is no longer finite");
        } catch (const Divergence& divergence) {
            throw Diverged(object_to_blame(contents_, *system, divergence), frame, divergence.what());
        }
    }
}

std::vector<formats::Statistic> World::statistics(const NamedObject& object) const {
    std::vector<formats::Statistic> row = object.object->statistics();
    for (const auto& [name, value] : row) {
        if (value && !std::isfinite(*value))
            throw Diverged(object, frame_, "its " + name + " is no longer finite");
    }
    return row;
}

bool World::is_finished() const {
    const auto says = [&](bool answer) {
        return std::ranges::any_of(
            objects(), [&](const NamedObject& entry) { return entry.object->is_finished() == answer; });
    };
    return rest_.is_at_rest() || (says(true) && !says(false));
}

// A saved world is its fields in order, each as a count of bytes and the bytes.
void World::list_fields(const StateVisitor& visit) {
    std::vector<char> digest(digest_.begin(), digest_.end());
    visit("frame", frame_);
    visit("steps", steps_);
    visit("digest", digest);
    digest_.assign(digest.begin(), digest.end());
    for (System* system : stepped_) system->list_fields(visit);
    if (settings().time.stop_at_rest) rest_.list_fields(visit);
}

void World::release_scratch() {
    for (System* system : stepped_) system->release_scratch();
}

std::string World::save() {
    std::string saved;
    list_fields(StateVisitor([&](const StateField& field) {
        const std::uint64_t size = field.bytes().size();
        saved.append(reinterpret_cast<const char*>(&size), sizeof size);
        if (size > 0) saved.append(reinterpret_cast<const char*>(field.bytes().data()), size);
    }));
    return saved;
}

void World::restore(std::string_view saved) {
    const auto require = [](bool condition) {
        if (!condition) throw InputError("the saved state does not fit this scene");
    };
    const auto take = [&](std::span<std::byte> bytes) {
        require(bytes.size() <= saved.size());
        if (!bytes.empty()) std::memcpy(bytes.data(), saved.data(), bytes.size());
        saved.remove_prefix(bytes.size());
    };
    const StateVisitor read([&](const StateField& field) {
        std::uint64_t size = 0;
        take(std::as_writable_bytes(std::span(&size, 1)));
        require(size <= saved.size());
        field.resize(size / field.element_size);
        require(field.bytes().size() == size);
        take(field.bytes());
        require(field.is_finite());
    });
    try {
        list_fields(read);
        require(saved.empty() && frame_ >= -1 && frame_ < INT_MAX);
        require(steps_ >= steps_until(frame_) && steps_ <= steps_until(frame_ + 1));
        for (System* system : stepped_) system->state_was_replaced();
    } catch (const InvalidSetting&) {
        require(false);
    }
}

}  // namespace sim::scene
