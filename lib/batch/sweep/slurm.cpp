#include "batch/sweep/slurm.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <thread>

#include "batch/shell.hpp"
#include "batch/stopwatch.hpp"
#include "batch/sweep/earlier_sweep.hpp"
#include "batch/sweep/slurm_commands.hpp"
#include "formats/errors.hpp"
#include "formats/text.hpp"

namespace sim::batch {
namespace {

bool is_final_state(const std::string& state) {
    constexpr std::string_view final_states[] = {"BOOT_FAIL",     "CANCELLED", "COMPLETED",
                                                 "DEADLINE",      "FAILED",    "NODE_FAIL",
                                                 "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
    return std::ranges::count(final_states, state) > 0;
}

}  // namespace

std::string format_ranges(const std::set<int>& numbers) {
    std::string text;
    for (const int number : numbers) {
        if (!numbers.contains(number - 1)) {
            text += (text.empty() ? "" : ",") + std::to_string(number);
        } else if (!numbers.contains(number + 1)) {
            text += '-' + std::to_string(number);
        }
    }
    return text;
}

std::string SlurmArray::script() const {
    // The script opens the log itself, because Slurm would expand a % in the name.
    const std::string shard =
        shell_line(command) + " --shard \"$SLURM_ARRAY_TASK_ID\"/" + std::to_string(shard_count);
    std::ostringstream text;
    text << "#!/bin/sh\n"
         << "#SBATCH --job-name=sim-sweep\n"
         << "#SBATCH --array=" << format_ranges(tasks) << '\n'
         << "#SBATCH --cpus-per-task=" << threads << '\n'
         << "#SBATCH --output=/dev/null\n"
         << "exec >>" << shell_word(absolute(log_folder).string()) << "/\"$SLURM_ARRAY_TASK_ID\".log 2>&1\n"
         << "echo \"" << slurm_log_title << "$SLURM_ARRAY_TASK_ID of job $SLURM_ARRAY_JOB_ID\"\n"
         << "cd " << shell_word(std::filesystem::current_path().string()) << " || exit\n"
         << "set -- " << shard << (resumes ? " --resume\n" : "\n");
    if (!resumes) {
        text << "if [ \"${SLURM_RESTART_COUNT:-0}\" -gt 0 ] && \"$@\" --resume --dry-run >/dev/null; then\n"
             << "    set -- \"$@\" --resume\n"
             << "fi\n";
    }
    text << "exec \"$@\"\n";
    return text.str();
}

SlurmJob::SlurmJob(const SlurmArray& array) : task_count_(array.tasks.size()) {
    std::vector<std::string> words{"sbatch", "--parsable", "--hold"};
    words.insert(words.end(), array.sbatch_arguments.begin(), array.sbatch_arguments.end());
    const ShellResult answer = call_slurm(words, "", array.script());
    // Among any warnings, a line is "ID" or "ID;CLUSTER".
    for (const std::string& line : formats::split_list(answer.output, '\n')) {
        const std::string id = line.substr(0, line.find(';'));
        if (id.empty() || id.find_first_not_of("0123456789") != id.npos) continue;
        id_ = id;
        cluster_ = line.substr(std::min(id.size() + 1, line.size()));
    }
    if (!answer.succeeded || id_.empty())
        throw InputError("--executor slurm: no job was submitted: " + answer.output);
}

SlurmJob::~SlurmJob() {
    if (!has_ended_) call_slurm_patiently({"scancel", id_}, cluster_);
}

std::string SlurmJob::title() const { return cluster_.empty() ? id_ : id_ + " on " + cluster_; }

void SlurmJob::release() {
    const ShellResult answer = call_slurm_patiently({"scontrol", "release", id_}, cluster_);
    if (!answer.succeeded)
        throw OutputError("Slurm job " + title() + " cannot be released: " + answer.output);
}

std::map<int, std::string> SlurmJob::wait(Monitor& monitor) {
    // Short jobs are noticed soon, and long ones do not burden a controller that many people share.
    constexpr double shortest_pause = 0.25, longest_pause = 15, pause_per_second_waited = 0.1;
    constexpr std::chrono::milliseconds nap(50);
    Stopwatch waited;
    bool is_stopping = false, is_cancelled = false, was_answered = true;
    while (true) {
        if (!is_stopping && monitor.wants_stop()) {
            is_stopping = true;
            waited.restart();
        }
        if (is_stopping && !is_cancelled) is_cancelled = call_slurm({"scancel", id_}, cluster_).succeeded;
        const std::optional<std::size_t> left = look();
        if (left == 0) break;
        if (left) monitor.progress(task_count_ - std::min(*left, task_count_), task_count_, "tasks");
        const bool is_answered = left || looks_without_the_job_ > 0;
        if (!is_answered && was_answered)
            monitor.notice("squeue does not answer; still waiting for job " + title());
        was_answered = is_answered;
        const double pause =
            std::clamp(pause_per_second_waited * waited.seconds(), shortest_pause, longest_pause);
        for (const Stopwatch paused; paused.seconds() < pause && is_stopping == monitor.wants_stop();) {
            std::this_thread::sleep_for(nap);
        }
    }
    has_ended_ = true;
    return states_;
}

std::optional<std::size_t> SlurmJob::look() {
    // Slurm forgets a job soon after its end, but a controller that is starting up denies jobs that live.
    constexpr int looks_until_forgotten = 4;
    const ShellResult queue = call_slurm(
        {"squeue", "--noheader", "--array", "--states=all", "--format=%K %T", "--jobs=" + id_}, cluster_);
    std::size_t seen = 0, left = 0;
    for (const std::string& line : formats::split_list(queue.succeeded ? queue.output : "", '\n')) {
        std::istringstream words(line);
        // Warnings and the name of the cluster have a colon in their first word.
        std::string index, state;
        if (!(words >> index >> state) || index.ends_with(':')) continue;
        ++seen;
        if (!is_final_state(state)) ++left;
        if (int task = 0; std::from_chars(index.data(), index.data() + index.size(), task).ec == std::errc())
            states_[task] = state;
    }
    const bool is_denied =
        queue.succeeded ? seen == 0 : queue.output.find("Invalid job id") != queue.output.npos;
    looks_without_the_job_ = is_denied ? looks_without_the_job_ + 1 : 0;
    return seen > 0 || looks_without_the_job_ >= looks_until_forgotten ? std::optional(left) : std::nullopt;
}

}  // namespace sim::batch
