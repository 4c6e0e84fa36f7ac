// Values put into the text of a scene.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "kernels/math/vector.hpp"

namespace sim::test {

template <class Value>
std::string scene_text(const Value& value) {
    return fmt::format("{}", value);
}
inline std::string scene_text(const Vec3& v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }
inline std::string scene_text(const std::vector<Vec3>& line) {
    std::string text;
    for (const Vec3& point : line) text += scene_text(point) + ", ";
    return '[' + text + ']';
}

/// The text with each # replaced by the next value.
template <class... Values>
std::string filled(std::string text, const Values&... values) {
    for (const std::string& value : {scene_text(values)...}) text.replace(text.find('#'), 1, value);
    return text;
}

}  // namespace sim::test
