#include "batch/converge/converge.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "batch/folder/frame_writer.hpp"
#include "batch/run/memory.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/json.hpp"

namespace sim::batch {
namespace {

using formats::Json;

void give_setting(StudyRun& run, const std::string& path, const Json& value) {
    const std::string text = formats::format_compact_json(value);
    run.settings.push_back(path + '=' + text);
    run.source.overrides.push_back({path, text, "for a finer run, --set " + run.settings.back()});
}

/// The substeps that one setting governs, over a run.
class SubstepCensus {
public:
    void add(const scene::Refinement::Substeps& step) {
        if (step.taken > 0) taken_.push_back(step.taken);
        needed_ = std::max(needed_, step.needed);
    }

    /// Three steps in four took no more. The most that any took would be those of one hard impact, and cost
    /// as much all through the run.
    int usual() {
        if (taken_.empty()) return needed_;
        const auto quartile = taken_.begin() + std::ssize(taken_) * 3 / 4;
        std::ranges::nth_element(taken_, quartile);
        return std::max(needed_, std::min(*quartile, most_usual));
    }

private:
    static constexpr int most_usual = 1024;

    std::vector<int> taken_;
    int needed_ = 0;
};

/// By the path of their setting. A run that diverges has taken enough to go by.
std::map<std::string, SubstepCensus> count_substeps(scene::World& world, Monitor& monitor) {
    std::map<std::string, const scene::Object*> witnesses;
    for (const scene::NamedObject& named : world.objects()) {
        const std::string key = named.object->refinement().substeps.key;
        if (!key.empty()) witnesses.emplace(key, named.object.get());
    }
    std::map<std::string, SubstepCensus> counts;
    try {
        while (!witnesses.empty() && !is_at_last_frame(world)) {
            if (world.advance([] { return true; }))
                monitor.progress(world.frame(), world.settings().time.frames, "frames to count substeps");
            for (const auto& [key, object] : witnesses) counts[key].add(object->refinement().substeps);
        }
    } catch (const scene::Diverged&) {
        // The study tells of it.
    }
    return counts;
}

/// Gives the run each key of an object for which it would choose otherwise than the first run has.
void keep_choices(StudyRun& run, const Json& first, scene::Assets& assets) {
    const Json own = formats::parse_json(scene::World(run.source, assets).resolved(), "");
    auto own_object = own["objects"].begin();
    for (const auto& [name, object] : first["objects"].items()) {
        const std::string prefix = "objects." + name + '.';
        for (const auto& [key, value] : object.items()) {
            if (own_object->value(key, Json()) != value) give_setting(run, prefix + key, value);
        }
        ++own_object;
    }
}

class StudyWorlds {
public:
    StudyWorlds(const StudyRuns& runs, scene::Assets& assets) {
        for (std::size_t run = 0; run < study_run_count; ++run)
            load_for_a_run(worlds_[run], runs[run].source, assets);
        for (std::size_t index = 0; index < worlds_[0]->objects().size(); ++index) {
            const scene::NamedObject& named = worlds_[0]->objects()[index];
            if (!named.object->presentation().still) watches_.emplace(index, ObjectWatch(named.name));
        }
    }

    Study run(Monitor& monitor) && {
        const scene::TimeSettings time = worlds_[0]->settings().time;
        // Frames are looked at ever more rarely, since nobody knows yet which will be the last.
        constexpr int looks_per_doubling = 6;
        int next_look = 0;
        for (bool has_ended = false; !has_ended;) {
            ++study_.frame;
            for (std::size_t run = 0; run < study_run_count; ++run)
                attempt(run, [&] { worlds_[run]->advance(); });
            has_ended = std::ranges::all_of(
                worlds_, [](const auto& world) { return !world || is_at_last_frame(*world); });
            if (has_ended || study_.frame == next_look) {
                look();
                next_look += 1 + study_.frame / looks_per_doubling;
            }
            monitor.progress(study_.frame, time.frames, "frames");
        }
        study_.time = time.time_of(study_.frame);
        const double steps = static_cast<double>(time.steps_per_frame) * (time.preroll_frames + study_.frame);
        for (const auto& [index, watch] : watches_) {
            if (are_all_sound()) study_.objects.push_back(watch.changes(steps));
        }
        return std::move(study_);
    }

private:
    bool are_all_sound() const {
        return std::ranges::all_of(worlds_, [](const auto& world) { return world.has_value(); });
    }

    /// The others go on after a run has diverged, to show whether finer steps are the cure.
    void attempt(std::size_t run, FunctionRef<void()> work) {
        try {
            if (worlds_[run]) work();
        } catch (const scene::Diverged& divergence) {
            study_.divergences[run] = divergence.what();
            worlds_[run].reset();
        }
    }

    void look() {
        for (auto& entry : watches_) {
            std::array<ObjectFrame, study_run_count> frames;
            for (std::size_t run = 0; run < study_run_count; ++run)
                attempt(run,
                        [&] { frames[run] = frame_of(*worlds_[run], worlds_[run]->objects()[entry.first]); });
            if (are_all_sound()) entry.second.add(study_.frame, std::move(frames));
        }
    }

    static ObjectFrame frame_of(const scene::World& world, const scene::NamedObject& named) {
        ObjectFrame frame{named.object->table(), world.statistics(named), named.object->refinement()};
        if (named.object->presentation().form != formats::Presentation::Form::liquid) return frame;
        // Particles mix, but where the liquid as a whole is does not depend on which of them is where.
        frame.table = deciles_of(std::move(frame.table));
        frame.refinement.has_lasting_rows = true;
        frame.refinement.caveat =
            "its particles mix, so the deciles of their columns are compared; its cells stay as they are";
        return frame;
    }

    std::array<std::optional<scene::World>, study_run_count> worlds_;  ///< none once it has diverged
    std::map<std::size_t, ObjectWatch> watches_;                       ///< by the object's index
    Study study_;
};

}  // namespace

StudyRuns plan_study(const scene::Source& source, scene::Assets& assets, Monitor& monitor) {
    std::optional<scene::World> world;
    load_for_a_run(world, source, assets);
    for (const std::string& notice : world->take_notices()) monitor.notice(notice);
    const scene::TimeSettings time = world->settings().time;
    if (time.frames + time.preroll_frames == 0)
        throw InputError(source.file.string() + ": takes no step up to frame 0, so there is none to refine");
    const Json resolved = formats::parse_json(world->resolved(), "");

    StudyRuns runs;
    for (std::size_t index = 0; index < study_run_count; ++index) {
        StudyRun& run = runs[index] = {time.steps_per_frame << index, source};
        if (index == 0) continue;
        give_setting(run, "time.steps_per_frame", run.steps_per_frame);
        keep_choices(run, resolved, assets);
    }
    for (auto& [key, census] : count_substeps(*world, monitor)) {
        for (StudyRun& run : std::span(runs).subspan(1)) {
            if (census.usual() > 1) give_setting(run, key, census.usual());
        }
    }
    return runs;
}

Study run_study(const StudyRuns& runs, scene::Assets& assets, Monitor& monitor) {
    return StudyWorlds(runs, assets).run(monitor);
}

}  // namespace sim::batch
