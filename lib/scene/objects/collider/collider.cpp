// The object type `collider`.
#include "sim/collider.hpp"
#include "scene/keys/common.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/prepared_shapes.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

class ColliderObject final : public Object {
public:
    explicit ColliderObject(ColliderSettings settings = {}) : settings_{std::move(settings)} {}

    void declare(Keys& keys) override {
        keys.required("shape", settings_.shape, AnyShape(), "The collider's solid shape.");
        keys.optional("position", settings_.position, Animated(Vector("m")),
                      "The position of the collider's origin.");
        keys.optional("rotation", settings_.rotation, Animated(Rotation()),
                      "The collider's rotation about its origin.");
        declare_surface(keys, settings_.surface);
        declare_rolling_resistance(keys, settings_.surface);
    }

    System& build(Setup& setup) override {
        const auto& shape =
            prepare_once(setup, settings_.shape, [](const Shape& own, std::vector<std::string>& notices) {
                std::shared_ptr<const Solid> solid;
                under_key("shape", [&] { solid = make_solid(own, notices); });
                return solid;
            });
        mesh_ = shape.mesh;
        system_ = &setup.shared<ColliderSystem>();
        index_ = system_->add(setup.name(), {shape.prepared, settings_.surface}, settings_.position,
                              settings_.rotation);
        return *system_;
    }

    formats::Presentation presentation() const override {
        return {.form = formats::Presentation::Form::posed,
                .still = system_->is_still(index_),
                .scenery = true,
                .endless = std::holds_alternative<Plane>(settings_.shape.form)};
    }

    void describe(Slot facts) const override {
        facts.add({{"vertices", mesh_->vertices.size()}, {"triangles", mesh_->triangles.size()}});
    }

    formats::Table table() const override {
        formats::Table table;
        table.add_poses(1, [&](std::size_t) { return system_->pose(index_); });
        return table;
    }

    formats::FrameMesh mesh() const override {
        formats::FrameMesh frame{mesh_->vertices, mesh_};
        for (Vec3& vertex : frame.vertices) vertex = system_->pose(index_).to_world(vertex);
        return frame;
    }

    std::any view() const override { return ColliderState{system_->pose(index_)}; }

    std::vector<formats::Statistic> statistics() const override {
        if (system_->is_still(index_)) return {};
        const auto& [place, turn] = system_->pose(index_);
        return {{"x", place.x},   {"y", place.y},   {"z", place.z},  {"qw", turn.w},
                {"qx", turn.v.x}, {"qy", turn.v.y}, {"qz", turn.v.z}};
    }

    std::optional<std::vector<Motion>> motions() const override {
        return std::vector<Motion>{{system_->pose(index_), system_->colliders()[index_].velocity}};
    }

private:
    ColliderSettings settings_;

    std::shared_ptr<const Mesh> mesh_;
    ColliderSystem* system_ = nullptr;
    std::size_t index_ = 0;
};

}  // namespace

std::unique_ptr<Object> make_collider() { return std::make_unique<ColliderObject>(); }

void write_keys(const Slot& slot, const ColliderSettings& settings) {
    write_object<ColliderObject>(slot, "collider", settings);
}

}  // namespace sim::scene
