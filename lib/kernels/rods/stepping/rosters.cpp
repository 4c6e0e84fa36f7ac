#include "kernels/rods/stepping/rosters.hpp"

#include <algorithm>

#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::rods {
namespace {

/// Fewer strands than this are quicker one by one than in the lanes.
constexpr std::size_t least_in_lanes = 3;

/// Its items are the strands, then the bodies, and then the surfaces.
class RosterSearch {
public:
    RosterSearch(std::span<Rod* const> rods, const coupling::AroundStrands& around, double travel)
        : around_(around), travel_(travel), sets_(0) {
        for (Rod* rod : rods) {
            for (std::uint32_t index = 0; index < rod->strand_count(); ++index)
                strands_.push_back({rod, index});
        }
        first_body_ = static_cast<std::uint32_t>(strands_.size());
        first_surface_ = first_body_ + static_cast<std::uint32_t>(around.bodies->count());
        sets_ = DisjointSets(first_surface_ + around.surfaces->members().size());
    }

    std::vector<Roster> run() {
        const bool has_others = around_.bodies->count() + around_.surfaces->members().size() > 0;
        if (has_others || (strands_.size() > 1 && std::ranges::any_of(strands_, is_rope))) {
            place_strands();
            join_ropes();
            join_bodies();
            join_surfaces();
        }
        return rosters();
    }

private:
    static bool is_rope(const Strand& strand) { return !strand.rod->is_hair(); }
    static std::span<const Vec3> nodes_of(const Strand& strand) {
        return strand.rod->position().subspan(strand.rod->first_node(strand.index),
                                              strand.rod->segments() + 1);
    }

    void place_strands() {
        bounds_.resize(strands_.size());
        parallel_for(strands_.size(), 256, [&](std::size_t index) {
            bounds_[index] = bounds_of(nodes_of(strands_[index])).grown(strands_[index].radius() + travel_);
        });
        tree_ = Bvh(bounds_);
    }

    /// Joins the item to each strand that is within reach of the region, and for which `touches` holds.
    template <class Touches>
    void join_near(std::uint32_t item, const Bounds& region, const Touches& touches) {
        const Bounds range = region.grown(travel_);
        tree_.for_each_near(range, [&](std::uint32_t strand) {
            if (range.overlaps(bounds_[strand]) && touches(strand)) sets_.join(item, strand);
        });
    }

    void join_ropes() {
        for (std::uint32_t index = 0; index < strands_.size(); ++index) {
            if (!is_rope(strands_[index])) continue;
            join_near(index, bounds_[index].grown(-travel_), [&](std::uint32_t other) {
                return collide(*strands_[index].rod, *strands_[other].rod);
            });
        }
    }

    void join_bodies() {
        for (std::uint32_t place = 0; place < around_.bodies->count(); ++place) {
            const Collider& solid = around_.solids[place];
            join_near(first_body_ + place, solid.bounds(), [&](std::uint32_t index) {
                const double reach = 2 * travel_ + strands_[index].radius() + strands_[index].spacing();
                return std::ranges::any_of(nodes_of(strands_[index]), [&](const Vec3& node) {
                    return solid.distance_to(node, reach).distance < reach;
                });
            });
        }
        for (std::uint32_t index = 0; index < strands_.size(); ++index) {
            for (const coupling::Attachment& attachment : strands_[index].rod->attachments())
                sets_.join(index, first_body_ + around_.bodies->place_of(attachment.body));
        }
    }

    static bool has_segment_in(const Strand& strand, const Bounds& region) {
        const std::span<const Vec3> nodes = nodes_of(strand);
        const Bounds range = region.grown(strand.radius());
        for (std::size_t node = 0; node + 1 < nodes.size(); ++node) {
            if (range.overlaps({min(nodes[node], nodes[node + 1]), max(nodes[node], nodes[node + 1])}))
                return true;
        }
        return false;
    }

    void join_tied(std::uint32_t member) {
        for (std::uint32_t index = 0; index < strands_.size(); ++index) {
            for (int side = 0; side < 2; ++side) {
                const Rod& rod = *strands_[index].rod;
                if (rod.surface(side) != around_.surfaces->members()[member].deformable) continue;
                sets_.join(index, first_surface_ + member);
                if (faces_.empty() || faces_.back().member != member)
                    faces_.push_back({member, rod.held_end(strands_[index].index, side).face});
            }
        }
    }

    void join_surfaces() {
        for (std::uint32_t member = 0; member < around_.surfaces->members().size(); ++member) {
            const collision::Proxy& proxy = *around_.surfaces->members()[member].proxy;
            for (std::uint32_t face = 0; face < proxy.faces.size(); ++face) {
                Bounds region;
                for (const std::uint32_t corner : proxy.faces[face].nodes) region.add(proxy.position[corner]);
                region = region.grown(proxy.thickness);
                bool is_near = false;
                join_near(first_surface_ + member, region, [&](std::uint32_t strand) {
                    if (is_near && sets_.find(strand) == sets_.find(first_surface_ + member)) return false;
                    const bool touches = has_segment_in(strands_[strand], region.grown(2 * travel_));
                    is_near = is_near || touches;
                    return touches;
                });
                if (is_near) faces_.push_back({member, face});
            }
            join_tied(member);
        }
    }

    /// Strands that are alone fill the lanes, rod by rod.
    static void add_alone(std::span<const Strand> alone, std::vector<Roster>& rosters) {
        while (!alone.empty()) {
            std::size_t count = 1;
            while (count < min(lane_count, alone.size()) && alone[count].rod == alone.front().rod) ++count;
            if (count < least_in_lanes) count = 1;
            rosters.push_back({.strands = {alone.begin(), alone.begin() + static_cast<std::ptrdiff_t>(count)},
                               .is_wide = count > 1});
            alone = alone.subspan(count);
        }
    }

    std::vector<Roster> rosters() {
        const Grouping groups = sets_.groups();
        std::vector<std::uint32_t> sizes(groups.group_of.size()), roster_of(groups.group_of.size(), no_index);
        for (const std::uint32_t group : groups.group_of) ++sizes[group];
        std::vector<Roster> rosters;
        std::vector<Strand> alone;
        for (std::uint32_t item = 0; item < first_surface_; ++item) {
            const std::uint32_t group = groups.group_of[item];
            if (sizes[group] == 1) {
                if (item < first_body_) alone.push_back(strands_[item]);
                continue;
            }
            if (roster_of[group] == no_index) {
                roster_of[group] = static_cast<std::uint32_t>(rosters.size());
                rosters.emplace_back();
            }
            Roster& roster = rosters[roster_of[group]];
            item < first_body_ ? roster.strands.push_back(strands_[item])
                               : roster.bodies.push_back(item - first_body_);
        }
        for (const NearFace& face : faces_)
            rosters[roster_of[groups.group_of[first_surface_ + face.member]]].faces.push_back(face);
        add_alone(alone, rosters);
        return rosters;
    }

    const coupling::AroundStrands& around_;
    double travel_;  ///< m that anything may go
    std::vector<Strand> strands_;
    std::uint32_t first_body_ = 0, first_surface_ = 0;
    DisjointSets sets_;
    std::vector<Bounds> bounds_;
    Bvh tree_;
    std::vector<NearFace> faces_;
};

}  // namespace

std::vector<Roster> find_rosters(std::span<Rod* const> rods, const coupling::AroundStrands& around,
                                 double speed, double seconds) {
    return RosterSearch(rods, around, speed * seconds).run();
}

}  // namespace sim::rods
