#include "batch/sweep/earlier_sweep.hpp"

#include <unistd.h>

#include <charconv>
#include <fstream>

#include "batch/folder/checksum_list.hpp"
#include "batch/folder/signatures.hpp"
#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"

namespace sim::batch {
namespace {

/// After the digest come only the end of a run, and statistics as OBJECT.COLUMN.
bool has_header_of_a_sweep(const std::filesystem::path& table, bool allows_more_columns) {
    constexpr std::string_view middle = ",status,digest";
    std::ifstream file(table);
    std::string header;
    std::getline(file, header);
    if (!header.starts_with("run,") || header.find(middle) == header.npos) return false;
    return allows_more_columns || header.ends_with(middle) || header.ends_with(",end_time") ||
           header.find('.', header.rfind(',')) != header.npos;
}

TableState state_of_table(const formats::SweepFolder& folder) {
    const std::filesystem::path table = folder.results_file();
    const std::optional<std::uint64_t> listed = ChecksumList(folder.checksums_file()).find(table.filename());
    // With neither a list nor runs beside it, a table may be a copy that a user keeps.
    if (!is_plain_file(table) || (!listed && !formats::is_present(folder.runs_folder())))
        refuse_to_replace(table);
    if (is_blank(table)) return TableState::own;
    const bool has_own_shape = has_header_of_a_sweep(table, false) && looks_like_table(table, "run,");
    if (listed ? *listed == formats::read_checksum(table) || (has_own_shape && is_torn(table))
               : has_own_shape)
        return TableState::own;
    if (!listed && !has_header_of_a_sweep(table, true)) refuse_to_replace(table);
    return TableState::changed;
}

bool is_own_summary(const formats::SweepFolder& folder) {
    const std::filesystem::path summary = folder.summary_file();
    const ChecksumList list(folder.checksums_file());
    if (const std::optional<std::uint64_t> listed = list.find(summary.filename()))
        return *listed == formats::read_checksum(summary) || is_blank(summary) || is_torn(summary);
    // A power cut may have emptied the list.
    std::ifstream file(summary);
    std::string header;
    std::getline(file, header);
    return is_blank(folder.checksums_file()) && (is_blank(summary) || header.ends_with(".p95"));
}

}  // namespace

void protect_table(const formats::SweepFolder& folder, const InputFiles& inputs) {
    if (examine_summary(folder) == TableState::own) inputs.refuse_to_touch(folder.summary_file());
    for (const std::filesystem::path& path : {folder.results_file(), folder.checksums_file()}) {
        inputs.refuse_to_touch(path);
        inputs.refuse_to_touch(formats::temporary_name(path));
    }
}

TableState examine_table(const formats::SweepFolder& folder) {
    for (const std::filesystem::path& path : {folder.results_file(), folder.checksums_file()}) {
        const std::filesystem::path temporary = formats::temporary_name(path);
        if (is_taken(temporary) && !formats::is_present(folder.runs_folder())) refuse_to_replace(temporary);
    }
    // Another shard may remove either file at any moment.
    if (!starts_like(folder.checksums_file(), checksum_list_title) && is_taken(folder.checksums_file()))
        refuse_to_replace(folder.checksums_file());
    try {
        const TableState state =
            is_taken(folder.results_file()) ? state_of_table(folder) : TableState::absent;
        return is_taken(folder.results_file()) ? state : TableState::absent;
    } catch (const InputError&) {
        if (is_taken(folder.results_file())) throw;
        return TableState::absent;
    }
}

TableState examine_summary(const formats::SweepFolder& folder) {
    const std::filesystem::path summary = folder.summary_file();
    try {
        if (is_plain_file(summary) && is_own_summary(folder)) return TableState::own;
    } catch (const InputError&) {
        if (is_taken(summary)) throw;  // or else another shard has just removed it
    }
    return is_taken(summary) ? TableState::changed : TableState::absent;
}

void remove_table(const formats::SweepFolder& folder) {
    if (examine_summary(folder) == TableState::own) formats::remove_file(folder.summary_file());
    formats::remove_file(folder.results_file());
    formats::remove_file(folder.checksums_file());
}

std::filesystem::path slurm_log_folder(const formats::SweepFolder& folder) {
    return folder.root() / "slurm-logs";
}

std::filesystem::path slurm_log_file(const std::filesystem::path& log_folder, int task) {
    return log_folder / (std::to_string(task) + ".log");
}

bool is_slurm_log(const std::filesystem::path& path) {
    if (starts_like(path, slurm_log_title)) return true;
    if (!is_plain_file(path)) return false;
    // The logs of 0.1.0 have no title, and end with the words of a sweep or of Slurm.
    std::ifstream file(path);
    std::string last;
    for (std::string line; std::getline(file, line);) last = line;
    return last.starts_with("runs: ") || last.starts_with("slurmstepd") ||
           last == "stopped before any run began";
}

void remove_slurm_logs(const formats::SweepFolder& folder, FunctionRef<bool(int task)> keep) {
    const std::filesystem::path logs = slurm_log_folder(folder);
    formats::for_each_name(logs, [&](const std::string& name) {
        int task = -1;
        std::from_chars(name.data(), name.data() + name.size(), task);
        const std::filesystem::path log = slurm_log_file(logs, task);
        if (task >= 0 && log.filename() == name && !keep(task) && is_slurm_log(log))
            formats::remove_file(log);
    });
    ::rmdir(logs.c_str());
}

}  // namespace sim::batch
