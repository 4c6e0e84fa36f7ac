// Every key of a scene, described from the declarations.
#pragma once

#include <string>

namespace sim::scene {

/// The JSON Schema of a scene.
std::string schema();

/// The manual's page of keys, in Markdown.
std::string reference_page();

}  // namespace sim::scene
