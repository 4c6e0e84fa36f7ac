#include "kernels/rods/contact/face_search.hpp"

#include "kernels/rods/contact/advancement.hpp"

namespace sim::rods {
namespace {

/// Around all places of these paths at which they may touch.
Bounds swept_points(const Sweep& sweep, std::span<const Vec3> start, std::span<const Vec3> move,
                    double thickness) {
    Bounds bounds;
    double travel = 0;
    for (std::size_t k = 0; k < start.size(); ++k) {
        bounds.add(start[k]);
        bounds.add(start[k] + move[k]);
        travel = max(travel, squared_length(move[k]));
    }
    return bounds.grown(
        sweep.is_taken ? thickness : thickness + stray_share * (thickness + sqrt(travel)) + sweep.fall / 2);
}

Nearest nearest_of_face(const Vec3& from, const Vec3& to, const Mat3& corners) {
    Nearest best;
    const auto offer = [&](double along, const Vec3& weights, bool is_interior) {
        const Vec3 away = mix(from, to, along) - weights * corners;
        if (squared_length(away) < best.distance)
            best = {squared_length(away), away, {}, along, weights, is_interior};
    };
    for (const double along : {0.0, 1.0}) {
        const TrianglePoint under =
            closest_on_triangle(along == 0 ? from : to, corners.x, corners.y, corners.z);
        offer(along, under.weights, under.is_interior());
    }
    for (int side = 0; side < 3; ++side) {
        const auto [along, across] =
            closest_between_segments(from, to, corners[side], corners[(side + 1) % 3]);
        Vec3 weights;
        weights[side] = 1 - across;
        weights[(side + 1) % 3] = across;
        offer(along, weights, along > 0 && along < 1 && across > 0 && across < 1);
    }
    best.normal = normalized(best.normal);
    best.distance =
        segment_crosses_triangle(from, to, corners.x, corners.y, corners.z) ? 0 : sqrt(best.distance);
    return best;
}

/// Whether the segment is next to an end that follows this surface, and so starts on it.
bool is_rooted_in(const Strand& strand, std::uint32_t node, const coupling::Member& surface) {
    for (int side = 0; side < 2; ++side) {
        const double from_end =
            (side == 0 ? node - strand.first : strand.last() - 1 - node) * strand.spacing();
        if (from_end < strand.radius() + surface.proxy->thickness &&
            strand.rod->surface(side) == surface.deformable)
            return true;
    }
    return false;
}

}  // namespace

void FaceSearch::assign(const coupling::Surfaces& surfaces, std::span<const NearFace> faces) {
    surfaces_ = &surfaces;
    faces_ = faces;
    tree_ = {};
    paths_.resize(faces.size());
    bounds_.resize(faces.size());
}

void FaceSearch::follow_faces(const Sweep& sweep) {
    for (std::uint32_t index = 0; index < faces_.size(); ++index) {
        const std::uint32_t member = faces_[index].member;
        std::array<Vec3, 3> start, move;
        for (int k = 0; k < 3; ++k) {
            paths_[index].start[k] = start[k] = surfaces_->position(member, corners(index)[k]);
            paths_[index].move[k] = move[k] = surfaces_->move(member, corners(index)[k]);
        }
        bounds_[index] = swept_points(sweep, start, move, surfaces_->members()[member].proxy->thickness);
    }
    tree_.nodes().empty() ? void(tree_ = Bvh(bounds_)) : tree_.refit(bounds_);
}

void FaceSearch::probe(const Sweep& sweep, std::uint32_t strand, std::uint32_t node, std::uint32_t face,
                       std::vector<Touch>& touches) const {
    const Strand& own = sweep.strands[strand];
    const collision::Proxy& proxy = *surfaces_->members()[faces_[face].member].proxy;
    if (is_rooted_in(own, node, surfaces_->members()[faces_[face].member])) return;
    const Path& path = paths_[face];
    const auto at = [&](double time) {
        Nearest near = nearest_of_face(sweep.start[node] + sweep.move[node] * time,
                                       sweep.start[node + 1] + sweep.move[node + 1] * time,
                                       path.start + path.move * time);
        near.move = mix(sweep.move[node], sweep.move[node + 1], near.along) - near.there * path.move;
        return near;
    };
    const Nearest first = at(0);
    // What has passed through is free to come back.
    if (first.distance == 0) return;
    const std::optional<Parting> plane = plane_for(first, at, sweep, own.radius() + proxy.thickness);
    if (!plane) return;
    touches.push_back({Touch::Kind::face, strand, node, plane->near.along, face, plane->near.there,
                       plane->near.normal, plane->gap,
                       combine({own.rod->settings().friction}, {proxy.friction}).friction,
                       (std::uint64_t{faces_[face].member} << 20) + faces_[face].face});
}

void FaceSearch::find(const Sweep& sweep, std::vector<Touch>& touches) {
    if (faces_.empty()) return;
    follow_faces(sweep);
    for (std::uint32_t index = 0; index < sweep.strands.size(); ++index) {
        const Strand& strand = sweep.strands[index];
        for (std::uint32_t node = strand.first; node < strand.last(); ++node) {
            const Bounds own = swept_points(sweep, sweep.start.subspan(node, 2), sweep.move.subspan(node, 2),
                                            strand.radius());
            tree_.for_each_near(own, [&](std::uint32_t face) {
                if (own.overlaps(bounds_[face])) probe(sweep, index, node, face, touches);
            });
        }
    }
}

}  // namespace sim::rods
