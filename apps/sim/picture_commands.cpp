#include "picture_commands.hpp"

#include <algorithm>

#include "export/export.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::app {
namespace {

using FlagNumbers = const std::vector<double>&;

/// What a flag's value must be: `count` numbers from `least` to `most`, parted by `separator`.
struct NumberRule {
    double least, most;
    bool whole = false;
    std::size_t count = 1;
    char separator = ',';

    std::vector<double> read(const std::string& flag, const std::string& text) const {
        std::vector<double> numbers;
        bool sound = true;
        for (const std::string& part : formats::split_list(text, separator)) {
            const double number = formats::parse_number(part, false).value_or(infinity);
            sound = sound && number >= least && number <= most && (!whole || number == floor(number));
            numbers.push_back(number);
        }
        if (sound && numbers.size() == count) return numbers;
        const std::size_t space = flag.find(' ');
        throw InputError(flag.substr(0, space + 1) + text + ": expected " + flag.substr(space + 1) +
                         ", with " + (whole ? "whole " : "") + "numbers from " + formats::number_text(least) +
                         " to " + formats::number_text(most));
    }
};

constexpr NumberRule frame_rule{0, 2e9, true};

ValueFlag numbers_flag(const std::string& name, const std::string& help, const NumberRule& rule,
                       const std::function<void(FlagNumbers)>& take) {
    return {name, help, [=](const std::string& text) { take(rule.read(name, text)); }};
}

template <class Target>
ValueFlag number_flag(const std::string& name, const std::string& help, const NumberRule& rule,
                      Target& target) {
    return numbers_flag(name, help, rule, [&target](FlagNumbers numbers) { target = numbers[0]; });
}

/// The words are in the order of the enum's values.
template <class Enum>
ValueFlag word_flag(const std::string& name, const std::string& help, const std::vector<std::string>& words,
                    std::optional<Enum>& target) {
    return {name, help + formats::listed(words), [=, &target](const std::string& text) {
                const auto word = std::ranges::find(words, text);
                if (word == words.end())
                    throw InputError(name.substr(0, name.find(' ') + 1) + text + ": expected one of " +
                                     formats::listed(words));
                target = static_cast<Enum>(word - words.begin());
            }};
}

/// Runs `write(notify)` on the session's threads, and reports the file.
int write_and_report(const std::filesystem::path& out, Session& session,
                     FunctionRef<void(recording::Notify)> write) {
    const batch::Stopwatch stopwatch;
    with_threads(session.thread_count(),
                 [&] { write([&](const std::string& notice) { session.terminal.notice(notice); }); });
    session.terminal.say("wrote " + out.string() + " in " + format_duration(stopwatch.seconds()));
    return exit_status::done;
}

}  // namespace

std::vector<ValueFlag> render_flags(render::RenderOptions& options) {
    const auto take_frame = [&](const std::string& text) {
        options.at =
            text == "last" ? render::RenderOptions::last_frame : int(frame_rule.read("--at N|last", text)[0]);
    };
    const auto take_range = [&](FlagNumbers ends) {
        if (ends[0] >= ends[1]) throw InputError("--color-range: LOW must be below HIGH");
        options.color_range = {ends[0], ends[1]};
    };
    return {
        {"--at N|last", "Draw this one frame instead of a sheet", take_frame},
        number_flag("--from N", "Leave out the frames before N, also when framing", frame_rule, options.from),
        number_flag("--to N", "Leave out the frames after N", frame_rule, options.to),
        number_flag("--panels N", "The number of pictures on a sheet (default: 6 frames, or 36 runs)",
                    {1, 400, true}, options.panels),
        numbers_flag("--size WIDTHxHEIGHT", "The size of the picture, or of each panel, in pixels",
                     {16, 8192, true, 2, 'x'},
                     [&](FlagNumbers size) {
                         options.size = {int(size[0]), int(size[1])};
                     }),
        number_flag("--azimuth DEGREES", "Look from this azimuth: 0 is +z, 90 is +x", {-360, 360},
                    options.azimuth),
        number_flag("--elevation DEGREES", "Look from this far above the horizon", {-90, 90},
                    options.elevation),
        number_flag("--fov DEGREES", "The vertical field of view; 0 for parallel rays", {0, 120},
                    options.field_of_view),
        numbers_flag("--look-at X,Y,Z", "Put this point in the middle", {-1e12, 1e12, false, 3},
                     [&](FlagNumbers point) {
                         options.look_at = {point[0], point[1], point[2]};
                     }),
        number_flag("--zoom FACTOR", "Magnify the view", {0.01, 1000}, options.zoom),
        {"--color COLUMN", "Colour by a column of the frames, or id or speed",
         [&](const std::string& name) { options.color = name; }},
        numbers_flag("--color-range LOW:HIGH", "The ends of the colour scale", {-1e300, 1e300, false, 2, ':'},
                     take_range),
        number_flag("--trail SECONDS", "The length of a crowd's trails, in seconds (default: 3)", {0, 1e6},
                    options.trail),
        word_flag("--show STUDY", "Sum up a crowd's run in one picture: ",
                  {"density", "max_density", "paths", "people_left"}, options.study),
        word_flag("--storeys LAYOUT", "Lay out a building's storeys: ", {"side_by_side", "stacked"},
                  options.storeys),
        {"--level NAME", "Draw only the storey that has this level",
         [&](const std::string& name) { options.level = name; }},
        number_flag("--speed FACTOR", "Play a film or page this fast (default: 1, real time)", {1e-4, 1e4},
                    options.speed),
        number_flag("--max-mb MEGABYTES",
                    "Thin a page to this size (default: 20, or up to 250 for a large scene)", {0.1, 400},
                    options.megabytes),
    };
}

int render_command(const std::filesystem::path& folder, const std::filesystem::path& out,
                   const render::RenderOptions& options, Session& session) {
    return write_and_report(
        out, session, [&](recording::Notify notify) { render::render_folder(folder, out, options, notify); });
}

int export_command(const std::filesystem::path& folder, const std::filesystem::path& out,
                   const std::vector<std::string>& objects, const std::optional<std::string>& level,
                   Session& session) {
    return write_and_report(out, session, [&](recording::Notify notify) {
        exports::export_folder(folder, out, objects, notify, level);
    });
}

}  // namespace sim::app
