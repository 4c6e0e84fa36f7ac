// Walkers as tokens: discs of their true radius with a point ahead. From above, the pyramids of the OBJ
// frames cover a third of that, and a jam would look loose.
#pragma once

#include "render/stage/framing.hpp"

namespace sim::render {

/// Replaces a part's glyphs, one for each row of `table`, by a token for each. A glyph's first vertex is its
/// tip, which gives its radius and heading. The part stays as it is if it does not go with the table.
void make_tokens(Part& part, const formats::Table& table, const StageSpace& space);

}  // namespace sim::render
