#include "formats/run/frame_obj.hpp"

#include <algorithm>
#include <cassert>
#include <charconv>
#include <utility>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/strands.hpp"
#include "formats/output_file.hpp"

namespace sim::formats {
namespace {

/// Takes the text up to the separator, and the separator, off the front.
std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), taken.size() + 1));
    return taken;
}

class FrameObjParser {
public:
    explicit FrameObjParser(const std::string& file) : file_(file) {}

    FrameMesh parse(std::string_view text) && {
        if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
        while (!text.empty()) {
            rest_ = take_until(text, '\n');
            ++line_;
            const std::string_view keyword = word();
            if (keyword == "v") vertices_.push_back({number(), number(), number()});
            if (keyword == "vt") faces_.uvs.push_back({number(), number()});
            if (keyword == "f") add_face();
            if (keyword == "l") add_line();
        }
        if (!are_strands_ || in_lines_ != vertices_.size()) vertices_in_strand_ = 0;
        if (faces_.triangles.empty()) return {std::move(vertices_), nullptr, vertices_in_strand_};
        if (faces_.uv_triangles.size() != faces_.triangles.size()) faces_.uv_triangles.clear();
        return {std::move(vertices_), std::make_shared<const Faces>(std::move(faces_))};
    }

private:
    /// Gives an empty word at the end of the line.
    std::string_view word() {
        const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; };
        const auto first = std::find_if_not(rest_.begin(), rest_.end(), is_blank);
        const std::string_view found(first, std::find_if(first, rest_.end(), is_blank));
        rest_ = {found.end(), rest_.end()};
        return found.starts_with('#') ? std::string_view() : found;
    }

    double number() {
        const std::string_view text = word();
        if (const std::optional<double> value = exact_number(text)) return *value;
        throw InputError(file_, line_, "expected a number, found \"" + std::string(text) + '"');
    }

    std::uint32_t index(std::string_view text, std::size_t count) const {
        std::int64_t given = 0;
        const char* end = std::from_chars(text.data(), text.data() + text.size(), given).ptr;
        const std::int64_t found = given < 0 ? static_cast<std::int64_t>(count) + given : given - 1;
        if (end != text.data() + text.size() || found < 0 || std::cmp_greater_equal(found, count)) {
            throw InputError(file_, line_, '"' + std::string(text) + "\" is not the number of a vertex");
        }
        return static_cast<std::uint32_t>(found);
    }

    void add_face() {
        corners_.clear();
        uv_corners_.clear();
        for (std::string_view corner = word(); !corner.empty(); corner = word()) {
            corners_.push_back(index(take_until(corner, '/'), vertices_.size()));
            const std::string_view uv = take_until(corner, '/');
            if (!uv.empty()) uv_corners_.push_back(index(uv, faces_.uvs.size()));
        }
        if (corners_.size() < 3) throw InputError(file_, line_, "a face has fewer than three corners");
        for (std::size_t last = 2; last < corners_.size(); ++last) {
            faces_.triangles.push_back({corners_[0], corners_[last - 1], corners_[last]});
            if (uv_corners_.size() != corners_.size()) continue;
            faces_.uv_triangles.push_back({uv_corners_[0], uv_corners_[last - 1], uv_corners_[last]});
        }
    }

    void add_line() {
        std::uint32_t count = 0;
        for (std::string_view vertex = word(); !vertex.empty(); vertex = word(), ++count) {
            if (index(take_until(vertex, '/'), vertices_.size()) != in_lines_ + count) are_strands_ = false;
        }
        if (in_lines_ == 0) vertices_in_strand_ = count;
        if (count < 2 || count != vertices_in_strand_) are_strands_ = false;
        in_lines_ += count;
    }

    const std::string& file_;
    std::size_t line_ = 0;
    std::string_view rest_;
    std::vector<Vec3> vertices_;
    Faces faces_;
    std::vector<std::uint32_t> corners_, uv_corners_;
    std::size_t in_lines_ = 0;  ///< the number of vertices that the `l` lines have named
    std::uint32_t vertices_in_strand_ = 0;
    bool are_strands_ = true;  ///< those lines are of one length, and name the vertices in their order
};

template <int Axes, class Point>
void append_point_line(std::string& text, std::string_view keyword, const Point& point) {
    char line[(Axes + 1) * number_room];
    char* out = std::copy(keyword.begin(), keyword.end(), line);
    for (int axis = 0; axis < Axes; ++axis) {
        *out++ = ' ';
        out = put_number(out, point[axis]);
    }
    *out++ = '\n';
    text.append(line, out - line);
}

void append_polyline(std::string& text, std::size_t first, std::size_t count) {
    text += 'l';
    for (std::size_t vertex = first; vertex < first + count; ++vertex)
        (text += ' ') += std::to_string(vertex + 1);
    text += '\n';
}

}  // namespace

std::string format_obj_faces(const Faces& faces) {
    std::string text;
    for (const Vec2& uv : faces.uvs) append_point_line<2>(text, "vt", uv);
    for (std::size_t face = 0; face < faces.triangles.size(); ++face) {
        char line[7 * number_room];
        char* out = line;
        *out++ = 'f';
        for (int corner = 0; corner < 3; ++corner) {
            *out++ = ' ';
            out = put_whole_number(out, faces.triangles[face][corner] + 1);
            if (faces.uv_triangles.empty()) continue;
            *out++ = '/';
            out = put_whole_number(out, faces.uv_triangles[face][corner] + 1);
        }
        *out++ = '\n';
        text.append(line, out - line);
    }
    return text;
}

std::string format_obj_strands(std::size_t vertices, std::uint32_t vertices_in_strand) {
    assert(vertices_in_strand >= 2 && vertices % vertices_in_strand == 0);
    std::string text;
    for (std::size_t first = 0; first < vertices; first += vertices_in_strand)
        append_polyline(text, first, vertices_in_strand);
    return text;
}

std::string format_obj_segments(std::size_t vertices, std::uint32_t vertices_in_strand) {
    std::string text;
    for (const StrandSegment& segment : strand_segments(vertices, vertices_in_strand))
        append_polyline(text, segment[0], 2);
    return text;
}

std::string format_frame_obj(std::string_view object, std::span<const Vec3> vertices,
                             std::string_view face_lines) {
    std::string text = "o " + std::string(object) + '\n';
    for (const Vec3& vertex : vertices) append_point_line<3>(text, "v", vertex);
    return text += face_lines;
}

std::uint64_t write_frame_obj(const std::filesystem::path& path, std::string_view object,
                              std::span<const Vec3> vertices, std::string_view face_lines) {
    constexpr std::size_t bytes_per_write = 1 << 17;  // stays in the processor's cache
    OutputFile file(path);
    std::string text = "o " + std::string(object) + '\n';
    for (const Vec3& vertex : vertices) {
        append_point_line<3>(text, "v", vertex);
        if (text.size() < bytes_per_write) continue;
        file.write(text);
        text.clear();
    }
    file.write(text);
    file.write(face_lines);
    return file.finish();
}

FrameMesh parse_frame_obj(std::string_view text, const std::string& file) {
    return FrameObjParser(file).parse(text);
}

}  // namespace sim::formats
