#include "formats/meshes/gltf_tidy.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

#include "formats/bytes.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/json.hpp"
#include "formats/core/text.hpp"
#include "formats/meshes/mesh_limits.hpp"

namespace sim::formats {
namespace {

struct GlbChunks {
    std::string_view json, binary;
};

GlbChunks split_glb(std::string_view bytes, const std::string& file) {
    const auto take = [&](std::size_t size) {
        if (size > bytes.size()) throw InputError(file + ": is cut short, or a length in it is damaged");
        const std::string_view taken = bytes.substr(0, size);
        bytes.remove_prefix(size);
        return taken;
    };
    const std::size_t size = bytes.size();
    const auto [magic, version, stated] = value_at<std::array<std::uint32_t, 3>>(take(12).data());
    if (version != 2)
        throw InputError(file + ": is glTF " + std::to_string(version) + ", and only 2 is read");
    if (stated > size) {
        throw InputError(file + ": is cut short: its header states " + std::to_string(stated) +
                         " bytes, and it holds " + std::to_string(size));
    }
    const auto take_chunk = [&](std::string_view wanted) {
        const std::string_view header = take(8), content = take(value_at<std::uint32_t>(header.data()));
        return header.substr(4).starts_with(wanted) ? content : std::string_view();
    };
    GlbChunks chunks{take_chunk("JSON")};
    if (chunks.json.empty()) throw InputError(file + ": is damaged: its first chunk is not JSON");
    while (chunks.json.ends_with('\0')) chunks.json.remove_suffix(1);  // as some programs pad it
    if (size - bytes.size() < stated) chunks.binary = take_chunk("BIN");
    return chunks;
}

/// What the values at a path must be. A * stands for each item of a list, a % for each member of an object,
/// and a ! ends the name of a member that must be there.
struct GltfRule {
    enum class Kind { index, count, numbers, text, flag };

    std::string_view path;
    Kind kind;
    std::string_view list = {};  ///< that an index counts in
    std::size_t size = 0;        ///< of a list of numbers; 0 for any
};

constexpr auto gltf_rules = [] {
    using enum GltfRule::Kind;
    return std::to_array<GltfRule>({
        {"asset!.version!", text},
        {"extensionsRequired.*", text},
        {"extensionsUsed.*", text},
        {"scene", index, "scenes"},
        {"scenes.*.nodes.*", index, "nodes"},
        {"nodes.*.children.*", index, "nodes"},
        {"nodes.*.mesh", index, "meshes"},
        {"nodes.*.skin", index, "skins"},
        {"nodes.*.matrix", numbers, "", 16},
        {"nodes.*.translation", numbers, "", 3},
        {"nodes.*.rotation", numbers, "", 4},
        {"nodes.*.scale", numbers, "", 3},
        {"nodes.*.weights", numbers},
        {"meshes.*.weights", numbers},
        {"meshes.*.primitives.*.attributes!.%", index, "accessors"},
        {"meshes.*.primitives.*.targets.*.%", index, "accessors"},
        {"meshes.*.primitives.*.indices", index, "accessors"},
        {"meshes.*.primitives.*.mode", count},
        {"skins.*.joints!.*", index, "nodes"},
        {"skins.*.inverseBindMatrices", index, "accessors"},
        {"animations.*.channels.*.sampler!", count},
        {"animations.*.channels.*.target!.node", index, "nodes"},
        {"animations.*.channels.*.target.path!", text},
        {"animations.*.samplers.*.input!", index, "accessors"},
        {"animations.*.samplers.*.output!", index, "accessors"},
        {"animations.*.samplers.*.interpolation", text},
        {"accessors.*.bufferView", index, "bufferViews"},
        {"accessors.*.byteOffset", count},
        {"accessors.*.componentType!", count},
        {"accessors.*.count!", count},
        {"accessors.*.normalized", flag},
        {"accessors.*.sparse.count!", count},
        {"accessors.*.sparse.indices!.bufferView!", index, "bufferViews"},
        {"accessors.*.sparse.indices.byteOffset", count},
        {"accessors.*.sparse.indices.componentType!", count},
        {"accessors.*.sparse.values!.bufferView!", index, "bufferViews"},
        {"accessors.*.sparse.values.byteOffset", count},
        {"bufferViews.*.buffer!", index, "buffers"},
        {"bufferViews.*.byteOffset", count},
        {"bufferViews.*.byteLength!", count},
        {"bufferViews.*.byteStride", count},
        {"buffers.*.byteLength!", count},
        {"buffers.*.uri", text},
    });
}();

/// Holds a document to one rule.
class GltfRuleCheck {
public:
    GltfRuleCheck(const Json& root, const GltfRule& rule, const std::string& file)
        : root_(root), rule_(rule), parts_(split_list(rule.path, '.')), file_(file) {}

    void follow(const Json& value, std::size_t depth = 0, const std::string& path = "") const {
        if (depth == parts_.size()) return check(value, path);
        std::string part = parts_[depth];
        if (part == "*" ? !value.is_array() : !value.is_object())
            fail(path, part == "*" ? "expected a list" : "expected an object");
        const std::string prefix = path.empty() ? "" : path + '.';
        if (part == "*" || part == "%") {
            for (const auto& item : value.items()) follow(item.value(), depth + 1, prefix + item.key());
            return;
        }
        const bool is_required = part.ends_with('!');
        if (is_required) part.pop_back();
        if (const Json* member = find_member(value, part)) return follow(*member, depth + 1, prefix + part);
        if (is_required) fail(prefix + part, "is missing");
    }

private:
    [[noreturn]] void fail(const std::string& path, const std::string& cause) const {
        throw InputError(file_ + ": " + (path.empty() ? "" : path + ": ") + cause);
    }

    static bool is_below(const Json& value, std::size_t end) {
        return value.is_number_integer() && value >= 0 && value < end;
    }

    bool holds_numbers(const Json& value) const {
        const auto is_sound = [](const Json& item) {
            return item.is_number() && is_coordinate(item.get<double>());
        };
        return value.is_array() && (rule_.size == 0 || value.size() == rule_.size) &&
               std::all_of(value.begin(), value.end(), is_sound);
    }

    void check(const Json& value, const std::string& path) const {
        using enum GltfRule::Kind;
        if (rule_.kind == text && !value.is_string()) fail(path, "expected a string");
        if (rule_.kind == flag && !value.is_boolean()) fail(path, "expected true or false");
        if (rule_.kind == count && !is_below(value, limits::most_asset_bytes))
            fail(path, "expected a whole number that a file can hold");
        if (rule_.kind == numbers && !holds_numbers(value))
            fail(path, "expected " + (rule_.size == 0 ? "" : std::to_string(rule_.size) + ' ') +
                           "numbers up to 1e15");
        if (rule_.kind != index) return;
        const Json* list = find_member(root_, rule_.list);
        const std::size_t size = list == nullptr ? 0 : list->size();
        if (!is_below(value, size))
            fail(path, "names none of the file's " + std::to_string(size) + ' ' + std::string(rule_.list));
    }

    const Json& root_;
    const GltfRule& rule_;
    std::vector<std::string> parts_;
    const std::string& file_;
};

void require_gltf_2(const Json& root, const std::string& file) {
    const Json* asset = root.is_object() ? find_member(root, "asset") : nullptr;
    const Json* version = asset != nullptr ? find_member(*asset, "version") : nullptr;
    if (version == nullptr || !version->is_string() || !version->get<std::string>().starts_with('2'))
        throw InputError(file + ": is not glTF 2, which its `asset.version` would state");
}

/// Those that change only the looks do no harm, and accessors are read in any type.
void require_known_extensions(const Json& root, const std::string& file) {
    constexpr std::string_view harmless[] = {"_materials_",          "_texture_",   "_lights_",
                                             "_techniques_",         "_technique_", "_xmp",
                                             "KHR_mesh_quantization"};
    const auto refuse = [&](const std::string& name) {
        throw InputError(file + ": needs the extension " + excerpt(name) +
                         ", which is not read; export it again without that");
    };
    for (const std::string name : root.value("extensionsRequired", Json::array())) {
        if (std::ranges::none_of(harmless,
                                 [&](std::string_view part) { return name.find(part) != name.npos; }))
            refuse(name);
    }
    // A file may call this one optional, but without it all copies of a mesh but one would be lost.
    for (const std::string name : root.value("extensionsUsed", Json::array())) {
        if (name == "EXT_mesh_gpu_instancing") refuse(name);
    }
}

/// In either case a part of the node's transform would be dropped.
void require_plain_matrices(const Json& nodes, const std::string& file) {
    constexpr double rounding = 1e-4;
    for (const auto& node : nodes.items()) {
        const Json* matrix = find_member(node.value(), "matrix");
        if (matrix == nullptr) continue;
        const std::string place = file + ": nodes." + node.key() + ".matrix: ";
        for (const char* part : {"translation", "rotation", "scale"}) {
            if (node.value().contains(part)) throw InputError(place + "cannot stand beside `" + part + '`');
        }
        const auto is_off = [&](std::size_t entry, double wanted) {
            return abs((*matrix)[entry].get<double>() - wanted) > rounding;
        };
        if (is_off(3, 0) || is_off(7, 0) || is_off(11, 0) || is_off(15, 1))
            throw InputError(place + "its last row must be 0, 0, 0, 1; glTF lists a matrix column by column");
    }
}

/// tinygltf knows a few media types, but a browser gives a buffer whichever its system has for ".bin".
void set_binary_media_type(std::string& data_uri) {
    if (const std::size_t end = data_uri.find(";base64,"); end != data_uri.npos)
        data_uri.replace(0, end, "data:application/octet-stream");
}

/// Undoes the escapes of a relative URI. Its messages start with `place`.
std::string path_in_uri(const std::string& uri, const std::string& place) {
    std::string path;
    for (std::size_t at = 0; at < uri.size(); ++at) {
        unsigned char byte = 0;
        const char* digits = &uri[at] + 1;
        const bool is_escape = uri[at] == '%' && at + 2 < uri.size() &&
                               std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        path += is_escape ? static_cast<char>(byte) : uri[at] == '\\' ? '/' : uri[at];
        if (is_escape) at += 2;
    }
    const bool has_scheme = uri.find(':') < uri.find('/');
    if (path.empty() || has_scheme || path.starts_with('/') || find_invalid_utf8(path) != path.npos ||
        std::ranges::any_of(path, [](unsigned char letter) { return letter < ' '; }))
        throw InputError(place + ": " + excerpt(uri) + " is not a path from the folder of this file");
    return path;
}

/// Takes the content of each buffer but those in data URIs, which tinygltf decodes.
std::vector<std::string> take_buffers(Json& buffers, std::string_view binary, const std::string& file,
                                      ReadBuffer read_buffer) {
    std::vector<std::string> contents;
    std::size_t total = 0;
    for (Json& buffer : buffers) {
        const std::string number = std::to_string(contents.size()),
                          place = (file + ": buffers.").append(number);
        std::string& content = contents.emplace_back();
        const Json* uri = find_member(buffer, "uri");
        if (uri != nullptr && uri->get_ref<const std::string&>().starts_with("data:")) {
            set_binary_media_type(buffer["uri"].get_ref<std::string&>());
            continue;
        }
        const std::string path = uri == nullptr ? "" : path_in_uri(*uri, place);
        content = uri == nullptr ? std::string(std::exchange(binary, {})) : read_buffer(path);
        if ((total += content.size()) > limits::most_asset_bytes)
            throw InputError(file + ": is too large with its buffers; the limit is 2 GB");
        const auto stated = buffer["byteLength"].get<std::size_t>();
        if (content.size() < stated) {
            throw InputError(place + ": " + (uri == nullptr ? "the binary chunk" : path) +
                             " is cut short: it holds " + std::to_string(content.size()) + " of " +
                             std::to_string(stated) + " bytes");
        }
        content.resize(stated);
        buffer["uri"] = number;
    }
    return contents;
}

}  // namespace

TidyGltf tidy_gltf(std::string_view bytes, const std::string& file, ReadBuffer read_buffer) {
    const GlbChunks chunks = bytes.starts_with("glTF") ? split_glb(bytes, file) : GlbChunks{bytes};
    Json root = parse_json(decode_text(chunks.json, file), file);
    require_gltf_2(root, file);
    for (const GltfRule& rule : gltf_rules) GltfRuleCheck(root, rule, file).follow(root);
    require_known_extensions(root, file);
    if (const Json* nodes = find_member(root, "nodes")) require_plain_matrices(*nodes, file);

    TidyGltf tidy;
    if (root.contains("buffers"))
        tidy.buffers = take_buffers(root["buffers"], chunks.binary, file, read_buffer);
    Json kept = Json::object();
    for (const char* key : {"asset", "scene", "scenes", "nodes", "meshes", "skins", "animations", "accessors",
                            "bufferViews", "buffers"}) {
        if (root.contains(key)) kept[key] = std::move(root[key]);
    }
    tidy.json = kept.dump();
    return tidy;
}

}  // namespace sim::formats
