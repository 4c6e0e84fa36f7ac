#include "batch/folder/write_queue.hpp"

#include <cassert>

namespace sim::batch {

WriteQueue::~WriteQueue() {
    {
        const std::lock_guard lock(mutex_);
        closed_ = true;
    }
    job_added_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
}

void WriteQueue::submit(std::size_t bytes, std::function<void()> work) {
    constexpr std::size_t effort_of_a_file = 8 << 10, effort_worth_helpers = 256 << 10;
    std::unique_lock lock(mutex_);
    effort_ += bytes + effort_of_a_file;
    const std::size_t helpers = effort_ > effort_worth_helpers ? most_helpers_ : 0;
    waiting_.push_back({bytes, std::move(work)});
    held_bytes_ += bytes;
    if (helpers_.size() < std::min(helpers, waiting_.size() + running_)) {
        helpers_.emplace_back([this] { help(); });
    }
    job_added_.notify_one();
    while (!failure_ && !waiting_.empty() &&
           (waiting_.size() > waiting_jobs_per_helper * helpers || held_bytes_ > most_held_bytes)) {
        do_next_job(lock);
    }
    if (failure_) std::rethrow_exception(failure_);
}

void WriteQueue::finish_all() {
    std::unique_lock lock(mutex_);
    while (!failure_ && !waiting_.empty()) do_next_job(lock);
    job_done_.wait(lock, [this] { return running_ == 0; });
    if (failure_) std::rethrow_exception(failure_);
}

void WriteQueue::help() {
    std::unique_lock lock(mutex_);
    while (true) {
        job_added_.wait(lock, [this] { return closed_ || !waiting_.empty(); });
        if (closed_ || failure_) return;
        do_next_job(lock);
    }
}

void WriteQueue::do_next_job(std::unique_lock<std::mutex>& lock) {
    assert(lock.owns_lock() && !waiting_.empty());
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    ++running_;
    lock.unlock();
    std::exception_ptr failure;
    try {
        job.work();
    } catch (...) {
        failure = std::current_exception();
    }
    job.work = nullptr;
    lock.lock();
    if (!failure_) failure_ = failure;
    --running_;
    held_bytes_ -= job.bytes;
    job_done_.notify_all();
}

}  // namespace sim::batch
