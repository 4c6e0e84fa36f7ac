// The keys of a scene that take tracks, so that a program can set them between steps, and a run
// knows what is still to come.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace sim::scene {

class Node;
class Slot;

struct LiveTrack {
    /// Reads a track, and puts it in the place of the present one.
    std::function<void(const Node&)> replace;
    /// If the node is a constant to which the key must not jump, writes a track that gets there between two
    /// times. Otherwise it writes nothing.
    std::function<void(const Node&, double from, double until, Slot)> ramp;
    /// Gives the time from which the present track holds its value.
    std::function<double()> last_change;
};

using LiveTracks = std::map<std::string, LiveTrack, std::less<>>;  ///< by the key's path

/// A key on the way to the tracks.
struct TrackPath {
    LiveTracks& tracks;
    std::string path;

    TrackPath operator/(std::string_view part) const {
        return {tracks, (path.empty() ? "" : path + '.').append(part)};
    }
};

/// Whether a value of this key type may hold a track.
template <class Type, class Value>
concept HoldsTracks = requires(const Type& type, const TrackPath& at, Value& value) {
    type.list_tracks(at, value);
};

}  // namespace sim::scene
