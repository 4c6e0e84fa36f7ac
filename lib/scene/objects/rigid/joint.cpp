// The object type `joint`.

#include "kernels/core/errors.hpp"
#include "scene/keys/types.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/rigid/joint_keys.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"
#include "sim/rigid.hpp"

namespace sim::scene {
namespace {

using rigid::JointKind;

/// Square, and open at its ends.
void add_rod(Mesh& mesh, const Vec3& from, const Vec3& to) {
    constexpr double slenderness = 0.005;  ///< radius over length
    const Vec3 axis = from == to ? Vec3{0, 1, 0} : normalized(to - from);
    Vec3 aside = any_perpendicular(axis) * (slenderness * distance(from, to));
    const auto first = std::uint32_t(mesh.vertices.size());
    for (std::uint32_t side = 0; side < 4; ++side, aside = cross(axis, aside)) {
        mesh.vertices.insert(mesh.vertices.end(), {from + aside, to + aside});
        const std::uint32_t edge = first + 2 * side, next = first + 2 * ((side + 1) % 4);
        mesh.triangles.insert(mesh.triangles.end(), {{edge, next, next + 1}, {edge, next + 1, edge + 1}});
    }
}

class JointObject final : public Object {
public:
    explicit JointObject(JointSettings settings = {}) : settings_{std::move(settings)} {}

    void declare(Keys& keys) override { declare_joint(keys, settings_); }

    System& build(Setup& setup) override { return *(system_ = &setup.shared<RigidSystem>()); }

    void connect(Setup& setup) override {
        const auto bodies_of = [&](std::uint32_t copy) {
            return std::array{find_body(setup, 0, copy),
                              settings_.bodies.size() == 2 ? find_body(setup, 1, copy) : rigid::the_world};
        };
        const rigid::JointSettings first = settings_for(bodies_of(0));
        const std::vector<Pose>& poses = system_->state().pose;
        first_joint_ = system_->add_joint(first);
        for (std::uint32_t copy = 1; copy < settings_.count; ++copy) {
            rigid::JointSettings joint = first;
            joint.bodies = bodies_of(copy);
            const Pose carried = poses[joint.bodies[0]] * inverse(poses[first.bodies[0]]);
            joint.anchors = {carried.to_world(first.anchors[0]), carried.to_world(first.anchors[1])};
            if (settings_.kind == JointKind::distance && !settings_.anchor)
                joint.anchors[1] = center_of(joint.bodies[1]);
            joint.axis = rotate(carried.rotation, first.axis);
            system_->add_joint(joint);
        }
    }

    formats::Presentation presentation() const override {
        using Form = formats::Presentation::Form;
        if (settings_.kind != JointKind::distance) return {.form = Form::none};
        return {.form = Form::glyphs, .scenery = true};
    }
    void describe(Slot facts) const override { facts.add({{"joints", settings_.count}}); }

    Refinement refinement() const override {
        Refinement refinement = system_->refinement();
        if (settings_.kind == JointKind::hinge)
            refinement.periods = {{"coordinate", 2 * pi}, {"mean_coordinate", 2 * pi / settings_.count}};
        return refinement;
    }

    formats::Table table() const override {
        formats::Table table;
        table.add_vectors("", settings_.count, [&](std::size_t row) { return reading(row).anchor; });
        table.add("coordinate", settings_.count, [&](std::size_t row) { return reading(row).coordinate; });
        table.add_vectors("force_", settings_.count,
                          [&](std::size_t row) { return system_->joint_load(id_of(row)).linear; });
        table.add_vectors("torque_", settings_.count,
                          [&](std::size_t row) { return system_->joint_load(id_of(row)).angular; });
        table.add("broken", settings_.count,
                  [&](std::size_t row) { return system_->world().is_broken(id_of(row)) ? 1 : 0; });
        return table;
    }

    /// A rod for each distance joint, whose bodies would otherwise seem to hang from nothing.
    formats::FrameMesh mesh() const override {
        if (settings_.kind != JointKind::distance) return {};
        Mesh rods;
        for (std::size_t row = 0; row < settings_.count; ++row) {
            if (!system_->world().holds(id_of(row))) continue;
            const rigid::Joint& joint = system_->world().joint(id_of(row));
            const auto end = [&](std::size_t side) {
                return principal_pose(system_->model().bodies, system_->state(), joint.bodies[side])
                    .to_world(joint.frames[side].position);
            };
            add_rod(rods, end(0), end(1));
        }
        return {std::move(rods.vertices), std::make_shared<const Faces>(Faces{std::move(rods.triangles)})};
    }

    std::vector<formats::Statistic> statistics() const override {
        const rigid::World& world = system_->world();
        double separation = 0, coordinates = 0, energy = 0, force = 0, torque = 0, broken = 0;
        std::vector<Pose> anchors;  // turned as the first body is
        for (std::size_t index = 0; index < settings_.count; ++index) {
            const std::uint32_t id = id_of(index);
            const rigid::JointReading now = reading(index);
            if (world.holds(id)) separation = max(separation, now.separation);
            coordinates += now.coordinate;
            anchors.push_back({now.anchor, system_->state().pose[world.joint(id).bodies[0]].rotation});
            energy += world.spring_energy(id, system_->time());
            force = max(force, length(system_->joint_load(id).linear));
            torque = max(torque, length(system_->joint_load(id).angular));
            broken += world.is_broken(id) ? 1 : 0;
        }
        StatisticsRow row{{"max_separation", separation}, {"mean_coordinate", coordinates / settings_.count}};
        append_poses(row, anchors);
        row.insert(
            row.end(),
            {{"elastic_energy", energy}, {"max_force", force}, {"max_torque", torque}, {"broken", broken}});
        return row;
    }

private:
    /// The body that `bodies.SIDE` names, or for a member of a spawn the one `copy` places after it.
    std::uint32_t find_body(const Setup& setup, std::size_t side, std::uint32_t copy) const {
        const std::string &text = settings_.bodies[side], key = "bodies." + std::to_string(side);
        const std::size_t dot = text.find('.');
        const std::string name = text.substr(0, dot);
        setup.find(name, key);
        const RigidSystem::Range* range = system_->range_of(name);
        if (range == nullptr) {
            throw InvalidSetting(
                key, "\"" + name + "\" is not a rigid object; for a joint to the world, name one body");
        }
        const std::string members = "\"" + name + "\" has " + std::to_string(range->count) + " bodies";
        if (dot == std::string::npos) {
            if (range->count != 1)
                throw InvalidSetting(key, members + "; name one, as in \"" + name + ".0\"");
            if (copy > 0 && side == 0)
                throw InvalidSetting("count",
                                     "to repeat a joint, its first body must be a member of a spawn");
            return range->first;
        }
        const std::size_t member = as_index(text.substr(dot + 1)).value_or(range->count);
        if (member >= range->count) {
            throw InvalidSetting(key, "there is no \"" + text + "\": " + members + ", numbered from 0");
        }
        if (member + copy >= range->count)
            throw InvalidSetting("count", members + ", enough for " + std::to_string(copy) + " joints");
        return range->first + static_cast<std::uint32_t>(member) + copy;
    }

    Vec3 center_of(std::uint32_t body) const {
        return system_->state().pose[body].to_world(system_->model().bodies[body].center);
    }

    rigid::JointSettings settings_for(const std::array<std::uint32_t, 2>& bodies) const {
        rigid::JointSettings joint{.kind = settings_.kind, .bodies = bodies, .collide = settings_.collide};
        const bool is_distance = settings_.kind == JointKind::distance;
        joint.anchors[1] = settings_.anchor ? *settings_.anchor : center_of(bodies[is_distance ? 1 : 0]);
        joint.anchors[0] = is_distance ? settings_.end.value_or(center_of(bodies[0])) : joint.anchors[1];
        if (settings_.axis) joint.axis = *settings_.axis;
        if (settings_.limits) joint.limits = {(*settings_.limits)[0], (*settings_.limits)[1]};
        if (settings_.limits_deg)
            joint.limits = {radians((*settings_.limits_deg)[0]), radians((*settings_.limits_deg)[1])};
        if (settings_.cone_deg) joint.limits = {-infinity, radians(*settings_.cone_deg)};
        if (settings_.motor)
            joint.motor = {settings_.motor->speed, settings_.motor->max_torque.value_or(
                                                       settings_.motor->max_force.value_or(infinity))};
        if (const auto& spring = settings_.spring) {
            const bool is_hinge = settings_.kind == JointKind::hinge;
            joint.spring = {spring->stiffness, spring->damping,
                            is_hinge ? spring->target_deg : spring->target, is_hinge ? radians(1.0) : 1,
                            spring->max_torque.value_or(spring->max_force.value_or(infinity))};
        }
        joint.strength = {settings_.break_force.value_or(infinity),
                          settings_.break_torque.value_or(infinity)};
        return joint;
    }

    std::uint32_t id_of(std::size_t row) const { return static_cast<std::uint32_t>(first_joint_ + row); }
    rigid::JointReading reading(std::size_t row) const {
        return read_joint(system_->world().joint(id_of(row)), system_->model().bodies, system_->state());
    }

    JointSettings settings_;

    RigidSystem* system_ = nullptr;
    std::size_t first_joint_ = 0;
};

}  // namespace

std::unique_ptr<Object> make_joint() { return std::make_unique<JointObject>(); }

void write_keys(const Slot& slot, const JointSettings& settings) {
    write_object<JointObject>(slot, "joint", settings);
}

}  // namespace sim::scene
