#include "random_scene.hpp"

#include <map>
#include <vector>

namespace sim::test {
namespace {

using Grammar = std::map<std::string, std::vector<std::string>, std::less<>>;

// $name is any one of that rule's texts, <low high> a number, and (text) that text or nothing. The ends of
// ranges, such as no friction or no separation, come up often because that is where solvers divide by zero.

const Grammar scene_rules{
    {"scene",
     {("{$world objects: {$scenery (cloth: $cloth,) (flock: $flock,) (spray: $spray,) (crowd: $crowd,)"
       " body: {type: rigid, $body $mechanics}, (heap: {type: rigid, $body $mechanics $heap},) (joint: "
       "$joint,)"
       " (touches: contacts,)}}"),
      "{$world rigid_solver: $textbook, objects: {$scenery body: {type: rigid, $body}, (spray: $spray,)}}",
      "{$world objects: {solid: $solid_morph, outline: $polygon_morph}}",
      ("{$world objects: {$scenery rig: $rig, jelly: $jelly, (cloth: $cloth,) (spray: $spray,)"
       " (body: {type: rigid, $body},)}}"),
      "{$world objects: {$scenery cloth: $cloth, (other_cloth: $cloth,) (rain: $rain,) (flock: $flock,)}}",
      "{$world objects: {$scenery flock: $flock, spray: $spray, crowd: $crowd}}"}},
    {"world",
     {"seed: $whole, (gravity: $velocity,) time: {fps: <30 90>, (steps_per_frame: 2,)"
      " (preroll_frames: 2,)},"}},
    {"scenery",
     {"(floor: {type: collider, shape: {type: plane, offset: -0.7}, $surface},)"
      " post: {type: collider, shape: $shape, position: $path, (rotation: $turn,) $surface},"}},

    {"whole", {"1", "2", "3", "5", "8"}},
    {"share", {"0", "1", "<0 1>", "<0 1>"}},
    {"size", {"<0.1 0.4>"}},
    {"place", {"[0, 0, 0]", "[<-0.5 0.5>, <-0.5 0.5>, <-0.5 0.5>]", "[<-1 1>, <0 1>, <-1 1>]"}},
    {"velocity", {"[0, 0, 0]", "[0, <-9 0>, 0]", "[<-4 4>, <-4 4>, <-4 4>]"}},
    {"rotation", {"{axis: [<-1 1>, 1, <-1 1>], angle_deg: <-180 180>}", "{euler_deg: [90, 0, <0 360>]}"}},
    {"easing", {"linear", "smooth", "spline"}},
    {"path",
     {"$place",
      "{keys: [{time: 0, value: $place}, {time: 0.3, value: $place},"
      " {time: 0.5, value: $place}], interpolation: $easing}"}},
    {"turn", {"$rotation", "{keys: [{time: 0.05, value: $rotation}, {time: 0.6, value: $rotation}]}"}},
    {"surface", {"(friction: $share,) (restitution: $share,)"}},
    {"primitive",
     {"type: sphere, radius: $size", "type: box, size: [$size, $size, $size]",
      "type: capsule, radius: <0.05 0.2>, length: $size", "type: cylinder, radius: $size, height: $size"}},
    {"shape",
     {"{$primitive}", "{$primitive}", "{$primitive, rotation: $rotation}", "{type: mesh, file: wedge.obj}",
      "{type: union, shapes: [{$primitive}, {$primitive, position: [$size, 0, 0]}]}"}},
};

const Grammar solid_rules{
    {"body",
     {"shape: $shape, position: $place, (rotation: $rotation,) (velocity: $velocity,) (mass: <0.1 50>,)"
      " (angular_velocity: $velocity,) (linear_damping: $share,) (force: $velocity,) $surface"}},
    {"mechanics",
     {"", "rolling_resistance: <0 0.02>,", "center_of_mass: [0.02, <-0.05 0.05>, 0], ignore: [post],",
      "(start_time: <0 0.1>,) (end_time: <0.1 0.3>,)"}},
    {"spring", {"spring: {stiffness: <0 900>, damping: $share},", "spring: {stiffness: 1e8},"}},
    {"heap", {"spawn: {type: grid, count: [$whole, 2, 3], spacing: <0.4 0.8>}"}},
    {"joint", {"{type: joint, bodies: [body], anchor: $place, (break_force: <1 900>,) $freedom}"}},
    {"freedom",
     {"kind: ball", "kind: fixed", "kind: slider, axis: [1, 1, 0], ($spring) (limits: [-0.1, 0.1])",
      "kind: hinge, axis: [0, 0, 1], ($spring) (limits_deg: [-20, 5],) (motor: {speed: <-5 5>, max_torque: "
      "9})"}},
    {"textbook", {"impulse", "penalty", "{type: shape_matching, stiffness: <0.1 1>}"}},

    {"solid_morph",
     {"{type: mesh_morph, from: {$primitive, position: $place}, to: {$primitive, rotation: $rotation},"
      " method: {$morph_method}}"}},
    {"morph_method", {"type: star, (interpolation: hermite)", "type: volume, resolution: 24"}},
    {"polygon_morph",
     {"{type: polygon_morph, from: $polygon, to: $polygon, (method: linear,) (anchor: 1,)}"}},
    {"polygon", {"[[0, 0], [$size, 0], [$share, 1]]", "[[0, 0], [0, 1], [1, 1], [$size, 0.5], ([1, 0],)]"}},

    {"cloth",
     {"{type: cloth, shape: {type: grid, size: [<0.5 1>, <0.5 1>], resolution: $resolution},"
      " position: [<-0.3 0.3>, <0.3 0.8>, 0], (rotation: $rotation,) (velocity: $velocity,)"
      " (material: $material,) ($cloth_method,) (pins: [$pin],) (wind: $velocity,)"
      " (self_collision: false,) (damping: $share,) (friction: $share,)}"}},
    {"resolution", {"[2, 2]", "[3, 7]", "[6, 5]", "[9, 9]"}},
    {"material",
     {"wool", "denim", "silk",
      "{type: cotton, stretch: <100 900>, (compression: $size,) (weft_stretch: 300,)}",
      "{type: springs, area_density: 0.2, structural_stiffness: <20 200>}"}},
    {"cloth_method", {"solver: $cloth_solver", "solver: $cloth_solver", "tear_strain: <0.005 0.05>"}},
    {"cloth_solver", {"auto", "xpbd", "pbd", "explicit", "implicit", "{type: implicit, linear_solver: cg}"}},
    {"pin",
     {"{vertices: [0, 1]}", "{vertices: [3], follow: {object: post}}",
      "{vertices: [0], offset: {keys: [{time: 0, value: [0, 0, 0]}, {time: 1, value: $place}]}}"}},
};

const Grammar soft_rules{
    {"soft_scene",
     {"{$world objects: {$scenery soft: {$soft $from_above}, (cloth: $cloth,) (spray: $spray,)}}",
      "{$world objects: {$scenery soft: {$soft $from_above}, body: {type: rigid, $body}, (flock: $flock,)}}",
      "{$world objects: {$scenery soft: {$soft $from_above}, other_soft: {$soft $from_aside}}}",
      "{$world objects: {$scenery soft: {$soft position: [<-0.5 0.5>, 0, 0], (velocity: $velocity)}}}"}},
    {"from_above", {"position: [<-0.3 0.3>, <0.8 1>, 0], velocity: [0, <-5 -2>, 0]"}},
    {"from_aside", {"position: [-1, <0.4 0.8>, 0], velocity: [<2 5>, 0, 0]"}},
    {"soft",
     {"type: soft, shape: $soft_shape, element_size: <0.2 0.5>, (rotation: $rotation,)"
      " (angular_velocity: $velocity,) (pins: [$soft_pin],) (stepping: $stepping,)"
      " material: {youngs_modulus: <2e4 1e5>, (poisson_ratio: $poisson,) (model: $model,)},"
      " (substeps: $whole,) (self_collision: false,) (damping: $share,) (friction: $share,)"}},
    {"soft_shape",
     {"$shape", "$shape", "$shape",
      "{type: difference, shapes: [{type:box,size:[0.4,0.3,0.3]}, {$primitive, position:[0.3,0.2,0.2]}]}",
      "{type: intersection, shapes: [{$primitive}, {type: plane, offset: <0 0.1>}]}"}},
    {"soft_pin", {"$pin", "$pin", "{inside: {type: plane, normal: [0, 0, 1], offset: 0.02}}"}},
    {"stepping", {"automatic", "explicit", "implicit"}},
    {"poisson", {"0", "0.3", "<0 0.49>"}},
    {"model", {"neo_hookean", "corotated", "stvk"}},
};

const Grammar rod_rules{
    {"rod_scene",
     {"{$world objects: {$scenery rope: {$rope $ends}, (cloth: $cloth,) (spray: $spray,)}}",
      "{$world objects: {$scenery rope: {$rope $ends}, other_rope: {$rod $across}, (flock: $flock,)}}",
      "{$world objects: {$scenery rope: {$rope (start: $end,) (end: $tie)}, body: {type: rigid, $body}}}",
      "{$world objects: {$scenery rope: {$rope $ends}, soft: {$soft $from_above}}}",
      "{$world objects: {$scenery hair: {$hair object: post}}, (rope: {$rope $ends})}}",
      "{$world objects: {$scenery hair: {$hair object: body}}, body: {type: rigid, $body}}}",
      "{$world objects: {rig: $rig, jelly: $jelly, hair: {$hair object: $scalp}}}}"}},
    {"rod",
     {"type: rod, (material: {youngs_modulus: $modulus, (poisson_ratio: $poisson)},) (velocity: $thrown,)"
      " (wind: $velocity,) (substeps: $whole,) (self_collision: false,) (damping: $share,) (friction: "
      "$share,)"}},
    {"thrown", {"$velocity", "[0, <-6 -2>, 0]"}},
    {"modulus", {"1e6", "<1e6 1e8>", "4e9", "2e11"}},
    {"rope",
     {"$rod (radius: <0.001 0.02>,) segments: $segments, points: [[-0.6, <0.45 0.6>, <-0.2 0.2>],"
      " ([0, <0.45 0.6>, <-0.2 0.2>],) [0.6, <0.45 0.6>, <-0.2 0.2>]],"}},
    {"across", {"points: [[<-0.2 0.2>, 0.7, -0.5], [<-0.2 0.2>, 0.7, 0.5]], segments: $segments"}},
    {"segments", {"1", "2", "7", "16"}},
    {"ends", {"(start: $end,) (end: $end,)"}},
    {"end",
     {"pinned", "clamped", "{type: clamped, twist_deg: $swing}", "{type: $support, follow: {object: post}}",
      "{type: $support, offset: {keys: [{time: 0, value: [0, 0, 0]}, {time: 1, value: $place}]}}"}},
    {"tie", {"{type: $support, follow: {object: body}}"}},
    {"support", {"pinned", "clamped"}},
    {"hair",
     {"$rod radius: <0.00004 0.002>, segments: 6, grow: {count: $strands, length: <0.05 0.15>,"
      " (variation: <0 0.5>,) (curl: {radius: 0.02, pitch: <0.1 0.2>},)"}},
    {"strands", {"1", "5", "20", "70"}},
    {"scalp", {"rig", "jelly"}},
};

const Grammar liquid_rules{
    {"liquid_scene",
     {"{$world objects: {$scenery water: $water, (body: {type: rigid, $body $mechanics}, (joint: $joint,))}}",
      "{$world objects: {$scenery water: $water, heap: {type: rigid, $body $heap}, (oil: $water)}}",
      "{$world objects: {$scenery water: $water, (cloth: $cloth,) (rig: $rig, jelly: $jelly,)}}",
      "{$world objects: {$scenery water: $water, soft: {$soft $from_above}}}"}},
    {"water",
     {"{type: liquid, cell_size: <0.18 0.4>, domain: {min: [-1, -0.8, -0.7], max: [<0.8 1.5>, 1.5, <0.4 "
      "0.9>], sides: {$walls}},"
      " fill: [{type: plane, offset: <-0.3 0.3>}, ({type: sphere, radius: 0.6, position: [0.5, 0.5, 0]})],"
      " (viscosity: $thickness,) (surface_tension: <0 50>,) (velocity: $flow,) (substeps: 3,) (solver: sph,)"
      " (sources: [{shape: {type: sphere, radius: 0.3, position: [-0.7, 1.2, 0]}, rate: <0 0.5>, (velocity: "
      "$velocity)}],)"
      " measure: {top: {type: height, position: [0.3, <-0.7 0.3>]}, deep: {type: point, position: [0, <-0.8 "
      "0>, 0]}}}"}},
    {"thickness", {"0", "<1 100>", "1e4"}},
    {"walls",
     {"", "x_min: periodic, x_max: periodic, (z_min: open)",
      "y_min: {type: no_slip, velocity: [1, 0, 0]}, z_min: periodic, z_max: periodic",
      "y_min: periodic, y_max: periodic", "x_min: {type: inflow, velocity: [<0 1>, 0, 0]}, (x_max: open)"}},
};

const Grammar waves_rules{
    {"waves_scene",
     {"{$upright objects: {$scenery sea: $sea, (body: {type: rigid, $body $mechanics}, (joint: $joint,))}}",
      "{$upright objects: {$scenery sea: $sea, heap: {type: rigid, $body $heap}}}",
      "{$upright objects: {$scenery sea: $sea, (cloth: $cloth,) (rig: $rig, jelly: $jelly,)}}"}},
    {"upright",
     {"seed: $whole, (gravity: [<-1 1>, <-9 -2>, <-1 1>],) time: {fps: <30 90>, (steps_per_frame: 2,)"
      " (preroll_frames: 2,)},"}},
    {"sea",
     {"{type: waves, cell_size: <0.08 0.4>, domain: {min: [-1, -1], max: [<1 2>, 1], sides: {$shores}},"
      " bed: $terrain, (solid_bed: true,) level: <-0.2 0.3>, (fill: [{type: sphere, radius: 0.6}],)"
      " (manning: <0 0.1>,) (velocity: $flow,) (substeps: $whole,)"
      " (sources: [{shape: $shape, rate: $share, (velocity: $velocity)}],)"
      " measure: {top: {type: height, position: [0.3, <-1 1>]}, deep: {type: point, position: $place}}}"}},
    {"shores",
     {"", "x_min: periodic, x_max: periodic, (z_min: open)", "x_max: open, z_min: periodic, z_max: periodic",
      "x_min: {type: inflow, velocity: $flow}, (x_max: open)"}},
    {"terrain",
     {"-0.7", "{resolution: [3, 2], heights: [-0.9, <-1 0.5>, <-1 0.5>, -0.8, <-1 0.5>, <-1 0.5>]}"}},
};

const Grammar agent_rules{
    {"flock",
     {"{type: boids, spawn: $spawn, perception_radius: <0.2 1>, (separation_radius: $share,)"
      " (field_of_view_deg: <10 360>,) (min_speed: $share,) (velocity: $velocity,)"
      " (nearest_neighbors: 7,) (noise_deg: <0 360>,) (noise_interval: <0.01 1>,) (cruise_speed: $share,) "
      "(plane_y: -0.7,)"
      " (combine: weighted,) (weights: {separation: $share, cohesion: $share},)"
      " (bounds: {min: [-1, -1, -1], max: [1, <-0.5 2>, 1], (mode: wrap)},)"
      " behaviors: [({type: avoid_obstacles, (look_ahead: $share)},) ($behavior,) ($behavior,)]}"}},
    {"spawn",
     {"{type: sphere, count: 600, radius: 3}", "{type: circle, count: $whole, radius: $size}",
      "{type: box, count: 30, min: [-1, 0, -1], max: [1, $share, 1]}",
      "{type: grid, count: [$whole, 1, 2], spacing: $share}", "{type: list, items: [{position: $place}]}"}},
    {"behavior",
     {"{type: seek, target: $path, weight: $share}", "{type: flee, target: $path}", "wander",
      "{type: arrive, target: $path, slowing_radius: $share}", "{type: pursue, object: post}",
      "{type: evade, object: post}", "{type: offset_pursue, object: post, offset: $place}",
      "{type: follow_leader, object: post, clearance: $share}", "{type: follow_flow, field: $flow}",
      "{type: follow_path, points: [$place, [2, 0, 0], $place], (closed: true)}"}},
    {"flow", {"$velocity", "{type: vortex, center: $path, speed: <-5 5>}"}},

    {"spray",
     {"{type: particles, (emitter: $shape,) position: $path, rate: $rate, (emission: random,)"
      " lifetime: <0.05 0.3>, (lifetime_spread: 0.05,) (size: 0.04, (size_spread: 0.04,))"
      " velocity: $velocity, (velocity_spread: <0 5>,) (normal_speed: <-3 3>,) (mass_spread: 0.5,)"
      " (drag: <0 90>, wind: $flow,) (attractors: [{position: $path, strength: <-1 1>}],)"
      " (solver: semi_implicit,) $surface}"}},
    {"rain",
     {"{type: particles, emitter: {type: box, size: [1, 1, 1]}, position: [0, 0.6, 0], rate: 600,"
      " velocity: $velocity, (normal_speed: <0 50>,) (size: 0.04,) $surface"
      " (drag: <0 90>, wind: {type: uniform, velocity: $velocity, gusts: $share, gust_size: $size})}"}},
    {"rate",
     {"0", "300", "900", "{keys: [{time: 0, value: 2000}, {time: 0.1, value: 0}]}",
      "{keys: [{time: 0.1, value: 0}, {time: 0.101, value: 5e6}, {time: 0.102, value: 0}]}"}},

    {"crowd",
     {"{type: crowd, walkable: [[-6, -6], [6, -6], [6, 6], [-6, 6]], solver: $crowd_solver,"
      " (obstacles: [[[0, -1], [1, <-1 0>], [0.5, 1]]],) groups: {"
      "  west: {spawn: {type: box, count: 25, min: [-5, -4], max: [-1, 4]}, $walkers},"
      "  (east: {spawn: {type: circle, count: $whole, center: [3, 0], radius: 1}, $walkers})},"
      " (measure: {gate: {type: line, points: [[-2, -6], [-2, 6]]}})}"}},
    {"building",
     {"{type: crowd, levels: {low: {elevation: 0, walkable: [[-6, -6], [6, -6], [6, 6], [-6, 6]]},"
      "  high: {elevation: <0.5 3>, walkable: [[-6, -6], [8, -6], [8, 7], [9, 7], [9, 9], [-6, 9]]},"
      "  deck: {elevation: <0.1 3>, walkable: [[-6, 11], [6, 11], [6, 13], [-6, 13]]}},"
      " stairs: {a: {from: {level: low, points: [[-5, 6], [<-4 -2>, 6]]}, to: {level: deck, points: [[-5, "
      "11], [-3, 11]]}},"
      "  b: {from: {level: deck, points: [[1, 11], [3, 11]]}, to: {level: high, points: [[<0 2>, 9], [3, "
      "9]]},"
      "   (up_factor: <0.2 1>,) (down_factor: <0.2 1>)}},"
      " (doors: {d: {level: low, points: [[-6, 5], [6, <4 6>]], (opens: <0 0.2>,) (closes: <0.2 1>,) "
      "(max_flow: <0.5 9>)}},)"
      " groups: {west: {level: low, spawn: {type: box, count: 25, min: [-5, 2], max: [-1, 6]}, $walkers"
      "  (waypoints: [{position: [-3, 4], level: low, radius: <0.5 3>, (wait: {uniform: [0, 0.3]})}],) "
      "(source: {rate: <5 90>})},"
      "  (east: {level: high, spawn: {type: list, items: [{position: [2, 8.5], radius: 0.2, speed: <0 3>, "
      "delay: $share}]}, $walkers})},"
      " (measure: {heat: {type: map, cell_size: $size, (level: high)}})}"}},
    {"crowd_solver",
     {"anticipation", "{type: anticipation, time_gap: <0.3 2>}", "orca", "rvo", "social_force", "continuum"}},
    {"walkers",
     {"goal: $goal, (speed: {normal: [1.3, 0.2]},) (radius: {uniform: [0.15, 0.3]},)"
      " (delay: {uniform: [0, 0.2]},) (route_choice: nearest,)"}},
    {"goal", {"{type: point, position: [4, <-4 4>]}", "{type: exit, points: [[-3, -6], [-2, -6], [-2, 6]]}"}},
};

const Grammar character_rules{
    {"rig",
     {"{type: skeleton, (collides: true,) (position: $path,) (rotation: $turn,) joints: ["
      " {name: hip, (rotation: $turn,) (limits: $limit,)},"
      " {name: knee, parent: hip, offset: $place, (position: $path,) (limits: $limit,)},"
      " {name: foot, parent: knee, offset: $place, (tip: $place,)}],"
      " (ik: [{root: hip, effector: foot, target: $path, (solver: ccd)}])}"}},
    {"limit",
     {"{type: hinge, axis: [1, 0, 0], min_deg: 0, max_deg: $whole}", "{type: cone, swing_deg: <0 90>}"}},
    {"jelly",
     {"{type: animated_mesh, shape: {$primitive}, position: $path, (rotation: $turn,)"
      " deformers: [($deformer,) ($deformer,)], $surface}"}},
    {"deformer",
     {"{type: twist, rate_deg: $swing, (form: local)}", "{type: bend, rate_deg: $swing, (from: 0)}",
      "{type: squash, factor: {keys: [{time: 0, value: 1}, {time: 0.3, value: <0.3 2>}]}}",
      "{type: ffd, moves: [{index: [1, all, 2], offset: $path}]}",
      ("{type: effd, lattices: [{type: cylinder, radius: 4, height: 8,"
       " moves: [{index: [0, 1, 0], offset: $path}]}]}"),
      "{type: laplacian, handles: [{vertices: [0]}, {vertices: [7], follow: {object: rig, joint: foot}}]}",
      "{type: skin, skeleton: rig, (method: dual_quaternion)}"}},
    {"swing", {"0", "{keys: [{time: 0, value: 0}, {time: 0.4, value: <-200 200>}]}"}},
};

const std::vector<std::string>& rule_named(std::string_view name) {
    for (const Grammar* rules : {&scene_rules, &solid_rules, &soft_rules, &rod_rules, &liquid_rules,
                                 &waves_rules, &character_rules}) {
        if (const auto rule = rules->find(name); rule != rules->end()) return rule->second;
    }
    return agent_rules.at(std::string(name));
}

/// Takes `rest` up to its end, or past the bracket that closes the part that it starts in.
std::string expand(std::string_view& rest, Random& random) {
    const auto take = [&](std::size_t count) {
        const std::string_view taken = rest.substr(0, count);
        rest.remove_prefix(taken.size());
        return std::string(taken);
    };
    std::string text;
    for (std::string mark = take(1); !mark.empty() && mark != ")"; mark = take(1)) {
        if (mark == "$") {
            const auto& texts = rule_named(take(rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_")));
            std::string_view chosen = texts[random.bits() % texts.size()];
            text += expand(chosen, random);
        } else if (mark == "<") {
            const double low = std::stod(take(rest.find(' '))), high = std::stod(take(rest.find('>') + 1));
            text += std::to_string(random.uniform(low, high));
        } else if (mark == "(") {
            const std::string part = expand(rest, random);
            if (random.uniform() < 0.5) text += part;
        } else {
            text += mark;
        }
    }
    return text;
}

std::string drawn_from(std::string_view start, Random& random) { return expand(start, random); }

}  // namespace

std::string random_scene(Random random) { return drawn_from("$scene", random); }

std::string random_soft_scene(Random random) { return drawn_from("$soft_scene", random); }

std::string random_rod_scene(Random random) { return drawn_from("$rod_scene", random); }

std::string random_liquid_scene(Random random) { return drawn_from("$liquid_scene", random); }

std::string random_waves_scene(Random random) { return drawn_from("$waves_scene", random); }

std::string random_building(Random random) {
    return drawn_from("{$world objects: {crowd: $building}}", random);
}

}  // namespace sim::test
