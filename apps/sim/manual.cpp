#include "manual.hpp"

namespace sim::app {
namespace {

/// Text that roff prints as it is, so that a command can be copied from the page.
std::string roff_text(const std::string& text) {
    std::string escaped = "\\&";
    for (const char letter : text) {
        switch (letter) {
            case '\\': escaped += "\\e"; break;
            case '-': escaped += "\\-"; break;
            case '\'': escaped += "\\(aq"; break;
            case '`': escaped += "\\(ga"; break;
            case '\n': escaped += "\n\\&"; break;
            default: escaped += letter;
        }
    }
    return escaped + '\n';
}

std::string roff_details(const CommandHelp& command) {
    std::string page;
    for (const auto& [names, value, help] : command.flags) {
        std::string title = names;
        if (!value.empty()) (title += ' ') += value;
        page += ".TP\n.B " + roff_text(title);
        page += roff_text(help);
    }
    return page + ".PP\n.nf\n" + roff_text(command.footer) + ".fi\n";
}

}  // namespace

std::string man_page(const CommandHelp& program, const std::vector<CommandHelp>& commands) {
    std::string page =
        ".TH SIM 1 \"\" sim\n.SH NAME\nsim \\- a headless batch simulator\n.SH SYNOPSIS\n.nf\n";
    for (const CommandHelp& command : commands) {
        std::string usage = "sim " + command.name;
        for (const std::string& positional : command.positionals) usage += ' ' + positional;
        page += roff_text(usage + " [FLAG...]");
    }
    page +=
        ".fi\n.SH DESCRIPTION\n" + roff_text(program.description) + roff_details(program) + ".SH COMMANDS\n";
    for (const CommandHelp& command : commands) {
        page += ".SS " + command.name + '\n';
        page += roff_text(command.description) + roff_details(command);
    }
    return page + R"(.SH ENVIRONMENT
.TP
.B SIM_SIMD
Set to \fBbaseline\fR, forces the narrowest vector instructions. Results stay the same.
.SH SEE ALSO
The manual is in share/doc/sim, and the examples are in share/sim, under the prefix of the installation.
)";
}

}  // namespace sim::app
