// The types of keys that many objects have: rotations, tracks, distributions, shapes and files.
#pragma once

#include "kernels/core/distribution.hpp"
#include "kernels/geometry/shapes/collider.hpp"
#include "kernels/geometry/shapes/shape.hpp"
#include "kernels/math/track.hpp"
#include "scene/keys/types.hpp"

namespace sim::scene {

/// Reads a Quat, given as an axis and an angle, a quaternion or Euler angles.
struct Rotation {
    static void read(const Node& node, Quat& value);
    static void write(Slot slot, const Quat& value);
    static void schema(Schema schema);
};

/// Reads a Track of what `Type` reads: `Animated(Vector("m"))`. Defined for Number, FlatVector, Vector and
/// Rotation.
template <class Type, class Value>
class Animated {
public:
    explicit Animated(Type type) : type_(std::move(type)) {}
    /// For a load or a rate. Other keys say where something is, and so take a frame to reach a value that a
    /// program sets.
    Animated set_at_once() const {
        Animated changed = *this;
        changed.is_set_at_once_ = true;
        return changed;
    }

    void read(const Node& node, Track<Value>& track) const;
    void write(Slot slot, const Track<Value>& track) const;
    void list_tracks(const TrackPath& at, Track<Value>& track) const;
    void schema(Schema schema) const;

private:
    Record<Track<Value>> keyed() const;

    Type type_;
    bool is_set_at_once_ = false;
};
Animated(Number)->Animated<Number, double>;
Animated(FlatVector)->Animated<FlatVector, Vec2>;
Animated(Vector)->Animated<Vector, Vec3>;
Animated(Rotation)->Animated<Rotation, Quat>;

/// Reads a Distribution, all of whose draws are such a number: `Drawn(Number("m").above(0))`.
class Drawn {
public:
    explicit Drawn(const Number& number) : number_(number) {}

    void read(const Node& node, Distribution& value) const;
    static void write(Slot slot, const Distribution& value);
    void schema(Schema schema) const;

private:
    Number number_;
};

/// Reads a Shape, and its meshes from their files.
struct AnyShape {
    static void read(const Node& node, Shape& shape);
    static void write(Slot slot, const Shape& shape);
    static void schema(Schema schema);
};

/// Writes a file's name. What a program has in place of the file is kept under that name, or else under a new
/// one.
template <class Content>
void write_asset(Slot slot, const std::string& name, const Content& content) {
    if (slot.assets() == nullptr) return slot.set(name);
    const std::string free_name = slot.assets()->free_name(name);
    slot.assets()->put(free_name, content);
    slot.set(free_name);
}

/// Reads a TextFile, given by its name.
struct File {
    static void read(const Node& node, TextFile& file);
    static void write(Slot slot, const TextFile& file) { write_asset(slot, file.name, file); }
    static void schema(Schema schema) { schema.plain("file name", "string"); }
};

/// Reads the mesh and the name of a MeshShape, given by the name of its file.
struct MeshFile : File {
    static void read(const Node& node, MeshShape& shape);
    static void write(Slot slot, const MeshShape& shape) { write_asset(slot, shape.file, shape.mesh); }
};

/// Declares the keys `position` and `rotation`.
void declare_pose(Keys& keys, Pose& pose);

/// Declares the keys `friction` and `restitution`.
void declare_surface(Keys& keys, Surface& surface);
void declare_rolling_resistance(Keys& keys, Surface& surface);

}  // namespace sim::scene
