// Work that really runs on several threads. The preset `threads` runs it under ThreadSanitizer.
#include <atomic>

#include "batch/folder/write_queue.hpp"
#include "batch/runs.hpp"
#include "formats/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/parallel/pretended_threads.hpp"
#include "scene/files/assets.hpp"
#include "scene/world.hpp"

namespace sim::test {
namespace {

struct ThreadedScene {
    std::string name;  ///< of its file in the checkout
    int frames;
    std::vector<std::string> assignments;

    std::string digest() const {
        scene::Assets assets;
        scene::World world(batch::SceneFlags{SIM_SOURCE_DIR "/" + name + ".json", assignments}.source(),
                           assets);
        while (world.frame() < frames) {
            world.advance();
            for (const scene::NamedObject& object : world.objects()) world.statistics(object);
        }
        return world.digest();
    }
};

/// Each is as small as it can be while its solver's loops have several blocks, and lasts until things touch.
const ThreadedScene threaded_scenes[] = {
    {"benchmarks/pyramid", 3},
    {"benchmarks/pile", 25},
    {"scenes/bunny_heap", 14},
    {"scenes/wrecking_ball", 5},
    {"benchmarks/cloth_hang", 2},
    {"benchmarks/cloth_fold", 6, {"objects.sheet.shape.resolution=[48,48]"}},
    {"benchmarks/cloth_implicit", 1, {"objects.sheet.shape.resolution=[50,50]"}},
    {"benchmarks/cloth_implicit",
     1,
     {"objects.sheet.shape.resolution=[24,24]", "objects.sheet.pins.0.vertices=[0]",
      "objects.sheet.solver={type: implicit, linear_solver: cg}"}},
    {"scenes/cloth_bunny", 20},
    {"scenes/cloth_hammock", 30},
    {"scenes/cape", 3, {"time.preroll_frames=0"}},
    {"benchmarks/soft_bunny_drop",
     1,
     {"time.fps=2000", "objects.bunny.element_size=0.02", "objects.bunny.position=[0,-0.033,0]"}},
    {"benchmarks/soft_beam",
     1,
     {"time.fps=2000", "objects.beam.element_size=0.033", "objects.beam.stepping=implicit"}},
    {"tests/fuzz/seeds/hair", 3, {"objects.a.grow.count=1200", "objects.a.radius=5e-4"}},
    {"scenes/bunny_pool",
     1,
     {"objects.cork.position=[-0.2,0.15,0]", "objects.pool.viscosity=5",
      "objects.pool.surface_tension=0.07"}},
    {"scenes/dam_break", 1, {"objects.water.solver=sph", "time.fps=500"}},
    {"benchmarks/boids", 2, {"objects.birds.spawn.count=10000"}},
    {"scenes/predator", 3, {"objects.birds.spawn.count=4000"}},
    {"benchmarks/crowd", 2},
    {"benchmarks/crowd", 1, {"objects.people.solver=rvo"}},
    {"benchmarks/building_social_force",
     1,
     {"time.fps=10", "time.steps_per_frame=1", "objects.people.groups.all.spawn.count=3000"}},
    {"benchmarks/tower", 3, {"time.fps=10"}},
    {"scenes/crossing", 3},
    {"benchmarks/particles", 30, {"objects.spray.rate=100000", "objects.spray.velocity=[0,-3,0]"}},
    {"benchmarks/deform_ffd", 1, {"objects.mesh.subdivisions=1"}},
    {"benchmarks/deform_laplacian", 1, {"objects.mesh.subdivisions=1"}},
    {"benchmarks/deform_skin_dual", 1, {"objects.mesh.subdivisions=1"}},
    {"scenes/cat_to_owl", 2},
    {"benchmarks/volume_morph", 1, {"objects.solid.method.resolution=32"}},
};

}  // namespace

TEST_CASE("each solver gives on two threads what it gives with its blocks taken backward", "[slow]") {
    for (const ThreadedScene& scene : threaded_scenes) {
        DYNAMIC_SECTION(&scene - threaded_scenes << " " << scene.name) {
            int shared_loops = 0;
            const auto backward = [&](std::size_t blocks, FunctionRef<void(std::size_t)> block) {
                ++shared_loops;
                while (blocks > 0) block(--blocks);
            };
            std::string wanted;
            with_pretended_threads({2, backward}, [&] { wanted = scene.digest(); });
            CHECK(shared_loops >= scene.frames);

            // Left to itself the program shares only long loops, but nested ones too. Threads that stand by
            // share every outer loop.
            with_threads(2, [&] { CHECK(scene.digest() == wanted); });
            with_threads(2, [&] { with_threads_standing_by([&] { CHECK(scene.digest() == wanted); }); });
        }
    }
}

TEST_CASE_METHOD(Runs, "frames that helpers write beside the steps are those that one thread writes") {
    scene.assignments = {"objects.sheet.shape.resolution=[40,40]"};
    scene.formats = "obj,csv,npy";
    run("one", 8);
    options.threads = 3;
    run("three", 8);
    CHECK(differences(at("one"), at("three")) == no_files);
}

TEST_CASE("the write queue does every job, holds few at a time, and passes on a failure") {
    const int helpers = GENERATE(0, 3);
    std::atomic<int> done = 0;
    int most_behind = 0;
    batch::WriteQueue queue(helpers);
    for (int submitted = 1; submitted <= 500; ++submitted) {
        queue.submit(1, [&] { ++done; });
        most_behind = std::max(most_behind, submitted - done);
    }
    queue.finish_all();
    CHECK(done == 500);
    CHECK(most_behind <= 10 * helpers);
    const auto fail = [&] {
        queue.submit(1, [] { throw OutputError("full"); });
        queue.finish_all();
    };
    CHECK_THROWS_AS(fail(), OutputError);
}

}  // namespace sim::test
