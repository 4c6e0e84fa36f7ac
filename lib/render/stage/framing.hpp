// Where the stage, the camera and the lights go, from the survey of a run.
#pragma once

#include "kernels/geometry/search/bounds.hpp"
#include "render/raster/draw.hpp"
#include "render/stage/survey.hpp"

namespace sim::render {

/// The map from metres to stage units.
struct StageSpace {
    Vec3 center;        ///< m
    double radius = 1;  ///< m in a stage unit

    Vec3f point(const Vec3& world) const { return ((world - center) / radius).as<float>(); }
};

enum class Quality {
    film,   ///< some tens of milliseconds a picture
    still,  ///< some tenths of a second
};

class Framing {
public:
    Framing(const Survey& survey, const RenderOptions& options);

    const StageSpace& space() const { return space_; }
    const Ground& ground() const { return ground_; }
    /// Around all that is shown, down to the ground; m.
    const Bounds& bounds() const { return bounds_; }
    Bearing bearing() const { return bearing_; }
    bool is_stacked() const { return is_stacked_; }
    /// The names of the storeys.
    std::span<const PlanLayout::Label> labels() const { return labels_; }

    /// The size asked for, or else one as wide as `usual`.
    PictureSize picture_size(PictureSize usual) const;
    Shot shot(PictureSize size, Quality quality) const;
    /// The width and height that the motion and its margin take in the shot of that size, in stage units at
    /// the camera's target. A window of any other shape that holds as much shows all of the motion.
    Vec2f extent(PictureSize size) const;

private:
    double fill() const;
    bool is_overhead() const;
    void place_ground(const Survey& survey);
    Bearing best_bearing(const Survey& survey) const;
    LightPlan plan_lights(PictureSize size, Quality quality) const;

    RenderOptions options_;
    Bounds bounds_;
    StageSpace space_;
    Ground ground_;
    std::vector<Vec3f> points_;  ///< what the camera must see
    double field_of_view_;       ///< radians
    Bearing bearing_;
    std::size_t triangles_;
    bool is_stacked_;
    std::vector<PlanLayout::Label> labels_;
};

}  // namespace sim::render
