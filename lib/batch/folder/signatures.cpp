#include "batch/folder/signatures.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>

#include "formats/core/errors.hpp"
#include "formats/exports/vtk.hpp"

namespace sim::batch {
namespace {

using ByteIterator = std::istreambuf_iterator<char>;

std::filesystem::file_status status_of_name(const std::filesystem::path& path) {
    std::error_code error;
    return symlink_status(path, error);
}

/// A line break for a file that is empty.
char last_byte(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    char byte = '\n';
    file.seekg(-1, std::ios::end).get(byte);
    return byte;
}

bool ends_as_written_or_torn(const std::filesystem::path& path) {
    return last_byte(path) == '\n' || is_torn(path);
}

/// A row that a power cut has shortened, or filled with zeros, counts.
bool is_row_of(const std::string& line, int number) {
    const std::string start = std::to_string(number) + ',';
    return line.starts_with(start) || start.starts_with(line.substr(0, line.find('\0')));
}

bool is_zero_to_the_end(std::ifstream file) {
    while (file.peek() == 0) file.ignore();
    return file.eof() && !file.bad();
}

}  // namespace

bool is_taken(const std::filesystem::path& path) { return exists(status_of_name(path)); }

bool is_plain_file(const std::filesystem::path& path) { return is_regular_file(status_of_name(path)); }

bool is_blank(const std::filesystem::path& path) {
    return is_plain_file(path) && is_zero_to_the_end(std::ifstream(path, std::ios::binary));
}

bool starts_like(const std::filesystem::path& path, std::string_view head) {
    if (!is_plain_file(path)) return false;
    std::ifstream file(path, std::ios::binary);
    for (const char wanted : head) {
        if (file.peek() != static_cast<unsigned char>(wanted)) return is_zero_to_the_end(std::move(file));
        file.ignore();
    }
    return true;
}

bool is_torn(const std::filesystem::path& path) {
    constexpr std::uintmax_t block_size = 4096;
    std::error_code error;
    const char last = last_byte(path);
    return last == '\0' || (last != '\n' && file_size(path, error) % block_size == 0);
}

bool is_remnant_of(const std::filesystem::path& path, const std::filesystem::path& whole) {
    if (!is_plain_file(path) || !is_plain_file(whole)) return false;
    std::ifstream part(path, std::ios::binary), all(whole, std::ios::binary);
    const auto is_kept_or_lost = [](char left, char written) { return left == written || left == '\0'; };
    const ByteIterator end;
    return part &&
           std::mismatch(ByteIterator(part), end, ByteIterator(all), end, is_kept_or_lost).first == end;
}

bool looks_like_frame(const std::filesystem::path& path, const std::string& object,
                      const formats::FrameFile& frame) {
    if (frame.extension == "png") return starts_like(path, "\x89PNG");
    if (frame.extension == "vtu")
        return starts_like(path, formats::vtu_head()) && ends_as_written_or_torn(path);
    if (frame.extension == "vti")
        return starts_like(path, formats::vti_head()) && ends_as_written_or_torn(path);
    if (frame.extension == "obj")
        return starts_like(path, "o " + object + '\n') && ends_as_written_or_torn(path);
    if (!starts_like(path, frame.extension == "npy" ? "\x93NUMPY" : "frame,time,id")) return false;
    std::ifstream file(path, std::ios::binary);
    std::string line;
    std::getline(file, line);
    if (frame.extension == "npy") {
        return line.find("[('frame', '<f8'), ('time', '<f8'), ('id', '<f8')") != line.npos || is_blank(path);
    }
    return (!std::getline(file, line) || is_row_of(line, frame.frame)) && ends_as_written_or_torn(path);
}

bool looks_like_table(const std::filesystem::path& path, std::string_view head) {
    if (!starts_like(path, head)) return false;
    std::ifstream file(path, std::ios::binary);
    std::string line;
    std::getline(file, line);
    for (int number = 0; line.find('\0') == line.npos && std::getline(file, line); ++number) {
        if (!is_row_of(line, number)) return false;
    }
    return true;
}

void refuse_to_replace(const std::filesystem::path& path) {
    throw InputError(path.string() +
                     ": is in the way, and sim did not write it as it is now; move or delete " +
                     "it, or name another folder");
}

}  // namespace sim::batch
