#include "kernels/coupling/surfaces.hpp"

namespace sim::coupling {

void Surfaces::begin_substep(std::span<Shift> shifts, Unknowns& solids, double seconds) {
    shifts_ = shifts;
    before_.assign(shifts.begin(), shifts.end());
    solids_ = &solids;
    solids.pull.clear();
    seconds_ = seconds;
}

Vec3 Surfaces::position(std::uint32_t member, std::uint32_t point) const {
    const Member& own = members_[member];
    if (own.sheet != nullptr)
        return own.proxy->position[point] + before_[own.first_shift + point].by.as<double>();
    return own.elastic->embedding().at(point, part_of(member).of(solids_->position)) -
           own.proxy->outward[point];
}

Vec3 Surfaces::move(std::uint32_t member, std::uint32_t point) const {
    const Member& own = members_[member];
    if (own.sheet != nullptr) return move_of(own.first_shift + point);
    const Vec3 move = own.elastic->embedding().at(point, part_of(member).of(solids_->velocity)) * seconds_;
    return solids_->pull.empty()
               ? move
               : move +
                     own.elastic->embedding().at(point, part_of(member).of(solids_->pull)) * square(seconds_);
}

void Surfaces::add_terms(std::uint32_t member, std::uint32_t point, double weight,
                         std::vector<Term>& terms) const {
    const Member& own = members_[member];
    if (own.sheet != nullptr) return terms.push_back({own.first_shift + point, weight});
    const auto first = static_cast<std::uint32_t>(shifts_.size()) + part_of(member).first;
    for (const Term& term : own.elastic->embedding().terms_of(point))
        terms.push_back({first + term.node, term.weight * weight});
}

Vec3 Surfaces::move_of(std::uint32_t node) const {
    if (node < shifts_.size()) return shifts_[node].by.as<double>() - before_[node].by.as<double>();
    return solids_->velocity[node - shifts_.size()] * seconds_;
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
        solids_->velocity[node - shifts_.size()] += further / seconds_;
    }
}

}  // namespace sim::coupling
