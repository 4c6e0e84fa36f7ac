// Who is on the floor: people appear, cross lines, arrive and leave.
#pragma once

#include "kernels/crowd/model.hpp"
#include "kernels/crowd/state.hpp"
#include "kernels/geometry/search/neighbor_grid.hpp"

namespace sim::crowd {

/// Discs that are laid on the floor one by one, to find room for the next.
class Occupancy {
public:
    /// No disc may be larger than this.
    explicit Occupancy(double largest_radius) : centers_(2 * largest_radius) {}

    void add(const Vec2& place, double radius) {
        centers_.add(on_floor(place));
        radii_.push_back(radius);
    }
    bool is_free(const Vec2& place, double radius) const {
        return !centers_.any_near(on_floor(place), [&](std::size_t id) {
            return squared_length(centers_.points()[id] - on_floor(place)) < square(radii_[id] + radius);
        });
    }

private:
    GrowingGrid centers_;
    std::vector<double> radii_;
};

/// The state holds everybody who is there at time 0.
State initial_state(const Model& model);

/// Lets those appear whose time has come and whose place is free.
void admit_due(const Model& model, State& state, double time);

/// Notes what each has crossed and reached on the way from `before`, and removes those who have left.
void record_moves(const Model& model, State& state, std::span<const Vec2> before, double time);

}  // namespace sim::crowd
