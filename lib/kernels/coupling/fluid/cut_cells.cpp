#include "kernels/coupling/fluid/cut_cells.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace sim::coupling {
namespace {

/// A surface that lies in a plane of nodes closes that plane, whatever the rounding.
constexpr double closing_bias = 1e-4;
/// Of the least thickness that keeps a cell's corners to one side, with a reserve for curved solids.
constexpr double least_thickness_ratio = 1.08;
/// A corner of a box takes three.
constexpr int most_probes = 4;
/// The share of a face that a seam keeps open, where the other solid is within so many cells of it.
constexpr float seam_opening = 0.04F, seam_reach = 0.1F;
/// A face that is open by less is closed, since its velocity would be all noise.
constexpr float least_opening = 0.02F;
/// A tile's cut depends on the nodes from one before it to two after it.
constexpr NodeIndex patch_low{1, 1, 1}, patch_size = tile_size + NodeIndex{3, 3, 3};

bool spins(const ImmersedSolid& solid) {
    return solid.kind == ImmersedSolid::Kind::collider && solid.collider.angular_velocity != Vec3{};
}

struct NodeSample {
    double distance = CutCells::band;
    double skin = 0;
    const ImmersedSolid* solid = nullptr;
};

/// A probe goes in from the nearest point of the surface and climbs toward the middle of the solid, which is
/// grown by as much as that stays short of half the least thickness. One straight probe would miss where two
/// thin walls meet, and take the edge of a thick box for thin.
NodeSample thickened(const ImmersedSolid& solid, const Vec3& node, const SurfaceDistance& found,
                     double cell_size) {
    NodeSample sample{found.distance / cell_size - closing_bias, 0, &solid};
    if (sample.distance < -1) return sample;
    // What is thicker along some directions would stir the fluid as it turns.
    const double across_cell = spins(solid) ? sqrt(3.0) : dot(abs(found.normal), {1, 1, 1});
    const double wanted = least_thickness_ratio * across_cell / 2 * cell_size;
    double deepest = 0;
    Vec3 probe = node;
    SurfaceDistance last = found;
    for (int step = 0; step < most_probes; ++step) {
        probe -= last.normal * (last.distance + wanted);
        last = solid.collider.distance_to(probe, 0);
        deepest = max(deepest, -last.distance);
        if (deepest > 0.97 * wanted) return sample;
        if (last.distance > 0.01 * wanted) break;
    }
    sample.distance -= (wanted - deepest) / cell_size;
    sample.skin = 1 - deepest / wanted;
    return sample;
}

/// The share of a triangle in which a linear function with these values at its corners is negative.
float negative_share(float a, float b, float c) {
    const float low = min(a, min(b, c)), high = max(a, max(b, c)), middle = max(min(a, b), min(max(a, b), c));
    if (low >= 0) return 0;
    if (high <= 0) return 1;
    return middle >= 0 ? low * low / ((middle - low) * (high - low))
                       : 1 - high * high / ((high - middle) * (high - low));
}

/// The corners go round the face.
float closed_share(const std::array<float, 4>& corners) {
    const float middle = (corners[0] + corners[1] + corners[2] + corners[3]) / 4;
    float share = 0;
    for (int k = 0; k < 4; ++k) share += negative_share(corners[k], corners[(k + 1) % 4], middle) / 4;
    return share > 1 - least_opening ? 1 : share;
}

bool is_in_same_place(const ImmersedSolid& one, const ImmersedSolid& other) {
    const Collider &a = one.collider, &b = other.collider;
    return one.kind == other.kind && spins(one) == spins(other) && one.is_jointed == other.is_jointed &&
           a.solid == b.solid && !a.deformation && !b.deformation && a.pose.position == b.pose.position &&
           a.pose.rotation == b.pose.rotation;
}

}  // namespace

/// The distances at the nodes in and around a tile.
class CutCells::Patch {
public:
    Patch(const CutCells& cuts, std::uint32_t tile) : first_(cuts.grid_.first_of(tile) - patch_low) {
        for (int axis = 0; axis < 3; ++axis) {
            for (int step = 0; step < patch_size[axis]; ++step)
                offsets_[axis][step] =
                    cuts.grid_.image_of_node(axis, first_[axis] + step) * cuts.grid_.strides()[axis];
        }
        origin_ = cuts.grid_.index({});
        for_each_between(first_, first_ + patch_size - NodeIndex{1, 1, 1}, [&](const NodeIndex& node) {
            const float distance = distances_[place_of(node)] = band - cuts.depth_[index_of(node)];
            nearest_ = min(nearest_, distance);
        });
    }

    bool is_clear() const { return nearest_ >= 0.5F; }
    float operator[](const NodeIndex& node) const { return distances_[place_of(node)]; }
    /// In the grid, of the node or its image.
    std::int32_t index_of(const NodeIndex& node) const {
        const NodeIndex step = node - first_;
        return origin_ + offsets_[0][step.x] + offsets_[1][step.y] + offsets_[2][step.z];
    }

    /// Fills the 4³ places of particles that scatter to the cell, as far as they are inside.
    float share_of(const NodeIndex& cell) const {
        float nodes[4][4][4], nearest = band, farthest = -band;
        const float* const first = &distances_[place_of(cell - patch_low)];
        for_each_between({}, {3, 3, 3}, [&](const NodeIndex& at) {
            const float distance = nodes[at.z][at.y][at.x] = first[dot(at, strides)];
            nearest = min(nearest, distance);
            farthest = max(farthest, distance);
        });
        if (nearest >= 0.25F || farthest <= -0.25F) return nearest > 0 ? 0 : 1;
        for (int turn = 0; turn < 3; ++turn) resample_and_turn(nodes);
        constexpr float weights[4] = {0.125F, 0.375F, 0.375F, 0.125F};
        float share = 0;
        for_each_between({}, {3, 3, 3}, [&](const NodeIndex& at) {
            share += weights[at.x] * weights[at.y] * weights[at.z] *
                     clamp(0.5F - 2 * nodes[at.z][at.y][at.x], 0.0F, 1.0F);
        });
        return share;
    }

    Vec3f gradient_on(const NodeIndex& node, int axis) const {
        const NodeIndex own = unit_step(axis), one = unit_step((axis + 1) % 3),
                        other = unit_step((axis + 2) % 3);
        const auto on_face = [&](const NodeIndex& at) {
            return (*this)[at] + (*this)[at + one] + (*this)[at + other] + (*this)[at + one + other];
        };
        const auto along = [&](const NodeIndex& way, const NodeIndex& side) {
            return way.as<float>() * (((*this)[node + way] + (*this)[node + way + side] - (*this)[node] -
                                       (*this)[node + side]) /
                                      2);
        };
        return own.as<float>() * ((on_face(node + own) - on_face(node - own)) / 8) + along(one, other) +
               along(other, one);
    }

private:
    static constexpr NodeIndex strides{1, patch_size.x, patch_size.x* patch_size.y};

    int place_of(const NodeIndex& node) const { return dot(node - first_, strides); }

    /// From the nodes at −1, 0, 1 and 2 along the first index to the places −¼, ¼, ¾ and 1¼ along the last.
    static void resample_and_turn(float (&values)[4][4][4]) {
        float turned[4][4][4];
        for (int j = 0; j < 4; ++j) {
            for (int k = 0; k < 4; ++k) {
                const float a = values[0][j][k], b = values[1][j][k], c = values[2][j][k],
                            d = values[3][j][k];
                turned[j][k][0] = mix(b, a, 0.25F);
                turned[j][k][1] = mix(b, c, 0.25F);
                turned[j][k][2] = mix(c, b, 0.25F);
                turned[j][k][3] = mix(c, d, 0.25F);
            }
        }
        std::memcpy(values, turned, sizeof turned);
    }

    NodeIndex first_;
    std::array<std::array<std::int32_t, patch_size.x>, 3> offsets_{};
    std::int32_t origin_ = 0;
    std::array<float, std::size_t{patch_size.x} * patch_size.y * patch_size.z> distances_{};
    float nearest_ = band;
};

CutCells::CutCells(const CellGrid& grid)
    : grid_(grid),
      slots_(grid.tile_count()),
      depth_(grid),
      skin_(grid),
      share_(grid),
      owners_(grid),
      next_depth_(grid),
      next_owners_(grid),
      closed_(face_fields(grid)) {}

void CutCells::forget_around(const ImmersedSolid& solid) {
    const Bounds bounds =
        solid.collider.bounds().grown((band + 1) * grid_.cell_size()).shared_with(grid_.bounds());
    if (bounds.is_empty()) return;
    const NodeIndex first = grid_.to_cells(bounds.low).as<int>(),
                    last = grid_.to_cells(bounds.high).as<int>() + patch_low;
    grid_.for_each_tile(first, last, [&](std::uint32_t tile) {
        if (slots_[tile] != 0) tiles_[slots_[tile] - 1].is_sampled = false;
    });
    grid_.for_each_tile(first - patch_low * 2, last + patch_low * 2, [&](std::uint32_t tile) {
        if (slots_[tile] != 0) tiles_[slots_[tile] - 1].is_cut = false;
    });
}

void CutCells::forget_what_moved(std::span<const ImmersedSolid> solids) {
    const auto forget_missing = [&](std::span<const ImmersedSolid> all,
                                    std::span<const ImmersedSolid> others) {
        for (const ImmersedSolid& solid : all) {
            const auto other = std::ranges::lower_bound(others, solid.id, {}, &ImmersedSolid::id);
            if (other == others.end() || other->id != solid.id || !is_in_same_place(solid, *other))
                forget_around(solid);
        }
    };
    forget_missing(solids_, solids);
    forget_missing(solids, solids_);
    solids_.assign(solids.begin(), solids.end());
}

CutCells::Tile& CutCells::make_tile(std::uint32_t tile) {
    if (slots_[tile] == 0) {
        tiles_.emplace_back();
        slots_[tile] = static_cast<std::uint32_t>(tiles_.size());
    }
    return tiles_[slots_[tile] - 1];
}

void CutCells::sample(const Boundary& boundary, std::uint32_t tile) {
    const double cell_size = grid_.cell_size(), reach = band * cell_size;
    const NodeIndex first = grid_.first_of(tile), last = grid_.last_of(tile);
    Bounds bounds{grid_.to_world(first.as<double>()), grid_.to_world(last.as<double>())};
    for (int axis = 0; axis < 3; ++axis) {
        if (grid_.is_periodic(axis) && last[axis] == grid_.counts()[axis])
            bounds.low[axis] = grid_.bounds().low[axis];
    }
    std::vector<std::uint32_t> near = boundary.solids_near(bounds.grown(reach));
    const double radius = length(bounds.size()) / 2 + reach;
    std::erase_if(near, [&](std::uint32_t solid) {
        return solids_[solid].collider.distance_to(bounds.center(), radius).distance > radius;
    });
    Tile& own = tiles_[slots_[tile] - 1];
    if (near.empty() && !own.is_near_solid) return;
    own.is_near_solid = false;
    for_each_between(first, last, [&](const NodeIndex& node) {
        const NodeIndex image{grid_.image_of_node(0, node.x), grid_.image_of_node(1, node.y),
                              grid_.image_of_node(2, node.z)};
        const Vec3 place = grid_.to_world(image.as<double>());
        NodeSample nearest, next;
        for (const std::uint32_t solid : near) {
            const SurfaceDistance found = solids_[solid].collider.distance_to(place, reach);
            if (found.distance >= reach) continue;
            NodeSample sample = thickened(solids_[solid], place, found, cell_size);
            if (sample.distance < nearest.distance) std::swap(sample, nearest);
            if (sample.distance < next.distance) next = sample;
        }

        const std::int32_t index = grid_.index(node);
        depth_[index] = band - static_cast<float>(max(nearest.distance, -2.0 * band));
        skin_[index] = static_cast<float>(nearest.skin);
        owners_[index] = nearest.solid != nullptr ? nearest.solid->id : 0;
        next_depth_[index] = band - static_cast<float>(max(next.distance, -2.0 * band));
        next_owners_[index] = next.solid != nullptr ? next.solid->id : 0;
        own.is_near_solid = own.is_near_solid || nearest.solid != nullptr;
    });
}

/// Finds a second solid at the corners of `one`'s face. If either is a free body, it gives each its own
/// share. Solids that cannot part are better taken as one, which leaves no cracks.
bool CutCells::share_face(const std::array<std::int32_t, 4>& nodes, CutFace& one, CutFace& other) const {
    float deepest = band - seam_reach;
    other = one;
    for (const std::int32_t node : nodes) {
        const auto [depth, owner] = owners_[node] != one.owner
                                        ? std::pair(depth_[node], owners_[node])
                                        : std::pair(next_depth_[node], next_owners_[node]);
        if (depth > deepest) std::tie(deepest, other.owner) = std::pair(depth, owner);
    }
    const auto is_free = [&](const CutFace& face) {
        const ImmersedSolid& solid = solids_[solid_with(face.owner)];
        return solid.kind != ImmersedSolid::Kind::collider && !solid.is_jointed;
    };
    if (other.owner == one.owner || !(is_free(one) || is_free(other))) return false;
    for (CutFace* face : {&one, &other}) {
        std::array<float, 4> distances{};
        face->skin = 0;
        for (std::size_t k = 0; k < nodes.size(); ++k) {
            const bool is_nearest = owners_[nodes[k]] == face->owner;
            distances[k] = band - (is_nearest ? depth_ : next_depth_)[nodes[k]];
            if (is_nearest) face->skin = max(face->skin, skin_[nodes[k]]);
        }
        face->closed = closed_share(distances);
    }
    // A seam in a thin body would be a hole.
    if (!is_free(one) || (is_free(other) && other.owner > one.owner)) std::swap(one, other);
    one.closed = clamp(1 - other.closed - (one.skin > 0 ? 0 : seam_opening), 0.0F, one.closed);
    if (one.closed + other.closed > 1 - least_opening) one.closed = 1 - other.closed;
    (one.closed < other.closed ? one : other).is_main = false;
    return true;
}

void CutCells::cut_face(const Patch& patch, const NodeIndex& cell, int axis, Tile& tile) {
    const NodeIndex along = unit_step((axis + 1) % 3), across = unit_step((axis + 2) % 3);
    const std::array corners{cell, cell + along, cell + along + across, cell + across};
    const std::array distances{patch[corners[0]], patch[corners[1]], patch[corners[2]], patch[corners[3]]};
    const auto deepest = std::ranges::min_element(distances) - distances.begin();
    const std::int32_t index = grid_.index(cell);
    float& closed = closed_[axis][index] = distances[deepest] < 0 ? closed_share(distances) : 0;
    if (closed == 0 || std::ranges::max(distances) < -band) return;
    const std::array nodes{patch.index_of(corners[0]), patch.index_of(corners[1]), patch.index_of(corners[2]),
                           patch.index_of(corners[3])};
    std::array<CutFace, 2> faces{CutFace{index, cell, axis, owners_[nodes[deepest]], closed, true,
                                         skin_[nodes[deepest]], normalized(patch.gradient_on(cell, axis))}};
    const bool is_shared = share_face(nodes, faces[0], faces[1]);
    if (is_shared)
        closed =
            faces[0].closed + faces[1].closed > 1 - least_opening ? 1 : faces[0].closed + faces[1].closed;
    if (!grid_.contains(cell) && (grid_.is_periodic(axis) || !grid_.contains(cell - unit_step(axis)))) return;
    for (const CutFace& face : std::span(faces).first(is_shared ? 2 : 1)) {
        if (face.closed > 0) tile.faces.push_back(face);
    }
}

void CutCells::cut(std::uint32_t tile) {
    Tile& own = tiles_[slots_[tile] - 1];
    const Patch patch(*this, tile);
    own.faces.clear();
    own.cells.clear();
    if (patch.is_clear() && !own.has_cuts) return;
    own.has_cuts = !patch.is_clear();
    for_each_between(grid_.first_of(tile), grid_.last_of(tile), [&](const NodeIndex& cell) {
        const std::int32_t index = grid_.index(cell);
        const bool is_deep = patch[cell] < -band - 1;
        share_[index] = grid_.contains(cell) ? patch.share_of(cell) : 0;
        if (share_[index] > 0 && !is_deep) own.cells.push_back({index, cell});
        for (int axis = 0; axis < 3; ++axis) cut_face(patch, cell, axis, own);
    });
}

void CutCells::update(const Boundary& boundary, const TileSet& region) {
    forget_what_moved(boundary.solids());
    faces_.clear();
    cells_.clear();
    if (solids_.empty() && tiles_.empty()) return;
    std::vector<std::uint32_t> to_sample, to_cut;
    for (const std::uint32_t tile : region.tiles()) {
        if (std::exchange(make_tile(tile).is_cut, true)) continue;
        to_cut.push_back(tile);
        grid_.for_each_tile(grid_.first_of(tile) - patch_low, grid_.last_of(tile) + patch_low * 2,
                            [&](std::uint32_t other) {
                                if (!std::exchange(make_tile(other).is_sampled, true))
                                    to_sample.push_back(other);
                            });
    }
    parallel_for(to_sample.size(), 1, [&](std::size_t index) { sample(boundary, to_sample[index]); });
    parallel_for(to_cut.size(), 2, [&](std::size_t index) { cut(to_cut[index]); });
    for (const std::uint32_t number : region.tiles()) {
        faces_.insert(faces_.end(), tile(number)->faces.begin(), tile(number)->faces.end());
        cells_.insert(cells_.end(), tile(number)->cells.begin(), tile(number)->cells.end());
    }
}

SurfaceDistance CutCells::distance_at(const Vec3& place) const {
    const NodeIndex cell = min(place.as<int>(), grid_.counts() - NodeIndex{1, 1, 1});
    const Vec3 at = place - cell.as<double>();
    const float* const first = &depth_[grid_.index(cell)];
    std::array<double, 4> on_edge{}, along_x{};
    for (int edge = 0; edge < 4; ++edge) {
        const float* const ends = first + dot({0, edge % 2, edge / 2}, grid_.strides());
        along_x[edge] = ends[1] - ends[0];
        on_edge[edge] = ends[0] + along_x[edge] * at.x;
    }
    const double near = mix(on_edge[0], on_edge[1], at.y), far = mix(on_edge[2], on_edge[3], at.y);
    return {band - mix(near, far, at.z),
            -Vec3{mix(mix(along_x[0], along_x[1], at.y), mix(along_x[2], along_x[3], at.y), at.z),
                  mix(on_edge[1] - on_edge[0], on_edge[3] - on_edge[2], at.z), far - near}};
}

float CutCells::distance_at_center(std::int32_t cell) const {
    float depth = 0;
    for_each_between({}, {1, 1, 1},
                     [&](const NodeIndex& corner) { depth += depth_[cell + dot(corner, grid_.strides())]; });
    return band - depth / 8;
}

std::uint32_t CutCells::solid_at(const Vec3& place) const {
    const std::int32_t first = grid_.index(min(place.as<int>(), grid_.counts() - NodeIndex{1, 1, 1}));
    std::int32_t deepest = first;
    for_each_between({}, {1, 1, 1}, [&](const NodeIndex& corner) {
        const std::int32_t node = first + dot(corner, grid_.strides());
        if (depth_[node] > depth_[deepest]) deepest = node;
    });
    assert(depth_[deepest] > 0);
    return solid_with(owners_[deepest]);
}

std::uint32_t CutCells::solid_with(std::uint32_t id) const {
    const auto found = std::ranges::lower_bound(solids_, id, {}, &ImmersedSolid::id);
    assert(found != solids_.end() && found->id == id);
    return static_cast<std::uint32_t>(found - solids_.begin());
}

}  // namespace sim::coupling
