// The built program, driven from outside in a temporary folder that holds scene.json.
#pragma once

#include <sys/types.h>

#include <string>

#include "support/catch.hpp"
#include "support/folders.hpp"
#include "support/temporary_folder.hpp"

namespace sim::test {

class Program {
public:
    Program();
    ~Program();

    std::filesystem::path at(const std::string& name) const { return folder_.path() / name; }

    /// `words` and `prelude` are read by a shell. Returns the exit status, and fills `out` and `err`.
    int sim(const std::string& words, const std::string& prelude = "");

    /// Returns once the program has written the file.
    void start(const std::string& words, const std::string& awaited_file);
    /// Signals the program that was started, and returns its exit status as a shell would.
    int stop(int signal);
    pid_t started() const { return started_; }

    std::string out, err;

private:
    pid_t spawn(const std::string& words, const std::string& prelude, const std::string& log) const;
    int finish(pid_t process, const std::string& log);

    TemporaryFolder folder_;
    pid_t started_ = 0;
};

}  // namespace sim::test
