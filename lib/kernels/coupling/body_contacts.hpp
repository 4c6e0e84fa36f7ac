// Contacts and attachments between nodes and bodies. They share the bodies, so they are solved in order.
#pragma once

#include "kernels/coupling/body_paths.hpp"
#include "kernels/coupling/contacts.hpp"

namespace sim::coupling {

/// A segment or a face that rocks on a round body, which it then touches at another point.
struct Rocker {
    Vec3 center;                  ///< m, of curvature, from the body's centre of mass
    std::array<Vec3, 3> corners;  ///< m from there
};

struct BodyContact : Contact {
    BodyPath* body = nullptr;  ///< null for a collider, which only a grip may have
    Vec3 arm;                  ///< m from the body's centre of mass
    /// m of its recovery that it keeps when blocked. Colliders have the last word, so each interval leaves a
    /// point that one of them holds a little deeper in the body, and it would sink right through.
    float least_recovery = 0;
    std::optional<Rocker> rocker{};
};

/// The friction on a point that is squeezed between two solids. The solids' own solver finds how hard they
/// press.
struct Grip {
    BodyContact strong, weak;  ///< the first has the greater friction
    double load = 0;           ///< kg·m: the normal impulse in each substep
};

class BodyContacts {
public:
    void clear();
    void add(const BodyContact& contact, std::span<const Shift> shifts);
    void add(const Grip& grip, std::span<const Shift> shifts);
    /// The node, at `arm` from the body's centre, also moves by `drift` against it in the course of the
    /// interval.
    void attach(std::uint32_t node, BodyPath& body, const Vec3& arm, const Vec3& drift,
                std::span<const Shift> shifts);
    bool is_empty() const { return contacts_.empty() && attachments_.empty() && grips_.empty(); }

    /// A sweep that moves a point by more than `negligible` metres upsets the other contacts of its nodes, so
    /// another follows, with one over `with_proxies` before it.
    void solve(int substep, int substeps, double negligible, NodeContacts& with_proxies,
               std::span<Shift> shifts);
    void solve_grips(int substep, std::span<Shift> shifts);
    /// See NodeContacts::relent.
    void relent(int substep, std::span<const Shift> shifts);

    /// m that a grip's point has moved along its stronger side. Grips count in the order in which they were
    /// added.
    double slip_of_grip(std::size_t grip) const {
        return length(tangential(grips_[grip].strong.anchor, grips_[grip].strong.normal));
    }

    /// m by which the contacts have had to move the nodes that bear the most, in the mean of the substeps.
    double mean_correction(int substeps) const;

private:
    struct Row : BodyContact {
        double own_inverse_mass = 0;               ///< 1/kg of the stencil's point
        double normal_mass = 0, tangent_mass = 0;  ///< kg, effective
        double normal_impulse = 0;                 ///< kg·m in this substep
        Vec3 tangent_impulse;
        Vec3f rebase;              ///< m that keep its relative shift from jumping when its point moves
        double total_impulse = 0;  ///< kg·m along the normal, in the interval
    };
    struct GripRows {
        Row strong, weak;
        double load = 0;
    };
    struct AttachmentRow {
        std::uint32_t node = 0;
        BodyPath* body = nullptr;
        Vec3 first_arm, drift;
        Vec3 arm;  ///< m, in this substep
        double own_inverse_mass = 0;
        Mat3 effective_mass;
        Vec3 turned;  ///< rad that the body had turned as the substep began
        Vec3 total_impulse;
    };

    /// What one sweep has corrected, in m.
    struct Sweep {
        double largest = 0;    ///< at any one point
        double of_bodies = 0;  ///< the bodies' share of all corrections, which disturbs their other points

        void add(double correction, double own_share) {
            *this = {max(largest, correction), of_bodies + correction * (1 - own_share)};
        }
    };

    static Row make_row(const BodyContact& contact, const Shift* shifts);
    static void weigh(Row& row, const Shift* shifts);
    static void rock(Row& row, float substeps, const Shift* shifts);
    static Vec3f relative_shift(const Row& row, float substeps, const Shift* shifts);
    static void push(const Row& row, const Vec3& impulse, Shift* shifts);
    static bool solve_friction(Row& row, double limit, float substeps, Shift* shifts);

    static void solve_contact(Row& row, float substeps, Shift* shifts, Sweep& sweep);
    static void solve_attachment(AttachmentRow& row, double share, Shift* shifts, Sweep& sweep);

    std::vector<Row> contacts_;
    std::vector<GripRows> grips_;
    std::vector<AttachmentRow> attachments_;
};

}  // namespace sim::coupling
