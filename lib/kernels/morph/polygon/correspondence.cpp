#include "kernels/morph/polygon/correspondence.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/math/angles.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::morph {
namespace {

/// The moves that a search tries in all, which is some tenths of a second. Within it the search is complete.
constexpr double affordable_moves = 5e7;
constexpr std::size_t fewest_starts = 4;
/// The work for each radian that the whole turns. It decides among matches that symmetry makes all but equal.
constexpr double turning_work = 0.01;

/// A polygon whose corners are counted on through a second lap.
struct Wire {
    explicit Wire(const Polygon& polygon) : corners(polygon), count(polygon.size()), along{0}, bent{0} {
        const Outline outline(polygon);
        const double whole = perimeter(polygon);
        for (std::size_t i = 0; i < 2 * count; ++i) {
            turns.push_back(outline.turns[i % count]);
            along.push_back(along.back() + outline.lengths[i % count] / whole);
            bent.push_back(bent.back() + abs(turns.back()));
        }
        turns.push_back(turns.front());
        for (const double heading : outline.headings) headings.push_back(heading);
        const double lap = std::accumulate(outline.turns.begin(), outline.turns.end(), 0.0);
        for (const double heading : outline.headings) headings.push_back(heading + lap);
    }

    const Vec2& corner(std::size_t index) const { return corners[index % count]; }

    const Polygon& corners;
    std::size_t count;
    std::vector<double> turns, headings;
    std::vector<double> along;  ///< the share of the perimeter before each corner
    std::vector<double> bent;   ///< the sum of |turn| before each corner
};

/// A corner of each wire.
struct Node {
    std::size_t i, j;
};

struct Path {
    std::vector<Node> nodes;  ///< from one to the next, at least one of the wires moves on by a single edge
    double work = 0;
};

class WireMatcher {
public:
    WireMatcher(const Polygon& from, const Polygon& to, double bend_stiffness)
        : a_(from), b_(to), bend_stiffness_(bend_stiffness) {}

    /// The shortest path in the graph of corner pairs. It leaves out `start` and ends with `end`.
    Path between(const Node& start, const Node& end, double moves) const {
        const std::size_t rows = end.i - start.i, columns = end.j - start.j;
        if (rows == 0 || columns == 0) return {{end}, move_work(start, end)};
        const std::size_t longest = longest_move(rows, columns, moves), stride = columns + 1;
        std::vector<double> least((rows + 1) * stride, infinity);
        std::vector<std::uint32_t> before(least.size());
        least[0] = 0;
        for (std::size_t i = 1; i <= rows; ++i) {
            for (std::size_t j = 1; j <= columns; ++j) {
                const auto try_from = [&](std::size_t row, std::size_t column) {
                    const double so_far = least[row * stride + column];
                    if (so_far >= least[i * stride + j]) return;
                    const double work =
                        so_far + move_work({start.i + row, start.j + column}, {start.i + i, start.j + j});
                    if (work >= least[i * stride + j]) return;
                    least[i * stride + j] = work;
                    before[i * stride + j] = std::uint32_t(row * stride + column);
                };
                for (std::size_t back = 1; back <= min(j, longest); ++back) try_from(i - 1, j - back);
                for (std::size_t back = 2; back <= min(i, longest); ++back) try_from(i - back, j - 1);
            }
        }
        Path path{{}, least.back()};
        for (std::size_t at = least.size() - 1; at > 0; at = before[at])
            path.nodes.push_back({start.i + at / stride, start.j + at % stride});
        std::ranges::reverse(path.nodes);
        return path;
    }

    /// A whole lap, with the sharpest corner of the simpler polygon on whichever corner suits it best.
    Path around() const {
        std::vector<Node> starts = likely_starts();
        const double cells = double(a_.count) * double(b_.count);
        const double moves = max(cells * 2 * double(longest_move(a_.count, b_.count, 0)),
                                 affordable_moves / double(starts.size()));
        starts.resize(
            min(starts.size(), max(fewest_starts, std::size_t(std::round(affordable_moves / moves)))));
        const Vec2 a_center = wire_centroid(a_.corners), b_center = wire_centroid(b_.corners);
        std::vector<Path> paths(starts.size());
        parallel_for(starts.size(), 1, [&](std::size_t index) {
            const auto [i, j] = starts[index];
            paths[index] = between({i, j}, {i + a_.count, j + b_.count}, moves);
            paths[index].work +=
                turning_work * abs(angle_between(a_.corner(i) - a_center, b_.corner(j) - b_center));
        });
        return *std::ranges::min_element(paths, {}, &Path::work);
    }

    /// `lap` ends where it began.
    Correspondence lay_out(const Path& lap) const {
        Correspondence result{.places = std::vector<std::uint32_t>(a_.count), .work = lap.work};
        Node last{lap.nodes.back().i - a_.count, lap.nodes.back().j - b_.count};
        for (const Node& node : lap.nodes) {
            for (std::size_t k = 0; k < max(node.i - last.i, node.j - last.j); ++k) {
                const bool a_leads = node.i - last.i >= node.j - last.j;
                const double share = a_leads ? share_of(a_, last.i, last.i + k, node.i)
                                             : share_of(b_, last.j, last.j + k, node.j);
                if (last.i + k < node.i) result.places[(last.i + k) % a_.count] = result.from.size();
                result.from.push_back(a_leads ? a_.corner(last.i + k)
                                              : mix(a_.corner(last.i), a_.corner(node.i), share));
                result.to.push_back(a_leads ? mix(b_.corner(last.j), b_.corner(node.j), share)
                                            : b_.corner(last.j + k));
            }
            last = node;
        }
        const std::uint32_t first = result.places.front(), count = result.from.size();
        for (Polygon* polygon : {&result.from, &result.to})
            std::rotate(polygon->begin(), polygon->begin() + first, polygon->end());
        for (std::uint32_t& place : result.places) place = (place + count - first) % count;
        return result;
    }

private:
    static double share_of(const Wire& wire, std::size_t first, std::size_t corner, std::size_t last) {
        const double whole = wire.along[last] - wire.along[first];
        return whole > 0 ? (wire.along[corner] - wire.along[first]) / whole : 0;
    }

    /// The most corners that may land on one edge: enough to get through, and more if `moves` allows.
    static std::size_t longest_move(std::size_t rows, std::size_t columns, double moves) {
        const std::size_t needed = 4 * (max(rows, columns) / min(rows, columns) + 1);
        return max(needed, std::size_t(moves / 2 / double(rows) / double(columns)));
    }

    double move_work(const Node& from, const Node& to) const {
        const double a = a_.along[to.i] - a_.along[from.i], b = b_.along[to.j] - b_.along[from.j];
        const double straightened =
            a_.bent[to.i] - a_.bent[min(from.i + 1, to.i)] + b_.bent[to.j] - b_.bent[min(from.j + 1, to.j)];
        const double bending = straightened + abs(a_.turns[to.i] - b_.turns[to.j]);
        return (a + b > 0 ? 2 * square(a - b) / (a + b) : 0) + bend_stiffness_ * bending;
    }

    /// The variance of the difference in heading, where points go together by their share of the perimeter
    /// (Arkin, Chew, Huttenlocher, Kedem and Mitchell 1991).
    double mismatch(const Node& start) const {
        double done = 0, sum = 0, squares = 0;
        for (Node at = start; at.i < start.i + a_.count && at.j < start.j + b_.count;) {
            const double a = a_.along[at.i + 1] - a_.along[start.i],
                         b = b_.along[at.j + 1] - b_.along[start.j];
            const double difference = a_.headings[at.i] - b_.headings[at.j], width = min(a, b) - done;
            sum += difference * width;
            squares += square(difference) * width;
            done += width;
            ++(a < b ? at.i : at.j);
        }
        return squares - square(sum);
    }

    /// The likeliest first, for a search that cannot afford them all.
    std::vector<Node> likely_starts() const {
        const bool a_is_simpler = a_.count <= b_.count;
        const Wire &simpler = a_is_simpler ? a_ : b_, &other = a_is_simpler ? b_ : a_;
        const auto sharpest =
            std::size_t(std::ranges::max_element(simpler.turns, {}, [](double turn) { return abs(turn); }) -
                        simpler.turns.begin());
        const Vec2 a_center = wire_centroid(a_.corners), b_center = wire_centroid(b_.corners);
        std::vector<std::pair<double, std::size_t>> ranking(other.count);
        const auto node_at = [&](std::size_t k) {
            return a_is_simpler ? Node{sharpest, k} : Node{k, sharpest};
        };
        parallel_for(other.count, 64, [&](std::size_t k) {
            const Node node = node_at(k);
            const double turn = angle_between(a_.corner(node.i) - a_center, b_.corner(node.j) - b_center);
            ranking[k] = {mismatch(node) + turning_work * abs(turn), k};
        });
        std::ranges::sort(ranking);
        std::vector<Node> starts(other.count);
        std::ranges::transform(ranking, starts.begin(),
                               [&](const auto& rank) { return node_at(rank.second); });
        return starts;
    }

    Wire a_, b_;
    double bend_stiffness_;
};

/// The pairs in order around both polygons, and the first again a lap later.
std::vector<Node> ordered_pairs(std::vector<CornerPair> pairs, std::size_t a_count, std::size_t b_count) {
    std::ranges::stable_sort(pairs, {}, [](const CornerPair& pair) { return pair[0]; });
    std::vector<Node> nodes{{pairs[0][0], pairs[0][1]}};
    for (std::size_t k = 1; k < pairs.size(); ++k) {
        nodes.push_back({pairs[k][0], nodes.back().j + (pairs[k][1] + b_count - pairs[k - 1][1]) % b_count});
        if (nodes.back().j <= nodes.front().j + b_count) continue;
        throw InvalidSetting("pairs",
                             "the pair of corner " + std::to_string(pairs[k][0]) +
                                 " of `from` crosses another; they must keep one order around both polygons");
    }
    nodes.push_back({nodes.front().i + a_count, nodes.front().j + b_count});
    return nodes;
}

void require_searchable(std::size_t rows, std::size_t columns) {
    if (rows * columns <= limits::most_corner_pairs) return;
    throw InvalidSetting("pairs",
                         std::to_string(rows) + " by " + std::to_string(columns) +
                             " corners are too many to match; give pairs that divide them into stretches "
                             "whose counts multiply to at most " +
                             std::to_string(limits::most_corner_pairs));
}

}  // namespace

Correspondence match_by_least_work(const Polygon& from, const Polygon& to, std::vector<CornerPair> pairs,
                                   double bend_stiffness) {
    const WireMatcher matcher(from, to, bend_stiffness);
    if (pairs.empty()) {
        require_searchable(from.size(), to.size());
        return matcher.lay_out(matcher.around());
    }
    const std::vector<Node> fixed = ordered_pairs(std::move(pairs), from.size(), to.size());
    Path lap;
    for (std::size_t k = 1; k < fixed.size(); ++k) {
        require_searchable(fixed[k].i - fixed[k - 1].i, fixed[k].j - fixed[k - 1].j);
        const Path stretch = matcher.between(fixed[k - 1], fixed[k], affordable_moves / double(fixed.size()));
        lap.nodes.insert(lap.nodes.end(), stretch.nodes.begin(), stretch.nodes.end());
        lap.work += stretch.work;
    }
    return matcher.lay_out(lap);
}

}  // namespace sim::morph
