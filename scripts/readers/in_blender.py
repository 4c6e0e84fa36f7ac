"""Runs inside Blender for scripts/check-exports: imports files, and writes down their vertices or joints."""

import json
import sys
from typing import Any

import bpy
import numpy
from io_anim_bvh import import_bvh

# The glTF importer of Blender 3.4 uses an alias that numpy 1.24 has dropped.
numpy.__dict__.setdefault("bool", bool)
# And its BVH importer opens files in a mode that Python 3.11 has dropped.
import_bvh.open = lambda path, _mode: open(path)

request = json.loads(sys.argv[-1])


def start_afresh() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = request["fps"]


def vertices_at(frame: int, name: str = "") -> list[tuple[float, float, float]]:
    """Of the objects whose names start so and that are not scaled away, turned back from z up to y up."""
    bpy.context.scene.frame_set(frame)
    found = []
    for original in bpy.context.scene.objects:
        shown = original.evaluated_get(bpy.context.evaluated_depsgraph_get())
        if original.name.startswith(name) and shown.matrix_world.determinant() != 0:
            points = (shown.matrix_world @ vertex.co for vertex in shown.data.vertices)
            found += [(point.x, point.z, -point.y) for point in points]
    return found


def joints_at(frame: int) -> list[tuple[float, float, float]]:
    bpy.context.scene.frame_set(frame)
    armature = bpy.context.scene.objects[0]
    points = (armature.matrix_world @ bone.head for bone in armature.pose.bones)
    return [(point.x, point.z, -point.y) for point in points]


def import_obj(path: str) -> Any:
    start_afresh()
    bpy.ops.wm.obj_import(filepath=path)
    return next(iter(bpy.context.scene.objects), None)


answer: dict[str, dict[str, list[Any]]] = {"obj": {}, "pc2": {}, "glb": {}, "long": {}, "bvh": {}}
for name, paths in request["obj"].items():
    for path in paths:
        import_obj(path)
        answer["obj"].setdefault(name, []).append(vertices_at(0))

for name, path in request["pc2"].items():
    cache = import_obj(path.removesuffix(".pc2") + "_base.obj").modifiers.new("cache", "MESH_CACHE")
    cache.cache_format = "PC2"
    cache.filepath = path
    answer["pc2"][name] = [vertices_at(frame) for frame in request["frames"]]

start_afresh()
bpy.ops.import_scene.gltf(filepath=request["glb"])
for name in request["names"]:
    answer["glb"][name] = [vertices_at(frame, name) for frame in request["frames"]]

start_afresh()
bpy.ops.import_scene.gltf(filepath=request["long"])
answer["long"]["sheet"] = [vertices_at(frame, "sheet") for frame in request["long_frames"]]

start_afresh()
bpy.ops.import_anim.bvh(filepath=request["bvh"])
answer["bvh"]["rig"] = [joints_at(frame + 1) for frame in request["frames"]]

with open(request["answer"], "w") as file:
    json.dump(answer, file)
