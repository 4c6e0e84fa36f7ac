// The sheets and the elastic solids of an island through one substep, as another solver sees them: triangles
// whose corners are weighted sums of free masses.
#pragma once

#include "kernels/coupling/elastic/unknowns.hpp"
#include "kernels/coupling/solid_contacts.hpp"

namespace sim::coupling {

/// Scratch. Its *nodes* are the sheets' shifts, and then the solids' nodes.
class Surfaces {
public:
    /// `members` are the sheets and then the solids, as an interval begins.
    void assign(std::span<const Member> members) { members_ = members; }
    std::span<const Member> members() const { return members_; }

    /// Comes before they advance. Solids that take implicit substeps do so after they are pushed, and all
    /// others before.
    void begin_substep(std::span<Shift> shifts, Unknowns& solids, double seconds);

    /// m, of a point of a member's proxy as the substep begins.
    Vec3 position(std::uint32_t member, std::uint32_t point) const;
    /// m that it would go in the substep if it were left alone.
    Vec3 move(std::uint32_t member, std::uint32_t point) const;
    /// Appends the nodes that carry it.
    void add_terms(std::uint32_t member, std::uint32_t point, double weight, std::vector<Term>& terms) const;

    /// Whether its nodes are sure to go where they are pushed. A sheet's may be put back by other layers, and
    /// an implicit solid only gets the force.
    bool yields_at_once(std::uint32_t member) const {
        return members_[member].elastic != nullptr && !solids_->is_implicit;
    }
    /// The member that has a node, if that is a sheet.
    const Member* sheet_with(std::uint32_t node) const;
    Vec3 move_of(std::uint32_t node) const;
    /// 1/kg; zero for a node that is held.
    double inverse_mass(std::uint32_t node) const;
    /// Gives a node the impulse that takes it `further` in the substep.
    void push(std::uint32_t node, const Vec3& further);

private:
    const Unknowns::Part& part_of(std::uint32_t member) const {
        return solids_->parts[member + solids_->parts.size() - members_.size()];
    }

    std::span<const Member> members_;
    std::span<Shift> shifts_;
    std::vector<Shift> before_;
    std::vector<Vec3> solids_before_;
    Unknowns* solids_ = nullptr;
    double seconds_ = 0;
};

}  // namespace sim::coupling
