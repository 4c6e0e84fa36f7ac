// The keys that the winds on cloth and on rods share.
#pragma once

#include "scene/keys/common.hpp"

namespace sim::scene {

template <class Wind>
void declare_air(Keys& keys, Wind& wind) {
    keys.optional("velocity", wind.velocity, Animated(Vector("m/s")).set_at_once(), "The wind's velocity.");
    keys.optional("air_density", wind.air_density, Number("kg/m³").at_least(0), "The air's density.");
}

template <class Wind>
void declare_gusts(Keys& keys, Wind& wind) {
    keys.optional("gusts", wind.gusts, Number().between(0, 10),
                  "The root mean square of the gusts, over the wind's speed.");
    keys.optional("gust_size", wind.gust_size, Number("m").above(0),
                  "The distance over which a gust extends, roughly.");
}

/// The keys of a wind, or its velocity alone.
template <class Wind, void (*Declare)(Keys&, Wind&)>
struct WindOrVelocity {
    static Record<Wind> record() { return Record<Wind>(Declare); }

    static void read(const Node& node, Wind& wind) {
        if (node.is_object() && !node.find("keys")) return record().read(node, wind);
        Animated(Vector("m/s")).read(node, wind.velocity);
    }
    static void write(Slot slot, const Wind& wind) { record().write(slot, wind); }
    static void list_tracks(const TrackPath& at, Wind& wind) { record().list_tracks(at, wind); }
    static void schema(Schema schema) {
        schema.any_of("wind, or its velocity", record(), Animated(Vector("m/s")));
    }
};

}  // namespace sim::scene
