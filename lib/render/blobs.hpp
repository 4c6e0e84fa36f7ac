// The binary arrays of a page, which assets/blobs.js unpacks.
#pragma once

#include <map>
#include <vector>

#include "formats/bytes.hpp"
#include "formats/core/json.hpp"

namespace sim::render {

/// An array that repeats, such as the faces of every frame, is kept once. The others are laid one after
/// another into chunks, which are deflated. To help that, an array is stored as planes, the first byte of
/// every item first, and each byte as its difference from the one before.
class Blobs {
public:
    /// Returns its index.
    template <class Array>
    std::size_t add(const Array& array) {
        return add_bytes(formats::bytes_of(array), sizeof(*std::data(array)));
    }

    /// For each array: its chunk, its offset there, the number of its items and the bytes of one.
    formats::Json directory() const;
    /// An element of markup for each chunk.
    std::string markup() const;
    /// The memory that the arrays take in the browser.
    std::size_t unpacked_bytes() const;

private:
    std::size_t add_bytes(std::string_view bytes, std::size_t item_size);

    std::map<std::pair<std::string, std::size_t>, std::size_t> index_of_content_;
    std::vector<std::array<std::size_t, 4>> directory_;
    std::vector<std::string> chunks_;
};

}  // namespace sim::render
