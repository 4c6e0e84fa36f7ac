// A world that a program steers: its tracks can be set between steps, and what was set is saved with its
// state.
#pragma once

#include "scene/world.hpp"

namespace sim::scene {

class LiveWorld {
public:
    /// Takes no step. Throws InputError.
    LiveWorld(Source source, AssetStore& assets) : world_(std::move(source), assets, true) {}

    World& world() { return world_; }
    std::vector<std::string> settable_keys() const;

    /// Throws InvalidSetting, and then changes nothing.
    void set(const std::string& key, const Source& value);

    /// `identity` stands for the scene. The bytes are sealed, so that none that were changed reach a solver.
    std::string save(const std::string& identity);
    /// Throws InputError unless `save` gave these bytes for this identity.
    static void check_seal(std::string_view saved, const std::string& identity);
    /// Takes bytes that have been checked, before any step or setting.
    void restore(std::string_view saved);

private:
    World world_;
    std::map<std::string, std::shared_ptr<const Json>> given_;  ///< by key
};

/// Runs `work`, and turns a mistake at a key into the InvalidSetting that the library's users catch.
void naming_the_key(FunctionRef<void()> work);

}  // namespace sim::scene
