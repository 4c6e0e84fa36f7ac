#include "kernels/cloth/collision/obstacle_contact.hpp"

#include "kernels/parallel/collect.hpp"

namespace sim::cloth {
namespace {

using Sample = ObstacleSearch::Sample;

/// An edge or a triangle gets a contact of its own if it dips below its corners by this share of the
/// thickness.
constexpr double least_dip = 0.3;
/// Flat faces are found by the first cut; the others refine the result on round ones.
constexpr int most_cuts = 3;
constexpr std::size_t query_grain = 256;

/// A point of the cloth that is near the obstacle.
struct Touch {
    Stencil stencil;
    Sample sample;
};

/// The lowest point of the highest of some planes over a triangle.
struct Pit {
    double height = -infinity;
    Vec3 weights;
};

/// Raises `pit` to the lowest point of three planes, each given by its heights at the corners, if they slope
/// toward one from all sides.
void raise_pit(const Vec3& a, const Vec3& b, const Vec3& c, Pit& pit) {
    const auto slope = [](const Vec3& heights) { return Vec2{heights.y - heights.x, heights.z - heights.x}; };
    const Vec3 shares{cross(slope(b), slope(c)), cross(slope(c), slope(a)), cross(slope(a), slope(b))};
    if (!(shares.x * shares.y > 0 && shares.y * shares.z > 0)) return;
    const double height = dot(shares, Vec3{a.x, b.x, c.x}) / (shares.x + shares.y + shares.z);
    const Vec3 weights = cross(a - b, a - c);
    if (height > pit.height) pit = {height, weights / (weights.x + weights.y + weights.z)};
}

/// The search between one cloth and one obstacle.
struct Probe {
    const Model& model;
    std::span<const Vec3> position;
    const Collider& collider;
    Bounds bounds;     ///< of the collider
    double reach;      ///< m within which a point gets a contact
    double sight;      ///< m within which a point may be the end of an edge that comes within reach
    double tolerance;  ///< m of a dip that is let be
    std::span<Sample> at_particle, at_edge;

    Sample sample(const Vec3& point) const { return {collider.distance_to(point, sight), point}; }
    bool is_free(std::uint32_t particle) const { return model.inverse_mass[particle] > 0; }

    void probe_particle(std::uint32_t particle, std::vector<Touch>& touches) const {
        Sample& own = at_particle[particle];
        own = {};
        if (!is_free(particle) || bounds.squared_distance_to(position[particle]) > square(sight)) return;
        own = sample(position[particle]);
        if (own.distance < reach) touches.push_back({{{particle, no_node, no_node, no_node}, {1}, 1}, own});
        if (own.distance > sight) own = {};
    }

    void probe_edge(std::size_t index, std::vector<Touch>& touches) const {
        const auto [first, second] = model.edges[index].particles;
        Sample& lowest = at_edge[index];
        lowest.distance = infinity;
        if (max(at_particle[first].distance, at_particle[second].distance) == infinity) return;
        const Vec3 way = position[second] - position[first];
        Sample left = at_particle[first], right = at_particle[second];
        const double at_ends = min(left.distance, right.distance);
        double left_at = 0, right_at = 1, lowest_at = 0;
        for (int cut = 0; cut < most_cuts; ++cut) {
            const double fall = -dot(left.normal, way), rise = dot(right.normal, way),
                         width = right_at - left_at;
            if (!(fall > 0 && rise > 0)) break;
            const double along = (left.distance - right.distance + rise * width) / (fall + rise);
            const double bound = left.distance - fall * along;
            if (bound > min(reach, min(at_ends - tolerance, lowest.distance - tolerance / 2))) break;
            const double at = left_at + clamp(along, 0.05 * width, 0.95 * width);
            const Sample found = sample(position[first] + way * at);
            if (found.distance < lowest.distance) std::tie(lowest, lowest_at) = std::pair(found, at);
            const bool is_falling = dot(found.normal, way) < 0;
            (is_falling ? left : right) = found;
            (is_falling ? left_at : right_at) = at;
        }
        if (!(lowest.distance < min(reach, at_ends))) return;
        const Vec3 across = lowest.normal - way * (dot(lowest.normal, way) / squared_length(way));
        const auto share = static_cast<float>(lowest_at);
        if (squared_length(across) < 0.1) return;
        touches.push_back({{{first, second, no_node, no_node}, {1 - share, share}, 2},
                           {{lowest.distance, normalized(across)}, lowest.point}});
    }

    void probe_element(const Element& element, std::vector<Touch>& touches) const {
        const auto [a, b, c] = element.particles;
        if (max(at_particle[a].distance, max(at_particle[b].distance, at_particle[c].distance)) == infinity)
            return;
        const Mat3 corners{position[a], position[b], position[c]};
        std::array<Vec3, 6 + most_cuts> planes;
        std::size_t count = 0;
        Pit pit;
        double least = infinity;
        const auto cut_by = [&](const Sample& at) {
            const double level = at.distance - dot(at.normal, at.point);
            planes[count] = corners * at.normal + Vec3{level, level, level};
            for (std::size_t i = 0; i < count; ++i) {
                for (std::size_t j = 0; j < i; ++j) raise_pit(planes[count], planes[i], planes[j], pit);
            }
            ++count;
            least = min(least, at.distance);
        };
        for (int k = 0; k < 3; ++k) {
            cut_by(at_particle[element.particles[k]]);
            if (at_edge[element.edges[k]].distance <= sight) cut_by(at_edge[element.edges[k]]);
        }
        Touch lowest;
        for (int cut = 0; cut < most_cuts; ++cut) {
            const Vec3 weights = pit.weights;
            const bool is_inside = weights.x > 0 && weights.y > 0 && weights.z > 0;
            if (!is_inside || pit.height > min(reach, least - tolerance)) break;
            const Sample found = sample(weights * corners);
            if (found.distance > sight) break;
            const Vec3f shares = weights.as<float>();
            if (found.distance < least)
                lowest = {{{a, b, c, no_node}, {shares.x, shares.y, shares.z}, 3}, found};
            cut_by(found);
        }
        if (!(lowest.sample.distance < reach)) return;
        const Vec3 normal = cross(corners.y - corners.x, corners.z - corners.x);
        lowest.sample.normal = normalized(normal * dot(normal, lowest.sample.normal));
        if (lowest.sample.normal != Vec3{}) touches.push_back(lowest);
    }
};

}  // namespace

void ObstacleSearch::start(const Cloth& cloth, std::uint32_t first_shift) {
    cloth_ = &cloth;
    first_shift_ = first_shift;
    longest_edge_.reset();
}

double ObstacleSearch::longest_edge() {
    if (longest_edge_) return *longest_edge_;
    const std::span<const Edge> edges = cloth_->model().edges;
    const std::span<const Vec3> position = cloth_->particles().position;
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        double longest = 0;
        for (const Edge& edge : edges.subspan(begin, end - begin)) {
            longest = max(longest, squared_length(position[edge.particles[0]] - position[edge.particles[1]]));
        }
        return longest;
    };
    return longest_edge_.emplace(sqrt(parallel_reduce(edges.size(), 2 * light_grain, 0.0, of_block,
                                                      [](double a, double b) { return max(a, b); })));
}

void ObstacleSearch::find(std::span<const Obstacle> obstacles, std::uint32_t index, double margin,
                          const Interval& interval, ObstacleContacts& found) {
    const Cloth& cloth = *cloth_;
    const Model& model = cloth.model();
    const Obstacle& obstacle = obstacles[index];
    const Collider& collider = obstacle.collider;
    const bool is_plane = std::holds_alternative<Plane>(collider.solid->shape().form);
    at_particle_.resize(model.particle_count());
    if (!is_plane) at_edge_.resize(model.edges.size());

    const double thickness = cloth.settings().thickness, reach = thickness + margin;
    const Probe probe{model,
                      cloth.particles().position,
                      collider,
                      collider.bounds(),
                      reach,
                      is_plane ? reach : reach + longest_edge(),
                      least_dip * thickness,
                      at_particle_,
                      at_edge_};
    std::vector<Touch> touches;
    collect(model.particle_count(), query_grain, touches, [&](std::size_t particle, auto& more) {
        probe.probe_particle(static_cast<std::uint32_t>(particle), more);
    });
    if (!is_plane) {
        collect(model.edges.size(), 2 * query_grain, touches,
                [&](std::size_t edge, auto& more) { probe.probe_edge(edge, more); });
        collect(model.elements.size(), 2 * query_grain, touches,
                [&](std::size_t element, auto& more) { probe.probe_element(model.elements[element], more); });
    }

    const double friction = combine({cloth.settings().friction}, collider.surface).friction;
    for (const auto& [stencil, sample] : touches) {
        const Vec3 on_surface = sample.point - sample.normal * sample.distance;
        Contact contact{.stencil = stencil,
                        .normal = sample.normal.as<float>(),
                        .friction = static_cast<float>(friction),
                        .surface_stride = (collider.velocity_at(on_surface) * interval.substep).as<float>()};
        for (std::uint32_t k = 0; k < stencil.count; ++k) contact.stencil.particles[k] += first_shift_;
        contact.keep_apart(sample.distance, thickness, interval);
        if (obstacle.inverse_mass > 0) {
            found.with_bodies.push_back(
                {contact, index, sample.point - obstacle.center(), obstacle.acceleration_at(sample.point)});
        } else {
            found.with_colliders.push_back(contact);
        }
    }
}

}  // namespace sim::cloth
