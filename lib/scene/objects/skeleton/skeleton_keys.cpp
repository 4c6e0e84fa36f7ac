#include "scene/objects/skeleton/skeleton_keys.hpp"

#include "formats/core/text.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "scene/keys/choice.hpp"

namespace sim::scene {
namespace {

/// `motion` is what the angles measure, for the help.
void declare_angles(Keys& keys, const std::string& motion, std::string_view min_key, double& low,
                    std::string_view max_key, double& high) {
    keys.optional(min_key, low, Number("°").between(-180, 180),
                  "The least " + motion + " about the axis, right-handed.");
    keys.optional(max_key, high, Number("°").between(-180, 180),
                  "The greatest " + motion + " about the axis, right-handed.");
    keys.check(low <= high, max_key, "cannot be below the least angle");
}

void declare_hinge_limit(Keys& keys, skeleton::Hinge& hinge) {
    keys.required("axis", hinge.axis, Direction(), "The hinge's axis, in the parent's axes.");
    declare_angles(keys, "angle", "min_deg", hinge.min_deg, "max_deg", hinge.max_deg);
}

void declare_cone_limit(Keys& keys, skeleton::Cone& cone) {
    keys.optional("axis", cone.axis, Direction(),
                  "The cone's axis, in the parent's axes; by default along the joint's bone.");
    keys.optional("swing_deg", cone.swing_deg, Number("°").between(0, 180),
                  "The largest angle by which the cone's axis can tilt.");
    declare_angles(keys, "twist", "min_twist_deg", cone.min_twist_deg, "max_twist_deg", cone.max_twist_deg);
}

void declare_joint_traits(Keys& keys, SkeletonSettings::Traits& traits) {
    keys.optional(
        "limits", traits.limits,
        Choice<skeleton::Limit>()
            .option<skeleton::Unlimited>("none", "The joint turns freely.")
            .option<skeleton::Hinge>("hinge", "The joint turns about one axis.", declare_hinge_limit)
            .option<skeleton::Cone>("cone", "The joint twists about an axis, which tilts within a cone.",
                                    declare_cone_limit),
        "The joint's limits, which bind keys, clips, inverse kinematics and fitting alike.");
    keys.optional("radius", traits.radius, Number("m").above(0),
                  "The radius of this joint's bones; by default the skeleton's.");
}

void declare_skeleton_joint(Keys& keys, SkeletonSettings::Joint& joint) {
    keys.required("name", joint.name, Text(), "The joint's name, which no other joint of the skeleton has.");
    keys.check(!joint.name.empty() && joint.name.find_first_of("{}\n\r") == std::string::npos &&
                   formats::trim_blanks(joint.name) == joint.name,
               "name", "a joint's name is one line, without braces, or blanks at its ends");
    keys.optional("parent", joint.parent, Text(),
                  "The name of the parent joint. A joint without one is a root.");
    keys.optional("offset", joint.offset, Vector("m"), "The joint's offset from its parent, at rest.");
    keys.optional("tip", joint.tip, Vector("m"),
                  "The end of a bone that leads to no joint, in the joint's axes.");
    keys.optional("rotation", joint.rotation, Animated(Rotation()),
                  "The joint's rotation, in the parent's axes.");
    keys.optional("position", joint.position, Animated(Vector("m")),
                  "The position of a joint that moves, in place of its offset.");
    declare_joint_traits(keys, joint);
}

void declare_joint_override(Keys& keys, SkeletonSettings::Traits& traits) {
    keys.required("joint", traits.name, Text(), "The joint's name in the file.");
    declare_joint_traits(keys, traits);
}

Choice<skeleton::IkSolver> ik_solvers() {
    using Solver = skeleton::IkSolver;
    const auto option = [](Solver::Method method) -> Choice<Solver>::Option {
        return {[method](Solver& solver) { solver = {method}; },
                [method](const Solver& solver) { return solver.method == method; },
                [](Keys& keys, Solver& solver) {
                    keys.optional("iterations", solver.iterations, Integer(1, 100'000),
                                  "The most iterations from one starting pose.");
                    keys.optional("tolerance", solver.tolerance, Number("m").above(0),
                                  "The distance from the target at which the solver stops.");
                }};
    };
    return Choice<Solver>()
        .add("jacobian", "Damped least squares: it shares the turn among the joints.",
             option(Solver::Method::jacobian))
        .add("ccd", "Cyclic coordinate descent: one joint at a time, from the last.",
             option(Solver::Method::ccd));
}

void declare_effector(Keys& keys, SkeletonSettings::Effector& effector) {
    keys.required("root", effector.root, Text(), "The first joint of the chain that turns.");
    keys.required("effector", effector.effector, Text(), "The joint that reaches for the target.");
    keys.optional("offset", effector.offset, Vector("m"),
                  "The point that reaches for the target, in the effector's axes.");
    keys.required("target", effector.target, Animated(Vector("m")), "The target's position, in world space.");
    keys.optional("solver", effector.solver, ik_solvers(),
                  "The solver of inverse kinematics. Chains that share a joint need the same one.");
}

void declare_attachment(Keys& keys, MarkerSettings::Attachment& attachment) {
    keys.required("marker", attachment.marker, Text(), "The marker's name in the table.");
    keys.required("joint", attachment.joint, Text(), "The joint that carries the marker.");
    keys.optional("offset", attachment.offset, Vector("m"), "The marker's position, in its joint's axes.");
}

void declare_markers(Keys& keys, MarkerSettings& markers) {
    keys.required("file", markers.file, File(),
                  "A table of time, and NAME_x, NAME_y, NAME_z; or of time, name, x, y, z.");
    keys.optional("scale", markers.scale, Number().above(0),
                  "The length of one unit of the table, in metres.");
    keys.optional("fps", markers.fps, Number("1/s").between(1e-6, 1e9),
                  "The frame rate of a table that has `frame` in place of `time`.");
    keys.optional("attach", markers.attach, List(Record<MarkerSettings::Attachment>(declare_attachment)),
                  "The markers' places on the skeleton. One that is not listed sits on the joint of its "
                  "name, if there is one.");
    keys.optional("smoothing", markers.cleaning.smoothing, Number("s").between(0, 1),
                  "The deviation of the Gaussian window over which the paths are smoothed.");
    keys.optional("longest_gap", markers.cleaning.longest_gap, Number("s").at_least(0),
                  "The longest gap in a marker's path that is filled. During a longer one the fit does "
                  "without the marker.");
    keys.optional(
        "fit_lengths", markers.fit_lengths, Boolean(),
        "Whether a bone with a marker on each of its two joints gets their median distance for its length.");
}

void declare_loop(Keys& keys, skeleton::Loop& loop) {
    const Number seconds = Number("s").at_least(0);
    keys.optional("from", loop.from, seconds, "The time in the clip at which each new round starts.");
    keys.optional(
        "to", loop.to, seconds,
        "The time in the clip at which each round ends, in the same pose; by default the clip's end.");
    keys.optional("blend", loop.blend, seconds,
                  "The time over which the loop's last pose is led to its first, if they differ.");
    keys.optional("travel", loop.travel, Boolean(),
                  "Whether each round starts where, in x and z, the last one ended.");
}

/// The keys of a loop, or true or false.
struct LoopOrFlag {
    static Record<skeleton::Loop> record() { return Record<skeleton::Loop>(declare_loop); }

    static void read(const Node& node, skeleton::Playback& playback) {
        if (node.is_object()) return record().read(node, playback.loop.emplace());
        if (node.boolean()) playback.loop.emplace();
    }
    static void write(Slot slot, const skeleton::Playback& playback) {
        playback.loop ? record().write(slot, *playback.loop) : slot.set_boolean(false);
    }
    static void schema(Schema schema) { schema.any_of("true, false, or a loop", Boolean(), record()); }
};

/// Reads a BVH file as its text, and a glTF file as a character.
struct SkeletonFile : File {
    std::shared_ptr<const formats::Character>& character;

    void read(const Node& node, TextFile& file) const {
        if (!formats::is_gltf_name(node.text())) return File::read(node, file);
        Document& document = node.document();
        const ModelAsset<formats::Character>& asset = document.assets().character(document.locate(node));
        file = {document.note_model(node, asset.hashes)};
        character = asset.content;
    }
};

struct ClipOrFlag {
    static Integer index() { return {0, UINT32_MAX}; }

    static void read(const Node& node, ClipChoice& clip) {
        if (node.is_number()) return index().read(node, clip.emplace<std::uint32_t>());
        clip = node.is_string() ? ClipChoice(node.text()) : ClipChoice(node.boolean());
    }
    static void write(Slot slot, const ClipChoice& clip) {
        std::visit(FormCases{[&](bool plays) { slot.set_boolean(plays); },
                             [&](std::uint32_t number) { slot.set_integer(number); },
                             [&](const std::string& name) { slot.set(name); }},
                   clip);
    }
    static void schema(Schema schema) {
        schema.any_of("name, index, true or false", Text(), index(), Boolean());
    }
};

}  // namespace

void declare_skeleton(Keys& keys, SkeletonKeys& all) {
    keys.optional("file", all.file, SkeletonFile{{}, all.character},
                  "A BVH, glTF or GLB file: the joints, and the clip that they play.");
    // Markers pose the joints, whose own tracks would then be set in vain.
    if (!keys.is_listing_tracks() || !all.markers)
        keys.optional("joints", all.joints,
                      List(Record<SkeletonSettings::Joint>(declare_skeleton_joint), 0, limits::most_joints),
                      "The joints and their keys, in place of a file.");
    keys.check(all.file || !all.joints.empty(), "joints", "a skeleton needs `joints` or a `file`");
    keys.check(!all.file || all.joints.empty(), "joints",
               "the file has the joints; `overrides` gives them limits");
    keys.optional("scale", all.scale, Number().above(0),
                  "The length of one unit of the file, or of the joints' places, in metres.");
    keys.optional("overrides", all.overrides, List(Record<SkeletonSettings::Traits>(declare_joint_override)),
                  "Limits and radii for the joints of a file.");
    keys.check(all.file || all.overrides.empty(), "overrides",
               "listed joints have their own `limits` and `radius`");
    keys.optional("markers", all.markers, Record<MarkerSettings>(declare_markers),
                  "Measured paths of markers, to which the joints are fitted. The fit is then the clip.");
    keys.optional(
        "clip", all.clip, ClipOrFlag(),
        "The clip of a glTF file that is played. True is the first, and false holds the rest pose.");
    keys.check((all.character && !all.markers) || all.clip == ClipChoice(true), "clip",
               "chooses among the clips of a glTF `file`, without `markers`");
    const bool has_clip = all.file || all.markers;
    keys.optional("clip_start", all.playback.start, Number("s"),
                  "The time in the clip at frame 0. A clip holds its ends.");
    keys.check(has_clip || all.playback.start == 0, "clip_start", "needs a clip: a `file` or `markers`");
    keys.optional("loop", all.playback, LoopOrFlag(), "A part of the clip that repeats.");
    keys.check(has_clip || !all.playback.loop, "loop", "needs a clip: a `file` or `markers`");
    keys.optional("position", all.position, Animated(Vector("m")), "The position of the whole skeleton.");
    keys.optional("rotation", all.rotation, Animated(Rotation()),
                  "The rotation of the whole skeleton about `position`.");
    keys.optional("ik", all.ik,
                  List(Record<SkeletonSettings::Effector>(declare_effector), 0, limits::most_goals),
                  "Joints that reach for targets, on top of the keys or the clip.");
    keys.optional("radius", all.radius, Number("m").above(0),
                  "The radius of the bones' capsules; by default an eighth of their mean length.");
    keys.optional("collides", all.collides, Boolean(), "Whether the bones' capsules are colliders.");
    declare_surface(keys, all.surface);
}

}  // namespace sim::scene
