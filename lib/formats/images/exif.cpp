#include "formats/images/exif.hpp"

#include <libexif/exif-data.h>

#include <memory>
#include <string>

namespace sim::formats {

unsigned exif_orientation(std::string_view tiff) {
    const std::string marker = std::string(exif_signature).append(tiff);
    const std::unique_ptr<ExifData, void (*)(ExifData*)> data(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(marker.data()), marker.size()),
        exif_data_unref);
    if (!data) throw std::bad_alloc();
    const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    // The library has turned a number of any other size into a short.
    if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < sizeof(ExifShort))
        return upright_orientation;
    return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

Bitmap turned_upright(Bitmap stored, unsigned orientation) {
    if (orientation < 2 || orientation > 8) return stored;
    const bool transposed = orientation >= 5;
    const bool mirrored = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool flipped = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Bitmap upright(transposed ? stored.height : stored.width, transposed ? stored.width : stored.height);
    for (int y = 0; y < stored.height; ++y) {
        for (int x = 0; x < stored.width; ++x) {
            (transposed ? upright.at(y, x) : upright.at(x, y)) =
                stored.at(mirrored ? stored.width - 1 - x : x, flipped ? stored.height - 1 - y : y);
        }
    }
    return upright;
}

}  // namespace sim::formats
