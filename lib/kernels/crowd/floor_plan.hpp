// Where people can walk, and the walls around it.
#pragma once

#include <cstdint>
#include <string>

#include "kernels/crowd/segment.hpp"
#include "kernels/geometry/search/bvh.hpp"

namespace sim::crowd {

/// A path that keeps this share of the radius from a wall is clear: routes graze corners at the full radius.
inline constexpr double grazing_share = 0.99;

struct Region {
    Polygon outline;
    std::vector<Polygon> holes;
};

/// One edge of a solid, which lies on its left.
struct Wall : Segment {
    Vec2 direction;                        ///< of unit length
    std::uint32_t previous = 0, next = 0;  ///< the walls that end and start where this one starts and ends
    bool starts_convex = false;            ///< the solid's angle at `from` is at most a straight one

    /// Away from the solid.
    Vec2 normal() const { return -perpendicular(direction); }
};

/// Without repeated corners, and counter-clockwise. Throws InvalidSetting at `key` unless it has an area and
/// its edges do not cross.
Polygon checked_polygon(Polygon polygon, const std::string& key);

class FloorPlan {
public:
    /// The whole plane.
    FloorPlan() = default;
    /// No walkable region means the whole plane. Obstacles may overlap each other and the outlines.
    /// Throws InvalidSetting.
    FloorPlan(std::span<const Region> walkable, std::span<const Polygon> obstacles);

    std::span<const Wall> walls() const { return walls_; }
    bool is_enclosed() const { return is_enclosed_; }
    bool is_walkable(const Vec2& place) const;

    /// Calls `visit(wall, nearest point)` for the walls that are nearer than `range`, in a fixed order.
    template <class Visit>
    void for_each_wall_near(const Vec2& place, double range, const Visit& visit) const {
        tree_.for_each_near(bounds_around(place, range), [&](std::uint32_t index) {
            const Vec2 nearest = walls_[index].nearest_to(place);
            if (squared_length(nearest - place) < square(range)) visit(walls_[index], nearest);
        });
    }

    /// The distance to the nearest wall, or `limit` if that is less.
    double clearance(const Vec2& place, double limit) const;

    /// A wall that a disc would hit on its way along the path, or null.
    const Wall* obstruction(const Segment& path, double radius) const;

    /// The stretches of a line on which a disc can stand.
    std::vector<Segment> free_parts(const Segment& line, double radius) const;

    /// Whether a disc can stand within `range` of a place, and in view of it.
    bool has_room_near(const Vec2& place, double range, double radius) const;

    /// Returns as much of a move as keeps a point from coming nearer to any wall than `clearance`, sliding
    /// along what it meets. However long the move, it never passes through a wall.
    Vec2 allowed_move(const Vec2& from, Vec2 move, double clearance) const;

private:
    void add_solid(const Polygon& counter_clockwise);

    std::vector<Wall> walls_;
    Bvh tree_;
    bool is_enclosed_ = false;
};

}  // namespace sim::crowd
