#include "batch/sweep/run_report.hpp"

#include <sstream>

#include "batch/run/memory.hpp"
#include "formats/errors.hpp"
#include "formats/number_text.hpp"

namespace sim::batch {

// The fields are parted by zeros. JSON would not do: a message may name a path that is not UTF-8.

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
    std::string text = std::to_string(static_cast<int>(report.verdict));
    for (const std::string& field :
         {report.cause, report.fingerprint, formats::number_text(report.disk_bytes),
          formats::number_text(report.memory_bytes), formats::number_text(report.step_seconds),
          std::to_string(report.notices.size())})
        (text += '\0') += field;
    for (const std::string& notice : report.notices) (text += '\0') += notice;
    for (const std::string& input : report.inputs) (text += '\0') += input;
    return text;
}

RunReport read_report(const TaskResult& result) {
    if (result.crashed) return {RunReport::Verdict::crashed, "its process crashed: " + result.text};
    std::vector<std::string> fields;
    std::istringstream text(result.text + '\0');
    for (std::string field; std::getline(text, field, '\0');) fields.push_back(field);
    const auto notices = fields.begin() + 7, inputs = notices + std::stoi(fields.at(6));
    const auto number = [&](std::size_t index) {
        return formats::exact_number(fields.at(index)).value_or(0);
    };
    return {.verdict = static_cast<RunReport::Verdict>(std::stoi(fields.at(0))),
            .cause = fields.at(1),
            .fingerprint = fields.at(2),
            .disk_bytes = number(3),
            .memory_bytes = number(4),
            .step_seconds = number(5),
            .notices = {notices, inputs},
            .inputs = {inputs, fields.end()}};
}

}  // namespace sim::batch
