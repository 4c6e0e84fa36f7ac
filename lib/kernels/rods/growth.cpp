// Many places are drawn on the scalp, by area. They are then halved across their widest extent, and the
// strands with them, until each strand has a patch of its own, in the middle of which it stands.
#include <algorithm>
#include <set>

#include "kernels/core/errors.hpp"
#include "kernels/core/text.hpp"
#include "kernels/geometry/shapes/solid.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/rods/shapes.hpp"

namespace sim::rods {
namespace {

constexpr std::size_t places_for_a_strand = 16;
/// A triangle that the border of `inside` may cross is halved until it is this share of that shape's size, or
/// so many times.
constexpr double finest_share = 1.0 / 8;
constexpr int most_divisions = 40;
/// Faces that meet at a lesser cosine than this make an edge, and the strands on each follow its own normal.
constexpr double smooth_cosine = 0.8;
/// A helix of fewer segments in a turn is a zigzag.
constexpr double fewest_in_a_turn = 4;

struct Root {
    Vec3 place, normal;
};

/// A piece of the scalp, by its corners.
struct Patch {
    Mat3 places, normals;
};

double area_of(const Mat3& corners) {
    return length(cross(corners.y - corners.x, corners.z - corners.x)) / 2;
}

/// Its closed pieces face outward, however they were wound, and its holes stay open.
Mesh outward_mesh_of(const Scalp& scalp) {
    Mesh given;
    given.vertices.assign(scalp.vertices.begin(), scalp.vertices.end());
    given.triangles.assign(scalp.triangles.begin(), scalp.triangles.end());
    if (scalp.solid != nullptr || given.triangles.empty()) return given;
    std::vector<std::string> notices;
    const RepairedMesh repaired = repair(given, OpenMesh::shell, "", notices);
    const auto from_least = [](Triangle corners) {
        std::rotate(corners.begin(), std::ranges::min_element(corners), corners.end());
        return corners;
    };
    std::set<Triangle> outward;
    for (const Triangle& corners : std::span(repaired.triangles).first(repaired.closed_count))
        outward.insert(from_least(
            {repaired.sources[corners[0]], repaired.sources[corners[1]], repaired.sources[corners[2]]}));
    const Grouping places = weld(given.vertices);
    std::vector<std::uint32_t> source_of(given.vertices.size());
    for (const std::uint32_t source : repaired.sources) source_of[places.group_of[source]] = source;
    for (Triangle& corners : given.triangles) {
        const auto source = [&](int k) { return source_of[places.group_of[corners[k]]]; };
        if (outward.contains(from_least({source(0), source(2), source(1)})) &&
            !outward.contains(from_least({source(0), source(1), source(2)})))
            std::swap(corners[1], corners[2]);
    }
    return given;
}

std::vector<Patch> patches_of(const Mesh& scalp) {
    const auto normal_of = [&](const Triangle& corners) {
        const Vec3& first = scalp.vertices[corners[0]];
        return cross(scalp.vertices[corners[1]] - first, scalp.vertices[corners[2]] - first);
    };
    std::vector<Vec3> at_vertex(scalp.vertices.size());
    for (const Triangle& corners : scalp.triangles) {
        for (const std::uint32_t vertex : corners) at_vertex[vertex] += normal_of(corners);
    }
    std::vector<Patch> patches;
    for (const Triangle& corners : scalp.triangles) {
        const Vec3 own = normalized(normal_of(corners));
        if (own == Vec3{}) continue;
        Patch& patch = patches.emplace_back();
        for (int k = 0; k < 3; ++k) {
            const Vec3 shared = normalized(at_vertex[corners[k]]);
            patch.places[k] = scalp.vertices[corners[k]];
            patch.normals[k] = dot(shared, own) > smooth_cosine ? shared : own;
        }
    }
    return patches;
}

/// Adds the pieces of the patch that may be inside the region.
void add_within(const Patch& patch, const Solid& region, int divisions, std::vector<Patch>& kept) {
    const Vec3 middle = Vec3{1, 1, 1} * patch.places / 3;
    Vec3 sides;
    for (int k = 0; k < 3; ++k) sides[k] = distance(patch.places[k], patch.places[(k + 1) % 3]);
    const int from = largest_axis(sides), to = (from + 1) % 3;
    const double outside = region.distance_to(middle).distance;
    if (outside > sides[from]) return;
    if (-outside > sides[from] || sides[from] < finest_share * length(region.bounds().size()) ||
        divisions == most_divisions)
        return kept.push_back(patch);
    for (const int moved : {from, to}) {
        Patch half = patch;
        half.places[moved] = mix(patch.places[from], patch.places[to], 0.5);
        half.normals[moved] = mix(patch.normals[from], patch.normals[to], 0.5);
        add_within(half, region, divisions + 1, kept);
    }
}

/// Draws one from each of `count` equal shares of the area, and keeps those in the region.
std::vector<Root> draw_places(std::span<const Patch> patches, std::size_t count, const Scalp& scalp,
                              const Solid* region, Random random) {
    double total = 0;
    for (const Patch& patch : patches) total += area_of(patch.places);
    std::vector<Root> roots;
    double passed = 0;
    std::size_t drawn = 0;
    for (const Patch& patch : patches) {
        passed += area_of(patch.places);
        for (; (static_cast<double>(drawn) + 0.5) * total < passed * static_cast<double>(count); ++drawn) {
            const double out = sqrt(random.uniform()), across = random.uniform();
            const Vec3 weights{1 - out, out * (1 - across), out * across};
            Root root{weights * patch.places, normalized(weights * patch.normals)};
            if (scalp.solid != nullptr) {
                const SurfaceDistance surface = scalp.solid->distance_to(root.place);
                root = {root.place - surface.normal * surface.distance, surface.normal};
            }
            if (region == nullptr || region->distance_to(root.place, 0).distance <= 0) roots.push_back(root);
        }
    }
    return roots;
}

void choose_roots(std::span<Root> places, std::size_t count, std::vector<Root>& roots) {
    Bounds bounds;
    Vec3 mean;
    for (const Root& root : places) {
        bounds.add(root.place);
        mean += root.place / static_cast<double>(places.size());
    }
    if (count == 1)
        return roots.push_back(std::ranges::min(
            places, {}, [&](const Root& root) { return squared_length(root.place - mean); }));
    // Whole batches of lanes stay together.
    const std::size_t first = count > lane_count ? (count / lane_count + 1) / 2 * lane_count : count / 2;
    const int axis = largest_axis(bounds.size());
    std::ranges::stable_sort(places, {}, [&](const Root& root) { return root.place[axis]; });
    const std::size_t share = places.size() * first / count;
    choose_roots(places.first(share), first, roots);
    choose_roots(places.subspan(share), count - first, roots);
}

std::vector<Root> find_roots(const Growth& growth, const Scalp& scalp, const Random& random) {
    std::vector<Patch> patches = patches_of(outward_mesh_of(scalp));
    std::shared_ptr<const Solid> region;
    if (growth.inside) {
        std::vector<std::string> notices;
        region = make_solid(*growth.inside, notices);
        for (const Patch& patch : std::exchange(patches, {})) add_within(patch, *region, 0, patches);
    }
    const std::size_t needed = places_for_a_strand * growth.count;
    std::vector<Root> places;
    for (std::size_t count = needed; places.size() < needed; count *= 3) {
        if (patches.empty() || count > 100 * needed + 1'000'000 ||
            (places.empty() && count > 4 * needed + 300'000))
            throw growth.inside
                ? InvalidSetting("grow.inside",
                                 "this shape holds next to none of the surface of \"" + growth.object + '"')
                : InvalidSetting("grow.object", '"' + growth.object + "\" has no surface to grow on");
        places = draw_places(patches, count, scalp, region.get(), random);
    }
    std::vector<Root> roots;
    choose_roots(places, growth.count, roots);
    return roots;
}

/// A curl leaves its root along the normal, and winds out to its helix within half a turn.
void grow_strand(const Growth& growth, const Root& root, Random random, std::span<Vec3> nodes) {
    const auto varied = [&](double value) { return value * (1 + growth.variation * random.uniform(-1, 1)); };
    const double spacing = varied(growth.length) / static_cast<double>(nodes.size() - 1), size = varied(1);
    const Vec3 lean = random.in_unit_ball() * growth.variation;
    const Vec3 axis = normalized(root.normal + lean - root.normal * dot(lean, root.normal));
    const Vec3 side = any_perpendicular(axis), third = cross(axis, side);
    const double phase = random.uniform(0, 2 * pi);
    nodes.front() = root.place;
    for (std::size_t node = 1; node < nodes.size(); ++node) {
        Vec3 tangent = axis;
        if (growth.curl) {
            const Vec2 turn = Vec2{2 * pi * growth.curl->radius, growth.curl->pitch} * size;
            const double turns = static_cast<double>(node - 1) * spacing / length(turn);
            const double slope = math::atan2(turn.x, turn.y) * min(1.0, 2 * turns),
                         angle = phase + 2 * pi * turns;
            tangent = axis * math::cos(slope) +
                      (side * math::cos(angle) + third * math::sin(angle)) * math::sin(slope);
        }
        nodes[node] = nodes[node - 1] + tangent * spacing;
    }
}

}  // namespace

std::vector<Vec3> grow_strands(const Settings& settings, const Scalp& scalp, const Random& random) {
    const Growth& growth = *settings.grow;
    if (growth.curl) {
        const double turns = growth.length / length(Vec2{2 * pi * growth.curl->radius, growth.curl->pitch});
        if (*settings.segments < fewest_in_a_turn * turns)
            throw InvalidSetting("segments", "a strand curls " + text_of(turns, 3) +
                                                 " times, which takes at least " +
                                                 text_of(std::ceil(fewest_in_a_turn * turns)) + " segments");
    }
    const std::vector<Root> roots = find_roots(growth, scalp, random.branch("roots"));
    const auto each = static_cast<std::size_t>(*settings.segments) + 1;
    std::vector<Vec3> nodes(roots.size() * each);
    parallel_for(roots.size(), 64, [&](std::size_t strand) {
        grow_strand(growth, roots[strand], random.branch(strand),
                    std::span(nodes).subspan(strand * each, each));
    });
    return nodes;
}

}  // namespace sim::rods
