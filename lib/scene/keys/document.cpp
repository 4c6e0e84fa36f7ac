#include "scene/keys/document.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cassert>
#include <charconv>

#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"
#include "kernels/core/limits.hpp"

namespace sim::scene {
namespace {

std::string joined_path(const std::string& head, const std::string& tail) {
    return head.empty() || tail.empty() ? head + tail : head + "." + tail;
}

std::optional<std::string> path_between(const Json& from, const Json& to) {
    if (&from == &to) return "";
    if (!from.is_structured()) return std::nullopt;
    for (const auto& inner : from.items()) {
        if (const auto rest = path_between(inner.value(), to)) return joined_path(inner.key(), *rest);
    }
    return std::nullopt;
}

std::string sketch_of(const Json& value) {
    if (value.is_array()) return "a list of " + std::to_string(value.size());
    if (value.is_object()) return "an object";
    if (value.is_number_float() && !std::isfinite(value.get<double>()))
        return std::to_string(value.get<double>());
    const std::string text = formats::format_compact_json(value);
    return text.size() <= 60 ? text : "a long string";
}

}  // namespace

WrongKey::WrongKey(const std::string& origin, std::string path, std::string what)
    : InputError((origin.empty() ? "" : origin + ": ") + (path.empty() ? "" : path + ": ") + what),
      key(std::move(path)),
      cause(std::move(what)) {}

std::vector<std::string> split_path(std::string_view path) {
    std::vector<std::string> parts;
    for (std::size_t start = 0; !path.empty() && start <= path.size();) {
        const std::size_t end = std::min(path.find('.', start), path.size());
        parts.emplace_back(path.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

std::optional<std::size_t> as_index(std::string_view part) {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), index);
    if (error != std::errc() || end != part.data() + part.size()) return std::nullopt;
    return index;
}

bool Node::is_null() const { return json_->is_null(); }
bool Node::is_number() const { return json_->is_number(); }
bool Node::is_string() const { return json_->is_string(); }
bool Node::is_array() const { return json_->is_array(); }
bool Node::is_object() const { return json_->is_object(); }

double Node::number() const {
    if (!is_number()) fail_expecting("a number");
    return json_->get<double>();
}

bool Node::boolean() const {
    if (!json_->is_boolean()) fail_expecting("true or false");
    return json_->get<bool>();
}

const std::string& Node::text() const {
    if (!is_string()) fail_expecting("a string");
    return json_->get_ref<const std::string&>();
}

std::filesystem::path Node::path() const {
    std::string typed = text();
    if (std::ranges::any_of(typed, [](unsigned char letter) { return letter < ' '; }))
        fail("in " + sketch_of(json()) + " a backslash starts an escape; write a path with / instead");
    std::ranges::replace(typed, '\\', '/');  // as on Windows
    return typed;
}

std::vector<Node> Node::items() const {
    if (!is_array()) fail_expecting("a list");
    assert(lines_->inside.size() == json_->size());
    std::vector<Node> nodes;
    nodes.reserve(json_->size());
    for (Json& item : *json_) nodes.emplace_back(*document_, item, lines_->inside[nodes.size()]);
    return nodes;
}

std::vector<std::pair<std::string, Node>> Node::members() const {
    if (!is_object()) fail_expecting("an object");
    assert(lines_->inside.size() == json_->size());
    std::vector<std::pair<std::string, Node>> nodes;
    for (auto& [key, value] : json_->get_ref<Json::object_t&>())
        nodes.emplace_back(key, Node(*document_, value, lines_->inside[nodes.size()]));
    return nodes;
}

std::optional<Node> Node::find(std::string_view key) const {
    if (!is_object()) return std::nullopt;
    assert(lines_->inside.size() == json_->size());
    auto& members = json_->get_ref<Json::object_t&>();
    const auto found = members.find(key);
    if (found == members.end()) return std::nullopt;
    return Node(*document_, found->second, lines_->inside[found - members.begin()]);
}

std::optional<Node> Node::child(const std::string& part) const {
    if (!is_array()) return find(part);
    const auto index = as_index(part);
    if (!index || *index >= json_->size()) return std::nullopt;
    return Node(*document_, (*json_)[*index], lines_->inside[*index]);
}

int Node::turn() const { return static_cast<int>(document_->base_of(line())) + std::max(-line(), 0); }

bool Node::is_from_extension() const { return line() > 0 && turn() > 0; }

bool Node::is_waypoint() const { return line() < 0 && document_->origins_[-1 - line()].waypoint; }

void Node::complete_list(Json list) const {
    if (!list.is_array() && !list.is_null()) return;
    JsonLines lines = formats::all_on_line(list, 0);
    lines.line = lines_->line;
    for (const auto& [key, item] : members()) {
        const auto index = as_index(key);
        if (!index) return;  // a value of another form, which its type will judge
        if (list.empty()) item.fail("there is no list yet of which to change an item; give the whole list");
        if (*index >= list.size())
            item.fail("the list has " + std::to_string(list.size()) + " items, counted from 0");
        list[*index] = *item.json_;
        lines.inside[*index] = *item.lines_;
    }
    *json_ = std::move(list);
    *lines_ = std::move(lines);
}

void Node::erase(std::string_view key) const {
    lines_->inside.erase(lines_->inside.begin() + (find(key).value().lines_ - lines_->inside.data()));
    json_->erase(std::string(key));
}

void Node::fail(const std::string& cause) const { fail_at("", cause); }

void Node::fail_at(std::string_view path, const std::string& cause) const {
    Node nearest = *this;
    for (const std::string& part : split_path(path)) {
        const std::optional<Node> inner = nearest.child(part);
        if (!inner) break;
        nearest = *inner;
    }
    throw WrongKey(document_->origin_of(nearest.lines_->line),
                   joined_path(document_->path_of(*json_), std::string(path)), cause);
}

void Node::fail_expecting(const std::string& wanted) const {
    if (is_waypoint() && is_object())
        fail("expected " + wanted + ", which has no \"" + json_->begin().key() + "\"");
    const bool is_quoted = is_string() && !value_as_json(text()).starts_with('"');
    fail("expected " + wanted + ", not " + (is_quoted ? "the string " : "") + sketch_of(*json_));
}

Document::Document(Source source, AssetStore& assets, std::map<std::string, std::string>& asset_hashes,
                   std::vector<std::string>& notices)
    : file_(std::move(source.file)),
      bases_(std::move(source.bases)),
      root_(std::make_unique<Json>(*source.json)),
      lines_(std::move(source.lines)),
      assets_(assets),
      asset_hashes_(asset_hashes),
      notices_(notices) {
    if (!root_->is_object()) root().fail_expecting("a scene, such as {\"objects\": {...}}");
    for (const Override& change : source.overrides) apply(change);
}

Document::~Document() = default;

void Document::apply(const Override& change) {
    const auto line_for = [&](bool waypoint) {
        origins_.push_back({change.origin, waypoint});
        return -static_cast<int>(origins_.size());
    };
    const int waypoint_line = line_for(true);
    Node at = root();
    const std::vector<std::string> parts = split_path(change.path);
    if (parts.size() > limits::deepest_nesting) {
        throw InputError(formats::excerpt(change.origin) + ": a path has at most " +
                         std::to_string(limits::deepest_nesting) + " parts");
    }
    // The base has been merged in by now, so not even null could take it away.
    if (change.path == "extends")
        throw InputError(formats::excerpt(change.origin) + ": only a scene's file can name its base");
    for (const std::string& part : parts) {
        if (at.is_string()) {  // the shorthand for a choice
            *at.json_ = {{"type", *at.json_}};
            *at.lines_ = formats::all_on_line(*at.json_, at.lines_->line);
        } else if (at.is_null()) {
            *at.json_ = Json::object();
            at.lines_->line = waypoint_line;
        }
        if (at.is_object() && !at.find(part)) {
            formats::add_member(*at.json_, part);
            at.lines_->inside.emplace_back();
        }
        const std::optional<Node> inner = at.child(part);
        if (!inner) {
            throw InputError(change.origin + ": " + path_of(at.json()) + " is " + sketch_of(at.json()) +
                             ", which has no \"" + part + "\"" +
                             (at.is_array() ? "; its items are numbered from 0" : ""));
        }
        at = *inner;
    }
    *at.json_ = formats::parse_json(change.value, change.origin);
    *at.lines_ = formats::all_on_line(*at.json_, line_for(false));
}

std::size_t Document::base_of(int line) const {
    if (line <= 0) return bases_.size();
    return std::ranges::lower_bound(bases_, line, {}, &BaseFile::last_line) - bases_.begin();
}

std::string Document::origin_of(int line) const {
    if (line < 0) return origins_[-1 - line].text;
    const std::size_t base = base_of(line);
    const std::filesystem::path& file = base < bases_.size() ? bases_[base].file : file_;
    if (base > 0) line -= bases_[base - 1].last_line;
    return file.empty() ? "" : file.string() + ":" + std::to_string(std::max(line, 1));
}

std::string Document::path_of(const Json& value) const { return path_between(*root_, value).value_or(""); }

Json with_overrides(Source source) {
    AssetStore assets;
    std::map<std::string, std::string> hashes;
    std::vector<std::string> notices;
    return Document(std::move(source), assets, hashes, notices).root().json();
}

void Document::count_elements(const Node& node, std::int64_t count) {
    elements_ += count;
    if (elements_ <= limits::most_elements) return;
    node.fail("with this, the spawns and grids of the scene have " + std::to_string(elements_) +
              " elements, and the limit is " + std::to_string(limits::most_elements));
}

std::filesystem::path Document::locate(const Node& node) const {
    const std::filesystem::path given = node.path();
    const std::size_t base = base_of(node.line());
    std::filesystem::path path = (base < bases_.size() ? bases_[base].file : file_).parent_path() / given;
    const std::string obstacle = assets_.holds(path) ? "" : assets_.obstacle_to(path, given.is_relative());
    if (!obstacle.empty()) node.fail(obstacle);
    return path;
}

std::string Document::note_asset(const Node& node, const std::string& hash) {
    std::filesystem::path given = node.path();
    if (const std::size_t base = base_of(node.line()); base < bases_.size() && !bases_[base].folder.empty())
        given = (bases_[base].folder / given).lexically_normal();
    return note_hash((given.is_absolute() ? given.filename() : given).generic_string(), hash);
}

std::string Document::note_model(const Node& node, const ModelHashes& hashes) {
    std::string name = note_asset(node, hashes.own);
    for (const auto& [part, hash] : hashes.parts)
        note_hash((std::filesystem::path(name).parent_path() / part).generic_string(), hash);
    return name;
}

std::string Document::note_hash(std::string name, const std::string& hash) {
    // Two absolute paths may end in the same name.
    if (asset_hashes_.try_emplace(name, hash).first->second != hash) {
        name = hash + "/" + name;
        asset_hashes_.emplace(name, hash);
    }
    return name;
}

Document::File Document::open(const Node& node) {
    File file = open_unchecked(node);
    formats::require_utf8(file.text, file.path.string());
    return file;
}

Document::File Document::open_unchecked(const Node& node) {
    const std::filesystem::path path = locate(node);
    const Asset& asset = assets_.file(path);
    return {note_asset(node, asset.hash), path, asset.text};
}

NamedBitmap Document::open_image(const Node& node) {
    const std::filesystem::path path = locate(node);
    try {
        const ImageAsset& asset = assets_.image(path);
        return {note_asset(node, asset.hash), asset.bitmap};
    } catch (const InputError& error) {
        node.fail(error.what());  // an image has no lines of its own to point at
    }
}

}  // namespace sim::scene
