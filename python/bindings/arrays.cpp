#include "arrays.hpp"

#include <pybind11/stl.h>

#include <numeric>

namespace sim::python {
namespace {

/// Fewer numbers than this are copied sooner than they are given an owner.
constexpr std::size_t fewest_handed_over = 256;

template <class Number>
py::array array_of(std::vector<Number> numbers) {
    if (numbers.size() < fewest_handed_over) {
        py::array_t<Number> copy({numbers.size()}, {sizeof(Number)});
        std::ranges::copy(numbers, copy.mutable_data());
        return copy;
    }
    auto owned = std::make_unique<std::vector<Number>>(std::move(numbers));
    const py::capsule owner(owned.get(), [](void* held) { delete static_cast<std::vector<Number>*>(held); });
    const std::vector<Number>& held = *owned.release();
    return py::array_t<Number>({held.size()}, {sizeof(Number)}, held.data(), owner);
}

template <class Number, class Row>
py::array array_of_triples(const std::vector<Row>& rows) {
    std::vector<Number> numbers;
    numbers.reserve(3 * rows.size());
    for (const Row& row : rows) numbers.insert(numbers.end(), {row[0], row[1], row[2]});
    return array_of(std::move(numbers)).reshape({std::ssize(rows), py::ssize_t{3}});
}

template <class Row, class Number>
std::vector<Row> triples_of(const Rows<Number>& array) {
    if (array.ndim() != 2 || array.shape(1) != 3)
        throw std::invalid_argument("expected rows of three numbers");
    std::vector<Row> rows;
    for (py::ssize_t row = 0; row < array.shape(0); ++row)
        rows.push_back({array.at(row, 0), array.at(row, 1), array.at(row, 2)});
    return rows;
}

}  // namespace

py::dict columns_of(formats::Table table, py::dict columns) {
    for (formats::Table::Column& column : table.columns) {
        const py::array values = array_of(std::move(column.values));
        columns[py::str(column.name)] =
            column.labels.empty() ? py::object(values) : py::make_tuple(values, column.labels);
    }
    return columns;
}

py::dict frame_columns_of(formats::Table table, int frame, double time) {
    std::vector<std::int64_t> ids(table.row_count());
    if (table.ids.empty()) std::iota(ids.begin(), ids.end(), 0);
    std::ranges::copy(table.ids, ids.begin());
    py::dict columns;
    columns["frame"] = array_of(std::vector<std::int64_t>(ids.size(), frame));
    columns["time"] = array_of(std::vector<double>(ids.size(), time));
    columns["id"] = array_of(std::move(ids));
    return columns_of(std::move(table), columns);
}

py::tuple arrays_of(const formats::FrameMesh& mesh) {
    const Faces none;
    return py::make_tuple(array_of_triples<double>(mesh.vertices),
                          array_of_triples<std::int64_t>((mesh.faces ? *mesh.faces : none).triangles));
}

py::array strands_of(const formats::FrameMesh& mesh, const std::string& name) {
    const py::ssize_t each = mesh.vertices_in_strand;
    if (each == 0) throw std::invalid_argument('"' + name + "\" has no strands");
    return array_of_triples<double>(mesh.vertices)
        .reshape({std::ssize(mesh.vertices) / each, each, py::ssize_t{3}});
}

Mesh mesh_of(const Rows<double>& vertices, const Rows<std::uint32_t>& faces) {
    return {{triples_of<Triangle>(faces)}, triples_of<Vec3>(vertices)};
}

}  // namespace sim::python
