// The object type `cloth`.
#include "kernels/cloth/cloth.hpp"

#include <algorithm>

#include "scene/objects/cloth/cloth_convergence.hpp"
#include "scene/objects/cloth/cloth_keys.hpp"
#include "scene/objects/coupling/coupling_system.hpp"
#include "scene/objects/coupling/following_pins.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"
#include "sim/cloth.hpp"

namespace sim::scene {
namespace {

class ClothObject final : public Object, private CouplingSystem::Client {
public:
    explicit ClothObject(cloth::Settings settings = {}) : settings_{std::move(settings)} {}

    void declare(Keys& keys) override { declare_cloth(keys, settings_); }

    System& build(Setup& setup) override {
        settings_.name = setup.name();
        settings_.seed = setup.gust_seed();
        if (auto* automatic = std::get_if<cloth::Automatic>(&settings_.solver))
            automatic->is_alone = setup.is_alone();
        gravity_ = setup.settings().gravity;
        std::vector<std::string> notices;
        cloth_.emplace(settings_, setup.settings().time.step_duration(), notices);
        setup.notice(notices);
        settings_ = cloth_->settings();
        if (is_implicit()) watch_.emplace(*cloth_, setup);
        auto& system = setup.shared<CouplingSystem>();
        system.add(*cloth_, *this, setup);
        return system;
    }

    void connect(Setup& setup) override {
        const auto bodies_of_pins = following_pins_.connect(settings_.pins, *this, setup);
        if (std::ranges::any_of(bodies_of_pins, [](const auto& body) { return body.has_value(); }))
            cloth_->attach(bodies_of_pins);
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

    Refinement refinement() const override {
        Refinement refinement{.epsilon = std::numeric_limits<float>::epsilon()};
        const auto* pbd = std::get_if<cloth::Pbd>(&settings_.solver);
        if (pbd != nullptr && (pbd->stiffness || pbd->bend_stiffness))
            refinement.caveat = "a stiffness that is given to pbd is per substep, so finer runs are stiffer";
        return refinement;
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

    std::any view() const override {
        const cloth::Particles& particles = cloth_->particles();
        return ClothState{particles.position, particles.velocity, cloth_->topology().particle_of,
                          cloth_->topology().triangles};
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

    /// The next gust may be the one that lifts it.
    bool acts_after(double time) const override {
        return settings_.wind && settings_.wind->gusts > 0 && settings_.wind->velocity.at(time) != Vec3{};
    }

    /// A square metre without damping, draped over a ball, keeps trembling by up to 3 mm.
    double trembling() const override { return 4e-3 * sqrt(cloth_->model().area); }

private:
    void start(FollowedSurfaces& surfaces) override { following_pins_.start(cloth_->holds(), surfaces); }

    void before(const Step& step, FollowedSurfaces& surfaces) override {
        following_pins_.carry(surfaces);
        if (watch_) watch_->before(step);
    }

    void after(const Step& step) override {
        if (watch_) watch_->after(step);
    }

    bool is_implicit() const { return std::holds_alternative<cloth::Implicit>(settings_.solver); }
    std::size_t vertex_count() const { return cloth_->topology().particle_of.size(); }

    cloth::Settings settings_;

    std::optional<cloth::Cloth> cloth_;
    FollowingPins following_pins_;
    std::optional<ConvergenceWatch> watch_;
    Vec3 gravity_;
    mutable std::shared_ptr<const Faces> faces_;
    mutable std::size_t vertices_of_faces_ = 0;
};

}  // namespace

std::unique_ptr<Object> make_cloth() { return std::make_unique<ClothObject>(); }

void write_keys(const Slot& slot, const cloth::Settings& settings) {
    write_object<ClothObject>(slot, "cloth", settings);
}

}  // namespace sim::scene
