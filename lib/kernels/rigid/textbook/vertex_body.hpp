// A body as the textbook solvers see it: the vertices of its mesh, and those of them that touch a collider.
#pragma once

#include <functional>

#include "kernels/geometry/search/bvh.hpp"
#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

/// A force that depends on the separation alone gives all the energy back. So on the way out a vertex feels
/// e² of it (as in Walton and Braun 1986), which makes e the restitution for any law and any number of
/// vertices. So that a body with e = 0 does not stay sunk, the whole force acts up to this share of an
/// elastic rebound's speed.
inline constexpr double creep_share = 0.02;

struct VertexCloud {
    explicit VertexCloud(const BodyKind& kind);

    std::vector<Vec3> offsets;  ///< m from the centre of mass, in the shape's axes; no two are the same
    std::vector<double> areas;  ///< m²: the triangles around each vertex, shared out by their angles
    /// Each vertex of the shape's tessellation has its index here, or no_index if no triangle uses it.
    std::vector<std::uint32_t> of_mesh_vertex;
    double radius = 0;  ///< m from the centre of mass to the farthest vertex
    Bvh tree;
};

/// Returns a cloud for each kind of body. Throws InvalidSetting if the model has joints or asks for contact
/// reports.
std::vector<VertexCloud> make_vertex_clouds(const Model& model);

/// Throws InvalidSetting if a collider has no inside. The methods that act once a vertex is inside need one.
void require_solid_colliders(std::span<const Collider> colliders);

/// Returns a bound on the speed of any collider's surface within `radius` of `center`.
double fastest_surface(std::span<const Collider> colliders, const Vec3& center, double radius);

/// A contact point of one vertex with a collider, in world axes.
struct VertexContact {
    std::size_t collider = 0;
    Vec3 arm;               ///< r: m from the centre of mass to the vertex
    Vec3 normal;            ///< n: out of the collider
    double separation = 0;  ///< φ: m from the collider; negative inside it
    Vec3 surface_velocity;  ///< m/s: the collider's velocity there
    Surface surface;        ///< the two surfaces combined
};

/// One rigid body on its way through one step.
class VertexBody {
public:
    VertexBody(const BodyKind& kind, const VertexCloud& cloud, BodyState& state, std::size_t index,
               std::span<const Collider> colliders, const Step& step);

    const BodyKind& kind() const { return kind_; }
    const Step& step() const { return step_; }
    double seconds_left() const { return seconds_left_; }

    /// Finds the vertices that are within `reach` of a collider, in the order of the colliders.
    void sense(double reach);
    std::span<const VertexContact> contacts() const { return contacts_; }
    /// m: at the last `sense`, no vertex was nearer than this to a collider.
    double clearance() const { return clearance_; }
    /// m/s: while the body flies, no vertex nears a collider faster than this.
    double top_speed() const;

    /// Returns v + ω × r, relative to the collider.
    Vec3 velocity_of(const VertexContact& contact) const;
    /// Returns K = 1/M − [r]× I⁻¹ [r]×, the inverse of the effective mass at the arm r. An impulse j there
    /// changes v by j/M and ω by I⁻¹ (r × j), and so the point's velocity by K j.
    Mat3 inverse_mass_at(const Vec3& arm) const;
    /// Returns dᵀ K d, the inverse of the effective mass along the unit vector d.
    double inverse_mass_along(const Vec3& arm, const Vec3& direction) const;

    void apply_impulse(const Vec3& arm, const Vec3& impulse);
    void shift(const Vec3& offset) { state_.pose[index_].position += offset; }
    /// Lets the body fly freely. Throws Divergence once a step has taken absurdly many flights.
    void fly(double seconds);

private:
    const BodyKind& kind_;
    const VertexCloud& cloud_;
    BodyState& state_;
    std::size_t index_;
    std::span<const Collider> colliders_;
    const Step& step_;
    double seconds_left_;
    int flights_ = 0;
    Mat3 inverse_inertia_;  ///< R I₀⁻¹ Rᵀ, in world axes
    std::vector<VertexContact> contacts_;
    double clearance_ = infinity;
};

/// Takes each body through each step with `advance`, which lets it fly until no time is left.
std::unique_ptr<Solver> make_vertex_solver(const Model& model, std::function<void(VertexBody&)> advance);

}  // namespace sim::rigid
