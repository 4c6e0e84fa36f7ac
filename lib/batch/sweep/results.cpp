#include "batch/sweep/results.hpp"

#include <cmath>
#include <fstream>

#include "batch/sweep/summary.hpp"
#include "formats/core/csv_cell.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/hash.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"
#include "formats/run/rows.hpp"

namespace sim::batch {
namespace {

/// The cells of a frame's row, which hold only numbers. None if the file lacks the frame.
std::vector<std::string> cells_of_frame(const std::filesystem::path& file, int frame) {
    const std::string start = std::to_string(frame) + ',';
    std::ifstream stream(file, std::ios::binary);
    for (std::string line; std::getline(stream, line);) {
        if (line.starts_with(start)) return formats::split_list(line, ',');
    }
    return {};
}

/// Adds nothing if the file lacks the frame or is damaged.
void add_statistics(StatisticsTable& table, const std::filesystem::path& file, const std::string& object,
                    int frame) {
    constexpr std::size_t first_statistic = 2;  // after frame and time
    try {
        const std::vector<std::string> names = formats::open_rows(file)->columns();
        if (names.size() <= first_statistic) return;
        const std::vector<std::string> cells = cells_of_frame(file, frame);
        if (cells.size() != names.size()) return;
        for (std::size_t column = first_statistic; column < cells.size(); ++column)
            table.set(object + '.' + names[column],
                      formats::exact_number(cells[column]).value_or(StatisticsTable::empty));
    } catch (const InputError&) {
        return;
    }
}

/// The columns that say when a run ended, which come first.
constexpr int end_columns = 2;

void add_run(StatisticsTable& table, const formats::RunFolder& folder, const formats::Manifest& manifest) {
    table.add_row();
    const double end_frame = manifest.frames >= 0 ? manifest.frames : StatisticsTable::empty;
    table.set("end_frame", end_frame);
    table.set("end_time", end_frame / manifest.fps);
    for (const formats::Manifest::Object& object : manifest.objects)
        add_statistics(table, folder.statistics_file(object.name), object.name, manifest.frames);
}

/// Writes many short lines with few calls of the system.
class LineWriter {
public:
    explicit LineWriter(formats::OutputFile& file) : file_(file) {}

    void operator()(std::string_view line) {
        constexpr std::size_t bytes_per_write = 1 << 16;
        checksum_.add(line);
        if ((unwritten_ += line).size() >= bytes_per_write) flush();
    }

    /// Returns the checksum of all lines so far.
    std::uint64_t flush() {
        file_.write(unwritten_);
        unwritten_.clear();
        return checksum_.value();
    }

private:
    formats::OutputFile& file_;
    formats::Checksum checksum_;
    std::string unwritten_;
};

/// `verdicts` has each run's cells for the status and the digest, and then a zero. Returns the file's
/// checksum.
std::uint64_t write_table(const std::filesystem::path& path, const SweepPlan& plan,
                          const std::deque<char>& verdicts, const StatisticsTable& table) {
    formats::OutputFile file(path);
    LineWriter write(file);
    std::string line = plan_header(plan) + ",status,digest";
    for (const std::string& name : table.names()) line += ',' + formats::csv_cell(name);
    write(line + '\n');
    auto verdict = verdicts.begin();
    for (int run = 0; run < plan.run_count(); ++run, ++verdict) {
        line = plan_cells(plan, run);
        for (; *verdict != '\0'; ++verdict) line += *verdict;
        for (std::size_t column = 0; column < table.names().size(); ++column) {
            const double value = table.at(run, column);
            line += ',' + (std::isnan(value) ? "" : formats::number_text(value));
        }
        write(line + '\n');
    }
    write.flush();
    return file.finish();
}

}  // namespace

Fingerprint fingerprint(const formats::Manifest& manifest, const std::string& resolved_text) {
    formats::Checksum input;
    input.add(manifest.sim_version);
    input.add(resolved_text);
    for (const auto& [name, hash] : manifest.assets) input.add(hash);
    return input.value();
}

RunOutcome read_outcome(const formats::RunFolder& folder) {
    try {
        const formats::Manifest manifest = folder.read_manifest();
        const std::string resolved = formats::read_file(folder.resolved_file());
        return {std::string(name_of(manifest.status)), manifest, fingerprint(manifest, resolved),
                resolved.find("\n    \"stop_at_rest\": true") != resolved.npos};
    } catch (const InputError&) {
        return {};
    }
}

RunOutcome read_outcome(const formats::RunFolder& folder, Fingerprint planned) {
    RunOutcome found = read_outcome(folder);
    return found.fingerprint == planned ? std::move(found) : RunOutcome();
}

std::string plan_header(const SweepPlan& plan) {
    std::string header = "run";
    for (const std::string& name : plan.columns()) header += ',' + formats::csv_cell(name);
    return header;
}

std::string plan_cells(const SweepPlan& plan, int run) {
    std::string cells = std::to_string(run);
    for (const std::string& cell : plan.cells(run)) cells += ',' + cell;
    return cells;
}

void write_results(const formats::SweepFolder& folder, const SweepPlan& plan,
                   FunctionRef<RunOutcome(int)> outcome, FunctionRef<void(ChecksumListWriter&)> list_runs) {
    StatisticsTable table;
    std::deque<char> verdicts;
    bool any_stops_at_rest = false;
    for (int run = 0; run < plan.run_count(); ++run) {
        const RunOutcome found = outcome(run);
        const std::string verdict =
            ',' + found.status + ',' + formats::csv_cell(found.manifest.digest) + '\0';
        verdicts.insert(verdicts.end(), verdict.begin(), verdict.end());
        add_run(table, folder.run(run), found.manifest);
        any_stops_at_rest = any_stops_at_rest || found.stops_at_rest;
    }
    for (int column = 0; !any_stops_at_rest && column < end_columns; ++column) table.remove_first_column();
    ChecksumListWriter list(folder.checksums_file());
    list.add(folder.results_file().filename(), write_table(folder.results_file(), plan, verdicts, table));
    const auto close_list = [&] {
        list_runs(list);
        list.close();
    };
    if (!varies_seed(plan)) return close_list();
    // The summary is listed before it appears, so that no kill leaves one that looks like a user's.
    auto summary = formats::OutputFile::among_other_files(folder.summary_file());
    LineWriter write(summary);
    write_summary(plan, table, [&](std::string_view line) { write(line); });
    list.add(folder.summary_file().filename(), write.flush());
    close_list();
    summary.finish();
}

}  // namespace sim::batch
