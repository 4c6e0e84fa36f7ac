#include "batch/folder/input_files.hpp"

#include <sys/stat.h>

#include "formats/errors.hpp"

namespace sim::batch {

void InputFiles::add(const std::filesystem::path& path) {
    struct stat file {};
    if (::stat(path.c_str(), &file) == 0) paths_.try_emplace({file.st_dev, file.st_ino}, path);
}

const std::filesystem::path* InputFiles::find(const std::filesystem::path& path) const {
    struct stat file {};
    if (::stat(path.c_str(), &file) != 0) return nullptr;
    const auto found = paths_.find({file.st_dev, file.st_ino});
    return found == paths_.end() ? nullptr : &found->second;
}

void InputFiles::refuse_to_touch(const std::filesystem::path& path) const {
    const std::filesystem::path* input = find(path);
    if (input == nullptr) return;
    const bool has_other_name = input->lexically_normal() != path.lexically_normal();
    throw InputError(path.string() + ": is an input" + (has_other_name ? ", as " + input->string() : "") +
                     ", and would be replaced; read a copy of it, or name another folder");
}

}  // namespace sim::batch
