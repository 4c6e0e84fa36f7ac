// The colours of every picture and page, as 0xRRGGBB.
#pragma once

#include <array>
#include <cstdint>

namespace sim::recording::theme {

inline constexpr std::uint32_t backdrop = 0xf1f0ed;
inline constexpr std::uint32_t gutter = 0xffffff;  ///< between the panels of a sheet
inline constexpr std::uint32_t ink = 0x4a525e;
inline constexpr std::uint32_t plane = 0xe4e5e6;
inline constexpr std::uint32_t scenery = 0xc8cdd5;
inline constexpr std::uint32_t floor = 0xfdfdfc;
inline constexpr std::uint32_t wall = 0x566070;
inline constexpr std::uint32_t obstacle = 0xcfd4db;
inline constexpr std::uint32_t exit = 0xcfe9d6;
inline constexpr std::uint32_t door = 0xb5432e;
inline constexpr std::array<std::uint32_t, 2> treads{0xf3ead8, 0xdfd2b8};  ///< of a stair, in turn
inline constexpr std::uint32_t water = 0x62b8dc;
inline constexpr std::array<std::uint32_t, 2> land{0xe3dcc8, 0xa5b48a};  ///< low and high
inline constexpr std::uint32_t soil = 0xc4b8a2;                          ///< where the land is cut

/// Objects and groups take these colours in turn.
inline constexpr std::array<std::uint32_t, 8> series{0x3d84c6, 0xe8734f, 0x3aa58f, 0xedb445,
                                                     0x8a72c2, 0xd9668f, 0x86b356, 0x5fb9d6};

/// The colour scale of numbers, from low to high. It brightens steadily, so it also reads in grey.
inline constexpr std::array<std::uint32_t, 5> ramp{0x35357f, 0x2d72ad, 0x2aa598, 0x93c65b, 0xf7c844};
/// The scale of density. It starts near the colour of the floor, which shows where nobody ever was.
inline constexpr std::array<std::uint32_t, 5> heat{0xfdf6d8, 0xf7c844, 0xe8734f, 0xa82c47, 0x3f1740};

}  // namespace sim::recording::theme
