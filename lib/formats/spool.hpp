// Text that must wait for its turn in a file.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "formats/output_file.hpp"

namespace sim::formats {

/// Keeps a little in memory, and the rest in a file without a name, on the disk that `destination` is on.
/// Throws OutputError.
class Spool {
public:
    explicit Spool(std::filesystem::path destination) : destination_(std::move(destination)) {}

    void write(std::string_view text);
    /// Writes all that it was given.
    void drain_into(OutputFile& out) &&;

private:
    void require(bool succeeded) const;

    std::filesystem::path destination_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
    std::string latest_;  ///< follows what is in the file
};

}  // namespace sim::formats
