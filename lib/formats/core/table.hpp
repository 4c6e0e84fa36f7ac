// What one object is at one frame, ready for any file format.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::formats {

/// A table has a row for each element, in the order of the ids.
struct Table {
    /// Where `labels` is not empty the column is text, and each value is an index into them.
    struct Column {
        std::string name;
        std::vector<double> values;
        std::vector<std::string> labels;
    };

    std::vector<Column> columns;     ///< those after frame, time and id; all of one length
    std::vector<std::uint64_t> ids;  ///< rising; empty for 0, 1, 2, ...

    std::size_t row_count() const { return columns.empty() ? 0 : columns.front().values.size(); }
    std::uint64_t id(std::size_t row) const { return ids.empty() ? row : ids[row]; }

    /// Adds a column of `value(row)`.
    template <class Value>
    void add(std::string name, std::size_t rows, const Value& value) {
        std::vector<double> values(rows);
        for (std::size_t row = 0; row < rows; ++row) values[row] = value(row);
        columns.push_back({std::move(name), std::move(values)});
    }

    /// Adds the columns PREFIXx, PREFIXy and PREFIXz of `vector(row)`.
    template <class Vector>
    void add_vectors(const std::string& prefix, std::size_t rows, const Vector& vector) {
        for (const char* axis : {"x", "y", "z"})
            columns.push_back({prefix + axis, std::vector<double>(rows)});
        const std::span<Column, 3> added = std::span<Column>(columns).last<3>();
        for (std::size_t row = 0; row < rows; ++row) {
            const Vec3 value = vector(row);
            for (int axis = 0; axis < 3; ++axis) added[axis].values[row] = value[axis];
        }
    }

    /// Adds the columns x, y, z, qw, qx, qy and qz of `pose(row)`.
    template <class PoseOf>
    void add_poses(std::size_t rows, const PoseOf& pose) {
        add_vectors("", rows, [&](std::size_t row) { return pose(row).position; });
        add("qw", rows, [&](std::size_t row) { return pose(row).rotation.w; });
        add_vectors("q", rows, [&](std::size_t row) { return pose(row).rotation.v; });
    }
};

struct FrameMesh {
    std::vector<Vec3> vertices;
    /// The faces are null for bare vertices. While the faces stay the same so does this pointer, and they are
    /// formatted once.
    std::shared_ptr<const Faces> faces;
    /// Zero unless the vertices make strands, one after another; `faces` is then null.
    std::uint32_t vertices_in_strand = 0;
};

/// A solid's quadratic tetrahedra.
struct FrameCells {
    std::vector<Vec3> nodes;
    /// Four corners, wound as VTK's, and then the middles of the edges 01, 12, 20, 03, 13 and 23.
    std::vector<std::array<std::uint32_t, 10>> tetrahedra;
    Table at_nodes;  ///< a row for each node
    Table of_cells;  ///< a row for each tetrahedron
};

/// Values on a box of cubic cells. The box may change from frame to frame, and may have no cells.
struct FrameFields {
    Vec3 origin;         ///< the box's lowest corner, half a cell from the first centre
    double spacing = 1;  ///< m
    std::array<std::uint32_t, 3> counts{};
    Table of_cells;  ///< a row for each cell's centre, x fastest and then y
};

/// One of an object's tables that sum up a run.
struct ReportName {
    std::string map;  ///< the name of a map; empty for the table with a row for each person
    auto operator<=>(const ReportName&) const = default;
};

/// One cell of a row of statistics.
struct Statistic {
    std::string name;
    std::optional<double> value;  ///< none leaves the cell empty
};

}  // namespace sim::formats
