// Discs that are laid on the floor one by one, to find room for the next.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "kernels/math/vector.hpp"

namespace sim::crowd {

class Occupancy {
public:
    /// No disc may be larger than this.
    explicit Occupancy(double largest_radius) : cell_size_(2 * largest_radius) {}

    void add(const Vec2& place, double radius) { discs_.emplace(key_of(place, 0, 0), Disc{place, radius}); }

    bool is_free(const Vec2& place, double radius) const {
        for (int cell = 0; cell < 9; ++cell) {
            const auto [begin, end] = discs_.equal_range(key_of(place, cell % 3 - 1, cell / 3 - 1));
            for (auto entry = begin; entry != end; ++entry) {
                const Disc& disc = entry->second;
                if (squared_length(disc.place - place) < square(disc.radius + radius)) return false;
            }
        }
        return true;
    }

private:
    struct Disc {
        Vec2 place;
        double radius;
    };

    /// Cells that are far apart may share a key.
    std::uint64_t key_of(const Vec2& place, int east, int north) const {
        const auto cell = [&](double along, int offset) {
            const double whole = clamp(floor(along / cell_size_), -0x1p60, 0x1p60);
            return static_cast<std::uint64_t>(static_cast<std::int64_t>(whole) + offset);
        };
        return (cell(place.x, east) << 32) + cell(place.y, north);
    }

    double cell_size_;
    std::unordered_multimap<std::uint64_t, Disc> discs_;
};

}  // namespace sim::crowd
