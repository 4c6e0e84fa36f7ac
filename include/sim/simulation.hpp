// Objects of every family in one simulation, with no files. Each family's header has its settings and its
// state:
//
//     sim::Scene scene;
//     scene.add("ball", sim::RigidSettings{.shape = {sim::Sphere{0.1}}});
//     sim::Simulation simulation(scene);
//     simulation.step(60);
//     const sim::Pose pose = simulation.state<sim::RigidState>("ball").poses[0];
//
// A setting is the scene key of its name, and has that key's meaning, unit, range and default.
#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/core/errors.hpp"
#include "formats/core/table.hpp"
#include "kernels/core/bitmap.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/rigid/settings.hpp"
#include "scene/settings.hpp"

namespace sim {

namespace scene {
class AssetStore;
class Slot;
struct Source;
}  // namespace scene

using formats::FrameMesh;
using formats::Statistic;
using formats::Table;
using scene::TimeSettings;

/// What is to be simulated.
class Scene {
public:
    TimeSettings time;                              ///< a `frame_time` takes the place of `fps`
    Vec3 gravity = scene::SceneSettings().gravity;  ///< m/s²
    std::uint64_t seed = scene::SceneSettings().seed;
    rigid::SolverSettings rigid_solver;

    /// The settings are checked as the simulation is made. Throws InvalidSetting if the name is taken.
    template <class Settings>
    void add(const std::string& name, Settings settings) {
        add_writer(name, [kept = std::move(settings)](const scene::Slot& slot) { write_keys(slot, kept); });
    }

private:
    friend class Simulation;
    using Writer = std::function<void(const scene::Slot&)>;

    void add_writer(const std::string& name, Writer writer);
    void write(const scene::Slot& slot) const;

    std::map<std::string, Writer> objects_;
};

struct Execution {
    int threads = 0;  ///< 0 for all the cores that the process may use; no result depends on it
    /// Called between steps. What it throws stops the stepping, and the next call of `step` goes on from
    /// there.
    std::function<void()> between_steps;
};

/// One thread at a time may use a simulation; different ones have nothing in common. A name that is not an
/// object's throws std::out_of_range. After a Divergence, all that needs the state throws it again, until
/// `restore`.
class Simulation {
public:
    /// Takes the pre-roll, and arrives at frame 0. Throws an InvalidSetting whose message names the key, or
    /// an InputError that names the line of a text.
    explicit Simulation(const Scene& scene, Execution execution = {});
    Simulation(Simulation&& other) noexcept;
    Simulation& operator=(Simulation&& other) noexcept;
    virtual ~Simulation();

    /// Throws Divergence.
    void step(int frames = 1);

    int frame() const;
    double time() const;  ///< s
    /// A hash of every frame so far, which is that of the same run by the command.
    const std::string& digest() const;
    /// Whether the command would end here, as it does when a crowd has left, or with `time.stop_at_rest`
    /// once all has come to rest.
    bool is_finished() const;

    /// The objects' types, by their names.
    std::map<std::string, std::string> objects() const;

    /// A view of the solver's own arrays, which lasts until the next `step` or `restore`. Throws
    /// std::invalid_argument if the object is of another family.
    template <class State>
    State state(const std::string& name) const {
        return std::any_cast<State>(state_of(name, typeid(State)));
    }

    // Copies of what the command would write for this frame.
    Table table(const std::string& name) const;
    FrameMesh mesh(const std::string& name) const;
    std::vector<Statistic> statistics(const std::string& name) const;
    /// These throw std::invalid_argument for an object that has none.
    Bitmap image(const std::string& name) const;
    Table people(const std::string& name) const;
    Table map(const std::string& name, const std::string& measure) const;

    /// The paths of the keys that take a track, such as "objects.ball.force".
    std::vector<std::string> settable_keys() const;
    /// Gives one of those a value or a track from now on. Times are the simulation's. Throws InvalidSetting,
    /// and then changes nothing.
    void set(const std::string& key, double value) { set(key, Track<double>(value)); }
    void set(const std::string& key, const Vec3& value) { set(key, Track<Vec3>(value)); }
    template <class Value>
    void set(const std::string& key, const Track<Value>& track);
    /// The same for a value that is written as in a scene.
    void set_json(const std::string& key, std::string_view text);

    /// The whole state, with the frame, the digest and what was set.
    std::string save() const;
    /// Takes what `save` gave for the same scene and version. Throws InputError for other bytes, and then
    /// changes nothing.
    void restore(std::string_view saved);

    /// The scene as JSON, with every default and automatic choice filled in.
    std::string resolved() const;
    /// A sentence for each thing that was assumed, repaired or warned of since the last call.
    std::vector<std::string> take_notices();

protected:
    Simulation(scene::Source source, std::unique_ptr<scene::AssetStore> assets, Execution execution);

private:
    std::any state_of(const std::string& name, const std::type_info& type) const;

    class Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace sim
