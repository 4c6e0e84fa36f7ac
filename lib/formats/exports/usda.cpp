#include "formats/exports/usda.hpp"

#include <algorithm>
#include <cassert>
#include <charconv>
#include <set>

#include "formats/core/number_text.hpp"

namespace sim::formats {
namespace {

void put_usd(std::string& text, double number) {
    char digits[number_room];
    text.append(digits, std::to_chars(digits, digits + number_room, static_cast<float>(number)).ptr);
}

void put_usd(std::string& text, std::initializer_list<double> tuple) {
    const char* before = "(";
    for (const double number : tuple) put_usd(text += std::exchange(before, ", "), number);
    text += ')';
}

void put_usd(std::string& text, const Vec2& vector) { put_usd(text, {vector.x, vector.y}); }
void put_usd(std::string& text, const Vec3& vector) { put_usd(text, {vector.x, vector.y, vector.z}); }
void put_usd(std::string& text, const Quat& turn) { put_usd(text, {turn.w, turn.v.x, turn.v.y, turn.v.z}); }
void put_usd(std::string& text, std::int64_t number) { text += std::to_string(number); }
void put_usd(std::string& text, const std::string& item) { text += usd_string(item); }

void put_usd(std::string& text, const Triangle& triangle) {
    const char* before = "";
    for (const std::int64_t corner : triangle) put_usd(text += std::exchange(before, ", "), corner);
}

template <class Item>
std::string bracketed(std::span<const Item> items) {
    std::string text = "[";
    const char* before = "";
    for (const Item& item : items) put_usd(text += std::exchange(before, ", "), item);
    return text += ']';
}

std::string as_identifier(std::string name) {
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    for (char& letter : name) {
        if (!is_digit(letter) && !(letter >= 'a' && letter <= 'z') && !(letter >= 'A' && letter <= 'Z'))
            letter = '_';
    }
    return name.empty() || is_digit(name.front()) ? '_' + name : name;
}

}  // namespace

std::string usd_string(std::string_view text) {
    std::string quoted = "\"";
    for (const unsigned char letter : text) {
        if (letter < ' ') {
            quoted += {'\\', '0', static_cast<char>('0' + letter / 8), static_cast<char>('0' + letter % 8)};
            continue;
        }
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += static_cast<char>(letter);
    }
    return quoted + '"';
}

std::string usd_array(std::span<const std::string> texts) { return bracketed(texts); }
std::string usd_array(std::span<const std::int64_t> numbers) { return bracketed(numbers); }
std::string usd_array(std::span<const Triangle> triangles) { return bracketed(triangles); }
std::string usd_array(std::span<const double> numbers) { return bracketed(numbers); }
std::string usd_array(std::span<const Vec2> vectors) { return bracketed(vectors); }
std::string usd_array(std::span<const Vec3> vectors) { return bracketed(vectors); }
std::string usd_array(std::span<const Quat> rotations) { return bracketed(rotations); }

std::vector<std::string> usd_identifiers(std::span<const std::string> names) {
    std::vector<std::string> identifiers(names.size());
    std::set<std::string> taken;
    for (const bool takes_valid : {true, false}) {
        for (std::size_t index = 0; index < names.size(); ++index) {
            std::string identifier = as_identifier(names[index]);
            if ((identifier == names[index]) != takes_valid) continue;
            while (!taken.insert(identifier).second) identifier += '_' + std::to_string(index);
            identifiers[index] = identifier;
        }
    }
    return identifiers;
}

UsdaWriter::UsdaWriter(const std::filesystem::path& path, double fps, int first_frame, int last_frame)
    : path_(path), file_(OutputFile::among_other_files(path)) {
    file_.write("#usda 1.0\n(\n    defaultPrim = \"sim\"\n    metersPerUnit = 1\n    upAxis = \"Y\"\n");
    file_.write("    startTimeCode = " + std::to_string(first_frame) +
                "\n    endTimeCode = " + std::to_string(last_frame));
    file_.write("\n    timeCodesPerSecond = " + number_text(fps) +
                "\n    framesPerSecond = " + number_text(fps) + "\n)\n");
    open("Xform", "sim");
}

void UsdaWriter::open(std::string_view type, const std::string& identifier, const std::string& name,
                      bool has_material) {
    assert(identifier == as_identifier(identifier));
    write_attributes();
    std::string line = '\n' + indent() + "def " + std::string(type) + ' ' + usd_string(identifier);
    std::string metadata = has_material ? R"(prepend apiSchemas = ["MaterialBindingAPI"])" : "";
    if (!name.empty() && name != identifier)
        metadata += (has_material ? "; displayName = " : "displayName = ") + usd_string(name);
    if (!metadata.empty()) line += " (" + metadata + ')';
    file_.write(line + '\n' + indent() + "{\n");
    open_.push_back(identifier);
}

void UsdaWriter::close() {
    assert(!open_.empty());
    write_attributes();
    open_.pop_back();
    file_.write(indent() + "}\n");
}

std::string UsdaWriter::target(const std::string& below) const {
    std::string path = "<";
    for (const std::string& identifier : open_) path += '/' + identifier;
    return path + '/' + below + '>';
}

void UsdaWriter::relate(std::string_view relationship, const std::string& below) {
    file_.write(indent() + "rel " + std::string(relationship) + " = " + target(below) + '\n');
}

void UsdaWriter::add_liquid_material(const Vec3& color) {
    std::string tint;
    put_usd(tint, color);
    relate("material:binding", "material");
    open("Material", "material");
    sample(0, {{"token outputs:surface.connect", target("shader.outputs:surface")}});
    open("Shader", "shader");
    sample(0, {{"uniform token info:id", usd_string("UsdPreviewSurface")},
               {"color3f inputs:diffuseColor", tint},
               {"float inputs:ior", "1.33"},
               {"float inputs:opacity", "0.5"},
               {"float inputs:roughness", "0.03"}});
    file_.write(indent() + "token outputs:surface\n");
    close();
    close();
}

void UsdaWriter::sample(double frame, std::vector<UsdValue> values) {
    for (UsdValue& value : values) {
        const auto known = std::ranges::find_if(attributes_, [&](const Attribute& attribute) {
            return attribute.value.declaration == value.declaration;
        });
        if (known == attributes_.end()) {
            attributes_.push_back({std::move(value), frame, frame});
            continue;
        }
        assert(frame > known->until);
        if (value.is_always_sampled || known->value.text != value.text) {
            spool_latest(*known);
            known->value = std::move(value);
            known->since = frame;
        }
        known->until = frame;
    }
}

void UsdaWriter::spool_latest(Attribute& attribute) const {
    if (!attribute.earlier) attribute.earlier.emplace(path_);
    const auto spool_at = [&](double frame) {
        attribute.earlier->write(indent() + "    " + number_text(frame) + ": ");
        attribute.earlier->write(attribute.value.text);
        attribute.earlier->write(",\n");
    };
    const std::string& declaration = attribute.value.declaration;
    const bool is_held = declaration.starts_with("int") || declaration.starts_with("token");
    spool_at(attribute.since);
    if (!is_held && attribute.until > attribute.since) spool_at(attribute.until);
}

void UsdaWriter::write_attributes() {
    for (Attribute& attribute : std::exchange(attributes_, {})) {
        const auto& [declaration, text, interpolation, is_always_sampled] = attribute.value;
        const std::string start = indent() + declaration,
                          metadata = interpolation.empty()
                                         ? ""
                                         : " (interpolation = " + usd_string(interpolation) + ')';
        if (!attribute.earlier) {
            file_.write(((start + " = ").append(text).append(metadata)) + '\n');
            continue;
        }
        if (!metadata.empty()) file_.write((start + metadata) + '\n');
        file_.write(start + ".timeSamples = {\n");
        spool_latest(attribute);
        std::move(attribute.earlier.value()).drain_into(file_);
        file_.write(indent() + "}\n");
    }
}

void UsdaWriter::finish() {
    close();
    assert(open_.empty());
    file_.finish();
}

}  // namespace sim::formats
