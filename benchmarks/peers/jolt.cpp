// Jolt at its default settings, with nothing damped or asleep: jolt pyramid|pile|cloth_hang THREADS
#include <Jolt/Jolt.h>
// The other headers need that one first.
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/RegisterTypes.h>

#include <cstdlib>
#include <map>
#include <stdexcept>

#include "work.hpp"

namespace {

using namespace JPH;
using peers::Solid;

enum Layer : ObjectLayer { fixed, moving };

/// Gives fixed and moving bodies a tree each.
struct Trees : BroadPhaseLayerInterface {
    uint GetNumBroadPhaseLayers() const override { return 2; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override { return BroadPhaseLayer(layer); }
};

class Engine {
public:
    explicit Engine(int threads) : jobs_(cMaxPhysicsJobs, cMaxPhysicsBarriers, threads - 1) {
        system_.Init(8192, 0, 65536, 32768, trees_, every_tree_, every_layer_);
        system_.SetGravity({0, -peers::gravity, 0});
    }

    BodyInterface& bodies() { return system_.GetBodyInterface(); }

    template <class Height>
    void time_frames(int frames, const Height& mean_height) {
        system_.OptimizeBroadPhase();
        const auto step = [&] {
            if (system_.Update(peers::step_duration, 1, &memory_, &jobs_) != EPhysicsUpdateError::None)
                throw std::runtime_error("Jolt has no room for all the contacts");
        };
        peers::time_frames(frames, step, mean_height);
    }

private:
    Trees trees_;
    ObjectVsBroadPhaseLayerFilter every_tree_;
    ObjectLayerPairFilter every_layer_;
    TempAllocatorImpl memory_{100'000'000};
    JobSystemThreadPool jobs_;
    PhysicsSystem system_;
};

Vec3 vector_of(const peers::Point& point) { return {point[0], point[1], point[2]}; }

BodyID add_body(Engine& engine, const Shape* shape, const peers::Point& center, Layer layer) {
    BodyCreationSettings body(shape, vector_of(center), Quat::sIdentity(),
                              layer == fixed ? EMotionType::Static : EMotionType::Dynamic, layer);
    body.mFriction = peers::friction;
    body.mAllowSleeping = false;
    body.mLinearDamping = 0;
    body.mAngularDamping = 0;
    return engine.bodies().CreateAndAddBody(body, EActivation::Activate);
}

/// Jolt's shapes have our density by default.
void time_solids(Engine& engine, const std::vector<Solid>& solids) {
    std::map<std::pair<Solid::Kind, peers::Point>, ShapeRefC> shapes;
    std::vector<BodyID> movers;
    for (const auto& [kind, center, half_size] : solids) {
        ShapeRefC& shape = shapes[{kind, half_size}];
        if (shape == nullptr && kind == Solid::ball) shape = new SphereShape(half_size[0]);
        if (shape == nullptr) shape = new BoxShape(vector_of(half_size));
        const BodyID id = add_body(engine, shape, center, kind == Solid::wall ? fixed : moving);
        if (kind != Solid::wall) movers.push_back(id);
    }
    add_body(engine, new PlaneShape(Plane({0, 1, 0}, 0)), {}, fixed);
    engine.time_frames(peers::rigid_frames, [&] {
        double sum = 0;
        for (const BodyID id : movers) sum += engine.bodies().GetPosition(id).GetY();
        return sum / movers.size();
    });
}

/// Lists the edges in six colours: the even and the odd ones along rows, columns and diagonals.
void add_colored_edges(SoftBodySharedSettings& sheet) {
    constexpr int side = peers::cloth_side;
    sheet.mEdgeConstraints.clear();
    for (const auto& [across, down] : {std::pair{1, 0}, {0, 1}, {1, 1}}) {
        for (const int parity : {0, 1}) {
            for (int vertex = 0; vertex < side * side; ++vertex) {
                const int row = vertex / side, column = vertex % side;
                if (row + down < side && column + across < side && (down == 0 ? column : row) % 2 == parity)
                    sheet.mEdgeConstraints.emplace_back(vertex, vertex + down * side + across);
            }
        }
    }
    sheet.CalculateEdgeLengths();
}

/// The order that Optimize gives the edges lets this sheet gain energy without bound, so they are coloured
/// again afterwards. That undoes the groups by which Jolt shares them among threads.
void time_cloth(Engine& engine) {
    constexpr int side = peers::cloth_side;
    const Ref<SoftBodySharedSettings> sheet = new SoftBodySharedSettings;
    for (int vertex = 0; vertex < side * side; ++vertex) {
        const int row = vertex / side, column = vertex % side;
        const auto along = [](int index) { return peers::in_row(index, side, 1.0F / (side - 1)); };
        const bool is_pinned = vertex == 0 || vertex == side - 1;
        sheet->mVertices.emplace_back(Float3(along(column), 1, along(row)), Float3(0, 0, 0),
                                      is_pinned ? 0 : side * side / peers::cloth_mass);
        if (row == 0 || column == 0) continue;
        sheet->mFaces.emplace_back(vertex, vertex - side - 1, vertex - 1);
        sheet->mFaces.emplace_back(vertex, vertex - side, vertex - side - 1);
    }
    add_colored_edges(*sheet);
    sheet->Optimize();
    add_colored_edges(*sheet);

    SoftBodyCreationSettings settings(sheet, Vec3::sZero(), Quat::sIdentity(), moving);
    settings.mAllowSleeping = false;
    settings.mLinearDamping = 0;
    settings.mNumIterations = peers::cloth_substeps;
    const Body& body = *engine.bodies().CreateSoftBody(settings);
    engine.bodies().AddBody(body.GetID(), EActivation::Activate);
    engine.time_frames(peers::cloth_frames, [&] {
        double sum = 0;
        for (const auto& vertex :
             static_cast<const SoftBodyMotionProperties*>(body.GetMotionProperties())->GetVertices())
            sum += (body.GetCenterOfMassTransform() * vertex.mPosition).GetY();
        return sum / (side * side);
    });
}

}  // namespace

int main(int count, char** words) {
    const std::string_view benchmark = count == 3 ? words[1] : "";
    const int threads = count == 3 ? std::atoi(words[2]) : 0;
    const std::vector<Solid> solids = peers::solids_of(benchmark);
    if (threads < 1 || (solids.empty() && benchmark != "cloth_hang")) {
        std::fputs("usage: jolt pyramid|pile|cloth_hang THREADS\n", stderr);
        return 2;
    }
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
    Engine engine(solids.empty() ? 1 : threads);
    solids.empty() ? time_cloth(engine) : time_solids(engine, solids);
}
