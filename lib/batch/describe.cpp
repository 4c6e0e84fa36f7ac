#include "batch/describe.hpp"

#include <sys/resource.h>

#include <cstdio>

#include "batch/run/frame_writer.hpp"

namespace sim::batch {
namespace {

using formats::Json;

double peak_memory_bytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return static_cast<double>(usage.ru_maxrss);
#else
    return 1024.0 * static_cast<double>(usage.ru_maxrss);
#endif
}

/// Numbers keep six digits, unless they are whole.
std::string fact_text(const Json& value) {
    if (const std::string* text = value.text()) return *text;
    if (const Json::Array* items = value.items()) {
        std::string list;
        for (const Json& item : *items) list += (list.empty() ? "" : ", ") + fact_text(item);
        return '[' + list + ']';
    }
    std::string exact = formats::format_compact_json(value);
    if (value.number() == nullptr || exact.find('.') == exact.npos) return exact;
    char rounded[32];
    std::snprintf(rounded, sizeof rounded, "%.6g", *value.number());
    return rounded;
}

}  // namespace

Json describe(scene::World& world) {
    const scene::TimeSettings& time = world.settings().time;
    Json objects = Json::object();
    for (const scene::NamedObject& named : world.objects()) {
        Json& facts = objects.set(named.name, Json::object({{"type", named.type}}));
        const Json described = named.object->describe();
        for (const auto& [key, value] : *described.members()) facts.set(key, value);
    }
    Json assets = Json::object();
    for (const auto& [name, hash] : world.assets()) assets.set(name, hash);
    const double disk_bytes = estimate_frame_bytes(world) + static_cast<double>(world.save().size());
    return Json::object({{"frames", time.frames},
                         {"seconds", time.time_of(time.frames)},
                         {"step_duration", time.step_duration()},
                         {"disk_bytes", disk_bytes},
                         {"memory_bytes", peak_memory_bytes()},
                         {"assets", assets},
                         {"objects", objects}});
}

std::string format_description(const Json& description) {
    const auto fact = [&](const char* key) { return fact_text(*description.find(key)); };
    std::string text;
    for (const auto& [name, facts] : *description.find("objects")->members()) {
        text += name + ": " + *facts.find("type")->text() + '\n';
        for (const auto& [key, value] : *facts.members()) {
            if (key != "type") text += "    " + key + ": " + fact_text(value) + '\n';
        }
    }
    return text + fact("frames") + " frames cover " + fact("seconds") + " s in steps of " +
           fact("step_duration") + " s. They take about " +
           format_bytes(*description.find("disk_bytes")->number()) + " of disk, and the loaded scene " +
           format_bytes(*description.find("memory_bytes")->number()) + " of memory.\n";
}

std::string format_bytes(double bytes) {
    constexpr const char* units[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < std::size(units); ++unit) bytes /= 1000;
    char text[32];
    std::snprintf(text, sizeof text, "%.3g %s", bytes, units[unit]);
    return text;
}

}  // namespace sim::batch
