// The object type `boids`.
#include <algorithm>

#include "kernels/boids/flock.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"
#include "scene/keys/flows.hpp"
#include "scene/keys/spawn.hpp"
#include "scene/keys/types.hpp"
#include "scene/objects/boids/boids_keys.hpp"
#include "scene/objects/copied_faces.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/particles/point_obstacles.hpp"
#include "scene/objects/point_motions.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"
#include "sim/boids.hpp"

namespace sim::scene {
namespace {

/// A dart of length 1, as distances ahead of a boid, above it and to its right.
constexpr std::array<Vec3, 4> dart_vertices{{{0.6, 0, 0}, {-0.4, 0, -0.3}, {-0.4, 0, 0.3}, {-0.3, 0.2, 0}}};
constexpr std::array<Triangle, 4> dart_triangles{{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};

class FlockSystem final : public System {
public:
    /// An object that a behaviour reacts to.
    struct Watched {
        std::size_t behavior;
        const Object* object;
        bool moves_first;  ///< it has already taken the step when the flock takes it
    };

    FlockSystem(boids::Model flock, PointObstacles::Kinds meets)
        : model(std::move(flock)), meets_(std::move(meets)), targets_(model.settings.behaviors.size()) {}

    Phase phase() const override { return Phase::agents; }
    void list_fields(const StateVisitor& visit) override { state.list_fields(visit); }

    void start(Setup& setup) override {
        meets_.cloth = meets_.cloth && model.avoidance() != nullptr;  // nothing else looks at it
        obstacles_ = &PointObstacles::of(setup, meets_);
    }

    void state_was_replaced() override {
        boids::check_state(model, state, count);
        obstacles_->restart();
    }

    void step(const Step& step) override {
        for (const Watched& each : watched) {
            targets_[each.behavior] = target_of(*each.object, each.moves_first ? step.duration : 0);
        }
        boids::step(model, state, scratch_, {obstacles_->during(step), targets_}, step);
    }

    const boids::Model model;
    boids::State state;
    std::size_t count = 0;
    std::vector<Watched> watched;

private:
    /// The object's elements as they were `seconds` ago. One at rest faces along its own x axis. A flock in a
    /// plane sees them as their shadows on it.
    boids::Target target_of(const Object& object, double seconds) const {
        std::vector<boids::Target::Member> members;
        for (const auto& [pose, velocity] : object.motions().value_or(std::vector<Motion>{})) {
            const Vec3 heading = normalized(velocity);
            members.push_back(
                {pose.position - velocity * seconds, velocity,
                 squared_length(heading) > 0.5 ? heading : rotate(pose.rotation, Vec3{1, 0, 0})});
        }
        if (const std::optional<double> plane_y = model.settings.plane_y) {
            for (auto& [position, velocity, heading] : members) {
                position.y = *plane_y;
                velocity.y = heading.y = 0;
                heading = boids::axes_of(heading).x;
            }
        }
        return boids::Target(std::move(members));
    }

    PointObstacles::Kinds meets_;
    PointObstacles* obstacles_ = nullptr;
    std::vector<boids::Target> targets_;
    boids::Scratch scratch_;
};

class BoidsObject final : public Object {
public:
    explicit BoidsObject(BoidsSettings settings = {}) : settings_{std::move(settings)} {}

    void declare(Keys& keys) override {
        keys.required("spawn", settings_.spawn, SpawnOf{SpawnOf::points}, "The boids' initial places.");
        keys.optional("velocity", settings_.velocity, Vector("m/s"),
                      "The initial velocity of each boid that the spawn gives none. One at rest sets off at "
                      "`min_speed` or `cruise_speed`, in any direction.");
        declare_flock(keys, settings_);
        keys.optional("meets_bodies", settings_.meets_bodies, Boolean(),
                      "Whether `avoid_obstacles` counts rigid bodies among the colliders.");
        keys.optional("meets_cloth", settings_.meets_cloth, Boolean(),
                      "Whether `avoid_obstacles` counts cloth among the colliders.");
        keys.optional("size", settings_.size, Number("m").above(0),
                      "The length of a boid in OBJ frames; null for a quarter of the perception radius.");
    }

    System& build(Setup& setup) override {
        for (boids::Behavior& behavior : settings_.behaviors) {
            if (auto* how = std::get_if<boids::FollowFlow>(&behavior.kind))
                seed_gusts(how->field, setup.gust_seed());
        }
        system_ = &setup.add_system<FlockSystem>(
            boids::Model(settings_, setup.random().branch("steering")),
            PointObstacles::Kinds{settings_.meets_bodies, settings_.meets_cloth, setup.name()});
        static_cast<boids::Settings&>(settings_) = system_->model.settings;
        if (!settings_.nearest_neighbors && settings_.separation_radius > settings_.perception_radius)
            setup.notice("only neighbours push a boid away, so separation ends at perception_radius");
        settings_.size = settings_.size.value_or(settings_.perception_radius / 4);

        std::vector<Vec3> positions(settings_.spawn.count()), velocities(settings_.spawn.count());
        settings_.spawn.for_each(setup.random(), [&](std::size_t id, const SpawnItem& item) {
            positions[id] = item.position;
            positions[id].y = settings_.plane_y.value_or(item.position.y);
            velocities[id] = item.velocity.value_or(settings_.velocity);
        });
        note_wrapped_starts(setup, positions);
        system_->state = boids::initial_state(system_->model, std::move(positions), std::move(velocities));
        system_->count = system_->state.size();
        return *system_;
    }

    void connect(Setup& setup) override {
        for (std::size_t index = 0; index < settings_.behaviors.size(); ++index) {
            const auto watch_target = [&](const auto& how) {
                if constexpr (requires { how.object; }) watch(setup, index, how.object);
            };
            std::visit(watch_target, settings_.behaviors[index].kind);
        }
    }

    formats::Presentation presentation() const override {
        return {.form = formats::Presentation::Form::glyphs};
    }
    void describe(Slot facts) const override { facts.add({{"boids", count()}}); }

    Refinement refinement() const override {
        Refinement refinement;
        if (settings_.noise_deg > 0)
            refinement.caveat =
                "each run draws other random turns, so compare its statistics over seeds instead";
        if (!settings_.bounds || settings_.bounds->mode != boids::BoundsMode::wrap) return refinement;
        const Vec3 size = settings_.bounds->box.high - settings_.bounds->box.low;
        for (int axis = 0; axis < 3; ++axis) {
            if (size[axis] > 0) refinement.periods[{"xyz"[axis]}] = size[axis];
        }
        return refinement;
    }

    formats::Table table() const override {
        formats::Table table;
        const boids::State& state = system_->state;
        std::vector<std::uint32_t> index_of(count());
        for (std::uint32_t index = 0; index < count(); ++index) index_of[state.id[index]] = index;
        table.add_vectors("", count(), [&](std::size_t id) { return state.position[index_of[id]]; });
        table.add_vectors("v", count(), [&](std::size_t id) { return state.velocity[index_of[id]]; });
        return table;
    }

    formats::FrameMesh mesh() const override {
        if (!faces_)
            faces_ =
                copied_faces({{dart_triangles.begin(), dart_triangles.end()}}, dart_vertices.size(), count());
        formats::FrameMesh frame{{}, faces_};
        frame.vertices.resize(count() * dart_vertices.size());
        const boids::State& state = system_->state;
        parallel_for(count(), 1024, [&](std::size_t index) {
            const Mat3 axes = boids::axes_of(state.velocity[index]) * settings_.size.value_or(0);
            Vec3* corner = &frame.vertices[state.id[index] * dart_vertices.size()];
            for (const Vec3& vertex : dart_vertices) *corner++ = state.position[index] + vertex * axes;
        });
        return frame;
    }

    std::any view() const override {
        return BoidsState{system_->state.id, system_->state.position, system_->state.velocity};
    }

    std::vector<formats::Statistic> statistics() const override {
        const boids::Statistics flock = boids::statistics(system_->state);
        StatisticsRow row{{"polarization", flock.polarization},
                          {"mean_speed", flock.mean_speed},
                          {"mean_neighbors", flock.mean_neighbors}};
        const boids::State& state = system_->state;
        const auto add = [&](PlaceSums& sums, std::size_t index) {
            sums.add(state.id[index], state.position[index]);
        };
        sum_places(count(), add).append_to(row);
        return row;
    }

    std::optional<std::vector<Motion>> motions() const override {
        return motions_of_points(positions(), velocities());
    }

private:
    std::size_t count() const { return system_->count; }
    std::vector<Vec3> positions() const { return system_->state.by_id(system_->state.position); }
    std::vector<Vec3> velocities() const { return system_->state.by_id(system_->state.velocity); }

    void note_wrapped_starts(const Setup& setup, std::span<const Vec3> positions) const {
        if (!settings_.bounds || settings_.bounds->mode != boids::BoundsMode::wrap) return;
        const auto outside = std::ranges::count_if(
            positions,
            [box = settings_.bounds->box](const Vec3& position) { return !box.contains(position); });
        if (outside > 0)
            setup.notice("boids that start outside the bounds are wrapped into them: " +
                         std::to_string(outside));
    }

    void watch(const Setup& setup, std::size_t behavior, const std::string& name) {
        const std::string key = "behaviors." + std::to_string(behavior) + ".object";
        const Object& object = setup.find(name, key);
        if (&object == this) throw InvalidSetting(key, "must name another object, not the flock itself");
        if (!object.motions()) {
            throw InvalidSetting(key, "\"" + name + "\" is of a type that has no members to follow or flee");
        }
        system_->watched.push_back({behavior, &object, setup.is_stepped_before(object, *system_)});
    }

    BoidsSettings settings_;

    FlockSystem* system_ = nullptr;
    mutable std::shared_ptr<const Faces> faces_;  ///< made for the first mesh; a run may write none
};

}  // namespace

std::unique_ptr<Object> make_boids() { return std::make_unique<BoidsObject>(); }

void write_keys(const Slot& slot, const BoidsSettings& settings) {
    write_object<BoidsObject>(slot, "boids", settings);
    if (settings.min_speed == 0)
        slot.erase("min_speed");  // which, once given, does away with the cruise speed
}

}  // namespace sim::scene
