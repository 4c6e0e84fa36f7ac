// The particles in the order of their places, and their images beyond the domain's sides.
//
// A wall is a mirror and a periodic side a shift, so either is exact, in corners and thin slabs too. A field
// has a value for each *point*: the particles, some spare ones that fill the last batch, and then the images.
#pragma once

#include "kernels/liquid/solver.hpp"
#include "kernels/liquid/sph/kernel.hpp"
#include "kernels/parallel/buckets.hpp"
#include "kernels/parallel/lane_arrays.hpp"

namespace sim::liquid::sph {

using Scalars = LargeArray<float>;
using Rows = LargeArray<VectorRow>;

/// Particles that one thread takes at a time, in a loop that does little for each.
inline constexpr std::size_t light_grain = 4096;

/// How an image's velocity follows from its particle's.
struct Reflection {
    Vec3f signs{1, 1, 1};
    Vec3f offset;  ///< by the motion of the sides
};

struct Image {
    std::uint32_t particle = 0;
    Vec3f place;
    Reflection sliding;   ///< as if every wall were slippery
    Reflection sticking;  ///< as the viscosity sees it
};

/// The domain's sides in one substep.
class Sides {
public:
    Sides(const Domain& domain, const CellGrid& grid, const Units& units, double time);

    const Vec3f& extent() const { return extent_; }
    bool is_mirror(int side) const { return !domain_->has<OpenSide>(side) && !is_periodic(side); }
    bool is_periodic(int side) const { return domain_->has<PeriodicSide>(side); }
    bool is_inflow(int side) const { return domain_->has<InflowSide>(side); }
    /// Positive inside.
    float distance(int side, const Vec3f& place) const {
        return side % 2 == 0 ? place[side / 2] : extent_[side / 2] - place[side / 2];
    }
    static float inward(int side) { return side % 2 == 0 ? 1 : -1; }
    /// Of a wall or an inflow, beside a place.
    Vec3f velocity(int side, Vec3f place) const;
    Vec3 to_world(const Vec3f& place) const {
        return grid_->to_world(place.as<double>() / double{spacings_in_cell});
    }

    /// Appends those that are within the kernel's reach of the domain.
    void add_images(std::uint32_t particle, const Vec3f& place, std::vector<Image>& images) const;

private:
    Image across(int side, Image image) const;

    const Domain* domain_;
    const CellGrid* grid_;
    double speed_unit_;
    Vec3f extent_;
    std::array<VelocityField, 6> inflows_;
    std::array<Vec3, 6> wall_velocities_{};
};

/// All points by *line*, which is a square tube along x as wide as the kernel's radius, and by x within it.
struct Lines {
    Vec2f low;  ///< y and z
    int count_y = 0, count_z = 0;
    Buckets buckets;
    /// With a batch of spare ones at the end.
    std::array<Scalars, 3> coordinates;
    LargeArray<std::uint32_t> points;

    /// The lines at the border are empty.
    std::uint32_t line_of(const Vec3f& place) const {
        const auto along = [](float offset) { return static_cast<int>(offset * (1 / support)) + 1; };
        return along(place.z - low.y) * count_y + along(place.y - low.x);
    }
};

class Points {
public:
    /// Reorders the particles, of which there is at least one.
    void arrange(Particles& particles, const Sides& sides);

    std::size_t particle_count() const { return particle_count_; }
    std::size_t first_image() const { return batches_for(particle_count_) * lane_count; }
    std::size_t size() const { return places_.size(); }
    const Rows& places() const { return places_; }
    const Lines& lines() const { return lines_; }
    /// Null for a particle.
    const Image* image(std::size_t point) const {
        return point < first_image() ? nullptr : &images_[point - first_image()];
    }

    /// Sizes a field, and zeroes its spare points.
    template <class Field>
    void fit(Field& field) const {
        field.resize(size());
        std::fill(field.data() + particle_count_, field.data() + first_image(), typename Field::value_type{});
    }

    /// These give the images their values. A change of velocity leaves out the motion of the sides.
    template <class Field>
    void copy_to_images(Field& field) const {
        auto* const values = field.data() + first_image();
        parallel_for(images_.size(), 4 * light_grain,
                     [&](std::size_t index) { values[index] = field[images_[index].particle]; });
    }
    void reflect_changes(Rows& field, Reflection Image::*kind = &Image::sliding) const;
    void reflect_velocities(Rows& field, Reflection Image::*kind = &Image::sliding) const;

private:
    struct Entry {
        float x;
        std::uint32_t item;
    };

    Vec3f place_of(const Particles& particles, std::size_t item) const;
    void sort_into_lines(const Particles& particles);
    void reorder(Particles& particles);

    std::size_t particle_count_ = 0;
    std::vector<Image> images_;
    Rows places_;
    Lines lines_;

    std::vector<std::vector<Image>> image_blocks_;
    LargeArray<std::uint32_t> keys_, new_indices_;
    LargeArray<Entry> entries_;
    Particles sorted_;
};

}  // namespace sim::liquid::sph
