#include "formats/file.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "formats/errors.hpp"

namespace sim::formats {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

bool write_and_close(std::FILE* file, std::span<const std::string_view> parts) {
    bool written = true;
    for (const std::string_view part : parts) {
        written = written && (part.empty() || std::fwrite(part.data(), 1, part.size(), file) == part.size());
    }
    return std::fclose(file) == 0 && written;
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
    if (!file) throw InputError(path.string() + ": cannot be read: " + last_system_error());
    std::string content;
    char block[1 << 16];
    while (const std::size_t size = std::fread(block, 1, sizeof block, file.get()))
        content.append(block, size);
    if (std::ferror(file.get()) != 0)
        throw InputError(path.string() + ": cannot be read: " + last_system_error());
    return content;
}

void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts) {
    const std::filesystem::path temporary = temporary_name(path);
    std::FILE* file = std::fopen(temporary.c_str(), "wbe");
    if (file != nullptr && write_and_close(file, parts) && std::rename(temporary.c_str(), path.c_str()) == 0)
        return;
    const std::string cause = last_system_error();
    std::remove(temporary.c_str());
    throw OutputError(path.string() + ": cannot be written: " + cause);
}

void write_file(const std::filesystem::path& path, std::string_view content) {
    write_file(path, std::span(&content, 1));
}

std::filesystem::path temporary_name(const std::filesystem::path& path) {
    return path.parent_path() / ("." + path.filename().string() + ".tmp");
}

}  // namespace sim::formats
