// The nearest point of a segment is a minimum of the distance field along it. Outside a convex solid the
// field is convex, so the tangents at two samples cross below it, and that is the next place to sample.
#include "kernels/rods/contact/solid_search.hpp"

#include <algorithm>

#include "kernels/collision/proxies/near_solid.hpp"
#include "kernels/coupling/contacts.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/rods/contact/advancement.hpp"

namespace sim::rods {
namespace {

/// A segment is the chord of a curve. Where a smooth solid turns by less than `gentle_turn` radians under it,
/// it may dip in by this share of its length, but by no more than so many metres.
constexpr double gentle_turn = 0.2, dip_share = 0.025, deepest_dip = 3e-4;
/// It dips into a solid by that share of the solid's width too, but by this into a mesh, which may have thin
/// parts.
constexpr double mesh_dip_share = 0.002;
/// A segment that rises from a face by less than this sine may come down on its edge.
constexpr double grazing_sine = 0.1;
/// The field has a kink if its slope along a segment changes by more than this.
constexpr double least_kink = 0.01;
constexpr int most_cuts = 8;
/// Near a solid that is not convex, a segment is searched in pieces of this share of the solid's size, but in
/// no more than so many.
constexpr double piece_share = 1.0 / 64, most_pieces = 32;

/// m. Nothing would bring a strand back from behind a shell.
double deepest_dip_in(const Solid& solid) {
    if (solid.surface() != nullptr && solid.surface()->closed_count() < solid.surface()->triangles().size())
        return 0;
    const Vec3 size = solid.bounds().size();
    const double width =
        collision::roundness(solid) > 0 ? 2 * collision::roundness(solid) : min(size.x, min(size.y, size.z));
    return min(deepest_dip, (solid.surface() != nullptr ? mesh_dip_share : dip_share) * width);
}

struct Sample : SurfaceDistance {
    double along = 0;
};

/// Where the field has a kink, as it has under an edge, the segment is pushed along the mean of the normals
/// on either side that is at right angles to it.
Sample at_kink(const Sample& lowest, const Sample& left, const Sample& right, const Vec3& way) {
    const double fall = -dot(left.normal, way), rise = dot(right.normal, way);
    if (!(fall > 0 && rise > 0)) return lowest;
    const Vec3 normal = mix(left.normal, right.normal, fall / (fall + rise));
    const double size = length(normal);
    return size > grazing_sine
               ? Sample{{min(lowest.distance, lowest.distance / size), normal / size}, lowest.along}
               : lowest;
}

/// The lowest point between two samples of the segment from `start` along `way`, if the field has a pit
/// there.
Sample lowest_between(const Collider& solid, const Vec3& start, const Vec3& way, Sample left, Sample right) {
    const double size = length(way);
    Sample lowest;
    for (int cut = 0; cut < most_cuts; ++cut) {
        const double fall = -dot(left.normal, way), rise = dot(right.normal, way),
                     width = right.along - left.along;
        if (!(min(fall, rise) > -grazing_sine * size && fall + rise > least_kink * size)) break;
        const double crossing = (left.distance - right.distance + rise * width) / (fall + rise);
        const double along = left.along + clamp(crossing, 1e-4 * width, (1 - 1e-4) * width);
        lowest = {solid.distance_to(start + way * along), along};
        const double slope = dot(lowest.normal, way), change = slope < 0 ? slope + fall : slope - rise;
        const bool is_on_a_face = abs(change) < least_kink * size;
        if (abs(slope) < (is_on_a_face ? grazing_sine : least_kink) * size) break;
        if (is_on_a_face && lowest.distance - (left.distance - fall * crossing) < 0.01 * abs(lowest.distance))
            return at_kink(lowest, left, right, way);
        (slope < 0 ? left : right) = lowest;
    }
    return lowest;
}

/// One strand against one solid.
class SolidSearch {
public:
    SolidSearch(const Sweep& sweep, const NearSolid& near, std::uint32_t place, SolidSamples& samples,
                std::vector<Touch>& touches)
        : sweep_(sweep),
          near_(near),
          solid_(near.solid),
          at_end_(solid_.after(sweep.seconds)),
          place_(place),
          bounds_(solid_.bounds()),
          roundness_(collision::roundness(*solid_.solid)),
          deepest_dip_(deepest_dip_in(*solid_.solid)),
          is_convex_(roundness_ > 0 || std::holds_alternative<Box>(solid_.solid->shape().form) ||
                     std::holds_alternative<Cylinder>(solid_.solid->shape().form)),
          has_mitres_(!is_convex_ && solid_.solid->surface() == nullptr),
          samples_(samples),
          touches_(touches) {
        if (sweep.is_taken && samples.solid == solid_.solid.get() && samples.index == near.index) return;
        samples.solid = solid_.solid.get();
        samples.index = near.index;
        samples.at_nodes.resize(sweep.start.size());
        samples.sights.assign(sweep.strands.size(), 0);
    }

    void run(std::uint32_t index) {
        index_ = index;
        const Strand& strand = sweep_.strands[index];
        radius_ = strand.radius();
        dip_ = min(dip_share * strand.spacing(), deepest_dip_);
        const bool is_blunt = square(strand.spacing()) < 8 * roundness_ * dip_;
        const double sight = find_reaches(strand) + (is_blunt ? 0 : 1.5 * strand.spacing());
        if (!bounds_of(sweep_.start.subspan(strand.first, strand.rod->segments() + 1))
                 .grown(sight)
                 .overlaps(bounds_))
            return;
        const std::uint32_t first = strand.first + buried_at(strand, 0),
                            end = strand.last() + 1 - buried_at(strand, 1);
        if (sight > samples_.sights[index]) sample_nodes(first, end, samples_.sights[index] = sight);
        for (std::uint32_t node = first; node < end; ++node) {
            const SurfaceDistance& own = samples_.at_nodes[node];
            const double reach = reaches_[node - strand.first];
            if (own.distance < reach && is_free(strand, node)) probe_node(node, own);
            if (!is_blunt && node > first && max(samples_.at_nodes[node - 1].distance, own.distance) < sight)
                probe_segment(node - 1, samples_.at_nodes[node - 1], own,
                              max(reach, reaches_[node - 1 - strand.first]));
        }
    }

private:
    /// Returns the longest.
    double find_reaches(const Strand& strand) {
        // A ball's spin moves its surface nowhere.
        const bool is_ball = std::holds_alternative<Sphere>(solid_.solid->shape().form);
        const Vec3 of_middle = is_ball ? solid_.rigid_velocity_at(bounds_.center()) : Vec3{};
        const double by_deforming = solid_.deformation_speed() * sweep_.seconds;
        reaches_.clear();
        for (std::uint32_t node = strand.first; node <= strand.last(); ++node) {
            const Vec3 velocity = is_ball ? of_middle : solid_.rigid_velocity_at(sweep_.start[node]);
            reaches_.push_back(reach_of(distance(sweep_.move[node], velocity * sweep_.seconds) + by_deforming,
                                        sweep_, radius_));
        }
        return std::ranges::max(reaches_);
    }

    void sample_nodes(std::uint32_t first, std::uint32_t end, double sight) {
        double clear = 0;  // m beyond sight, at least
        for (std::uint32_t node = first; node < end; ++node) {
            if (clear > 0) clear -= distance(sweep_.start[node], sweep_.start[node - 1]);
            samples_.at_nodes[node] =
                clear > 0 ? SurfaceDistance{} : solid_.distance_to(sweep_.start[node], sight);
            if (!(clear > 0)) clear = samples_.at_nodes[node].distance - sight;
        }
    }

    std::uint32_t buried_at(const Strand& strand, int side) const {
        if (!strand.rod->is_held(side)) return 0;
        const std::uint32_t buried = strand.rod->held_end(strand.index, side).buried;
        const Vec3& end = sweep_.start[side == 0 ? strand.first : strand.last()];
        const double reach = max(radius_, dip_share * strand.spacing());
        return buried > 0 && solid_.distance_to(end, reach).distance < reach ? buried : 0;
    }

    /// A held end is where it is meant to be, but it can push a body.
    bool is_free(const Strand& strand, std::uint32_t node) const {
        return near_.is_body || !((node == strand.first && strand.rod->is_held(0)) ||
                                  (node == strand.last() && strand.rod->is_held(1)));
    }

    /// m that a strand may sink in unnoticed. A rope would catch at an edge, but hair is far too thin to be
    /// followed over every facet.
    double slack() const { return roundness_ > 0 || sweep_.strands[index_].rod->is_hair() ? dip_ : 0; }

    Vec3 position(std::uint32_t node, double time) const {
        return sweep_.start[node] + sweep_.move[node] * time;
    }

    /// `there` is where the centre line would touch, as the substep begins. A strand has no spin to roll by,
    /// so it goes
    /// with the solid's axes at that point.
    Nearest nearest_at(const Collider& solid, std::uint32_t node, double time, const Sample& sample) const {
        const std::uint32_t next = sample.along > 0 ? node + 1 : node;
        const Vec3 point = mix(position(node, time), position(next, time), sample.along) -
                           sample.normal * (sample.distance - radius_);
        const Vec3 carried = solid.velocity_at(point) * sweep_.seconds;
        return {sample.distance, sample.normal,
                mix(sweep_.move[node], sweep_.move[next], sample.along) - carried, sample.along,
                point - carried * time};
    }

    template <class Use>
    Nearest with_solid_at(double time, const Use& use) const {
        if (time == 1 || !solid_.is_moving()) return use(at_end_);
        return use(solid_.after(time * sweep_.seconds));
    }

    /// The field of a difference or an intersection goes on past its edges as if they were mitred. A node
    /// that slides along one face would so run into the other's plane, and that is told by a look behind it.
    Nearest past_mitres(std::uint32_t node, double time, const Collider& solid, const Nearest& near) const {
        if (!has_mitres_ || !(near.closing() > 0.5 * length(near.move)) || near.distance < radius_ / 2)
            return near;
        const Vec3 way = near.move * ((near.distance - radius_ / 2) / near.closing());
        const SurfaceDistance behind = solid.distance_to(position(node, time) + way);
        const double apart = behind.distance - dot(behind.normal, way);
        if (behind.distance < 0.75 * radius_ || dot(behind.normal, near.normal) > 0.9) return near;
        return nearest_at(solid, node, time, {{max(apart, min(radius_, behind.distance)), behind.normal}});
    }

    void probe_node(std::uint32_t node, const SurfaceDistance& own) {
        const auto at = [&](double time) {
            return with_solid_at(time, [&](const Collider& solid) {
                return past_mitres(node, time, solid,
                                   nearest_at(solid, node, time, {solid.distance_to(position(node, time))}));
            });
        };
        const Nearest first = past_mitres(node, 0, solid_, nearest_at(solid_, node, 0, {own}));
        // A convex solid lies behind its plane.
        if (sweep_.is_taken && roundness_ > 0 &&
            first.distance - first.closing() > min(radius_, first.distance) - dip_)
            return;
        add(node, plane_for(first, at, sweep_, radius_, slack()), 0);
    }

    /// The pit of the field between two samples of the segment, if it has one.
    Nearest pit_at(const Collider& solid, std::uint32_t node, double time, const Sample& left,
                   const Sample& right) const {
        const Vec3 start = position(node, time), way = position(node + 1, time) - start;
        const Sample lowest = lowest_between(solid, start, way, left, right);
        const Vec3 across = coupling::tangential(lowest.normal, normalized(way));
        if (lowest.distance == infinity || squared_length(across) < 0.1) return {};
        Nearest pit = nearest_at(solid, node, time, lowest);
        pit.normal = normalized(across);
        pit.is_interior = true;
        if ((is_convex_ || slack() > 0) && squared_length(left.normal - right.normal) < square(gentle_turn))
            pit.distance += dip_;
        return pit;
    }

    Sample sample_at(const Collider& solid, std::uint32_t node, double time, double along) const {
        return {solid.distance_to(mix(position(node, time), position(node + 1, time), along)), along};
    }

    /// A piece of a segment, over which the field is taken to be convex.
    void probe_piece(std::uint32_t node, const Sample& left, const Sample& right) {
        const auto lowest_of = [&](const Collider& solid, double time, const Sample& one,
                                   const Sample& other) {
            const Nearest pit = pit_at(solid, node, time, one, other);
            if (pit.is_interior || !sweep_.is_taken) return pit;
            return nearest_at(solid, node, time, one.distance < other.distance ? one : other);
        };
        const auto at = [&](double time) {
            return with_solid_at(time, [&](const Collider& solid) {
                return lowest_of(solid, time, sample_at(solid, node, time, left.along),
                                 sample_at(solid, node, time, right.along));
            });
        };
        std::optional<Parting> plane =
            plane_for(lowest_of(solid_, 0, left, right), at, sweep_, radius_, slack());
        // The plane of a point within the segment must not stop that from sliding on.
        if (plane && !plane->near.is_interior && plane->near.along > 0 && plane->near.along < 1) {
            const Vec3 across = coupling::tangential(plane->near.normal,
                                                     normalized(sweep_.start[node + 1] - sweep_.start[node]));
            if (squared_length(across) < 0.1) return;
            plane->near.normal = normalized(across);
        }
        add(node, plane, 1);
    }

    // Where the solid is not convex, its field may have several pits along a segment, as it has through a
    // ring. Each sample is clear as far as its distance, which tells how far on the next may be.
    void probe_segment(std::uint32_t node, const SurfaceDistance& first, const SurfaceDistance& last,
                       double reach) {
        const double size = distance(sweep_.start[node], sweep_.start[node + 1]);
        if (first.distance + last.distance - size > 2 * reach) return;
        const double finest = clamp(piece_share * length(bounds_.size()), size / most_pieces, size / 2);
        for (Sample left{first, 0}; left.along < 1;) {
            const double along =
                is_convex_ ? 1
                           : left.along + max(finest, max(left.distance - reach, left.distance / 2)) / size;
            const Sample right =
                along > 1 - finest / (4 * size) ? Sample{last, 1} : sample_at(solid_, node, 0, along);
            if (left.distance + right.distance - (right.along - left.along) * size < 2 * reach)
                probe_piece(node, left, right);
            left = right;
        }
    }

    void add(std::uint32_t node, const std::optional<Parting>& plane, std::uint64_t feature) {
        if (!plane) return;
        const double friction =
            combine({sweep_.strands[index_].rod->settings().friction}, solid_.surface).friction;
        touches_.push_back({Touch::Kind::solid, index_, node, plane->near.along, place_, plane->near.there,
                            plane->near.normal, plane->gap, friction,
                            2 * std::uint64_t{near_.index} + feature});
    }

    const Sweep& sweep_;
    const NearSolid& near_;
    const Collider& solid_;
    Collider at_end_;
    std::uint32_t place_;
    Bounds bounds_;
    double roundness_;
    double deepest_dip_;
    bool is_convex_, has_mitres_;
    SolidSamples& samples_;
    std::vector<Touch>& touches_;
    std::vector<double> reaches_;  ///< m by node of the strand
    std::uint32_t index_ = 0;      ///< of the strand
    double radius_ = 0, dip_ = 0;
};

}  // namespace

void find_solid_touches(const Sweep& sweep, std::span<const NearSolid> solids,
                        std::vector<SolidSamples>& samples, std::vector<Touch>& touches) {
    samples.resize(solids.size());
    for (std::uint32_t place = 0; place < solids.size(); ++place) {
        SolidSearch search(sweep, solids[place], place, samples[place], touches);
        for (std::uint32_t strand = 0; strand < sweep.strands.size(); ++strand) search.run(strand);
    }
}

}  // namespace sim::rods
