#include "formats/exports/vtk.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "formats/bytes.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/strands.hpp"
#include "formats/core/text.hpp"

namespace sim::formats {
namespace {

constexpr std::uint8_t vtk_vertex = 1, vtk_line = 3, vtk_triangle = 5, vtk_quadratic_tetra = 24;

std::string xml_attribute(const std::string& name, std::string_view value) {
    return " " + name + "=\"" + escape_markup(value) + "\"";
}

/// The tag of the data set is left open, for its attributes.
std::string vtk_head(const std::string& type) {
    return "<?xml version=\"1.0\"?>\n<VTKFile" + xml_attribute("type", type) +
           " version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n<" + type;
}

std::string vtk_file(const std::string& type, const std::string& content,
                     const std::string& attributes = "") {
    return vtk_head(type) + attributes + ">\n" + content + "</" + type + ">\n</VTKFile>\n";
}

std::string data_array(std::string_view type, std::string_view name, int components, std::string_view bytes) {
    std::string counted(bytes_of(std::array<std::uint64_t, 1>{bytes.size()}));
    counted += bytes;
    return "<DataArray" + xml_attribute("type", type) + xml_attribute("Name", name) +
           (components == 1 ? "" : xml_attribute("NumberOfComponents", std::to_string(components))) +
           " format=\"binary\">" + base64(counted) + "</DataArray>\n";
}

/// Cells of one type.
struct Cells {
    std::uint8_t type;
    std::size_t points_of_each;
    std::vector<std::int64_t> connectivity{};

    std::size_t count() const { return connectivity.size() / points_of_each; }
};

template <std::size_t Points>
Cells cells_of(std::uint8_t type, const std::vector<std::array<std::uint32_t, Points>>& lists) {
    Cells cells{type, Points};
    cells.connectivity.reserve(lists.size() * Points);
    for (const auto& list : lists)
        cells.connectivity.insert(cells.connectivity.end(), list.begin(), list.end());
    return cells;
}

Cells cells_of(const FrameMesh& mesh) {
    if (mesh.faces) return cells_of(vtk_triangle, mesh.faces->triangles);
    // meshio does not read polylines.
    if (mesh.vertices_in_strand > 0)
        return cells_of(vtk_line, strand_segments(mesh.vertices.size(), mesh.vertices_in_strand));
    Cells cells{vtk_vertex, 1, std::vector<std::int64_t>(mesh.vertices.size())};
    std::iota(cells.connectivity.begin(), cells.connectivity.end(), 0);
    return cells;
}

std::string vtk_cells(const Cells& cells) {
    std::vector<std::int64_t> ends(cells.count());
    for (std::size_t cell = 0; cell < ends.size(); ++cell)
        ends[cell] = std::int64_t((cell + 1) * cells.points_of_each);
    const std::vector<std::uint8_t> types(ends.size(), cells.type);
    return data_array("Int64", "connectivity", 1, bytes_of(cells.connectivity)) +
           data_array("Int64", "offsets", 1, bytes_of(ends)) +
           data_array("UInt8", "types", 1, bytes_of(types));
}

std::string vtk_fields(const std::string& tag, std::span<const PointField> fields) {
    std::string text = "<" + tag + ">\n";
    for (const PointField& field : fields)
        text += data_array("Float64", field.name, field.components, bytes_of(field.values));
    return text + "</" + tag + ">\n";
}

/// Writes an array of one number for each name, since meshio cannot open a file with an array of strings.
std::string vtk_legend(std::span<const LegendEntry> legend) {
    if (legend.empty()) return "";
    std::string text = "<FieldData>\n";
    for (const auto& [name, number] : legend) {
        text += "<DataArray type=\"Int64\"" + xml_attribute("Name", name) +
                R"( NumberOfTuples="1" format="ascii">)" + std::to_string(number) + "</DataArray>\n";
    }
    return text + "</FieldData>\n";
}

std::string vtk_grid(const std::vector<Vec3>& points, const Cells& cells,
                     std::span<const PointField> at_points, std::span<const PointField> of_cells,
                     std::span<const LegendEntry> legend) {
    std::string text = vtk_legend(legend) + "<Piece" +
                       xml_attribute("NumberOfPoints", std::to_string(points.size())) +
                       xml_attribute("NumberOfCells", std::to_string(cells.count())) + ">\n";
    text += vtk_fields("PointData", at_points);
    if (!of_cells.empty()) text += vtk_fields("CellData", of_cells);
    text += "<Points>\n" + data_array("Float64", "position", 3, bytes_of(points));
    text += "</Points>\n<Cells>\n" + vtk_cells(cells) + "</Cells>\n</Piece>\n";
    return vtk_file("UnstructuredGrid", text);
}

/// Adds the labels of the columns of text to `legend`.
std::vector<PointField> fields_of(const Table& table, std::vector<LegendEntry>& legend) {
    const auto find = [&](std::string_view name) {
        const auto found = std::ranges::find(table.columns, name, &Table::Column::name);
        return found == table.columns.end() ? nullptr : &*found;
    };
    const std::array velocity{find("vx"), find("vy"), find("vz")};
    const bool has_velocity = std::ranges::count(velocity, nullptr) == 0;
    std::vector<PointField> fields;
    if (has_velocity) {
        PointField& field = fields.emplace_back(PointField{"velocity", 3});
        for (std::size_t row = 0; row < table.row_count(); ++row) {
            for (const Table::Column* axis : velocity) field.values.push_back(axis->values[row]);
        }
    }
    for (const Table::Column& column : table.columns) {
        if (has_velocity && std::ranges::count(velocity, &column) > 0) continue;
        fields.push_back({column.name, 1, column.values});
        for (std::size_t number = 0; number < column.labels.size(); ++number)
            legend.push_back({column.name + ' ' + column.labels[number], number});
    }
    return fields;
}

}  // namespace

std::string format_vtu(const FrameMesh& mesh, std::span<const PointField> fields,
                       std::span<const LegendEntry> legend) {
    return vtk_grid(mesh.vertices, cells_of(mesh), fields, {}, legend);
}

std::string format_cells_vtu(const FrameCells& cells) {
    assert(cells.at_nodes.columns.empty() || cells.at_nodes.row_count() == cells.nodes.size());
    assert(cells.of_cells.columns.empty() || cells.of_cells.row_count() == cells.tetrahedra.size());
    std::vector<LegendEntry> legend;
    const std::vector<PointField> at_nodes = fields_of(cells.at_nodes, legend);
    const std::vector<PointField> of_cells = fields_of(cells.of_cells, legend);
    return vtk_grid(cells.nodes, cells_of(vtk_quadratic_tetra, cells.tetrahedra), at_nodes, of_cells, legend);
}

std::string format_fields_vti(const FrameFields& fields) {
    const auto& [origin, spacing, counts, of_cells] = fields;
    const std::size_t cells = std::size_t{counts[0]} * counts[1] * counts[2];
    assert(of_cells.columns.empty() || of_cells.row_count() == cells);
    std::string extent, corner, steps;
    for (int axis = 0; axis < 3; ++axis) {
        const std::string gap = axis > 0 ? " " : "";
        // An extent counts points. VTK takes a lone layer of them for flat cells, and this one for nothing.
        extent += gap + "0 " + (cells > 0 ? std::to_string(counts[axis]) : "-1");
        corner += gap + number_text(origin[axis]);
        steps += gap + number_text(spacing);
    }
    std::vector<LegendEntry> legend;
    const std::string data = vtk_fields("CellData", fields_of(of_cells, legend));
    return vtk_file(
        "ImageData",
        vtk_legend(legend) + "<Piece" + xml_attribute("Extent", extent) + ">\n" + data + "</Piece>\n",
        xml_attribute("WholeExtent", extent) + xml_attribute("Origin", corner) +
            xml_attribute("Spacing", steps));
}

std::string vtu_head() { return vtk_head("UnstructuredGrid") + ">\n"; }

std::string vti_head() { return vtk_head("ImageData") + " WholeExtent=\"0 "; }

std::string format_pvd(std::span<const SeriesEntry> entries) {
    std::string lines;
    for (const SeriesEntry& entry : entries) {
        lines += "<DataSet" + xml_attribute("timestep", number_text(entry.time)) +
                 xml_attribute("part", std::to_string(entry.part)) + xml_attribute("name", entry.name) +
                 xml_attribute("file", entry.file) + "/>\n";
    }
    return vtk_file("Collection", lines);
}

}  // namespace sim::formats
