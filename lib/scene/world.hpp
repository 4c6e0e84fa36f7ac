// A scene that is built and can be stepped.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <typeindex>
#include <vector>

#include "kernels/core/errors.hpp"
#include "kernels/core/function_ref.hpp"
#include "scene/keys/asset_store.hpp"
#include "scene/keys/live_tracks.hpp"
#include "scene/keys/source.hpp"
#include "scene/object.hpp"
#include "scene/rest.hpp"
#include "scene/settings.hpp"
#include "scene/system.hpp"

namespace sim::scene {

struct NamedObject {
    std::string name;
    std::string type;
    std::unique_ptr<Object> object;
    System* system = nullptr;
};

/// The message names the object, the frame, the cause and a remedy.
class Diverged : public Divergence {
public:
    Diverged(const NamedObject& object, int frame, const std::string& cause);
};

/// Everything that a scene is made of.
struct Contents {
    SceneSettings settings;
    std::vector<NamedObject> objects;                         ///< in the order of their names
    std::vector<std::unique_ptr<System>> systems;             ///< the shared ones first
    std::map<std::type_index, std::shared_ptr<void>> common;  ///< see Setup::common
    std::map<std::string, std::string> assets;                ///< hashes by file name
    std::set<std::filesystem::path> inputs;                   ///< the scene's files and its assets
    std::vector<std::string> notices;
    LiveTracks tracks;                       ///< empty unless they can be set, or the scene stops at rest
    std::optional<std::uint64_t> gust_seed;  ///< in place of the one that follows from the scene's seed
};

class World {
public:
    /// Reads, checks and builds, and takes no step. Throws InputError.
    /// With `is_steered`, its tracks can be set between steps.
    World(Source source, AssetStore& assets, bool is_steered = false);
    /// A world without objects, which `add` gives it as load_object does, also between steps.
    explicit World(Source settings);
    void add(const std::string& name, Source object, AssetStore& assets, std::uint64_t gust_seed);
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    const SceneSettings& settings() const { return contents_.settings; }
    const std::vector<NamedObject>& objects() const { return contents_.objects; }
    const std::map<std::string, std::string>& assets() const { return contents_.assets; }
    const std::set<std::filesystem::path>& inputs() const { return contents_.inputs; }
    const LiveTracks& tracks() const { return contents_.tracks; }
    /// Gives the scene as JSON text, with every default and automatic choice filled in.
    std::string resolved();
    /// What was assumed, repaired or warned of since the last call.
    std::vector<std::string> take_notices();

    /// The first call takes the pre-roll and arrives at frame 0; each later one takes the steps of a frame.
    /// Throws Diverged, after which the world is of no more use.
    void advance();
    /// The same, but asks between two steps whether to pause. Returns false if it did, and the next call goes
    /// on.
    bool advance(FunctionRef<bool()> wants_pause);
    /// Whether it has paused, so that its state is past that of `frame`. It can be saved all the same.
    bool is_between_frames() const { return steps_ > steps_until(frame_); }
    /// −1 before the first advance.
    int frame() const { return frame_; }
    double time() const { return settings().time.time_of(frame_); }
    /// The time at which the next step reads the tracks. It is later than `time` between frames.
    double clock() const { return clock_after(steps_); }
    /// An object's statistics at this frame. Throws Diverged if one is not finite.
    std::vector<formats::Statistic> statistics(const NamedObject& object) const;
    /// Whether the scene has ended of its own accord.
    bool is_finished() const;
    /// Says that a track has been set, so that a rest which the scene had come to no longer counts.
    void disturb() { rest_.restart(); }
    /// A hash chained over the state of every frame so far, in hexadecimal.
    const std::string& digest() const { return digest_; }
    /// Wall time spent inside the solvers by this process.
    double step_seconds() const;
    /// The part of it that each system took.
    const std::map<const System*, double>& seconds_by_system() const { return seconds_by_system_; }
    /// Takes one step, so that the solvers take their memory. The world is of no more use afterwards.
    void rehearse_step();

    /// Frees the memory that only stepping needs, which makes room for the copy that `save` takes.
    void release_scratch();

    /// The whole state, with the frame and the digest.
    std::string save();
    /// Goes on from what `save` gave for the same scene and version. Throws InputError if the bytes do not
    /// fit, after which the world is of no more use.
    void restore(std::string_view saved);

private:
    /// From the start of the pre-roll.
    std::uint64_t steps_until(int frame) const;
    double clock_after(std::uint64_t steps) const;
    void take_step(const Step& step, int frame);
    void list_fields(const StateVisitor& visit);

    Contents contents_;
    std::vector<System*> stepped_;  ///< those with elements, in the order of their phases
    int frame_ = -1;
    std::uint64_t steps_ = 0;  ///< taken so far
    std::string digest_;
    RestWatch rest_;  ///< is saved, but is no part of the digest
    std::map<const System*, double> seconds_by_system_;
};

}  // namespace sim::scene
