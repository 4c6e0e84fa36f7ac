// NumPy's .npz: a zip archive of .npy arrays, through minizip. It holds no clock time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace sim::formats {

/// The file appears whole, at `finish`, or not at all. Its functions throw OutputError.
class NpzWriter {
public:
    using Shape = std::vector<std::size_t>;

    explicit NpzWriter(std::filesystem::path path);
    NpzWriter(const NpzWriter&) = delete;
    NpzWriter& operator=(const NpzWriter&) = delete;
    ~NpzWriter();

    // The values are in C order.
    void add(const std::string& name, std::span<const double> values, const Shape& shape);
    void add(const std::string& name, std::span<const std::int64_t> values, const Shape& shape);
    /// Converts the texts from UTF-8.
    void add(const std::string& name, std::span<const std::string> values, const Shape& shape);

    void finish();

private:
    void add_array(const std::string& name, const std::string& type, std::string_view data,
                   const Shape& shape);
    void check(bool succeeded) const;

    std::filesystem::path path_;
    void* archive_;
};

}  // namespace sim::formats
