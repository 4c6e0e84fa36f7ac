// The surfaces that a particle slides or rests on during one leg.
#pragma once

#include <cassert>

#include "kernels/collision/ball/obstacles.hpp"
#include "kernels/particles/flight.hpp"
#include "kernels/particles/projection.hpp"

namespace sim::particles {

using collision::ball::Contact, collision::ball::Hit, collision::ball::Leg, collision::ball::Obstacle,
    collision::ball::Obstacles;
using collision::ball::least_separation, collision::ball::skin;

enum class Slide {
    held,
    too_long,  ///< a surface curves too much, or ends, within the leg
    crushed,   ///< the surfaces close on the particle and leave it no way out
};

/// Whether surfaces, given as constraints on the velocity, close on a particle and leave it no way out.
bool is_crushing(std::span<Constraint> surfaces);

class Supports {
public:
    /// Three fix a particle. The others are those that it met while finding them.
    static constexpr std::size_t capacity = 8;

    /// `own` is the particles' surface.
    explicit Supports(const Surface& own) : own_(own) {}

    /// The friction and the restitution between a particle and what it meets.
    Surface surface_at(const Contact& contact) const {
        return combine(contact.obstacle->collider().surface, own_);
    }
    /// Keeps the velocity at `point` from leading into the contact's surface, which faces along `normal`
    /// there.
    Constraint velocity_constraint(const Contact& contact, const Vec3& normal, const Vec3& point,
                                   double time) const;

    std::span<const Contact> contacts() const { return contacts_; }
    bool contains(const Contact& contact) const;
    void add(const Contact& contact) {
        assert(contacts_.size() < capacity);
        contacts_.push_back(contact);
    }
    void clear() { contacts_.clear(); }

    /// Changes `end`, where the free flight along `leg` leads, to where the supports let the particle go.
    /// Unless `may_shorten`, it slides on past an edge or over a crest to the end of the leg.
    Slide hold(const Leg& leg, double radius, bool may_shorten, Kinematics<double>& end);

private:
    Slide hold_position(const Leg& leg, double clearance, Vec3& position);
    bool lifts_off(const Leg& leg, double clearance, const Vec3& position) const;
    Slide hold_velocity(const Leg& leg, Kinematics<double>& end);

    Surface own_;
    std::vector<Contact> contacts_;
    std::vector<Constraint> constraints_;  ///< for each contact
    std::vector<Vec3> first_normals_;      ///< for each constraint on the velocity, at the start of the leg
};

}  // namespace sim::particles
