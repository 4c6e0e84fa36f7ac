#include "program.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <utility>

#include "batch/shell.hpp"

namespace sim::test {

Program::Program() { formats::write_file(at("scene.json"), small_scene); }

Program::~Program() {
    if (started_ == 0) return;
    kill(started_, SIGKILL);
    waitpid(started_, nullptr, 0);
}

int Program::sim(const std::string& words, const std::string& prelude) {
    return finish(spawn(words, prelude, "foreground"), "foreground");
}

void Program::start(const std::string& words, const std::string& awaited_file) {
    constexpr int most_milliseconds = 60'000;
    started_ = spawn(words, "", "background");
    for (int waited = 0; waited < most_milliseconds && !exists(at(awaited_file)); ++waited) {
        if (waitpid(started_, nullptr, WNOHANG) == started_) {
            started_ = 0;
            FAIL("the program ended early: " << formats::read_file(at("background.err")));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    REQUIRE(exists(at(awaited_file)));
}

int Program::stop(int signal) {
    REQUIRE(started_ > 0);
    kill(started_, signal);
    return finish(std::exchange(started_, 0), "background");
}

pid_t Program::spawn(const std::string& words, const std::string& prelude, const std::string& log) const {
    const std::string line = "cd " + batch::shell_word(folder_.path()) + " || exit\n" + prelude + "\nexec " +
                             batch::shell_word(SIM_PROGRAM) + ' ' + words + " >" + log + ".out 2>" + log +
                             ".err";
    const pid_t process = fork();
    if (process == 0) {
        std::signal(SIGINT, SIG_DFL);  // tests that run in a shell's background inherit it ignored
        execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
        _exit(127);
    }
    REQUIRE(process > 0);
    return process;
}

int Program::finish(pid_t process, const std::string& log) {
    int status = 0;
    waitpid(process, &status, 0);
    out = formats::read_file(at(log + ".out"));
    err = formats::read_file(at(log + ".err"));
    UNSCOPED_INFO(err);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace sim::test
