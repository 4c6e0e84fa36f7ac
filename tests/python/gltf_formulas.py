"""Where the glTF 2.0 specification puts a file's vertices and nodes, worked out with plain 4×4 matrices."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def matrix_of(node: dict[str, Any]) -> Any:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    turn = np.array(node.get("rotation", [0, 0, 0, 1]))
    x, y, z, w = turn / np.linalg.norm(turn)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def interpolated(times: Any, values: Any, how: str, time: float) -> Any:
    keys = values[1::3] if how == "CUBICSPLINE" else values
    k = int(np.sum(times <= np.float32(time))) - 1
    if k < 0 or k == len(times) - 1 or how == "STEP":
        return keys[max(k, 0)]
    span = times[k + 1] - times[k]
    t, a, b = max(time - times[k], 0) / span, keys[k], keys[k + 1]
    if how == "CUBICSPLINE":
        slopes = (t**3 - 2 * t**2 + t) * values[3 * k + 2] + (t**3 - t**2) * values[3 * k + 3]
        return (2 * t**3 - 3 * t**2 + 1) * a + (3 * t**2 - 2 * t**3) * b + span * slopes
    if len(a) == 4:
        a, b = a / np.linalg.norm(a), b / np.linalg.norm(b) * np.copysign(1, a @ b)
        if (angle := np.arccos(min(a @ b, 1))) > 1e-6:
            return (np.sin(angle * (1 - t)) * a + np.sin(angle * t) * b) / np.sin(angle)
    return a + (b - a) * t


class Gltf:
    def __init__(self, path: Path) -> None:
        text, chunk = path.read_bytes(), b""
        if text.startswith(b"glTF"):
            end = 20 + struct.unpack_from("<I", text, 12)[0]
            text, chunk = text[20:end], text[end + 8 :]
        self.json = json.loads(text)
        self.buffers = []
        for uri in (buffer.get("uri") for buffer in self.json["buffers"]):
            if uri and uri.startswith("data:"):
                self.buffers.append(base64.b64decode(uri.partition(",")[2]))
            else:
                self.buffers.append((path.parent / unquote(uri)).read_bytes() if uri else chunk)

    def elements(self, place: dict[str, Any], kind: int, count: int, width: int) -> Any:
        view, number = self.json["bufferViews"][place["bufferView"]], np.dtype(TYPES[kind])
        start = view.get("byteOffset", 0) + place.get("byteOffset", 0)
        strides = (view.get("byteStride") or width * number.itemsize, number.itemsize)
        return np.ndarray((count, width), number, self.buffers[view["buffer"]], start, strides)

    def accessor(self, index: int) -> Any:
        own = self.json["accessors"][index]
        kind, width = own["componentType"], WIDTHS[own["type"]]
        values = np.zeros((own["count"], width))
        if "bufferView" in own:
            values[:] = self.elements(own, kind, own["count"], width)
        if sparse := own.get("sparse"):
            rows = self.elements(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
            values[rows[:, 0]] = self.elements(sparse["values"], kind, sparse["count"], width)
        return np.maximum(values / np.iinfo(TYPES[kind]).max, -1) if own.get("normalized") else values

    def matrices(self, clip: int | None, time: float) -> dict[int, Any]:
        """Of the nodes of the scene."""
        nodes = [dict(node) for node in self.json["nodes"]]
        animation = {"channels": []} if clip is None else self.json["animations"][clip]
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            if target["path"] in ("translation", "rotation", "scale"):
                keys = self.accessor(sampler["input"])[:, 0], self.accessor(sampler["output"])
                value = interpolated(*keys, sampler.get("interpolation", "LINEAR"), time)
                nodes[target["node"]][target["path"]] = value
        placed = {}
        pending = [(root, np.eye(4)) for root in self.json["scenes"][self.json.get("scene", 0)]["nodes"]]
        for index, above in pending:
            placed[index] = above @ matrix_of(nodes[index])
            pending += [(child, placed[index]) for child in nodes[index].get("children", [])]
        return placed

    def corners(self, primitive: dict[str, Any], count: int) -> Any:
        order = self.accessor(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(count)
        steps = range(len(order) - 2)
        strip = [(i, i + 1 + i % 2, i + 2 - i % 2) for i in steps]
        rows = {4: np.arange(len(order)), 5: strip, 6: [(0, i + 1, i + 2) for i in steps]}
        return order[np.reshape(rows[primitive.get("mode", 4)], (-1, 3))].astype(int)

    def skinning(self, skin: dict[str, Any], attributes: dict[str, int], placed: dict[int, Any]) -> Any:
        """A matrix for each vertex."""
        joints = np.array([placed[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            joints = joints @ self.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        sets = range(sum(name.startswith("JOINTS_") for name in attributes))
        which = np.hstack([self.accessor(attributes[f"JOINTS_{n}"]) for n in sets]).astype(int)
        weights = np.hstack([self.accessor(attributes[f"WEIGHTS_{n}"]) for n in sets])
        return np.einsum("vk,vkij->vij", weights / weights.sum(axis=1, keepdims=True), joints[which])

    def triangles(self, clip: int | None = None, time: float = 0) -> Any:
        """The three corners of each, wound as at rest, but for those that have two corners alike."""
        placed, at_rest, found = self.matrices(clip, time), self.matrices(None, 0), []
        for index in sorted(placed):
            node = self.json["nodes"][index]
            mesh = self.json["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
            for primitive in (own for own in mesh["primitives"] if own.get("mode", 4) >= 4):
                attributes = primitive["attributes"]
                points = self.accessor(attributes["POSITION"])
                for n, weight in enumerate(node.get("weights", mesh.get("weights", []))):
                    points += weight * self.accessor(primitive["targets"][n]["POSITION"])
                corners = self.corners(primitive, len(points))
                corners = corners[(points[corners] != points[np.roll(corners, 1, 1)]).any(2).all(1)]
                matrix, rest = placed[index], at_rest[index]
                if "skin" in node:
                    skin = self.json["skins"][node["skin"]]
                    matrix = self.skinning(skin, attributes, placed)
                    rest = at_rest[skin["joints"][0]]
                moved = (matrix @ np.c_[points, np.ones(len(points))][:, :, None])[:, :3, 0]
                found.append(moved[corners[:, [0, 2, 1]] if np.linalg.det(rest) < 0 else corners])
        return np.concatenate(found)
