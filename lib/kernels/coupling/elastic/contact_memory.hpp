// What the links of one interval hand on to those of the next that join the same features.
#pragma once

#include <cstdint>

#include "kernels/core/state.hpp"
#include "kernels/math/vector.hpp"

namespace sim::coupling {

struct Link;

/// Friction that followed every tremor of the load would feed that tremor, and an undamped block would hop
/// down a slope that should hold it. Real friction lags behind a change of load (Prakash and Clifton 1993).
/// So here it does, once a contact has outlasted an impact.
struct ContactHistory {
    using Scalar = double;
    double load = 0;      ///< N that friction answers to
    double age = 0;       ///< s since it closed; zero if it has been open for longer than the lag
    double open_for = 0;  ///< s
};

class ContactMemory {
public:
    /// Gives the links their histories, and their last forces as a first guess at their impulses in a substep
    /// of `seconds`.
    void recall(std::span<Link> links, double seconds) const;
    /// Takes the place of all that was remembered.
    void remember(std::span<const Link> links, double seconds);

    void list_fields(const StateVisitor& visit) {
        visit("contact_keys", keys_);
        visit("contact_forces", forces_);
        visit("contact_histories", histories_);
    }
    bool is_possible() const { return keys_.size() == forces_.size() && keys_.size() == histories_.size(); }

private:
    std::vector<std::uint64_t> keys_;  ///< rising
    std::vector<Vec3> forces_;         ///< N
    std::vector<ContactHistory> histories_;
};

}  // namespace sim::coupling
