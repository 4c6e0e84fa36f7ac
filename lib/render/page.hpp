// Pages that need no other file and no network. Their markup, style and scripts are in assets/, and their
// data is one JSON value, with large arrays beside it as blobs.
#pragma once

#include "formats/core/json.hpp"
#include "render/stage/stage.hpp"

namespace sim::render {

/// The most that a page takes without --max-mb, unless it is that of a large scene. It can still be mailed.
inline constexpr double usual_page_megabytes = 20;

/// A run to orbit and play, with its statistics. It is thinned to the options' `megabytes`, and then says so.
std::string make_run_page(const Stage& stage, const FrameSelection& selection, const std::string& title,
                          Notify notify);

/// A page that plays the images. It is thinned to the options' `megabytes`, and then says so.
std::string make_slides_page(const FrameSelection& selection, const RenderOptions& options,
                             const std::string& title, Notify notify);

/// A sweep's results against what it varied, and each run's last frame if it has them.
std::string make_sweep_page(const formats::SweepFolder& folder, const RenderOptions& options,
                            const std::string& title, Notify notify);

/// Around the markup assets/KIND.html and the given scripts from assets/. `blobs` is their markup.
std::string assemble_page(const std::string& kind, const std::vector<std::string>& scripts,
                          const std::string& title, const formats::Json& data, std::string blobs = "");

/// "#rrggbb"
std::string css_color(const Color& color);

/// The colours of theme.hpp that a page needs.
formats::Json page_theme();

}  // namespace sim::render
