// What a crowd has beyond its meshes: a floor plan, and a group for each person.
#pragma once

#include "export/exporters.hpp"
#include "recording/color.hpp"

namespace sim::exports {

/// The polygons of one kind in a floor plan.
struct PlanLayer {
    std::string name;
    std::span<const formats::FloorPlan::Polygon> polygons;
    Color color;
    double height = 0;  ///< m, of its mesh

    /// "plan.NAME.walkable", which no object can be called.
    std::string part_name(const RecordedObject& crowd) const { return "plan." + crowd.name + '.' + name; }
    /// The polygons filled, facing up.
    formats::FrameMesh mesh() const;
};

/// The layers that have a polygon; none for an object that is no crowd.
std::vector<PlanLayer> plan_layers(const RecordedObject& object);

/// The groups that have a member in any of the frames, by name. None for an object that is no crowd, and
/// none, with a notice, for a crowd that lacks the table of a frame.
std::vector<std::string> group_names(const ExportJob& job, const RecordedObject& object,
                                     std::span<const int> frames);

/// For each row, the place of its group among `names`. None if the table tells of no groups.
std::vector<std::size_t> group_numbers(const RecordedObject& object, const formats::Table& table,
                                       std::span<const std::string> names);

/// Finds the column that names the group of each person. An object that is no crowd has none.
const formats::Table::Column* group_column(const RecordedObject& object, const formats::Table& table);

}  // namespace sim::exports
