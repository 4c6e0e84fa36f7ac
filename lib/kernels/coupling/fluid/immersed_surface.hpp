// The surface of a cloth or a soft body through a fluid's step. See boundary.hpp for the dashpots.
#pragma once

#include "kernels/coupling/deformable.hpp"
#include "kernels/coupling/mobility.hpp"

namespace sim::coupling {

/// What one fluid remembers of a point of a surface.
struct ImmersedPoint {
    using Scalar = double;
    Vec3 shown;          ///< m: where the fluid took it to be at the end of the last step
    Vec3 start;          ///< m: where it was as that step began
    Vec3 pull;           ///< N, and
    double damping = 0;  ///< N·s/m of its Drag in that step; zero if it was dry
};

class SurfaceMemory {
public:
    /// A surface that has more points than before starts anew.
    void fit(std::span<Deformable* const> deformables);
    std::span<ImmersedPoint> of(std::size_t deformable) {
        const std::size_t first = deformable > 0 ? ends_[deformable - 1] : 0;
        return std::span(points_).subspan(first, ends_[deformable] - first);
    }

    void list_fields(const StateVisitor& visit) {
        visit("immersed point", points_);
        visit("ends of immersed surfaces", ends_);
    }

private:
    std::vector<ImmersedPoint> points_;
    std::vector<std::uint64_t> ends_;
};

/// Holds only scratch.
class ImmersedSurface {
public:
    struct Seat {
        Triangle corners;
        Vec3 weights;
        Vec3 sheet_normal;  ///< zero on a solid
    };

    /// Both return whether it has faces near `region`. If not, nothing else may be called.
    bool look_at(Deformable& deformable, const Bounds& region);
    bool begin_step(Deformable& deformable, std::span<ImmersedPoint> points, const Step& step,
                    const Bounds& region, double cell_size, double density);

    /// m/s by point.
    std::span<const Vec3> shown_velocities() const { return shown_velocities_; }
    /// It goes on from where it was shown last, so it never jumps over the fluid.
    const Collider& collider() const { return collider_; }
    /// The nearest point of it, at a share of the step.
    Seat nearest(const Vec3& point, double share) const;

    /// Gives each point its velocity without the fluid, and the inverse of the mass that it seems to have.
    void predict(double seconds, std::span<Twist> velocities, std::span<double> mobilities) const;
    /// Adds a substep's impulses.
    void take(std::span<const Wrench> impulses);
    /// Comes after the last substep.
    void lay_drags();

private:
    void prepare(const collision::Proxy& proxy);
    void find_patches(const collision::Proxy& proxy, double cell_size);

    std::shared_ptr<const Solid> at_rest_, at_end_;
    std::vector<double> areas_;  ///< m² by point
    /// A mesh that is finer than the grid meets it in *patches* of about a cell, or single points would bear
    /// whole faces. By point: the first of its patch, which stands for it, and that one's m².
    std::vector<std::uint32_t> leaders_;
    std::vector<double> patch_areas_;
    Collider collider_;

    Deformable* deformable_ = nullptr;
    std::span<ImmersedPoint> points_;
    double duration_ = 0;
    double give_ = 1;  ///< the share of the dashpots' that the fluid sees
    std::vector<Vec3> last_velocities_, free_velocities_, shown_velocities_, impulses_;
    double damping_ = 0;  ///< N·s/m for each m²
};

}  // namespace sim::coupling
