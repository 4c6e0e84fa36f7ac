// The XPBD solver's particles and triangles, laid out for the vector code and taken through an interval.
#pragma once

#include "kernels/cloth/solvers/batches.hpp"

namespace sim::cloth {

/// Its `spare_shifts`, `begin`, `advance` and `end` are those of a Solver.
class Membrane {
public:
    explicit Membrane(const Model& model);
    Membrane(const Membrane&) = delete;
    Membrane& operator=(const Membrane&) = delete;

    /// `compliance_of` gives a matrix over an element's sides, as side_tensions wants it.
    void tune(FunctionRef<Mat3(const Element&)> compliance_of);

    std::size_t spare_shifts() const;
    void begin(const Interval& interval, const Particles& particles);
    void advance(int substeps, std::span<Shift> shifts);
    void end(const Interval& interval, std::span<const Shift> shifts, Particles& particles) const;

private:
    /// Where a particle's momentum is kept. One of no element has no batch, and only a pin moves it.
    struct Seat {
        MomentumBatch* batch = nullptr;
        std::size_t lane = 0;
    };

    std::size_t band_grain() const;
    std::uint32_t offset_of(std::uint32_t particle, std::size_t band) const;
    void measure_sides(std::size_t band, std::span<const Vec3> position);

    const Model& model_;
    std::vector<Band> bands_;
    std::vector<BandBatches> batches_;  ///< by band
    std::vector<Seat> seat_of_;         ///< by particle
    float loss_ = 0;                    ///< the share of a velocity that damping takes in a substep
};

}  // namespace sim::cloth
