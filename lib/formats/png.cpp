#include "formats/png.hpp"

#include <png.h>

#include "formats/errors.hpp"

namespace sim::formats {

std::string format_png(const Image& image) {
    png_image header{};
    header.version = PNG_IMAGE_VERSION;
    header.width = image.width;
    header.height = image.height;
    header.format = PNG_FORMAT_RGB;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0)
        throw OutputError(std::string("the PNG cannot be encoded: ") + header.message);
    bytes.resize(size);
    return bytes;
}

}  // namespace sim::formats
