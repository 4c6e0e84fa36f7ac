// Surface tension as a force on the outer layers: the tension times the curvature, along the normal (the
// continuum surface force of Brackbill, Kothe and Zemach 1992). The surface meets walls and solids squarely.
#pragma once

#include "kernels/liquid/sph/stage.hpp"

namespace sim::liquid::sph {

class SurfaceTension {
public:
    void pull(const Stage& stage, float tension, Rows& velocities);

private:
    void smooth(const Stage& stage, Rows& field, int passes, bool is_vector);
    void find_areas(const Stage& stage);
    void find_curvatures(const Stage& stage);

    Rows areas_;  ///< each particle's share of the surface, along its outward normal
    Rows normals_, curvatures_, blurred_;
};

}  // namespace sim::liquid::sph
