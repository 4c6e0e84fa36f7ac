#include "scene/objects/animated_mesh/animated_mesh_system.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "scene/setup.hpp"

namespace sim::scene {

AnimatedMeshSystem::AnimatedMeshSystem(Shape shape, std::shared_ptr<const Mesh> rest, Track<Vec3> position,
                                       Track<Quat> rotation)
    : shape_(std::move(shape)),
      rest_(std::move(rest)),
      position_(std::move(position)),
      rotation_(std::move(rotation)),
      motion_{{position_.at(0), rotation_.at(0)}},
      vertices_(rest_->vertices) {}

void AnimatedMeshSystem::Rig::update() {
    const std::vector<Motion> joints = object->motions().value();
    poses.clear();
    for (const Motion& joint : joints) poses.push_back(joint.pose);
}

deform::Settings AnimatedMeshSystem::settings_of(const SkinSettings& keys, Setup& setup) {
    const Object& object = setup.find(keys.skeleton, "skeleton");
    const std::vector<skeleton::Joint> joints = object.presentation().joints;
    if (joints.empty()) throw InvalidSetting("skeleton", '"' + keys.skeleton + "\" is not a skeleton");
    Rig& rig = rigs_.emplace_back(Rig{&object, skeleton::Skeleton(joints)});
    rig.update();
    deform::Skin skin{keys.method, keys.max_influences, &rig.skeleton, &rig.poses};
    if (keys.weights) {
        skin.weights = read_skin_weights(*keys.weights, joints, vertices_.size());
        return skin;
    }
    std::vector<std::string> notices;
    skin.bind_pose = find_bind_pose(object, shape_, vertices_.size(), notices);
    setup.notice(notices);
    if (skin.bind_pose && keys.max_influences != deform::Skin().max_influences)
        throw InvalidSetting("max_influences", "the weights of the skeleton's file are used as they are");
    return skin;
}

deform::Settings AnimatedMeshSystem::settings_of(const LaplacianSettings& keys, Setup& setup) {
    deform::Laplacian edit{.weights = keys.weights};
    for (std::size_t index = 0; index < keys.handles.size(); ++index) {
        edit.handles.push_back({keys.handles[index], keys.handles[index].rotation});
        const std::optional<Follow>& follow = keys.handles[index].follow;
        if (!follow) continue;
        const std::string key = "handles." + std::to_string(index) + ".follow";
        const Object& object = setup.find(follow->object, key + ".object");
        if (!setup.is_stepped_before(object, *this) || !object.motions() ||
            object.presentation().form == formats::Presentation::Form::surface)
            throw InvalidSetting(key + ".object", "a handle can follow a collider or a skeleton");
        const std::uint32_t id = followed_id(*follow, object, key);
        if (!object.motion_of(id))
            throw InvalidSetting(key + ".id", "the object has no id " + std::to_string(id));
        const auto in_shape_axes = [this, &object, id] {
            return inverse(motion_.pose) * object.motion_of(id).value().pose;
        };
        edit.handles[index].carrier = [in_shape_axes, back = inverse(in_shape_axes())] {
            return in_shape_axes() * back;
        };
    }
    return edit;
}

void AnimatedMeshSystem::bind(std::vector<DeformerSettings>& deformers, Setup& setup) {
    if (deformers.empty()) return;
    std::vector<deform::Settings> settings;
    const FormCases convert{[&](const SkinSettings& keys) { return settings_of(keys, setup); },
                            [&](const LaplacianSettings& keys) { return settings_of(keys, setup); },
                            [](const auto& plain) { return deform::Settings(plain); }};
    for (const DeformerSettings& keys : deformers)
        under_key("deformers." + std::to_string(settings.size()),
                  [&] { settings.push_back(std::visit(convert, keys)); });
    std::vector<std::string> notices;
    stack_.emplace(settings, shape_, *rest_, motion_.pose, notices);
    setup.notice(notices);
    for (std::size_t index = 0; index < settings.size(); ++index) {
        if (const auto* ffd = std::get_if<deform::Ffd>(&settings[index])) deformers[index] = *ffd;
    }
    evaluate(0);
}

void AnimatedMeshSystem::drive(Collider& collider, Setup& setup) {
    std::vector<std::string> notices;
    under_key("shape", [&] {
        solid_ = make_solid(stack_ ? Shape{MeshShape{rest_, 1, name_of(shape_)}} : shape_, notices);
    });
    if (!std::holds_alternative<Grid>(shape_.form)) setup.notice(notices);  // which is known to be a sheet
    if (stack_) solid_ = refitted(*solid_, vertices_);
    collider.solid = solid_;
    collider.pose = motion_.pose;
    collider_ = &collider;
}

void AnimatedMeshSystem::evaluate(double time) {
    for (Rig& rig : rigs_) rig.update();
    stack_->evaluate(time, vertices_);
    readings_.clear();
    for (const deform::Reading& reading : stack_->readings()) readings_.push_back(reading.value);
}

void AnimatedMeshSystem::step(const Step& step) {
    const Pose start = motion_.pose, end{position_.at(step.end_time), rotation_.at(step.end_time)};
    motion_ = {end, (end.position - start.position) / step.duration};
    const bool may_deform = stack_ && step.end_time != step.start_time;
    if (may_deform) {
        std::swap(before_, vertices_);
        evaluate(step.end_time);
    }
    if (collider_ == nullptr) return;
    collider_->move(start, end, step.duration);
    collider_->solid = solid_;
    collider_->deformation = nullptr;
    if (!may_deform || vertices_ == before_) return;
    solid_ = refitted(*solid_, vertices_);
    collider_->deformation = std::make_shared<const Deformation>(collider_->solid, solid_, step.duration);
}

std::vector<formats::Statistic> AnimatedMeshSystem::readings() const {
    std::vector<formats::Statistic> row;
    if (!stack_) return row;
    for (const deform::Reading& reading : stack_->readings())
        row.push_back({reading.name, readings_.at(row.size())});
    return row;
}

void AnimatedMeshSystem::list_fields(const StateVisitor& visit) {
    visit("pose", motion_.pose);
    visit("velocity", motion_.velocity);
    if (!stack_) return;
    visit("shape", vertices_);
    visit("weights", readings_);
}

void AnimatedMeshSystem::state_was_replaced() {
    if (vertices_.size() != rest_->vertices.size())
        throw InvalidSetting("", "the state is not one of this mesh");
    if (stack_ && collider_ != nullptr) solid_ = refitted(*solid_, vertices_);
}

}  // namespace sim::scene
