#include "formats/file.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "formats/errors.hpp"
#include "formats/output_file.hpp"

namespace sim::formats {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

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
    OutputFile file(path);
    for (const std::string_view part : parts) file.write(part);
    file.finish();
}

void write_file(const std::filesystem::path& path, std::string_view content) {
    write_file(path, std::span(&content, 1));
}

std::filesystem::path temporary_name(const std::filesystem::path& path) {
    return path.parent_path() / ("." + path.filename().string() + ".tmp");
}

}  // namespace sim::formats
