#include "formats/meshes/ply_reader.hpp"

#include <utility>

#include "formats/bytes.hpp"
#include "formats/core/number_text.hpp"
#include "formats/meshes/mesh_limits.hpp"
#include "formats/meshes/words.hpp"
#include "kernels/geometry/mesh/polygon.hpp"

namespace sim::formats {
namespace {

struct PlyType {
    std::string_view name, other_name;
    std::size_t size;
    double (*read)(const char*);
};

template <class Value>
constexpr PlyType ply_type(std::string_view name, std::string_view other_name) {
    return {name, other_name, sizeof(Value), number_at<Value>};
}

/// Those of 64 bits are not in the specification, but meshio writes them.
constexpr PlyType ply_types[] = {
    ply_type<std::int8_t>("char", "int8"),    ply_type<std::uint8_t>("uchar", "uint8"),
    ply_type<std::int16_t>("short", "int16"), ply_type<std::uint16_t>("ushort", "uint16"),
    ply_type<std::int32_t>("int", "int32"),   ply_type<std::uint32_t>("uint", "uint32"),
    ply_type<std::int64_t>("long", "int64"),  ply_type<std::uint64_t>("ulong", "uint64"),
    ply_type<float>("float", "float32"),      ply_type<double>("double", "float64")};

/// What a property means to a mesh.
enum class PlyRole { x, y, z, u, v, corners, corner_uvs, ignored };

PlyRole ply_role(const std::string& element, const std::string& name, bool is_list) {
    if (element == "vertex" && !is_list) {
        if (name == "x" || name == "y" || name == "z") return static_cast<PlyRole>(name[0] - 'x');
        if (name == "u" || name == "s" || name == "texture_u") return PlyRole::u;
        if (name == "v" || name == "t" || name == "texture_v") return PlyRole::v;
    } else if (element == "face" && is_list) {
        if (name == "vertex_indices" || name == "vertex_index") return PlyRole::corners;
        if (name == "texcoord") return PlyRole::corner_uvs;
    }
    return PlyRole::ignored;
}

struct PlyProperty {
    const PlyType* length_type = nullptr;  ///< of a list
    const PlyType* type = nullptr;
    PlyRole role = PlyRole::ignored;
};

struct PlyElement {
    std::string name;
    std::size_t count = 0;
    std::vector<PlyProperty> properties;

    bool has(PlyRole role) const { return std::ranges::count(properties, role, &PlyProperty::role) > 0; }
};

bool is_whole_below(double value, double end) { return value >= 0 && value < end && value == floor(value); }

class PlyHeader {
public:
    /// `text` ends with "end_header".
    PlyHeader(std::string_view text, const std::string& file) : words_(text, file) {
        if (const std::string word = keyword(); word != "ply") words_.fail_expecting("`ply`", word);
        for (std::string word; (word = keyword()) != "end_header"; words_.skip_line()) {
            if (word == "format") {
                read_format();
            } else if (word == "element") {
                read_element();
            } else if (word == "property") {
                read_property();
            } else if (word.empty() || (word != "comment" && word != "obj_info" && !elements.empty())) {
                // Above the first element any line is a comment, as old versions of Blender wrote them.
                words_.fail_expecting("`element`, `comment` or `end_header`", word);
            }
        }
        if (format.empty()) words_.fail("the header has no `format`");
    }

    const PlyElement* find(std::string_view name) const {
        const auto found = std::ranges::find(elements, name, &PlyElement::name);
        return found == elements.end() ? nullptr : &*found;
    }

    std::string format;
    std::vector<PlyElement> elements;

private:
    std::string keyword() { return in_lower_case(words_.next()); }

    void read_format() {
        format = keyword();
        if (format != "ascii" && format != "binary_little_endian" && format != "binary_big_endian")
            words_.fail_expecting("`ascii`, `binary_little_endian` or `binary_big_endian`", format);
    }

    void read_element() {
        const std::string name = keyword(), word = keyword();
        if ((name == "vertex" || name == "face") && find(name) != nullptr)
            words_.fail("the element `" + name + "` is declared twice");
        const double count = exact_number(word).value_or(-1);
        if (!is_whole_below(count, limits::most_asset_bytes))
            words_.fail_expecting("a count that a file can hold", word);
        elements.push_back({name, static_cast<std::size_t>(count)});
    }

    const PlyType* type_called(const std::string& word) const {
        for (const PlyType& type : ply_types) {
            if (word == type.name || word == type.other_name) return &type;
        }
        words_.fail_expecting("a type, such as `float` or `int`", word);
    }

    void read_property() {
        if (elements.empty()) words_.fail("a property needs an `element` above it");
        PlyProperty property;
        const std::string first = keyword();
        if (first == "list") property.length_type = type_called(keyword());
        property.type = type_called(first == "list" ? keyword() : first);
        PlyElement& element = elements.back();
        const std::string name = keyword();
        property.role = ply_role(element.name, name, first == "list");
        if (property.role == PlyRole::corners && element.has(property.role))
            words_.fail("a face has two lists of vertices");
        element.properties.push_back(property);
    }

    WordReader words_;
};

/// The numbers after the header, in any of the three formats.
class PlyValues {
public:
    PlyValues(std::string_view body, const std::string& format, const std::string& file, std::size_t line)
        : rest_(body), is_big_endian_(format == "binary_big_endian"), file_(file) {
        if (format == "ascii") words_.emplace(body, file, line);
    }

    /// In text a row is a line. Were it not held to that, one lost number would shift all later ones.
    void start_row(const PlyElement& element, std::size_t row) {
        element_ = &element;
        row_ = row;
        is_row_begun_ = false;
    }

    void end_row() const {
        if (words_ && !words_->is_at_line_end() && !words_->is_at_end())
            fail("its line has more numbers than the header states");
    }

    double next(const PlyType& type) {
        if (words_) return next_word();
        if (rest_.size() < type.size) fail_as_cut();
        std::array<char, 8> bytes{};
        rest_.remove_prefix(rest_.copy(bytes.data(), type.size));
        if (is_big_endian_) std::ranges::reverse(std::span(bytes).first(type.size));
        return type.read(bytes.data());
    }

    void require_end() {
        const std::string cause = "it holds more than its header states";
        if (words_ && !words_->next().empty()) words_->fail(cause);
        if (!words_ && rest_.find_first_not_of("\r\n") != rest_.npos) throw InputError(file_ + ": " + cause);
    }

    [[noreturn]] void fail(const std::string& cause) const {
        const std::string text =
            with_invalid_utf8_marked(element_->name) + ' ' + std::to_string(row_) + ": " + cause;
        if (words_) words_->fail(text);
        throw InputError(file_ + ": " + text);
    }

private:
    [[noreturn]] void fail_as_cut() const {
        fail("the file is cut short; its header states " + std::to_string(element_->count));
    }

    double next_word() {
        if (std::exchange(is_row_begun_, true) && words_->is_at_line_end())
            fail("its line has fewer numbers than the header states");
        const std::string_view word = words_->next();
        if (word.empty()) fail_as_cut();
        std::optional<double> value = exact_number(word);  // a normal may be NaN
        if (!value) value = parse_number(word, true);
        if (!value) words_->fail_expecting("a number", word);
        return *value;
    }

    std::optional<WordReader> words_;
    std::string_view rest_;
    bool is_big_endian_;
    const std::string& file_;
    const PlyElement* element_ = nullptr;
    std::size_t row_ = 0;
    bool is_row_begun_ = false;
};

/// Keeps the faces whole until the end, for a file may have its vertices after them.
class PlyBody {
public:
    PlyBody(PlyValues& values, const PlyElement& vertices, const PlyElement& faces)
        : values_(values), vertices_(vertices), faces_(faces) {}

    void read(const PlyElement& element) {
        const bool has_uvs = element.has(PlyRole::u) && element.has(PlyRole::v);
        for (std::size_t row = 0; row < element.count && !element.properties.empty(); ++row) {
            values_.start_row(element, row);
            for (const PlyProperty& property : element.properties) read(property);
            values_.end_row();
            if (&element == &faces_) end_face();
            if (&element != &vertices_) continue;
            mesh_.vertices.push_back({scalars_[0], scalars_[1], scalars_[2]});
            if (has_uvs) mesh_.uvs.push_back({scalars_[3], scalars_[4]});
        }
    }

    Mesh mesh() && {
        const bool by_corner = !corner_uvs_.empty();
        std::uint32_t first = 0;
        for (const std::uint32_t end : face_ends_) {
            std::vector<Vec3> polygon;
            for (std::uint32_t at = first; at < end; ++at) polygon.push_back(mesh_.vertices[corners_[at]]);
            for (const auto& [a, b, c] :
                 end == first + 3 ? std::vector{Triangle{0, 1, 2}} : triangulate(polygon)) {
                mesh_.triangles.push_back({corners_[first + a], corners_[first + b], corners_[first + c]});
                if (by_corner) mesh_.uv_triangles.push_back({first + a, first + b, first + c});
            }
            first = end;
        }
        if (by_corner) {
            corner_uvs_.resize(corners_.size());
            mesh_.uvs = std::move(corner_uvs_);
        } else if (!mesh_.uvs.empty()) {
            mesh_.uv_triangles = mesh_.triangles;
        }
        return std::move(mesh_);
    }

private:
    void read(const PlyProperty& property) {
        const double length = property.length_type == nullptr ? 1 : values_.next(*property.length_type);
        if (!is_whole_below(length, limits::most_asset_bytes))
            values_.fail("a list cannot have " + number_text(length) + " items");
        for (auto left = static_cast<std::size_t>(length); left > 0; --left)
            take(property.role, values_.next(*property.type));
    }

    void take(PlyRole role, double value) {
        if (role == PlyRole::ignored) return;
        if (role == PlyRole::corners) {
            if (!is_whole_below(value, static_cast<double>(vertices_.count))) {
                values_.fail("it names vertex " + number_text(value) + ", but the file has " +
                             std::to_string(vertices_.count) + ", counted from 0");
            }
            return corners_.push_back(static_cast<std::uint32_t>(value));
        }
        if (!is_coordinate(value)) values_.fail("a coordinate is beyond 1e15, or not a number");
        if (role == PlyRole::corner_uvs) return face_uvs_.push_back(value);
        scalars_[static_cast<std::size_t>(role)] = value;
    }

    void end_face() {
        const std::size_t first = face_ends_.empty() ? 0 : face_ends_.back(), size = corners_.size() - first;
        if (size == 1 || size == 2) {  // a point or a line
            corners_.resize(first);
            return face_uvs_.clear();
        }
        if (size == 0 || size > most_corners) {
            values_.fail("a face needs 3 to " + std::to_string(most_corners) + " corners, but this one has " +
                         std::to_string(size));
        }
        face_ends_.push_back(static_cast<std::uint32_t>(corners_.size()));
        if (face_uvs_.empty()) return;
        if (face_uvs_.size() != 2 * size) values_.fail("`texcoord` needs two numbers for each corner");
        corner_uvs_.resize(first);
        for (std::size_t at = 0; at < 2 * size; at += 2)
            corner_uvs_.push_back({face_uvs_[at], face_uvs_[at + 1]});
        face_uvs_.clear();
    }

    PlyValues& values_;
    const PlyElement &vertices_, &faces_;
    std::array<double, 5> scalars_{};  ///< of the vertex that is being read, by role
    std::vector<double> face_uvs_;     ///< of the face that is being read
    std::vector<std::uint32_t> corners_, face_ends_;
    std::vector<Vec2> corner_uvs_;
    Mesh mesh_;
};

/// Gives the size of the header, without its last line end.
std::size_t ply_header_size(std::string_view bytes, const std::string& file) {
    constexpr std::string_view mark = "end_header";
    for (std::size_t at = bytes.find(mark, 1); at != bytes.npos; at = bytes.find(mark, at + 1)) {
        if (bytes[at - 1] != '\n' && bytes[at - 1] != '\r') continue;
        return std::min(bytes.find_first_not_of(" \t", at + mark.size()), bytes.size());
    }
    normalize_text(bytes.substr(0, 32), file);  // names a Git LFS pointer, an archive or UTF-16
    throw InputError(file + ": has no `end_header`, so it is cut short or is not PLY");
}

}  // namespace

Mesh parse_ply(std::string_view bytes, const std::string& file) {
    const std::size_t header_size = ply_header_size(bytes, file);
    const std::string header_text = normalize_text(bytes.substr(0, header_size), file);
    const PlyHeader header(header_text, file);
    const PlyElement *vertices = header.find("vertex"), *faces = header.find("face");
    if (vertices == nullptr || !vertices->has(PlyRole::x) || !vertices->has(PlyRole::y) ||
        !vertices->has(PlyRole::z))
        throw InputError(file + ": it has no element `vertex` with x, y and z");
    if (faces == nullptr || faces->count == 0 || !faces->has(PlyRole::corners))
        throw InputError(file + ": it has no faces with `vertex_indices`, so it is not a mesh");

    std::string_view body = bytes.substr(header_size);
    body.remove_prefix(body.starts_with("\r\n") ? 2 : std::min<std::size_t>(body.size(), 1));
    const std::string text = header.format == "ascii" ? normalize_text(body, file) : "";
    PlyValues values(header.format == "ascii" ? text : body, header.format, file,
                     2 + static_cast<std::size_t>(std::ranges::count(header_text, '\n')));
    PlyBody content(values, *vertices, *faces);
    for (const PlyElement& element : header.elements) content.read(element);
    values.require_end();
    Mesh mesh = std::move(content).mesh();
    if (mesh.triangles.empty())
        throw InputError(file + ": it has only points and lines, so it is not a mesh");
    return mesh;
}

}  // namespace sim::formats
