#include "scene/keys/document.hpp"

#include <algorithm>
#include <charconv>

#include "formats/errors.hpp"
#include "formats/text.hpp"
#include "kernels/core/limits.hpp"

namespace sim::scene {
namespace {

Json* child_of(Json& parent, const std::string& part) {
    Json::Array* items = parent.items();
    if (items == nullptr) return parent.find(part);
    const auto index = as_index(part);
    return index && *index < items->size() ? &(*items)[*index] : nullptr;
}

std::string joined_path(const std::string& head, const std::string& tail) {
    return head.empty() || tail.empty() ? head + tail : head + "." + tail;
}

std::optional<std::string> path_between(const Json& from, const Json& to) {
    if (&from == &to) return "";
    for (std::size_t i = 0; from.items() != nullptr && i < from.items()->size(); ++i) {
        if (const auto rest = path_between((*from.items())[i], to))
            return joined_path(std::to_string(i), *rest);
    }
    if (from.members() == nullptr) return std::nullopt;
    for (const auto& [key, value] : *from.members()) {
        if (const auto rest = path_between(value, to)) return joined_path(key, *rest);
    }
    return std::nullopt;
}

void set_lines(Json& value, int line) {
    value.line = line;
    if (Json::Array* items = value.items()) {
        for (Json& item : *items) set_lines(item, line);
    } else if (Json::Object* members = value.members()) {
        for (Json::Member& member : *members) set_lines(member.value, line);
    }
}

std::string sketch_of(const Json& value) {
    if (value.items() != nullptr) return "a list of " + std::to_string(value.items()->size());
    if (value.members() != nullptr) return "an object";
    const std::string text = format_compact_json(value);
    return text.size() <= 60 ? text : "a long string";
}

std::filesystem::path path_given_at(const Node& node) {
    std::string typed = node.text();
    if (std::ranges::any_of(typed, [](unsigned char letter) { return letter < ' '; }))
        node.fail("in " + sketch_of(node.json()) +
                  " a backslash starts an escape; write a path with / instead");
    std::ranges::replace(typed, '\\', '/');  // as on Windows
    return typed;
}

}  // namespace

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

double Node::number() const {
    if (json_->number() == nullptr) fail_expecting("a number");
    return *json_->number();
}

bool Node::boolean() const {
    if (json_->boolean() == nullptr) fail_expecting("true or false");
    return *json_->boolean();
}

const std::string& Node::text() const {
    if (json_->text() == nullptr) fail_expecting("a string");
    return *json_->text();
}

std::vector<Node> Node::items() const {
    if (json_->items() == nullptr) fail_expecting("a list");
    std::vector<Node> nodes;
    nodes.reserve(json_->items()->size());
    for (Json& item : *json_->items()) nodes.emplace_back(*document_, item);
    return nodes;
}

std::vector<std::pair<std::string, Node>> Node::members() const {
    if (json_->members() == nullptr) fail_expecting("an object");
    std::vector<std::pair<std::string, Node>> nodes;
    for (auto& [key, value] : *json_->members()) nodes.emplace_back(key, Node(*document_, value));
    return nodes;
}

std::optional<Node> Node::find(std::string_view key) const {
    Json* value = json_->find(key);
    if (value == nullptr) return std::nullopt;
    return Node(*document_, *value);
}

void Node::fail(const std::string& cause) const { fail_at("", cause); }

void Node::fail_at(std::string_view path, const std::string& cause) const {
    Json* nearest = json_;
    for (const std::string& part : split_path(path)) {
        Json* child = child_of(*nearest, part);
        if (child == nullptr) break;
        nearest = child;
    }
    const std::string whole_path = joined_path(document_->path_of(*json_), std::string(path));
    throw InputError(document_->origin_of(*nearest) + ": " + (whole_path.empty() ? "" : whole_path + ": ") +
                     cause);
}

void Node::fail_expecting(const std::string& wanted) const {
    if (document_->is_waypoint(*json_) && json_->members() != nullptr)
        fail("expected " + wanted + ", which has no \"" + json_->members()->front().key + "\"");
    const bool is_quoted = json_->text() != nullptr && parse_value(*json_->text()).text() == nullptr;
    fail("expected " + wanted + ", not " + (is_quoted ? "the string " : "") + sketch_of(*json_));
}

Document::Document(Source source, Assets& assets, std::map<std::string, std::string>& asset_hashes,
                   std::vector<std::string>& notices)
    : file_(std::move(source.file)),
      root_(std::move(source.json)),
      assets_(assets),
      asset_hashes_(asset_hashes),
      notices_(notices) {
    if (root_.members() == nullptr) root().fail_expecting("a scene, such as {\"objects\": {...}}");
    for (Override& change : source.overrides) apply(std::move(change));
}

void Document::apply(Override change) {
    const auto line_for = [&](bool waypoint) {
        origins_.push_back({change.origin, waypoint});
        return -static_cast<int>(origins_.size());
    };
    const int waypoint_line = line_for(true);
    Json* at = &root_;
    const std::vector<std::string> parts = split_path(change.path);
    if (parts.size() > limits::deepest_nesting) {
        throw InputError(formats::excerpt(change.origin) + ": a path has at most " +
                         std::to_string(limits::deepest_nesting) + " parts");
    }
    for (const std::string& part : parts) {
        if (at->text() != nullptr) {  // the shorthand for a choice
            const int line = at->line;
            *at = Json::object({{"type", *at}});
            at->line = line;
        } else if (at->is_null()) {
            *at = Json::object();
            at->line = waypoint_line;
        }
        Json* child =
            at->members() != nullptr && at->find(part) == nullptr ? &at->set(part, {}) : child_of(*at, part);
        if (child == nullptr) {
            throw InputError(change.origin + ": " + path_of(*at) + " is " + sketch_of(*at) +
                             ", which has no \"" + part + "\"" +
                             (at->items() != nullptr ? "; its items are numbered from 0" : ""));
        }
        at = child;
    }
    *at = std::move(change.value);
    set_lines(*at, line_for(false));
}

std::string Document::origin_of(const Json& value) const {
    if (value.line < 0) return origins_[-1 - value.line].text;
    return file_.string() + ":" + std::to_string(std::max(value.line, 1));
}

std::string Document::path_of(const Json& value) const { return path_between(root_, value).value_or(""); }

bool Document::is_waypoint(const Json& value) const {
    return value.line < 0 && origins_[-1 - value.line].waypoint;
}

void Document::count_elements(const Node& node, std::int64_t count) {
    elements_ += count;
    if (elements_ <= limits::most_elements) return;
    node.fail("with this, the spawns and grids of the scene have " + std::to_string(elements_) +
              " elements, and the limit is " + std::to_string(limits::most_elements));
}

std::filesystem::path Document::locate(const Node& node) const {
    const std::filesystem::path given = path_given_at(node);
    std::filesystem::path path = file_.parent_path() / given;
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) {
        if (std::filesystem::exists(path, ignored)) node.fail(path.string() + " is not a regular file");
        node.fail("there is no file " + path.string() +
                  (given.is_absolute() ? "" : " (paths start at the scene's folder)"));
    }
    return path;
}

std::string Document::note_asset(const Node& node, const std::string& hash) {
    const std::filesystem::path given = path_given_at(node);
    std::string name = (given.is_absolute() ? given.filename() : given).generic_string();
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

Document::Image Document::open_image(const Node& node) {
    const std::filesystem::path path = locate(node);
    try {
        const ImageAsset& asset = assets_.image(path);
        return {note_asset(node, asset.hash), asset.bitmap};
    } catch (const InputError& error) {
        node.fail(error.what());  // an image has no lines of its own to point at
    }
}

}  // namespace sim::scene
