// The search for the nearest neighbours. Eight people who stand side by side meet each candidate at once, and
// each lane keeps its own sorted list.
#include <algorithm>

#include "kernels/crowd/neighbors.hpp"
#include "kernels/crowd/settings.hpp"

#define HWY_TARGET_INCLUDE "kernels/crowd/neighbors_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
// after the line above
#include "kernels/crowd/body_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::crowd::HWY_NAMESPACE {

/// The nearest that each lane has met so far.
class Ranking {
public:
    Ranking(const Batch& batch, double range)
        : candidates_(batch.neighbors.bodies.data()), own_(batch.bodies()), last_(batch.neighbors.ranks - 1) {
        for (std::size_t rank = 0; rank <= last_; ++rank) {
            squared_distances_[rank] = Floats(square(range));
            slots_[rank] = own_.slot;
        }
    }

    void meet(std::size_t begin, std::size_t end) {
        for (std::size_t slot = begin; slot < end; ++slot) {
            const Body& body = candidates_[slot];
            const Vectors offset =
                (body.coarse.as<Floats>() - own_.coarse) + (body.fine.as<Floats>() - own_.fine);
            const Floats candidate(body.slot);
            insert(select(candidate == own_.slot, Floats(infinity), squared_length(offset)), candidate);
        }
    }

    /// Nobody who is further than this from all eight can enter a list.
    double reach() const {
        float squares[lane_count];
        squared_distances_[last_].store(squares);
        constexpr double rounding = 1.00001;
        return rounding * sqrt(*std::ranges::max_element(squares));
    }

    /// Returns the sum of the distances to the last of each list.
    double store(const Batch& batch, std::uint32_t* nearest) const {
        for (std::size_t rank = 0; rank <= last_; ++rank) {
            float slots[lane_count];
            slots_[rank].store(slots);
            for (std::size_t lane = 0; lane < batch.count; ++lane) {
                nearest[(batch.first + lane) * (last_ + 1) + rank] = static_cast<std::uint32_t>(slots[lane]);
            }
        }
        return sum(only_where(Floats::indices() < Floats(batch.count), sqrt(squared_distances_[last_])));
    }

private:
    void insert(const Floats& squared_distance, const Floats& slot) {
        Mask is_before = squared_distance < squared_distances_[last_];
        if (!any(is_before)) return;
        for (std::size_t rank = last_; rank > 0; --rank) {
            const Floats above = squared_distances_[rank - 1];
            const Mask is_before_above = squared_distance < above;
            squared_distances_[rank] = min(squared_distances_[rank], max(squared_distance, above));
            slots_[rank] = select(is_before_above, slots_[rank - 1], select(is_before, slot, slots_[rank]));
            is_before = is_before_above;
        }
        squared_distances_[0] = min(squared_distances_[0], squared_distance);
        slots_[0] = select(is_before, slot, slots_[0]);
    }

    const Body* candidates_;
    Bodies own_;
    std::size_t last_;
    Floats squared_distances_[most_neighbors], slots_[most_neighbors];
};

/// Meets everybody who may be near a batch that lies in one row of the grid, within `box`: the nearest rows
/// first, so that the reach has shrunk before the others are looked at.
inline void search_around(const Batch& batch, const Bounds& box, Ranking& ranking) {
    const NeighborGrid& grid = batch.neighbors.grid;
    const std::int64_t row = grid.cell_of(box.low).y;
    const std::size_t end = batch.first + batch.count;
    ranking.meet(batch.first, end);

    NeighborGrid::Cell low, high;
    const auto shrink = [&] {
        const Bounds searched = box.grown(ranking.reach());
        low = grid.cell_of(searched.low);
        high = grid.cell_of(searched.high);
    };
    const auto meet_row = [&](std::int64_t y) {
        if (y < low.y || y > high.y) return;
        const NeighborGrid::Run run = grid.run(low.x, high.x, y);
        ranking.meet(run.begin, run.end);
    };
    // The row's own next few give a first bound. The rest of it waits for a better one.
    const NeighborGrid::Run whole_row = grid.run(0, grid.last_cell().x, row);
    const std::size_t few = batch.neighbors.ranks / 2 + 1;
    const std::size_t met_begin = max<std::size_t>(whole_row.begin + few, batch.first) - few;
    const std::size_t met_end = min<std::size_t>(whole_row.end, end + few);
    ranking.meet(met_begin, batch.first);
    ranking.meet(end, met_end);
    shrink();
    for (std::int64_t apart = 1; row - apart >= low.y || row + apart <= high.y; ++apart) {
        meet_row(row - apart);
        meet_row(row + apart);
        shrink();
    }
    const NeighborGrid::Run rest = grid.run(low.x, high.x, row);
    ranking.meet(rest.begin, met_begin);
    ranking.meet(met_end, rest.end);
}

SIM_VECTOR_ENTRY double search_slots(Neighbors& neighbors, std::span<const Vec2> positions, std::size_t begin,
                                     std::size_t end, double range) {
    const auto place_of = [&](std::size_t slot) { return on_floor(positions[neighbors.index_in(slot)]); };
    const NeighborGrid& grid = neighbors.grid;
    double spread = 0;
    for (std::size_t first = begin; first < end;) {
        // A batch ends with its row, or where it would span so much that its people share no candidates.
        const Vec3 start = place_of(first);
        const NeighborGrid::Cell cell = grid.cell_of(start);
        const std::size_t near_end =
            grid.run(cell.x, grid.cell_of(start + Vec3{8 * range, 0, 0}).x, cell.y).end;
        const Batch batch = Batch::at(neighbors, first, clamp(near_end, first + 1, end));
        Bounds box;
        for (std::size_t lane = 0; lane < batch.count; ++lane) box.add(place_of(first + lane));

        Ranking ranking(batch, range);
        search_around(batch, box, ranking);
        spread += ranking.store(batch, neighbors.nearest.data());
        first += batch.count;
    }
    return spread;
}

}  // namespace sim::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::crowd {

double search_slots(Neighbors& neighbors, std::span<const Vec2> positions, std::size_t begin, std::size_t end,
                    double range) {
    return SIM_ON_VECTOR_PATH(search_slots)(neighbors, positions, begin, end, range);
}

}  // namespace sim::crowd
#endif
