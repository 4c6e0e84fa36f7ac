#include "batch/shell.hpp"

#include <sys/wait.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace sim::batch {

std::string shell_word(const std::string& text) {
    constexpr const char* harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./,:+";
    const bool is_flag = text.starts_with('-');  // which no shell takes for an assignment
    if (!text.empty() && text.find_first_not_of(harmless + std::string(is_flag ? "=" : "")) == text.npos) {
        return text;
    }
    std::string quoted = "'";
    for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + '\'';
}

std::string shell_line(const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
    return line;
}

ShellResult run_program(const std::vector<std::string>& words, const std::string& input) {
    const std::string line = shell_line({"printf", "%s", input}) + " | " + shell_line(words) + " 2>&1";
    std::FILE* stream = popen(line.c_str(), "r");
    if (stream == nullptr) return {false, std::generic_category().message(errno)};
    ShellResult result;
    char block[4096];
    while (const std::size_t size = std::fread(block, 1, sizeof block, stream))
        result.output.append(block, size);
    constexpr int status_of_a_missing_program = 127;
    const int status = pclose(stream);
    result.succeeded = status == 0;
    result.is_missing = WIFEXITED(status) && WEXITSTATUS(status) == status_of_a_missing_program;
    while (result.output.ends_with('\n')) result.output.pop_back();
    return result;
}

}  // namespace sim::batch
