// The files that pictures and pages are made with.
#pragma once

#include <stdexcept>

#include "formats/embedded.hpp"

namespace sim::render {

/// The files in assets/, and "typeface". The build generates this function.
formats::EmbeddedFiles embedded_files();

inline std::string_view embedded_file(std::string_view name) {
    for (const formats::EmbeddedFile& file : embedded_files()) {
        if (file.name == name) return file.content;
    }
    throw std::out_of_range("no such file is built in");
}

}  // namespace sim::render
