// The bodies that a World lends to the coupling. Only world.cpp includes this.
#pragma once

#include <algorithm>
#include <cassert>

#include "kernels/rigid/world.hpp"

namespace sim::rigid {

inline coupling::BodyMotion motion_in(const BodyState& state, std::size_t body) {
    return {state.pose[body], state.velocity[body], state.angular_velocity[body]};
}

inline bool is_zero(const Wrench& wrench) { return wrench.linear == Vec3{} && wrench.angular == Vec3{}; }

/// Adds the bodies' own forces and torques. The loads stay empty for as long as there are none.
inline void add_own_loads(const Bodies& bodies, const Step& step, Drive& drive) {
    if (std::ranges::all_of(bodies.kinds, [&](const BodyKind& kind) { return is_zero(kind.load_in(step)); }))
        return;
    std::vector<Wrench> of_kinds(bodies.kinds.size());
    std::ranges::transform(bodies.kinds, of_kinds.begin(),
                           [&](const BodyKind& kind) { return kind.load_in(step); });
    drive.loads.resize(bodies.count());
    for (std::size_t body = 0; body < bodies.count(); ++body) {
        if (!drive.lacks(body)) drive.loads[body] += of_kinds[bodies.kind_of[body]];
    }
}

/// `loads` is by body, or empty. Those of the drive stay empty for as long as there are none.
inline void add_loads(std::span<const coupling::Load> loads, bool with_kicks, const Bodies& bodies,
                      BodyState& state, Solver& solver, Drive& drive) {
    for (std::size_t body = 0; body < loads.size(); ++body) {
        if (drive.lacks(body)) continue;
        const auto& [kick, steady] = loads[body];
        if (!is_zero(steady)) {
            drive.loads.resize(loads.size());
            drive.loads[body] += steady;
        }
        if (!with_kicks || is_zero(kick)) continue;
        apply_impulse(bodies[body], state, body, kick);
        solver.wake(body);
    }
}

/// A small scene of its own, so that an interval costs in proportion to its bodies.
class World::Detached final : public coupling::DetachedBodies {
public:
    Detached(const World& world, Selection selection, std::span<const Collider> colliders, const Step& step)
        : selection_(std::move(selection)),
          scene_body_count_(world.body_count()),
          model_(selection_.model_of(world.model())),
          solver_(world.solver_->copy_for(model_, selection_)),
          colliders_(colliders),
          step_duration_(step.duration),
          state_(selection_.state_of(world.state_)) {
        for (const std::uint32_t body : selection_.bodies) {
            last_loads_.push_back(world.last_loads_.empty() ? Wrench{} : world.last_loads_[body]);
            if (!world.laid_loads_.empty()) laid_loads_.push_back(world.laid_loads_[body]);
        }
        solver_->begin_step(colliders, step);
        mark();
    }

    coupling::BodyMotion motion(std::size_t body) const override { return motion_in(state_, body); }
    Wrench last_load(std::size_t body) const override { return last_loads_[body]; }

    void advance(const Step& interval, double elapsed, std::span<const coupling::Load> loads,
                 std::span<const coupling::GivenContact> contacts, std::span<Vec3> impulses) override {
        assert(loads.size() == model_.bodies.count() && impulses.size() == contacts.size());
        assert(interval.duration > 0 && elapsed >= 0 &&
               elapsed + interval.duration <= step_duration_ * (1 + 1e-6));
        drive_.delay = elapsed;
        drive_.intervals = step_duration_ / interval.duration;
        take_loads(loads, interval.duration);
        add_own_loads(model_.bodies, interval, drive_);
        add_loads(laid_loads_, elapsed == 0, model_.bodies, state_, *solver_, drive_);
        take_contacts(contacts);
        try {
            solver_->advance(state_, colliders_, interval, drive_);
        } catch (const BodyDivergence& divergence) {
            std::optional<std::size_t> other;
            if (divergence.other) other = selection_.in_scene(*divergence.other, scene_body_count_);
            throw BodyDivergence(selection_.bodies[divergence.body], divergence, other);
        }
        std::ranges::fill(impulses, Vec3{});
        for (const ContactReport& report : solver_->contact_reports()) {
            if (is_given(report.other)) {
                impulses[unmarked(report.other)] += report.impulse;
            } else {
                unmarked_reports_.push_back(report);
            }
        }
    }

    /// The solver's scratch never affects a result, so its listed fields are all that need be kept.
    void mark() override {
        log_reports();
        list_fields(marked_.keep());
    }

    void rewind() override {
        unmarked_reports_.clear();
        list_fields(marked_.put_back());
    }

    /// The world now has just these of its joints, which include all of this one's.
    void renumber_joints(std::span<const std::uint32_t> kept) {
        for (std::uint32_t& joint : selection_.joints) joint = place_among(kept, joint);
    }

    Solver::Copy copy() const { return {*solver_, selection_}; }

    /// Writes all but the solver's history into the world.
    void store(World& world) {
        selection_.store(state_, world.state_);
        for (std::size_t body = 0; body < last_loads_.size(); ++body)
            world.last_loads_[selection_.bodies[body]] = last_loads_[body];
        log_reports();
        log_.move_to(world.reports_);
    }

private:
    void list_fields(const StateVisitor& visit) {
        state_.list_fields(visit);
        visit("last loads", last_loads_);
        solver_->list_fields(visit);
    }

    void take_loads(std::span<const coupling::Load> loads, double seconds) {
        drive_.loads.clear();
        for (std::size_t body = 0; body < loads.size(); ++body) {
            const auto& [kick, steady] = loads[body];
            last_loads_[body] = {steady.linear + kick.linear / seconds,
                                 steady.angular + kick.angular / seconds};
        }
        add_loads(loads, true, model_.bodies, state_, *solver_, drive_);
    }

    void take_contacts(std::span<const coupling::GivenContact> contacts) {
        const auto start_of = [&](std::uint32_t body) {
            if (body == the_world) return Pose{};
            assert(body < model_.bodies.count());
            return Pose{state_.pose[body].to_world(model_.bodies[body].center), state_.pose[body].rotation};
        };
        const auto bodies_of = [](const coupling::GivenContact& contact) {
            return std::pair(contact.body, contact.other.value_or(the_world));
        };
        std::vector<GivenPair>& given = drive_.given;
        given.clear();
        for (std::uint32_t first = 0, end = 0; first < contacts.size(); first = end) {
            while (end < contacts.size() && bodies_of(contacts[end]) == bodies_of(contacts[first])) ++end;
            const auto [body, other] = bodies_of(contacts[first]);
            assert(body != other);
            given.push_back({body,
                             other,
                             {start_of(body), start_of(other)},
                             contacts.subspan(first, end - first),
                             first});
        }
        const auto key = [](const GivenPair& pair) { return std::pair(pair.body, pair.other); };
        std::ranges::sort(given, {}, key);
        assert(std::ranges::adjacent_find(given, {}, key) == given.end());
    }

    /// Sums the reports of the intervals, so that a step has as many as if it were taken whole.
    void log_reports() {
        for (ContactReport report : unmarked_reports_) {
            const std::uint32_t second = report.other < model_.bodies.count() ? report.other : report.body;
            const double size = min(model_.bodies[report.body].size, model_.bodies[second].size);
            report.body = selection_.bodies[report.body];
            report.other = selection_.in_scene(report.other, scene_body_count_);
            log_.add(report, size);
        }
        unmarked_reports_.clear();
    }

    Selection selection_;
    const std::size_t scene_body_count_;
    const Model model_;
    const std::unique_ptr<Solver> solver_;
    const std::span<const Collider> colliders_;
    const double step_duration_;
    std::vector<coupling::Load> laid_loads_;  ///< by body, or empty

    BodyState state_;
    std::vector<Wrench> last_loads_;
    StateCopy marked_;
    ContactLog log_;                               ///< up to the last mark
    std::vector<ContactReport> unmarked_reports_;  ///< since then
    Drive drive_;
};

}  // namespace sim::rigid
