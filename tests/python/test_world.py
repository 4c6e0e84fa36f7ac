"""Worlds, held to the command and to closed forms."""

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import sim

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = sorted((ROOT / "scenes").glob("*.json"))
NO_PREROLL = {"time.preroll_frames": 0}
pytestmark = pytest.mark.filterwarnings("ignore::sim.Notice")


def assert_same_columns(one, other):
    assert list(one) == list(other)
    for name in one:
        np.testing.assert_array_equal(one[name], other[name], name)


def keyed_tracks(value, path=""):
    if isinstance(value, dict) and "keys" in value:
        yield path[1:], value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from keyed_tracks(inner, f"{path}.{key}")


@pytest.mark.parametrize("scene", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_gives_what_the_command_writes(scene, command, tmp_path):
    done = command(
        scene,
        "--frames",
        3,
        "--every",
        "last",
        "--formats",
        "obj,csv",
        "--set",
        "time.preroll_frames=0",
        "--out",
        "out",
    )
    assert done.returncode == 0
    run, world = sim.open(tmp_path / "out"), sim.World(scene, overrides=NO_PREROLL)
    world.step(1)
    saved = world.save()
    world.step(1)
    world.restore(saved)
    # Setting a track to itself changes nothing, and shows that it can be set.
    for key, track in keyed_tracks(world.resolved):
        world.set(key, track)
    world.step(2)
    assert (world.digest, world.frame, list(world)) == (run.digest, 3, list(run))
    for name in world:
        live, stored = world[name], run[name]
        if live.type != "image_morph":
            assert_same_columns(live.table(), stored.table(3))
        if live.mesh()[0].size:
            assert_same_columns(dict(enumerate(live.mesh())), dict(enumerate(stored.mesh(3))))
        if len(live.stats()) > 2:
            assert_same_columns(
                live.stats(), {column: values[-1] for column, values in stored.stats().items()}
            )


STAIR = {"keys": [{"time": 0, "value": 0}, {"time": 0.02, "value": 0}, {"time": 0.1, "value": 1}]}


def rising_to(value):
    return {"keys": [key | {"value": (np.array(value) * key["value"]).tolist()} for key in STAIR["keys"]]}


SHEET = {"type": "cloth", "shape": {"type": "grid", "size": [1, 1], "resolution": [3, 3]}}
BOX = {"type": "box", "size": [1, 1, 1]}


@pytest.mark.parametrize(
    ("thing", "key", "value"),
    [
        ({"type": "collider", "shape": BOX}, "position", [0, 1, 0]),
        ({"type": "rigid", "shape": BOX}, "torque", [0, 9, 0]),
        (SHEET | {"pins": [{"vertices": [0]}]}, "pins.0.offset", [0, 0.1, 0]),
        (SHEET | {"wind": {"gusts": 0.5}}, "wind.velocity", [0, 4, 0]),
        ({"type": "particles", "rate": 0}, "rate", 900),
        (
            {
                "type": "particles",
                "drag": 1,
                "wind": [{"type": "uniform", "velocity": [0, 0, 0], "gusts": 1}],
            },
            "wind.0.velocity",
            [9, 0, 0],
        ),
        ({"type": "particles", "attractors": [{"position": [0, 0, 0]}]}, "attractors.0.position", [1, 0, 0]),
        (
            {
                "type": "boids",
                "spawn": {"type": "circle", "count": 3, "radius": 2},
                "behaviors": [{"type": "seek", "target": [0, 0, 0]}],
            },
            "behaviors.0.target",
            [9, 9, 9],
        ),
        (
            {
                "type": "skeleton",
                "scale": 0.5,
                "joints": [{"name": "a", "position": [0, 0, 0], "tip": [0, 1, 0]}],
            },
            "joints.0.position",
            [1, 0, 0],
        ),
        (
            {"type": "animated_mesh", "shape": BOX, "deformers": [{"type": "twist", "rate_deg": 0}]},
            "deformers.0.rate_deg",
            40,
        ),
        (
            {"type": "mesh_morph", "from": BOX, "to": {"type": "box", "size": [1, 2, 1]}, "blend": 0},
            "blend",
            1,
        ),
    ],
)
def test_a_track_that_is_set_acts_as_it_would_in_the_scene(thing, key, value):
    scene, key, track = {"objects": {"it": thing}}, f"objects.it.{key}", rising_to(value)
    plain, steered, written = sim.World(scene), sim.World(scene), sim.World(scene, overrides={key: track})
    assert key in steered.settable_keys
    steered.step()
    steered.set(key, track)
    for world in (plain, steered, written):
        world.step(8 - world.frame)
    assert steered.digest == written.digest != plain.digest


@pytest.mark.parametrize("steps", [1, 4])
def test_a_place_that_is_set_each_frame_moves_evenly(falling, steps):
    falling["time"] = {"steps_per_frame": steps}
    falling["objects"]["ball"] = {
        "type": "rigid",
        "shape": {"type": "box", "size": [1, 1, 1]},
        "position": [0, 0.5, 0],
    }
    world = sim.World(falling)
    for frame in range(1, 31):
        world.set("objects.ground.position", np.array([0.3 * frame / 60, 0, 0], np.longdouble))
        world.restore(world.save())
        world.step()
    assert world["ground"].stats()["x"] == pytest.approx(0.15)
    assert world["ball"].table()["vx"] == pytest.approx(0.3, rel=1e-3)


def test_arrays_go_in_and_come_out(falling):
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], np.float32)
    faces = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], np.uint8)
    body = {
        "type": "rigid",
        "density": np.int64(6),
        "velocity": np.array([2.0, 0, 0]),
        "shape": {"type": "mesh", "file": "mine"},
    }
    world = sim.World({"objects": {"b": body}}, meshes={"mine": (np.asfortranarray(corners), faces)})
    assert world["b"].stats()["momentum_x"] == pytest.approx(2)
    vertices, triangles = world["b"].mesh()
    assert (vertices == corners).all() and (triangles == faces).all()
    kept = world["b"].table()["x"]
    kept += 1
    world.step(30)
    del world
    assert kept[0] == 1


@pytest.mark.parametrize(
    "mesh",
    [
        None,
        ([], []),
        (np.zeros((3, 2)), [[0, 1, 2]]),
        (np.eye(3), [[0, 1, 3]]),
        (np.eye(3), [[0, 1, -1]]),
        (np.eye(3), [[0, 1, 2**32]]),
        (np.eye(3), [[0, 1, 2.5]]),
        (np.eye(3) * np.nan, [[0, 1, 2]]),
        (np.eye(3), np.zeros((0, 3), int)),
        ([["a"] * 3] * 3, [[0, 1, 2]]),
    ],
)
def test_a_wrong_mesh_is_named(mesh, falling):
    with pytest.raises(ValueError, match='meshes: "mine"'):
        sim.World(falling, meshes={"mine": mesh})


def test_a_wrong_scene_has_the_commands_message(command, tmp_path, falling):
    falling["objects"]["ball"]["mas"] = 1
    (tmp_path / "scene.json").write_text(json.dumps(falling, indent=1))
    with pytest.raises(ValueError) as raised:
        sim.World(tmp_path / "scene.json")
    assert str(raised.value) in command("check", tmp_path / "scene.json").stderr
    with pytest.raises(ValueError, match='^objects.ball.mas: unknown key; did you mean "mass"'):
        sim.World(falling)


def test_wrong_values_raise_and_change_nothing(falling):
    world, untouched = sim.World(falling), sim.World(falling)
    endless = []
    endless.append(endless)
    for value in (
        None,
        "up",
        1,
        [0, 1],
        [0, np.nan, 0],
        [0, np.inf, 0],
        [0, 1e300, 0],
        [0, 1j, 0],
        {"keys": []},
        {(): 1},
        endless,
        object(),
        "\ud800",
    ):
        with pytest.raises(ValueError, match="objects.ball.force"):
            world.set("objects.ball.force", value)
    saved = world.save()
    for state in (
        b"",
        None,
        saved[:-1],
        saved + b"0",
        saved[:-8] + b"12345678",
        sim.World(falling | {"seed": 1}).save(),
    ):
        with pytest.raises(ValueError, match="saved state"):
            world.restore(state)
    for action in (
        lambda: world.set("objects.ball.mass", 1),
        lambda: world.step(-1),
        lambda: world.step(2**40),
        world["ball"].image,
        world["ball"].people,
        lambda: sim.World(falling, threads=0),
        lambda: sim.World(3),
        lambda: sim.World(falling, overrides=["seed=1"]),
        lambda: sim.World(falling, meshes=[1]),
        lambda: world.set(3, 1),
        lambda: world["ball"].map(None),
        lambda: sim.World("missing.json"),
    ):
        with pytest.raises(ValueError):
            action()
    with pytest.raises(KeyError, match="ball, ground"):
        world["bal"]
    world.step(5)
    untouched.step(5)
    assert world.digest == untouched.digest


def test_a_divergence_is_raised_until_a_restore():
    world = sim.World({"objects": {"sheet": SHEET | {"pins": [{"vertices": [0]}]}}})
    saved = world.save()
    world.set("objects.sheet.pins.0.offset", [1e20, 0, 0])
    for action in (lambda: world.step(3), world["sheet"].mesh, world.save):
        with pytest.raises(sim.Diverged, match='"sheet" diverged'):
            action()
    world.restore(saved)
    world.step()


def test_a_notice_is_a_warning(falling):
    falling["objects"]["ball"]["position"] = [0, 0, 0]
    with pytest.warns(sim.Notice, match="starts deep"):
        sim.World(falling)


def test_worlds_on_threads_do_not_disturb_each_other(scenes):
    def digest(job):
        world = sim.World(
            scenes / ("cloth.json", "dominoes.json", "evacuation.json")[job % 3], threads=1 + job % 2
        )
        world.step(10)
        return world.digest

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(digest, range(6))) == [digest(job) for job in range(3)] * 2


def test_a_step_lets_other_threads_run_and_answers_ctrl_c(falling):
    world, refusals = sim.World(falling), []

    def meddle():
        try:
            while True:
                world["ball"].table()
        except RuntimeError as error:
            refusals.append(str(error))
        os.kill(os.getpid(), signal.SIGINT)

    meddler = threading.Thread(target=meddle)
    with pytest.raises(KeyboardInterrupt):
        meddler.start()
        world.step(2_000_000_000)
    meddler.join()
    assert refusals == ["the world is in use by another thread"]
    frame = world.frame
    world.step()
    assert world.frame == frame + 1


def printed_by(example):
    done = subprocess.run(
        [sys.executable, ROOT / "examples/python" / example], capture_output=True, text=True, check=True
    )
    return [float(line.split()[1]) for line in done.stdout.splitlines()]


def test_the_controller_holds_and_weighs_its_load():
    assert printed_by("hold_load.py") == pytest.approx([2, 3], rel=1e-3)


def test_the_cart_brings_its_pole_upright_to_the_goal():
    assert printed_by("cart_pole.py") == pytest.approx([1, 0], abs=0.01)


def test_the_fitted_bending_is_what_the_cantilever_test_gives():
    fitted, standard = printed_by("fit_bending.py")
    assert fitted == pytest.approx(standard, rel=0.02)


def test_a_dict_extends_a_file_and_says_when_it_is_at_rest(tmp_path):
    ball = {"type": "rigid", "shape": {"type": "sphere", "radius": 0.1}, "position": [0, 1, 0]}
    floor = {"type": "collider", "shape": "plane"}
    (tmp_path / "base.json").write_text(json.dumps({"objects": {"ball": ball, "floor": floor, "gone": ball}}))
    changes = {"time": {"stop_at_rest": True}, "objects": {"gone": None}}
    world = sim.World({"extends": str(tmp_path / "base.json"), **changes})
    while not world.finished and world.time < 9:
        world.step()
    assert list(world) == ["ball", "floor"]
    assert 0.9 < world.time < 2
    assert world["ball"].table()["y"] == pytest.approx([0.1], abs=1e-3)
