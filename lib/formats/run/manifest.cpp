#include "formats/run/manifest.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "formats/core/errors.hpp"
#include "formats/core/json.hpp"

namespace sim::formats {
namespace {

constexpr int manifest_format = 1;

// Each in the order of its enum.
constexpr std::array<std::string_view, 5> status_names = {"running", "complete", "interrupted", "diverged",
                                                          "failed"};
constexpr std::array<std::string_view, 9> form_names = {"none",    "surface", "posed",  "glyphs",  "points",
                                                        "jointed", "strands", "liquid", "shallows"};

constexpr std::pair<std::string_view, bool Presentation::*> presentation_flags[] = {
    {"still", &Presentation::still},
    {"scenery", &Presentation::scenery},
    {"endless", &Presentation::endless},
    {"on_floor", &Presentation::on_floor},
    {"flat", &Presentation::flat},
    {"has_image", &Presentation::has_image},
    {"soft", &Presentation::soft},
    {"has_cells", &Presentation::has_cells},
    {"has_fields", &Presentation::has_fields}};

constexpr std::pair<std::string_view, std::vector<FloorPlan::Polygon> FloorPlan::Level::*> level_parts[] = {
    {"walkable", &FloorPlan::Level::walkable},
    {"obstacles", &FloorPlan::Level::obstacles},
    {"exits", &FloorPlan::Level::exits}};

Json points_as_json(std::span<const Vec2> points) {
    Json all = Json::array();
    for (const Vec2& point : points) all.push_back(Json::array({point.x, point.y}));
    return all;
}

/// The polygons of a level without a name stand in the object itself.
void add_floor_plan(Json& json, const FloorPlan& plan) {
    for (const FloorPlan::Level& level : plan.levels) {
        if (plan.has_named_levels())
            json["levels"].push_back(Json::object({{"name", level.name}, {"elevation", level.elevation}}));
        Json& home = plan.has_named_levels() ? json["levels"].back() : json;
        for (const auto& [key, part] : level_parts) {
            for (const FloorPlan::Polygon& polygon : level.*part)
                home[key].push_back(points_as_json(polygon));
        }
    }
    for (const auto& [name, from_level, to_level, from, to] : plan.stairs) {
        json["stairs"].push_back(Json::object({{"name", name},
                                               {"from_level", from_level},
                                               {"to_level", to_level},
                                               {"from", points_as_json(from)},
                                               {"to", points_as_json(to)}}));
    }
    for (const auto& [name, level, points] : plan.doors)
        json["doors"].push_back(
            Json::object({{"name", name}, {"level", level}, {"points", points_as_json(points)}}));
    for (const auto& [name, level, cell_size] : plan.maps)
        json["maps"].push_back(Json::object({{"name", name}, {"level", level}, {"cell_size", cell_size}}));
}

Json as_json(const Vec3& v) { return Json::array({v.x, v.y, v.z}); }

Json joints_as_json(const std::vector<skeleton::Joint>& joints) {
    Json all = Json::array();
    for (const skeleton::Joint& joint : joints) {
        Json json = Json::object({{"name", joint.name}, {"offset", as_json(joint.offset)}});
        if (joint.parent) json["parent"] = *joint.parent;
        if (joint.tip) json["tip"] = as_json(*joint.tip);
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
    add_floor_plan(json, presentation.floor_plan);
    if (!presentation.joints.empty()) json["joints"] = joints_as_json(presentation.joints);
    if (presentation.center_of_mass) json["center_of_mass"] = as_json(*presentation.center_of_mass);
    if (presentation.form == Presentation::Form::strands) {
        json["vertices_each"] = presentation.strands.vertices_each;
        json["radius"] = presentation.strands.radius;
    }
    if (presentation.form == Presentation::Form::shallows) json["cells"] = presentation.basin;
    if (presentation.color) json["color"] = as_json(*presentation.color);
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
                          .scene_hash = text(json, "scene_hash"),
                          .defaults_of = json.contains("defaults_of") ? text(json, "defaults_of") : ""};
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

    /// A list that is empty is left out.
    std::span<const Json> items(const Json& json, std::string_view key) const {
        return json.contains(key) ? need<Json::array_t>(member(json, key), key) : std::span<const Json>();
    }

    FloorPlan::Edge edge(const Json& json, std::string_view key) const {
        const FloorPlan::Polygon ends = polygon(member(json, key), key);
        if (ends.size() != 2) throw wrong(key);
        return {ends[0], ends[1]};
    }

    /// These names become parts of the names of files.
    std::string plain_name(const Json& json) const {
        if (!is_object_name(text(json, "name"))) throw wrong("name");
        return text(json, "name");
    }

    FloorPlan::Level with_polygons(FloorPlan::Level level, const Json& json) const {
        for (const auto& [key, part] : level_parts) {
            for (const Json& points : items(json, key)) (level.*part).push_back(polygon(points, key));
        }
        return level;
    }

    FloorPlan floor_plan(const Json& json) const {
        FloorPlan plan;
        for (const Json& level : items(json, "levels"))
            plan.levels.push_back(with_polygons({plain_name(level), number(level, "elevation")}, level));
        if (plan.levels.empty()) plan.levels.push_back(with_polygons({}, json));
        const auto level_of = [&](const Json& item, std::string_view key) {
            const double index = number(item, key);
            if (!(index >= 0 && index < static_cast<double>(plan.levels.size()))) throw wrong(key);
            return static_cast<std::size_t>(index);
        };
        for (const Json& stair : items(json, "stairs")) {
            plan.stairs.push_back({plain_name(stair), level_of(stair, "from_level"),
                                   level_of(stair, "to_level"), edge(stair, "from"), edge(stair, "to")});
        }
        for (const Json& door : items(json, "doors"))
            plan.doors.push_back({plain_name(door), level_of(door, "level"), edge(door, "points")});
        for (const Json& map : items(json, "maps"))
            plan.maps.push_back({plain_name(map), level_of(map, "level"), number(map, "cell_size")});
        return plan;
    }

    Vec3 vector(const Json& json, std::string_view key) const {
        const std::span<const Json> xyz = items(json, key);
        if (xyz.size() != 3) throw wrong(key);
        return {as_number(xyz[0], key), as_number(xyz[1], key), as_number(xyz[2], key)};
    }

    std::vector<skeleton::Joint> joints(const Json::array_t& list) const {
        std::vector<skeleton::Joint> all;
        for (const Json& json : list) {
            skeleton::Joint joint{.name = text(json, "name"), .offset = vector(json, "offset")};
            if (json.contains("tip")) joint.tip = vector(json, "tip");
            if (json.contains("parent")) {
                const double parent = number(json, "parent");
                if (!(parent >= 0 && parent < static_cast<double>(list.size()))) throw wrong("parent");
                joint.parent = static_cast<std::uint32_t>(parent);
            }
            all.push_back(std::move(joint));
        }
        return all;
    }

    Presentation::Strands strands(const Json& json) const {
        const double each = number(json, "vertices_each"), radius = number(json, "radius");
        if (!(each >= 2 && each <= UINT32_MAX && each == floor(each))) throw wrong("vertices_each");
        if (!(radius >= 0)) throw wrong("radius");
        return {static_cast<std::uint32_t>(each), radius};
    }

    Presentation::Basin basin(const Json& json) const {
        const std::span<const Json> counts = items(json, "cells");
        Presentation::Basin cells{};
        if (counts.size() != cells.size()) throw wrong("cells");
        for (std::size_t axis = 0; axis < cells.size(); ++axis) {
            const double count = as_number(counts[axis], "cells");
            if (!(count >= 1 && count <= UINT32_MAX && count == floor(count))) throw wrong("cells");
            cells[axis] = static_cast<std::uint32_t>(count);
        }
        return cells;
    }

    Vec3 color(const Json& json) const {
        const Vec3 rgb = vector(json, "color");
        for (int channel = 0; channel < 3; ++channel) {
            if (!(rgb[channel] >= 0 && rgb[channel] <= 1)) throw wrong("color");
        }
        return rgb;
    }

    Presentation presentation(const Json& json) const {
        Presentation result{.form = static_cast<Presentation::Form>(choice(json, "form", form_names))};
        for (const auto& [key, flag] : presentation_flags) {
            if (const Json* given = find_member(json, key)) result.*flag = need<bool>(*given, key);
        }
        if (result.on_floor) result.floor_plan = floor_plan(json);
        if (const Json* given = find_member(json, "joints"))
            result.joints = joints(need<Json::array_t>(*given, "joints"));
        if (json.contains("center_of_mass")) result.center_of_mass = vector(json, "center_of_mass");
        if (result.form == Presentation::Form::strands) result.strands = strands(json);
        if (result.form == Presentation::Form::shallows) result.basin = basin(json);
        if (json.contains("color")) result.color = color(json);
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
    if (!manifest.defaults_of.empty()) json["defaults_of"] = manifest.defaults_of;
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
