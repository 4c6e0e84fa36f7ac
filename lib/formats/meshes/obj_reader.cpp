// tinyobjloader parses the vertices and faces. It reads 0,5, nan and junk as 0 and lets bad indices through,
// so a strict pass goes first, which names the line of a mistake and hands on each statement in its plain
// spelling.
#include "formats/meshes/obj_reader.hpp"

#include <algorithm>
#include <cassert>
#include <charconv>
#include <sstream>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "formats/meshes/mesh_limits.hpp"
#include "kernels/geometry/mesh/polygon.hpp"

// tinyobjloader's routine for numbers rounds each digit, and calls pow, so its last bits would follow the
// machine. The macro adds an argument to each call of it, and the call then goes to this exact overload. In
// the library's own definition the same words declare a parameter of another type.
namespace tinyobj {
struct Exactly {};
static bool tryParseDouble(const char* first, const char* last, double* number, Exactly /*tag*/) {
    const std::optional<double> value = sim::formats::parse_number({first, last}, true);
    if (value) *number = *value;
    return value.has_value();
}
}  // namespace tinyobj
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#define tryParseDouble(first, last, number) tryParseDouble(first, last, number, Exactly())
#define TINYOBJLOADER_USE_DOUBLE
#define TINYOBJLOADER_IMPLEMENTATION  // rather than one more shared library to load at the start of each run
#include <tiny_obj_loader.h>
#undef tryParseDouble
#pragma GCC diagnostic pop

namespace sim::formats {
namespace {

/// These statements say nothing about the surface.
constexpr std::string_view ignored_statements[] = {
    "vn",       "o",     "g",     "s",      "usemtl", "mtllib", "l",      "p",          "vp",
    "vc",       "vw",    "t",     "mg",     "lod",    "bevel",  "usemap", "maplib",     "c_interp",
    "d_interp", "ctech", "stech", "cstype", "deg",    "bmat",   "step",   "curv",       "curv2",
    "parm",     "trim",  "hole",  "scrv",   "sp",     "end",    "con",    "shadow_obj", "trace_obj"};

bool is_obj_keyword(std::string_view word) {
    return word == "v" || word == "vt" || word == "f" ||
           std::ranges::find(ignored_statements, word) != std::end(ignored_statements);
}

/// The statements of a file as words, without comments and with continued lines joined.
class ObjStatements {
public:
    explicit ObjStatements(std::string_view text) : rest_(text) {}

    bool next() {
        words_.clear();
        while (words_.empty() && !rest_.empty()) {
            line_ = lines_read_ + 1;
            while (append_line() && !starts_statement(rest_)) {
            }
        }
        return !words_.empty();
    }

    std::string_view keyword() const { return words_.front(); }
    std::span<const std::string_view> arguments() const { return std::span(words_).subspan(1); }
    std::size_t line() const { return line_; }

private:
    static std::string_view take_word(std::string_view& text) {
        const auto is_blank = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
        const auto* first = std::ranges::find_if_not(text, is_blank);
        const auto* last = std::find_if(first, text.end(), is_blank);
        text = {last, text.end()};
        return {first, last};
    }

    /// A name may end in a backslash, as a Windows folder does, and must not swallow the next statement.
    static bool starts_statement(std::string_view text) { return is_obj_keyword(take_word(text)); }

    /// Older programs on Windows write infinity as 1.#INF and NaN as -1.#IND, which must not be read as 1.
    static std::string_view without_comment(std::string_view line) {
        std::size_t mark = line.find('#');
        while (mark != line.npos && line.substr(0, mark).ends_with("1.")) mark = line.find('#', mark + 1);
        return line.substr(0, mark);
    }

    /// Returns whether the line asks to be continued.
    bool append_line() {
        std::string_view text = rest_.substr(0, rest_.find('\n'));
        rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
        ++lines_read_;
        text = without_comment(text);
        while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
        const bool continued = text.ends_with('\\');
        if (continued) text.remove_suffix(1);
        for (auto word = take_word(text); !word.empty(); word = take_word(text)) words_.push_back(word);
        return continued;
    }

    std::string_view rest_;
    std::vector<std::string_view> words_;
    std::size_t line_ = 0;
    std::size_t lines_read_ = 0;
};

/// The strict pass. It keeps only the statements v, vt and f.
class ObjTidier {
public:
    ObjTidier(std::string_view text, const std::string& file) : statements_(text), file_(file) {}

    std::string tidy() && {
        while (statements_.next()) {
            const std::string_view keyword = statements_.keyword();
            if (keyword == "v") {
                add_vertex();
            } else if (keyword == "vt") {
                add_uv();
            } else if (keyword == "f") {
                add_face();
            } else if (keyword == "surf") {
                fail("free-form surfaces are not read; export the model as polygons");
            } else if (!is_obj_keyword(keyword)) {
                fail(excerpt(keyword) + " is not a statement of a Wavefront OBJ file, such as v or f");
            }
        }
        require_in_file(vertices_, "vertex");
        // Some exporters write indices of texture coordinates and leave the coordinates out.
        if (uvs_.count > 0) require_in_file(uvs_, "texture coordinate");
        return std::move(tidy_);
    }

private:
    /// The vertices or the texture coordinates so far. A face may name one that comes later.
    struct Numbered {
        int count = 0;
        int highest_named = 0;
        std::size_t line_of_highest = 0;
    };

    void require_in_file(const Numbered& all, const std::string& what) const {
        if (all.highest_named <= all.count) return;
        throw InputError(file_, all.line_of_highest,
                         "the face names " + what + " " + std::to_string(all.highest_named) +
                             ", but the file has " + std::to_string(all.count));
    }

    void keep(std::span<const std::string_view> words) {
        tidy_ += statements_.keyword();
        for (const std::string_view word : words) (tidy_ += ' ') += word;
        tidy_ += '\n';
    }

    /// Whatever is read of a statement is ASCII, so a byte of another encoding in it always leads here.
    [[noreturn]] void fail(const std::string& cause) const {
        require_utf8(statements_.keyword(), file_, statements_.line());
        for (const std::string_view word : statements_.arguments())
            require_utf8(word, file_, statements_.line());
        throw InputError(file_, statements_.line(), cause);
    }

    void check_number(std::string_view word) const {
        const std::optional<double> value = parse_number(word, true);
        if (!value) fail(excerpt(word) + " is not a finite number");
        if (!is_coordinate(*value)) fail(excerpt(word) + " is too large; the limit is 1e15");
    }

    /// Beside decimal points, the comma of 1,250 may as well mark thousands.
    void check_coordinate(std::string_view word) {
        check_number(word);
        has_points_ = has_points_ || word.find('.') != std::string_view::npos;
        has_commas_ = has_commas_ || word.find(',') != std::string_view::npos;
        if (has_points_ && has_commas_) {
            fail("the vertices mix decimal points and commas, here in " + excerpt(word) +
                 "; use one of them");
        }
    }

    void add_vertex() {
        const auto words = statements_.arguments();
        const std::size_t count = words.size();
        // A weight shapes only rational curves and surfaces, so it does not move a polygon's vertex.
        const bool has_weight = count == 4, has_colour = count == 6 || count == 7;
        if (count != 3 && !has_weight && !has_colour) {
            fail("a vertex is x y z, which a weight or a colour may follow, but this one has " +
                 std::to_string(count) + " values");
        }
        for (const std::string_view word : words.first(3)) check_coordinate(word);
        for (const std::string_view word : words.subspan(3)) check_number(word);
        ++vertices_.count;
        keep(words.first(3));
    }

    void add_uv() {
        const auto words = statements_.arguments();
        if (words.empty() || words.size() > 3) fail("a texture coordinate has one to three numbers");
        const auto used = words.first(std::min<std::size_t>(words.size(), 2));
        for (const std::string_view word : used) check_number(word);
        ++uvs_.count;
        keep(used);
    }

    /// Gives 0 for an index that is left out.
    int index(std::string_view digits, std::string_view corner) const {
        int value = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
        if (!digits.empty() && (error != std::errc{} || end != digits.data() + digits.size())) {
            fail(excerpt(corner) + " is not a corner of a face, such as 7, 7/2, 7//4 or 7/2/4");
        }
        return value;
    }

    void note_index(Numbered& all, int index, std::string_view corner) const {
        if (index < -all.count) fail(excerpt(corner) + " counts back past the start of the file");
        if (index > all.highest_named) all = {all.count, index, statements_.line()};
    }

    void check_corner(std::string_view corner) {
        std::string_view rest = corner;
        const auto take_part = [&] {
            const std::string_view part = rest.substr(0, rest.find('/'));
            rest.remove_prefix(std::min(part.size() + 1, rest.size()));
            return part;
        };
        const std::string_view vertex = take_part(), uv = take_part();
        const int vertex_index = index(vertex, corner), uv_index = index(uv, corner);
        index(rest, corner);
        if (vertex_index == 0) fail(excerpt(corner) + " names no vertex: an OBJ file counts from 1");
        note_index(vertices_, vertex_index, corner);
        note_index(uvs_, uv_index, corner);
    }

    void add_face() {
        const auto corners = statements_.arguments();
        if (corners.size() < 3 || corners.size() > most_corners) {
            fail("a face needs 3 to " + std::to_string(most_corners) + " corners, but this one has " +
                 std::to_string(corners.size()));
        }
        for (const std::string_view corner : corners) check_corner(corner);
        keep(corners);
    }

    ObjStatements statements_;
    const std::string& file_;
    std::string tidy_;
    Numbered vertices_, uvs_;
    bool has_points_ = false;
    bool has_commas_ = false;
};

/// What tinyobjloader reads. Its own triangulation is wrong for concave polygons, so the faces stay whole.
struct ObjContent {
    std::vector<Vec3> vertices;
    std::vector<Vec2> uvs;
    std::vector<tinyobj::index_t> corners;  ///< counted from 0, with -1 for no texture coordinate
    std::vector<int> face_sizes;
};

ObjContent read_content(std::string tidy) {
    tinyobj::callback_t on;
    on.vertex_cb = [](void* content, double x, double y, double z, double /*weight*/) {
        static_cast<ObjContent*>(content)->vertices.push_back({x, y, z});
    };
    on.texcoord_cb = [](void* content, double u, double v, double /*w*/) {
        static_cast<ObjContent*>(content)->uvs.push_back({u, v});
    };
    on.index_cb = [](void* content, tinyobj::index_t* corners, int count) {
        auto& [vertices, uvs, all_corners, face_sizes] = *static_cast<ObjContent*>(content);
        const auto from_zero = [](int index, std::size_t so_far) {
            return index + (index < 0 ? int(so_far) : -1);
        };
        for (tinyobj::index_t corner : std::span(corners, count)) {
            corner.vertex_index = from_zero(corner.vertex_index, vertices.size());
            corner.texcoord_index = from_zero(corner.texcoord_index, uvs.size());
            all_corners.push_back(corner);
        }
        face_sizes.push_back(count);
    };
    ObjContent content;
    std::istringstream stream(std::move(tidy));
    tinyobj::LoadObjWithCallback(stream, on, &content);
    return content;
}

/// Corners without a texture coordinate get `default_uv`, unless the mesh has none at all.
void add_polygon(Mesh& mesh, std::span<const tinyobj::index_t> corners, std::optional<int> default_uv) {
    const auto add = [&](const Triangle& of_corners) {
        Triangle vertices{}, uvs{};
        for (int k = 0; k < 3; ++k) {
            const tinyobj::index_t& corner = corners[of_corners[k]];
            assert(corner.vertex_index >= 0 && corner.vertex_index < std::ssize(mesh.vertices));
            vertices[k] = static_cast<std::uint32_t>(corner.vertex_index);
            uvs[k] = static_cast<std::uint32_t>(corner.texcoord_index < 0 ? default_uv.value_or(0)
                                                                          : corner.texcoord_index);
        }
        mesh.triangles.push_back(vertices);
        if (default_uv) mesh.uv_triangles.push_back(uvs);
    };
    if (corners.size() == 3) return add({0, 1, 2});
    std::vector<Vec3> polygon;
    for (const tinyobj::index_t& corner : corners) polygon.push_back(mesh.vertices[corner.vertex_index]);
    for (const Triangle& triangle : triangulate(polygon)) add(triangle);
}

}  // namespace

Mesh parse_obj(std::string_view text, const std::string& file) {
    auto [vertices, uvs, corners, face_sizes] = read_content(ObjTidier(text, file).tidy());
    if (corners.empty()) throw InputError(file + ": it has no faces (`f` lines), so it is not a mesh");

    const auto has_uv = [](const tinyobj::index_t& corner) { return corner.texcoord_index >= 0; };
    const bool textured = !uvs.empty() && std::ranges::any_of(corners, has_uv);
    const auto uv_count = static_cast<int>(uvs.size());
    Mesh mesh;
    mesh.vertices = std::move(vertices);
    if (textured) mesh.uvs = std::move(uvs);
    if (textured && !std::ranges::all_of(corners, has_uv)) mesh.uvs.emplace_back();

    std::span<const tinyobj::index_t> rest(corners);
    for (const int size : face_sizes) {
        add_polygon(mesh, rest.first(size), textured ? std::optional(uv_count) : std::nullopt);
        rest = rest.subspan(size);
    }
    return mesh;
}

}  // namespace sim::formats
