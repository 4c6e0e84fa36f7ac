#include "formats/exports/wkt_writer.hpp"

#include "formats/number_text.hpp"
#include "formats/text.hpp"

namespace sim::formats {

std::string format_wkt(std::span<const std::vector<Vec2>> polygons) {
    std::vector<std::string> members;
    for (const std::vector<Vec2>& polygon : polygons) {
        std::vector<std::string> ring(polygon.size());
        for (std::size_t i = 0; i < ring.size(); ++i)
            ring[i] = number_text(polygon[i].x) + ' ' + number_text(polygon[i].y);
        if (!ring.empty() && ring.back() != ring.front()) ring.push_back(ring.front());
        members.push_back("POLYGON ((" + listed(ring) + "))");
    }
    return "GEOMETRYCOLLECTION (" + listed(members) + ')';
}

}  // namespace sim::formats
