#include "sim/world.hpp"

#include <pybind11/stl.h>

#include <chrono>

#include "arrays.hpp"
#include "bindings.hpp"

namespace sim::python {
namespace {

/// Lets Python's handlers of signals run, and throws what they raise. Taking the interpreter's lock may wait
/// for another thread, so it is done only now and then.
class SignalCheck {
public:
    void operator()() {
        const auto now = std::chrono::steady_clock::now();
        if (now - last_ < std::chrono::milliseconds(50)) return;
        last_ = now;
        const py::gil_scoped_acquire lock;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// A world that one call at a time may use. The interpreter's lock guards the flag.
class GuardedWorld {
public:
    explicit GuardedWorld(World world) : world_(std::move(world)) {}

    class Turn {
    public:
        explicit Turn(GuardedWorld& guarded) : guarded_(guarded) {
            if (std::exchange(guarded.is_busy_, true))
                throw std::runtime_error("the world is in use by another thread");
        }
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn() { guarded_.is_busy_ = false; }

        World* operator->() const { return &guarded_.world_; }

    private:
        GuardedWorld& guarded_;
    };

    Turn operator->() { return Turn(*this); }

private:
    World world_;
    bool is_busy_ = false;
};

using MeshArrays = std::map<std::string, std::pair<Rows<double>, Rows<std::uint32_t>>>;

/// `file` is read unless there is a `text`.
GuardedWorld load_world(const std::string& file, const std::optional<std::string>& text,
                        std::vector<std::string> overrides, const MeshArrays& meshes, int threads) {
    WorldOptions options{.overrides = std::move(overrides), .execution = {threads, SignalCheck()}};
    for (const auto& [name, arrays] : meshes) options.meshes[name] = mesh_of(arrays.first, arrays.second);
    const py::gil_scoped_release unlocked;
    return GuardedWorld(text ? World::from_json(*text, file, std::move(options))
                             : World(file, std::move(options)));
}

std::vector<std::string> step_world(GuardedWorld& guarded, int frames) {
    const GuardedWorld::Turn world(guarded);
    const py::gil_scoped_release unlocked;
    world->step(frames);
    return world->take_notices();
}

void restore_world(GuardedWorld& guarded, const std::string& saved) {
    const GuardedWorld::Turn world(guarded);
    const py::gil_scoped_release unlocked;
    world->restore(saved);
}

py::dict table_of(GuardedWorld& guarded, const std::string& name) {
    const GuardedWorld::Turn world(guarded);
    return frame_columns_of(world->table(name), world->frame(), world->time());
}

py::dict statistics_of(GuardedWorld& guarded, const std::string& name) {
    const GuardedWorld::Turn world(guarded);
    py::dict row(py::arg("frame") = world->frame(), py::arg("time") = world->time());
    for (const auto& [column, value] : world->statistics(name))
        row[py::str(column)] = value.value_or(std::nan(""));
    return row;
}

py::array image_of(GuardedWorld& world, const std::string& name) {
    const Bitmap bitmap = world->image(name);
    return py::array_t<std::uint8_t>({bitmap.height, bitmap.width, 4}, {4 * bitmap.width, 4, 1},
                                     bitmap.pixels.front().data());
}

}  // namespace

void bind_world(py::module_& module) {
    using Name = const std::string&;
    py::class_<GuardedWorld>(module, "World", py::module_local())
        .def(py::init(&load_world))
        .def("step", &step_world)
        .def("frame", [](GuardedWorld& world) { return world->frame(); })
        .def("time", [](GuardedWorld& world) { return world->time(); })
        .def("digest", [](GuardedWorld& world) { return world->digest(); })
        .def("is_finished", [](GuardedWorld& world) { return world->is_finished(); })
        .def("objects", [](GuardedWorld& world) { return world->objects(); })
        .def("table", &table_of)
        .def("mesh", [](GuardedWorld& world, Name name) { return arrays_of(world->mesh(name)); })
        .def("strands", [](GuardedWorld& world, Name name) { return strands_of(world->mesh(name), name); })
        .def("statistics", &statistics_of)
        .def("image", &image_of)
        .def("people", [](GuardedWorld& world, Name name) { return columns_of(world->people(name)); })
        .def("map", [](GuardedWorld& world, Name name,
                       Name measure) { return columns_of(world->map(name, measure)); })
        .def("settable_keys", [](GuardedWorld& world) { return world->settable_keys(); })
        .def("set",
             [](GuardedWorld& world, Name key, const std::string& text) { world->set_json(key, text); })
        .def("save", [](GuardedWorld& world) { return py::bytes(world->save()); })
        .def("restore", &restore_world)
        .def("resolved", [](GuardedWorld& world) { return world->resolved(); })
        .def("take_notices", [](GuardedWorld& world) { return world->take_notices(); });
}

}  // namespace sim::python
