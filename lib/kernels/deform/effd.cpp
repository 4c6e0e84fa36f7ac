#include "kernels/deform/effd.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::deform {
namespace {

/// Points within this share of the lattices' size are one, which forgives coordinates typed to six digits.
constexpr double joining_share = 1e-5;

Grouping join_points(std::span<const Vec3> points) {
    Bounds whole;
    std::vector<Bounds> boxes;
    for (const Vec3& point : points) whole.add(boxes.emplace_back(Bounds{point, point}));
    const double reach = joining_share * length(whole.size());
    const Bvh tree(boxes);
    DisjointSets sets(points.size());
    for (std::uint32_t point = 0; point < points.size(); ++point) {
        if (sets.find(point) != point) continue;
        tree.for_each_near(boxes[point].grown(reach), [&](std::uint32_t other) {
            if (distance(points[point], points[other]) <= reach) sets.join(point, other);
        });
    }
    return sets.groups();
}

class ExtendedFreeForm final : public Deformer {
public:
    ExtendedFreeForm(const Effd& settings, const Binding& binding) {
        for (std::size_t index = 0; index < settings.lattices.size(); ++index) {
            try {
                add_lattice(settings.lattices[index]);
            } catch (const InvalidSetting& error) {
                throw InvalidSetting("lattices." + std::to_string(index) + "." + error.key(), error.what());
            }
        }
        joined_ = join_points(points_);
        for (std::size_t point = 0; point < points_.size(); ++point)
            points_[point] = points_[joined_.first_of[joined_.group_of[point]]];
        for (Move& move : moves_) {
            for (std::uint32_t& point : move.points) point = joined_.group_of[point];
            std::sort(move.points.begin(), move.points.end());
            move.points.erase(std::unique(move.points.begin(), move.points.end()), move.points.end());
        }
        std::vector<Bounds> bounds;
        for (const Block& block : blocks_) bounds.push_back(cells_.emplace_back(block.in(points_)).bounds());
        tree_ = Bvh(bounds);
        seat(binding.mesh.vertices);
        report_coverage(std::ranges::count_if(seats_, [](const Seat& own) { return own.cell != no_index; }),
                        binding);
    }

    void apply(double time, std::span<Vec3> vertices) override {
        if (!std::ranges::equal(vertices, seated_)) seat(vertices);
        std::vector<Vec3> of_group(joined_.count()), offsets;
        for (const Move& move : moves_) {
            const Vec3 offset = move.offset.at(time);
            for (const std::uint32_t group : move.points) of_group[group] += offset;
        }
        for (const std::uint32_t group : joined_.group_of) offsets.push_back(of_group[group]);
        parallel_for(vertices.size(), vertex_grain / 4, [&](std::size_t vertex) {
            const auto& [cell, place] = seats_[vertex];
            if (cell != no_index) vertices[vertex] += blocks_[cell].in(offsets).at(place);
        });
    }

private:
    /// Where a cell's points are among those of all the lattices.
    struct Block {
        std::size_t first;
        LatticeSize size;

        BezierVolume in(std::span<const Vec3> points) const { return {&points[first], size, {4, 4, 4}}; }
    };
    struct Move {
        std::vector<std::uint32_t> points;
        Track<Vec3> offset;
    };
    struct Seat {
        std::uint32_t cell = no_index;
        Vec3 place;
    };

    void add_lattice(const Lattice& lattice) {
        const auto [size, points] = control_grid(lattice);
        const auto first = static_cast<std::uint32_t>(points_.size());
        points_.insert(points_.end(), points.begin(), points.end());
        for (std::uint32_t k = 0; k + 1 < size[2]; k += 3) {
            for (std::uint32_t j = 0; j + 1 < size[1]; j += 3) {
                for (std::uint32_t i = 0; i + 1 < size[0]; i += 3)
                    blocks_.push_back({first + (k * size[1] + j) * size[0] + i, size});
            }
        }
        for (std::size_t index = 0; index < lattice.moves.size(); ++index) {
            const LatticeMove& move = lattice.moves[index];
            moves_.push_back({points_of(move, size, "moves." + std::to_string(index)), move.offset});
            for (std::uint32_t& point : moves_.back().points) point += first;
        }
    }

    void seat(std::span<const Vec3> vertices) {
        seated_.assign(vertices.begin(), vertices.end());
        seats_.assign(vertices.size(), {});
        parallel_for(vertices.size(), 256, [&](std::size_t vertex) {
            tree_.for_each_near({vertices[vertex], vertices[vertex]}, [&](std::uint32_t cell) {
                if (cell > seats_[vertex].cell) return;
                if (const auto place = cells_[cell].coordinates_of(vertices[vertex]))
                    seats_[vertex] = {cell, *place};
            });
        });
    }

    std::vector<Vec3> points_;
    Grouping joined_;
    std::vector<Move> moves_;  ///< of groups of joined points
    std::vector<Block> blocks_;
    std::vector<Cell> cells_;
    Bvh tree_;
    std::vector<Vec3> seated_;  ///< the vertices that the seats were found for
    std::vector<Seat> seats_;
};

}  // namespace

std::unique_ptr<Deformer> bind(const Effd& settings, const Binding& binding) {
    return std::make_unique<ExtendedFreeForm>(settings, binding);
}

}  // namespace sim::deform
