// How an object's frames are to be understood. The manifest keeps this, so that pictures and exports need not
// know any object type.
#pragma once

#include <vector>

#include "kernels/geometry/skeleton.hpp"
#include "kernels/math/vector.hpp"

namespace sim::formats {

/// The ground of things that walk. Its points [x, y] are at (x, 0, −y) in the world.
struct FloorPlan {
    using Polygon = std::vector<Vec2>;
    std::vector<Polygon> walkable;  ///< none for the whole plane
    std::vector<Polygon> obstacles;
    std::vector<Polygon> exits;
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
    };

    Form form = Form::surface;
    bool still = false;      ///< never moves, so it is written for frame 0 only
    bool scenery = false;    ///< an obstacle rather than something simulated
    bool soft = false;       ///< posed copies also change shape, which only their OBJ frames show
    bool endless = false;    ///< the mesh is a piece of an endless plane
    bool on_floor = false;   ///< the columns x, y, vx and vy are on `floor_plan`
    bool flat = false;       ///< a drawing in the plane z = 0, to be seen from the front
    bool has_image = false;  ///< each frame is a picture
    FloorPlan floor_plan;
    std::vector<skeleton::Joint> joints;
};

}  // namespace sim::formats
