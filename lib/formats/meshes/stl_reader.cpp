#include "formats/meshes/stl_reader.hpp"

#include "formats/bytes.hpp"
#include "formats/core/number_text.hpp"
#include "formats/meshes/mesh_limits.hpp"
#include "formats/meshes/words.hpp"
#include "kernels/geometry/mesh/topology.hpp"

namespace sim::formats {
namespace {

/// Many programs start a binary file with "solid" too. But a count of facets below 2²⁴ has a zero byte, and
/// a larger one must agree with the size.
constexpr std::size_t stl_count_at = 80, stl_header_size = 84, stl_facet_size = 50;

std::size_t stated_facets(std::string_view bytes) { return value_at<std::uint32_t>(&bytes[stl_count_at]); }

bool is_binary_stl(std::string_view bytes) {
    if (bytes.size() >= stl_header_size &&
        stated_facets(bytes) == (bytes.size() - stl_header_size) / stl_facet_size)
        return true;
    const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    return !is_utf16 && bytes.substr(0, stl_header_size).find('\0') != bytes.npos;
}

std::vector<Vec3> binary_stl_corners(std::string_view bytes, const std::string& file) {
    if (bytes.size() < stl_header_size) throw InputError(file + ": is cut short within its header");
    const std::size_t stated = stated_facets(bytes), held = (bytes.size() - stl_header_size) / stl_facet_size;
    if (stated != held) {
        throw InputError(file + (held < stated ? ": is cut short" : ": is damaged") + ": its header states " +
                         std::to_string(stated) + " facets, and it holds " + std::to_string(held));
    }
    // Bytes that got in, as by a copy in text mode, shift all later numbers.
    if (bytes.find_first_not_of("\r\n", stl_header_size + held * stl_facet_size) != bytes.npos)
        throw InputError(file + ": is damaged: it holds more bytes than the facets that its header states");
    std::vector<Vec3> corners;
    corners.reserve(3 * held);
    for (std::size_t facet = 0; facet < held; ++facet) {
        const auto vectors = value_at<std::array<Vec3f, 4>>(&bytes[stl_header_size + facet * stl_facet_size]);
        for (const Vec3f& corner : std::span(vectors).subspan(1)) {  // after the normal
            if (is_coordinate(corners.emplace_back(corner.as<double>()))) continue;
            throw InputError(file + ": facet " + std::to_string(facet) +
                             " has a coordinate that is beyond 1e15, or not a number");
        }
    }
    return corners;
}

class AsciiStlReader {
public:
    AsciiStlReader(std::string_view text, const std::string& file) : words_(text, file) {}

    std::vector<Vec3> corners() && {
        std::string_view word = words_.next();
        do {
            require(word, "solid");
            words_.skip_line();
            while (in_lower_case(word = words_.next()) == "facet") read_facet();
            if (in_lower_case(word) != "endsolid") words_.fail_expecting("`facet` or `endsolid`", word);
            words_.skip_line();
        } while (!(word = words_.next()).empty());
        return std::move(corners_);
    }

private:
    void require(std::string_view word, const std::string& keyword) const {
        if (in_lower_case(word) != keyword) words_.fail_expecting('`' + keyword + '`', word);
    }

    double coordinate() {
        const std::string_view word = words_.next();
        const std::optional<double> value = parse_number(word, true);
        if (!value || !is_coordinate(*value)) words_.fail_expecting("a finite number up to 1e15", word);
        return *value;
    }

    /// The winding tells the normal, which is often left zero or NaN.
    void read_facet() {
        require(words_.next(), "normal");
        for (int axis = 0; axis < 3; ++axis) words_.next();
        for (const char* keyword : {"outer", "loop"}) require(words_.next(), keyword);
        for (int corner = 0; corner < 3; ++corner) {
            require(words_.next(), "vertex");
            corners_.push_back({coordinate(), coordinate(), coordinate()});
        }
        for (const char* keyword : {"endloop", "endfacet"}) require(words_.next(), keyword);
    }

    WordReader words_;
    std::vector<Vec3> corners_;
};

}  // namespace

Mesh parse_stl(std::string_view bytes, const std::string& file) {
    const std::vector<Vec3> corners = is_binary_stl(bytes)
                                          ? binary_stl_corners(bytes, file)
                                          : AsciiStlReader(normalize_text(bytes, file), file).corners();
    std::vector<Triangle> facets;
    for (std::uint32_t first = 0; first < corners.size(); first += 3)
        facets.push_back({first, first + 1, first + 2});
    const Grouping places = weld(corners);
    Mesh mesh;
    mesh.triangles = welded_triangles(facets, places);
    if (mesh.triangles.empty()) throw InputError(file + ": it has no facets, so it is not a mesh");
    for (const std::uint32_t corner : places.first_of) mesh.vertices.push_back(corners[corner]);
    return mesh;
}

}  // namespace sim::formats
