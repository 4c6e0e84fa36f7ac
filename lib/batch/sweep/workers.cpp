#include "batch/sweep/workers.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <list>
#include <optional>
#include <sstream>
#include <system_error>
#include <vector>

#include "batch/run/memory.hpp"
#include "formats/core/errors.hpp"

namespace sim::batch {
namespace {

using Work = FunctionRef<std::string(int)>;

/// Both are false once the other end is gone.
bool send_bytes(int socket, const void* bytes, std::size_t size) {
    for (std::size_t sent = 0; sent < size;) {
        const ssize_t count =
            ::send(socket, static_cast<const char*>(bytes) + sent, size - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) sent += count;
    }
    return true;
}

bool receive_bytes(int socket, void* bytes, std::size_t size) {
    for (std::size_t received = 0; received < size;) {
        const ssize_t count = ::recv(socket, static_cast<char*>(bytes) + received, size - received, 0);
        if (count == 0 || (count < 0 && errno != EINTR)) return false;
        if (count > 0) received += count;
    }
    return true;
}

struct ReplyHeader {
    std::size_t text_size;
    std::size_t is_last;  ///< the worker was told to stop, and would cut every further task short
};

/// An exception must not unwind into the copy of the parent's stack; it ends the worker as a crash.
[[noreturn]] void serve(int socket, Work work) noexcept {  // NOLINT(bugprone-exception-escape)
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // a killed sweep leaves no writer behind
#endif
    for (int task = 0; receive_bytes(socket, &task, sizeof task);) {
        const std::string text = work(task);
        const ReplyHeader header{text.size(), stop_signal() != 0};
        // In one piece, so that the sweep is woken once.
        const std::string reply = std::string(reinterpret_cast<const char*>(&header), sizeof header) + text;
        if (!send_bytes(socket, reply.data(), reply.size())) break;
    }
    std::_Exit(0);
}

std::string manner_of_death(int status) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == MemoryWatch::exit_status) return "out of memory";
    if (!WIFSIGNALED(status)) return "exit status " + std::to_string(WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGKILL) return "killed, as the system does when memory runs out";
    return strsignal(WTERMSIG(status));
}

class Worker {
public:
    Worker(Work work, const std::list<Worker>& others) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) throw failure_to_start();
        process_ = fork();
        if (process_ == 0) {
            for (const Worker& other : others) ::close(other.socket_);
            ::close(ends[0]);
            serve(ends[1], work);
        }
        if (process_ < 0) throw failure_to_start();
        ::close(ends[1]);
        socket_ = ends[0];
    }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker() {
        if (task_) ask_to_stop();
        if (socket_ >= 0) dismiss();
    }

    int socket() const { return socket_; }
    bool can_go_on() const { return can_go_on_; }
    void ask_to_stop() const { kill(process_, SIGTERM); }

    /// If the worker is dead, `result` says so.
    void give(int task) {
        assert(!task_);
        task_ = task;
        send_bytes(socket_, &task, sizeof task);
    }

    TaskResult result() {
        TaskResult result{task_.value_or(0)};
        task_.reset();
        ReplyHeader header{};
        result.crashed = !receive_bytes(socket_, &header, sizeof header);
        result.text.resize(result.crashed ? 0 : header.text_size);
        result.crashed = result.crashed || !receive_bytes(socket_, result.text.data(), result.text.size());
        can_go_on_ = !result.crashed && header.is_last == 0;
        if (result.crashed) result.text = manner_of_death(dismiss());
        return result;
    }

private:
    static std::system_error failure_to_start() {
        return {errno, std::generic_category(), "cannot start a process for a run"};
    }

    /// Returns how the process ended.
    int dismiss() {
        ::close(socket_);
        socket_ = -1;
        int status = 0;
        waitpid(process_, &status, 0);
        return status;
    }

    pid_t process_ = -1;
    int socket_ = -1;
    std::optional<int> task_;
    bool can_go_on_ = true;
};

}  // namespace

void run_in_workers(std::span<const int> tasks, int workers, Work work,
                    FunctionRef<bool(const TaskResult&)> on_result, Monitor& monitor) {
    constexpr int milliseconds_between_looks_for_a_stop = 100;
    std::list<Worker> busy;
    std::size_t next = 0;
    bool is_stopping = false;
    const auto has_more = [&] { return next < tasks.size() && !monitor.wants_stop(); };
    while (has_more() || !busy.empty()) {
        while (has_more() && std::ssize(busy) < workers) busy.emplace_back(work, busy).give(tasks[next++]);
        if (!is_stopping && monitor.wants_stop()) {
            is_stopping = true;
            for (const Worker& worker : busy) worker.ask_to_stop();
        }
        std::vector<pollfd> sockets;
        for (const Worker& worker : busy) sockets.push_back({worker.socket(), POLLIN, 0});
        if (poll(sockets.data(), sockets.size(), milliseconds_between_looks_for_a_stop) <= 0) continue;
        auto worker = busy.begin();
        for (const pollfd& socket : sockets) {
            const auto current = worker++;
            if (socket.revents == 0) continue;
            const TaskResult result = current->result();
            if (current->can_go_on() && has_more()) {
                current->give(tasks[next++]);
            } else {
                busy.erase(current);
            }
            if (!on_result(result)) next = tasks.size();
        }
    }
}

// The figures come as bytes, and the other fields parted by zeros. JSON would not do: a message may name a
// path that is not UTF-8.

std::string report_on(FunctionRef<void(RunReport&)> work) {
    RunReport report;
    try {
        work(report);
    } catch (const std::exception& error) {
        const bool is_a_mistake = dynamic_cast<const InputError*>(&error) != nullptr &&
                                  dynamic_cast<const OutOfMemory*>(&error) == nullptr;
        report.verdict = is_a_mistake ? RunReport::Verdict::bad_input : RunReport::Verdict::failed;
        report.cause =
            dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
    }
    std::string text(reinterpret_cast<const char*>(&report.figures), sizeof report.figures);
    text += std::to_string(static_cast<int>(report.verdict));
    for (const std::string& field : {report.cause, std::to_string(report.notices.size())})
        (text += '\0') += field;
    for (const std::string& notice : report.notices) (text += '\0') += notice;
    for (const std::string& input : report.inputs) (text += '\0') += input;
    return text;
}

RunReport read_report(const TaskResult& result) {
    if (result.crashed) return {RunReport::Verdict::crashed, "its process crashed: " + result.text};
    RunReport::Figures figures;
    result.text.copy(reinterpret_cast<char*>(&figures), sizeof figures);
    std::vector<std::string> fields;
    std::istringstream text(result.text.substr(sizeof figures) + '\0');
    for (std::string field; std::getline(text, field, '\0');) fields.push_back(field);
    const auto notices = fields.begin() + 3, inputs = notices + std::stoi(fields.at(2));
    return {.verdict = static_cast<RunReport::Verdict>(std::stoi(fields.at(0))),
            .cause = fields.at(1),
            .figures = figures,
            .notices = {notices, inputs},
            .inputs = {inputs, fields.end()}};
}

}  // namespace sim::batch
