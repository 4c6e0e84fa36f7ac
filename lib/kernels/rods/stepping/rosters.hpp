// Sorts an island's strands into teams, by what each may reach in an interval.
#pragma once

#include "kernels/rods/stepping/team.hpp"

namespace sim::rods {

/// `speed` is the m/s that nothing in the island exceeds for now.
std::vector<Roster> find_rosters(std::span<Rod* const> rods, const coupling::AroundStrands& around,
                                 double speed, double seconds);

}  // namespace sim::rods
