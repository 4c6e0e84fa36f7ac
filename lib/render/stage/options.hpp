// What the flags of `sim render` ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recording/coloring.hpp"
#include "render/raster/camera.hpp"

namespace sim::render {

using namespace recording;

enum class Storeys { side_by_side, stacked };
/// A picture that sums up a whole run of a crowd.
enum class Study { density, max_density, paths, people_left };

/// What is left out is chosen from the run. Messages name each by its flag.
struct RenderOptions {
    static constexpr int last_frame = -1;

    std::optional<int> at;                ///< the one frame to show, or `last_frame`
    int from = 0;                         ///< frames before this are left out
    std::optional<int> to;                ///< and those after this
    std::optional<PictureSize> size;      ///< of a picture, or of each panel of a sheet; pixels
    std::optional<int> panels;            ///< of a sheet
    std::optional<double> azimuth;        ///< degrees; 0 looks from +z, and 90 from +x
    std::optional<double> elevation;      ///< degrees above the horizon
    std::optional<double> field_of_view;  ///< vertical, in degrees; 0 for parallel rays
    std::optional<Vec3> look_at;          ///< m
    double zoom = 1;
    std::optional<std::string> color;       ///< a column of the frames' tables, "id" or "speed"
    std::optional<ValueRange> color_range;  ///< in the column's unit
    std::vector<std::string> hidden;        ///< objects
    double trail = 3;                       ///< s of the way behind whatever walks
    bool labels = true;
    bool overlay = false;             ///< the frames of a sheet go into one picture
    bool particles = false;           ///< a liquid is shown as its particles
    double speed = 1;                 ///< of a film, where 1 is real time
    std::optional<double> megabytes;  ///< the most that a page may take
    std::optional<Storeys> storeys;
    std::optional<std::string> level;  ///< only its storey is shown
    std::optional<Study> study;        ///< in place of frames
};

}  // namespace sim::render
