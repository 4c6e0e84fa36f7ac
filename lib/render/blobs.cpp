#include "render/blobs.hpp"

#include <nlohmann/json.hpp>

#include "formats/core/hash.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::render {
namespace {

/// A chunk is closed at this size. Starting to inflate one costs a browser about as much as 100 kB of it.
constexpr std::size_t full_chunk = 1'000'000;
/// A typed array of JavaScript starts at a multiple of its element's size.
constexpr std::size_t blob_alignment = sizeof(double);

}  // namespace

std::size_t Blobs::add_bytes(std::string_view bytes, std::size_t item_size) {
    const auto [known, is_new] =
        index_of_content_.try_emplace({formats::hash_of(bytes), item_size}, directory_.size());
    if (!is_new) return known->second;
    if (chunks_.empty() || chunks_.back().size() >= full_chunk) chunks_.emplace_back();
    std::string& chunk = chunks_.back();
    const std::size_t start = chunk.size(), count = bytes.size() / item_size;
    directory_.push_back({chunks_.size() - 1, start, count, item_size});
    chunk.resize(start + (bytes.size() + blob_alignment - 1) / blob_alignment * blob_alignment);
    char* out = chunk.data() + start;
    for (std::size_t plane = 0; plane < item_size; ++plane) {
        char before = 0;
        for (std::size_t at = plane; at < bytes.size(); at += item_size)
            *out++ = char(bytes[at] - std::exchange(before, bytes[at]));
    }
    return known->second;
}

formats::Json Blobs::directory() const { return directory_; }

std::string Blobs::markup() const {
    std::vector<std::string> texts(chunks_.size());
    parallel_for(texts.size(), 1,
                 [&](std::size_t i) { texts[i] = formats::base64(formats::deflated(chunks_[i])); });
    std::string markup;
    for (const std::string& text : texts)
        markup.append(R"(<script class="chunk" type="text/plain">)").append(text).append("</script>\n");
    return markup;
}

std::size_t Blobs::unpacked_bytes() const {
    std::size_t bytes = 0;
    for (const std::string& chunk : chunks_) bytes += chunk.size();
    return bytes;
}

}  // namespace sim::render
