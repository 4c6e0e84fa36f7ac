// Slurm's commands as scripts that fail on cue; tests/slurm/run tries the real ones.
#include <csignal>

#include "formats/output_file.hpp"
#include "program.hpp"

namespace sim::test {
namespace {

/// Each command notes its call in `calls`, and then does what `on` last gave it. The job is 7, on the cluster
/// "far", and its two tasks run during the first squeue.
struct MockSlurm : Program {
    MockSlurm() {
        formats::make_folder(at("bin"));
        on("sbatch", "cat >job; echo 'sbatch: warning: 5 nodes'; echo '7;far'");
        on("scontrol", "echo 'MaxArraySize = 1001'");
        on("squeue", run_tasks + ended);
        on("scancel", "true");
    }

    /// `$n` counts the calls of this command.
    void on(const std::string& command, const std::string& body) {
        formats::write_file(at("bin/" + command), "#!/bin/sh\necho \"" + command +
                                                      " $*\" >>calls\nn=$(grep -c ^" + command + " calls)\n" +
                                                      body + '\n');
        permissions(at("bin/" + command), std::filesystem::perms::owner_all);
    }

    int sweep(const std::string& flags = "", const std::string& prelude = "") {
        return sim(words + " --out s --executor slurm " + flags, "PATH=$PWD/bin:$PATH; " + prelude);
    }

    void check_against_a_local_sweep() {
        REQUIRE(sim(words + " --out local") == 0);
        CHECK(differences(at("local"), at("s")) == no_files);
    }

    FolderContents make_earlier_sweep() {
        REQUIRE(sim("sweep scene.json --vary gravity.1=1..3 --frames 3 --out s") == 0);
        return contents_of(at("s"));
    }

    std::string calls() const { return formats::read_file(at("calls")); }

    const std::string words = "sweep scene.json --vary seed=1,2 --frames 2";
    const std::string run_tasks = "for task in 0 1; do SLURM_ARRAY_TASK_ID=$task sh job; done\n";
    const std::string ended = "printf 'CLUSTER: far\\n0 COMPLETED\\n1 COMPLETED\\n'";
};

}  // namespace

TEST_CASE_METHOD(MockSlurm, "every call about a job goes to the cluster that sbatch has named") {
    make_earlier_sweep();
    REQUIRE(sweep("--sbatch-arg=--clusters=near,far") == 0);
    for (const char* call : {"scontrol --clusters=near show config", "scontrol --clusters=far show config",
                             "scontrol --clusters=far release 7", "squeue --clusters=far "})
        CHECK_THAT(calls(), mentions(call));
    check_against_a_local_sweep();
}

TEST_CASE_METHOD(MockSlurm, "earlier runs outlast a job that is not released, or never starts") {
    const FolderContents before = make_earlier_sweep();
    SECTION("not released") {
        on("scontrol", "[ $n = 1 ] && echo 'MaxArraySize = 9'");
        CHECK(sweep() == 4);
        CHECK_THAT(calls(), mentions("scancel --clusters=far 7"));
    }
    SECTION("cancelled in the queue") {
        on("squeue", "printf '0 CANCELLED\\n1 CANCELLED\\n'");
        CHECK(sweep() == 1);
        CHECK_THAT(err, mentions("keeps its earlier sweep"));
    }
    CHECK(differences(before, contents_of(at("s"))) == no_files);
}

TEST_CASE_METHOD(MockSlurm, "a task that never starts leaves no other sweep's run in the way of a resume") {
    make_earlier_sweep();
    on("squeue", "SLURM_ARRAY_TASK_ID=1 sh job; printf '0 CANCELLED\\n1 COMPLETED\\n'");
    CHECK(sweep() == 1);
    CHECK_THAT(err, mentions("task 0 ended as CANCELLED without finishing run 0"));
    on("squeue", "SLURM_ARRAY_TASK_ID=0 sh job; echo '0 COMPLETED'");
    CHECK(sweep("--resume") == 0);
    check_against_a_local_sweep();
}

TEST_CASE_METHOD(MockSlurm, "a requeued task replaces another sweep's runs, and goes on with its own") {
    make_earlier_sweep();
    on("squeue", "export SLURM_RESTART_COUNT=1\n" + run_tasks + "ln s/runs/000000/checkpoint first\n" +
                     run_tasks + ended);
    REQUIRE(sweep() == 0);
    CHECK(equivalent(at("first"), at("s/runs/000000/checkpoint")));
    check_against_a_local_sweep();
}

TEST_CASE_METHOD(MockSlurm, "one failed call of the controller ends nothing") {
    const std::string failure = GENERATE("echo 'slurm_load_jobs error: Invalid job id specified'; exit 1",
                                         "echo 'Socket timed out on send/recv operation'; exit 1", "exit 0");
    on("scontrol", "[ $n = 2 -o $n = 4 ] && echo 'MaxArraySize = 9'");
    on("squeue", "if [ $n = 1 ]; then " + failure + "; fi\n" + run_tasks + ended);
    REQUIRE(sweep() == 0);
    check_against_a_local_sweep();
}

TEST_CASE_METHOD(MockSlurm, "a job that Slurm has forgotten is over") {
    on("squeue", "if [ $n = 1 ]; then " + run_tasks + "fi; echo 'Invalid job id specified'; exit 1");
    REQUIRE(sweep() == 0);
    check_against_a_local_sweep();
}

TEST_CASE_METHOD(MockSlurm, "a stop cancels the job, though scancel fails at first") {
    on("scancel", "[ $n = 2 ] && touch cancelled");
    on("squeue",
       "if [ $n = 1 ]; then kill $SWEEP; fi; [ -e cancelled ] && echo '0 CANCELLED' || echo '0 PENDING'");
    CHECK(sweep("", "export SWEEP=$$") == 128 + SIGTERM);
    CHECK(exists(at("cancelled")));
}

TEST_CASE_METHOD(MockSlurm, "the user's variables reach sbatch only where they describe the job") {
    on("sbatch", "cat >job; env | grep ^SBATCH_ >seen; echo 7");
    on("squeue", "env | grep -e ^SQUEUE_ -e ^SCANCEL_ -e ^SLURM_CLUSTERS >>seen\n" + run_tasks + ended);
    REQUIRE(sweep("",
                  "export SBATCH_ACCOUNT=lab SBATCH_WAIT=1 SBATCH_ARRAY_INX=3 SQUEUE_USERS=x SCANCEL_STATE=R "
                  "SLURM_CLUSTERS=all") == 0);
    CHECK(formats::read_file(at("seen")) == "SBATCH_ACCOUNT=lab\n");
    CHECK(calls().find("--clusters") == std::string::npos);
}

TEST_CASE_METHOD(MockSlurm, "no task logs into a user's file") {
    formats::make_folder(at("s/slurm-logs"));
    formats::write_file(at("s/slurm-logs/1.log"), "mine");
    CHECK(sweep() == 2);
    CHECK(contents_of(at("s")) == FolderContents{{"slurm-logs/", ""}, {"slurm-logs/1.log", "mine"}});
}

}  // namespace sim::test
