#include "scene/objects/coupling/following_pins.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/geometry/mesh/closest.hpp"
#include "scene/keys/common.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

using coupling::axes_of_triangle;

Mat3 corners_of_triangle(const formats::FrameMesh& mesh, std::uint32_t triangle) {
    const auto [a, b, c] = mesh.faces->triangles[triangle];
    return {mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]};
}

coupling::Carrier carrier_of(const RigidSystem& bodies, std::uint32_t body) {
    const rigid::BodyState& state = bodies.state();
    return {body,
            {state.pose[body], state.velocity[body], state.angular_velocity[body]},
            bodies.model().bodies[body].center};
}

}  // namespace

PinCarrier::PinCarrier(const Object& followed, std::uint32_t id, bool is_surface,
                       std::span<coupling::Hold* const> holds, FollowedSurfaces& surfaces)
    : followed_(&followed), id_(id), is_surface_(is_surface) {
    for (coupling::Hold* const hold : holds) {
        if (!hold->is_attached) seats_.push_back({hold});
    }
    if (!is_surface_) {
        const std::optional<Motion> motion = followed.motion_of(id);
        if (!motion && !followed.motions())
            throw InvalidSetting("object", "a pin cannot follow an object of this type");
        if (!motion) throw InvalidSetting("id", "the object has no id " + std::to_string(id));
        for (Seat& seat : seats_) seat.local = motion->pose.to_local(seat.hold->first_place);
        return;
    }
    if (!followed.keeps_its_triangles())
        throw InvalidSetting("object", "a pin cannot follow a surface that has new triangles in each frame");
    if (id > 0) throw InvalidSetting("id", "on a surface, a pin follows the nearest triangle");
    for (Seat& seat : seats_)
        seat = nearest_seat(seat.hold, surfaces.mesh_of(followed), surfaces.tree_of(followed));
}

/// Of equally near triangles it takes the first, and it passes over those of no area.
PinCarrier::Seat PinCarrier::nearest_seat(coupling::Hold* hold, const formats::FrameMesh& mesh,
                                          const Bvh& tree) {
    const Vec3& place = hold->first_place;
    Seat seat{hold};
    double least = infinity, squared_reach = infinity;
    tree.for_each_within(place, squared_reach, [&](std::uint32_t triangle) {
        const Mat3 corners = corners_of_triangle(mesh, triangle);
        const TrianglePoint nearest = closest_on_triangle(place, corners.x, corners.y, corners.z);
        const Vec3 away = place - nearest.position;
        if (std::pair(squared_length(away), triangle) >= std::pair(least, seat.triangle) ||
            axes_of_triangle(corners).z == Vec3{})
            return;
        least = squared_length(away);
        // Rounding may put an equally near triangle's bounds a little farther.
        squared_reach = square(sqrt(least) + 1e-12 * (length(place) + length(corners.x)));
        seat = {hold, triangle, nearest.weights, axes_of_triangle(corners) * away};
    });
    return seat;
}

void PinCarrier::carry(FollowedSurfaces& surfaces) const {
    if (seats_.empty()) return;
    if (is_surface_) {
        const formats::FrameMesh& mesh = surfaces.mesh_of(*followed_);
        for (const Seat& seat : seats_) {
            const Mat3 corners = corners_of_triangle(mesh, seat.triangle);
            const Mat3 axes = axes_of_triangle(corners);
            seat.hold->place = seat.weights * corners + seat.local * axes;
            seat.hold->axes.position = seat.weights * corners;
            if (axes.z != Vec3{}) seat.hold->axes.rotation = from_matrix(transpose(axes));
        }
    } else if (const std::optional<Motion> motion = followed_->motion_of(id_)) {
        for (const Seat& seat : seats_) {
            seat.hold->place = motion->pose.to_world(seat.local);
            seat.hold->axes = motion->pose;
        }
    } else {
        throw Divergence("what a pin follows has left the scene");
    }
}

std::optional<coupling::Carrier> FollowingPins::connect(const Wish& wish, const Object& owner, Setup& setup) {
    using Form = formats::Presentation::Form;
    const Object& followed = setup.find(wish.follow.object, wish.key + ".object");
    if (&followed == &owner) throw InvalidSetting(wish.key + ".object", "a pin cannot follow its own object");
    const std::uint32_t id = followed_id(wish.follow, followed, wish.key);
    const Form form = followed.presentation().form;
    followers_.push_back({"objects." + setup.name() + "." + wish.key, &followed, id, wish.pin,
                          form == Form::surface || (wish.is_on_skin && form == Form::jointed)});
    const RigidSystem& bodies = setup.shared<RigidSystem>();
    const auto* range = bodies.range_of(wish.follow.object);
    if (range == nullptr || id >= range->count) return std::nullopt;
    const rigid::Lifetime& lifetime = bodies.model().bodies[range->first].lifetime;
    if (!lifetime.holds(0) || lifetime.end < infinity)
        throw InvalidSetting(wish.key + ".object", "a pin cannot follow a body that comes or goes");
    return carrier_of(bodies, range->first + id);
}

std::vector<std::optional<coupling::Carrier>> FollowingPins::connect(std::span<const Pin> pins,
                                                                     const Object& owner, Setup& setup) {
    std::vector<std::optional<coupling::Carrier>> bodies_of_pins(pins.size());
    for (std::uint32_t pin = 0; pin < pins.size(); ++pin) {
        if (const std::optional<Follow>& follow = pins[pin].follow)
            bodies_of_pins[pin] =
                connect({pin, "pins." + std::to_string(pin) + ".follow", *follow}, owner, setup);
    }
    return bodies_of_pins;
}

void FollowingPins::start(std::span<coupling::Hold> holds, FollowedSurfaces& surfaces) {
    if (followers_.empty()) return;
    std::map<std::uint32_t, std::vector<coupling::Hold*>> holds_of;
    for (coupling::Hold& hold : holds) holds_of[hold.pin].push_back(&hold);
    for (const Follower& follower : followers_)
        under_key(follower.key, [&] {
            carriers_.emplace_back(*follower.followed, follower.id, follower.is_surface,
                                   holds_of[follower.pin], surfaces);
        });
}

void FollowingPins::carry(FollowedSurfaces& surfaces) const {
    for (const PinCarrier& carrier : carriers_) carrier.carry(surfaces);
}

void declare_pin(Keys& keys, Pin& pin) {
    keys.optional("vertices", pin.vertices, List(Integer(0, UINT32_MAX)), "The indices of vertices to hold.");
    keys.optional("inside", pin.inside, AnyShape(), "A shape in world space. What starts inside it is held.");
    keys.optional("offset", pin.offset, Animated(Vector("m")),
                  "The pin's displacement from its place, in world axes.");
    keys.optional("follow", pin.follow, Record<Follow>(declare_follow),
                  "An object on which, or on whose nearest triangle, the pin keeps its initial place.");
}

}  // namespace sim::scene
