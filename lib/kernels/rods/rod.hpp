// One object's strands: Kirchhoff rods of a round section, cut into segments (Bergou et al. 2008).
//
// All strands have the same number of nodes, and are listed one after another. What belongs to a segment is
// kept with the node at which it begins, and a strand's last node has none.
#pragma once

#include "kernels/coupling/holds.hpp"
#include "kernels/coupling/strands.hpp"
#include "kernels/fields/velocity_field.hpp"
#include "kernels/rods/settings.hpp"

namespace sim::rods {

/// The state of a segment beside the places of its nodes.
struct Section {
    using Scalar = double;
    Quat frame;          ///< its x axis is the tangent
    double tension = 0;  ///< N
    double spin = 0;     ///< rad/s about the tangent
};

struct RestNode {
    Vec3 turn;          ///< rad from the frame before the node to the one after it
    double length = 0;  ///< m, of the segment after it
    double span = 0;    ///< m of the rod that it stands for
};

/// What the errors of a strand asked for at the end of its last substep.
struct Pace {
    using Scalar = double;
    double share = 1.0 / 16;  ///< of a step: the longest substep
    double speed = 0;  ///< m/s of its nodes against each other of late, against which errors are measured
};

/// The force of a contact, from which the next substep starts.
struct Grip {
    using Scalar = double;
    double key = 0;  ///< a whole number that is the same for the same features
    Vec3 force;      ///< N
};

/// A pinned or clamped end of a strand.
struct HeldEnd {
    Vec3 place;                     ///< m, in the axes that carry it
    Quat frame;                     ///< of a clamp that is not twisted, likewise
    std::uint32_t body = no_index;  ///< index into the solver of bodies, if it pulls on one
    /// Of the surface that it pulls on, if any: a face of its proxy, and the weights of that one's corners.
    std::uint32_t face = no_index;
    Vec3 weights;
    /// The segments next to it that start inside what it is in, and so never touch that.
    std::uint32_t buried = 0;
};

/// How far the tracks have taken the starts or the ends of all strands.
struct Lead {
    using Scalar = double;
    Vec3 offset;       ///< m
    double twist = 0;  ///< rad
};

/// Where a held end should be, and how its clamp should be turned.
using Seat = Pose;

/// The axes of a triangle, at the point of these weights.
Pose axes_of_face(const Mat3& corners, const Vec3& weights);

struct Statistics {
    double kinetic_energy = 0, potential_energy = 0, elastic_energy = 0;  ///< J
    Vec3 momentum;                                                        ///< kg·m/s
    double length = 0;                                                    ///< m, of all strands
    double max_tension = 0;                                               ///< N
};

/// How a strand is loaded and shaped at a node.
struct Strain {
    double tension = 0;    ///< N
    double curvature = 0;  ///< 1/m
    double twist = 0;      ///< rad/m
};

class Rod final : public coupling::Strands {
public:
    /// An object of more strands than this is *hair*. It is solved less tightly, and its strands meet each
    /// other by the quicker method of hair/hair_contacts.hpp.
    static constexpr std::size_t most_strands_of_rope = 64;

    /// It has no strands until they are laid. `settings.segments` is given.
    Rod(Settings settings, std::uint64_t gust_seed);
    Rod(const Rod&) = delete;
    Rod& operator=(const Rod&) = delete;
    ~Rod() override = default;

    /// Gives it its nodes at rest, and fills the holds. Throws InvalidSetting for too sharp a bend.
    void lay(std::vector<Vec3> nodes);
    /// By strand, those of the starts and then those of the ends; a hold's `pin` is its side, 0 or 1.
    std::span<coupling::Hold> holds() { return holds_; }
    /// Ties the starts or the ends to a body.
    void attach(int side, const coupling::Carrier& carrier);
    /// Ties them to the nearest faces of a sheet or a solid.
    void attach(int side, coupling::Deformable& surface);
    /// Comes once the holds are seated on what they follow.
    void seat_ends();
    /// Finds which ends are buried in one of these.
    void bury_ends(std::span<const Collider> solids);

    const Settings& settings() const { return settings_; }
    std::size_t strand_count() const { return paces_.size(); }
    std::uint32_t segments() const { return static_cast<std::uint32_t>(*settings_.segments); }
    std::uint32_t first_node(std::size_t strand) const {
        return static_cast<std::uint32_t>(strand) * (segments() + 1);
    }
    bool is_hair() const { return strand_count() > most_strands_of_rope; }
    /// The same in every run, and unlike that of another object.
    std::uint64_t key() const { return key_; }

    double stretching() const { return stretching_; }  ///< N: EA
    double bending() const { return bending_; }        ///< N·m²: EI
    double twisting() const { return twisting_; }      ///< N·m²: GJ
    /// kg·m² of a segment about its tangent.
    double inertia(std::size_t node) const { return polar_density_ * rest_[node].length; }
    std::span<const RestNode> rest() const { return rest_; }
    std::span<const Vec3> rest_position() const { return rest_position_; }
    std::span<const double> mass() const { return mass_; }
    const std::vector<Flow>& air() const { return air_; }

    const End& end(int side) const { return side == 0 ? settings_.start : settings_.end; }
    bool is_held(int side) const { return end(side).type != Support::free; }
    /// The one that an end pulls on, if any.
    const coupling::Deformable* surface(int side) const { return surfaces_[side]; }
    const HeldEnd& held_end(std::size_t strand, int side) const { return held_[hold_of(strand, side)]; }
    /// After a share of the step that was begun last. An end that pulls on something needs the axes of that.
    Seat seat(std::size_t strand, int side, double share, const Pose& carrier = {}) const;
    /// rad that a track twists a clamp in that step, at most.
    double twist_in_step() const;

    std::span<Vec3> position() { return position_; }
    std::span<Vec3> velocity() { return velocity_; }
    std::span<const Vec3> position() const { return position_; }
    std::span<const Vec3> velocity() const { return velocity_; }
    std::span<Section> sections() { return sections_; }
    Pace& pace(std::size_t strand) { return paces_[strand]; }
    /// In rising order of their keys.
    std::vector<Grip>& grips(std::size_t strand) { return grips_[strand]; }
    /// The frame of a clamp as it is now.
    Quat& clamp(std::size_t strand, int side) { return clamps_[hold_of(strand, side)]; }
    struct HairMemory& hair_memory() {
        return *hair_memory_;
    }
    /// In the last step, if all had been as short as the shortest that is now asked for.
    int substeps_taken() const;

    // In measures.cpp.
    Statistics statistics(const Vec3& gravity) const;
    Strain strain_at(std::size_t node) const;

    collision::Proxy& proxy() override { return proxy_; }
    std::span<const coupling::Attachment> attachments() const override { return attachments_; }
    std::span<const coupling::Deformable* const> partners() const override { return partners_; }
    void begin_step(const Step& step) override;
    void end_step() override;
    void list_fields(const StateVisitor& visit) override;
    void state_was_replaced() override;
    std::unique_ptr<coupling::StrandStepper> make_stepper() const override;

private:
    std::size_t hold_of(std::size_t strand, int side) const {
        return strand + (side == 1 && is_held(0) ? strand_count() : 0);
    }
    void lay_strand(std::size_t strand);
    void start_with(const coupling::Hold& hold, const Vec3& velocity, const Vec3& spin);
    void show_state();
    Lead lead_at(int side, double share) const;
    Vec3 clamp_turn(std::size_t strand, int side) const;
    double elastic_energy_of(std::size_t strand) const;

    Settings settings_;
    std::uint64_t key_;
    double stretching_, bending_, twisting_, polar_density_;
    std::vector<Flow> air_;
    std::vector<RestNode> rest_;
    std::vector<Vec3> rest_position_;
    std::vector<double> mass_;
    std::vector<coupling::Hold> holds_;
    std::vector<HeldEnd> held_;  ///< by hold
    std::vector<coupling::Attachment> attachments_;
    std::array<const coupling::Deformable*, 2> surfaces_{};
    std::vector<const coupling::Deformable*> partners_;
    collision::Proxy proxy_;

    std::vector<Vec3> position_, velocity_;
    std::vector<Section> sections_;
    std::vector<Pace> paces_;
    std::vector<Pose> carriers_;  ///< by hold: its axes as the step begins
    std::vector<Quat> clamps_;    ///< by hold
    std::array<Lead, 2> leads_{};
    std::vector<std::vector<Grip>> grips_;
    std::vector<Grip> all_grips_;             ///< those in one list, between steps
    std::vector<std::uint32_t> grip_counts_;  ///< by strand
    std::shared_ptr<HairMemory> hair_memory_;

    std::array<Lead, 2> middle_leads_{}, next_leads_{};  ///< of the step that was begun last
};

}  // namespace sim::rods
