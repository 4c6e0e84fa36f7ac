// Pictures of a run whose frames are images already.
#pragma once

#include "render/pictures.hpp"

namespace sim::render {

/// They need no stage: they are fitted to a size, side by side if the run has several, and laid on the
/// backdrop. Its const functions may be called from several threads.
class Slides {
public:
    /// Throws InputError if an option is one for a camera.
    Slides(const FrameSelection& selection, const RenderOptions& options);

    /// The size asked for, or else the images' own, enlarged if that is under 640 pixels wide.
    PictureSize full_size() const;
    /// The size asked for, or else one of the images' shape that is this wide.
    PictureSize size_for(int width) const;

    formats::Image draw(const Panel& panel, PictureSize size) const;
    formats::Image draw_sheet(std::span<const Panel> panels,
                              std::optional<int> row_length = std::nullopt) const;

private:
    RenderOptions options_;
    PictureSize own_size_{0, 0};
};

}  // namespace sim::render
