// Commands for a POSIX shell, in which users' text stays text.
#pragma once

#include <string>
#include <vector>

namespace sim::batch {

/// Quoted, unless every letter of it is harmless.
std::string shell_word(const std::string& text);

/// The words, each quoted, between spaces.
std::string shell_line(const std::vector<std::string>& words);

struct ShellResult {
    bool succeeded = false;
    std::string output;       ///< stdout and stderr together
    bool is_missing = false;  ///< there is no such program
};

/// Runs a program, with `input` on its stdin, and waits for it.
ShellResult run_program(const std::vector<std::string>& words, const std::string& input = "");

}  // namespace sim::batch
