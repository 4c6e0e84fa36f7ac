// One polygon into another, by blending the lengths of their edges and the turns at their corners (Sederberg,
// Gao, Wang and Mu 1993, "2-D shape blending: an intrinsic solution to the vertex path problem").
#pragma once

#include <optional>

#include "kernels/core/state.hpp"
#include "kernels/morph/polygon/correspondence.hpp"

namespace sim::morph {

enum class PolygonMethod { intrinsic, linear };
enum class Matching { in_order, least_work };

struct PolygonSettings {
    Polygon from, to;  ///< m
    PolygonMethod method = PolygonMethod::intrinsic;
    std::optional<Matching> correspondence;  ///< none for in order, where the counts and the pairs allow it
    std::vector<CornerPair> pairs;
    double bend_stiffness = 0.1;          ///< 1/rad; see match_by_least_work
    std::optional<std::uint32_t> anchor;  ///< the corner of `from` that moves straight; none for the centroid
};

struct PolygonFrame {
    Polygon corners;
    double gap = 0;  ///< m between the ends of the blended edges, before they were tweaked

    void list_fields(const StateVisitor& visit) {
        visit("corners", corners);
        visit("gap", gap);
    }
};

class PolygonMorph {
public:
    /// Throws InvalidSetting. `notices` gets a sentence if the polygons are wound against each other.
    PolygonMorph(PolygonSettings given, std::vector<std::string>& notices);

    /// The settings have the automatic choices filled in.
    const PolygonSettings& settings() const { return settings_; }

    /// `blend` is from 0 to 1.
    PolygonFrame at(double blend) const;

private:
    PolygonFrame intrinsic_at(double blend) const;
    Vec2 anchor_of(const Polygon& corners) const;

    PolygonSettings settings_;
    Correspondence matched_;
    Outline from_, to_;
};

}  // namespace sim::morph
