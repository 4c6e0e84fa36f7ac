#include "kernels/boids/steering.hpp"

#include "kernels/math/cubics.hpp"

namespace sim::boids {
namespace {

/// An approach whose speed is distance / time, and which reacts in a quarter of that time or less, is
/// critically damped: it does not overshoot.
constexpr double responses_per_approach = 4;

/// The slowing radius of the fastest approach that does not overshoot.
double tightest_slowing_radius(const Agility& agility) {
    return responses_per_approach * agility.response_time * agility.max_speed;
}

/// The fastest that a boid can go and still take the bends ahead within the radius of the path.
double speed_for_bends(const Agility& agility, const Path& path, double progress, double radius) {
    constexpr int most_probes = 10;
    const Vec3 here = path.point_at(progress), direction = path.direction_at(progress);
    double squared_speed = square(agility.max_speed);
    double ahead = 2 * squared_speed / agility.max_acceleration;
    for (int probe = 0; probe < most_probes && 4 * ahead > radius; ++probe, ahead /= 2) {
        // At speed v, reaching a point that is `aside` off the straight line takes 2 aside v² / ahead².
        // Half of the acceleration is kept for corrections.
        const double aside = distance(path.point_at(progress + ahead), here + direction * ahead) - radius / 4;
        if (aside > 0)
            squared_speed = min(squared_speed, agility.max_acceleration * square(ahead) / (4 * aside));
    }
    return sqrt(squared_speed);
}

}  // namespace

Vec3 any_heading(Random random, bool is_level) {
    const Vec3 direction = random.direction();
    return is_level ? normalized(Vec3{direction.x, 0, direction.z}) : direction;
}

Mat3 axes_of(const Vec3& velocity) {
    const Vec3 ahead = squared_length(velocity) > 0 ? normalized(velocity) : Vec3{1, 0, 0};
    const Vec3 level = cross(ahead, {0, 1, 0});
    const Vec3 right = squared_length(level) > 0 ? normalized(level) : Vec3{0, 0, 1};
    return {ahead, cross(right, ahead), right};
}

Vec3 match(const Agility& agility, const Boid& boid, const Vec3& velocity) {
    return (truncated(velocity, agility.max_speed) - boid.velocity) / agility.response_time;
}

Vec3 seek(const Agility& agility, const Boid& boid, const Vec3& offset) {
    return match(agility, boid, normalized(offset) * agility.max_speed);
}

Vec3 flee(const Agility& agility, const Boid& boid, const Vec3& offset) {
    // On the very spot, any way is away.
    return seek(agility, boid,
                offset != Vec3{}          ? -offset
                : boid.velocity != Vec3{} ? boid.velocity
                                          : Vec3{1, 0, 0});
}

Vec3 arrive(const Agility& agility, const Boid& boid, const Vec3& offset, double slowing_radius,
            const Vec3& target_velocity) {
    const double gap = length(offset);
    const double approach_time =
        max(slowing_radius / agility.max_speed, responses_per_approach * agility.step);
    const double can_stop_from = sqrt(agility.max_acceleration * gap);  // at half of the acceleration
    Agility prompt = agility;
    prompt.response_time = min(agility.response_time, approach_time / responses_per_approach);
    return match(prompt, boid,
                 target_velocity + normalized(offset) * min(gap / approach_time, can_stop_from));
}

Vec3 predicted(const Agility& agility, const Vec3& offset, const Target::Member& other) {
    const double oncoming_speed = max(-dot(other.velocity, normalized(offset)), 0.0);
    return offset + other.velocity * (length(offset) / (agility.max_speed + oncoming_speed));
}

Vec3 offset_pursue(const Agility& agility, const Boid& boid, const Vec3& offset, const Target::Member& other,
                   const OffsetPursue& how) {
    const Vec3 station = agility.feasible(how.offset * axes_of(other.heading));
    return arrive(agility, boid, offset + station, tightest_slowing_radius(agility), other.velocity);
}

Vec3 follow_leader(const Agility& agility, const Boid& boid, const Vec3& offset, const Target::Member& leader,
                   const FollowLeader& how) {
    const double ahead = -dot(offset, leader.heading);
    Vec3 to_station = offset - leader.heading * how.distance;
    if (ahead > -how.clearance) {
        // Whoever is not yet behind the leader goes back along the outside of its lane.
        const Vec3 aside = -offset - leader.heading * ahead;
        const Vec3 any_side =
            agility.is_level ? axes_of(leader.heading).z : any_perpendicular(leader.heading);
        const Vec3 outward = length(aside) > 1e-6 * how.clearance ? normalized(aside) : any_side;
        const double closing_speed = max(dot(leader.velocity - boid.velocity, leader.heading), 0.0);
        const double lane_length =
            how.distance + closing_speed * responses_per_approach * agility.response_time;
        if (ahead > 0 && ahead < lane_length && length(aside) < how.clearance) {
            return seek(agility, boid, outward + leader.velocity / agility.max_speed);
        }
        constexpr double passing_distance = 1.5;  // clearances
        to_station += outward * (passing_distance * min(how.clearance, how.clearance + ahead));
    }
    return arrive(agility, boid, to_station, tightest_slowing_radius(agility), leader.velocity);
}

Vec3 wander(const Agility& agility, const Boid& boid, const Wander& how, Random random, double time) {
    // The pull eases from one random vector to the next, so it needs no memory and ignores the step's length.
    const double bends = time / how.period + random.uniform(), bend = floor(bends), fraction = bends - bend;
    const auto pull_at = [&](double index) {
        return random.branch(static_cast<std::uint64_t>(index)).in_box({-1, -1, -1}, {1, 1, 1});
    };
    const Vec3 pull = agility.feasible(mix(pull_at(bend), pull_at(bend + 1), smooth_step(fraction)));
    const Vec3 heading = normalized(boid.velocity == Vec3{} ? pull : boid.velocity);
    const Vec3 turn =
        (pull - heading * dot(pull, heading)) * (radians(how.turn_rate_deg) * length(boid.velocity));
    return turn + seek(agility, boid, heading);
}

Vec3 follow_path(const Agility& agility, const Boid& boid, const Path& path, const FollowPath& how,
                 double& progress) {
    // A slow boid reacts sooner, to take the tight bends that it has slowed for.
    Agility prompt = agility;
    prompt.response_time = max(length(boid.velocity) / (4 * agility.max_acceleration), agility.step);
    // Aiming two response times ahead cuts a bend by as much as the delay widens it.
    const double lead = max(how.radius, 2 * prompt.response_time * length(boid.velocity));
    // Looking only a little way on keeps a boid to its own branch where the path crosses itself.
    const double window = how.closed ? min(2 * lead, path.length() / 2) : 2 * lead;
    progress =
        progress < 0 ? path.closest(boid.position) : path.closest(boid.position, progress, progress + window);
    const Vec3 to_aim = path.point_at(progress + lead) - boid.position;
    if (!how.closed && progress + lead >= path.length()) {
        return arrive(prompt, boid, to_aim, tightest_slowing_radius(prompt));
    }
    // Near the line a boid keeps its own lane, so that a flock fills the tube.
    const Vec3 aside = boid.position - path.point_at(progress), onward = path.direction_at(progress + lead);
    const Vec3 lane = truncated(aside - onward * dot(aside, onward), how.radius / 2);
    const Vec3 direction = normalized(to_aim + lane);
    // Asking for no more speed than is within reach leaves acceleration for getting out of a bend.
    const double within_reach =
        max(dot(boid.velocity, direction), 0.0) + agility.max_acceleration * prompt.response_time;
    const double can_stop_from =
        how.closed ? infinity : sqrt(agility.max_acceleration * (path.length() - progress) / 2);
    const double speed =
        min(min(within_reach, can_stop_from), speed_for_bends(agility, path, progress, how.radius));
    return match(prompt, boid, direction * speed);
}

}  // namespace sim::boids
