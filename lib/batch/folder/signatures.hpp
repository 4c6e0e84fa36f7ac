// Telling sim's files by their content, where no checksum covers them: a power cut has damaged them, a killed
// run had no time to list them, or the folder has no list.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "formats/run/run_folder.hpp"

namespace sim::batch {

/// Whether anything has this name, even a link that leads nowhere.
bool is_taken(const std::filesystem::path& path);

/// Whether it is a regular file and no link, as all that sim writes is.
bool is_plain_file(const std::filesystem::path& path);

/// Whether it is a plain file that is empty or all zeros, as a power cut leaves a new one.
bool is_blank(const std::filesystem::path& path);

/// Whether it is a plain file that starts with `head`, or is what a power cut leaves of one that did.
bool starts_like(const std::filesystem::path& path, std::string_view head);

/// Whether a text file stops within a line as a power cut leaves it: at the end of a block, or in zeros.
bool is_torn(const std::filesystem::path& path);

/// Whether the file holds nothing that `whole` lacks: it is a part from the start, perhaps with zeros in it.
bool is_remnant_of(const std::filesystem::path& path, const std::filesystem::path& whole);

bool looks_like_frame(const std::filesystem::path& path, const std::string& object,
                      const formats::FrameFile& frame);

/// Whether it is a table whose header starts with `head`, and whose rows are numbered from 0.
bool looks_like_table(const std::filesystem::path& path, std::string_view head);

/// Throws InputError, saying that the file is in the way.
[[noreturn]] void refuse_to_replace(const std::filesystem::path& path);

}  // namespace sim::batch
