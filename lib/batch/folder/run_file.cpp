#include "batch/folder/run_file.hpp"

#include <algorithm>
#include <tuple>

#include "batch/folder/signatures.hpp"
#include "formats/file.hpp"

namespace sim::batch {
namespace {

std::filesystem::path finished_path(const RunFile& file, const formats::RunFolder& folder) {
    using enum RunFile::Kind;
    if (file.kind == frame)
        return folder.frame_file(*file.object, file.frame, formats::frame_extensions[file.extension]);
    if (file.kind == statistics) return folder.statistics_file(*file.object);
    if (file.kind == checkpoint) return folder.checkpoint_file();
    if (file.kind == checksums) return folder.checksums_file();
    return file.kind == resolved ? folder.resolved_file() : folder.manifest_file();
}

void add_frames(const formats::RunFolder& folder, const std::string& object, std::vector<RunFile>& files) {
    formats::for_each_name(folder.frames_folder(object), [&](const std::string& name) {
        const std::string finished = std::filesystem::path(name.substr(1)).stem().string();
        const bool is_temporary = formats::temporary_name(finished) == name;
        const auto file = formats::parse_frame_name(is_temporary ? finished : name, object);
        if (!file) return;
        const auto extension = std::ranges::find(formats::frame_extensions, file->extension);
        files.push_back({.is_temporary = is_temporary,
                         .extension = static_cast<std::uint8_t>(extension - formats::frame_extensions),
                         .frame = file->frame,
                         .object = &object});
    });
}

}  // namespace

std::filesystem::path RunFile::path_in(const formats::RunFolder& folder) const {
    const std::filesystem::path path = finished_path(*this, folder);
    return is_temporary ? formats::temporary_name(path) : path;
}

std::vector<RunFile> find_run_files(const formats::RunFolder& folder, const std::set<std::string>& objects) {
    using enum RunFile::Kind;
    std::vector<RunFile> files;
    const auto add_if_there = [&](RunFile::Kind kind, const std::string* object) {
        for (const bool is_temporary : {true, false}) {
            const RunFile file{.kind = kind, .is_temporary = is_temporary, .object = object};
            if (is_taken(file.path_in(folder))) files.push_back(file);
        }
    };
    for (const RunFile::Kind kind : {checkpoint, checksums, resolved, manifest}) add_if_there(kind, nullptr);
    for (const std::string& object : objects) {
        add_if_there(statistics, &object);
        add_frames(folder, object, files);
    }
    std::ranges::sort(files, {}, [](const RunFile& file) {
        return std::tuple(file.kind, file.frame, file.object ? std::string_view(*file.object) : "",
                          file.extension, !file.is_temporary);
    });
    return files;
}

}  // namespace sim::batch
