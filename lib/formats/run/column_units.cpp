#include "formats/run/column_units.hpp"

#include <fnmatch.h>

#include <initializer_list>
#include <string>

namespace sim::formats {

std::optional<std::string_view> unit_of_column(std::string_view name) {
    // Patterns as in a shell. The first that matches counts, so those with a user's name in them come first.
    const struct {
        std::string_view unit;
        std::initializer_list<const char*> patterns;
    } declarations[] = {
        {"", {"weight_*", "*_crossings"}},
        {"Pa", {"*_pressure", "pressure"}},
        {"m", {"*_height", "depth", "bed"}},
        {"1/m²", {"*_density"}},
        {"m/s", {"*_speed", "speed", "v[xyz]", "*_v[xyz]"}},
        {"s", {"time", "end_time", "age", "evacuation_time"}},
        {"m",
         {"[xyz]", "min_y", "max_y", "centroid_[xyz]", "spread_[xyz]", "position_signature", "size", "gap",
          "perimeter", "length", "max_overlap", "max_penetration", "max_separation", "max_ik_miss",
          "handle_miss", "marker_residual"}},
        {"m²", {"area"}},
        {"m³", {"volume"}},
        {"m/s²", {"residual"}},
        {"rad", {"rotation_signature"}},
        {"rad/s", {"w[xyz]"}},
        {"m or rad", {"coordinate", "mean_coordinate"}},
        {"kg", {"mass"}},
        {"Pa", {"*_stress"}},
        {"J", {"*_energy"}},
        {"kg·m/s", {"momentum_[xyz]"}},
        {"kg·m²/s", {"angular_momentum_[xyz]"}},
        {"N", {"force_[xyz]", "max_force", "tension", "max_tension"}},
        {"1/m", {"curvature"}},
        {"rad/m", {"twist"}},
        {"N·m", {"torque_[xyz]", "max_torque"}},
        {"N·s", {"impulse_[xyz]", "max_impulse"}},
        {"of 255", {"mean_red", "mean_green", "mean_blue", "mean_alpha", "color_signature"}},
        // Ratios.
        {"", {"q[wxyz]", "normal_[xyz]", "*_strain", "blend", "polarization", "fraction"}},
        // Counts.
        {"",
         {"frame", "end_frame", "active", "exited", "arrived", "alive", "born", "points", "pieces", "broken",
          "markers_seen", "mean_neighbors", "newton_iterations", "unconverged_substeps",
          "euler_characteristic"}},
        // Names.
        {"", {"id", "name", "group", "level", "object", "body", "other_object", "other_body"}},
    };
    const std::string text(name);
    for (const auto& [unit, patterns] : declarations) {
        for (const char* pattern : patterns) {
            if (fnmatch(pattern, text.c_str(), 0) == 0) return unit;
        }
    }
    return std::nullopt;
}

}  // namespace sim::formats
