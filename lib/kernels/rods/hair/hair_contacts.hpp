// Contact between the strands of hair, which are too many to be solved as one system.
//
// For each short interval, the contacts get the steady forces that would keep the strands apart if those went
// on accelerating as they have. Gauss–Seidel sweeps take the nodes for free masses, and after each the
// strands spread what they got as a beam does (yielding.hpp). The strands then take the interval each on its
// own, under those forces. What is missing shows in the next interval's accelerations, and is added then. A
// contact remembers its side, so strands that have sunk a little through each other meanwhile are drawn back.
//
// The forces lag the motion by an interval, and would feed the vibrations that are about as quick as that. So
// strands that are pushed take it by backward Euler, which damps those.
#pragma once

#include "kernels/rods/hair/hair_sweeps.hpp"
#include "kernels/rods/hair/yielding.hpp"
#include "kernels/rods/rod.hpp"

namespace sim::rods {

/// What a rod keeps for this from one interval to the next.
struct HairMemory {
    /// m/s² by node in the interval that was begun last. It is not state.
    std::vector<Vec3> pushes;
    std::vector<Vec3f> expected;  ///< m/s by node: its velocity now, if nothing but the pushes had acted
    double seconds = 0;           ///< of the last interval

    // The first hair of an island has the contacts of all.
    std::uint64_t company = 0;  ///< tells which rods those were
    std::vector<HairPair> pairs;
    std::vector<HairSide> sides;

    void list_fields(const StateVisitor& visit) {
        visit("hair_velocity", expected);
        visit("hair_seconds", seconds);
        visit("hair_company", company);
        visit("hair_pairs", pairs);
        visit("hair_sides", sides);
    }
    bool fits(std::size_t node_count) const {
        return pairs.size() == sides.size() && seconds >= 0 &&
               expected.size() == (seconds > 0 ? node_count : 0);
    }
};

/// Scratch.
class HairContacts {
public:
    /// Of these rods, it takes the hair that collides.
    void begin_step(std::span<Rod* const> rods);
    /// s
    double longest_interval() const;
    /// Sets the pushes for an interval that begins.
    void find(double seconds, const Vec3& gravity);
    /// That interval has been taken.
    void keep();

private:
    void gather_strand(Rod& rod, std::size_t strand, std::uint32_t first, std::span<Vec3> gains);
    void gather_nodes();
    void merge_touches();
    void spread_gains();
    void keep_touches(HairMemory& memory) const;

    std::vector<Rod*> hairs_;
    std::uint64_t company_ = 0;
    bool has_tree_ = false;
    double seconds_ = 0;
    Vec3 origin_;
    float stray_ = 0;
    std::vector<HairNode> nodes_;
    std::vector<HairBody> bodies_;
    std::vector<HairMass> masses_;
    std::vector<Yielding> yieldings_;
    /// m/s by node: as the interval begins, and at its end with the pushes as they were last spread.
    std::vector<Vec3f> first_velocity_, pushed_;
    HairSearch search_;
    std::vector<HairTouch> found_, touches_;
    std::size_t recalled_count_ = 0;  ///< of the first that were found
    Buckets by_node_;
    std::vector<std::uint32_t> keys_,
        others_;  ///< of what was found: the first nodes, and the second ones in the order of those
    std::vector<std::vector<HairTouch>> blocks_;
    HairSweeps sweeps_;
};

}  // namespace sim::rods
