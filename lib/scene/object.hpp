// What an object type has to do. Each has one adapter file in objects/ and one line in object_types.cpp.
#pragma once

#include <any>
#include <optional>
#include <vector>

#include "formats/core/presentation.hpp"
#include "formats/core/table.hpp"
#include "kernels/core/bitmap.hpp"
#include "kernels/math/rotation.hpp"
#include "scene/keys/slot.hpp"
#include "scene/refinement.hpp"

namespace sim::scene {

class Keys;
class Setup;
class System;

/// Where one element of an object is and how it moves, for other objects that follow, chase or flee it.
struct Motion {
    Pose pose;
    Vec3 velocity;  ///< m/s
};

/// One entry of a scene's `objects`. It holds its settings, adds its elements to a system, and shows them.
class Object {
public:
    virtual ~Object() = default;

    /// Binds each key to a setting, whose initial value is the default. Called to read the scene, to describe
    /// the keys, and once the world is built to write the resolved scene, so automatic choices that are put
    /// back into the settings appear there.
    virtual void declare(Keys& keys) = 0;

    /// Adds the elements to a system, and returns that system. Objects come in the order of their names.
    /// An InvalidSetting thrown here is reported at its key under this object.
    virtual System& build(Setup& setup) = 0;

    /// Called once every object is built and before the systems start: the place to find other objects.
    virtual void connect(Setup& /*setup*/) {}

    virtual formats::Presentation presentation() const = 0;
    /// Adds counts and other facts for `sim check`.
    virtual void describe(Slot facts) const = 0;

    // The current frame. The columns and the statistics have the same names at every frame.
    virtual formats::Table table() const = 0;
    virtual formats::FrameMesh mesh() const = 0;
    /// Any change of the motion must show in them: see objects/motion_statistics.hpp. New ones go last.
    virtual std::vector<formats::Statistic> statistics() const = 0;
    /// The State of the type's public header, if it has one.
    virtual std::any view() const { return {}; }
    /// Only asked of an object whose presentation `has_image`.
    virtual Bitmap image() const { return {}; }
    /// Only asked of an object whose presentation `has_cells`.
    virtual formats::FrameCells cells() const { return {}; }
    /// Only asked of an object whose presentation `has_fields`.
    virtual formats::FrameFields fields() const { return {}; }

    /// The tables that sum up the run, which are written when it ends. Their names never change.
    virtual std::vector<formats::ReportName> report_names() const { return {}; }
    /// Values that are NaN leave their cells empty.
    virtual formats::Table report(const formats::ReportName& /*name*/) const { return {}; }
    /// What a user must know if the run ends now.
    virtual std::optional<std::string> closing_notice() const { return std::nullopt; }

    /// For estimates of disk and memory: about how many rows the table will have at a time, if elements come
    /// into being as the scene runs. `start` is when stepping began, which a pre-roll puts before 0.
    virtual std::optional<double> expected_rows(double /*start*/, double /*time*/) const {
        return std::nullopt;
    }

    /// For `sim converge`, which asks after every step.
    virtual Refinement refinement() const { return {}; }

    /// Each element as it is now, if the type has elements that can be followed.
    virtual std::optional<std::vector<Motion>> motions() const { return std::nullopt; }

    /// One of them. None if there is no such id, or no longer.
    virtual std::optional<Motion> motion_of(std::uint32_t id) const {
        const auto all = motions();
        return all && id < all->size() ? std::optional((*all)[id]) : std::nullopt;
    }
    /// Whether a triangle of the mesh is the same piece of the surface at every frame, so that a pin can
    /// follow it.
    virtual bool keeps_its_triangles() const { return !presentation().is_wet(); }

    /// Whether it may start to move, or move something else, after this time, however still all is now.
    /// Tracks are seen to elsewhere.
    virtual bool acts_after(double /*time*/) const { return false; }
    /// The distance, in metres, by which each element may tremble for ever once the whole has settled.
    virtual double trembling() const { return 0; }

    /// True ends the run at this frame, complete, once every object that has an opinion says so.
    virtual std::optional<bool> is_finished() const { return std::nullopt; }
};

}  // namespace sim::scene
