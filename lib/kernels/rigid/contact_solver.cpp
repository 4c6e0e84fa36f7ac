// The solver `contact`. No one method suits all scenes: sweeps over soft contacts cost in proportion to the
// bodies but pass a load through only one contact in each, and a direct solve is exact at any ratio of masses
// but fills in on a dense heap. So each step chooses, and checks its choice:
//
//   1. The broad phase sorts the bodies into neighbourhoods, which cannot affect each other in the step.
//   2. Those with few bodies or few contacts go alone, to the direct solver.
//   3. The rest go together through the heap solver, where small islands share its vector lanes.
//   4. A neighbourhood whose error there is too large takes the step again alone, with more effort.
//
// Neighbourhoods rest on the velocities at the start, which an impact may change. So the paths that were
// really taken are compared, and two neighbourhoods whose paths meet take the step again as one.
#include <algorithm>
#include <cassert>
#include <deque>

#include "kernels/parallel/parallel.hpp"
#include "kernels/rigid/heap/heap_error.hpp"
#include "kernels/rigid/heap/heap_solver.hpp"
#include "kernels/rigid/lone_island.hpp"

namespace sim::rigid {
namespace {

/// A body is still while no point of it is faster than this share of √(g · size), which is 0.3 mm/s for a
/// metre, and the forces on it balance to this share of its weight.
constexpr double still_speed_share = 1e-4, still_force_share = 1e-5;

/// A scene of more bodies has the threads stand by through each step.
constexpr std::size_t bodies_worth_a_team = 256;
/// The most lone islands that are solved at once.
constexpr std::size_t direct_solver_count = 64;

/// A deforming collider's shape is made anew whenever it may have moved by this share of a nearby body's
/// size, but no more often than this in a step.
constexpr double deformation_share = 0.5, most_deformation_parts = 16;

struct Verdict {
    Route route;
    std::uint8_t refinement;
};

class ContactSolver final : public Solver {
public:
    /// Bodies and joints for which `history` has nothing are new.
    ContactSolver(const ContactSettings& settings, const Model& model, std::vector<CollisionShape> shapes,
                  collision::SweptColliders obstacles, std::size_t collider_count, History history)
        : settings_(settings),
          model_(model),
          shapes_(std::move(shapes)),
          obstacles_(std::move(obstacles)),
          collider_count_(collider_count),
          surroundings_{model, settings_, shapes_, obstacles_},
          history_(std::move(history)),
          heap_(model, surroundings_, drive_, collider_count) {
        history_.joints.resize(model.joints.size());
        history_.activity.resize(model.bodies.count());
    }

    void begin_step(std::span<const Collider> colliders, const Step& step) override {
        assert(colliders.size() == collider_count_);
        obstacles_.note_velocities(colliders, step.duration);
        for (std::size_t index = 0; index < model_.joints.size(); ++index) {
            const Joint& joint = model_.joints[index];
            JointState& state = history_.joints[index];
            state.borne = {};
            state.seconds = 0;
            if (joint.spring && joint.spring->target_at(step.end_time) != state.spring.target)
                wake(joint.bodies[0]);
        }
    }

    void advance(BodyState& state, std::span<const Collider> colliders, const Step& interval,
                 const Drive& drive) override {
        assert(state.pose.size() == model_.bodies.count());
        assert(drive.loads.empty() || drive.loads.size() == model_.bodies.count());
        drive_ = drive;
        if (drive.intervals != 1) {
            colliders_.clear();
            for (std::size_t index = 0; index < colliders.size(); ++index)
                colliders_.push_back(obstacles_.during(index, colliders[index], drive.delay,
                                                       interval.duration,
                                                       drive.whole_step(interval).duration));
            colliders = colliders_;
        }
        const auto work = [&] { take_step(state, colliders, interval); };
        model_.bodies.count() > bodies_worth_a_team ? with_threads_standing_by(work) : work();
    }

    std::unique_ptr<Solver> copy_for(const Model& model, const Selection& selection) const override {
        return std::make_unique<ContactSolver>(settings_, model, selection.of_kinds(shapes_), obstacles_,
                                               collider_count_,
                                               history_.select(selection, model.bodies.count()));
    }

    void take_over(std::span<const Copy> copies) override {
        const std::size_t own_count = history_.contacts.keys.size();
        for (const auto& [solver, selection] : copies)
            history_.store(selection, static_cast<const ContactSolver&>(solver).history_);
        sort_by_pair(history_.contacts, own_count, start_history_.contacts);
    }

    void survey(BodyState& state, std::span<const Collider> colliders, std::size_t first,
                std::size_t end) override {
        drive_ = {};
        obstacles_.place(colliders, 0, {.duration = 0}, heap_.place_bodies(state, history_.activity));
        std::vector<double> penetration(model_.bodies.count());
        heap_.measure_overlaps(penetration);
        for (std::size_t body = first; body < end; ++body) {
            state.penetration[body] = penetration[body];
            history_.activity[body].is_tangled = is_deep(state, body);
        }
    }

    void list_fields(const StateVisitor& visit) override {
        visit("contact pairs", history_.contacts.keys);
        visit("contacts", history_.contacts.manifolds);
        visit("joint forces", history_.joints);
        visit("activity", history_.activity);
        obstacles_.list_fields(visit);
    }

    void body_was_disturbed(std::size_t body) override {
        history_.activity[body].is_disturbed = 1;
        history_.activity[body].still_time = 0;
    }

    void wake(std::size_t body) override { history_.activity[body].still_time = 0; }

    void wake_neighbors(std::span<const std::uint32_t> bodies) override {
        for (const ContactKey& key : history_.contacts.keys) {
            const std::uint32_t a = key.pair.a, b = unmarked(key.pair.b);
            if (key.point_count == 0 || b >= model_.bodies.count()) continue;
            if (std::ranges::binary_search(bodies, a)) wake(b);
            if (std::ranges::binary_search(bodies, b)) wake(a);
        }
    }

    JointLoad joint_load(std::size_t joint, double step_duration) const override {
        return history_.joints[joint].mean_load(step_duration);
    }
    bool has_snapped(std::size_t joint) const override { return history_.joints[joint].has_snapped != 0; }
    double hinge_angle(std::size_t joint) const override { return history_.joints[joint].coordinate; }

    Substeps substeps() const override {
        Substeps found;
        const auto add_body_of_heap = [&](std::size_t body) {
            const Activity& activity = history_.activity[body];
            if (activity.still_time >= time_to_fall_asleep) return;
            found.most = max(found.most, activity.heap_substeps << activity.refinement);
            found.heap_guess = max<int>(found.heap_guess, activity.heap_substeps);
        };
        for (std::size_t body = 0; body < routes_.size(); ++body) {
            if (routes_[body] == with_the_rest) add_body_of_heap(body);
        }
        for (const Island& island : islands_) {
            found.most = max(found.most, island.direct_substeps);
            if (island.direct_substeps == 0) std::ranges::for_each(island.bodies, add_body_of_heap);
        }
        return found;
    }

    std::span<const ContactReport> contact_reports() const override { return reports_; }

private:
    bool is_deep(const BodyState& state, std::size_t body) const {
        return state.penetration[body] > collision::skin_share * model_.bodies[body].size;
    }

    /// A deforming collider keeps its shape through a part of the step, so the step is cut into parts in
    /// which
    /// it moves little beside the bodies near it.
    void take_step(BodyState& state, std::span<const Collider> colliders, const Step& step) {
        reports_.clear();
        wake_the_driven();
        std::span<const SweptBody> bodies = heap_.place_bodies(state, history_.activity);
        double wanted = 1;
        const std::vector<double> sizes_near = least_sizes_near(colliders, bodies, step);
        for (std::size_t index = 0; index < colliders.size(); ++index) {
            const double allowed = deformation_share * sizes_near[index];
            wanted = max(wanted, colliders[index].deformation_speed() * step.duration / allowed);
        }
        const int parts = static_cast<int>(std::ceil(min(wanted, most_deformation_parts)));
        for (int index = 0; index < parts; ++index) {
            const Step part = part_of(step, index, parts);
            if (index > 0) bodies = heap_.place_bodies(state, history_.activity);
            obstacles_.place(colliders, index * part.duration, part, bodies);
            drive_.age = index * part.duration;
            take_part(state, part);
            wake_the_driven();
        }
    }

    /// What rests on a load or a given contact must not sleep, for it would not notice them change or go.
    void wake_the_driven() {
        for (std::size_t body = 0; body < drive_.loads.size(); ++body) {
            if (drive_.loads[body].linear != Vec3{} || drive_.loads[body].angular != Vec3{}) wake(body);
        }
        for (const GivenPair& given : drive_.given) {
            wake(given.body);
            if (given.other != the_world) wake(given.other);
        }
    }

    /// Runs the four stages. Every route starts from the same saved state, so a second try leaves no trace of
    /// the
    /// first.
    void take_part(BodyState& state, const Step& step) {
        const collision::BroadPhase& broad_phase = heap_.find_pairs(step);
        parallel_for(2, model_.bodies.count() > bodies_worth_a_team ? 1 : 2, [&](std::size_t job) {
            job == 0 ? neighborhoods_.find(model_, heap_.swept_bodies(), broad_phase, history_.activity,
                                           drive_, step)
                     : keep_start(state);
        });
        islands_.clear();
        const std::size_t first_report = reports_.size();

        // The direct solver goes first, so that a body which strays into a large heap need not make that
        // start again.
        do route_by_kind();
        while (advance_lone_islands(step));
        if (std::ranges::count(routes_, with_the_rest) > 0) {
            advance_the_rest(state, step);
            while (advance_lone_islands(step)) spread_routes();
        } else {
            history_.contacts.keys.clear();
            history_.contacts.manifolds.clear();
        }
        store_lone_islands(state, first_report);
        assert(history_.contacts.keys.size() == history_.contacts.manifolds.size());
        finish_step(state, step);
    }

    /// Saves the state for the neighbourhoods that take the step alone, or again.
    void keep_start(const BodyState& state) {
        start_state_ = state;
        std::swap(start_history_.contacts, history_.contacts);
        start_history_.joints = history_.joints;
        start_history_.activity = history_.activity;
    }

    void route_by_kind() {
        routes_.resize(model_.bodies.count());
        parallel_for(routes_.size(), 2048, [&](std::size_t body) {
            const Neighborhood& neighborhood = neighborhoods_.of(body);
            routes_[body] = neighborhood.is_absent                   ? absent
                            : neighborhood.is_direct(routes_.size()) ? alone
                                                                     : with_the_rest;
        });
    }

    /// Gives each body the last route of any in its neighbourhood.
    void spread_routes() {
        std::vector<std::uint8_t> of_neighborhood(neighborhoods_.count());
        for (std::size_t body = 0; body < routes_.size(); ++body) {
            std::uint8_t& route = of_neighborhood[neighborhoods_.index_of(body)];
            route = max(route, routes_[body]);
        }
        for (std::size_t body = 0; body < routes_.size(); ++body)
            routes_[body] = of_neighborhood[neighborhoods_.index_of(body)];
    }

    /// Takes all other bodies through the heap solver at once, and then judges each neighbourhood by itself,
    /// so
    /// that one which errs costs only its own bodies again.
    void advance_the_rest(BodyState& state, const Step& step) {
        heap_.find_contacts(start_history_.contacts, routes_, step);
        // A neighbourhood that must cut the step into pieces does so alone, unless it is most of the scene.
        int pieces = 1;
        for (const auto& [body, wanted] : heap_.subdivisions()) {
            if (neighborhoods_.of(body).is_most_of(routes_.size())) pieces = max(pieces, wanted);
        }
        for (const auto& [body, wanted] : heap_.subdivisions()) {
            if (wanted > pieces) routes_[body] = alone;
        }
        if (!heap_.subdivisions().empty()) spread_routes();
        heap_.advance(state, history_, routes_, step, pieces, reports_);
        if (pieces > 1) join_what_the_pieces_brought_together();
        errors_.assign(neighborhoods_.count(), {});
        measure_heap_errors(model_, {start_state_, start_history_, drive_, step}, state, heap_.accounts(),
                            neighborhoods_.all(), neighborhoods_.indices(), errors_);
        judge_the_rest(step);
    }

    /// Each piece searches for contacts anew, so it may have found some between neighbourhoods.
    void join_what_the_pieces_brought_together() {
        std::vector<std::uint32_t> outsiders;
        for (std::uint32_t body = 0; body < routes_.size(); ++body) {
            if (routes_[body] != absent && !neighborhoods_.of(body).is_most_of(routes_.size()))
                outsiders.push_back(body);
        }
        if (neighborhoods_.join_where_paths_meet(heap_.paths(), outsiders)) spread_routes();
    }

    /// Sends those that have erred on their own, and refines the others no more than they need.
    void judge_the_rest(const Step& step) {
        verdicts_.resize(errors_.size());
        parallel_for(errors_.size(), 1024, [&](std::size_t index) {
            const Neighborhood& neighborhood = neighborhoods_.all()[index];
            Verdict& verdict = verdicts_[index] = {with_the_rest, neighborhood.refinement};
            if (!neighborhood.is_awake) return;
            const double size = errors_[index].size(neighborhood, step);
            verdict.refinement = next_refinement(neighborhood.refinement, size);
            if (size > 1) verdict.route = alone_after_error;
            if (errors_[index].has_stopped_giants(neighborhood)) verdict.route = alone_and_direct;
        });
        parallel_for(routes_.size(), 2048, [&](std::size_t body) {
            if (routes_[body] != with_the_rest) return;
            const Verdict& verdict = verdicts_[neighborhoods_.index_of(body)];
            routes_[body] = verdict.route;
            history_.activity[body].refinement = verdict.refinement;
        });
    }

    /// Lists the neighbourhoods that go alone, keeping those that have taken the step as they are.
    std::vector<std::size_t> list_lone_islands() {
        std::vector<Island> earlier = std::exchange(islands_, {});
        std::vector<std::size_t> fresh;
        if (std::ranges::count(routes_, with_the_rest) == std::ssize(routes_)) return fresh;
        std::vector<std::uint32_t> island_of(neighborhoods_.count(), no_index);
        for (std::uint32_t body = 0; body < routes_.size(); ++body) {
            if (routes_[body] == with_the_rest || routes_[body] == absent) continue;
            std::uint32_t& index = island_of[neighborhoods_.index_of(body)];
            if (index == no_index) {
                index = static_cast<std::uint32_t>(islands_.size());
                islands_.emplace_back();
            }
            islands_[index].bodies.push_back(body);
        }
        for (std::uint32_t joint = 0; joint < model_.joints.size(); ++joint) {
            const std::uint32_t index = island_of[neighborhoods_.index_of(model_.joints[joint].bodies[0])];
            if (index != no_index) islands_[index].joints.push_back(joint);
        }
        for (Island& island : earlier) {
            const std::uint32_t index = island_of[neighborhoods_.index_of(island.bodies.front())];
            if (index != no_index && islands_[index].bodies.size() == island.bodies.size())
                islands_[index] = std::move(island);
        }
        for (std::size_t index = 0; index < islands_.size(); ++index) {
            if (islands_[index].paths.empty()) fresh.push_back(index);
        }
        return fresh;
    }

    /// Returns whether any has strayed into another neighbourhood, which it has then joined.
    bool advance_lone_islands(const Step& step) {
        std::vector<std::size_t> fresh = list_lone_islands();
        if (islands_.empty()) return false;
        const auto take = [&](std::size_t index, DirectSolver& direct) {
            assert(islands_[index].bodies.size() == neighborhoods_.of(islands_[index].bodies.front()).bodies);
            const std::uint32_t body = islands_[index].bodies.front();
            advance_alone(islands_[index], neighborhoods_.of(body), Route{routes_[body]},
                          {start_state_, start_history_, drive_, step}, surroundings_, direct);
        };
        while (direct_solvers_.size() < min(fresh.size(), direct_solver_count))
            direct_solvers_.emplace_back(surroundings_);
        // A large heap has a use for all threads.
        const auto is_large = [&](std::size_t index) { return islands_[index].bodies.size() > large_island; };
        const std::span small(std::stable_partition(fresh.begin(), fresh.end(), is_large), fresh.end());
        for (const std::size_t large : std::span(fresh).first(fresh.size() - small.size()))
            take(large, direct_solvers_.front());
        const std::size_t grain = (small.size() + direct_solver_count - 1) / direct_solver_count;
        if (!small.empty())
            parallel_for(small.size(), grain,
                         [&](std::size_t index) { take(small[index], direct_solvers_[index / grain]); });

        paths_.assign(heap_.paths().begin(), heap_.paths().end());
        std::vector<std::uint32_t> lone_bodies;
        for (const Island& island : islands_) {
            for (std::size_t index = 0; index < island.bodies.size(); ++index)
                paths_[island.bodies[index]] = island.paths[index];
            lone_bodies.insert(lone_bodies.end(), island.bodies.begin(), island.bodies.end());
        }
        return neighborhoods_.join_where_paths_meet(paths_, lone_bodies);
    }

    /// Stores the lone islands in place of what the heap solver may have made of their bodies.
    void store_lone_islands(BodyState& state, std::size_t first_report) {
        if (islands_.empty()) return;
        reports_.erase(
            std::remove_if(
                reports_.begin() + static_cast<std::ptrdiff_t>(first_report), reports_.end(),
                [&](const ContactReport& report) { return routes_[report.body] != with_the_rest; }),
            reports_.end());
        ContactCache& contacts = history_.contacts;
        std::size_t kept = 0;
        for (std::size_t index = 0; index < contacts.keys.size(); ++index) {
            if (routes_[contacts.keys[index].pair.a] != with_the_rest) continue;
            contacts.keys[kept] = contacts.keys[index];
            contacts.manifolds[kept++] = contacts.manifolds[index];
        }
        contacts.keys.resize(kept);
        contacts.manifolds.resize(kept);
        for (const Island& island : islands_) island.hand_back(state, history_, reports_);

        sort_by_pair(contacts, kept, start_history_.contacts);
    }

    /// Times each body's stillness. Slow is not still: a ball on a slope is slow as it turns back, but gains
    /// speed.
    void finish_step(const BodyState& state, const Step& step) {
        const double gravity = length(step.gravity);
        const auto microseconds =
            static_cast<std::uint32_t>(std::ceil(min(step.duration * 1e6, double{time_to_fall_asleep})));
        parallel_for(routes_.size(), 1024, [&](std::size_t body) {
            Activity& activity = history_.activity[body];
            if (activity.is_tangled != 0 || activity.is_disturbed != 0)
                activity.is_tangled = is_deep(state, body);
            activity.is_disturbed = 0;
            if (!settings_.sleeping) return;
            const CollisionShape& shape = shapes_[model_.bodies.kind_of[body]];
            const auto speed_in = [&](const BodyState& at) {
                return length(at.velocity[body]) + length(at.angular_velocity[body]) * shape.reach;
            };
            const double speed = speed_in(state);
            const bool is_still =
                square(speed) < square(still_speed_share) * gravity * shape.size &&
                speed - speed_in(start_state_) <= still_force_share * gravity * step.duration;
            activity.still_time = is_still ? min(activity.still_time + microseconds, time_to_fall_asleep) : 0;
        });
        // What creeps against a damper is slow and gains no speed, but has far to go.
        for (std::size_t joint = 0; joint < model_.joints.size(); ++joint) {
            const std::uint32_t body = model_.joints[joint].bodies[0];
            if (history_.joints[joint].spring.drag > still_force_share * gravity * model_.bodies[body].mass)
                wake(body);
        }
    }

    const ContactSettings settings_;
    const Model& model_;
    const std::vector<CollisionShape> shapes_;
    collision::SweptColliders obstacles_;
    const std::size_t collider_count_;
    const Surroundings surroundings_;
    History history_;

    // Scratch.
    Drive drive_;
    std::vector<Collider> colliders_;  ///< through an interval
    BodyState start_state_;
    History start_history_;
    HeapSolver heap_;
    std::deque<DirectSolver> direct_solvers_;
    Neighborhoods neighborhoods_;
    std::vector<std::uint8_t> routes_;  ///< by body
    std::vector<HeapError> errors_;     ///< by neighbourhood
    std::vector<Verdict> verdicts_;     ///< by neighbourhood
    std::vector<Island> islands_;       ///< the neighbourhoods that go alone
    std::vector<Bounds> paths_;
    std::vector<ContactReport> reports_;
};

}  // namespace

std::unique_ptr<Solver> solver_for(const ContactSettings& settings, const Model& model,
                                   const BodyState& /*start*/, std::span<const Collider> colliders) {
    return std::make_unique<ContactSolver>(settings, model, make_collision_shapes(model.bodies),
                                           collision::SweptColliders(colliders.size()), colliders.size(),
                                           History{});
}

}  // namespace sim::rigid
