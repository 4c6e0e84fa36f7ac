// Flush solids are one surface, and what stands on them is not.
#include "kernels/collision/solid/seams.hpp"

#include "kernels/collision/contact_trials.hpp"
#include "support/catch.hpp"

namespace sim::collision::trials {
namespace {

/// The contact points with several solids, as separate colliders or as the parts of one.
class Paving {
public:
    Paving(const std::vector<Shape>& shapes, bool is_one_union) {
        for (const Shape& shape : is_one_union ? std::vector{Shape{Union{shapes}}} : shapes)
            shapes_.push_back(collider_shape(shape));
    }

    std::vector<ContactPoint> contacts(const CollisionShape& body, const Pose& pose, double margin) const {
        std::vector<ContactPoint> all;
        for (const CollisionShape& shape : shapes_) {
            std::vector<PlacedShape> neighbors;
            for (const CollisionShape& other : shapes_) {
                if (&other != &shape) neighbors.push_back({&other});
            }
            std::vector<ContactPoint> own = contacts_of(body, pose, shape, margin);
            drop_hidden_contacts({&body, pose}, {&shape}, neighbors, {margin, body.size}, own);
            all.insert(all.end(), own.begin(), own.end());
        }
        return all;
    }

private:
    std::vector<CollisionShape> shapes_;
};

Shape tile_at(double x, double z, double top = 0) { return {Box{{3, 0.5, 3}}, {{x, top - 0.25, z}}}; }

}  // namespace

TEST_CASE("four flush tiles touch a body as a plane does, however it lies on their seams", "[slow]") {
    const bool are_meshes = GENERATE(false, true), is_one_union = GENERATE(false, true);
    std::vector<Shape> tiles{tile_at(-1.5, -1.5), tile_at(1.5, -1.5), tile_at(-1.5, 1.5), tile_at(1.5, 1.5)};
    for (Shape& tile : tiles) tile = are_meshes ? as_mesh(tessellate(tile)) : tile;
    const Paving paving(tiles, is_one_union);
    const CollisionShape ground = collider_shape({Plane{}});
    Random random(6);
    for (int trial = 0; trial < 300; ++trial) {
        const int kind = trial % (lens + 1);
        const CollisionShape body = body_shape(any_shape(kind, random));
        const double separation = std::array{0.0, -2e-4, -3e-3, 2e-3, 0.1}[trial % 5] * body.size;
        const double aside = std::array{0.0, 1e-4, 0.01, 0.3}[trial % 4];
        Pose pose{{0, 2, 0}, trial % 3 == 0 ? Quat{} : any_rotation(random)};
        pose.position += Vec3{aside * random.uniform(-1, 1), separation, aside * random.uniform(-1, 1)} -
                         least_of(contacts_of(body, pose, ground, 4)).point;
        const std::vector<ContactPoint> contacts = paving.contacts(body, pose, 0.3 * body.size);
        CAPTURE(are_meshes, is_one_union, trial, kind, separation, aside);
        CHECK(abs(least_of(contacts).separation - separation) < 1e-6);
        for (const ContactPoint& contact : contacts) {
            const Vec3 foot = contact.point_on_second();
            CAPTURE(foot.x, foot.y, foot.z, contact.normal.x, contact.normal.z, contact.separation);
            CHECK(contact.normal.y > 0.99999);
        }
    }
}

TEST_CASE("a kerb, a wall and a ramp on a floor stand in the way of what slides on it") {
    const bool is_one_union = GENERATE(false, true);
    const double sunk = GENERATE(0.0, 1e-4, 3e-3);
    const Shape wall{Box{{1, 2, 3}}, {{0.5, 1, 0}}};
    for (const Shape& shape : {cube(1), as_mesh(tessellate(cube(1))), Shape{Cylinder{0.5, 1}}}) {
        const CollisionShape body = body_shape(shape);
        const auto nearest_ahead = [&](const Shape& obstacle, const Shape& floor) {
            std::vector<ContactPoint> contacts =
                Paving({floor, obstacle}, is_one_union).contacts(body, {{-0.51, 0.5 - sunk, 0}}, 0.1);
            std::erase_if(contacts, [](const ContactPoint& contact) { return contact.normal.x > -0.01; });
            return least_of(contacts);
        };
        CAPTURE(is_one_union, sunk, shape.form.index());
        for (const Shape& floor : {tile_at(-1.5, 0), tile_at(0, 0), Shape{Plane{}}}) {
            for (const Shape& obstacle : {wall, tile_at(1.5, 0, 0.005)}) {
                const ContactPoint contact = nearest_ahead(obstacle, floor);
                CHECK(abs(contact.separation - 0.01) + distance(contact.normal, Vec3{-1, 0, 0}) < 1e-9);
            }
        }
        CHECK(nearest_ahead(tile_at(1.5, 0, 2e-4), tile_at(-1.5, 0)).separation == infinity);
        const Quat slope = about_z(20);
        const Shape ramp{Box{{2, 0.5, 3}}, {rotate(slope, Vec3{0.5, -0.25, 0}), slope}};
        CHECK(distance(nearest_ahead(ramp, tile_at(-1.5, 0)).normal, rotate(slope, Vec3{0, 1, 0})) < 1e-9);
    }
}

TEST_CASE("a face is filled, and a table's feet and a pipe's end are not") {
    const Shape top{Box{{1, 0.2, 1}}, {{0, 0.4, 0}}};
    Union table{{top}};
    for (const double x : {-0.4, 0.4}) table.shapes.push_back({Box{{0.1, 1, 1}}, {{x, 0, 0}}});
    const CollisionShape floor =
        collider_shape(GENERATE(Shape{Plane{}}, tile_at(0, 0), Shape{Grid{{3, 3}, {3, 3}}}));
    const auto fills = [&](const Shape& shape) {
        const CollisionShape body = body_shape(shape);
        return is_filled({&body, {{0, 0.4999, 0}}}, {&floor}, {0, -1e-4, 0}, body.size);
    };
    CHECK(fills({Cylinder{0.5, 1}}));
    CHECK(fills(as_mesh(tessellate(cube(1)))));
    CHECK_FALSE(fills({table}));
    for (const double bore_length : {1.0, 2.0})
        CHECK_FALSE(fills({Difference{{{Cylinder{0.5, 1}}, {Cylinder{0.4, bore_length}}}}}));
}

}  // namespace sim::collision::trials
