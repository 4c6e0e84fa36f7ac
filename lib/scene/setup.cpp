#include "scene/setup.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/core/errors.hpp"
#include "scene/keys/spelling.hpp"

namespace sim::scene {
namespace {

const NamedObject& named(const Contents& contents, const std::string& name, const std::string& key) {
    const auto found = std::ranges::lower_bound(contents.objects, name, {}, &NamedObject::name);
    if (found != contents.objects.end() && found->name == name) return *found;
    std::vector<std::string_view> names;
    names.reserve(contents.objects.size());
    for (const NamedObject& each : contents.objects) names.push_back(each.name);
    throw InvalidSetting(key, "there is no object \"" + name + "\"; " + suggest(name, names));
}

/// Who is stepped when, looked up once for all the objects that ask.
struct StepOrder {
    std::map<const Object*, const System*> system_of;
    std::map<const System*, std::size_t> place_of;
    std::optional<Phase> last_phase;  ///< in which an object is stepped

    const StepOrder& updated(const Contents& contents) {
        if (system_of.size() == contents.objects.size()) return *this;
        for (const auto& system : contents.systems) place_of.try_emplace(system.get(), place_of.size());
        for (const NamedObject& each : contents.objects) {
            assert(each.system != nullptr);
            system_of[each.object.get()] = each.system;
            last_phase = std::max(last_phase, std::optional(each.system->phase()));
        }
        return *this;
    }
};

}  // namespace

Object& Setup::find(const std::string& name, const std::string& key) const {
    return *named(contents_, name, key).object;
}

const std::string& Setup::type_of(const std::string& name, const std::string& key) const {
    return named(contents_, name, key).type;
}

bool Setup::is_stepped_before(const Object& object, const System& system) const {
    const StepOrder& order = common<StepOrder>().updated(contents_);
    const auto turn_of = [&](const System* wanted) {
        return std::pair(wanted->phase(), order.place_of.at(wanted));
    };
    return turn_of(order.system_of.at(&object)) < turn_of(&system);
}

bool Setup::has_objects_after(Phase phase) const {
    return common<StepOrder>().updated(contents_).last_phase > phase;
}

void Setup::notice(const std::vector<std::string>& texts) const {
    for (const std::string& text : texts) notice(text);
}

std::function<void(const std::string&)> Setup::notifier() const {
    return [&notices = contents_.notices, prefix = name_.empty() ? "" : name_ + ": "](
               const std::string& text) { notices.push_back(prefix + text); };
}

}  // namespace sim::scene
