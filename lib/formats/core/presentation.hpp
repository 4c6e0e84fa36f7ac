// How an object's frames are to be understood. The manifest keeps this, so that pictures and exports need not
// know any object type.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/geometry/skeleton.hpp"
#include "kernels/math/vector.hpp"

namespace sim::formats {

/// The ground of things that walk. A point [x, y] of a level is at (x, elevation, −y) in the world.
struct FloorPlan {
    using Polygon = std::vector<Vec2>;
    using Edge = std::array<Vec2, 2>;

    struct Level {
        std::string name;
        double elevation = 0;           ///< m
        std::vector<Polygon> walkable;  ///< none for the whole plane
        std::vector<Polygon> obstacles;
        std::vector<Polygon> exits;
    };
    /// The slope that joins the ends of `from` to those of `to`.
    struct Stair {
        std::string name;
        std::size_t from_level = 0, to_level = 0;
        Edge from, to;
    };
    struct Door {
        std::string name;
        std::size_t level = 0;
        Edge points;
    };
    /// A map of density, whose cells are in a file of the run.
    struct Map {
        std::string name;
        std::size_t level = 0;
        double cell_size = 1;  ///< m
    };

    std::vector<Level> levels;  ///< a crowd without levels has one, with no name
    std::vector<Stair> stairs;
    std::vector<Door> doors;
    std::vector<Map> maps;

    bool has_named_levels() const { return !levels.empty() && !levels.front().name.empty(); }
};

struct Presentation {
    /// How the mesh goes with the rows of the table.
    enum class Form {
        none,     ///< there is no mesh
        surface,  ///< a vertex for each row
        posed,    ///< a copy of one rigid mesh for each row, placed by x, y, z, qw, qx, qy, qz
        glyphs,   ///< a small pointed mesh for each row, all with the same number of vertices
        points,   ///< a bare vertex for each row
        jointed,  ///< a capsule for each bone of `joints`, whose poses the rows are
        strands,  ///< a vertex for each row, joined into strands
        liquid,   ///< a closed surface, made anew in each frame, around the particles that the rows are
        /// A vertex for each row, on water over a bed. The rows are the centres of the cells of `basin`, x
        /// fastest, and the bed is the column `depth` under y.
        shallows,
    };

    /// The rows are `vertices_each` for each strand, strand after strand. Their number never changes in a
    /// run.
    struct Strands {
        std::uint32_t vertices_each = 0;
        double radius = 0;
    };

    /// The counts of cells along x and z.
    using Basin = std::array<std::uint32_t, 2>;

    Form form = Form::surface;
    bool still = false;       ///< never moves, so it is written for frame 0 only
    bool scenery = false;     ///< an obstacle rather than something simulated
    bool soft = false;        ///< posed copies also change shape, which only their OBJ frames show
    bool endless = false;     ///< the mesh is a piece of an endless plane
    bool on_floor = false;    ///< the columns x, y, vx and vy are on `floor_plan`
    bool flat = false;        ///< a drawing in the plane z = 0, to be seen from the front
    bool has_image = false;   ///< each frame is a picture
    bool has_cells = false;   ///< it is filled with tetrahedra, which its VTU frames hold
    bool has_fields = false;  ///< it has values on a grid, which its VTI frames hold
    FloorPlan floor_plan;
    std::vector<skeleton::Joint> joints;
    std::optional<Vec3> center_of_mass;  ///< in a posed mesh, where it is not that of its volume
    Strands strands;
    Basin basin{};
    /// The tint of a liquid, as sRGB from 0 to 1, from its key `color`. None looks like water.
    std::optional<Vec3> color;

    bool is_wet() const { return form == Form::liquid || form == Form::shallows; }
};

}  // namespace sim::formats
