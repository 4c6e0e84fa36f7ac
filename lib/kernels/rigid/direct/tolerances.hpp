// What the direct solver allows itself. Lengths are shares of the smaller body's size.
#pragma once

namespace sim::rigid::tolerance {

/// The most that a separation may differ at the end of a substep from what was foreseen. On a curved surface
/// that is the height of the chord's arc, so it sets the substeps of whatever rolls, rocks or whirls.
inline constexpr double separation = 1e-3;
/// Surfaces this near are touching. An impact may be taken this much early.
inline constexpr double touching = 1e-4;
/// An overlap this shallow is left alone, so that rounding cannot wedge a body that just fits.
inline constexpr double slop = 1e-5;
/// The most that a joint may miss by in a substep.
inline constexpr double joint = 1e-6;
/// The most that the difference between a substep's two kicks may move a body. It grows with the cube of the
/// substep where forces change smoothly, and catches the moments at which they jump.
inline constexpr double kicks = 5e-3;
/// Of the kinetic energy: the most that a substep may make.
inline constexpr double energy = 1e-4;
/// Contacts are known at least this far off, so that a body at rest can be set moving.
inline constexpr double least_clearance = 0.02;

}  // namespace sim::rigid::tolerance
