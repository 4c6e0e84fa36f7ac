// The object type `rod`.
#include "sim/rod.hpp"

#include <numeric>

#include "kernels/core/limits.hpp"
#include "kernels/core/text.hpp"
#include "kernels/rods/shapes.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/coupling/coupling_system.hpp"
#include "scene/objects/coupling/following_pins.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/objects/rod/rod_keys.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

using Form = formats::Presentation::Form;

/// The rods of a scene, in the order in which they were built.
struct AllRods {
    std::vector<const rods::Rod*> rods;
    std::int64_t nodes = 0;
};

std::string place_of(const rods::Rod& rod, std::uint32_t node) {
    const std::uint32_t each = rod.segments() + 1;
    return "segment " + std::to_string(node % each) +
           (rod.strand_count() > 1 ? " of strand " + std::to_string(node / each) : "") + " of \"" +
           rod.settings().name + '"';
}

/// Strands that were grown cannot be helped by whoever wrote the scene.
void report_tangles(std::span<const rods::Rod* const> all, const Setup& setup) {
    const std::vector<rods::Tangle> tangles = rods::find_tangles(all);
    const auto text_for = [](const rods::Tangle& tangle) {
        return place_of(*tangle.rods[0], tangle.nodes[0]) + " starts through " +
               place_of(*tangle.rods[1], tangle.nodes[1]) + ", at " + text_of(tangle.place, 4);
    };
    std::map<const rods::Rod*, std::size_t> crowded;
    for (const rods::Tangle& tangle : tangles) {
        const rods::Rod& first = *tangle.rods[0];
        if (&first == tangle.rods[1] && first.settings().grow &&
            tangle.nodes[0] % (first.segments() + 1) == 0 && ++crowded[&first] * 4 > first.strand_count())
            throw InvalidSetting(
                "objects." + first.settings().name + ".grow.count",
                "strands of this radius have no room: over a quarter of them start through another at the "
                "root; take fewer or thinner ones, or set self_collision to false");
        if (!tangle.rods[0]->settings().grow && !tangle.rods[1]->settings().grow)
            throw InvalidSetting(
                "objects." + tangle.rods[1]->settings().name + ".points",
                text_for(tangle) + "; move them apart by their radii, or set self_collision to false");
    }
    if (!tangles.empty())
        setup.notice(text_for(tangles.front()) +
                     (tangles.size() > 1
                          ? ", and " + std::to_string(tangles.size() - 1) + " more segments do so"
                          : "") +
                     "; they pass through each other there");
}

/// The collider or the body that stands for the same surface as an object's mesh, if that is only a likeness.
std::optional<Collider> exact_surface_of(const rods::Growth& growth, const Setup& setup) {
    std::optional<Collider> exact;
    const ColliderSystem& colliders = setup.shared<ColliderSystem>();
    const RigidSystem& bodies = setup.shared<RigidSystem>();
    if (const auto* range = bodies.range_of(growth.object); range != nullptr && growth.id < range->count) {
        exact = {.solid = bodies.model().bodies[range->first + growth.id].solid,
                 .pose = bodies.state().pose[range->first + growth.id]};
    } else if (setup.type_of(growth.object, "grow.object") == "collider") {
        for (std::size_t index = 0; index < colliders.colliders().size(); ++index) {
            if (colliders.owner(index) == growth.object)
                exact = {.solid = colliders.colliders()[index].solid, .pose = colliders.pose(index)};
        }
    }
    return exact && exact->solid->surface() == nullptr ? exact : std::nullopt;
}

class RodObject final : public Object, private CouplingSystem::Client {
public:
    explicit RodObject(rods::Settings settings = {}) : settings_{std::move(settings)} {}

    void declare(Keys& keys) override { declare_rod(keys, settings_); }

    System& build(Setup& setup) override {
        settings_.name = setup.name();
        settings_.segments = settings_.segments.value_or(rods::usual_segments(settings_));
        gravity_ = setup.settings().gravity;
        random_ = setup.random();
        all_ = &setup.common<AllRods>();
        all_->nodes += (settings_.grow ? settings_.grow->count : 1) * (std::int64_t{*settings_.segments} + 1);
        if (all_->nodes > limits::most_rod_nodes)
            throw InvalidSetting(settings_.grow ? "grow.count" : "segments",
                                 "the rods of a scene may have " + std::to_string(limits::most_rod_nodes) +
                                     " nodes in all, and this makes " + std::to_string(all_->nodes));
        rods::Settings own = settings_;
        if (own.grow)
            own.start = {.type = rods::Support::clamped, .follow = Follow{own.grow->object, own.grow->id}};
        all_->rods.push_back(&rod_.emplace(std::move(own), setup.gust_seed()));
        if (!settings_.grow) lay(rods::cut_line(settings_));
        system_ = &setup.shared<CouplingSystem>();
        system_->add(*rod_, *this, setup);
        return *system_;
    }

    void connect(Setup& setup) override {
        for (std::uint32_t side = 0; side < 2; ++side) {
            if (const std::optional<Follow>& follow = rod_->end(static_cast<int>(side)).follow)
                bodies_[side] = following_.connect({side,
                                                    settings_.grow ? "grow"
                                                    : side == 0    ? "start.follow"
                                                                   : "end.follow",
                                                    *follow, settings_.grow.has_value()},
                                                   *this, setup);
        }
        if (!settings_.grow) return;
        scalp_ = &setup.find(settings_.grow->object, "grow.object");
        if (scalp_->presentation().is_wet())
            throw InvalidSetting("grow.object", "strands cannot grow on a fluid");
        exact_scalp_ = exact_surface_of(*settings_.grow, setup);
    }

    formats::Presentation presentation() const override {
        return {.form = Form::strands, .strands = {rod_->segments() + 1, settings_.radius}};
    }

    void describe(Slot facts) const override {
        facts.add({{"strands", rod_->strand_count()},
                   {"segments", rod_->segments()},
                   {"vertices", node_count()},
                   {"length", rod_->statistics(gravity_).length},
                   {"mass", std::accumulate(rod_->mass().begin(), rod_->mass().end(), 0.0)}});
    }

    Refinement refinement() const override {
        return {.substeps = {"objects." + settings_.name + ".substeps", rod_->substeps_taken()}};
    }

    formats::Table table() const override {
        formats::Table table;
        table.add_vectors("", node_count(), [&](std::size_t row) { return rod_->position()[row]; });
        table.add_vectors("v", node_count(), [&](std::size_t row) { return rod_->velocity()[row]; });
        std::vector<rods::Strain> strains(node_count());
        parallel_for(node_count(), 1024, [&](std::size_t row) { strains[row] = rod_->strain_at(row); });
        table.add("tension", node_count(), [&](std::size_t row) { return strains[row].tension; });
        table.add("curvature", node_count(), [&](std::size_t row) { return strains[row].curvature; });
        table.add("twist", node_count(), [&](std::size_t row) { return strains[row].twist; });
        return table;
    }

    formats::FrameMesh mesh() const override {
        return {.vertices = {rod_->position().begin(), rod_->position().end()},
                .vertices_in_strand = rod_->segments() + 1};
    }

    std::any view() const override {
        return RodState{rod_->position(), rod_->velocity(), rod_->mass(), rod_->segments() + std::size_t{1}};
    }

    std::vector<formats::Statistic> statistics() const override {
        const rods::Statistics now = rod_->statistics(gravity_);
        std::vector<formats::Statistic> row{{"kinetic_energy", now.kinetic_energy},
                                            {"potential_energy", now.potential_energy},
                                            {"elastic_energy", now.elastic_energy},
                                            {"momentum_x", now.momentum.x},
                                            {"momentum_y", now.momentum.y},
                                            {"momentum_z", now.momentum.z},
                                            {"length", now.length},
                                            {"max_tension", now.max_tension}};
        append_places(row, node_count(), [&](std::size_t id) { return rod_->position()[id]; });
        return row;
    }

    bool acts_after(double time) const override {
        return settings_.wind && settings_.wind->gusts > 0 && settings_.wind->velocity.at(time) != Vec3{};
    }

private:
    void start(FollowedSurfaces& surfaces) override {
        if (std::exchange(has_started_, true)) return;
        if (settings_.grow)
            under_key("objects." + settings_.name, [&] { grow_on(surfaces.mesh_of(*scalp_)); });
        for (int side = 0; side < 2; ++side) {
            const std::optional<Follow>& follow = rod_->end(side).follow;
            if (bodies_[side]) rod_->attach(side, *bodies_[side]);
            for (coupling::Deformable* other :
                 follow ? system_->deformables() : std::span<coupling::Deformable* const>()) {
                if (other->proxy().name == follow->object && !other->proxy().faces.empty())
                    rod_->attach(side, *other);
            }
        }
        following_.start(rod_->holds(), surfaces);
        following_.carry(surfaces);
        rod_->seat_ends();
    }

    void meet(const CouplingSystem::Met& met, const Setup& setup) override {
        rod_->bury_ends(met.solids);
        for (std::size_t index = 0; index < met.solids.size(); ++index) {
            if (const std::optional<std::uint32_t> node = rods::first_node_inside(*rod_, met.solids[index]))
                setup.notice(place_of(*rod_, *node) + " starts inside \"" + *met.owners[index] +
                             "\", and will be pushed out");
        }
        if (met.is_new && all_->rods.back() == &*rod_) report_tangles(all_->rods, setup);
    }

    void before(const Step& /*step*/, FollowedSurfaces& surfaces) override { following_.carry(surfaces); }

    void lay(std::vector<Vec3> nodes) {
        rods::check_bends(settings_, nodes);
        rod_->lay(std::move(nodes));
    }

    void grow_on(const formats::FrameMesh& mesh) {
        const rods::Growth& growth = *settings_.grow;
        std::span<const Triangle> triangles =
            mesh.faces ? mesh.faces->triangles : std::span<const Triangle>();
        if (scalp_->presentation().form == Form::posed) {
            const std::size_t copies = scalp_->table().row_count();
            if (growth.id >= copies)
                throw InvalidSetting("grow.id", "the object has no id " + std::to_string(growth.id));
            triangles = triangles.subspan(growth.id * (triangles.size() / copies), triangles.size() / copies);
        }
        lay(rods::grow_strands(settings_, {mesh.vertices, triangles, exact_scalp_ ? &*exact_scalp_ : nullptr},
                               random_));
    }

    std::size_t node_count() const { return rod_->position().size(); }

    rods::Settings settings_;

    std::optional<rods::Rod> rod_;
    CouplingSystem* system_ = nullptr;
    AllRods* all_ = nullptr;
    FollowingPins following_;
    std::array<std::optional<coupling::Carrier>, 2> bodies_;  ///< that the starts and the ends are tied to
    const Object* scalp_ = nullptr;
    std::optional<Collider> exact_scalp_;
    Random random_;
    Vec3 gravity_;
    bool has_started_ = false;
};

}  // namespace

std::unique_ptr<Object> make_rod() { return std::make_unique<RodObject>(); }

void write_keys(const Slot& slot, const rods::Settings& settings) {
    write_object<RodObject>(slot, "rod", settings);
}

}  // namespace sim::scene
