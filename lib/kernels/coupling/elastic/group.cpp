#include "kernels/coupling/elastic/group.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"

namespace sim::coupling {
namespace {

/// An explicit substep is this share of the longest that is stable, which leaves the solids room to stiffen.
constexpr double stable_share = 0.9;
/// Stiffening is looked for once in so many substeps, since that costs as much as one.
constexpr int substeps_to_check = 16;
/// An interval that is still unstable in so many times the substeps has blown up.
constexpr double most_stiffening = 64;
/// A sheet's shifts are in single precision, and lose the corrections of more substeps than this.
constexpr double most_substeps_with_sheets = 64;

/// An implicit substep may err by this share of the energy of the motion. A vibration then takes 16 substeps
/// or more, in which it is at most 0.6% flat, and loses at most 0.15% of its size.
constexpr double error_share = 1e-3;
/// A speed of this share of a solid's size in a step is rest.
constexpr double resting_share = 2e-6;
/// Newton's method may err by this share of the energy of rest, and by its square of what a substep may. The
/// substep's error is an estimate for a rule of first order, and far above the truth.
constexpr double newton_share = 0.01;
/// The energy of the motion is remembered for about so many steps, so that its turning points are not taken
/// for rest.
constexpr double remembered_steps = 15;
/// No implicit substep is shorter than this share of a step. A vibration that would need one is quicker than
/// two in a step, so that no frame can show it, and is let die.
constexpr double least_implicit_share = 1.0 / 32;
/// A longer interval would save little, and cost more when it is taken again.
constexpr double most_implicit_substeps = 4;
/// m/s. A greater jolt in the shortest implicit substep is an impact, which such substeps would make too
/// lively or too dead.
constexpr double gentle_jolt = 0.01;
/// m/s. A contact that will close faster than this is taken for an impact beforehand.
constexpr double impact_speed = 0.03;

/// What an implicit substep is expected to take before one has been tried. Multigrid takes more than a factor
/// does.
constexpr double usual_solves = 6, nodes_for_another_solve = 1000, most_usual_solves = 12;
/// In each explicit step the hopes for implicit ones rise by this factor, so that they are tried again now
/// and then.
constexpr double recovering_hope = 1.15;

/// Soft springs find quickly where a stiff solid rests, but only stiff ones how the load is spread under it.
/// So they stiffen for as long as Newton's method finds that easy.
double next_firmness(double firmness, int newton_steps, bool is_loaded) {
    constexpr int few_steps = 3, many_steps = 6;
    constexpr double most = 1e9;
    if (!is_loaded) return 1;
    if (newton_steps <= few_steps) return min(3 * firmness, most);
    return newton_steps <= many_steps ? firmness : max(firmness / 10, 1.0);
}

}  // namespace

void ElasticGroup::begin_step(std::span<const Member> solids, BodyPaths& bodies, const Step& step) {
    step_ = step;
    pace_ = {};
    options_ = {.crossing_time = infinity};
    least_error_ = 0;
    shortest_substep_ = step.duration;
    unknowns_.parts.clear();
    unknowns_.led.clear();
    unknowns_.bodies = &bodies;
    std::uint32_t first = 0;
    for (const Member& member : solids) {
        Elastic& solid = *member.elastic;
        const std::vector<double>& mass = solid.nodes().mass;
        const Unknowns::Part& part = unknowns_.parts.emplace_back(
            Unknowns::Part{&solid, first, static_cast<std::uint32_t>(mass.size()), member.first_shift,
                           std::accumulate(mass.begin(), mass.end(), 0.0)});
        for (const Tether& tether : solid.tethers()) {
            const std::span<const Term> terms = solid.embedding().terms_of(tether.point);
            if (terms.size() == 1 && solid.nodes().is_led[terms.front().node] != 0)
                unknowns_.led.push_back({first + terms.front().node, &tether});
        }
        first += part.count;
        least_error_ += part.mass * square(resting_share * member.proxy->size / step.duration) / 2;
        const ElasticPace& own = solid.memory().pace;
        pace_ = {min(pace_.share, own.share), max(pace_.energy, own.energy), max(pace_.solves, own.solves),
                 max(pace_.firmness, own.firmness), max(pace_.is_in_impact, own.is_in_impact)};
        options_.crossing_time = min(options_.crossing_time, solid.options().crossing_time);
        options_.substeps_in_a_solve = max(options_.substeps_in_a_solve, solid.options().substeps_in_a_solve);
        options_.stepping = std::max(options_.stepping, solid.options().stepping);
        options_.least_substeps = max(options_.least_substeps, solid.options().least_substeps);
    }
    start_position_.resize(first);
    start_velocity_.resize(first);
}

void ElasticGroup::end_step() {
    for (const Unknowns::Part& part : unknowns_.parts) {
        part.solid->memory().pace = pace_;
        part.solid->memory().substeps_taken =
            static_cast<int>(std::lround(step_.duration / shortest_substep_));
    }
}

void ElasticGroup::mark() {
    until_impact_ = infinity;
    frequency_ = 0;
    for (Unknowns::Part& part : unknowns_.parts) {
        const Elastic::Nodes& nodes = part.solid->nodes();
        std::ranges::copy(nodes.position, part.of(start_position_).begin());
        std::ranges::copy(nodes.velocity, part.of(start_velocity_).begin());
        part.frequency = part.solid->highest_frequency(nodes.position);
        frequency_ = max(frequency_, part.frequency);
    }
}

void ElasticGroup::rewind() {
    for (const Unknowns::Part& part : unknowns_.parts) {
        std::ranges::copy(part.of(start_position_), part.solid->nodes().position.begin());
        std::ranges::copy(part.of(start_velocity_), part.solid->nodes().velocity.begin());
        part.solid->place_proxy();
    }
}

double ElasticGroup::stable_substep() const {
    return min(stable_share * 2 / frequency_, step_.duration / options_.least_substeps);
}

/// A half, a quarter and so on of the longest, so that a preconditioner lasts.
double ElasticGroup::implicit_substep() const {
    double share = 1.0 / options_.least_substeps;
    while (share > pace_.share) share /= 2;
    return share * step_.duration;
}

bool ElasticGroup::is_explicit_cheaper(double implicit_substep) const {
    if (options_.stepping != Stepping::automatic) return options_.stepping == Stepping::explicit_steps;
    const double usual =
        min(usual_solves + static_cast<double>(start_position_.size()) / nodes_for_another_solve,
            most_usual_solves);
    return implicit_substep < stable_substep() * options_.substeps_in_a_solve * max(pace_.solves, usual);
}

// A body's own solver corrects its path once in an interval. If the body rang on a solid several times in
// that, the corrections would feed the ringing.
double ElasticGroup::longest_interval(bool has_sheets) const {
    if (is_empty()) return infinity;
    double if_explicit = has_sheets ? most_substeps_with_sheets * stable_substep() : infinity;
    if (unknowns_.bodies->count() > 0)
        if_explicit = min(if_explicit, max(options_.crossing_time, least_implicit_share * step_.duration));
    if (is_explicit_cheaper(implicit_substep())) return if_explicit;
    return pace_.is_in_impact > 0 ? min(if_explicit, least_implicit_share * step_.duration)
                                  : min(until_impact_, most_implicit_substeps * implicit_substep());
}

void ElasticGroup::fit(Interval& interval) {
    if (is_empty()) return;
    is_explicit_ = pace_.is_in_impact > 0 || is_explicit_cheaper(min(implicit_substep(), interval.substep));
    const double duration = interval.duration();
    const double needed = std::ceil(duration / (is_explicit_ ? stable_substep() : implicit_substep()) - 1e-9);
    if (!(needed < 1e9)) throw Divergence("it is too stiff for the size of its elements, or has blown up");
    if (needed <= interval.substeps) return;
    interval.substeps = static_cast<int>(needed);
    interval.substep = duration / needed;
}

void ElasticGroup::note_ties() {
    for (const Unknowns::Part& part : unknowns_.parts) {
        for (const Attachment& attachment : part.solid->attachments())
            (*unknowns_.bodies)[unknowns_.bodies->place_of(attachment.body)].note_touch(part.solid->proxy());
    }
}

void ElasticGroup::gather_nodes(double substep) {
    unknowns_.position = start_position_;
    unknowns_.velocity = start_velocity_;
    unknowns_.sheet_shifts.clear();
    unknowns_.pull.clear();
    unknowns_.is_implicit = !is_explicit_;
    unknowns_.inverse_mass.clear();
    for (const Unknowns::Part& part : unknowns_.parts) {
        const double mobility = is_explicit_ ? Verlet::mobility_of(part, substep) : 1;
        for (const double mass : part.solid->nodes().mass) unknowns_.inverse_mass.push_back(mobility / mass);
    }
    for (const Unknowns::LedNode& led : unknowns_.led) unknowns_.inverse_mass[led.node] = 0;
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        unknowns_.inverse_mass.insert(unknowns_.inverse_mass.end(),
                                      {0, (*unknowns_.bodies)[body].inverse_mass});
    unknowns_.position.resize(unknowns_.inverse_mass.size());
}

void ElasticGroup::begin_interval(const Interval& interval, const Surroundings& around) {
    if (is_empty()) return;
    gather_nodes(interval.substep);
    finder_.find(interval, around);
    unknowns_.parts.front().solid->memory().contacts.recall(links_.all(), interval.substep);
    largest_error_ = 0;
    if (!is_explicit_) pace_.energy = max(pace_.energy, energy_of_motion());
}

bool ElasticGroup::take_substep(int substep, const Interval& interval, std::span<Shift> shifts) {
    if (is_empty()) return true;
    if (!is_explicit_)
        return (substep > 0 || !meets_impact(interval)) && take_implicit_substep(substep, interval, shifts);
    verlet_.take_substep(substep, interval, shifts);
    return ((substep + 1) % substeps_to_check != 0 && substep + 1 != interval.substeps) ||
           is_stable(interval);
}

bool ElasticGroup::is_stable(const Interval& interval) {
    double highest = 0, at_start = 0;
    for (const Unknowns::Part& part : unknowns_.parts) {
        const double now = part.solid->highest_frequency(part.of(unknowns_.position));
        highest = max(highest, std::isfinite(now) ? now : infinity);
        at_start = max(at_start, part.frequency);
    }
    if (highest * interval.substep <= 2) return true;
    // What an unstable substep shows is no measure of what a stable one needs.
    frequency_ = min(highest, 4 * stable_share / interval.substep);
    if (frequency_ > most_stiffening * max(at_start, 2 / step_.duration))
        throw Divergence("it has blown up: an element is stretched or crushed without bound");
    return false;
}

/// J. The motion of a solid that nothing holds is taken against its own centre, so its flight hides no error.
double ElasticGroup::energy_of_motion() const {
    const bool is_held =
        !unknowns_.led.empty() ||
        links_.may_hold(length(step_.gravity) * square(least_implicit_share * step_.duration));
    double energy = 0;
    for (const Unknowns::Part& part : unknowns_.parts)
        energy += part.energy_of(part.of(unknowns_.velocity), is_held);
    return energy;
}

/// Implicit substeps would find an impact only by failing at it, so they are stopped short of one that can be
/// foreseen.
bool ElasticGroup::meets_impact(const Interval& interval) {
    if (options_.stepping != Stepping::automatic || links_.is_empty()) return false;
    std::vector<Vec3> strides(unknowns_.position.size());
    for (std::size_t node = 0; node < unknowns_.node_count(); ++node)
        strides[node] = unknowns_.velocity[node] * interval.substep;
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        unknowns_.set_body(body, (*unknowns_.bodies)[body].slope, strides);
    double soonest = infinity;
    for (const Link& link : links_.all()) {
        if (link.is_tie || link.has_sheet || link.impulse != Vec3{}) continue;
        const double speed = dot(link.stride - links_.sum_of(link, strides), link.normal) / interval.substep;
        const double fall =
            link.has_solid && link.body == no_index ? max(0.0, -dot(step_.gravity, link.normal)) : 0;
        const double gap = max(link.separation, 0.0), arrival = sqrt(square(speed) + 2 * fall * gap);
        if (speed > 0 && arrival > impact_speed) soonest = min(soonest, 2 * gap / (speed + arrival));
    }
    if (soonest >= interval.duration()) return false;
    until_impact_ = soonest;
    pace_.is_in_impact = soonest < least_implicit_share * step_.duration ? 1 : 0;
    return true;
}

bool ElasticGroup::take_implicit_substep(int substep, const Interval& interval, std::span<Shift> shifts) {
    const double share = interval.substep / step_.duration;
    const TrBdf2::Outcome outcome =
        tr_bdf2_.take_substep(substep, interval, shifts,
                              {error_share * pace_.energy + least_error_,
                               newton_share * (newton_share * error_share * pace_.energy + least_error_)},
                              pace_.firmness);
    pace_.firmness = next_firmness(pace_.firmness, outcome.newton_steps, links_.hold_anything());
    pace_.solves = mix<double>(pace_.solves, outcome.solves, 0.2);
    const double energy = outcome.is_solved ? max(pace_.energy, energy_of_motion()) : 0;
    const double error = outcome.error / (error_share * energy + least_error_);
    const bool is_shortest = share < 1.5 * least_implicit_share;
    if (error <= 1 || (is_shortest && outcome.is_solved && outcome.jolt < gentle_jolt)) {
        pace_.energy = energy * (1 - share / remembered_steps);
        largest_error_ = max(largest_error_, error);
        return true;
    }
    // The error falls with the fourth power of the substep.
    pace_.share = max(least_implicit_share, share * clamp(0.9 / sqrt(sqrt(error)), 0.25, 0.5));
    pace_.is_in_impact = is_shortest ? 1 : 0;
    return false;
}

/// Whether contacts have changed a solid's velocity by more than they do as they bear its weight.
bool ElasticGroup::has_been_jolted(const Interval& interval) const {
    if (std::ranges::none_of(links_.all(),
                             [](const Link& link) { return link.total_impulse > 0 && !link.has_sheet; }))
        return false;
    return std::ranges::any_of(unknowns_.parts, [&](const Unknowns::Part& part) {
        return distance(part.mean_of(part.of(unknowns_.velocity)), part.mean_of(part.of(start_velocity_))) >
               gentle_jolt + 2 * length(step_.gravity) * interval.duration();
    });
}

void ElasticGroup::end_interval(const Interval& interval) {
    if (is_empty()) return;
    if (is_explicit_) {
        verlet_.finish(interval);
        const double hope = math::pow(recovering_hope, interval.end - interval.start);
        pace_ = {min(1.0, pace_.share * hope), pace_.energy / hope, pace_.solves / hope, 1,
                 has_been_jolted(interval) ? 1.0 : 0.0};
    } else if (largest_error_ < 1.0 / 25) {
        pace_.share = clamp(2 * interval.substep / step_.duration, pace_.share, 1.0);
    }
    shortest_substep_ = min(shortest_substep_, interval.substep);
    for (const Unknowns::Part& part : unknowns_.parts) {
        part.solid->memory().contacts.remember(
            &part == unknowns_.parts.data() ? links_.all() : std::span<Link>(), interval.substep);
        std::ranges::copy(part.of(unknowns_.position), part.solid->nodes().position.begin());
        std::ranges::copy(part.of(unknowns_.velocity), part.solid->nodes().velocity.begin());
        part.solid->place_proxy();
    }
}

}  // namespace sim::coupling
