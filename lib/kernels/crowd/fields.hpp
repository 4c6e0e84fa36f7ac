// The fields of continuum crowds (Treuille, Cooper and Popović 2006): density, speed, cost and potential.
#pragma once

#include "kernels/crowd/model.hpp"
#include "kernels/crowd/state.hpp"

namespace sim::crowd {

/// The potential of a cell from which the destination cannot be reached.
inline constexpr float unreached = std::numeric_limits<float>::max();

/// The crowd at one moment, as densities and mean velocities on the model's grid.
class Fields {
public:
    Fields(const Continuum& continuum, const Model& model, const State& state);

    /// How fast somebody whose free speed is `speed` can walk from a place along a unit vector. It is set by
    /// the crowd ahead, beyond the person's own density.
    double speed_at(const Vec2& place, const Vec2& direction, double speed) const;

    /// The least cost from each cell to a destination of a group, by fast marching (Sethian 1996). It ends a
    /// little beyond the costliest of the `places` from which people walk there.
    void find_potential(std::size_t group, std::size_t destination, std::span<const Vec2> places,
                        std::span<float> potential) const;

    /// The unit vector down a potential, or zero where the grid knows no way.
    Vec2 descent(std::size_t group, std::span<const float> potential, const Vec2& place) const;

private:
    struct Flow {
        float density = 0;  ///< people/m²
        Vec2f momentum;     ///< the density times the mean velocity
    };

    /// The cheaper neighbour of a cell along one axis.
    struct Upwind {
        std::size_t direction = 0;
        double potential = infinity, cost = 1;
    };

    double speed_into(const Flow& flow, const Vec2& direction, double speed) const;
    double cost_of_move(std::size_t group, std::size_t cell, std::size_t direction) const;
    std::vector<std::size_t> open_cells_around(std::size_t group, std::span<const Vec2> places) const;
    /// Among the neighbours whose potential is at most `known`.
    Upwind upwind(std::size_t group, std::span<const float> potential, std::size_t cell, std::size_t axis,
                  float known) const;

    const Continuum& continuum_;
    const Model& model_;
    const FloorGrid& grid_;
    double spread_;  ///< m
    std::vector<Flow> flows_;
};

}  // namespace sim::crowd
