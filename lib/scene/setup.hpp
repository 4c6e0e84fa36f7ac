// What objects and systems can reach while a world is built.
#pragma once

#include <functional>
#include <stdexcept>

#include "kernels/math/random.hpp"
#include "scene/world.hpp"

namespace sim::scene {

class Setup {
public:
    /// `name` is that of the object being built; empty while a system starts.
    Setup(Contents& contents, std::string name) : contents_(contents), name_(std::move(name)) {}

    const std::string& name() const { return name_; }
    const SceneSettings& settings() const { return contents_.settings; }

    /// A stream that depends on the seed and the object's name alone.
    Random random() const { return Random(settings().seed).branch(name_); }

    /// All objects have the same seed for gusts, so that those in one wind feel the same gusts.
    std::uint64_t gust_seed() const { return contents_.gust_seed.value_or(Random(settings().seed).bits()); }

    /// The shared system of this type; see object_types.cpp.
    template <class Shared>
    Shared& shared() const {
        for (const auto& system : contents_.systems) {
            if (auto* found = dynamic_cast<Shared*>(system.get())) return *found;
        }
        throw std::logic_error("a shared system is missing from object_types.cpp");
    }

    /// The world's one `Common`, which is made when first asked for. It holds what objects work out alike.
    template <class Common>
    Common& common() const {
        std::shared_ptr<void>& held = contents_.common[typeid(Common)];
        if (!held) held = std::make_shared<Common>();
        return *static_cast<Common*>(held.get());
    }

    /// Adds a system that serves this object alone.
    template <class Own, class... Arguments>
    Own& add_system(Arguments&&... arguments) {
        contents_.systems.push_back(std::make_unique<Own>(std::forward<Arguments>(arguments)...));
        return static_cast<Own&>(*contents_.systems.back());
    }

    /// The object called `name`, which the setting `key` asks for. Throws InvalidSetting if there is none.
    /// It may not be built before Object::connect.
    Object& find(const std::string& name, const std::string& key) const;
    /// Likewise its `type`.
    const std::string& type_of(const std::string& name, const std::string& key) const;

    /// Whether the object has already taken a step when `system` takes it. Not for use before
    /// Object::connect.
    bool is_stepped_before(const Object& object, const System& system) const;

    /// Whether the object being built is the scene's only one.
    bool is_alone() const { return contents_.objects.size() == 1 && contents_.objects[0].name == name_; }

    /// Whether any object is stepped in a later phase. Not for use before Object::connect.
    bool has_objects_after(Phase phase) const;

    /// Tells the user what was assumed or repaired.
    void notice(const std::string& text) const { notifier()(text); }
    void notice(const std::vector<std::string>& texts) const;

    /// Gives notices later, while the world is stepped. It must not be called inside a parallel loop.
    std::function<void(const std::string&)> notifier() const;

private:
    Contents& contents_;
    std::string name_;
};

}  // namespace sim::scene
