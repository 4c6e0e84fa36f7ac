// The search for the nearest neighbours. Eight people who stand side by side make a batch, one to a lane.
// Everybody within a guessed radius of their box is a candidate, and each lane ranks all the candidates with
// a sorting network, which has no branches. If that leaves somebody short of neighbours, the radius grows.
#include <algorithm>
#include <bit>

#include "kernels/crowd/neighbors.hpp"
#include "kernels/crowd/settings.hpp"

#define HWY_TARGET_INCLUDE "kernels/crowd/neighbors_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
// after the line above
#include "kernels/crowd/body_lanes.hpp"
#include "kernels/parallel/lane_sets.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::crowd::HWY_NAMESPACE {

/// Who may be within a radius of somebody in a batch. The batch itself comes first.
class Candidates {
public:
    std::size_t count = 0;
    /// In radii from the first of the batch. Eight places that are infinitely far away follow the last.
    Vector2<std::vector<float>> place;
    std::vector<std::int32_t> slot;

    /// `origin` is the position of the first of the batch.
    void collect(const Batch& batch, const Vec2& origin, double radius) {
        const Body* bodies = batch.neighbors.bodies.data();
        const Vectors coarse = bodies[batch.first].coarse.as<Floats>();
        const Vectors fine = bodies[batch.first].fine.as<Floats>();
        const Floats scale(1 / radius);
        const auto places_from = [&](std::size_t first) {
            const auto rows = load_rows([&](std::size_t lane) { return bodies[first + lane].floats(); });
            return ((Vectors{rows[0], rows[1]} - coarse) + (Vectors{rows[2], rows[3]} - fine)) * scale;
        };

        const Vectors own = select(batch.members(), places_from(batch.first), Vectors{});
        count = 0;
        make_room(lane_count);
        append(first_lanes(batch.count), own, Ints::indices() + Ints(batch.first));

        const Vec2f low{least(own.x), least(own.y)}, high{greatest(own.x), greatest(own.y)};
        const Vectors lows = low.as<Floats>(), highs = high.as<Floats>();
        const Bounds box{on_floor(origin + low.as<double>() * radius),
                         on_floor(origin + high.as<double>() * radius)};
        const Ints own_begin(batch.first), own_end(batch.first + batch.count);
        batch.neighbors.grid.for_each_run(box.grown(radius), [&](NeighborGrid::Run run) {
            make_room(run.end - run.begin);
            for (std::size_t first = run.begin; first < run.end; first += lane_count) {
                const Vectors places = places_from(first);
                const Ints slots = Ints::indices() + Ints(first);
                const unsigned near =
                    bits_of(squared_length(places - clamp(places, lows, highs)) < Floats(1));
                const unsigned in_batch = bits_of(slots < own_end) & ~bits_of(slots < own_begin);
                append(near & ~in_batch & first_lanes(run.end - first), places, slots);
            }
        });
        Floats(infinity).store(&place.x[count]);
    }

private:
    void make_room(std::size_t more) {
        const std::size_t needed = count + more + lane_count;
        if (needed <= slot.size()) return;
        place.x.resize(2 * needed);
        place.y.resize(2 * needed);
        slot.resize(2 * needed);
    }

    void append(unsigned set, const Vectors& places, const Ints& slots) {
        const std::size_t end = count;
        store_lanes(set, places.x, &place.x[end]);
        store_lanes(set, places.y, &place.y[end]);
        store_lanes(set, slots, &slot[end]);
        count = end + std::popcount(set);
    }
};

using Four = std::array<Words, 4>;

inline void order(Words& a, Words& b) {
    const Words lower = min(a, b);
    b = max(a, b);
    a = lower;
}

inline void sort(Four& four) {
    auto& [a, b, c, d] = four;
    order(a, b), order(c, d);
    order(a, c), order(b, d);
    order(b, c);
}

/// Batcher's odd-even merge of two sorted fours, which leaves the least in `low`.
inline void merge(Four& low, Four& high) {
    auto& [a, b, c, d] = low;
    auto& [e, f, g, h] = high;
    order(a, e), order(b, f), order(c, g), order(d, h);
    order(c, e), order(d, f);
    order(b, c), order(d, e), order(f, g);
}

/// The nearest candidates of each lane. They are sorted as keys that hold a squared distance in the high
/// bits and the candidate's number in the low. The distance is a float between 2⁻³¹ and 1, which leaves its
/// four highest bits to spare: with up to 128 candidates, it is good to a millionth.
class Ranking {
public:
    Ranking(const Candidates& candidates, std::size_t ranks)
        : ranks_(ranks),
          number_bits_(std::bit_ceil(candidates.count + 3) - 1),
          distance_bits_(Words(UINT32_MAX) - number_bits_) {
        const std::span<Four> held(keys_, ranks / 4 + 1);  // with room for the lane's own person
        for (Four& four : held) four.fill(Words(UINT32_MAX));

        const float *x = candidates.place.x.data(), *y = candidates.place.y.data();
        const Vectors own{Floats::load(x), Floats::load(y)};
        Words number(0);
        for (std::size_t first = 0, count = candidates.count; first < count; first += 4) {
            Four met;
#pragma GCC unroll 4
            for (std::size_t i = 0; i < 4; ++i, number += Words(1)) {
                const Vectors offset = Vectors{Floats(x[first + i]), Floats(y[first + i])} - own;
                met[i] = (key_of(squared_length(offset)) & distance_bits_) | number;
            }
            sort(met);
            for (Four& four : held) merge(four, met);
        }
    }

    /// The distance to the last neighbour, in radii; 1 where there are too few.
    Floats reach() const {
        const Words key = min(key_at(ranks_) & distance_bits_, key_of(Floats(1)));
        return sqrt(bits_as<float>(shifted_right<4>(key) | bits_as<std::uint32_t>(Floats(least_square))));
    }

    void store(const Batch& batch, const Candidates& candidates, std::span<std::uint32_t> nearest) const {
        const Words own = Words::indices();  // both the number and the key of the lane's own person
        std::uint32_t numbers[most_neighbors][lane_count];
        for (std::size_t rank = 0; rank < ranks_; ++rank) {
            const Words key = select(key_at(rank) < own, key_at(rank), key_at(rank + 1));
            select(key < key_of(Floats(1)), key & number_bits_, own).store(numbers[rank]);
        }
        const std::int32_t* slots = candidates.slot.data();
        std::uint32_t* next = &nearest[batch.first * ranks_];
        for (std::size_t lane = 0; lane < batch.count; ++lane) {
#pragma GCC unroll 2
            for (std::size_t rank = 0; rank < ranks_; ++rank) *next++ = slots[numbers[rank][lane]];
        }
    }

private:
    static constexpr float least_square = 0x1p-31F;

    static Words key_of(const Floats& squared_distance) {
        const Floats limited = min(squared_distance + Floats(least_square), Floats(1));
        return shifted_left<4>(bits_as<std::uint32_t>(limited));
    }

    const Words& key_at(std::size_t rank) const { return keys_[rank / 4][rank % 4]; }

    std::size_t ranks_;
    Words number_bits_, distance_bits_;
    Four keys_[most_neighbors / 4 + 1];
};

/// It ends with its row, or where it would span so much that its people share no candidates.
inline Batch batch_from(const Neighbors& neighbors, std::size_t first, std::size_t end, const Vec2& origin,
                        double range) {
    const NeighborGrid& grid = neighbors.grid;
    const NeighborGrid::Cell cell = grid.cell_of(on_floor(origin));
    const std::int64_t last_x = grid.cell_of(on_floor(origin + Vec2{8 * range, 0})).x;
    return {neighbors, first, clamp<std::size_t>(grid.run(cell.x, last_x, cell.y).end, first + 1, end)};
}

SIM_VECTOR_ENTRY double search_slots(Neighbors& neighbors, std::span<const Vec2> positions, std::size_t begin,
                                     std::size_t end, double range, double guess) {
    constexpr double least_radius = 0.01;  // m
    constexpr double margin = 1.15;        // over the last batch's reach; one batch in ten needs more
    constexpr double growth = 1.3;
    constexpr double least_reach = 1.0 / 64;  // radii; below this the keys would blur the nearest
    Candidates candidates;
    double spread = 0;
    for (std::size_t first = begin; first < end;) {
        const Vec2 origin = positions[neighbors.index_in(first)];
        const Batch batch = batch_from(neighbors, first, end, origin, range);
        const double radius = min(max(guess, least_radius), range);
        candidates.collect(batch, origin, radius);
        const Ranking ranking(candidates, neighbors.ranks);
        const Floats reaches = only_where(batch.members(), ranking.reach());
        const double reach = greatest(reaches);
        guess = reach < 1 ? margin * reach * radius : growth * radius;
        if ((reach == 1 && radius < range) || (reach < least_reach && radius > least_radius)) continue;
        ranking.store(batch, candidates, neighbors.nearest);
        spread += radius * sum(reaches);
        first += batch.count;
    }
    return spread;
}

}  // namespace sim::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::crowd {

double search_slots(Neighbors& neighbors, std::span<const Vec2> positions, std::size_t begin, std::size_t end,
                    double range, double guess) {
    return SIM_ON_VECTOR_PATH(search_slots)(neighbors, positions, begin, end, range, guess);
}

}  // namespace sim::crowd
#endif
