// Biovision motion capture files, out.
#pragma once

#include <string>

#include "kernels/skeleton/clip.hpp"

namespace sim::formats {

/// The clip's frames are `frame_time` seconds apart. Roots, and joints that leave their offsets, get position
/// channels and an offset of zero. Rotations are Z, X, Y, with each angle as near as it can be to that of the
/// frame before, so a program that interpolates the angles sees no flips. Throws InputError for a joint's
/// name that would break the file.
std::string format_bvh(const skeleton::Skeleton& skeleton, const skeleton::Clip& clip, double frame_time);

}  // namespace sim::formats
