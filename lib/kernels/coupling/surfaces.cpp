#include "kernels/coupling/surfaces.hpp"

#include <algorithm>

namespace sim::coupling {

void Surfaces::begin_substep(std::span<Shift> shifts, Unknowns& solids, double seconds) {
    shifts_ = shifts;
    before_.assign(shifts.begin(), shifts.end());
    solids_ = &solids;
    solids.pull.clear();
    solids_before_.assign(solids.position.begin(),
                          solids.position.begin() + (solids.parts.empty() ? 0 : solids.node_count()));
    seconds_ = seconds;
}

Vec3 Surfaces::position(std::uint32_t member, std::uint32_t point) const {
    const Member& own = members_[member];
    if (own.sheet != nullptr)
        return own.proxy->position[point] + before_[own.first_shift + point].by.as<double>();
    return own.elastic->embedding().at(point, part_of(member).of(solids_before_)) - own.proxy->outward[point];
}

Vec3 Surfaces::move(std::uint32_t member, std::uint32_t point) const {
    const Member& own = members_[member];
    if (own.sheet != nullptr) return move_of(own.first_shift + point);
    const auto first = static_cast<std::uint32_t>(shifts_.size()) + part_of(member).first;
    Vec3 move;
    for (const auto& [node, weight] : own.elastic->embedding().terms_of(point))
        move += move_of(first + node) * weight;
    return move;
}

void Surfaces::add_terms(std::uint32_t member, std::uint32_t point, double weight,
                         std::vector<Term>& terms) const {
    const Member& own = members_[member];
    if (own.sheet != nullptr) return terms.push_back({own.first_shift + point, weight});
    const auto first = static_cast<std::uint32_t>(shifts_.size()) + part_of(member).first;
    for (const Term& term : own.elastic->embedding().terms_of(point))
        terms.push_back({first + term.node, term.weight * weight});
}

const Member* Surfaces::sheet_with(std::uint32_t node) const {
    return node < shifts_.size()
               ? &*std::prev(std::ranges::upper_bound(members_, node, {}, &Member::first_shift))
               : nullptr;
}

Vec3 Surfaces::move_of(std::uint32_t node) const {
    if (node < shifts_.size()) return shifts_[node].by.as<double>() - before_[node].by.as<double>();
    const std::size_t own = node - shifts_.size();
    if (!solids_->is_implicit) return solids_->position[own] - solids_before_[own];
    return (solids_->velocity[own] + (solids_->pull.empty() ? Vec3{} : solids_->pull[own] * seconds_)) *
           seconds_;
}

double Surfaces::inverse_mass(std::uint32_t node) const {
    return node < shifts_.size() ? shifts_[node].inverse_mass : solids_->inverse_mass[node - shifts_.size()];
}

// A kick would set the finest vibrations of a stiff solid going, and its substeps would have to follow them.
void Surfaces::push(std::uint32_t node, const Vec3& further) {
    if (node < shifts_.size()) {
        shifts_[node].by += further.as<float>();
    } else if (solids_->is_implicit) {
        solids_->pull.resize(solids_->node_count());
        solids_->pull[node - shifts_.size()] += further / square(seconds_);
    } else {
        solids_->position[node - shifts_.size()] += further;
        solids_->velocity[node - shifts_.size()] += further / seconds_;
    }
}

}  // namespace sim::coupling
