// A scene's JSON while it is read: every value can say where it came from.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/core/errors.hpp"
#include "scene/keys/asset_store.hpp"
#include "scene/keys/source.hpp"

namespace sim::scene {

using formats::Json;
using formats::JsonLines;
class Document;

/// A mistake at one key. The message is "ORIGIN: KEY.PATH: cause".
struct WrongKey : InputError {
    WrongKey(const std::string& origin, std::string path, std::string what);
    std::string key, cause;
};

/// One value of a document.
class Node {
public:
    Node(Document& document, Json& json, JsonLines& lines)
        : document_(&document), json_(&json), lines_(&lines) {}

    Document& document() const { return *document_; }
    const Json& json() const { return *json_; }

    bool is_null() const;
    bool is_number() const;
    bool is_string() const;
    bool is_array() const;
    bool is_object() const;

    // Each fails unless the value is of that kind.
    double number() const;
    bool boolean() const;
    const std::string& text() const;
    std::filesystem::path path() const;
    std::vector<Node> items() const;
    std::vector<std::pair<std::string, Node>> members() const;

    std::optional<Node> find(std::string_view key) const;

    int line() const { return lines_->line; }
    /// Gives 0 for a value from the remotest base, and more for one from each later file and override.
    int turn() const;
    /// Tells whether the value stands in a file that extends another.
    bool is_from_extension() const;
    /// Tells whether the value is a `type` that stands in place of a base's, whose line it then holds inside.
    bool replaces_a_type() const { return is_string() && !lines_->inside.empty(); }
    /// Tells whether the value is an object that was made only because an override's path led through it.
    bool is_waypoint() const;
    /// An override such as gravity.1=-1.62 leaves the waypoint {"1": -1.62} where the scene has no list. This
    /// lays its items over the default, `list`.
    void complete_list(Json list) const;
    void erase(std::string_view key) const;

    /// Throws WrongKey.
    [[noreturn]] void fail(const std::string& cause) const;
    /// Fails at a dotted path below this value, which need not be written in the file.
    [[noreturn]] void fail_at(std::string_view path, const std::string& cause) const;
    /// Fails with a cause such as: expected a number, not "abc".
    [[noreturn]] void fail_expecting(const std::string& wanted) const;

    bool has_default = false;  ///< the setting that this value is read into already holds a default

private:
    friend class Document;
    /// Finds the member or the item that one part of a path names.
    std::optional<Node> child(const std::string& part) const;

    Document* document_;
    Json* json_;
    JsonLines* lines_;  ///< has the shape of `json_` at all times
};

class Document {
public:
    /// Applies the source's overrides. What is read goes into `asset_hashes`, and what is assumed into
    /// `notices`.
    Document(Source source, AssetStore& assets, std::map<std::string, std::string>& asset_hashes,
             std::vector<std::string>& notices);

    ~Document();

    Node root() { return {*this, *root_, lines_}; }

    /// Gives a path such as "objects.ball.position.1".
    std::string path_of(const Json& value) const;

    /// A file that the scene names at `node`.
    struct File {
        std::string name;  ///< as a run folder may hold it: never absolute
        std::filesystem::path path;
        const std::string& text;
    };
    /// Fails unless the text is UTF-8.
    File open(const Node& node);
    /// Opens a file for a reader that skips parts of the text, and checks the encoding of the rest itself.
    File open_unchecked(const Node& node);
    NamedBitmap open_image(const Node& node);
    /// Fails unless the file that `node` names is there. A path starts at the file that holds it.
    std::filesystem::path locate(const Node& node) const;
    /// Records the hashes of the model that `node` names, and returns the name that it is recorded under.
    std::string note_model(const Node& node, const ModelHashes& hashes);
    AssetStore& assets() const { return assets_; }

    /// Adds to what the scene will allocate when it is built, and fails at `node` past limits::most_elements.
    void count_elements(const Node& node, std::int64_t count);

    void notice(std::string text) { notices_.push_back(std::move(text)); }

private:
    friend class Node;

    /// A value from an override has the line −1 − n, where n is its index among these.
    struct Origin {
        std::string text;
        bool waypoint = false;
    };

    void apply(const Override& change);
    /// Gives the index of the base that holds a line, or else the number of bases.
    std::size_t base_of(int line) const;
    /// Gives "FILE:LINE", or the override that gave the value, or nothing for a scene without a file.
    std::string origin_of(int line) const;
    /// Records the file's hash, and returns the name that it is recorded under.
    std::string note_asset(const Node& node, const std::string& hash);
    std::string note_hash(std::string name, const std::string& hash);

    std::filesystem::path file_;
    std::vector<BaseFile> bases_;
    std::unique_ptr<Json> root_;
    JsonLines lines_;
    std::vector<Origin> origins_;
    std::int64_t elements_ = 0;
    AssetStore& assets_;
    std::map<std::string, std::string>& asset_hashes_;
    std::vector<std::string>& notices_;
};

/// Gives the scene as its user does, without any default. Throws InputError.
Json with_overrides(Source source);

/// Splits a dotted path into its parts.
std::vector<std::string> split_path(std::string_view path);

/// Gives the number that a part of a path spells, if it does.
std::optional<std::size_t> as_index(std::string_view part);

}  // namespace sim::scene
