// Clips, limits, inverse kinematics and marker fitting, against closed forms and poses that are known.
#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "kernels/skeleton/animation.hpp"
#include "kernels/skeleton/capsules.hpp"
#include "kernels/skeleton/markers.hpp"
#include "support/catch.hpp"

namespace sim::skeleton {
namespace {

using test::near;
using Method = IkSolver::Method;

/// A straight arm of 1 m along y, at rest.
Settings arm_of(std::uint32_t bones) {
    std::vector<Joint> joints{{"0"}};
    for (std::uint32_t n = 1; n <= bones; ++n)
        joints.push_back({std::to_string(n), n - 1, {0, 1.0 / bones, 0}});
    Settings settings{Skeleton(joints), std::vector<Limit>(joints.size())};
    for (const Joint& joint : joints) settings.tracks.push_back({joint.offset});
    return settings;
}

/// A trunk with two arms of two bones, whose hands are joints 3 and 6.
Skeleton fork() {
    return Skeleton({{"trunk"},
                     {"left", 0, {0.2, 0.5, 0}},
                     {"left elbow", 1, {0.3, 0, 0}},
                     {"left hand", 2, {0.3, 0, 0}},
                     {"right", 0, {-0.2, 0.5, 0}},
                     {"right elbow", 4, {-0.3, 0, 0}},
                     {"right hand", 5, {-0.3, 0, 0}}});
}

double angle_between(const Quat& a, const Quat& b) { return length(to_rotation_vector(a * inverse(b))); }

Track<Vec3> line(const Vec3& from, const Vec3& to) {
    Track<Vec3> track(from);
    track.keys.push_back({1, to});
    return track;
}

}  // namespace

TEST_CASE("a parent may be listed after its child, but not be its own ancestor") {
    const Skeleton skeleton({{"hand", 1, {1, 0, 0}}, {"arm", std::nullopt, {0, 2, 0}}});
    std::vector<Pose> local = skeleton.rest();
    local[1].rotation = from_axis_angle({0, 0, 1}, pi / 2);
    CHECK(distance(skeleton.place(local)[0].position, Vec3{0, 3, 0}) < 1e-15);
    CHECK_THROWS_WITH(Skeleton({{"leaf", 1}, {"ring", 1}}), test::mentions("\"ring\" is its own ancestor"));
}

TEST_CASE("a clip is sampled by time, holds its ends, and loops without a jump") {
    const Skeleton skeleton({{"root"}});
    const Clip clip{
        {0, 1, 3},
        {{}, {{1, 1, 0}, from_axis_angle({0, 1, 0}, 1)}, {{3, 0.5, 0}, from_axis_angle({0, 1, 0}, 2)}}};
    Playback playback{.start = 0.5};
    const auto at = [&](double time) { return playback.poses_at(time, clip, skeleton)[0]; };
    CHECK(distance(at(1.5).position, Vec3{2, 0.75, 0}) < 1e-15);
    CHECK(angle_between(at(1.5).rotation, from_axis_angle({0, 1, 0}, 1.5)) < 1e-12);
    CHECK(at(-7) == clip.poses.front());
    CHECK(at(7) == clip.poses.back());

    playback = {.loop = Loop{.blend = 1}};
    playback.fit_to(clip);
    CHECK(distance(at(7).position, Vec3{7, 1, 0}) < 1e-12);
    CHECK(distance(at(6 - 1e-7).position, at(6).position) < 1e-6);
    CHECK(angle_between(at(6 - 1e-7).rotation, at(6).rotation) < 1e-6);
    playback.loop->travel = false;
    CHECK(distance(at(7).position, Vec3{1, 1, 0}) < 1e-12);
}

TEST_CASE("a limit holds any rotation within its range, and leaves those that are") {
    Random random(1);
    const Vec3 axis{0, 0, 1};
    const Limit cone = Cone{axis, 40, -10, 30}, hinge = Hinge{axis, 0, 170};
    for (int trial = 0; trial < 200; ++trial) {
        const Quat held = limited(cone, from_rotation_vector(random.in_unit_ball() * pi));
        CHECK(dot(rotate(held, axis), axis) > math::cos(radians(40)) - 1e-12);
        CHECK(abs(2 * math::atan2(held.v.z, held.w) - radians(10)) < radians(20) + 1e-12);
        CHECK(angle_between(limited(cone, held), held) < 1e-12);
    }
    CHECK(angle_between(limited(hinge, from_axis_angle(axis, radians(185))),
                        from_axis_angle(axis, radians(170))) < 1e-12);
    CHECK(angle_between(limited(hinge, from_axis_angle(axis, -0.3)), {}) < 1e-12);
}

TEST_CASE("a straight arm reaches what it can, and points at what it cannot") {
    const Method method = GENERATE(Method::jacobian, Method::ccd);
    const std::uint32_t bones = GENERATE(2, 4, 9);
    std::vector<Vec3> targets{{0, 0.5, 0}, {0, 0.02, 0}, {0, -0.6, 0}, {0, -3, 0},
                              {0, 3, 0},   {0, 1, 0},    {100, 0, 0}};
    Random random(bones);
    for (int trial = 0; trial < 15; ++trial) targets.push_back(random.in_unit_ball() * 1.5);
    for (const Vec3& target : targets) {
        Settings settings = arm_of(bones);
        settings.effectors.push_back({0, bones, {}, target, {method}});
        const State state = initial_state(Model(settings));
        CAPTURE(method, bones, target.x, target.y, target.z);
        CHECK(distance(state.poses[bones].position, target / max(length(target), 1.0)) < 1e-3);
    }
}

TEST_CASE("a straight arm bends for a target that is only just inside its reach") {
    const double shortfall = GENERATE(1e-5, 1e-4, 4e-4, 6e-4, 2e-3);
    Settings settings = arm_of(2);
    settings.effectors.push_back({0, 2, {}, Vec3{0, 1 - shortfall, 0}, {Method::jacobian}});
    CAPTURE(shortfall);
    CHECK(distance(initial_state(Model(settings)).poses[2].position, Vec3{0, 1 - shortfall, 0}) < 2e-6);
}

TEST_CASE("a hinged elbow takes the angle of the law of cosines, or stops at its limit") {
    const Method method = GENERATE(Method::jacobian, Method::ccd);
    const double side = GENERATE(-1, 1), gap = GENERATE(0.9, 0.6, 0.2);
    Settings settings = arm_of(2);
    settings.limits[1] = Hinge{{1, 0, 0}, min(0.0, 120 * side), max(0.0, 120 * side)};
    settings.effectors.push_back({0, 2, {}, Vec3{0, gap, 0}, {method}});
    const Model model(settings);
    const State state = initial_state(model);
    const Quat elbow = inverse(state.poses[0].rotation) * state.poses[1].rotation;
    CAPTURE(method, side, gap);
    CHECK(angle_between(elbow, from_axis_angle({side, 0, 0}, min(2 * math::acos(gap), radians(120)))) < 1e-4);
    CHECK(miss(model, state, 0) == near(max(0.5 - gap, 0.0), 1e-5));
}

TEST_CASE("two hands that share a trunk reach any pose that the limits allow") {
    const Method method = GENERATE(Method::jacobian, Method::ccd);
    Settings settings{fork(), std::vector<Limit>(7, Cone{Vec3{1, 0, 0}, 70, -40, 40})};
    settings.limits[2] = settings.limits[5] = Hinge{{0, 1, 0}, 0, 130};
    for (const Joint& joint : settings.skeleton.joints()) settings.tracks.push_back({joint.offset});
    Random random(3);
    for (int trial = 0; trial < 10; ++trial) {
        std::vector<Pose> local = settings.skeleton.rest();
        for (std::size_t joint = 0; joint < local.size(); ++joint)
            local[joint].rotation =
                limited(settings.limits[joint], from_rotation_vector(random.in_unit_ball()));
        const std::vector<Pose> known = settings.skeleton.place(local);
        settings.effectors = {{0, 3, {}, known[3].position, {method}},
                              {0, 6, {}, known[6].position, {method}}};
        const Model model(settings);
        const State state = initial_state(model);
        CAPTURE(method, trial);
        CHECK(max(miss(model, state, 0), miss(model, state, 1)) < 2e-3);
        for (std::size_t joint = 1; joint < local.size(); ++joint) {
            const Quat own =
                inverse(state.poses[*settings.skeleton[joint].parent].rotation) * state.poses[joint].rotation;
            CHECK(angle_between(own, limited(settings.limits[joint], own)) < 1e-9);
        }
    }
}

TEST_CASE(
    "an arm follows a path without a jump, leaves the joints above its root, and rests with its target") {
    Settings settings = arm_of(5);
    settings.tracks[0].rotation = from_axis_angle({0, 0, 1}, 0.3);
    settings.placement = {Vec3{1, 0, 0}, from_axis_angle({0, 1, 0}, 1)};
    settings.effectors.push_back(
        {1, 5, {}, line({1.4, 0.5, 0.2}, {0.6, 0.4, 0.3}), {GENERATE(Method::jacobian, Method::ccd)}});
    const Model model(settings);
    State state = initial_state(model);
    const Pose root = state.poses[0];
    for (Step step{.end_time = 1.0 / 60}; step.index < 70; step = step.next()) {
        skeleton::step(model, state, step);
        CHECK(miss(model, state, 0) < 1e-5);
        for (const Vec3& velocity : state.velocities) CHECK(length(velocity) <= (step.index > 61 ? 0 : 3));
    }
    CHECK(state.poses[0] == root);
}

TEST_CASE("smoothing and filling keep a parabola, and smoothing lessens noise") {
    std::vector<double> times;
    Trajectory exact, noisy;
    Random random(4);
    for (int frame = 0; frame < 200; ++frame) {
        const double t = times.emplace_back(0.01 * frame + random.uniform(0, 0.003));
        exact.emplace_back(Vec3{t, 2 * t - 4.9 * t * t, 0});
        noisy.emplace_back(*exact.back() + Vec3{0, 0, 0.01 * random.normal()});
    }
    Trajectory gapped = exact;
    for (const int frame : {0, 50, 51, 52, 53, 54, 55}) gapped[frame].reset();
    for (int frame = 100; frame < 160; ++frame) gapped[frame].reset();
    const Trajectory filled = with_gaps_filled(smoothed(gapped, times, 0.05), times, 0.5),
                     calm = smoothed(noisy, times, 0.05);
    double squares = 0;
    for (std::size_t frame = 0; frame < times.size(); ++frame) {
        REQUIRE(filled[frame].has_value() == (frame > 0 && (frame < 100 || frame >= 160)));
        if (filled[frame]) CHECK(distance(*filled[frame], *exact[frame]) < 1e-9);
        squares += squared_length(*calm[frame] - *exact[frame]);
    }
    CHECK(sqrt(squares / 200) < 0.005);
}

TEST_CASE("a fit recovers the motion and the lengths that made the markers, and reports their noise") {
    const double noise = GENERATE(0.0, 0.002);
    const Skeleton truth = fork();
    std::vector<Attachment> attachments;
    for (std::uint32_t joint = 0; joint < 7; ++joint) {
        for (const Vec3& offset : {Vec3{}, {0, 0.1, 0}, {0, 0, 0.1}})
            attachments.push_back({static_cast<std::uint32_t>(attachments.size()), joint, offset});
    }
    Markers markers{.trajectories = std::vector<Trajectory>(attachments.size())};
    std::vector<std::vector<Pose>> known;
    Random random(5);
    for (int frame = 0; frame < 25; ++frame) {
        const double t = markers.times.emplace_back(frame / 50.0);
        std::vector<Pose> local = truth.rest();
        for (int joint = 1; joint < 7; ++joint)
            local[joint].rotation = from_rotation_vector({0.3 * t, math::sin(joint + t), t});
        known.push_back(truth.place(local, {{20 + t, 1, -30}, from_axis_angle({0, 1, 0}, pi + t)}));
        for (const auto& [marker, joint, offset] : attachments) {
            const Vec3 error{random.normal(), random.normal(), random.normal()};
            markers.trajectories[marker].emplace_back(known.back()[joint].to_world(offset) + error * noise);
        }
    }
    markers.trajectories[9][10] = markers.trajectories[9][11] = std::nullopt;
    std::vector<Joint> guessed = truth.joints();
    guessed[2].offset *= 1.3;
    const Skeleton skeleton = with_measured_lengths(Skeleton(guessed), markers, attachments);
    const MarkerFit fit = fit_markers(skeleton, std::vector<Limit>(7), markers, attachments, {});
    CHECK(fit.filled == 2);
    // Of 63 coordinates, 24 are fitted.
    CHECK(*fit.whole.root_mean_square() == near(noise * sqrt(3 * 39.0 / 63), 2e-5 + 0.15 * noise));
    for (std::size_t frame = 0; frame < known.size(); ++frame)
        CHECK(distance(skeleton.place(fit.clip.frame(frame))[3].position, known[frame][3].position) <
              1e-4 + 4 * noise);
}

TEST_CASE("a capsule's solid and its mesh both lie round the bone, even as it stretches") {
    const Skeleton skeleton({{"hip"}, {"knee", 0, {0, -1, 0}}});
    const Capsules capsules(skeleton, skeleton.place(skeleton.rest()), std::vector{0.1, 0.2});
    const std::vector<Pose> poses =
        skeleton.place(std::vector<Pose>{{{}, from_axis_angle({1, 0, 0}, 1)}, {{0.5, -2, 0}}});
    const auto gap = [&](const Vec3& point) {
        return capsules.solid(0, poses)->distance_to(capsules.pose(0, poses).to_local(point)).distance;
    };
    CHECK(gap(poses[1].position) == near(-0.1, 1e-12));
    CHECK(gap(normalized(poses[1].position) * -1.0) == near(0.9, 1e-12));
    for (const Vec3& vertex : capsules.vertices(poses)) CHECK(gap(vertex) == near(0, 1e-12));
}

TEST_CASE("Limbs that reach apart take the poses that solving each on the whole skeleton gives") {
    const Method method = GENERATE(Method::jacobian, Method::ccd);
    Settings settings{fork(), std::vector<Limit>(fork().size())};
    for (const Joint& joint : settings.skeleton.joints()) settings.tracks.push_back({joint.offset});
    settings.limits[5] = Hinge{{0, 0, 1}};
    settings.effectors = {{1, 3, {}, Vec3{0.4, 0.8, 0.2}, {method}},
                          {4, 6, {0, 0.1, 0}, Vec3{-0.5, 0.2, 0.1}, {method}}};
    std::vector<Pose> local = settings.skeleton.rest();
    for (const Effector& effector : settings.effectors) {
        std::vector<bool> turns(local.size());
        turns[effector.root] = turns[effector.root + 1] = true;
        turns[effector.joint] = effector.offset != Vec3{};
        const std::array goals{Goal{effector.joint, effector.offset, effector.target.at(0)}};
        const Reach reach(settings.skeleton, settings.limits, goals, turns);
        local = reach.solve(reach.stance(local), effector.solver).local;
    }
    const std::vector<Pose> wanted = settings.skeleton.place(local),
                            found = initial_state(Model(settings)).poses;
    for (std::size_t joint = 0; joint < wanted.size(); ++joint)
        CHECK(distance(found[joint].position, wanted[joint].position) < 1e-9);
}

}  // namespace sim::skeleton
