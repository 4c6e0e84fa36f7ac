// Finds a team's contacts in each substep, and makes links of them.
#pragma once

#include "kernels/rods/contact/face_search.hpp"
#include "kernels/rods/contact/pair_search.hpp"
#include "kernels/rods/contact/solid_search.hpp"
#include "kernels/rods/stepping/links.hpp"
#include "kernels/rods/stepping/partners.hpp"

namespace sim::rods {

class Contacts {
public:
    Contacts(Chain& chain, Links& links, Partners& partners)
        : chain_(chain), links_(links), partners_(partners) {}

    /// All three last through the interval.
    void assign(std::span<const Strand> strands, const coupling::AroundStrands& around,
                std::span<const NearFace> faces);

    /// Makes the links of a substep that begins. A stage lasts `stage_seconds`.
    void find(const Moment& moment, const Vec3& gravity, double stage_seconds);
    /// Once it has been taken: whether a strand has gone too deep into anything.
    bool has_let_in();
    /// After that, and once all is rewound, adds links where it has.
    void add_missed();
    /// m, of a node as the substep began.
    const Vec3& start(std::uint32_t node) const { return start_[node]; }

    /// Keeps the links' forces for the next substep.
    void end_substep();
    void write_back();

private:
    void place_solids(const Sweep& sweep);
    void search(bool is_taken);
    void add_link(const Touch& touch, bool is_warm);
    Vec3 lever_of(std::uint32_t node, const Vec3& normal, double radius) const;
    void back_sheets();
    void add_solid_side(const Touch& touch, Link& link);

    double recovery_of(const Touch& touch, const Link& link) const;
    void set_stiffness(const Touch& touch, Link& link) const;

    Chain& chain_;
    Links& links_;
    Partners& partners_;
    std::span<const Strand> strands_;
    coupling::AroundStrands around_;
    PairSearch pairs_;
    FaceSearch faces_;
    bool has_ropes_ = false;                ///< that collide with strands
    std::vector<std::vector<Grip>> grips_;  ///< by strand

    Moment moment_;
    double fall_ = 0, stage_seconds_ = 0;
    std::vector<Vec3> start_, drift_, move_;
    std::vector<double>
        borne_;  ///< kg by node: the heaviest body near it, whose weight its contacts may pass on
    std::vector<NearSolid> solids_;
    std::vector<SolidSamples> samples_;
    std::vector<Touch> touches_;
    std::vector<Term> terms_;
};

}  // namespace sim::rods
