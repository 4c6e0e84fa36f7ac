// One implicit stage of an island's solids, together with their links. It finds the x that minimises
//
//     ½ Σ m |x − free|²  +  w × the elastic energy at x
//
// where `free` is where inertia alone would take each unknown. The links are augmented Lagrangians: each is a
// stiff spring that has the last guess at its impulse built in, so it holds exactly once that guess is right.
// Friction is bounded by a guess at the load. Each of Newton's steps is solved by conjugate gradients,
// in which the stiffness is exact and only the preconditioner is old.
#pragma once

#include "kernels/coupling/elastic/links.hpp"

namespace sim::coupling {

struct Stage {
    std::span<const Vec3> free;
    std::span<const double> mass;  ///< kg; zero for a node that is led, and for a turn
    double weight = 0;             ///< s²
    double tolerance = 0;          ///< kg·m², of Σ m |error|²
    double firmness = 1;  ///< how many times as stiff as at a first touch the contacts' springs start
};

/// Scratch.
class Newton {
public:
    Newton(Unknowns& unknowns, Links& links) : unknowns_(unknowns), links_(links) {}

    /// Starts from the unknowns' positions and the links' impulses, and leaves the solution in them. Returns
    /// whether it found one.
    bool solve(const Stage& stage);
    /// Returns how often the preconditioners were used since the last call.
    int take_solves() { return std::exchange(solves_, 0); }
    /// Of the last stage.
    int steps() const { return steps_; }

private:
    struct Spring {
        double stiffness = 0, most_stiffness = 0;  ///< kg
        double load = 0;  ///< kg·m, the guess at its impulse along the normal that bounds its friction
        Mat3 tangent;     ///< kg, how its impulse falls as its point moves
        Vec3 impulse;     ///< kg·m, now
        Vec3 stride;      ///< m, along Newton's step
    };

    static double load_at(const Link& link, const Spring& spring, const Vec3& way);
    static Vec3 impulse_of(const Link& link, const Spring& spring, const Vec3& way, Mat3* tangent = nullptr);
    void choose_stiffnesses();
    double largest_violation() const;
    bool are_loads_right() const;
    void take_impulses();
    void improve_guesses(double& violation_before);
    void add_inertia(std::span<const Vec3> motion, std::span<Vec3> sums, double factor) const;
    void find_residual();
    void multiply_material(std::span<const Vec3> direction, std::span<Vec3> product);
    double error_bound() const;
    double precondition();
    void clear_led(std::span<Vec3> values) const;
    void find_step(double error);
    double search_line();

    Unknowns& unknowns_;
    Links& links_;
    Stage stage_;
    int solves_ = 0, steps_ = 0;
    double allowed_violation_ = 0;  ///< m
    double least_impulse_ = 0;      ///< kg·m that matters
    int load_guesses_ = 0;
    bool has_closed_links_ = false;
    std::vector<Spring> springs_;
    std::vector<Mat3> inertias_;  ///< by body
    /// The first is of the material and inertia alone.
    std::vector<Vec3> unbalanced_, residual_, preconditioned_, direction_, product_, step_;
};

}  // namespace sim::coupling
