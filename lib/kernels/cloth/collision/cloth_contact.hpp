// Cloth against itself and against other cloth, after Bridson, Fedkiw and Anderson 2002, "Robust treatment of
// collisions, contact and friction for cloth animation".
//
// Before an interval, vertices that are heading for triangles and edges that are heading for edges get
// contacts, which do nearly all the work. After it, every particle's straight path from start to end is
// checked, and paths that would cross are changed until none does. So cloth that starts clean stays clean.
#pragma once

#include "kernels/cloth/cloth.hpp"
#include "kernels/cloth/collision/approach.hpp"
#include "kernels/cloth/collision/contact.hpp"

namespace sim::cloth {

/// A cloth that takes part.
struct Sheet {
    Cloth* cloth = nullptr;
    FeatureTrees* trees = nullptr;
    std::uint32_t first_shift = 0;
};

FeatureTrees trees_of(const Model& model);

/// Whether two cloths collide; they may be the same one.
bool collide(const Cloth& one, const Cloth& other);

/// Scratch.
class ClothContact {
public:
    /// Finds the contacts of an interval. The sheets are in the order of their shifts, and last until
    /// `keep_from_crossing`.
    std::span<const Contact> find(std::span<const Sheet> sheets, std::size_t shift_count,
                                  const Interval& interval);

    /// Corrects the particles at the end of that interval.
    void keep_from_crossing();

private:
    struct Meeting {
        FeaturePair pair;
        Approach approach;
        double wanted = 0;  ///< m apart
    };

    /// One particle of some sheet.
    struct Member {
        const Sheet& sheet;
        std::uint32_t particle;

        double mass() const { return sheet.cloth->model().mass[particle]; }
        double inverse_mass() const { return sheet.cloth->model().inverse_mass[particle]; }
        Vec3& position() const { return sheet.cloth->particles().position[particle]; }
        Vec3& velocity() const { return sheet.cloth->particles().velocity[particle]; }
    };

    Member member(std::uint32_t shift) const;
    void find_pairs(double radius, std::vector<FeaturePair>& pairs);
    double separation(const FeaturePair& pair) const;
    void add_contact(const FeaturePair& pair, std::vector<Contact>& contacts) const;

    // In crossing.cpp.
    bool take_actual_paths();
    void add_meeting(const FeaturePair& pair, std::vector<Meeting>& meetings) const;
    void push_apart(const Meeting& meeting);
    bool join_zones(std::span<const Meeting> meetings, DisjointSets& zones);
    void set_move(std::uint32_t shift, const Vec3& move, const Vec3& velocity);

    std::span<const Sheet> sheets_;
    Interval interval_;
    double radius_ = 0;  ///< m within which the predicted paths of `near_` come
    Paths paths_;
    std::vector<float> strayed_;  ///< m from the predicted path
    std::vector<FeaturePair> near_, fresh_pairs_;
    std::vector<Contact> contacts_;
};

}  // namespace sim::cloth
