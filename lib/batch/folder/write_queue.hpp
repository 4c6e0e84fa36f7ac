// Writing that overlaps stepping, with a bound on what waits.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sim::batch {

/// Runs jobs, in any order, on helper threads that start once there has been enough work to pay for them.
/// When too much waits, the thread that submits does jobs itself, so with no helpers each job runs at once.
class WriteQueue {
public:
    /// Enough that a helper has work while the submitter steps or does a job of its own.
    static constexpr std::size_t waiting_jobs_per_helper = 6;
    static constexpr std::size_t most_held_bytes = 256 << 20;

    explicit WriteQueue(int helpers) : most_helpers_(helpers) {}
    /// Waits for the jobs that have begun and drops the others.
    ~WriteQueue();

    /// `bytes` is the memory that the job holds. Both rethrow what the first failed job threw.
    void submit(std::size_t bytes, std::function<void()> work);
    void finish_all();

private:
    struct Job {
        std::size_t bytes;
        std::function<void()> work;
    };

    void help();
    void do_next_job(std::unique_lock<std::mutex>& lock);

    std::size_t most_helpers_;
    std::size_t effort_ = 0;  ///< of all jobs so far, in bytes
    std::vector<std::thread> helpers_;
    std::mutex mutex_;
    std::condition_variable job_added_, job_done_;
    std::deque<Job> waiting_;
    std::size_t running_ = 0;
    std::size_t held_bytes_ = 0;  ///< by the jobs that wait or run
    std::exception_ptr failure_;
    bool closed_ = false;
};

}  // namespace sim::batch
