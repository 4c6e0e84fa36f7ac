#include "kernels/liquid/liquid.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/core/text.hpp"
#include "kernels/liquid/flip/flip.hpp"
#include "kernels/liquid/sph/sph.hpp"
#include "kernels/math/functions.hpp"

namespace sim::liquid {
namespace {

/// A step that needs more substeps than this has blown up, or would never end.
constexpr double most_liquid_substeps = 1e6;
/// A look for a tank that has filled up costs a third of a substep.
constexpr int substeps_between_checks = 16;
/// Solids are followed twice as finely as the liquid, so that a thin one cannot jump over a particle.
constexpr double solid_speed_ratio = 2;
/// A source pours at most this share of its volume in a substep.
constexpr double most_poured_share = 0.5;

/// A source with less than this share of the rate that would fill it is a shower, and holds nothing.
constexpr double least_nozzle_share = 0.5;

CellGrid grid_of(const Settings& settings, std::vector<std::string>& notices) {
    const Domain& domain = settings.domain;
    const CellGrid grid(
        domain.min, settings.cell_size,
        count_cells(domain, settings.cell_size, limits::most_liquid_cells, notices),
        {domain.has<PeriodicSide>(0), domain.has<PeriodicSide>(2), domain.has<PeriodicSide>(4)});
    if (std::max({grid.counts().x, grid.counts().y, grid.counts().z}) > limits::longest_liquid_side)
        throw InvalidSetting("cell_size", "the grid would have more than " +
                                              std::to_string(limits::longest_liquid_side) +
                                              " cells along a side");
    check_gauges(settings.measure, {domain.min, domain.max});
    return grid;
}

std::unique_ptr<Solver> make_solver(const Settings& settings, LevelSet& level_set) {
    if (settings.solver == Method::sph) return make_sph(settings, level_set.grid());
    return make_flip(settings, level_set);
}

struct Extent {
    Bounds places;  ///< in cells
    double speed = 0;
};

Extent extent_of(const Particles& particles) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Vec3f low = particles.all[begin].place, high = low;
        float top = 0;
        for (std::size_t index = begin; index < end; ++index) {
            const Particle& particle = particles.all[index];
            low = min(low, particle.place);
            high = max(high, particle.place);
            top = max(top, squared_length(particle.velocity()));
        }
        return Extent{{low.as<double>(), high.as<double>()}, sqrt(double{top})};
    };
    return parallel_reduce(particles.size(), copying_grain, Extent{}, of_block,
                           [](Extent all, const Extent& more) {
                               all.places.add(more.places);
                               all.speed = max(all.speed, more.speed);
                               return all;
                           });
}

VelocityField flow_through(const Domain& domain, const InflowRows& rows, double time) {
    return {std::get<InflowSide>(domain.sides[rows.side()]).velocity, time};
}

}  // namespace

Liquid::Liquid(Settings settings, std::vector<std::string>& notices)
    : settings_(std::move(settings)),
      grid_(grid_of(settings_, notices)),
      poured_(settings_.sources.size()),
      boundary_(settings_.name, grid_.bounds(), settings_.cell_size, settings_.density) {
    for (int side = 0; side < 6; ++side) {
        if (!settings_.domain.has<InflowSide>(side)) continue;
        // The lattice goes on outside, with its first point half a spacing from the side.
        inflow_phases_.resize(inflow_phases_.size() + inflows_.emplace_back(grid_, side).count(), 0.5);
    }
    make_scratch();
}

Liquid::~Liquid() = default;

void Liquid::make_scratch() {
    solver_.reset();
    solver_ = make_solver(settings_, level_set_.emplace(settings_, grid_));
    is_level_set_current_ = false;
}

void Liquid::release_scratch() { make_scratch(); }

void Liquid::start(const coupling::Surroundings& surroundings, const Step& step,
                   std::vector<std::string>& notices) {
    boundary_.look_at(surroundings);
    for (const LiquidSource& source : settings_.sources)
        taps_.emplace_back(source, "sources." + std::to_string(taps_.size()) + ".shape", grid_, boundary_,
                           notices);
    particles_.all = seed_fill(settings_, grid_, boundary_, notices);
    next_id_ = particles_.size();
    particles_.ids.resize(next_id_);
    std::iota(particles_.ids.begin(), particles_.ids.end(), 0);
    if (const std::optional<std::string> key = find_overfilled(step.gravity, 0))
        throw InvalidSetting(
            *key,
            "this brings liquid into a tank that is sealed and full; open a side, or leave room for air");
    solver_->find_pressure({longest_substep(step, 0), 0, step.gravity}, particles_, boundary_);
}

double Liquid::net_inflow(double time) const {
    double net = 0;
    for (const LiquidSource& source : settings_.sources) net += source.rate.at(time);
    for (const InflowRows& rows : inflows_) {
        const VelocityField flow = flow_through(settings_.domain, rows, time);
        for (std::size_t row = 0; row < rows.count(); ++row) {
            const Vec3 place = grid_.to_world(rows.place(row));
            if (boundary_.nearest(place, 0).solid == no_index)
                net += dot(flow.at(place), rows.inward()) * square(grid_.cell_size() / 2);
        }
    }
    return net;
}

std::optional<std::string> Liquid::find_overfilled(const Vec3& gravity, double time) {
    if (taps_.empty() && inflows_.empty()) return std::nullopt;
    level_set_->update(particles_, boundary_, gravity);
    for (const Pocket& pocket : level_set_->find_pockets(boundary_)) {
        const auto cells = static_cast<double>(pocket.cells.size());
        // A small one is a passing squeeze between solids. Flows that balance but for rounding fill nothing.
        if (pocket.yields || cells * particles_in_cell < static_cast<double>(particles_.size()) / 4 ||
            net_inflow(time) < 1e-6 * cells * particles_in_cell * particle_volume())
            continue;
        const auto holds = [&](const Vec3& place) {
            return std::ranges::binary_search(
                pocket.cells, grid_.index(min(place.as<int>(), grid_.counts() - NodeIndex{1, 1, 1})));
        };
        for (std::size_t tap = 0; tap < taps_.size(); ++tap) {
            if (settings_.sources[tap].rate.at(time) > 0 && holds(taps_[tap].place(0).as<double>()))
                return "sources." + std::to_string(tap);
        }
        for (const InflowRows& rows : inflows_) {
            const VelocityField flow = flow_through(settings_.domain, rows, time);
            for (std::size_t row = 0; row < rows.count(); ++row) {
                if (holds(rows.place(row)) &&
                    dot(flow.at(grid_.to_world(rows.place(row))), rows.inward()) > 0)
                    return std::string("domain.sides.") + side_names[rows.side()];
            }
        }
    }
    return std::nullopt;
}

double Liquid::longest_substep(const Step& step, double time) const {
    auto [places, speed] = extent_of(particles_);
    double longest = step.duration / settings_.substeps.value_or(1);
    for (std::size_t tap = 0; tap < taps_.size(); ++tap) {
        const LiquidSource& source = settings_.sources[tap];
        const double rate = source.rate.at(time),
                     room = max(taps_[tap].volume(), 1.0) * particles_in_cell * particle_volume();
        if (rate <= 0) continue;
        // Under the surface, it drives the liquid out of itself.
        speed = std::max({speed, length(source.velocity), rate / square(cbrt(room))});
        longest = min(longest, most_poured_share * room / rate);
    }
    for (const InflowRows& rows : inflows_) {
        const VelocityField flow = flow_through(settings_.domain, rows, time);
        for (std::size_t row = 0; row < rows.count(); ++row)
            speed = max(speed, length(flow.at(grid_.to_world(rows.place(row)))));
    }
    if (!places.is_empty())
        speed = max(speed, solid_speed_ratio * boundary_.top_speed({grid_.to_world(places.low),
                                                                    grid_.to_world(places.high)}));
    return min(longest, solver_->longest_substep(particles_, speed, length(step.gravity)));
}

void Liquid::step(const coupling::Surroundings& surroundings, const Step& step) {
    is_level_set_current_ = false;
    boundary_.begin_step(surroundings, step);
    substeps_taken_ = 0;
    for (double left = step.duration; left > 0; ++substeps_taken_) {
        const double start = 1 - left / step.duration;
        if (substeps_taken_ % substeps_between_checks == 0) {
            if (const std::optional<std::string> key = find_overfilled(step.gravity, step.time_at(start)))
                throw Divergence("its tank is sealed and full, and " + *key + " brings more");
        }
        // What is left is cut evenly. The tolerance keeps a whole number from being rounded up.
        const double count = max(1.0, std::ceil(left / longest_substep(step, step.time_at(start)) - 1e-6));
        if (!(count <= most_liquid_substeps))
            throw Divergence("it would need more than a million substeps in a step");
        const double seconds = left / count, end = start + seconds / step.duration;
        const std::vector<Pouring> sources = pour(step.time_at(start), step.time_at(end), seconds);
        hold_in_nozzles(sources);
        const Substep substep{seconds, step.time_at((start + end) / 2), step.gravity, count == 1, sources};
        boundary_.begin_substep(seconds);
        solver_->take(substep, particles_, boundary_);
        boundary_.end_substep();
        let_out();
        let_in(substep);
        left = substep.is_last ? 0 : left - seconds;
    }
    boundary_.end_step();
}

void Liquid::add_particle(const Vec3f& place, const Vec3& velocity) {
    if (static_cast<double>(particles_.size()) >= most_particles(settings_.solver))
        throw Divergence("it has more than " + text_of(most_particles(settings_.solver), 3) + " particles");
    particles_.all.push_back({clamp(place, Vec3f{}, grid_.counts().as<float>())});
    particles_.all.back().set_velocity(velocity.as<float>());
    particles_.ids.push_back(next_id_++);
}

std::vector<Pouring> Liquid::pour(double start, double end, double seconds) {
    std::vector<Pouring> pouring;
    for (std::size_t tap = 0; tap < taps_.size(); ++tap) {
        const LiquidSource& source = settings_.sources[tap];
        const double rate = mean_between(source.rate, start, end);
        if (rate <= 0) continue;
        auto number = static_cast<std::uint64_t>(std::llround(poured_[tap]));
        poured_[tap] += rate * seconds / particle_volume();
        for (; static_cast<double>(number) + 0.5 <= poured_[tap]; ++number)
            add_particle(taps_[tap].place(number), source.velocity);
        const double when_full =
            taps_[tap].mean_section() * square(grid_.cell_size()) * length(source.velocity);
        pouring.push_back({&taps_[tap].shape(), source.velocity, rate,
                           when_full > 0 && rate > least_nozzle_share * when_full});
    }
    return pouring;
}

void Liquid::hold_in_nozzles(std::span<const Pouring> sources) {
    if (std::ranges::none_of(sources, &Pouring::is_nozzle)) return;
    std::vector<Bounds> bounds;
    for (const Pouring& source : sources) bounds.push_back(source.shape->bounds());
    const NearbyItems nearby(bounds);
    parallel_for(particles_.size(), copying_grain, [&](std::size_t index) {
        Particle& particle = particles_.all[index];
        const Vec3 place = grid_.to_world(particle.place.as<double>());
        nearby.for_each_near({place, place}, [&](std::uint32_t source) {
            if (!sources[source].is_nozzle || !bounds[source].contains(place) ||
                sources[source].shape->distance_to(place, 0).distance > 0)
                return;
            particle.motion = {};
            particle.set_velocity(sources[source].velocity.as<float>());
        });
    });
}

void Liquid::let_in(const Substep& substep) {
    auto phase = inflow_phases_.begin();
    for (const InflowRows& rows : inflows_) {
        const VelocityField flow = flow_through(settings_.domain, rows, substep.time);
        for (std::size_t row = 0; row < rows.count(); ++row, ++phase) {
            const Vec3 entry = grid_.to_world(rows.place(row)), velocity = flow.at(entry);
            *phase += max(0.0, dot(velocity, rows.inward())) * substep.duration / (grid_.cell_size() / 2);
            while (*phase >= 1) {
                *phase -= 1;
                if (boundary_.nearest(entry, 0).solid == no_index)
                    add_particle((rows.place(row) + rows.inward() * (*phase / 2)).as<float>(), velocity);
            }
        }
    }
}

void Liquid::let_out() {
    const Vec3f end = grid_.counts().as<float>();
    const auto is_inside = [&](std::size_t index) {
        return clamp(particles_.all[index].place, Vec3f{}, end) == particles_.all[index].place;
    };
    const auto wrap_and_count = [&](std::size_t first, std::size_t last) {
        std::size_t gone = 0;
        for (std::size_t index = first; index < last; ++index) {
            if (is_inside(index)) continue;
            Vec3f& place = particles_.all[index].place;
            if (!std::isfinite(squared_length(place))) throw Divergence("its velocity is no longer finite");
            for (int axis = 0; axis < 3; ++axis) {
                if (grid_.is_periodic(axis))
                    place[axis] =
                        clamp(place[axis] - end[axis] * floor(place[axis] / end[axis]), 0.0F, end[axis]);
            }
            gone += is_inside(index) ? 0 : 1;
        }
        return gone;
    };
    if (parallel_reduce(particles_.size(), copying_grain, std::size_t{0}, wrap_and_count, std::plus()) == 0)
        return;
    const LargeArray<std::uint32_t> kept = indices_where(particles_.size(), is_inside);
    keep_only(kept, particles_.all);
    keep_only(kept, particles_.ids);
}

const LevelSet& Liquid::level_set(const coupling::Surroundings& surroundings, const Vec3& gravity) {
    if (!std::exchange(is_level_set_current_, true)) {
        boundary_.look_at(surroundings);
        level_set_->update(particles_, boundary_, gravity);
    }
    return *level_set_;
}

void Liquid::list_fields(const StateVisitor& visit) {
    visit("velocity", particles_.all);
    visit("id", particles_.ids);
    visit("next id", next_id_);
    visit("poured volume", poured_);
    visit("inflow", inflow_phases_);
    boundary_.list_fields(visit);
}

void Liquid::state_was_replaced() {
    std::size_t rows = 0;
    for (const InflowRows& inflow : inflows_) rows += inflow.count();
    const Bounds places = extent_of(particles_).places, all{{}, grid_.counts().as<double>()};
    if (particles_.ids.size() != particles_.size() || poured_.size() != taps_.size() ||
        inflow_phases_.size() != rows ||
        (!places.is_empty() && !(all.contains(places.low) && all.contains(places.high))) ||
        std::ranges::any_of(poured_, [](double count) { return count < 0 || count > 0x1p53; }) ||
        std::ranges::any_of(inflow_phases_, [](double phase) { return phase < 0 || phase >= 1; }))
        throw InvalidSetting("", "the state is not one of this scene");
    make_scratch();
}

}  // namespace sim::liquid
