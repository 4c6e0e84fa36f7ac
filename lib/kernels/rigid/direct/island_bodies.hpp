// The bodies of an island through the direct solver's substeps, apart from what constrains them.
#pragma once

#include "kernels/rigid/island.hpp"

namespace sim::rigid {

/// Where the bodies are and how they move; see BodyFrame.
struct IslandMotion {
    std::vector<BodyFrame> frames;
    std::vector<Vector6> velocities;
};

class IslandBodies {
public:
    void load(const Island& island, const Bodies& model, std::span<const CollisionShape> shapes,
              const Vec3& gravity, IslandMotion& motion);
    void store(const IslandMotion& motion, BodyState& state) const;

    std::uint32_t count() const { return static_cast<std::uint32_t>(members_.size()); }
    const BodyKind& kind(std::size_t body) const { return *members_[body].kind; }
    const CollisionShape& shape(std::size_t body) const { return *members_[body].shape; }
    double mass() const { return mass_; }
    double least_size() const { return least_size_; }
    /// m/s² that gravity and its load give a body's centre of mass.
    const Vec3& acceleration(std::size_t body) const { return members_[body].acceleration; }
    /// m/s²: the most that they give any point of any body.
    double top_acceleration() const { return top_acceleration_; }
    /// N: the sum of the loads, with a torque counted as a force at the body's reach.
    double total_load() const { return total_load_; }

    /// Returns the pose of the shape's axes.
    Pose pose(std::size_t body, const BodyFrame& frame) const;
    Bounds bounds(std::size_t body, const BodyFrame& frame) const;
    /// m/s: the most that turning moves the surface. A wheel's turning about its axle does not count.
    double swing_speed(std::size_t body, const Vector6& velocity) const;
    /// m/s of the fastest point of any body.
    double top_speed(const IslandMotion& motion) const;

    /// The mean velocities that gravity, loads and damping alone would give over a substep.
    void start_substep(IslandMotion& motion, double seconds) const;
    /// Moves the bodies at their velocities. Their spins change as those of free bodies do.
    void drift(const IslandMotion& from, double seconds, IslandMotion& to) const;
    /// Adds what is left of gravity, loads and damping. `before` are the velocities before the substep.
    void end_substep(IslandMotion& motion, std::span<const Vector6> before, double seconds) const;
    /// J that gravity and its load give a body that drifts from `kicked`.
    double work_on(std::size_t body, const IslandMotion& kicked, const BodyFrame& end, const Vector6& drifted,
                   double seconds) const;

private:
    struct Member {
        const BodyKind* kind;
        const CollisionShape* shape;
        Vec3 inverse_root_moments;
        Vec3 swing;  ///< m/rad, about each principal axis
        Vec3 acceleration;
        Vec3 torque;  ///< N·m, in world axes
    };

    void place(std::size_t body, const Pose& principal, BodyFrame& frame) const;
    void add_half_torque(std::size_t body, IslandMotion& motion, double seconds) const;

    std::vector<Member> members_;
    double mass_ = 0, least_size_ = 0, top_acceleration_ = 0, total_load_ = 0;
};

}  // namespace sim::rigid
