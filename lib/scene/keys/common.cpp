#include "scene/keys/common.hpp"

#include <nlohmann/json.hpp>

namespace sim::scene {
namespace {

/// The three ways to write a rotation.
struct RotationForms {
    Vec3 axis{0, 1, 0};
    double angle_deg = 0;
    std::array<double, 4> quaternion{1, 0, 0, 0};
    Vec3 euler_deg;
    std::size_t order = 0;
    Quat result;
};

void declare_rotation_forms(Keys& keys, RotationForms& forms) {
    const Words orders{"zxy", "xyz", "xzy", "yxz", "yzx", "zyx"};
    for (const std::string_view other : {"quaternion", "euler_deg"}) {
        keys.exclusive("axis", other);
        keys.exclusive("angle_deg", other);
    }
    keys.exclusive("quaternion", "euler_deg");
    keys.exclusive("order", "quaternion");
    keys.exclusive("order", "axis");
    keys.optional("axis", forms.axis, Direction(), "The axis of a right-handed rotation by `angle_deg`.");
    keys.optional("angle_deg", forms.angle_deg, Number("°"), "The angle of rotation about `axis`.");
    keys.optional("quaternion", forms.quaternion, list_of(4, Number()),
                  "The rotation as a quaternion [w, x, y, z], of any length but zero.");
    keys.optional("euler_deg", forms.euler_deg, Vector("°"),
                  "The rotation as angles about the fixed x, y and z axes.");
    keys.optional("order", forms.order, orders, "The order in which `euler_deg` are applied.");
    keys.check(keys.given("axis") == keys.given("angle_deg"), "", "axis and angle_deg go together");
    keys.check(keys.given("euler_deg") || !keys.given("order"), "order", "order goes with euler_deg");

    if (keys.given("axis")) {
        forms.result = from_axis_angle(forms.axis, radians(forms.angle_deg));
    } else if (keys.given("euler_deg")) {
        forms.result = from_euler(forms.euler_deg * radians(1), orders[forms.order]);
    } else {
        const auto [w, x, y, z] = forms.quaternion;
        forms.result = {w, {x, y, z}};
        keys.check(length(forms.result) > 0, "quaternion", "a quaternion cannot be all zeros");
        forms.result = as_unit(forms.result);
    }
}

struct DistributionForms {
    using Pair = std::array<double, 2>;
    std::optional<Pair> uniform, normal, lognormal;
    std::optional<double> min, max;
};

Record<DistributionForms> distribution_forms(const Number& number) {
    return Record<DistributionForms>([number](Keys& keys, DistributionForms& forms) {
        keys.exclusive("uniform", "normal");
        keys.exclusive("uniform", "lognormal");
        keys.exclusive("normal", "lognormal");
        keys.optional("uniform", forms.uniform, list_of(2, number),
                      "The lowest and the highest value of a uniform distribution.");
        keys.optional("normal", forms.normal, list_of(2, Number()),
                      "The mean and the standard deviation of a normal distribution.");
        keys.optional("lognormal", forms.lognormal, list_of(2, Number().at_least(0)),
                      "The mean and the standard deviation of a log-normal value, not of its logarithm.");
        keys.optional("min", forms.min, number, "The lowest value allowed. A lower draw is drawn again.");
        keys.optional("max", forms.max, number, "The highest value allowed. A higher draw is drawn again.");
        const int given = (forms.uniform ? 1 : 0) + (forms.normal ? 1 : 0) + (forms.lognormal ? 1 : 0);
        keys.check(given == 1, "", "give one of uniform, normal and lognormal");
        keys.check(!forms.uniform || (*forms.uniform)[0] <= (*forms.uniform)[1], "uniform",
                   "the lower end comes first");
        keys.check(!forms.normal || (*forms.normal)[1] >= 0, "normal.1", "a deviation cannot be negative");
        keys.check(!forms.lognormal || (*forms.lognormal)[0] > 0, "lognormal.0", "the mean must be above 0");
        keys.check(!forms.min || !forms.max || *forms.min < *forms.max, "max", "must be above min");
    });
}

/// The limit that keeps a normal distribution's draws within `number` on one side (−1 or 1) of its mean.
double limit_of_normal(const Node& node, const Distribution& normal, const Number& number, double side) {
    // Beyond eight deviations a draw is rarer than one in 10¹⁵. A cut within three would change the spread.
    constexpr int never_reached = 8, nearest_cut = 3;
    const std::string key = side < 0 ? "\"min\"" : "\"max\"";
    for (int deviations = never_reached; deviations >= nearest_cut; --deviations) {
        const double limit = normal.first + side * deviations * normal.second;
        if (!number.accepts(limit)) continue;
        if (deviations == never_reached) return side * infinity;
        node.document().notice(node.document().path_of(node.json()) + ": " + key + " is taken to be " +
                               std::to_string(deviations) +
                               " deviations from the mean, since every draw must be a " + number.title());
        return limit;
    }
    node.fail("needs a " + key + ", since every draw must be a " + number.title());
}

/// A rotation's constant and its track are both objects, so that a later file or override adds its keys to
/// those of the other form. This leaves the later form.
void drop_replaced_form(const Node& node) {
    const auto is_of_track = [](const std::string& key) { return key == "keys" || key == "interpolation"; };
    std::array<int, 2> turns{-1, -1};  // of the constant and of the track
    for (const auto& [key, value] : node.members())
        turns[is_of_track(key)] = max(turns[is_of_track(key)], value.turn());
    std::vector<std::string> replaced;
    for (const auto& [key, value] : node.members()) {
        if (turns[is_of_track(key)] < turns[!is_of_track(key)]) replaced.push_back(key);
    }
    for (const std::string& key : replaced) node.erase(key);
}

/// The time from which a track holds its value. A spline swings on for one more key.
template <class Value>
double last_change_of(const Track<Value>& track) {
    std::size_t last = track.keys.size() - 1;
    while (last > 0 && track.keys[last].value == track.keys[last - 1].value) --last;
    if (last == 0) return -infinity;
    if (track.interpolation == Interpolation::spline) last = min(last + 1, track.keys.size() - 1);
    return track.keys[last].time;
}

}  // namespace

void Rotation::read(const Node& node, Quat& value) {
    if (!node.is_object()) {
        node.fail_expecting(
            R"(a rotation: {"axis": [x, y, z], "angle_deg": a}, {"euler_deg": [x, y, z]} or {"quaternion": [w, x, y, z]})");
    }
    RotationForms forms;
    Record<RotationForms>(declare_rotation_forms).read(node, forms);
    value = forms.result;
}

void Rotation::write(Slot slot, const Quat& value) {
    slot.add("quaternion").json() = {value.w, value.v.x, value.v.y, value.v.z};
}

void Rotation::schema(Schema schema) {
    Defined{"rotation", Record<RotationForms>(declare_rotation_forms)}.schema(schema);
}

template <class Type, class Value>
Record<Track<Value>> Animated<Type, Value>::keyed() const {
    using Key = typename Track<Value>::Key;
    const Record<Key> key_type([this](Keys& keys, Key& key) {
        keys.required("time", key.time, Number("s"), "The time of the key.");
        keys.required("value", key.value, type_, "The track's value at the key's time.");
    });
    return Record<Track<Value>>([key_type](Keys& keys, Track<Value>& track) {
        keys.required(
            "keys", track.keys, List(key_type, 1),
            "The track's keys, in order of time. The first and last values hold before and after them.");
        keys.optional("interpolation", track.interpolation, Words{"linear", "step", "smooth", "spline"},
                      "The interpolation between keys. `smooth` slows to a stop at every key; `spline` "
                      "passes through them without a jolt.");
        for (std::size_t i = 1; i < track.keys.size(); ++i) {
            if (track.keys[i].time > track.keys[i - 1].time) continue;
            keys.check(false, "keys." + std::to_string(i) + ".time", "must be later than the key before it");
        }
    });
}

template <class Type, class Value>
void Animated<Type, Value>::read(const Node& node, Track<Value>& track) const {
    if (std::is_same_v<Value, Quat> && node.is_object()) drop_replaced_form(node);
    // Of the constants only a rotation is an object, so any other object is a track, however it is spelled.
    const bool may_be_constant = !node.is_object() || std::is_same_v<Value, Quat>;
    if (!may_be_constant || node.find("keys") || node.find("interpolation")) return keyed().read(node, track);
    track.keys.resize(1);
    type_.read(node, track.keys[0].value);
}

template <class Type, class Value>
void Animated<Type, Value>::write(Slot slot, const Track<Value>& track) const {
    track.is_constant() ? type_.write(slot, track.keys[0].value) : keyed().write(slot, track);
}

template <class Type, class Value>
void Animated<Type, Value>::list_tracks(const TrackPath& at, Track<Value>& track) const {
    const auto replacement = std::make_shared<typename Track<Value>::Replacement>();
    track.replacement = replacement;
    LiveTrack& live = at.tracks[at.path];
    live.replace = [type = *this, replacement](const Node& node) {
        Track<Value> given;
        type.read(node, given);
        replacement->track = std::move(given);
    };
    live.last_change = [replacement, given = last_change_of(track)] {
        return replacement->track ? last_change_of(*replacement->track) : given;
    };
    if (is_set_at_once_) return;
    live.ramp = [type = *this, track](const Node& node, double from, double until, Slot slot) {
        Track<Value> given;
        type.read(node, given);
        if (!given.is_constant() || given.at(until) == track.at(from)) return;
        given.keys = {{from, track.at(from)}, {until, given.at(until)}};
        given.interpolation = Interpolation::linear;
        type.write(slot, given);
    };
}

template <class Type, class Value>
void Animated<Type, Value>::schema(Schema schema) const {
    schema.any_of("", type_, keyed());
    Json& json = schema.json();
    json["title"] = "track of " + json["anyOf"][0]["title"].get<std::string>();
    json["anyOf"][1]["title"] = "track";
}

template class Animated<Number, double>;
template class Animated<FlatVector, Vec2>;
template class Animated<Vector, Vec3>;
template class Animated<Rotation, Quat>;

void Drawn::read(const Node& node, Distribution& value) const {
    value = {};
    if (!node.is_object()) return number_.read(node, value.first);
    DistributionForms forms;
    distribution_forms(number_).read(node, forms);
    using Kind = Distribution::Kind;
    const Kind kind = forms.uniform ? Kind::uniform : forms.normal ? Kind::normal : Kind::lognormal;
    const auto [first, second] = forms.uniform  ? *forms.uniform
                                 : forms.normal ? *forms.normal
                                                : *forms.lognormal;
    value = {kind, first, second, forms.min.value_or(-infinity), forms.max.value_or(infinity)};
    if (kind == Kind::normal) {
        if (!forms.min) value.min = limit_of_normal(node, value, number_, -1);
        if (!forms.max) value.max = limit_of_normal(node, value, number_, 1);
    } else if (kind == Kind::lognormal) {
        const double lowest = forms.min.value_or(first * 1e-30);  // just above zero
        if (!number_.accepts(lowest) || !number_.accepts(value.max))
            node.fail("needs a \"min\" and a \"max\", since every draw must be a " + number_.title());
    }
}

void Drawn::write(Slot slot, const Distribution& value) {
    if (value.kind == Distribution::Kind::constant) return slot.set(value.first);
    constexpr const char* names[] = {"", "uniform", "normal", "lognormal"};
    slot.add(names[static_cast<int>(value.kind)]).json() = {value.first, value.second};
    if (value.min > -infinity) slot.add("min").set(value.min);
    if (value.max < infinity) slot.add("max").set(value.max);
}

void Drawn::schema(Schema schema) const {
    schema.any_of("distribution of " + number_.title(), number_,
                  Defined{"distribution", distribution_forms(Number())});
}

void File::read(const Node& node, TextFile& file) {
    const Document::File opened = node.document().open(node);
    file = {opened.name, opened.text, opened.path.string()};
}

void declare_pose(Keys& keys, Pose& pose) {
    keys.optional("position", pose.position, Vector("m"), "The position of the shape's origin.");
    keys.optional("rotation", pose.rotation, Rotation(), "The shape's rotation about its origin.");
}

void declare_surface(Keys& keys, Surface& surface) {
    keys.optional(
        "friction", surface.friction, Number().at_least(0),
        "Coulomb's coefficient of friction. A contact uses the geometric mean of its two surfaces' values.");
    keys.optional(
        "restitution", surface.restitution, Number().between(0, 1),
        "The ratio of rebound speed to impact speed. A contact uses the larger of its two surfaces' values.");
}

void declare_rolling_resistance(Keys& keys, Surface& surface) {
    keys.optional("rolling_resistance", surface.rolling_resistance, Number("m").at_least(0),
                  "The torque against a body's rolling, over the load. A contact uses the larger of its two "
                  "surfaces' values.");
}

}  // namespace sim::scene
