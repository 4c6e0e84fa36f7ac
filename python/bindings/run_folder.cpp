#include "formats/run/run_folder.hpp"

#include <pybind11/stl.h>

#include "arrays.hpp"
#include "bindings.hpp"

namespace sim::python {
namespace {

using formats::RunFolder;
using formats::SweepFolder;

py::dict manifest_of(const RunFolder& folder) {
    const formats::Manifest manifest = folder.read_manifest();
    py::dict objects;
    for (const auto& [name, type, presentation] : manifest.objects)
        objects[py::str(name)] = py::make_tuple(type, presentation.still);
    return py::dict(py::arg("status") = name_of(manifest.status), py::arg("frames") = manifest.frames,
                    py::arg("digest") = manifest.digest, py::arg("fps") = manifest.fps,
                    py::arg("objects") = objects);
}

}  // namespace

void bind_run_folder(py::module_& module) {
    using Name = const std::string&;
    py::class_<RunFolder>(module, "RunFolder", py::module_local())
        .def(py::init([](Name root) { return RunFolder(root); }))
        .def("manifest", &manifest_of)
        .def("table_frames", &RunFolder::table_frames)
        .def("mesh_frames", &RunFolder::mesh_frames)
        .def("table",
             [](const RunFolder& folder, Name name, int stored, int frame, double time) {
                 return frame_columns_of(folder.read_table(name, stored), frame, time);
             })
        .def("mesh", [](const RunFolder& folder, Name name,
                        int frame) { return arrays_of(folder.read_mesh(name, frame)); })
        .def("strands", [](const RunFolder& folder, Name name,
                           int frame) { return strands_of(folder.read_mesh(name, frame), name); })
        .def("statistics",
             [](const RunFolder& folder, Name name) { return columns_of(folder.read_statistics(name)); })
        .def("map", [](const RunFolder& folder, Name name, Name measure) {
            return columns_of(folder.read_map(name, measure));
        });

    module.def("is_sweep", [](Name root) { return SweepFolder(root).exists(); });
    module.def("sweep_runs", [](Name root) {
        std::map<int, py::bytes> folders;
        for (const int number : SweepFolder(root).runs())
            folders[number] = SweepFolder(root).run(number).root().string();
        return folders;
    });
    module.def("read_cells", [](Name file) {
        const formats::TextCells cells = formats::read_cells(file);
        return std::pair(cells.columns, cells.rows);
    });
}

}  // namespace sim::python
