// Saved bytes are a hash of all that follows, the scene's identity, what was set as one line of JSON, and the
// world's fields.
#include "scene/library/live_world.hpp"

#include <nlohmann/json.hpp>

#include "formats/core/hash.hpp"
#include "scene/keys/document.hpp"
#include "scene/keys/spelling.hpp"

namespace sim::scene {
namespace {

constexpr std::size_t hash_digits = 2 * sizeof(formats::HashBytes);

/// Reads a value under its key, so that a message names that.
void with_node(const std::string& key, const Json& value, FunctionRef<void(const Node&)> read) {
    auto keyed = std::make_shared<Json>(Json::object());
    formats::add_member(*keyed, key) = value;
    AssetStore no_assets;
    std::map<std::string, std::string> no_hashes;
    std::vector<std::string> no_notices;
    Document document({.json = keyed, .lines = formats::all_on_line(*keyed, 0)}, no_assets, no_hashes,
                      no_notices);
    naming_the_key([&] { read(document.root().find(key).value()); });
}

}  // namespace

std::vector<std::string> LiveWorld::settable_keys() const {
    std::vector<std::string> keys;
    for (const auto& [key, track] : world_.tracks()) keys.push_back(key);
    return keys;
}

void LiveWorld::set(const std::string& key, const Source& value) {
    const auto track = world_.tracks().find(key);
    if (track == world_.tracks().end()) {
        const std::vector<std::string> keys = settable_keys();
        throw InvalidSetting(key, key + ": only a key that takes a track can be set; " +
                                      suggest(key, std::vector<std::string_view>(keys.begin(), keys.end())));
    }
    Json ramp;
    if (track->second.ramp) {
        const double next_frame = world_.settings().time.time_of(std::max(world_.frame(), 0) + 1);
        with_node(key, *value.json, [&](const Node& node) {
            track->second.ramp(node, world_.clock(), next_frame, Slot(ramp));
        });
    }
    const auto given = ramp.is_null() ? value.json : std::make_shared<const Json>(std::move(ramp));
    with_node(key, *given, track->second.replace);
    given_[key] = given;
    world_.disturb();
}

std::string LiveWorld::save(const std::string& identity) {
    Json given = Json::object();
    for (const auto& [key, value] : given_) formats::add_member(given, key) = *value;
    const std::string sealed = identity + given.dump() + '\n' + world_.save();
    return formats::hash_of(sealed) + sealed;
}

void LiveWorld::check_seal(std::string_view saved, const std::string& identity) {
    if (saved.size() < 2 * hash_digits || !saved.starts_with(formats::hash_of(saved.substr(hash_digits))))
        throw InputError("the saved state is damaged, or is not one");
    if (saved.substr(hash_digits, hash_digits) != identity)
        throw InputError("the saved state is of another scene, or of another version of sim");
}

void LiveWorld::restore(std::string_view saved) {
    saved.remove_prefix(2 * hash_digits);
    const std::size_t end_of_line = saved.find('\n');
    const Json given = formats::parse_json(saved.substr(0, end_of_line), "the saved state");
    for (const auto& member : given.items()) {
        with_node(member.key(), member.value(), world_.tracks().at(member.key()).replace);
        given_[member.key()] = std::make_shared<const Json>(member.value());
    }
    world_.restore(saved.substr(end_of_line + 1));
}

void naming_the_key(FunctionRef<void()> work) {
    try {
        work();
    } catch (const WrongKey& error) {
        throw InvalidSetting(error.key, error.what());
    }
}

}  // namespace sim::scene
