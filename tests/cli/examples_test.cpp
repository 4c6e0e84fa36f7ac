// Every scene in scenes/ is a regression test and a resume test. `sim test scenes --bless` writes the
// baselines.
#include "batch/folder/examples.hpp"

#include "batch/runs.hpp"
#include "formats/run/run_folder.hpp"
#include "kernels/parallel/vector_path.hpp"
#include "program.hpp"

namespace sim::test {

TEST_CASE_METHOD(Program, "each example matches its baseline, on any threads and vectors, resumed or not",
                 "[slow][examples]") {
    const std::filesystem::path suite = std::filesystem::path(SIM_SOURCE_DIR) / "scenes";
    const int status = sim("test '" + suite.string() + "' --threads 1 --out runs --quiet");
    {
        INFO(out << "If this is as it should be, run: sim test scenes --bless");
        CHECK(status == 0);
        CHECK(err.empty());
    }
    for (const batch::Example& example : batch::examples()) {
        INFO(example.name);
        // `sim test` trusts the digest of its own version only.
        const formats::Manifest pinned =
            formats::RunFolder(suite / "baselines" / example.name).read_manifest();
        // The example as `sim init` writes it, so a missing asset shows too.
        Runs runs;
        runs.scene = {.file = batch::write_example(example.name, runs.at("example")).front(),
                      .every = "last",
                      .formats = "obj,csv"};
        runs.options.threads = 2;
        runs.monitor.stop_at = 2 * pinned.frames / 3;
        use_vector_path(VectorPath::baseline);
        runs.run("resumed", pinned.frames);
        use_vector_path(widest_vector_path());
        runs.options.threads = 5;
        const batch::RunSummary resumed = runs.resume("resumed", pinned.frames);
        CHECK(resumed.first_frame > 0);
        CHECK(resumed.manifest.digest == pinned.digest);
        CHECK(differences(at("runs") / example.name, runs.at("resumed")) == no_files);
    }
}

}  // namespace sim::test
