#include "kernels/rigid/world.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "kernels/rigid/breaking.hpp"
#include "kernels/rigid/detached.hpp"

namespace sim::rigid {
namespace {

Model with_joint_ids(Model model) {
    for (std::uint32_t id = 0; id < model.joints.size(); ++id) model.joints[id].id = id;
    return model;
}

std::vector<std::uint32_t> all_below(std::size_t count) {
    std::vector<std::uint32_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0U);
    return indices;
}

}  // namespace

World::World(Model model, BodyState start, const SolverSettings& settings,
             std::span<const Collider> colliders)
    : model_(std::make_unique<const Model>(with_joint_ids(std::move(model)))),
      first_joints_(model_->joints),
      solver_(make_solver(settings, *model_, start, colliders)),
      state_(std::move(start)),
      is_broken_(first_joints_.size()) {
    while (next_handle_ < body_count()) handles_.push_back(BodyHandle{next_handle_++});
    note_model();
    if (std::ranges::any_of(model_->bodies.kinds, &BodyKind::is_away)) update_model();
    solver_->survey(state_, colliders, 0, body_count());
}

World::~World() = default;

void World::step(std::span<const Collider> colliders, const Step& step) {
    const std::vector<std::uint8_t> is_absent = find_absent();
    Drive drive{.is_absent = is_absent};
    add_own_loads(model_->bodies, step, drive);
    add_loads(std::exchange(laid_loads_, {}), true, model_->bodies, state_, *solver_, drive);
    advance_and_break(colliders, step, drive);
    reports_.assign(solver_->contact_reports().begin(), solver_->contact_reports().end());
    last_loads_.assign(handed_back_.empty() ? 0 : body_count(), {});
    if (!handed_back_.empty()) take_over_detached();

    joint_loads_.assign(first_joints_.size(), {});
    for (std::size_t joint = 0; joint < model_->joints.size(); ++joint)
        joint_loads_[model_->joints[joint].id] = solver_->joint_load(joint, step.duration).wrench;
    // What was detached cannot take the step again, and what has snapped need not.
    std::vector<std::uint32_t> broken;
    if (!last_loads_.empty()) broken = joints_to_break(*model_, *solver_, {}, step.duration, 0);
    for (std::uint32_t joint = 0; joint < model_->joints.size(); ++joint) {
        if (solver_->has_snapped(joint)) broken.push_back(joint);
    }
    break_joints(broken);
    let_come_and_go(colliders, step);
}

void World::lay_load(std::size_t index, const coupling::Load& load) {
    laid_loads_.resize(body_count());
    laid_loads_[index].kick += load.kick;
    laid_loads_[index].steady += load.steady;
}

std::vector<std::uint8_t> World::find_absent() const {
    if (handed_back_.empty() && std::ranges::none_of(model_->bodies.kinds, &BodyKind::is_away)) return {};
    std::vector<std::uint8_t> is_absent(body_count());
    for (std::size_t body = 0; body < body_count(); ++body) is_absent[body] = is_away(body) ? 1 : 0;
    for (const std::unique_ptr<Detached>& detached : handed_back_) {
        for (const std::uint32_t body : detached->copy().selection.bodies) {
            assert(is_absent[body] == 0);
            is_absent[body] = 1;
        }
    }
    return is_absent;
}

/// A joint that a step overloads takes no part in it, or it would stop a cannonball before it broke.
void World::advance_and_break(std::span<const Collider> colliders, const Step& step, const Drive& drive) {
    const auto list_stepped_fields = [&](const StateVisitor& visit) {
        state_.list_fields(visit);
        solver_->list_fields(visit);
    };
    for (int round = 0;; ++round) {
        if (std::ranges::any_of(model_->joints, &Joint::is_breakable))
            list_stepped_fields(before_step_.keep());
        solver_->begin_step(colliders, step);
        solver_->advance(state_, colliders, step, drive);
        const std::vector<std::uint32_t> broken =
            joints_to_break(*model_, *solver_, drive, step.duration, round);
        if (broken.empty()) return;
        list_stepped_fields(before_step_.put_back());
        break_joints(broken);
    }
}

void World::break_joints(std::span<const std::uint32_t> joints) {
    for (const std::uint32_t joint : joints) is_broken_[model_->joints[joint].id] = 1;
    if (!joints.empty()) update_model();
}

void World::let_come_and_go(std::span<const Collider> colliders, const Step& step) {
    bool has_changed = false;
    for (std::size_t index = 0; index < makeup_.is_away.size(); ++index) {
        const BodyKind& kind = model_->bodies.kinds[index];
        makeup_.is_away[index] = kind.lifetime.holds(step.end_time) ? 0 : 1;
        has_changed = has_changed || (makeup_.is_away[index] != 0) != kind.is_away;
    }
    if (!has_changed) return;

    std::vector<std::uint32_t> come, gone;
    for (std::uint32_t body = 0; body < body_count(); ++body) {
        if ((makeup_.is_away[makeup_.kinds[body]] != 0) != is_away(body))
            (is_away(body) ? come : gone).push_back(body);
    }
    solver_->wake_neighbors(gone);
    update_model();
    if (come.empty()) return;
    for (const std::uint32_t body : come) solver_->wake(body);
    std::vector<Collider> later;
    for (const Collider& collider : colliders) later.push_back(collider.after(step.duration));
    solver_->survey(state_, later, come.front(), come.back() + 1);
}

std::optional<Joint> World::joint_in_place(std::uint32_t id) const {
    Joint joint = first_joints_[id];
    for (std::uint32_t& body : joint.bodies) {
        if (body == the_world) continue;
        const std::optional<std::size_t> index = index_of(BodyHandle{body});
        if (!index || makeup_.is_away[makeup_.kinds[*index]] != 0) return std::nullopt;
        body = static_cast<std::uint32_t>(*index);
    }
    return is_broken_[id] != 0 ? std::nullopt : std::optional(joint);
}

Model World::model_without_joints() const {
    Model model{.bodies = {model_->bodies.kinds, makeup_.kinds},
                .reports_contacts = model_->reports_contacts};
    for (std::size_t kind = 0; kind < makeup_.is_away.size(); ++kind)
        model.bodies.kinds[kind].is_away = makeup_.is_away[kind] != 0;
    return model;
}

void World::update_model() {
    Model model = model_without_joints();
    Selection kept{.bodies = all_below(body_count())};
    const auto wake = [&](const Joint& joint) {
        for (const std::uint32_t body : joint.bodies) {
            if (body != the_world) solver_->wake(body);
        }
    };
    for (std::uint32_t index = 0; index < model_->joints.size(); ++index) {
        const Joint& joint = model_->joints[index];
        if (joint_in_place(joint.id)) {
            kept.joints.push_back(index);
            model.joints.push_back(joint);
        } else {
            wake(joint);
        }
    }
    for (std::uint32_t id = 0; id < first_joints_.size(); ++id) {
        const std::optional<Joint> joint = holds(id) ? std::nullopt : joint_in_place(id);
        if (joint) wake(model.joints.emplace_back(*joint));
    }
    for (const std::unique_ptr<Detached>& detached : handed_back_) detached->renumber_joints(kept.joints);
    replace_model(std::move(model), kept);
}

World::Makeup World::modeled_makeup() const {
    Makeup makeup{.kinds = model_->bodies.kind_of};
    for (const BodyKind& kind : model_->bodies.kinds) makeup.is_away.push_back(kind.is_away ? 1 : 0);
    for (const Joint& joint : model_->joints) makeup.joints.push_back(joint.id);
    return makeup;
}

double World::spring_energy(std::uint32_t id, double time) const {
    if (!holds(id) || !first_joints_[id].spring) return 0;
    const Joint& joint = model_->joints[joint_indices_[id]];
    const double near = solver_->hinge_angle(joint_indices_[id]);
    return joint.spring->energy(read_joint(joint, model_->bodies, state_, near).coordinate, time);
}

void World::take_over_detached() {
    std::vector<Solver::Copy> copies;
    for (const std::unique_ptr<Detached>& detached : handed_back_) {
        detached->store(*this);
        copies.push_back(detached->copy());
    }
    solver_->take_over(copies);
    handed_back_.clear();
}

std::optional<std::size_t> World::index_of(BodyHandle handle) const {
    const auto found = std::ranges::lower_bound(handles_, handle);
    if (found == handles_.end() || *found != handle) return std::nullopt;
    return found - handles_.begin();
}

Selection World::select(std::vector<std::uint32_t> bodies) const {
    Selection selection{.bodies = std::move(bodies)};
    const auto is_selected = [&](std::uint32_t body) {
        return body == the_world || std::ranges::binary_search(selection.bodies, body);
    };
    for (std::uint32_t joint = 0; joint < model_->joints.size(); ++joint) {
        if (std::ranges::all_of(model_->joints[joint].bodies, is_selected)) selection.joints.push_back(joint);
    }
    return selection;
}

void World::replace_model(Model model, const Selection& kept) {
    auto fresh = std::make_unique<const Model>(std::move(model));
    solver_ = solver_->copy_for(*fresh, kept);
    model_ = std::move(fresh);
    note_model();
}

void World::note_model() {
    makeup_ = modeled_makeup();
    modeled_handles_ = handles_;
    joint_indices_.assign(first_joints_.size(), no_index);
    for (std::uint32_t index = 0; index < makeup_.joints.size(); ++index)
        joint_indices_[makeup_.joints[index]] = index;
}

std::vector<BodyHandle> World::add(std::span<const NewBody> bodies, std::span<const Collider> colliders) {
    if (std::ranges::any_of(bodies,
                            [&](const NewBody& body) { return body.kind >= model_->bodies.kinds.size(); }))
        throw std::out_of_range("the model has no such kind of body");
    assert(handed_back_.empty());
    reports_.clear();
    const Selection kept = select(all_below(body_count()));
    Model model = *model_;
    std::vector<BodyHandle> added;
    for (const auto& [kind, motion] : bodies) {
        model.bodies.kind_of.push_back(kind);
        state_.add(motion.pose, motion.velocity, motion.angular_velocity);
        handles_.push_back(added.emplace_back(BodyHandle{next_handle_++}));
    }
    if (!last_loads_.empty()) last_loads_.resize(handles_.size());
    replace_model(std::move(model), kept);
    solver_->survey(state_, colliders, kept.bodies.size(), body_count());
    return added;
}

void World::remove(std::span<const BodyHandle> bodies) {
    std::vector<std::uint32_t> gone, staying;
    for (const BodyHandle handle : bodies) {
        const std::optional<std::size_t> index = index_of(handle);
        if (!index) throw std::out_of_range("the handle's body does not exist");
        gone.push_back(static_cast<std::uint32_t>(*index));
    }
    assert(handed_back_.empty());
    reports_.clear();
    std::ranges::sort(gone);
    const auto is_gone = [&](std::uint32_t body) { return std::ranges::binary_search(gone, body); };
    solver_->wake_neighbors(gone);
    for (const auto& [a, b] : joined_pairs()) {
        if (is_gone(a) || is_gone(b)) solver_->wake(is_gone(a) ? b : a);
    }

    for (std::uint32_t body = 0; body < body_count(); ++body) {
        if (is_gone(body)) continue;
        handles_[staying.size()] = handles_[body];
        if (!last_loads_.empty()) last_loads_[staying.size()] = last_loads_[body];
        staying.push_back(body);
    }
    handles_.resize(staying.size());
    if (!last_loads_.empty()) last_loads_.resize(staying.size());
    const Selection kept = select(std::move(staying));
    state_ = kept.state_of(state_);
    replace_model(kept.model_of(*model_), kept);
}

/// A state with other bodies or joints is being restored, and the fields to come need a solver for those.
void World::restore_model() {
    const auto require = [](bool fits) {
        if (!fits)
            throw InvalidSetting("",
                                 "the saved state has kinds of bodies, or joints, that the model does not");
    };
    const std::size_t kind_count = model_->bodies.kinds.size();
    require(makeup_.kinds.size() == handles_.size() && makeup_.is_away.size() == kind_count &&
            is_broken_.size() == first_joints_.size());
    for (const std::uint32_t kind : makeup_.kinds) require(kind < kind_count);
    Model model = model_without_joints();
    for (const std::uint32_t id : makeup_.joints) {
        const std::optional<Joint> joint = id < first_joints_.size() ? joint_in_place(id) : std::nullopt;
        require(joint.has_value());
        model.joints.push_back(joint.value());
    }
    replace_model(std::move(model), {});
    reports_.clear();
}

void World::list_fields(const StateVisitor& visit) {
    visit("handles", handles_);
    visit("kinds", makeup_.kinds);
    visit("next handle", next_handle_);
    visit("kinds away", makeup_.is_away);
    visit("joints", makeup_.joints);
    visit("broken joints", is_broken_);
    if (handles_ != modeled_handles_ || makeup_ != modeled_makeup()) restore_model();
    state_.list_fields(visit);
    visit("last loads", last_loads_);
    solver_->list_fields(visit);
}

coupling::Body World::body(std::size_t index) const {
    const BodyKind& kind = model_->bodies[index];
    return {kind.solid,   kind.surface, kind.mass,           kind.center,
            kind.inertia, kind.size,    kind.filter.ignored, kind.volume};
}

coupling::BodyMotion World::motion(std::size_t index) const { return motion_in(state_, index); }

double World::top_acceleration(std::size_t index, const Step& step) const {
    const BodyKind& kind = model_->bodies[index];
    auto [force, torque] = kind.load_in(step);
    if (!laid_loads_.empty()) {
        const auto& [kick, steady] = laid_loads_[index];
        force = abs(force) + abs(steady.linear) + abs(kick.linear) / step.duration;
        torque = abs(torque) + abs(steady.angular) + abs(kick.angular) / step.duration;
    }
    const double least_moment = min(kind.moments.x, min(kind.moments.y, kind.moments.z));
    return length(step.gravity) + length(force) / kind.mass +
           length(torque) / least_moment * length(kind.solid->bounds().size());
}

std::vector<std::array<std::uint32_t, 2>> World::joined_pairs() const {
    std::vector<std::array<std::uint32_t, 2>> pairs;
    for (const Joint& joint : model_->joints) {
        if (joint.bodies[1] != the_world) pairs.push_back(joint.bodies);
    }
    return pairs;
}

std::vector<std::uint8_t> World::jointed() const {
    std::vector<std::uint8_t> has_joint(body_count());
    for (const Joint& joint : model_->joints) {
        for (const std::uint32_t body : joint.bodies) {
            if (body != the_world) has_joint[body] = 1;
        }
    }
    return has_joint;
}

std::unique_ptr<coupling::DetachedBodies> World::detach(std::span<const std::uint32_t> bodies,
                                                        std::span<const Collider> colliders,
                                                        const Step& step) {
    assert(std::ranges::is_sorted(bodies));
    assert(std::ranges::all_of(joined_pairs(), [&](const std::array<std::uint32_t, 2>& pair) {
        return std::ranges::binary_search(bodies, pair[0]) == std::ranges::binary_search(bodies, pair[1]);
    }));
    Selection selection = select({bodies.begin(), bodies.end()});
    std::vector<std::uint32_t>& kinds = selection.kinds;
    for (const std::uint32_t body : bodies) kinds.push_back(makeup_.kinds[body]);
    std::ranges::sort(kinds);
    kinds.erase(std::unique(kinds.begin(), kinds.end()), kinds.end());
    return std::make_unique<Detached>(*this, std::move(selection), colliders, step);
}

void World::hand_back(std::unique_ptr<coupling::DetachedBodies> bodies) {
    handed_back_.emplace_back(static_cast<Detached*>(bodies.release()));
}

}  // namespace sim::rigid
