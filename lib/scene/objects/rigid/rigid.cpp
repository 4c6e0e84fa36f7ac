// The object type `rigid`.

#include "sim/rigid.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/geometry/search/neighbor_grid.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/rigid/flight.hpp"
#include "scene/keys/common.hpp"
#include "scene/keys/spawn.hpp"
#include "scene/objects/copied_faces.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/prepared_shapes.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

/// Draws the places of a random spawn so that no two of its bodies' bounding boxes overlap.
class FreePlaces {
public:
    explicit FreePlaces(const Vec3& box_size) : scale_{1 / box_size.x, 1 / box_size.y, 1 / box_size.z} {}

    Vec3 draw(const Spawn& spawn, Random random) {
        constexpr int most_draws = 2000;
        for (int count = 0; count < most_draws; ++count) {
            const Vec3 place = spawn.draw(random);
            if (take(scaled(place, scale_))) return place;
        }
        throw InvalidSetting("spawn.count", "there is room for only about " +
                                                std::to_string(taken_.points().size()) +
                                                " bodies at random; enlarge the region, or use a grid");
    }

private:
    /// The place is in units of the box.
    bool take(const Vec3& place) {
        const bool is_taken = taken_.any_near(place, [&](std::size_t id) {
            const Vec3 apart = abs(taken_.points()[id] - place);
            return apart.x < 1 && apart.y < 1 && apart.z < 1;
        });
        if (!is_taken) taken_.add(place);
        return !is_taken;
    }

    Vec3 scale_;
    GrowingGrid taken_{1};
};

class RigidObject final : public Object {
public:
    explicit RigidObject(RigidSettings settings = {}) : settings_{std::move(settings)} {}

    void declare(Keys& keys) override {
        keys.required("shape", settings_.shape, AnyShape(),
                      "The body's solid shape. A mesh may be concave, and a union is one body.");
        keys.exclusive("mass", "density");
        if (!keys.given("mass") && !settings_.mass && !settings_.density)
            settings_.density = rigid::BodySettings().density;
        keys.optional("density", settings_.density, Number("kg/m³").above(0),
                      "The body's density, which is the same throughout.");
        keys.optional("mass", settings_.mass, Number("kg").above(0),
                      "The mass of each body, in place of the density.");
        keys.check(settings_.density || settings_.mass, "density", "give a density or a mass");
        keys.optional("center_of_mass", settings_.center_of_mass, Vector("m"),
                      "The centre of mass, in the body's own axes. Left out, it is the shape's.");
        keys.optional("inertia", settings_.inertia, list_of(3, Vector("kg·m²")),
                      "The rows of the inertia about the centre of mass, in the body's own axes. Left out, "
                      "it is the shape's about its own centre.");
        declare_pose(keys, settings_.pose);
        keys.optional("velocity", settings_.velocity, Vector("m/s"),
                      "The initial velocity of the centre of mass.");
        keys.optional("angular_velocity", settings_.angular_velocity, Vector("rad/s"),
                      "The initial angular velocity, in world axes.");
        declare_surface(keys, settings_.surface);
        declare_rolling_resistance(keys, settings_.surface);
        keys.optional("linear_damping", settings_.linear_damping, Number("1/s").at_least(0),
                      "The rate d at which the velocity decays, by e^(−d·t).");
        keys.optional("angular_damping", settings_.angular_damping, Number("1/s").at_least(0),
                      "The rate d at which the angular velocity decays, by e^(−d·t).");
        keys.optional("force", settings_.force, Animated(Vector("N")).set_at_once(),
                      "The force on each body, at its centre of mass and in world axes.");
        keys.optional("torque", settings_.torque, Animated(Vector("N·m")).set_at_once(),
                      "The torque on each body, in world axes.");
        keys.optional("start_time", settings_.start_time, Number("s").at_least(0),
                      "The time at which the bodies appear, with their initial places and velocities. Left "
                      "out, they are there from the start.");
        keys.optional("end_time", settings_.end_time, Number("s").above(0),
                      "The time at which the bodies vanish. Left out, they stay.");
        keys.check(lifetime().start < lifetime().end, "end_time", "must be later than start_time");
        keys.optional("ignore", settings_.ignore, List(Text()),
                      "The names of the objects that the bodies pass through. With their own, they pass "
                      "through each other.");
        keys.optional("spawn", settings_.spawn, SpawnOf{SpawnOf::bodies},
                      "The places of many such bodies, relative to `position`. An item's own rotation and "
                      "velocities replace the object's. Bodies placed at random do not overlap each other.");
    }

    System& build(Setup& setup) override {
        system_ = &setup.shared<RigidSystem>();
        const auto& shape =
            prepare_once(setup, settings_.shape, [](const Shape& own, std::vector<std::string>& notices) {
                return rigid::BodyShape(own, notices);
            });
        mesh_ = shape.mesh;
        rigid::BodyKind kind(body_settings(), shape.prepared);
        kind.filter = {setup.name(), settings_.ignore};
        std::ranges::sort(kind.filter.ignored);
        system_->add_kind(setup.name(), std::move(kind));
        gravity_ = setup.settings().gravity;
        kind_index_ = system_->ranges().size() - 1;
        add_bodies(setup.random());
        first_ = system_->ranges().back().first;
        count_ = system_->ranges().back().count;
        return *system_;
    }

    void connect(Setup& setup) override {
        for (std::size_t index = 0; index < settings_.ignore.size(); ++index) {
            const std::string key = "ignore." + std::to_string(index);
            const std::string& type = setup.type_of(settings_.ignore[index], key);
            if (type == "joint" || type == "contacts")
                throw InvalidSetting(key,
                                     "an object of the type " + type + " touches nothing; name the bodies");
        }
    }

    formats::Presentation presentation() const override {
        return {.form = formats::Presentation::Form::posed,
                .soft = system_->has_soft_bodies(),
                .center_of_mass = settings_.center_of_mass};
    }

    void describe(Slot facts) const override {
        const Mat3& inertia = kind().inertia;
        facts.add({{"bodies", count_},
                   {"vertices", mesh_->vertices.size()},
                   {"triangles", mesh_->triangles.size()},
                   {"mass", kind().mass}});
        Vector::write(facts.add("center_of_mass"), kind().center);
        List(Vector()).write(facts.add("inertia"), std::array{inertia.x, inertia.y, inertia.z});
    }

    Refinement refinement() const override {
        Refinement refinement = system_->refinement();
        for (std::size_t body = first_; body < first_ + rows() && refinement.is_refined; ++body) {
            if (!rigid::tumbles_in_parts(kind(), system_->state(), body, system_->step_duration())) continue;
            refinement.is_refined = false;
            refinement.caveat =
                "it tumbles by over 0.1 rad in a step, and in flight finer steps do not refine that; "
                "raise time.steps_per_frame";
        }
        return refinement;
    }

    formats::Table table() const override {
        const rigid::BodyState& state = system_->state();
        formats::Table table;
        table.add_poses(rows(), [&](std::size_t row) { return state.pose[first_ + row]; });
        table.add_vectors("v", rows(), [&](std::size_t row) { return state.velocity[first_ + row]; });
        table.add_vectors("w", rows(), [&](std::size_t row) { return state.angular_velocity[first_ + row]; });
        return table;
    }

    formats::FrameMesh mesh() const override {
        const std::vector<Vec3>& own = mesh_->vertices;
        if (rows() == 0) return {{}, std::make_shared<const Faces>()};
        formats::FrameMesh frame{std::vector<Vec3>(rows() * own.size()), all_faces()};
        parallel_for(rows(), 1 + 8192 / own.size(), [&](std::size_t row) {
            const Pose& pose = system_->state().pose[first_ + row];
            const std::span vertices = std::span(frame.vertices).subspan(row * own.size(), own.size());
            std::copy(own.begin(), own.end(), vertices.begin());
            if (system_->has_started()) system_->solver().deform(first_ + row, vertices);
            for (Vec3& vertex : vertices) vertex = pose.to_world(vertex);
        });
        return frame;
    }

    std::any view() const override {
        const rigid::BodyState& all = system_->state();
        const auto own = [&](const auto& field) { return std::span(field).subspan(first_, rows()); };
        return RigidState{own(all.pose), own(all.velocity), own(all.angular_velocity)};
    }

    std::vector<formats::Statistic> statistics() const override {
        const rigid::Statistics sum =
            rigid::statistics(system_->model().bodies, system_->state(), gravity_, first_, rows());
        StatisticsRow row{{"kinetic_energy", sum.kinetic_energy},
                          {"potential_energy", sum.potential_energy},
                          {"momentum_x", sum.momentum.x},
                          {"momentum_y", sum.momentum.y},
                          {"momentum_z", sum.momentum.z},
                          {"angular_momentum_x", sum.angular_momentum.x},
                          {"angular_momentum_y", sum.angular_momentum.y},
                          {"angular_momentum_z", sum.angular_momentum.z},
                          {"max_penetration", sum.max_penetration},
                          {"max_speed", sum.max_speed}};
        append_poses(row, std::span(system_->state().pose).subspan(first_, rows()));
        return row;
    }

    std::optional<std::vector<Motion>> motions() const override {
        std::vector<Motion> motions;
        for (std::size_t body = first_; body < first_ + rows(); ++body) {
            motions.push_back({system_->state().pose[body], system_->state().velocity[body]});
        }
        return motions;
    }

    std::optional<Motion> motion_of(std::uint32_t id) const override {
        if (id >= rows()) return std::nullopt;
        return Motion{system_->state().pose[first_ + id], system_->state().velocity[first_ + id]};
    }

    bool acts_after(double time) const override {
        return max(settings_.start_time.value_or(-infinity), settings_.end_time.value_or(-infinity)) >= time;
    }

private:
    const rigid::BodyKind& kind() const { return system_->model().bodies.kinds[kind_index_]; }
    std::size_t rows() const { return kind().is_away ? 0 : count_; }
    rigid::Lifetime lifetime() const {
        return {settings_.start_time.value_or(-infinity), settings_.end_time.value_or(infinity)};
    }

    rigid::BodySettings body_settings() const {
        rigid::BodySettings body{.shape = settings_.shape,
                                 .density = settings_.density.value_or(0),
                                 .mass = settings_.mass,
                                 .surface = settings_.surface,
                                 .linear_damping = settings_.linear_damping,
                                 .angular_damping = settings_.angular_damping,
                                 .force = settings_.force,
                                 .torque = settings_.torque,
                                 .center_of_mass = settings_.center_of_mass,
                                 .lifetime = lifetime()};
        if (const auto& given = settings_.inertia) body.inertia = Mat3{(*given)[0], (*given)[1], (*given)[2]};
        return body;
    }

    void add_bodies(const Random& random) {
        const auto add = [&](std::size_t /*index*/, const SpawnItem& item) {
            system_->add_body(
                {settings_.pose.position + item.position, item.rotation.value_or(settings_.pose.rotation)},
                item.velocity.value_or(settings_.velocity),
                item.angular_velocity.value_or(settings_.angular_velocity));
        };
        if (!settings_.spawn) return add(0, {});
        if (system_->model().bodies.count() + settings_.spawn->count() > limits::most_rigid_bodies) {
            throw InvalidSetting("spawn", "a scene may have " + std::to_string(limits::most_rigid_bodies) +
                                              " rigid bodies at most");
        }
        if (!settings_.spawn->is_random()) return settings_.spawn->for_each(random, add);
        FreePlaces places(kind().solid->bounds().placed({{}, settings_.pose.rotation}).size());
        for (std::size_t index = 0; index < settings_.spawn->count(); ++index)
            add(index, {places.draw(*settings_.spawn, random.branch(index))});
    }

    /// Made when first asked for, since a run of many bodies seldom writes their meshes.
    std::shared_ptr<const Faces> all_faces() const {
        if (count_ == 1) return mesh_;
        if (!all_faces_) all_faces_ = copied_faces(*mesh_, mesh_->vertices.size(), count_);
        return all_faces_;
    }

    RigidSettings settings_;

    RigidSystem* system_ = nullptr;
    std::size_t kind_index_ = 0, first_ = 0, count_ = 0;
    Vec3 gravity_;
    std::shared_ptr<const Mesh> mesh_;
    mutable std::shared_ptr<const Faces> all_faces_;
};

}  // namespace

std::unique_ptr<Object> make_rigid() { return std::make_unique<RigidObject>(); }

void write_keys(const Slot& slot, const RigidSettings& settings) {
    write_object<RigidObject>(slot, "rigid", settings);
}

}  // namespace sim::scene
