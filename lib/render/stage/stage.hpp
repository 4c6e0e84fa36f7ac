// A run made ready to be drawn: the parts of any frame, under one camera and one scale of colours.
#pragma once

#include "recording/shallows.hpp"
#include "render/stage/trails.hpp"

namespace sim::render {

/// Turns the frames of a run into parts to draw. Its const functions may be called from several threads.
class Stage {
public:
    Stage(std::span<const FrameSelection> selections, const RenderOptions& options);

    const RenderOptions& options() const { return options_; }
    const Framing& framing() const { return framing_; }
    const Coloring& coloring() const { return survey_.coloring; }
    const PlanLayout& layout(const RecordedObject& crowd) const { return survey_.layouts.at(&crowd); }
    /// The scenery that is drawn as glass because it would hide the motion.
    const std::set<std::string>& glazed() const { return glazed_; }

    /// Everything at one frame.
    std::vector<Part> parts(const FrameSelection& selection, int frame) const;

    /// One object's mesh. `table` is the frame's, from `table_for_part`. Empty for the ground.
    Part object_part(const FrameSelection& selection, const RecordedObject& object, int frame,
                     const formats::Table& table) const;
    /// The water of an object that `has_bed`, with one cell in `stride` each way.
    Part water_over_bed(const RecordedObject& object, const Shallows& shallows, const formats::Table& table,
                        std::uint32_t stride = 1) const;
    formats::Table table_for_part(const FrameSelection& selection, const RecordedObject& object,
                                  int frame) const;

private:
    Part liquid_part(const Recording& run, const RecordedObject& object, int frame,
                     const formats::Table& table) const;
    /// Colours that stand for values must keep to their legend, so they make a liquid opaque.
    void finish_liquid(Part& part, const RecordedObject& object, const formats::Table& table) const;
    Finish finish_of(const RecordedObject& object) const;
    void glaze_what_hides(const FrameSelection& selection);

    RenderOptions options_;
    Survey survey_;
    Framing framing_;
    Trails trails_;
    std::set<std::string> glazed_;
};

}  // namespace sim::render
