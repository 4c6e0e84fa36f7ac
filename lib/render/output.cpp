#include "render/output.hpp"

#include <algorithm>

#include "formats/errors.hpp"
#include "formats/output_file.hpp"
#include "formats/text.hpp"

namespace sim::render {

std::string kind_of_output(const std::filesystem::path& out, const std::vector<std::string>& kinds) {
    std::string kind = formats::in_lower_case(out.extension().string());
    if (std::ranges::count(kinds, kind) == 0)
        throw InputError("--out: " + formats::excerpt(out.filename().string()) + " must end in one of " +
                         formats::listed(kinds));
    return kind;
}

void make_parent_folder(const std::filesystem::path& out) {
    if (out.has_parent_path()) formats::make_folder(out.parent_path());
}

void write_output(const std::filesystem::path& out, std::string_view bytes) {
    make_parent_folder(out);
    auto file = formats::OutputFile::among_other_files(out);
    file.write(bytes);
    file.finish();
}

}  // namespace sim::render
