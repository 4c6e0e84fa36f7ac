// Solids as triangles, and where those meet a basin's columns, its cells and the links between their centres.
#pragma once

#include "kernels/geometry/shapes/collider.hpp"
#include "kernels/waves/basin.hpp"

namespace sim::waves {

using Corners = std::array<Vec3, 3>;

struct Outline {
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;  ///< wound outward
    std::size_t closed_count = 0;     ///< the rest are sheets, which have no inside

    Corners corners(std::size_t triangle) const {
        const auto& [a, b, c] = triangles[triangle];
        return {vertices[a], vertices[b], vertices[c]};
    }
    bool is_sheet(std::size_t triangle) const { return triangle >= closed_count; }
    /// m³ of the closed part, and its m².
    double volume() const;
    double area() const;
};

/// Curved shapes are as fine as cells of this size need. One without end is cut off at `region`.
Outline outline_of(const Shape& shape, const Bounds& region, double cell_size);
/// In world axes, of a collider that is a mesh. It may be changing its shape.
Outline outline_of_mesh(const Collider& collider);
void move(Outline& outline, const Pose& pose);

/// Outward, and as long as the triangle's area.
inline Vec3 area_vector(const Corners& corners) {
    return cross(corners[1] - corners[0], corners[2] - corners[0]) / 2.0;
}

/// A triangle after a few cuts by planes.
struct Polygon {
    std::array<Vec3, 10> corners;
    int count = 0;

    Polygon() = default;
    explicit Polygon(const Corners& triangle) : corners{triangle[0], triangle[1], triangle[2]}, count(3) {}

    /// The part where `excess(point)`, which is linear, is under zero.
    template <class Excess>
    Polygon where_negative(const Excess& excess) const {
        Polygon part;
        if (count < 3) return part;
        double before = excess(corners[count - 1]);
        for (int corner = 0, previous = count - 1; corner < count; previous = corner++) {
            const double now = excess(corners[corner]);
            if ((now < 0) != (before < 0))
                part.add(mix(corners[previous], corners[corner], before / (before - now)));
            if (now < 0) part.add(corners[corner]);
            before = now;
        }
        return part;
    }

    template <class Use>
    void for_each_triangle(const Use& use) const {
        for (int corner = 2; corner < count; ++corner)
            use(Corners{corners[0], corners[corner - 1], corners[corner]});
    }

private:
    /// Only a sliver that rounding has made concave could have more.
    void add(const Vec3& corner) {
        if (count < std::ssize(corners)) corners[count++] = corner;
    }
};

/// Calls `use(cell, y)` for each cell whose centre the triangle lies over or under.
void for_each_column(const Basin& basin, const Corners& triangle,
                     FunctionRef<void(std::uint32_t, double)> use);

/// Calls `use(cell, part)` for the parts of the triangle in each cell.
void for_each_part(const Basin& basin, const Corners& triangle,
                   FunctionRef<void(std::uint32_t, const Corners&)> use);

/// Where a triangle cuts the upright plane through the centres of a cell and of the next along an axis.
struct Cut {
    std::uint32_t cell = 0;
    int axis = 0;
    bool is_in_next = false;  ///< whether it is in the half that belongs to the next cell
    Vec3 low, high;           ///< its ends
};

/// Leaves out cuts that are level, since they stop nothing.
void for_each_cut(const Basin& basin, const Corners& triangle, FunctionRef<void(const Cut&)> use);

}  // namespace sim::waves
