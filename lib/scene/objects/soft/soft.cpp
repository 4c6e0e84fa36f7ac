// The object type `soft`.
#include "sim/soft.hpp"

#include <numeric>

#include "kernels/soft/body.hpp"
#include "kernels/soft/stress.hpp"
#include "scene/keys/common.hpp"
#include "scene/objects/coupling/coupling_system.hpp"
#include "scene/objects/coupling/following_pins.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

void declare_elastic(Keys& keys, soft::Material& material) {
    keys.optional("density", material.density, Number("kg/m³").between(1e-6, 1e9), "The material's density.");
    keys.optional("youngs_modulus", material.youngs_modulus, Number("Pa").between(1e-3, 1e13),
                  "The stress over the strain of a bar that is pulled a little.");
    keys.optional(
        "poisson_ratio", material.poisson_ratio, Number().between(0, 0.499),
        "The share of its extension by which that bar gets thinner. At one half it would keep its volume.");
    keys.optional("model", material.model, Words{"neo_hookean", "corotated", "stvk"},
                  "The law that the material follows at large strains.");
}

void add_von_mises(formats::Table& table, std::span<const soft::VonMises> values) {
    table.add("von_mises_stress", values.size(), [&](std::size_t row) { return values[row].stress; });
    table.add("von_mises_strain", values.size(), [&](std::size_t row) { return values[row].strain; });
}

template <class ValueAt>
auto values_of(std::size_t count, const ValueAt& value_at) {
    std::vector<decltype(value_at(0))> values(count);
    parallel_for(count, 1024, [&](std::size_t row) { values[row] = value_at(row); });
    return values;
}

class SoftObject final : public Object, private CouplingSystem::Client {
public:
    explicit SoftObject(soft::Settings settings = {}) : settings_{std::move(settings)} {}

    void declare(Keys& keys) override {
        keys.required("shape", settings_.shape, AnyShape(), "Any shape with an inside: the body at rest.");
        declare_pose(keys, settings_.pose);
        keys.optional("velocity", settings_.velocity, Vector("m/s"),
                      "The initial velocity of the body's centre of mass.");
        keys.optional("angular_velocity", settings_.angular_velocity, Vector("rad/s"),
                      "The body's initial angular velocity, in world axes.");
        keys.optional("element_size", settings_.element_size, Number("m").above(0),
                      "The length of an element's edge, roughly. Left out, it is chosen from the shape.");
        keys.optional("material", settings_.material, Record<soft::Material>(declare_elastic),
                      "The body's material; a firm jelly by default.");
        keys.optional("friction", settings_.friction, Number().at_least(0),
                      "The body's coefficient of Coulomb friction.");
        keys.optional("damping", settings_.damping, Number("1/s").at_least(0),
                      "The rate of damping: every velocity decays by e^(−damping·t).");
        keys.optional("pins", settings_.pins, List(Record<Pin>(declare_pin)),
                      "The pins that hold the body. Where two overlap, the later one holds.");
        keys.optional("self_collision", settings_.self_collision, Boolean(),
                      "Whether the body is kept from passing through itself.");
        keys.optional(
            "stepping", settings_.stepping, Words{"automatic", "explicit", "implicit"},
            "The rule by which the body is taken through time. `automatic` takes whichever is cheaper.");
        keys.optional(
            "substeps", settings_.substeps, Integer(1, 1'000'000),
            "The fewest substeps in a step. More are taken where stability or accuracy needs them.");
    }

    System& build(Setup& setup) override {
        settings_.name = setup.name();
        gravity_ = setup.settings().gravity;
        std::vector<std::string> notices;
        body_.emplace(settings_, notices);
        setup.notice(notices);
        settings_ = body_->settings();
        faces_ = std::make_shared<const Faces>(body_->faces());
        auto& system = setup.shared<CouplingSystem>();
        system.add(*body_, *this, setup);
        return system;
    }

    void connect(Setup& setup) override {
        body_->attach(following_.connect(settings_.pins, *this, setup));
        for (std::uint32_t pin = 0; pin < settings_.pins.size(); ++pin) {
            const std::optional<Follow>& follow = settings_.pins[pin].follow;
            if (const auto* partner =
                    follow ? dynamic_cast<const SoftObject*>(&setup.find(follow->object, "pins")) : nullptr)
                body_->attach(pin, *partner->body_);
        }
    }

    formats::Presentation presentation() const override { return {.has_cells = true}; }

    void describe(Slot facts) const override {
        const std::vector<double>& mass = body_->nodes().mass;
        facts.add({{"vertices", vertex_count()},
                   {"triangles", faces_->triangles.size()},
                   {"elements", body_->mesh().elements.size()},
                   {"nodes", mass.size()},
                   {"element_size", *settings_.element_size},
                   {"pinned", body_->holds().size()},
                   {"mass", std::accumulate(mass.begin(), mass.end(), 0.0)}});
    }

    Refinement refinement() const override {
        return {.substeps = {"objects." + settings_.name + ".substeps", body_->substeps_taken()}};
    }

    formats::Table table() const override {
        formats::Table table;
        table.add_vectors("", vertex_count(), [&](std::size_t row) { return body_->vertex_position(row); });
        table.add_vectors("v", vertex_count(), [&](std::size_t row) { return body_->vertex_velocity(row); });
        const soft::StressField field = stress_field();
        add_von_mises(table, values_of(vertex_count(), [&](std::size_t row) {
                          return field.at(body_->vertex_sites()[row]);
                      }));
        return table;
    }

    formats::FrameMesh mesh() const override { return {vertex_positions(), faces_}; }

    formats::FrameCells cells() const override {
        const soft::ElementMesh& mesh = body_->mesh();
        formats::FrameCells cells{body_->nodes().position};
        for (const soft::Element& element : mesh.elements)
            cells.tetrahedra.push_back(mesh.right_handed_nodes(element));
        cells.at_nodes.add_vectors("v", mesh.rest.size(),
                                   [&](std::size_t node) { return body_->nodes().velocity[node]; });
        const soft::StressField field = stress_field();
        add_von_mises(cells.at_nodes,
                      values_of(mesh.rest.size(), [&](std::size_t node) { return field.at_node(node); }));
        cells.of_cells.add("fill", mesh.elements.size(), [&](std::size_t index) {
            return mesh.elements[index].volume / abs(mesh.tetrahedron(mesh.elements[index]).signed_volume());
        });
        return cells;
    }

    std::any view() const override {
        viewed_positions_.resize(vertex_count());
        viewed_velocities_.resize(vertex_count());
        for (std::size_t vertex = 0; vertex < vertex_count(); ++vertex) {
            viewed_positions_[vertex] = body_->vertex_position(vertex);
            viewed_velocities_[vertex] = body_->vertex_velocity(vertex);
        }
        return SoftState{viewed_positions_, viewed_velocities_, faces_->triangles, body_->nodes().position,
                         body_->nodes().mass};
    }

    std::vector<formats::Statistic> statistics() const override {
        const soft::Statistics now = body_->statistics(gravity_);
        std::vector<formats::Statistic> row{{"kinetic_energy", now.kinetic_energy},
                                            {"potential_energy", now.potential_energy},
                                            {"elastic_energy", now.elastic_energy},
                                            {"momentum_x", now.momentum.x},
                                            {"momentum_y", now.momentum.y},
                                            {"momentum_z", now.momentum.z},
                                            {"volume", now.volume}};
        append_places(row, vertex_count(), [&](std::size_t id) { return body_->vertex_position(id); });
        return row;
    }

private:
    void start(FollowedSurfaces& surfaces) override { following_.start(body_->holds(), surfaces); }
    void before(const Step& /*step*/, FollowedSurfaces& surfaces) override { following_.carry(surfaces); }

    std::size_t vertex_count() const { return body_->vertex_sites().size(); }
    std::vector<Vec3> vertex_positions() const {
        return values_of(vertex_count(), [&](std::size_t vertex) { return body_->vertex_position(vertex); });
    }
    soft::StressField stress_field() const {
        return {body_->mesh(), settings_.material, body_->nodes().position};
    }

    soft::Settings settings_;

    std::optional<soft::Body> body_;
    FollowingPins following_;
    Vec3 gravity_;
    std::shared_ptr<const Faces> faces_;
    mutable std::vector<Vec3> viewed_positions_, viewed_velocities_;
};

}  // namespace

std::unique_ptr<Object> make_soft() { return std::make_unique<SoftObject>(); }

void write_keys(const Slot& slot, const soft::Settings& settings) {
    write_object<SoftObject>(slot, "soft", settings);
}

}  // namespace sim::scene
