#include "kernels/morph/polygon/polygon_morph.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/mesh/polygon.hpp"
#include "kernels/math/functions.hpp"

namespace sim::morph {
namespace {

/// The paper tweaks an edge by the square of its change in length, which leaves none to tweak where all keep
/// theirs. So each counts as changing by at least this share of its length.
constexpr double least_change = 0.05;

struct BlendedEdge {
    Vec2 direction;
    double length;
    double slack;  ///< m²; the weight with which it takes part in closing the gap
};

Vec2 gap_of(std::span<const BlendedEdge> edges) {
    Vec2 gap;
    for (const BlendedEdge& edge : edges) gap += edge.direction * edge.length;
    return gap;
}

/// Edge tweaking: the changes Sᵢ with the least Σ Sᵢ² / slackᵢ that close the polygon are slackᵢ (λ · dᵢ),
/// with two Lagrange multipliers λ. An edge that would turn round is held at no length, and the others go on.
void tweak_edges(std::vector<BlendedEdge>& edges) {
    for (bool any_was_held = true; any_was_held;) {
        double e = 0, f = 0, g = 0;
        for (const BlendedEdge& edge : edges) {
            e += edge.slack * square(edge.direction.x);
            f += edge.slack * edge.direction.x * edge.direction.y;
            g += edge.slack * square(edge.direction.y);
        }
        const double determinant = e * g - f * f;
        if (determinant <= 1e-14 * square(e + g)) return;
        const Vec2 gap = gap_of(edges);
        const Vec2 multipliers = Vec2{f * gap.y - g * gap.x, f * gap.x - e * gap.y} / determinant;
        // Only as far as the first edge that vanishes, which keeps the result continuous in the blend.
        double share = 1;
        BlendedEdge* vanishing = nullptr;
        for (BlendedEdge& edge : edges) {
            const double change = edge.slack * dot(multipliers, edge.direction);
            if (change >= 0 || edge.length + share * change >= 0) continue;
            share = max(edge.length / -change, 0.0);
            vanishing = &edge;
        }
        for (BlendedEdge& edge : edges) edge.length += share * edge.slack * dot(multipliers, edge.direction);
        any_was_held = vanishing != nullptr;
        if (any_was_held) vanishing->length = vanishing->slack = 0;
    }
}

void require_corner(std::uint32_t corner, const Polygon& polygon, const std::string& name,
                    const std::string& key) {
    if (corner < polygon.size()) return;
    throw InvalidSetting(key, "`" + name + "` has the corners 0 to " + std::to_string(polygon.size() - 1));
}

PolygonSettings checked(PolygonSettings settings) {
    require_simple(settings.from, "from");
    require_simple(settings.to, "to");
    for (std::size_t k = 0; k < settings.pairs.size(); ++k) {
        const std::string key = "pairs." + std::to_string(k);
        require_corner(settings.pairs[k][0], settings.from, "from", key + ".0");
        require_corner(settings.pairs[k][1], settings.to, "to", key + ".1");
    }
    if (settings.anchor) require_corner(*settings.anchor, settings.from, "from", "anchor");
    const bool can_keep_order = settings.from.size() == settings.to.size() && settings.pairs.empty();
    if (settings.correspondence == Matching::in_order && !can_keep_order)
        throw InvalidSetting("correspondence", "in_order needs equally many corners, and no pairs");
    if (!settings.correspondence)
        settings.correspondence = can_keep_order ? Matching::in_order : Matching::least_work;
    return settings;
}

Correspondence match(PolygonSettings settings, std::vector<std::string>& notices) {
    const bool in_order = settings.correspondence == Matching::in_order;
    if ((signed_area(settings.from) > 0) != (signed_area(settings.to) > 0)) {
        const std::string opposed = "`from` and `to` are wound against each other, so ";
        if (in_order && settings.method == PolygonMethod::linear) {
            notices.push_back(opposed + "the polygon turns over on the way");
        } else {
            notices.push_back(opposed + "`to` is read backwards from its first corner");
            std::reverse(settings.to.begin() + 1, settings.to.end());
            for (CornerPair& pair : settings.pairs)
                pair[1] = (settings.to.size() - pair[1]) % settings.to.size();
        }
    }
    if (!in_order)
        return match_by_least_work(settings.from, settings.to, settings.pairs, settings.bend_stiffness);
    Correspondence matched{settings.from, settings.to, std::vector<std::uint32_t>(settings.from.size())};
    std::iota(matched.places.begin(), matched.places.end(), 0U);
    return matched;
}

}  // namespace

PolygonMorph::PolygonMorph(PolygonSettings given, std::vector<std::string>& notices)
    : settings_(checked(std::move(given))),
      matched_(match(settings_, notices)),
      from_(matched_.from),
      to_(matched_.to) {
    // Headings are known but for whole turns. The polygon takes the shorter way round, on average.
    double turned = 0, weights = 0;
    for (std::size_t i = 0; i < from_.lengths.size(); ++i) {
        turned += (to_.headings[i] - from_.headings[i]) * (from_.lengths[i] + to_.lengths[i]);
        weights += from_.lengths[i] + to_.lengths[i];
    }
    constexpr double half_turn_goes_left = 1e-9;
    const double laps = floor(turned / weights / (2 * pi) + 0.5 - half_turn_goes_left);
    for (double& heading : to_.headings) heading -= 2 * pi * laps;
}

PolygonFrame PolygonMorph::at(double blend) const {
    if (blend == 0 || blend == 1) return {blend == 0 ? matched_.from : matched_.to};
    if (settings_.method == PolygonMethod::intrinsic) return intrinsic_at(blend);
    PolygonFrame frame{matched_.from};
    for (std::size_t i = 0; i < frame.corners.size(); ++i)
        frame.corners[i] = mix(matched_.from[i], matched_.to[i], blend);
    return frame;
}

PolygonFrame PolygonMorph::intrinsic_at(double blend) const {
    std::vector<BlendedEdge> edges(from_.lengths.size());
    for (std::size_t i = 0; i < edges.size(); ++i) {
        const double heading = mix(from_.headings[i], to_.headings[i], blend);
        const double length = mix(from_.lengths[i], to_.lengths[i], blend);
        edges[i] = {{math::cos(heading), math::sin(heading)},
                    length,
                    square(max(abs(to_.lengths[i] - from_.lengths[i]), least_change * length))};
    }
    PolygonFrame frame{Polygon(edges.size()), length(gap_of(edges))};
    tweak_edges(edges);
    for (std::size_t i = 1; i < edges.size(); ++i)
        frame.corners[i] = frame.corners[i - 1] + edges[i - 1].direction * edges[i - 1].length;
    const Vec2 shift =
        mix(anchor_of(matched_.from), anchor_of(matched_.to), blend) - anchor_of(frame.corners);
    for (Vec2& corner : frame.corners) corner += shift;
    return frame;
}

Vec2 PolygonMorph::anchor_of(const Polygon& corners) const {
    return settings_.anchor ? corners[matched_.places[*settings_.anchor]] : wire_centroid(corners);
}

}  // namespace sim::morph
