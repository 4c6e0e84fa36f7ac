"""Meshes and characters from glTF, against the formulas of its specification."""

import base64
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import sim
from gltf_formulas import TYPES, WIDTHS, Gltf, matrix_of

FPS, FRAMES, JOINTS = 10, 12, 6

pytestmark = pytest.mark.filterwarnings("ignore::sim.Notice")


class RandomCharacter:
    """Has what glTF allows and exporters seldom write. If `rigid`, no scale is uneven or moves."""

    def __init__(self, seed: int, rigid: bool = False) -> None:
        self.random, self.rigid, self.data = np.random.default_rng(seed), rigid, b""
        self.json: dict[str, Any] = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        # Node 0 is above the joints, and mirrors them for odd seeds. Node 3 is no joint.
        nodes = [self.node() for _ in range(JOINTS + 2)]
        nodes[0] = {"matrix": list((matrix_of(nodes[0]) * [1, (-1) ** seed, 1, 1]).T.flat)}
        for child in range(1, len(nodes)):
            nodes[self.random.integers(child)].setdefault("children", []).append(child)
        joints = [int(node) for node in self.random.permutation(len(nodes)) if node not in (0, 3)]
        binds = [matrix_of(self.node()).T.flat for _ in joints]
        skins = [
            {"joints": joints, "inverseBindMatrices": self.accessor(binds, "MAT4")},
            {"joints": joints[::-1]},
        ]
        nodes[3]["mesh"] = 2
        nodes += [self.node() | {"mesh": mesh, "skin": mesh} for mesh in (0, 1)]
        meshes = [
            {"primitives": [self.primitive(mode) for mode in (4, 5, 6)], "weights": [0.5]} for _ in range(3)
        ]
        clips = [self.clip(name, joints if rigid else range(1, JOINTS + 2)) for name in ("idle", "walk")]
        scenes = [{"nodes": [0, len(nodes) - 2, len(nodes) - 1]}]
        self.json |= {"nodes": nodes, "skins": skins, "meshes": meshes, "animations": clips, "scenes": scenes}

    def values(self, path: str, count: int) -> Any:
        if path == "scale":
            return self.random.uniform(0.7, 1.4, (count, 1 if self.rigid else 3)) * np.ones(3)
        values = self.random.normal(size=(count, 4 if path == "rotation" else 3))
        return values / np.linalg.norm(values, axis=1, keepdims=True)

    def node(self) -> dict[str, Any]:
        return {path: list(self.values(path, 1)[0]) for path in ("translation", "rotation", "scale")}

    def view(self, rows: Any, kind: int, padding: int = 0) -> dict[str, int]:
        packed = [np.array(row, TYPES[kind]).tobytes() + bytes(padding) for row in rows]
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": 4 + sum(map(len, packed))}
        self.json["bufferViews"].append(view | ({"byteStride": len(packed[0])} if padding else {}))
        self.data += bytes(4) + b"".join(packed) + bytes(-view["byteLength"] % 4)
        return {"bufferView": len(self.json["bufferViews"]) - 1, "byteOffset": 4}

    def accessor(self, rows: Any, shape: str, kind: int = 5126, padding: int = 0, **more: Any) -> int:
        rows = np.reshape([list(np.ravel(row)) for row in rows], (-1, WIDTHS[shape]))
        facts = {"componentType": kind, "type": shape, "count": len(rows)}
        self.json["accessors"].append(self.view(rows, kind, padding) | facts | more)
        return len(self.json["accessors"]) - 1

    def primitive(self, mode: int, count: int = 9) -> dict[str, Any]:
        attributes = {"POSITION": self.accessor(self.random.normal(size=(count, 3)), "VEC3", padding=8)}
        for n in range(2):
            joints, weights = (
                self.random.integers(JOINTS, size=(count, 4)),
                self.random.integers(1, 64, (count, 4)),
            )
            attributes[f"JOINTS_{n}"] = self.accessor(joints, "VEC4", (5121, 5123)[n])
            attributes[f"WEIGHTS_{n}"] = self.accessor(weights, "VEC4", 5121, normalized=True)
        indices = self.view([[2], [7]], 5123) | {"componentType": 5123}
        sparse = {"count": 2, "indices": indices, "values": self.view(self.values("translation", 2), 5126)}
        self.json["accessors"].append(
            {"componentType": 5126, "type": "VEC3", "count": count, "sparse": sparse}
        )
        primitive = {
            "attributes": attributes,
            "mode": mode,
            "targets": [{"POSITION": len(self.json["accessors"]) - 1}],
        }
        if self.random.random() < 0.5:
            primitive["indices"] = self.accessor(self.random.permutation(count)[:6], "SCALAR", 5121)
        return primitive

    def clip(self, name: str, nodes: Any) -> dict[str, Any]:
        clip: dict[str, Any] = {"name": name, "channels": [], "samplers": []}
        for node in nodes:
            for path in ("translation", "rotation", "scale")[: 2 if self.rigid else 3]:
                how = self.random.choice(["STEP", "LINEAR", "CUBICSPLINE"])
                times = np.sort(self.random.choice(20, 4, replace=False)) / 20
                values = self.values(path, 12 if how == "CUBICSPLINE" else 4)
                output = self.accessor(values, "VEC4" if path == "rotation" else "VEC3")
                clip["channels"].append(
                    {"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}}
                )
                clip["samplers"].append(
                    {"input": self.accessor(times, "SCALAR"), "output": output, "interpolation": how}
                )
        return clip

    def save(self, path: Path, beside: bool = False) -> Path:
        buffer: dict[str, Any] = {"byteLength": len(self.data)}
        if beside:
            (path.parent / "a b+c.bin").write_bytes(self.data)
            buffer["uri"] = "a%20b+c.bin"
        elif path.suffix == ".gltf":
            buffer["uri"] = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        content = json.dumps(self.json | {"buffers": [buffer]}).encode()
        if path.suffix != ".gltf":
            content += b" " * (-len(content) % 4)
            chunks = struct.pack("<I", len(content)) + b"JSON" + content
            chunks += struct.pack("<I", len(self.data)) + b"BIN\0" + self.data
            content = b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks
        path.write_bytes(content)
        return path


def scene_of(path: Path, method: str = "linear", **rig: Any) -> dict[str, Any]:
    shape = {"type": "mesh", "file": str(path), "scale": rig.get("scale", 1)}
    skin = {"type": "skin", "skeleton": "rig", "method": method}
    body = {"type": "animated_mesh", "shape": shape, "deformers": [skin], "collides": False}
    objects = {"rig": {"type": "skeleton", "file": str(path), **rig}, "body": body}
    return {"time": {"fps": FPS, "frames": FRAMES}, "objects": objects}


def triangles_of(world: sim.World, name: str = "body") -> Any:
    vertices, faces = world[name].mesh()
    return vertices[faces]


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return RandomCharacter(0).save(tmp_path / "a.gltf", beside=True)


@pytest.fixture(autouse=True)
def needs_tinygltf(path: Path) -> None:
    try:
        sim.World(scene_of(path))
    except ValueError as error:
        if "built without tinygltf" in str(error):
            pytest.skip(str(error))


@pytest.mark.parametrize("seed", range(12))
def test_a_character_moves_as_the_specification_says(seed: int, tmp_path: Path) -> None:
    path = RandomCharacter(seed).save(
        tmp_path / ("a.gltf", "a.gltf", "a.GLB")[seed % 3], beside=seed % 3 == 1
    )
    gltf, shift = Gltf(path), np.array([1, 2, 3])
    scene = scene_of(
        path, clip=(0, "walk")[seed // 6], scale=0.5, position=shift.tolist(), clip_start=0.03 * (seed % 2)
    )
    scene["objects"]["statue"] = {"type": "animated_mesh", "shape": {"type": "mesh", "file": str(path)}}
    world = sim.World(scene)
    assert triangles_of(world, "statue") == pytest.approx(gltf.triangles(), abs=1e-9)
    for frame in range(FRAMES):
        moment = seed // 6, frame / FPS + 0.03 * (seed % 2)
        assert triangles_of(world) == pytest.approx(gltf.triangles(*moment) / 2 + shift, abs=1e-9)
        joints = np.array([gltf.matrices(*moment)[node][:3, 3] for node in gltf.json["skins"][0]["joints"]])
        table = world["rig"].table()
        assert np.c_[table["x"], table["y"], table["z"]] == pytest.approx(joints / 2 + shift, abs=1e-9)
        world.step()


@pytest.mark.parametrize("seed", range(4))
def test_a_joint_turns_as_its_node_has_turned_since_rest(seed: int, tmp_path: Path) -> None:
    path = RandomCharacter(seed, rigid=True).save(tmp_path / "a.glb")
    gltf, world = Gltf(path), sim.World(scene_of(path))
    world.step(5)
    table = world["rig"].table()
    for row, node in enumerate(gltf.json["skins"][0]["joints"]):
        turn = matrix_of({"rotation": [table[column][row] for column in ("qx", "qy", "qz", "qw")]})
        since_rest = gltf.matrices(0, 0.5)[node] @ np.linalg.inv(gltf.matrices(None, 0)[node])
        assert turn[:3, :3] == pytest.approx(since_rest[:3, :3], abs=1e-9)


def test_dual_quaternions_agree_at_rest_and_where_one_joint_carries(path: Path) -> None:
    gltf = Gltf(path)
    at_rest = sim.World(scene_of(path, "dual_quaternion", clip=False))
    assert triangles_of(at_rest) == pytest.approx(gltf.triangles(), abs=1e-9)
    world = sim.World(scene_of(path, "dual_quaternion"))
    world.step(5)
    found, linear = triangles_of(world), gltf.triangles(0, 0.5)
    assert found[:10] == pytest.approx(linear[:10], abs=1e-9)  # of node 3, which has no skin
    assert np.abs(found - linear).max() > 0.01


def test_a_subdivided_mesh_keeps_its_weights(path: Path) -> None:
    scene = scene_of(path)
    coarse = sim.World(scene)["body"].mesh()[0]
    scene["objects"]["body"]["subdivisions"] = 1
    world = sim.World(scene)
    assert world["body"].mesh()[0][: len(coarse)] == pytest.approx(coarse)
    # The first triangle is rigid, so the middles of its edges stay there.
    corners = Gltf(path).triangles(0, 0)[0]
    assert triangles_of(world)[3] == pytest.approx((corners + np.roll(corners, -1, 0)) / 2)


def test_a_looped_clip_comes_round_with_its_scales(path: Path) -> None:
    world = sim.World(scene_of(path, loop={"to": 0.5, "travel": False}))
    world.step(7)
    assert triangles_of(world) == pytest.approx(Gltf(path).triangles(0, 0.2), abs=1e-9)


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("objects.rig.clip=wakl", 'a.gltf has no clip "wakl".*walk'),
        ("objects.rig.clip=2", "the last clip of a.gltf is 1"),
        ("objects.rig.scale=2", "need the shape to have the skeleton's `scale`"),
        ("objects.body.deformers.0.max_influences=2", "are used as they are"),
    ],
)
def test_a_key_that_cannot_do_what_it_says_is_refused(path: Path, assignment: str, cause: str) -> None:
    key, value = assignment.split("=")
    with pytest.raises(ValueError, match=cause):
        sim.World(scene_of(path), overrides={key: int(value) if value.isdigit() else value})


def test_a_buffer_beside_the_file_is_an_asset_of_the_run(path: Path, command: Any) -> None:
    (path.parent / "scene.json").write_text(json.dumps(scene_of(Path(path.name))))
    assert "`clip` chooses among" in command("scene.json", "--frames", 2, "--out", "out").stderr
    manifest = json.loads((path.parent / "out" / "manifest.json").read_text())
    assert set(manifest["assets"]) == {"a.gltf", "a b+c.bin"}

    buffer = path.with_name("a b+c.bin")
    buffer.with_name("copy.glb").write_bytes(buffer.read_bytes())
    assert "the scene read as a b+c.bin" in command("export", "out", "--out", "copy.glb").stderr
    buffer.write_bytes(b"1234" + buffer.read_bytes()[4:])
    assert "a b+c.bin has changed" in command("scene.json", "--out", "out", "--resume").stderr
    buffer.unlink()
    assert "a.gltf: needs a buffer, but there is no file" in command("check", "scene.json").stderr


def test_exported_bodies_play_back_as_they_fell(falling: Any, command: Any, tmp_path: Path) -> None:
    falling["objects"]["ball"] |= {"angular_velocity": [3, 2, 1], "velocity": [1, 0, 0]}
    (tmp_path / "scene.json").write_text(json.dumps(falling | {"time": {"fps": FPS, "frames": FRAMES}}))
    command("scene.json", "--out", "out")
    command("export", "out", "--out", "ball.glb", "--object", "ball")
    world = sim.World(scene_of(tmp_path / "ball.glb"))
    world.step(FRAMES)
    assert world["body"].mesh()[0] == pytest.approx(sim.open(tmp_path / "out")["ball"].mesh()[0], abs=1e-6)
