// The object type `skeleton`.
#include "kernels/skeleton/capsules.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/skeleton/skeleton_keys.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

class SkeletonSystem final : public System {
public:
    SkeletonSystem(skeleton::Settings settings, std::span<const double> radii)
        : model(std::move(settings)),
          state(skeleton::initial_state(model)),
          capsules(model.settings.skeleton, state.poses, radii) {}

    void add_colliders(ColliderSystem& colliders, const std::string& owner, const Surface& surface) {
        colliders_ = &colliders;
        first_collider_ = colliders.colliders().size();
        for (std::size_t index = 0; index < capsules.size(); ++index) {
            colliders.driven(colliders.add_driven(owner)) = {capsules.solid(index, state.poses), surface,
                                                             capsules.pose(index, state.poses)};
        }
    }

    Phase phase() const override { return Phase::skeletons; }

    void step(const Step& step) override {
        before_ = state.poses;
        skeleton::step(model, state, step);
        for (std::size_t index = 0; colliders_ != nullptr && index < capsules.size(); ++index) {
            Collider& collider = colliders_->driven(first_collider_ + index);
            collider.solid = capsules.solid(index, state.poses);
            collider.move(capsules.pose(index, before_), capsules.pose(index, state.poses), step.duration);
        }
    }

    void list_fields(const StateVisitor& visit) override { state.list_fields(visit); }
    std::string remedy() const override { return "bring its offsets, scale and targets nearer to a metre"; }

    const skeleton::Model model;
    skeleton::State state;
    const skeleton::Capsules capsules;

private:
    ColliderSystem* colliders_ = nullptr;
    std::size_t first_collider_ = 0;
    std::vector<Pose> before_;
};

class SkeletonObject final : public Object {
public:
    explicit SkeletonObject(SkeletonSettings settings = {}) : keys_{std::move(settings)} {}

    const PlayedCharacter* character() const { return character_ ? &*character_ : nullptr; }

    void declare(Keys& keys) override { declare_skeleton(keys, keys_); }

    System& build(Setup& setup) override {
        std::vector<std::string> notices;
        SkeletonParts parts = make_skeleton_parts(keys_, notices);
        setup.notice(notices);
        fit_ = std::move(parts.fit);
        character_ = std::move(parts.character);
        system_ = &setup.add_system<SkeletonSystem>(std::move(parts.settings), parts.radii);
        if (keys_.collides)
            system_->add_colliders(setup.shared<ColliderSystem>(), setup.name(), keys_.surface);
        return *system_;
    }

    formats::Presentation presentation() const override {
        return {.form = formats::Presentation::Form::jointed, .joints = settings().skeleton.joints()};
    }

    void describe(Slot facts) const override {
        facts.add({{"joints", settings().skeleton.size()}, {"bones", system_->capsules.size()}});
        if (const std::optional<skeleton::Clip>& clip = settings().clip) {
            facts.add({{"clip_frames", clip->times.size()}});
            facts.add({{"clip_seconds", clip->duration()}});
        }
        if (fit_) {
            facts.add({{"markers", fit_->by_attachment.size()}});
            facts.add({{"filled_positions", fit_->filled}});
            facts.add({{"marker_residual", *fit_->whole.root_mean_square()}});
            facts.add({{"max_marker_residual", fit_->whole.largest}});
        }
    }

    formats::Table table() const override {
        const std::vector<Pose>& poses = system_->state.poses;
        formats::Table table;
        table.add("name", poses.size(), [](std::size_t row) { return static_cast<double>(row); });
        for (const skeleton::Joint& joint : settings().skeleton.joints())
            table.columns.back().labels.push_back(joint.name);
        table.add_poses(poses.size(), [&](std::size_t row) { return poses[row]; });
        return table;
    }

    formats::FrameMesh mesh() const override {
        return {system_->capsules.vertices(system_->state.poses), system_->capsules.faces()};
    }

    std::any view() const override { return SkeletonState{system_->state.poses, system_->state.velocities}; }

    std::vector<formats::Statistic> statistics() const override {
        const skeleton::State& state = system_->state;
        double fastest = 0, miss = 0;
        for (const Vec3& velocity : state.velocities) fastest = max(fastest, length(velocity));
        std::vector<formats::Statistic> row{{"max_speed", fastest}};
        for (std::size_t effector = 0; effector < keys_.ik.size(); ++effector)
            miss = max(miss, skeleton::miss(system_->model, state, effector));
        if (!keys_.ik.empty()) row.push_back({"max_ik_miss", miss});
        if (fit_) {
            const skeleton::Residual& now =
                fit_->by_frame[settings().clip->nearest_frame(settings().playback.clip_time(state.time))];
            row.push_back({"markers_seen", static_cast<double>(now.count)});
            row.push_back({"marker_residual", now.root_mean_square()});
        }
        append_poses(row, state.poses);
        return row;
    }

    std::optional<std::vector<Motion>> motions() const override {
        const skeleton::State& state = system_->state;
        std::vector<Motion> all;
        for (std::size_t joint = 0; joint < state.poses.size(); ++joint)
            all.push_back({state.poses[joint], state.velocities[joint]});
        return all;
    }

    std::optional<Motion> motion_of(std::uint32_t id) const override {
        const skeleton::State& state = system_->state;
        if (id >= state.poses.size()) return std::nullopt;
        return Motion{state.poses[id], state.velocities[id]};
    }

    bool acts_after(double time) const override {
        const std::optional<skeleton::Clip>& clip = settings().clip;
        return clip && (settings().playback.loop || settings().playback.clip_time(time) < clip->duration());
    }

private:
    const skeleton::Settings& settings() const { return system_->model.settings; }

    SkeletonKeys keys_;

    SkeletonSystem* system_ = nullptr;
    std::optional<skeleton::MarkerFit> fit_;
    std::optional<PlayedCharacter> character_;
};

}  // namespace

std::unique_ptr<Object> make_skeleton() { return std::make_unique<SkeletonObject>(); }

const PlayedCharacter* played_character(const Object& object) {
    const auto* skeleton = dynamic_cast<const SkeletonObject*>(&object);
    return skeleton == nullptr ? nullptr : skeleton->character();
}

void write_keys(const Slot& slot, const SkeletonSettings& settings) {
    write_object<SkeletonObject>(slot, "skeleton", settings);
}

}  // namespace sim::scene
