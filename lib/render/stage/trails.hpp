// The way that each walker has come, as a ribbon on the floor that narrows into the past.
#pragma once

#include <map>
#include <mutex>

#include "render/stage/framing.hpp"

namespace sim::render {

inline constexpr double trail_width = 0.14;  ///< m, at the walker

Color trail_color(const Color& walker);

/// Where the rows of an object are at one frame.
struct Footprints {
    Footprints(const formats::Table& table, const PlanLayout& layout, const StageSpace& space);

    /// Where the walker in a row of a later frame was. None if no trail leads from here to there.
    std::optional<Vec3f> earlier_place(const Footprints& later, std::size_t row) const;

    std::vector<std::uint64_t> ids;   ///< rising
    std::vector<Vec3f> places;        ///< in stage units
    std::vector<std::size_t> pieces;  ///< of the picture; no trail leads from one to another
};

/// May be used from several threads.
class Trails {
public:
    /// The trails of the last `seconds`. `colors` has one for each row of `table`, or one for all.
    Part part(const Recording& recording, const RecordedObject& object, int frame,
              const formats::Table& table, std::span<const Color> colors, const PlanLayout& layout,
              const StageSpace& space, double seconds) const;

private:
    std::shared_ptr<const Footprints> past(const Recording& recording, const RecordedObject& object,
                                           int frame, const PlanLayout& layout,
                                           const StageSpace& space) const;

    /// The frames of a film share their past, so each table is read once.
    mutable std::map<std::pair<int, const RecordedObject*>, std::shared_ptr<const Footprints>> remembered_;
    mutable std::mutex mutex_;
};

}  // namespace sim::render
