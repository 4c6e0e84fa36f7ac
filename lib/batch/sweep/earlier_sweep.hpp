// What a sweep's folder holds beside its runs: the tables with their checksums, and the logs of Slurm's
// tasks.
#pragma once

#include <string_view>

#include "batch/folder/user_files.hpp"
#include "formats/run/run_folder.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::batch {

/// A task's log starts with this.
inline constexpr std::string_view slurm_log_title = "sim sweep: task ";

enum class TableState { absent, own, changed };

/// Throws InputError if writing the table would replace an input.
void protect_table(const formats::SweepFolder& folder, const InputFiles& inputs);
/// Throws InputError if a file is in the way that no sweep wrote at all.
TableState examine_table(const formats::SweepFolder& folder);
/// A summary.csv that a user made counts as changed. It is in the way only of a sweep that writes one.
TableState examine_summary(const formats::SweepFolder& folder);

/// Removes the table, which must be sim's own, its checksum, and a summary that is sim's own. Throws
/// OutputError.
void remove_table(const formats::SweepFolder& folder);

std::filesystem::path slurm_log_folder(const formats::SweepFolder& folder);
std::filesystem::path slurm_log_file(const std::filesystem::path& log_folder, int task);
bool is_slurm_log(const std::filesystem::path& path);

/// Removes the tasks' logs that `keep` refuses, and the folder if that empties it. Throws OutputError.
void remove_slurm_logs(const formats::SweepFolder& folder, FunctionRef<bool(int task)> keep);

}  // namespace sim::batch
