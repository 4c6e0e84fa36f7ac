// All that an island's solids and their contacts can move in an interval, as one list of vectors: the solids'
// nodes, then each body's turn and the shift of its centre, and then the shifts of those nodes of sheets that
// a solid touches.
#pragma once

#include <algorithm>

#include "kernels/coupling/body_paths.hpp"
#include "kernels/coupling/elastic/elastic.hpp"

namespace sim::coupling {

struct Unknowns {
    /// One solid.
    struct Part {
        Elastic* solid = nullptr;
        std::uint32_t first = 0, count = 0;
        std::uint32_t first_proxy_node = 0;  ///< among those of the island
        double mass = 0;                     ///< kg
        double frequency = 0;                ///< rad/s, its highest as the interval begins

        template <class Values>
        auto of(Values& values) const {
            return std::span(values).subspan(first, count);
        }

        Vec3 mean_of(std::span<const Vec3> values) const {
            const std::vector<double>& masses = solid->nodes().mass;
            Vec3 sum;
            for (std::size_t node = 0; node < count; ++node) sum += values[node] * masses[node];
            return sum / mass;
        }

        /// J in these velocities of its nodes. Unless it `is_held`, they are taken against their mean.
        double energy_of(std::span<const Vec3> velocities, bool is_held) const {
            const std::vector<double>& masses = solid->nodes().mass;
            const Vec3 mean = is_held ? Vec3{} : mean_of(velocities);
            double twice = 0;
            for (std::size_t node = 0; node < count; ++node)
                twice += masses[node] * squared_length(velocities[node] - mean);
            return twice / 2;
        }
    };
    struct LedNode {
        std::uint32_t node = 0;
        const Tether* tether = nullptr;
    };

    std::vector<Part> parts;
    std::vector<LedNode> led;
    BodyPaths* bodies = nullptr;
    std::vector<std::uint32_t> sheet_shifts;  ///< indices into the island's shifts

    std::vector<Vec3> position;
    std::vector<Vec3> velocity;        ///< of the solids' nodes alone
    std::vector<double> inverse_mass;  ///< 1/kg; zero for a node that is led, and for a turn

    /// m/s² by node that strands add in an implicit substep; empty if they touch none.
    std::vector<Vec3> pull;
    bool is_implicit = false;

    Vec3 acceleration_of(std::size_t node, const Vec3& gravity) const {
        return pull.empty() ? gravity : gravity + pull[node];
    }
    std::uint32_t node_count() const { return static_cast<std::uint32_t>(velocity.size()); }
    const Part& part_with(std::uint32_t node) const {
        return *std::prev(std::ranges::upper_bound(parts, node, {}, &Part::first));
    }
    std::uint32_t turn_of(std::size_t body) const {
        return node_count() + 2 * static_cast<std::uint32_t>(body);
    }
    std::uint32_t center_of(std::size_t body) const { return turn_of(body) + 1; }
    std::uint32_t first_sheet_node() const { return turn_of(bodies->count()); }

    void set_body(std::size_t body, const Twist& twist, std::span<Vec3> values) const {
        values[turn_of(body)] = twist.angular;
        values[center_of(body)] = twist.linear;
    }
};

}  // namespace sim::coupling
