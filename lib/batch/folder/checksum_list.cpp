#include "batch/folder/checksum_list.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>

#include "formats/file.hpp"
#include "formats/output_file.hpp"
#include "sim/version.hpp"

namespace sim::batch {
namespace {

constexpr std::string_view end_mark = "end";
constexpr std::size_t checksum_digits = 16;
constexpr int hexadecimal = 16;

std::size_t key_of_name(std::string_view name) { return std::hash<std::string_view>()(name); }

}  // namespace

ChecksumList::ChecksumList(const std::filesystem::path& path) {
    std::error_code error;
    if (!is_regular_file(path, error)) return;
    std::ifstream file(path, std::ios::binary);
    std::string line;
    // Git may have given a baseline's list other line ends.
    const auto read_line = [&] {
        if (std::getline(file, line) && line.ends_with('\r')) line.pop_back();
        return file.good();
    };
    if (!read_line() || !line.starts_with(checksum_list_title)) return;
    sim_version_ = line.substr(checksum_list_title.size());
    while (read_line()) {
        is_closed_ = line == end_mark;
        std::uint64_t checksum = 0;
        if (line.size() <= checksum_digits) break;
        const char* const end = line.data() + checksum_digits;
        if (std::from_chars(line.data(), end, checksum, hexadecimal).ptr != end) break;
        entries_.emplace_back(key_of_name(std::string_view(line).substr(checksum_digits + 1)), checksum);
    }
    std::ranges::sort(entries_);
}

std::optional<std::uint64_t> ChecksumList::find(const std::filesystem::path& file) const {
    const std::size_t key = key_of_name(file.native());
    const auto found = std::ranges::lower_bound(entries_, std::pair(key, std::uint64_t{0}));
    return found != entries_.end() && found->first == key ? std::optional(found->second) : std::nullopt;
}

ChecksumListWriter::ChecksumListWriter(std::filesystem::path path)
    : path_(std::move(path)), unwritten_(std::string(checksum_list_title) + version() + '\n') {}

void ChecksumListWriter::add(const std::filesystem::path& file, std::uint64_t checksum) {
    constexpr std::size_t most_unwritten_bytes = 1 << 16;
    constexpr double most_unwritten_seconds = 1;
    char digits[checksum_digits];
    const auto count = std::to_chars(digits, digits + checksum_digits, checksum, hexadecimal).ptr - digits;
    unwritten_.append(checksum_digits - count, '0').append(digits, count) += ' ' + file.native() + '\n';
    if (unwritten_.size() > most_unwritten_bytes || since_flush_.seconds() > most_unwritten_seconds) flush();
}

void ChecksumListWriter::flush() {
    if (unwritten_.empty()) return;
    if (exists_) {
        formats::append_to_file(path_, unwritten_);
    } else {
        formats::write_file(path_, unwritten_);
    }
    exists_ = true;
    unwritten_.clear();
    since_flush_.restart();
}

void ChecksumListWriter::close() {
    (unwritten_ += end_mark) += '\n';
    flush();
}

}  // namespace sim::batch
