// Contact points against closed forms, and against a search that knows nothing of features.
#include "kernels/collision/contact_trials.hpp"
#include "support/catch.hpp"

namespace sim::collision::trials {
namespace {

constexpr Vec3 upward{0, 1, 0};

Shape mesh_cube(double side) { return as_mesh(tessellate(cube(side))); }
Shape metre_pipe(double bore = 0.4) { return {Difference{{{Cylinder{0.5, 1}}, {Cylinder{bore, 1}}}}}; }

/// Each is a metre high and wide about its origin, and flat at both ends.
std::vector<Shape> stacking_shapes() {
    return {cube(1),
            {Cylinder{0.5, 1}},
            mesh_cube(1),
            as_mesh(tessellate({Cylinder{0.5, 1}})),
            metre_pipe(),
            {Difference{{cube(1), {Cylinder{0.3, 2}}}}},
            {Intersection{{ball(0.7), {Box{{2, 1, 2}}}}}},
            {Union{{{Box{{0.5, 1, 1}}, {{0.25, 0, 0}}}, {Box{{0.5, 1, 1}}, {{-0.25, 0, 0}}}}}}};
}

/// How far the contact points reach from `center` in the level direction in which they reach least.
double least_spread(std::span<const ContactPoint> contacts, const Vec3& center) {
    double least = infinity;
    for (int turn = 0; turn < 16; ++turn) {
        const Vec3 way = rotate(from_axis_angle(upward, turn * pi / 8), Vec3{1, 0, 0});
        double most = -infinity;
        for (const ContactPoint& contact : contacts) most = max(most, dot(contact.point - center, way));
        least = min(least, most);
    }
    return least;
}

double least_facing(std::span<const ContactPoint> contacts, const Vec3& normal) {
    double least = 1;
    for (const ContactPoint& contact : contacts) least = min(least, dot(contact.normal, normal));
    return least;
}

double separation_toward(std::span<const ContactPoint> contacts, const Vec3& normal) {
    double least = infinity;
    for (const ContactPoint& contact : contacts) {
        if (dot(contact.normal, normal) > 0.9999) least = min(least, contact.separation);
    }
    return least;
}

}  // namespace

TEST_CASE("every kind of shape meets every other where their surfaces do", "[slow]") {
    int met = 0;
    for (int seed = 0; seed < int{plane} * kind_count; ++seed) {
        Random random(seed);
        const int of_body = seed % plane, of_other = seed / plane;
        const CollisionShape body = body_shape(any_shape(of_body, random)),
                             other = collider_shape(any_shape(of_other, random));
        Trial trial(body, other, of_other >= room, random);
        CAPTURE(of_body, of_other);
        CHECK(trial.fault().empty());
        met += trial.has_met ? 1 : 0;
    }
    CHECK(met > 300);
}

TEST_CASE("like shapes stack flush, held all round and by no sideways contact point") {
    Random random(3);
    for (const Shape& solid : stacking_shapes()) {
        const CollisionShape shape = body_shape(solid);
        for (const double separation : {0.0, 1e-4, -1e-4, -5e-3}) {
            for (const double jitter : {0.0, 1e-12, 1e-9, 1e-7, 1e-5, 1e-3}) {
                const Pose pose{Vec3{0, 1 + separation, 0} + any_vector(random) * jitter,
                                from_rotation_vector(any_vector(random) * jitter)};
                const std::vector<ContactPoint> contacts = contacts_of(shape, pose, shape, 0.05);
                CAPTURE(solid.form.index(), shape.size, separation, jitter, contacts.size());
                CHECK(least_facing(contacts, upward) > 0.9999);
                CHECK(least_spread(contacts, {}) > 0.35);
                CHECK(abs(least_of(contacts).separation - separation) < 3 * jitter + 1e-9);
            }
        }
    }
}

TEST_CASE("nothing stands in the way of a flat face that slides over the edge of another") {
    Random random(4);
    for (const Shape& upper : stacking_shapes()) {
        for (const Shape& lower : stacking_shapes()) {
            const CollisionShape body = body_shape(upper), floor = collider_shape(lower);
            for (const double separation : {0.0, -1e-4, 1e-4}) {
                const Pose pose{{random.uniform(0.3, 0.6), 1 + separation, random.uniform(-0.4, 0.4)},
                                from_axis_angle(upward, random.uniform(0, 3))};
                std::vector<ContactPoint> contacts = contacts_of(body, pose, floor, 0.1);
                std::erase_if(contacts,
                              [](const ContactPoint& contact) { return contact.separation > 2e-4; });
                CAPTURE(upper.form.index(), body.size, lower.form.index(), separation);
                CHECK(contacts.size() >= 3);
                CHECK(least_facing(contacts, upward) > 1 - 1e-9);
                CHECK(abs(least_of(contacts).separation - separation) < 1e-9);
            }
        }
    }
}

TEST_CASE("a flat face does not catch on the far side of a slot, unless that is higher") {
    const Shape slab{Box{{6, 1, 3}}, {{0, -0.5, 0}}}, slot{Box{{0.2, 1, 4}}, {{-0.1, 0, 0}}};
    const Shape lowered{Box{{4, 0.02, 4}}, {{-2, 0, 0}}};
    const CollisionShape level = collider_shape({Difference{{slab, slot}}}),
                         stepped = collider_shape({Difference{{slab, slot, lowered}}});
    for (const Shape& shape : {cube(1), Shape{Cylinder{0.5, 1}}, mesh_cube(1)}) {
        for (const double separation : {0.0, -1e-4}) {
            for (const double ahead : {0.01, 0.0, -5e-5, -3e-4}) {
                CAPTURE(shape.form.index(), separation, ahead);
                const Vec3 place{-0.5 - ahead, 0.5 + separation, 0};
                CHECK(least_facing(contacts_of(body_shape(shape), {place}, level, 0.1), upward) > 0.9999);
                const std::vector<ContactPoint> contacts =
                    contacts_of(body_shape(shape), {place - upward * 0.01}, stepped, 0.1);
                CHECK(abs(separation_toward(contacts, {-1, 0, 0}) - ahead) < 1e-9);
            }
        }
    }
}

TEST_CASE("a rim touches at its lowest point at any tilt") {
    const CollisionShape body = body_shape(GENERATE(Shape{Cylinder{0.5, 1}}, metre_pipe()));
    const Shape slab{Box{{5, 1, 5}}, {{0, -0.5, 0}}};
    for (const Shape& floor : {Shape{Plane{}}, slab, Shape{Cylinder{3, 1}, slab.pose},
                               as_mesh(tessellate(slab)), Shape{Grid{{6, 6}, {7, 7}}}}) {
        for (const double degrees : {1e-4, 0.01, 1.0, 30.0, 89.0, 89.999}) {
            const double sine = math::sin(radians(degrees)), cosine = math::cos(radians(degrees));
            const Pose pose{{0, (sine + cosine) / 2 - 1e-4, 0},
                            about_z(degrees) * from_axis_angle(upward, 0.2)};
            const ContactPoint least = least_of(contacts_of(body, pose, collider_shape(floor), 0.1));
            CAPTURE(floor.form.index(), degrees);
            CHECK(distance(least.point, Vec3{(sine - cosine) / 2, -1e-4, 0}) < 1e-6);
            CHECK(distance(least.normal, upward) < 1e-9);
            CHECK(abs(least.separation + 1e-4) < 1e-9);
        }
    }
}

TEST_CASE("a wheel has only the two ends of its line of contact, on a floor and in a bore") {
    const CollisionShape wheel =
        body_shape(GENERATE(Shape{Cylinder{0.5, 1}}, metre_pipe(), Shape{Capsule{0.5, 1}}));
    const Quat lying = from_axis_angle({1, 0, 0}, pi / 2);
    const CollisionShape floor = collider_shape(
        GENERATE_COPY(Shape{Plane{}}, Shape{Box{{5, 1, 5}}, {{0, -0.5, 0}}},
                      Shape{Difference{{cube(8), {Cylinder{2, 9}, {{}, lying}}}}, {{0, 2, 0}}}));
    for (const double degrees : {0.0, 7.0, 19.0}) {
        const std::vector<ContactPoint> contacts =
            contacts_of(wheel, {{0, 0.5, 0}, about_z(degrees) * lying}, floor, 0.2);
        REQUIRE(contacts.size() == 2);
        for (const ContactPoint& contact : contacts)
            CHECK(distance(abs(contact.point), Vec3{0, 0, 0.5}) + abs(contact.separation) < 1e-9);
    }
}

TEST_CASE("a rim in a round hollow, and a ball in a round hole, touch all round") {
    const CollisionShape hollow = collider_shape({Difference{{cube(3), ball(1.3)}}}),
                         hole = collider_shape(metre_pipe(0.3));
    for (const auto& contacts : {contacts_of(body_shape({Cylinder{0.5, 0.4}}), {{0, -1, 0}}, hollow, 0.01),
                                 contacts_of(body_shape(ball(0.5)), {{0, 0.9, 0}}, hole, 0.01)}) {
        CHECK(least_spread(contacts, {}) > 0.28);
        for (const ContactPoint& contact : contacts) CHECK(abs(contact.separation) < 1e-9);
    }
}

TEST_CASE("a cube that has sunk a little into the mouth of a pipe is held by three of its edges") {
    const CollisionShape block = body_shape(cube(1)), mouth = collider_shape(metre_pipe());
    const Quat on_a_corner = from_axis_angle(normalized(Vec3{-1, 0, 1}), math::acos(1 / sqrt(3.0)));
    // Its edges rise by 1 in √2 from the corner, and their normals are that far from the vertical.
    const double seated = 0.5 - 0.4 / sqrt(2.0) + sqrt(3.0) / 2, depth = 1e-3 * sqrt(2.0 / 3);
    Random random(8);
    for (int trial = 0; trial < 20; ++trial) {
        const Pose pose{Vec3{0, seated - 1e-3, 0} + any_vector(random) * 1e-5,
                        from_axis_angle(upward, trial) * on_a_corner};
        const std::vector<ContactPoint> contacts = contacts_of(block, pose, mouth, 0.01);
        REQUIRE(contacts.size() == 3);
        for (const ContactPoint& contact : contacts) CHECK(abs(contact.separation + depth) < 3e-5);
    }
}

TEST_CASE("a ball that nearly fills a hollow is held on every side") {
    const CollisionShape hollow = collider_shape({Difference{{cube(2), ball(0.501)}}});
    const std::vector<ContactPoint> contacts =
        contacts_of(body_shape(ball(0.5)), {{0, -1e-3, 0}}, hollow, 0.01);
    CHECK(abs(separation_toward(contacts, upward)) < 1e-12);
    CHECK(abs(separation_toward(contacts, -upward) - 2e-3) < 1e-12);
    CHECK(least_spread(contacts, {}) > 0.35);
}

TEST_CASE("each wall of a corner holds a body that has sunk into the others") {
    const CollisionShape room =
        collider_shape(GENERATE(Shape{Difference{{cube(4.2), cube(4)}}}, hollow_mesh(2.1, 2)));
    for (const Shape& shape : {ball(0.5), cube(1), mesh_cube(1), Shape{Cylinder{0.5, 1}}, metre_pipe()}) {
        for (const Vec3& separations :
             {Vec3{}, Vec3{-1e-4, -3e-4, -2e-3}, Vec3{0.1, -1e-4, 0.02}, Vec3{0.2, 0.1, 0.3}}) {
            const std::vector<ContactPoint> contacts =
                contacts_of(body_shape(shape), {separations - Vec3{1.5, 1.5, 1.5}}, room, 0.4);
            for (int axis = 0; axis < 3; ++axis) {
                Vec3 normal;
                normal[axis] = 1;
                CAPTURE(shape.form.index(), separations.x, axis);
                CHECK(abs(separation_toward(contacts, normal) - separations[axis]) < 1e-9);
            }
            for (const ContactPoint& contact : contacts)
                CHECK(max(contact.normal.x, max(contact.normal.y, contact.normal.z)) > 0.9999);
        }
    }
}

TEST_CASE("a thin wall pushes a thin body out of its near side only") {
    const Shape plate{Box{{3, 0.002, 3}}, {{0, -0.001, 0}}}, card{Box{{1, 0.002, 1}}};
    for (const Shape& wall :
         {as_mesh(tessellate(plate)), Shape{Grid{{3, 3}, {4, 4}}}, Shape{Cylinder{2, 0.002}, plate.pose}}) {
        for (const Shape& shape : {card, as_mesh(tessellate(card)), Shape{Cylinder{0.5, 0.002}}}) {
            for (const double separation : {1e-3, 0.0, -4e-4}) {
                const std::vector<ContactPoint> contacts = contacts_of(
                    body_shape(shape), {{0.1, 0.001 + separation, 0.2}}, collider_shape(wall), 0.02);
                CAPTURE(wall.form.index(), shape.form.index(), separation);
                CHECK(least_facing(contacts, upward) > 0.9999);
                CHECK(abs(least_of(contacts).separation - separation) < 1e-9);
            }
        }
    }
}

TEST_CASE("like solids that overlap deeply are parted the short way", "[slow]") {
    Random random(5);
    const CollisionShape block = body_shape(cube(1)), mesh = body_shape(mesh_cube(1)),
                         drum = body_shape({Cylinder{0.5, 1}});
    const CollisionShape globe = body_shape(as_mesh(geodesic_sphere(0.5, 8)));
    for (int trial = 0; trial < 24; ++trial) {
        // A third of the offsets are along an axis, and a third in the plane of two.
        Vec3 offset = any_vector(random);
        for (int axis = 0; axis < trial % 3; ++axis) offset[(trial / 3 + axis) % 3] = 0;
        offset = normalized(offset) * random.uniform(0.5, 0.95);
        const auto check = [&](const CollisionShape& shape, const Pose& pose, const Vec3& way_out,
                               double tolerance) {
            const std::vector<ContactPoint> contacts = contacts_of(shape, pose, shape, 0.02);
            CAPTURE(trial, shape.size, way_out.x, way_out.y, way_out.z);
            CHECK(abs(least_of(contacts).separation + length(way_out)) < tolerance);
            CHECK(least_facing(contacts, normalized(way_out)) > 0.9);
        };
        const Pose turned{offset, trial % 2 == 0 ? Quat{} : any_rotation(random)};
        const ContactPoint of_boxes = least_of(contacts_of(block, turned, block, 0.02));
        check(mesh, turned, of_boxes.normal * -of_boxes.separation, trial % 2 == 0 ? 1e-6 : 0.02);
        const Vec3 aside{offset.x, 0, offset.z}, along{0, offset.y, 0};
        const Vec3& longer = length(aside) > length(along) ? aside : along;
        check(drum, {offset}, normalized(longer) - longer, 1e-4);
        if (trial < 3) check(globe, {offset}, normalized(offset) - offset, 0.02);
    }
}

TEST_CASE("a rod right through a thin plate is drawn out by its nearer end") {
    const Shape plate{Box{{3, 0.002, 3}}};
    const CollisionShape wall =
        collider_shape(GENERATE_COPY(as_mesh(tessellate(plate)), Shape{Grid{{3, 3}, {2, 2}}}));
    for (const Shape& rod :
         {Shape{Box{{0.1, 1, 0.1}}}, Shape{Cylinder{0.05, 1}}, Shape{Capsule{0.05, 0.9}}}) {
        const std::vector<ContactPoint> contacts =
            contacts_of(body_shape(rod), {{0.3, -0.2, 0.1}}, wall, 0.01);
        CHECK(least_facing(contacts, -upward) > 0.9999);
        CHECK(abs(least_of(contacts).separation + 0.3) < 2e-3);
    }
}

TEST_CASE("within a wide margin, a fine mesh is never said to be farther off than it is") {
    const CollisionShape globe = body_shape(as_mesh(geodesic_sphere(0.5, 8))),
                         floor = collider_shape({Box{{5, 1, 5}}, {{0, -0.5, 0}}});
    const double separation = GENERATE(0.1, 0.4, 3.0, 50.0);
    const ContactPoint least = least_of(contacts_of(globe, {{0, 0.5 + separation, 0}}, floor, 100));
    CHECK(least.separation < separation + 1e-9);
    CHECK(least.separation > max(separation / 2, separation - 0.4));
    CHECK(distance(least.normal, upward) < 1e-9);
}

TEST_CASE("a floor of any width holds a body at its height", "[slow]") {
    const double width = GENERATE(1e6, 1e12, 3e24);
    const Shape slab{Box{{width, 0.3, 3}}, {{0, -0.15, 0}}};
    for (const Shape& floor : {slab, as_mesh(tessellate(slab))}) {
        for (const Shape& shape :
             {ball(0.5), Shape{Cylinder{0.5, 1}}, mesh_cube(1), as_mesh(geodesic_sphere(0.5, 8))}) {
            for (const double separation : {0.005, -0.1}) {
                CAPTURE(width, floor.form.index(), shape.form.index(), separation);
                const ContactPoint least = least_of(
                    contacts_of(body_shape(shape), {{0, 0.5 + separation, 0}}, collider_shape(floor), 1e10));
                CHECK(abs(least.separation - separation) + distance(least.normal, upward) < 1e-6);
            }
        }
    }
}

}  // namespace sim::collision::trials
