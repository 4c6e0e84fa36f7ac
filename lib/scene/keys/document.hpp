// A scene's JSON while it is read: every value can say where it came from.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scene/keys/assets.hpp"
#include "scene/keys/source.hpp"

namespace sim::scene {

using formats::Json;
class Document;

/// One value of a document.
class Node {
public:
    Node(Document& document, Json& json) : document_(&document), json_(&json) {}

    Document& document() const { return *document_; }
    Json& json() const { return *json_; }

    // Each fails unless the value is of that kind.
    double number() const;
    bool boolean() const;
    const std::string& text() const;
    std::vector<Node> items() const;
    std::vector<std::pair<std::string, Node>> members() const;

    std::optional<Node> find(std::string_view key) const;

    /// Throws InputError: "FILE:LINE: KEY.PATH: cause".
    [[noreturn]] void fail(const std::string& cause) const;
    /// The same for a dotted path below this value, which need not be written in the file.
    [[noreturn]] void fail_at(std::string_view path, const std::string& cause) const;
    /// "expected a number, not "abc""
    [[noreturn]] void fail_expecting(const std::string& wanted) const;

    bool has_default = false;  ///< the setting that this value is read into already holds a default

private:
    Document* document_;
    Json* json_;
};

class Document {
public:
    /// Applies the source's overrides. What is read goes into `asset_hashes`, and what is assumed into
    /// `notices`.
    Document(Source source, Assets& assets, std::map<std::string, std::string>& asset_hashes,
             std::vector<std::string>& notices);

    Node root() { return {*this, root_}; }

    /// "FILE:LINE", or the override that gave the value.
    std::string origin_of(const Json& value) const;
    /// "objects.ball.position.1"
    std::string path_of(const Json& value) const;
    /// 0 for a value from the file, and more for one from each later override.
    static int turn_of(const Json& value) { return value.line < 0 ? -value.line : 0; }
    /// Whether the value is an object that was made only because an override's path led through it.
    bool is_waypoint(const Json& value) const;

    /// A file that the scene names at `node`.
    struct File {
        std::string name;  ///< as a run folder may hold it: never absolute
        std::filesystem::path path;
        const std::string& text;
    };
    /// Fails unless the text is UTF-8.
    File open(const Node& node);
    /// For a reader that skips parts of the text, and checks the encoding of the rest itself.
    File open_unchecked(const Node& node);
    /// The same for an image.
    struct Image {
        std::string name;
        std::shared_ptr<const Bitmap> bitmap;
    };
    Image open_image(const Node& node);
    Assets& assets() const { return assets_; }

    /// Adds to what the scene will allocate when it is built, and fails at `node` past limits::most_elements.
    void count_elements(const Node& node, std::int64_t count);

    void notice(std::string text) { notices_.push_back(std::move(text)); }

private:
    /// A value from an override has the line −1 − n, where n is its index among these.
    struct Origin {
        std::string text;
        bool waypoint = false;
    };

    void apply(Override change);
    /// Fails unless the file that `node` names is there.
    std::filesystem::path locate(const Node& node) const;
    /// Records the file's hash, and returns the name that it is recorded under.
    std::string note_asset(const Node& node, const std::string& hash);

    std::filesystem::path file_;
    Json root_;
    std::vector<Origin> origins_;
    std::int64_t elements_ = 0;
    Assets& assets_;
    std::map<std::string, std::string>& asset_hashes_;
    std::vector<std::string>& notices_;
};

/// The parts of a dotted path.
std::vector<std::string> split_path(std::string_view path);

/// The number that a part of a path spells, if it does.
std::optional<std::size_t> as_index(std::string_view part);

}  // namespace sim::scene
