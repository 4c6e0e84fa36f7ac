// The four ways to move everybody through one stride. None is called for an empty floor.
#pragma once

#include "kernels/crowd/stride.hpp"

namespace sim::crowd {

/// Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha 2011).
void take_stride(const Orca& orca, const Stride& stride);

/// Reciprocal velocity obstacles, by sampling (van den Berg, Lin and Manocha 2008).
void take_stride(const Rvo& rvo, const Stride& stride);

/// The social force model (Helbing, Farkas and Vicsek 2000).
void take_stride(const SocialForce& forces, const Stride& stride);

/// Continuum crowds (Treuille, Cooper and Popović 2006).
void take_stride(const Continuum& continuum, const Stride& stride);

}  // namespace sim::crowd
