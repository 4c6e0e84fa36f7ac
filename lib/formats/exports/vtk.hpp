// ParaView's files: an unstructured grid (.vtu) for a mesh or a solid, an image (.vti) for fields, and a
// collection (.pvd) that gives each its time.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/core/table.hpp"

namespace sim::formats {

/// A field has numbers at every vertex, or for every cell.
struct PointField {
    std::string name;
    int components = 1;
    std::vector<double> values;
};

/// What a number of a field stands for.
struct LegendEntry {
    std::string name;
    std::size_t number = 0;
};

/// Every number is kept exactly. Strands get a line for each segment, and bare vertices a cell each, so that
/// they show. `legend` is written as field data.
std::string format_vtu(const FrameMesh& mesh, std::span<const PointField> fields = {},
                       std::span<const LegendEntry> legend = {});

/// The tables become point data and cell data. The columns vx, vy and vz become the vector `velocity`, and a
/// column of text becomes numbers, with a legend.
std::string format_cells_vtu(const FrameCells& cells);

/// The table becomes cell data, in the same way.
std::string format_fields_vti(const FrameFields& fields);

/// What every .vtu file of sim starts with.
std::string vtu_head();
/// What every .vti file of sim starts with.
std::string vti_head();

struct SeriesEntry {
    double time = 0;  ///< s
    std::size_t part = 0;
    std::string name;  ///< the name of the part
    std::string file;  ///< relative to the collection
};

std::string format_pvd(std::span<const SeriesEntry> entries);

}  // namespace sim::formats
