#include "formats/run/manifest.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "formats/errors.hpp"
#include "formats/json.hpp"

namespace sim::formats {
namespace {

constexpr int manifest_format = 1;

// Each in the order of its enum.
constexpr std::array<std::string_view, 5> status_names = {"running", "complete", "interrupted", "diverged",
                                                          "failed"};
constexpr std::array<std::string_view, 6> form_names = {"none",   "surface", "posed",
                                                        "glyphs", "points",  "jointed"};

constexpr std::pair<std::string_view, bool Presentation::*> presentation_flags[] = {
    {"still", &Presentation::still},     {"scenery", &Presentation::scenery},
    {"endless", &Presentation::endless}, {"on_floor", &Presentation::on_floor},
    {"flat", &Presentation::flat},       {"has_image", &Presentation::has_image},
    {"soft", &Presentation::soft}};

constexpr std::pair<std::string_view, std::vector<FloorPlan::Polygon> FloorPlan::*> floor_plan_parts[] = {
    {"walkable", &FloorPlan::walkable}, {"obstacles", &FloorPlan::obstacles}, {"exits", &FloorPlan::exits}};

Json polygons_as_json(const std::vector<FloorPlan::Polygon>& polygons) {
    Json all = Json::array();
    for (const FloorPlan::Polygon& polygon : polygons) {
        Json points = Json::array();
        for (const Vec2& point : polygon) points.push_back(Json::array({point.x, point.y}));
        all.push_back(std::move(points));
    }
    return all;
}

Json joints_as_json(const std::vector<skeleton::Joint>& joints) {
    const auto vector = [](const Vec3& v) { return Json::array({v.x, v.y, v.z}); };
    Json all = Json::array();
    for (const skeleton::Joint& joint : joints) {
        Json json = Json::object({{"name", joint.name}, {"offset", vector(joint.offset)}});
        if (joint.parent) json["parent"] = *joint.parent;
        if (joint.tip) json["tip"] = vector(*joint.tip);
        all.push_back(std::move(json));
    }
    return all;
}

Json object_as_json(const Manifest::Object& object) {
    const Presentation& presentation = object.presentation;
    Json json =
        Json::object({{"type", object.type}, {"form", form_names[static_cast<int>(presentation.form)]}});
    for (const auto& [key, flag] : presentation_flags) {
        if (presentation.*flag) json[key] = true;
    }
    for (const auto& [key, part] : floor_plan_parts) {
        const auto& polygons = presentation.floor_plan.*part;
        if (!polygons.empty()) json[key] = polygons_as_json(polygons);
    }
    if (!presentation.joints.empty()) json["joints"] = joints_as_json(presentation.joints);
    return json;
}

class ManifestParser {
public:
    explicit ManifestParser(const std::string& file) : file_(file) {}

    Manifest parse(const Json& json) const {
        if (number(json, "format_version") != manifest_format) throw wrong("format_version");
        Manifest manifest{.sim_version = text(json, "sim_version"),
                          .status = static_cast<RunStatus>(choice(json, "status", status_names)),
                          .cause = json.contains("cause") ? text(json, "cause") : "",
                          .digest = text(json, "digest"),
                          .fps = number(json, "fps"),
                          .scene_hash = text(json, "scene_hash")};
        const double frames = number(json, "frames");
        if (!(frames >= -1 && frames <= std::numeric_limits<int>::max())) throw wrong("frames");
        if (!(manifest.fps > 0)) throw wrong("fps");
        manifest.frames = static_cast<int>(frames);
        for (const auto& [name, hash] : need<Json::object_t>(member(json, "assets"), "assets")) {
            manifest.assets[name] = need<std::string>(hash, "assets");
        }
        for (const auto& [name, object] : need<Json::object_t>(member(json, "objects"), "objects")) {
            if (!is_object_name(name)) throw wrong("objects");
            manifest.objects.push_back({name, text(object, "type"), presentation(object)});
        }
        return manifest;
    }

private:
    InputError wrong(std::string_view key) const {
        return InputError(file_ + ": is not the manifest of a run: \"" + std::string(key) +
                          "\" is missing or wrong");
    }

    template <class Value>
    const Value& need(const Json& json, std::string_view key) const {
        const auto* value = json.get_ptr<const Value*>();
        if (value == nullptr) throw wrong(key);
        return *value;
    }

    double as_number(const Json& json, std::string_view key) const {
        if (!json.is_number()) throw wrong(key);
        return json.get<double>();
    }

    const Json& member(const Json& json, std::string_view key) const {
        if (!json.contains(key)) throw wrong(key);
        return *json.find(key);
    }
    double number(const Json& json, std::string_view key) const { return as_number(member(json, key), key); }
    std::string text(const Json& json, std::string_view key) const {
        return need<std::string>(member(json, key), key);
    }

    int choice(const Json& json, std::string_view key, std::span<const std::string_view> names) const {
        const auto found = std::find(names.begin(), names.end(), text(json, key));
        if (found == names.end()) throw wrong(key);
        return static_cast<int>(found - names.begin());
    }

    FloorPlan::Polygon polygon(const Json& json, std::string_view key) const {
        FloorPlan::Polygon points;
        for (const Json& point : need<Json::array_t>(json, key)) {
            const Json::array_t& pair = need<Json::array_t>(point, key);
            if (pair.size() != 2) throw wrong(key);
            points.push_back({as_number(pair[0], key), as_number(pair[1], key)});
        }
        return points;
    }

    Vec3 vector(const Json& json, std::string_view key) const {
        const Json::array_t& items = need<Json::array_t>(member(json, key), key);
        if (items.size() != 3) throw wrong(key);
        return {as_number(items[0], key), as_number(items[1], key), as_number(items[2], key)};
    }

    std::vector<skeleton::Joint> joints(const Json::array_t& items) const {
        std::vector<skeleton::Joint> all;
        for (const Json& json : items) {
            skeleton::Joint joint{.name = text(json, "name"), .offset = vector(json, "offset")};
            if (json.contains("tip")) joint.tip = vector(json, "tip");
            if (json.contains("parent")) {
                const double parent = number(json, "parent");
                if (!(parent >= 0 && parent < static_cast<double>(items.size()))) throw wrong("parent");
                joint.parent = static_cast<std::uint32_t>(parent);
            }
            all.push_back(std::move(joint));
        }
        return all;
    }

    Presentation presentation(const Json& json) const {
        Presentation result{.form = static_cast<Presentation::Form>(choice(json, "form", form_names))};
        for (const auto& [key, flag] : presentation_flags) {
            if (const Json* given = find_member(json, key)) result.*flag = need<bool>(*given, key);
        }
        for (const auto& [key, part] : floor_plan_parts) {
            const Json* given = find_member(json, key);
            if (given == nullptr) continue;
            for (const Json& points : need<Json::array_t>(*given, key)) {
                (result.floor_plan.*part).push_back(polygon(points, key));
            }
        }
        if (const Json* given = find_member(json, "joints"))
            result.joints = joints(need<Json::array_t>(*given, "joints"));
        return result;
    }

    const std::string& file_;
};

}  // namespace

std::string_view name_of(RunStatus status) { return status_names[static_cast<int>(status)]; }

bool is_object_name(std::string_view name) {
    return !name.empty() && name.find_first_of(std::string_view("./\0", 3)) == name.npos;
}

std::string format_manifest(const Manifest& manifest) {
    Json json = Json::object({{"format_version", manifest_format},
                              {"sim_version", manifest.sim_version},
                              {"status", name_of(manifest.status)},
                              {"frames", manifest.frames},
                              {"digest", manifest.digest},
                              {"fps", manifest.fps},
                              {"scene_hash", manifest.scene_hash}});
    if (!manifest.cause.empty()) json["cause"] = manifest.cause;
    Json& assets = json["assets"] = Json::object();
    for (const auto& [name, hash] : manifest.assets) add_member(assets, name) = hash;
    Json& objects = json["objects"] = Json::object();
    for (const Manifest::Object& object : manifest.objects)
        add_member(objects, object.name) = object_as_json(object);
    return format_json(json);
}

Manifest parse_manifest(std::string_view text, const std::string& file) {
    return ManifestParser(file).parse(parse_json(text, file));
}

}  // namespace sim::formats
