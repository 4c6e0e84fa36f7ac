// Tables and meshes to and from numpy. An array that goes out owns its numbers.
#pragma once

#include <pybind11/numpy.h>

#include "formats/core/table.hpp"

namespace sim::python {

namespace py = pybind11;

/// The columns by name. One of text is a pair: the indices, and the labels.
py::dict columns_of(formats::Table table, py::dict columns = {});
/// The same after the columns frame, time and id.
py::dict frame_columns_of(formats::Table table, int frame, double time);

/// The vertices and the faces.
py::tuple arrays_of(const formats::FrameMesh& mesh);
/// The vertices, strand by strand. Throws std::invalid_argument, naming the object, if it has no strands.
py::array strands_of(const formats::FrameMesh& mesh, const std::string& name);

template <class Number>
using Rows = py::array_t<Number, py::array::c_style | py::array::forcecast>;

/// Throws std::invalid_argument unless each has three columns.
Mesh mesh_of(const Rows<double>& vertices, const Rows<std::uint32_t>& faces);

}  // namespace sim::python
