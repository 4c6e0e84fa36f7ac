// The object type `cloth`, and the system that steps every cloth.
#include "kernels/cloth/frame.hpp"
#include "kernels/cloth/system.hpp"
#include "kernels/core/errors.hpp"
#include "scene/objects/cloth/cloth_convergence.hpp"
#include "scene/objects/cloth/cloth_follow.hpp"
#include "scene/objects/cloth/cloth_keys.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

cloth::Obstacle obstacle_of_body(const RigidSystem& bodies, std::size_t index, const Step& step) {
    const MovingBody body = bodies.moving_body(index);
    const rigid::BodyState& end = bodies.state();
    const Vec3 center = body.collider.pose.to_local(body.center);
    const Vec3 origin_velocity =
        end.velocity[index] - cross(end.angular_velocity[index], rotate(end.pose[index].rotation, center));
    // Of a body that turns by more than a radian in a step, the two poses do not tell the mean spin.
    const bool turns_slowly = length(end.angular_velocity[index]) * step.duration < 1;
    return {body.collider,
            body.inverse_mass,
            body.inverse_inertia,
            center,
            origin_velocity - body.collider.velocity,
            turns_slowly ? end.angular_velocity[index] - body.collider.angular_velocity : Vec3{}};
}

class ClothSystem final : public System {
public:
    /// A pin that follows an object.
    struct Follower {
        std::string key;  ///< from the top of the scene
        const Object* followed;
        std::uint32_t id;
        cloth::Cloth* cloth;
        std::uint32_t pin;
    };

    cloth::System& kernel() { return kernel_; }
    void add(Follower follower) { followers_.push_back(std::move(follower)); }

    void add(ConvergenceWatch watch) { watches_.push_back(std::move(watch)); }

    Phase phase() const override { return Phase::cloth; }

    void start(Setup& setup) override {
        colliders_ = &setup.shared<ColliderSystem>();
        bodies_ = &setup.shared<RigidSystem>();
        for (const Follower& follower : followers_) {
            under_key(follower.key, [&] {
                carriers_.emplace_back(*follower.followed, follower.id, follower.cloth->holds(),
                                       follower.pin);
            });
        }
    }

    void step(const Step& step) override {
        for (const PinCarrier& carrier : carriers_) carrier.carry();
        obstacles_.clear();
        const std::size_t body_count = bodies_->model().bodies.count();
        for (std::size_t index = 0; index < body_count; ++index)
            obstacles_.push_back(obstacle_of_body(*bodies_, index, step));
        for (const Collider& collider : colliders_->colliders()) obstacles_.push_back({collider});
        for (const ConvergenceWatch& watch : watches_) watch.before(step);
        kernel_.step(step, obstacles_);
        for (ConvergenceWatch& watch : watches_) watch.after(step);
        for (std::size_t index = 0; index < body_count; ++index) {
            const cloth::Obstacle& body = obstacles_[index];
            const auto& [impulse, angular_impulse, shift, turn] = body.reaction;
            if (impulse == Vec3{} && angular_impulse == Vec3{}) continue;
            bodies_->correct(
                index, {shift, turn, impulse * body.inverse_mass, body.inverse_inertia * angular_impulse});
        }
    }

    void list_fields(const StateVisitor& visit) override { kernel_.list_fields(visit); }
    void state_was_replaced() override { kernel_.state_was_replaced(); }
    std::string remedy() const override {
        return "raise solver.substeps, or leave it out to have it chosen, or soften the material";
    }

private:
    cloth::System kernel_;
    const ColliderSystem* colliders_ = nullptr;
    RigidSystem* bodies_ = nullptr;
    std::vector<Follower> followers_;
    std::vector<PinCarrier> carriers_;
    std::vector<ConvergenceWatch> watches_;
    std::vector<cloth::Obstacle> obstacles_;  ///< the bodies, then the colliders
};

class ClothObject final : public Object {
public:
    void declare(Keys& keys) override { declare_cloth(keys, settings_, pins_); }

    System& build(Setup& setup) override {
        settings_.pins.assign(pins_.begin(), pins_.end());
        settings_.name = setup.name();
        settings_.seed = setup.gust_seed();
        gravity_ = setup.settings().gravity;
        auto& system = setup.shared<ClothSystem>();
        std::vector<std::string> notices;
        cloth_ = &system.kernel().add(settings_, setup.settings().time.step_duration(), notices);
        setup.notice(notices);
        settings_ = cloth_->settings();
        if (is_implicit()) system.add(ConvergenceWatch(*cloth_, setup));
        return system;
    }

    void connect(Setup& setup) override {
        for (std::uint32_t pin = 0; pin < pins_.size(); ++pin) {
            const std::optional<Follow>& follow = pins_[pin].follow;
            if (!follow) continue;
            const std::string key = "pins." + std::to_string(pin) + ".follow";
            const Object& followed = setup.find(follow->object, key + ".object");
            if (&followed == this) throw InvalidSetting(key + ".object", "a cloth cannot follow itself");
            setup.shared<ClothSystem>().add({"objects." + setup.name() + "." + key, &followed,
                                             followed_id(*follow, followed, key), cloth_, pin});
        }
    }

    formats::Presentation presentation() const override { return {}; }

    void describe(Slot facts) const override {
        const cloth::Model& model = cloth_->model();
        facts.add({{"vertices", vertex_count()},
                   {"triangles", cloth_->topology().triangles.size()},
                   {"particles", model.particle_count()},
                   {"pinned", cloth_->holds().size()},
                   {"pieces", model.pieces},
                   {"area", model.area},
                   {"mass", std::accumulate(model.mass.begin(), model.mass.end(), 0.0)},
                   {"substeps", cloth_->solver().substeps()}});
    }

    formats::Table table() const override {
        const auto& particle_of = cloth_->topology().particle_of;
        const cloth::Particles& particles = cloth_->particles();
        formats::Table table;
        table.add_vectors("", vertex_count(),
                          [&](std::size_t row) { return particles.position[particle_of[row]]; });
        table.add_vectors("v", vertex_count(),
                          [&](std::size_t row) { return particles.velocity[particle_of[row]]; });
        return table;
    }

    formats::FrameMesh mesh() const override {
        // Every tear adds a vertex.
        if (std::exchange(vertices_of_faces_, vertex_count()) != vertex_count())
            faces_ = std::make_shared<const Faces>(faces_of(*cloth_));
        return {vertices_of(*cloth_), faces_};
    }

    std::vector<formats::Statistic> statistics() const override {
        const cloth::Statistics now = cloth_->statistics(gravity_);
        std::vector<formats::Statistic> row{{"kinetic_energy", now.kinetic_energy},
                                            {"potential_energy", now.potential_energy},
                                            {"elastic_energy", now.elastic_energy},
                                            {"mean_strain", now.mean_strain},
                                            {"max_strain", now.max_strain},
                                            {"min_y", now.min_y},
                                            {"volume", now.volume},
                                            {"pieces", static_cast<double>(now.pieces)},
                                            {"momentum_x", now.momentum.x},
                                            {"momentum_y", now.momentum.y},
                                            {"momentum_z", now.momentum.z}};
        if (is_implicit()) add_statistics(cloth_->convergence(), row);
        const auto& particle_of = cloth_->topology().particle_of;
        const auto& position = cloth_->particles().position;
        append_places(row, vertex_count(), [&](std::size_t id) { return position[particle_of[id]]; });
        return row;
    }

    std::optional<Sheet> sheet() const override {
        Sheet sheet{
            cloth_->model().rest, cloth_->particles().position, {}, settings_.thickness, settings_.friction};
        for (const cloth::Element& element : cloth_->model().elements)
            sheet.triangles.push_back(element.particles);
        return sheet;
    }

private:
    bool is_implicit() const { return std::holds_alternative<cloth::Implicit>(settings_.solver); }
    std::size_t vertex_count() const { return cloth_->topology().particle_of.size(); }

    cloth::Settings settings_;
    std::vector<FollowingPin> pins_;

    cloth::Cloth* cloth_ = nullptr;
    Vec3 gravity_;
    mutable std::shared_ptr<const Faces> faces_;
    mutable std::size_t vertices_of_faces_ = 0;
};

}  // namespace

std::unique_ptr<Object> make_cloth() { return std::make_unique<ClothObject>(); }
std::unique_ptr<System> make_cloth_system() { return std::make_unique<ClothSystem>(); }

}  // namespace sim::scene
