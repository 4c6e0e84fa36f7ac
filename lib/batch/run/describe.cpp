#include "batch/run/describe.hpp"

#include "batch/run/estimates.hpp"
#include "formats/number_text.hpp"
#include "formats/text.hpp"

namespace sim::batch {
namespace {

using formats::format_bytes;
using formats::Json;

/// Numbers keep six digits, unless they are whole.
std::string fact_text(const Json& value) {
    if (const std::string* text = value.text()) return *text;
    if (const Json::Array* items = value.items()) {
        std::vector<std::string> texts;
        for (const Json& item : *items) texts.push_back(fact_text(item));
        return '[' + formats::listed(texts) + ']';
    }
    std::string exact = formats::format_compact_json(value);
    if (value.number() == nullptr || exact.find('.') == exact.npos) return exact;
    return formats::rounded_text(*value.number(), 6);
}

}  // namespace

Json describe(scene::World& world, int threads) {
    const scene::TimeSettings& time = world.settings().time;
    Json objects = Json::object();
    for (const scene::NamedObject& named : world.objects()) {
        Json facts = named.object->describe();
        facts.members()->insert(facts.members()->begin(), {"type", named.type});
        objects.members()->push_back({named.name, std::move(facts)});
    }
    Json assets = Json::object();
    for (const auto& [name, hash] : world.assets()) assets.set(name, hash);
    const double disk_bytes = estimate_disk_bytes(world);
    return Json::object({{"frames", time.frames},
                         {"seconds", time.time_of(time.frames)},
                         {"step_duration", time.step_duration()},
                         {"disk_bytes", disk_bytes},
                         {"memory_bytes", estimate_memory_bytes(world, threads)},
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
           format_bytes(*description.find("disk_bytes")->number()) + " of disk and " +
           format_bytes(*description.find("memory_bytes")->number()) + " of memory.\n";
}

}  // namespace sim::batch
