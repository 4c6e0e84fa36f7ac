// Arrays of numbers as the bytes of a binary file, or as base64 inside a text file.
#pragma once

#include <bit>
#include <cstring>
#include <iterator>
#include <string>
#include <string_view>

namespace sim::formats {

static_assert(std::endian::native == std::endian::little, "binary formats are written as they lie in memory");

template <class Array>
std::string_view bytes_of(const Array& array) {
    return {reinterpret_cast<const char*>(std::data(array)), std::size(array) * sizeof(*std::data(array))};
}

/// Reads a value that need not be aligned.
template <class Value>
Value value_at(const char* bytes) {
    Value value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
}

template <class Value>
double number_at(const char* bytes) {
    return static_cast<double>(value_at<Value>(bytes));
}

/// Encodes as RFC 4648 has it, with padding.
std::string base64(std::string_view bytes);

/// Compresses quickly, into zlib's format (RFC 1950).
std::string deflated(std::string_view bytes);

}  // namespace sim::formats
