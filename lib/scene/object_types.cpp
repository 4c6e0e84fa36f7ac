#include "scene/object_types.hpp"

namespace sim::scene {

// Each is defined by its adapter in objects/.
std::unique_ptr<Object> make_cloth();
std::unique_ptr<Object> make_soft();
std::unique_ptr<Object> make_rod();
std::unique_ptr<Object> make_liquid();
std::unique_ptr<Object> make_collider();
std::unique_ptr<Object> make_rigid();
std::unique_ptr<Object> make_joint();
std::unique_ptr<Object> make_contacts();
std::unique_ptr<Object> make_waves();
std::unique_ptr<Object> make_boids();
std::unique_ptr<Object> make_particles();
std::unique_ptr<Object> make_crowd();
std::unique_ptr<Object> make_polygon_morph();
std::unique_ptr<Object> make_image_morph();
std::unique_ptr<Object> make_mesh_morph();
std::unique_ptr<Object> make_skeleton();
std::unique_ptr<Object> make_animated_mesh();

std::unique_ptr<System> make_collider_system();
std::unique_ptr<System> make_rigid_system();
std::unique_ptr<System> make_coupling_system();

std::span<const ObjectType> object_types() {
    static constexpr ObjectType types[] = {
        {"cloth", "A sheet or a shell that stretches and bends.", make_cloth},
        {"soft", "An elastic solid, such as jelly, rubber or steel.", make_soft},
        {"rod", "Strands that stretch, bend and twist: hair, rope, cable or a spring.", make_rod},
        {"liquid", "Water, honey or a drop, in three dimensions.", make_liquid},
        {"collider", "An obstacle that nothing pushes.", make_collider},
        {"rigid", "A solid body, or many of one shape.", make_rigid},
        {"joint", "A joint that holds two rigid bodies together, or one to the world.", make_joint},
        {"contacts",
         "A table of the contact points at which rigid bodies pressed on something in each frame.",
         make_contacts},
        {"waves", "Shallow water over terrain: floods, rivers, lakes and what floats on them.", make_waves},
        {"boids", "A flock that steers.", make_boids},
        {"particles", "Points that are emitted, fly, bounce and expire.", make_particles},
        {"crowd", "People who walk on a floor plan, whose points [x, y] are at (x, 0, −y).", make_crowd},
        {"polygon_morph", "One polygon turns into another, in the plane z = 0.", make_polygon_morph},
        {"image_morph", "One image turns into another. Its frames are PNG files.", make_image_morph},
        {"mesh_morph", "One solid turns into another.", make_mesh_morph},
        {"skeleton", "Joints that play keys or motion capture, and reach for targets.", make_skeleton},
        {"animated_mesh", "A mesh that deformers shape, and that nothing pushes.", make_animated_mesh},
    };
    return types;
}

std::vector<std::unique_ptr<System>> make_shared_systems() {
    std::vector<std::unique_ptr<System>> systems;
    systems.push_back(make_collider_system());
    systems.push_back(make_rigid_system());
    systems.push_back(make_coupling_system());
    return systems;
}

}  // namespace sim::scene
