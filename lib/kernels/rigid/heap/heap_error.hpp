// How far the sweeps have failed a neighbourhood in a step, by its overlaps, its joints and the energy that
// it made.
#pragma once

#include "kernels/rigid/heap/motion.hpp"
#include "kernels/rigid/neighborhoods.hpp"

namespace sim::rigid {

class HeapError {
public:
    /// Returns the worst of the errors, in tolerances.
    double size(const Neighborhood& neighborhood, const Step& step) const;
    /// Whether heavy bodies were brought up short by light ones. Springs that are tuned to the light ones
    /// would throw them back, however short the substeps, so only the direct solver will do.
    bool has_stopped_giants(const Neighborhood& neighborhood) const;
    std::uint32_t worst_body() const { return worst_body_; }

private:
    friend void measure_heap_errors(const Model& model, const StepStart& start, const BodyState& end,
                                    std::span<const BodyAccount> accounts,
                                    std::span<const Neighborhood> neighborhoods,
                                    std::span<const std::uint32_t> index_of, std::span<HeapError> errors);

    void add_body(std::uint32_t body, const BodyKind& kind, const BodyAccount& account,
                  const Neighborhood& neighborhood, const Step& step);
    /// Excuses an overlap or a joint's error that the step began with, and that is not the sweeps' fault.
    void excuse(double share_of_size) { excused_ = max(excused_, static_cast<float>(share_of_size)); }
    double energy_error(const Step& step) const;
    void note(std::uint32_t body, double share_of_size);

    float deepest_ = 0, missed_ = 0, excused_ = 0;  ///< as shares of the size
    std::uint32_t worst_body_ = 0;
    float gained_ = 0, fallen_ = 0, kinetic_ = 0;  ///< J
    float moment_ = 0;                             ///< kg·m: masses times sizes
    float pressing_ = 0;                           ///< N·m: loads times sizes
    float mass_ = 0, stopped_mass_ = 0;  ///< kg, of all and of the giants that were brought up short
};

/// Sums the errors of a step from `start` to `end`, one for each neighbourhood. `index_of` has that of each
/// body, or is empty if there is only one.
void measure_heap_errors(const Model& model, const StepStart& start, const BodyState& end,
                         std::span<const BodyAccount> accounts, std::span<const Neighborhood> neighborhoods,
                         std::span<const std::uint32_t> index_of, std::span<HeapError> errors);

}  // namespace sim::rigid
