// Where particles are born, and how many in a step.
#pragma once

#include <string>

#include "kernels/core/step.hpp"
#include "kernels/math/random.hpp"
#include "kernels/particles/settings.hpp"

namespace sim::particles {

/// Draws places evenly from the volume or the surface of a shape.
class Emitter {
public:
    struct Place {
        Vec3 position;
        Vec3 normal;  ///< outward; in any direction for a point
    };

    /// A point.
    Emitter() = default;
    /// Throws InvalidSetting. `notices` gets a sentence for each repair of a mesh.
    Emitter(const Shape& shape, std::optional<EmitFrom> from, std::vector<std::string>& notices);

    EmitFrom emits_from() const { return areas_.empty() ? EmitFrom::volume : EmitFrom::surface; }
    Place draw(Random& random) const;

private:
    std::optional<Place> try_volume(Random& random) const;
    bool has_volume() const;
    void measure_surface();

    std::shared_ptr<const Solid> solid_;
    Mesh surface_;
    std::vector<double> areas_;  ///< m² of the triangles up to and including each
};

/// A part of a step in which the rate has no corner, and so is taken to be constant.
struct Stretch {
    double from = 0, to = 0;  ///< fractions of the step
    double births = 0;        ///< as many as are expected
};

/// Cuts a step at the keys of the rate, so that a burst shorter than the step is not missed.
std::vector<Stretch> stretches_of(const Track<double>& rate, const Step& step);

double expected_births(const std::vector<Stretch>& stretches);

}  // namespace sim::particles
