#include "kernels/cloth/solvers/membrane.hpp"

#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::cloth {
namespace {

constexpr std::size_t rows_in_cache_line = 64 / sizeof(Shift);

/// The side of an element that joins two of its particles.
int side_between(const Element& element, std::uint32_t first, std::uint32_t second) {
    const auto is_end = [&](int corner) {
        return element.particles[corner] == first || element.particles[corner] == second;
    };
    return !is_end(2) ? 0 : !is_end(0) ? 1 : 2;
}

void fill_half(const Element& element, const Triangle& corners, const Mat3& compliance,
               QuadBatch::Half& lanes, std::size_t lane) {
    for (int k = 0; k < 3; ++k) {
        const int side = side_between(element, corners[k], corners[(k + 1) % 3]);
        const int before = side_between(element, corners[(k + 2) % 3], corners[k]);
        lanes.rest_length[k][lane] = static_cast<float>(length(element.side(side)));
        lanes.compliance[k][lane] = static_cast<float>(compliance[side][side]);
        lanes.coupling[k][lane] = static_cast<float>(compliance[side][before]);
    }
}

}  // namespace

Membrane::Membrane(const Model& model)
    : model_(model),
      bands_(cut_into_bands(model)),
      batches_(bands_.size()),
      seat_of_(model.particle_count()) {
    parallel_for(bands_.size(), band_grain(), [&](std::size_t band) {
        const std::vector<std::uint32_t>& particles = bands_[band].particles;
        std::vector<MomentumBatch>& momenta = batches_[band].momenta;
        momenta.resize((particles.size() + lane_count - 1) / lane_count);
        for (MomentumBatch& batch : momenta) batch.offsets.fill(offset_of(no_index, band));
        for (std::size_t place = 0; place < particles.size(); ++place) {
            const Seat seat = seat_of_[particles[place]] = {&momenta[place / lane_count], place % lane_count};
            seat.batch->offsets[seat.lane] = offset_of(particles[place], band);
        }
    });
}

std::size_t Membrane::spare_shifts() const { return rows_in_cache_line * (bands_.size() + 1); }

/// A small cloth is one block.
std::size_t Membrane::band_grain() const {
    return bands_.size() < fewest_bands_for_threads ? fewest_bands_for_threads : 1;
}

/// Returns the place of a particle's shift, in bytes. Bands that are solved at once have their spare shifts,
/// which stand for no_index, on different cache lines.
std::uint32_t Membrane::offset_of(std::uint32_t particle, std::size_t band) const {
    const std::size_t spare = model_.particle_count() + rows_in_cache_line * (band + 1);
    return static_cast<std::uint32_t>((particle == no_index ? spare : particle) * sizeof(Shift));
}

void Membrane::tune(FunctionRef<Mat3(const Element&)> compliance_of) {
    parallel_for(bands_.size(), band_grain(), [&](std::size_t band) {
        const std::vector<Quad>& quads = bands_[band].quads;
        batches_[band].quads.resize(quads.size() / lane_count);
        for (std::size_t place = 0; place < quads.size(); ++place) {
            const auto& [elements, particles] = quads[place];
            QuadBatch& batch = batches_[band].quads[place / lane_count];
            const std::size_t lane = place % lane_count;
            for (int k = 0; k < 4; ++k) batch.offsets[k][lane] = offset_of(particles[k], band);
            for (int half = 0; half < 2; ++half) {
                if (elements[half] == no_index) {
                    batch.halves[half].compliance.set(lane, Vec3{infinity, infinity, infinity}.as<float>());
                    continue;
                }
                const Element& element = model_.elements[elements[half]];
                fill_half(element, {particles[0], particles[1], particles[2 + half]}, compliance_of(element),
                          batch.halves[half], lane);
            }
        }
    });
}

void Membrane::measure_sides(std::size_t band, std::span<const Vec3> position) {
    const std::vector<Quad>& quads = bands_[band].quads;
    for (std::size_t place = 0; place < quads.size(); ++place) {
        const auto [a, b, c, d] = quads[place].particles;
        if (a == no_index) continue;
        QuadBatch& batch = batches_[band].quads[place / lane_count];
        const std::size_t lane = place % lane_count;
        batch.first_side.set(lane, (position[b] - position[a]).as<float>());
        batch.halves[0].second_side.set(lane, (position[c] - position[b]).as<float>());
        if (d != no_index) batch.halves[1].second_side.set(lane, (position[d] - position[b]).as<float>());
    }
}

void Membrane::begin(const Interval& interval, const Particles& particles) {
    const double substep = interval.substep;
    loss_ = static_cast<float>(1 - math::exp(-interval.damping * substep));
    parallel_for(bands_.size(), band_grain(), [&](std::size_t band) {
        for (const std::uint32_t particle : bands_[band].particles) {
            const double inverse_mass = model_.inverse_mass[particle];
            Vec3 acceleration = inverse_mass > 0 ? interval.gravity : Vec3{};
            if (!interval.forces.empty()) acceleration += interval.forces[particle] * inverse_mass;
            const auto [batch, lane] = seat_of_[particle];
            batch->stride.set(lane, (particles.velocity[particle] * substep).as<float>());
            batch->predicted.set(lane, {});
            batch->push.set(lane, (acceleration * square(substep)).as<float>());
        }
        measure_sides(band, particles.position);
    });
    for (const PinTarget& pin : interval.pins) {
        const auto [batch, lane] = seat_of_[pin.particle];
        if (batch == nullptr) continue;
        const Vec3 stride = (pin.position - particles.position[pin.particle]) / interval.substeps;
        batch->stride.set(lane, stride.as<float>());
        batch->push.set(lane, stride.as<float>() * loss_);
    }
}

void Membrane::advance(int substeps, std::span<Shift> shifts) {
    sweep_bands(bands_.size(), substeps,
                [&](std::size_t band) { solve_band(bands_[band], batches_[band], loss_, shifts.data()); });
}

void Membrane::end(const Interval& interval, std::span<const Shift> shifts, Particles& particles) const {
    const double rate = 1 / interval.substep;
    parallel_for(bands_.size(), band_grain(), [&](std::size_t band) {
        for (const std::uint32_t particle : bands_[band].particles) {
            const auto [batch, lane] = seat_of_[particle];
            const Vec3f correction = shifts[particle].by - batch->predicted.get(lane);
            particles.velocity[particle] = (batch->stride.get(lane) + correction).as<double>() * rate;
            particles.position[particle] += shifts[particle].by.as<double>();
        }
    });
    for (const PinTarget& pin : interval.pins) {
        Vec3& position = particles.position[pin.particle];
        if (seat_of_[pin.particle].batch == nullptr)
            particles.velocity[pin.particle] = (pin.position - position) / interval.duration();
        position = pin.position;
    }
}

}  // namespace sim::cloth
