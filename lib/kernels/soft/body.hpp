// One soft body: its mesh at rest, its state, and the skin that it touches things with. A coupling::Coupling
// steps it.
#pragma once

#include "kernels/coupling/elastic/elastic.hpp"
#include "kernels/coupling/holds.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/geometry/shapes/mass.hpp"
#include "kernels/soft/elasticity.hpp"
#include "kernels/soft/ripples.hpp"

namespace sim::soft {

struct PinnedPoints;

struct Statistics {
    double kinetic_energy = 0, potential_energy = 0, elastic_energy = 0;  ///< J
    Vec3 momentum;                                                        ///< kg·m/s
    double volume = 0;                                                    ///< m³
};

class Body final : public coupling::Elastic {
public:
    /// Throws InvalidSetting. `notices` gets a sentence for each repair.
    Body(Settings settings, std::vector<std::string>& notices);
    Body(const Body&) = delete;
    Body& operator=(const Body&) = delete;

    /// With the automatic choices filled in.
    const Settings& settings() const { return settings_; }
    const ElementMesh& mesh() const { return mesh_; }
    const Nodes& nodes() const { return nodes_; }
    std::span<coupling::Hold> holds() { return holds_; }
    std::span<const coupling::Hold> holds() const { return holds_; }

    // The surface that a frame shows.
    const Faces& faces() const { return faces_; }
    std::span<const Site> vertex_sites() const { return vertex_sites_; }
    Vec3 vertex_position(std::size_t vertex) const {
        return embedding_.at(first_vertex_ + vertex, nodes_.position);
    }
    Vec3 vertex_velocity(std::size_t vertex) const {
        return embedding_.at(first_vertex_ + vertex, nodes_.velocity);
    }

    /// Once, before the first step, ties each pin that has a carrier to that body, on which it then pulls.
    void attach(std::span<const std::optional<coupling::Carrier>> of_pin);

    /// Likewise ties a pin to another soft body, each point to its place beside the nearest vertex of that
    /// one's skin.
    void attach(std::uint32_t pin, const Body& partner);

    Statistics statistics(const Vec3& gravity) const;
    int substeps_taken() const { return memory_.substeps_taken; }

    // In stepping.cpp.
    collision::Proxy& proxy() override { return proxy_; }
    std::span<const coupling::Attachment> attachments() const override { return attachments_; }
    std::span<const Deformable* const> partners() const override { return partners_; }
    void begin_step(const Step& step) override;
    void list_fields(const StateVisitor& visit) override;
    void state_was_replaced() override;

    Nodes& nodes() override { return nodes_; }
    Memory& memory() override { return memory_; }
    Options options() const override;
    const coupling::Embedding& embedding() const override { return embedding_; }
    std::span<const coupling::Tether> tethers() const override { return tethers_; }
    void place_proxy() override;

    void find_forces(std::span<const Vec3> position, std::span<Vec3> forces) override {
        elasticity_->find_forces(position, forces);
    }
    void find_quick_forces(std::span<const Vec3> position, UseForces use) override;
    void multiply(std::span<const Vec3> position, std::span<const Vec3> direction,
                  std::span<Vec3> product) override {
        elasticity_->multiply(position, direction, product);
    }
    void calm(std::span<Vec3> velocity, double seconds) override;
    double highest_frequency(std::span<const Vec3> position) override;
    sparse::BlockMatrix make_matrix() const override { return elasticity_->make_matrix(); }
    void add_stiffness(std::span<const Vec3> position, double weight,
                       sparse::BlockMatrix& matrix) const override {
        elasticity_->add_material_stiffness(position, weight, matrix);
    }
    std::vector<Vec3> grid_places() const override;

private:
    std::vector<coupling::Term> terms_at(const Site& site) const;
    std::vector<coupling::Term> seat_at(const Vec3& point, const Bvh& skin_tree) const;
    void release(coupling::Hold& hold, const Vec3& velocity);
    bool may_be_rough() const;
    void place_nodes(const MassProperties& solid);
    void add_holds(const PinnedPoints& pinned);
    void build_proxy(Mesh skin, double half_thickness, const PinnedPoints& pinned);
    void find_frequency_at_rest();

    Settings settings_;
    ElementMesh mesh_;
    std::optional<Elasticity> elasticity_;
    coupling::Embedding
        embedding_;  ///< the skin's vertices, those of a frame if they are others, and what is held
    Faces faces_;
    std::vector<Site> vertex_sites_;
    std::uint32_t first_vertex_ = 0;
    std::vector<coupling::Hold> holds_;
    std::vector<coupling::Attachment> attachments_;
    std::vector<const Deformable*> partners_;
    std::vector<std::uint32_t> element_of_skin_;  ///< by vertex
    std::vector<Vec3> corner_weights_;            ///< by triangle of the skin, at rest
    double ripple_rate_ = 0;                      ///< 1/s, of the filter's strength
    double crossing_time_ = 0;                    ///< s that a shear wave takes through a cube of its volume
    double frequency_at_rest_ = 0;                ///< rad/s, the highest
    std::vector<double>
        critical_stiffnesses_;  ///< N/m by node, beyond which it vibrates more quickly than that

    Nodes nodes_;
    Memory memory_;

    // Scratch.
    std::vector<coupling::Tether> tethers_;  ///< one for each hold
    std::optional<RippleFilter> ripples_;
    collision::Proxy proxy_;
    std::vector<Vec3> skin_rest_, skin_position_, skin_velocity_, skin_outward_;
    std::vector<double> skin_mass_, stiffnesses_;
};

}  // namespace sim::soft
