#include "formats/exports/vtk.hpp"

#include "formats/bytes.hpp"
#include "formats/run/run_folder.hpp"
#include "support/catch.hpp"

namespace sim::formats {
namespace {

/// Whether the element `tag` holds an array with these attributes and values.
template <class Value>
bool holds_array(const std::string& file, const std::string& tag, const std::string& attributes,
                 const std::vector<Value>& values) {
    std::string counted(bytes_of(std::array<std::uint64_t, 1>{bytes_of(values).size()}));
    counted += bytes_of(values);
    const std::size_t start = file.find('<' + tag + '>');
    return start != file.npos && file.find(attributes + " format=\"binary\">" + base64(counted) + '<',
                                           start) < file.find("</" + tag + '>');
}

Vec3 velocity_of(std::size_t node) { return {double(node), 0.1, -1.0 / 3}; }

FrameCells two_tetrahedra() {
    FrameCells cells;
    for (int node = 0; node < 14; ++node) cells.nodes.push_back({node / 7.0, 1e-300, -1.0 * node});
    cells.tetrahedra = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {0, 2, 1, 10, 6, 5, 4, 11, 12, 13}};
    cells.at_nodes.add("pressure", 14, [](std::size_t) { return 0.3; });
    cells.at_nodes.add_vectors("v", 14, velocity_of);
    cells.of_cells.columns = {{"stress", {1.5, 1e9}}, {"material", {1, 0}, {"gel", "a&b"}}};
    return cells;
}

TEST_CASE("a VTU frame holds quadratic tetrahedra, and its tables as point data and cell data") {
    const FrameCells cells = two_tetrahedra();
    const std::string file = format_cells_vtu(cells);
    CHECK(file.starts_with(vtu_head()));
    CHECK(file.ends_with("</VTKFile>\n"));
    CHECK(file.find(R"(NumberOfPoints="14" NumberOfCells="2")") != file.npos);
    CHECK(holds_array(file, "Points", R"(NumberOfComponents="3")", cells.nodes));
    CHECK(holds_array<std::int64_t>(file, "Cells", R"("connectivity")",
                                    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 2, 1, 10, 6, 5, 4, 11, 12, 13}));
    CHECK(holds_array<std::int64_t>(file, "Cells", R"("offsets")", {10, 20}));
    CHECK(holds_array<std::uint8_t>(file, "Cells", R"("types")", {24, 24}));

    std::vector<Vec3> velocities(14);
    for (std::size_t node = 0; node < velocities.size(); ++node) velocities[node] = velocity_of(node);
    CHECK(holds_array(file, "PointData", R"("velocity" NumberOfComponents="3")", velocities));
    CHECK(file.find(R"("vx")") == file.npos);
    CHECK(holds_array(file, "PointData", R"("pressure")", std::vector(14, 0.3)));
    CHECK(holds_array<double>(file, "CellData", R"("stress")", {1.5, 1e9}));
    CHECK(holds_array<double>(file, "CellData", R"("material")", {1, 0}));
    CHECK(file.find(R"("material a&amp;b" NumberOfTuples="1" format="ascii">1<)") != file.npos);
}

TEST_CASE("a VTU frame needs no columns, and keeps a part of a velocity as it is") {
    CHECK(format_cells_vtu({}).find(R"(NumberOfPoints="0" NumberOfCells="0")") != std::string::npos);
    FrameCells cells = two_tetrahedra();
    cells.at_nodes.columns.pop_back();
    CHECK(holds_array(format_cells_vtu(cells), "PointData", R"("vy")", std::vector(14, 0.1)));
}

TEST_CASE("a run folder knows VTU frames by their names") {
    CHECK(parse_frame_name("jelly_000012.vtu", "jelly") == FrameFile{12, "vtu"});
}

}  // namespace
TEST_CASE("a VTI frame is a box of cells from its lowest corner, and may have none") {
    FrameFields fields{{-1, 0.1, 2}, 0.25, {2, 1, 3}};
    fields.of_cells.add("fraction", 6, [](std::size_t cell) { return double(cell) / 7; });
    const std::string file = format_fields_vti(fields);
    CHECK(file.starts_with(vti_head()));
    CHECK_THAT(file,
               test::mentions(R"(WholeExtent="0 2 0 1 0 3" Origin="-1 0.1 2" Spacing="0.25 0.25 0.25")"));
    CHECK(holds_array(file, "CellData", R"("fraction")", fields.of_cells.columns[0].values));
    CHECK_THAT(format_fields_vti({}), test::mentions(R"(<Piece Extent="0 -1 0 -1 0 -1">)"));
}

}  // namespace sim::formats
