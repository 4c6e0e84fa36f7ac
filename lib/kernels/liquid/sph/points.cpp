#include "kernels/liquid/sph/points.hpp"

#include "kernels/parallel/collect.hpp"

namespace sim::liquid::sph {
namespace {

/// Makes the velocity along an axis average to the side's own between a point and its image.
void oppose(Reflection& reflection, int axis, float side_velocity) {
    reflection.signs[axis] = -reflection.signs[axis];
    reflection.offset[axis] = 2 * side_velocity - reflection.offset[axis];
}

}  // namespace

Sides::Sides(const Domain& domain, const CellGrid& grid, const Units& units, double time)
    : domain_(&domain),
      grid_(&grid),
      speed_unit_(units.speed()),
      extent_(grid.counts().as<float>() * spacings_in_cell) {
    for (int side = 0; side < 6; ++side) {
        if (const auto* inflow = std::get_if<InflowSide>(&domain.sides[side]))
            inflows_[side] = VelocityField(inflow->velocity, time);
        if (const auto* wall = std::get_if<NoSlipSide>(&domain.sides[side])) {
            wall_velocities_[side] = wall->velocity.at(time);
            wall_velocities_[side][side / 2] = 0;
        }
    }
}

Vec3f Sides::velocity(int side, Vec3f place) const {
    place[side / 2] = side % 2 == 0 ? 0 : extent_[side / 2];
    const Vec3 own = is_inflow(side) ? inflows_[side].at(to_world(place)) : wall_velocities_[side];
    return (own / speed_unit_).as<float>();
}

Image Sides::across(int side, Image image) const {
    const int axis = side / 2;
    if (is_periodic(side)) {
        image.place[axis] -= inward(side) * extent_[axis];
        return image;
    }
    image.place[axis] = (side % 2 == 0 ? 0 : 2 * extent_[axis]) - image.place[axis];
    const Vec3f own = velocity(side, image.place);
    oppose(image.sliding, axis, own[axis]);
    for (int each = 0; each < 3; ++each) {
        if (each == axis || !domain_->has<SlipSide>(side)) oppose(image.sticking, each, own[each]);
    }
    return image;
}

void Sides::add_images(std::uint32_t particle, const Vec3f& place, std::vector<Image>& images) const {
    const std::size_t first = images.size();
    for (int axis = 0; axis < 3; ++axis) {
        if (min(place[axis], extent_[axis] - place[axis]) >= support) continue;
        const std::size_t end = images.size();
        for (std::size_t from = first; from <= end; ++from) {
            for (const int first_side : {2 * axis, 2 * axis + 1}) {
                // In a thin slab an image has images of its own.
                Image image = from < end ? images[from] : Image{particle, place};
                for (int side = first_side; !domain_->has<OpenSide>(side);
                     side ^= is_periodic(side) ? 0 : 1) {
                    image = across(side, image);
                    if (distance(side, image.place) <= -support) break;
                    images.push_back(image);
                }
            }
        }
    }
}

void Points::arrange(Particles& particles, const Sides& sides) {
    assert(particles.size() > 0);
    particle_count_ = particles.size();
    images_.clear();
    collect_blocks(particle_count_, light_grain, images_, image_blocks_,
                   [&](std::size_t begin, std::size_t end, std::vector<Image>& found) {
                       for (std::size_t index = begin; index < end; ++index)
                           sides.add_images(static_cast<std::uint32_t>(index), place_of(particles, index),
                                            found);
                   });
    sort_into_lines(particles);
    reorder(particles);
}

/// The items are the particles in their old order, and then the images.
Vec3f Points::place_of(const Particles& particles, std::size_t item) const {
    return item < particle_count_ ? particles.all[item].place * spacings_in_cell
                                  : images_[item - particle_count_].place;
}

void Points::sort_into_lines(const Particles& particles) {
    const std::size_t count = particle_count_ + images_.size();
    const Bounds bounds = parallel_reduce(
        count, light_grain, Bounds(),
        [&](std::size_t begin, std::size_t end) {
            Bounds part;
            for (std::size_t item = begin; item < end; ++item)
                part.add(place_of(particles, item).as<double>());
            return part;
        },
        [](Bounds all, const Bounds& part) {
            all.add(part);
            return all;
        });
    lines_.low = Vec2{bounds.low.y, bounds.low.z}.as<float>();
    // One for the rounding, one for the last line, and the borders.
    lines_.count_y = static_cast<int>(bounds.size().y / support) + 4;
    lines_.count_z = static_cast<int>(bounds.size().z / support) + 4;
    const std::size_t line_count = static_cast<std::size_t>(lines_.count_y) * lines_.count_z;

    keys_.resize(count);
    parallel_for(count, light_grain,
                 [&](std::size_t item) { keys_[item] = lines_.line_of(place_of(particles, item)); });
    lines_.buckets.sort(keys_, line_count);
    entries_.resize(count);
    parallel_for(line_count, 16, [&](std::size_t line) {
        Entry *const first = entries_.data() + lines_.buckets.start(line), *end = first;
        for (const std::uint32_t item : lines_.buckets[line]) *end++ = {place_of(particles, item).x, item};
        std::sort(first, end, [](const Entry& a, const Entry& b) {
            return a.x < b.x || (a.x == b.x && a.item < b.item);
        });
    });
}

void Points::reorder(Particles& particles) {
    const std::size_t count = entries_.size();
    const LargeArray<std::uint32_t> own =
        indices_where(count, [&](std::size_t entry) { return entries_[entry].item < particle_count_; });
    sorted_.all.resize(particle_count_);
    sorted_.ids.resize(particle_count_);
    new_indices_.resize(count);
    places_.resize(first_image() + images_.size());
    fit(places_);
    parallel_for(particle_count_, light_grain, [&](std::size_t index) {
        const std::uint32_t old = entries_[own[index]].item;
        sorted_.all[index] = particles.all[old];
        sorted_.ids[index] = particles.ids[old];
        new_indices_[old] = static_cast<std::uint32_t>(index);
        places_[index] = {place_of(particles, old)};
    });
    std::swap(sorted_, particles);
    parallel_for(images_.size(), light_grain, [&](std::size_t image) {
        images_[image].particle = new_indices_[images_[image].particle];
        new_indices_[particle_count_ + image] = static_cast<std::uint32_t>(first_image() + image);
        places_[first_image() + image] = {images_[image].place};
    });

    lines_.points.resize(count);
    for (Scalars& along : lines_.coordinates) {
        along.resize(count + lane_count);
        std::fill_n(along.data() + count, lane_count, 0.0F);
    }
    parallel_for(count, light_grain, [&](std::size_t entry) {
        const std::uint32_t point = lines_.points[entry] = new_indices_[entries_[entry].item];
        for (int axis = 0; axis < 3; ++axis) lines_.coordinates[axis][entry] = places_[point].value[axis];
    });
}

void Points::reflect_changes(Rows& field, Reflection Image::*kind) const {
    VectorRow* const values = field.data() + first_image();
    parallel_for(images_.size(), 2 * light_grain, [&](std::size_t index) {
        const Image& image = images_[index];
        const VectorRow& own = field[image.particle];
        values[index] = {scaled(own.value, (image.*kind).signs), own.spare};
    });
}

void Points::reflect_velocities(Rows& field, Reflection Image::*kind) const {
    VectorRow* const values = field.data() + first_image();
    parallel_for(images_.size(), 2 * light_grain, [&](std::size_t index) {
        const Image& image = images_[index];
        const VectorRow& own = field[image.particle];
        values[index] = {scaled(own.value, (image.*kind).signs) + (image.*kind).offset, own.spare};
    });
}

}  // namespace sim::liquid::sph
