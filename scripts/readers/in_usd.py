"""Runs in a Python that has OpenUSD, for scripts/check-exports: compares a stage with the run that it is of.

in_usd.py STAGE RUN prints the largest difference of a position, and a list of faults, as JSON.
"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom, UsdShade, UsdUtils, UsdValidation

path, run = sys.argv[1], Path(sys.argv[2])
stage = Usd.Stage.Open(path)
faults: list[str] = []


def obj_rows(file: Path, kind: str) -> Any:
    lines = (line.split() for line in file.read_text().splitlines())
    rows = [[float(word.split("/")[0]) for word in line[1:]] for line in lines if line[:1] == [kind]]
    return np.reshape(rows, (-1, 3))


def rows_of(file: Path) -> tuple[list[int], Any]:
    """The ids and the positions. A crowd's are on its floor plan."""
    with file.with_suffix(".csv").open(newline="") as table:
        rows = list(csv.DictReader(table))
    places = np.reshape([[float(row.get(axis, 0)) for axis in "xyz"] for row in rows], (-1, 3))
    on_floor = rows and "group" in rows[0]
    return [int(row["id"]) for row in rows], places[:, [0, 2, 1]] * [1, 1, -1] if on_floor else places


def points_of(prim: Any, frame: int) -> Any:
    if not prim.IsA(UsdGeom.PointInstancer):
        return np.reshape(UsdGeom.PointBased(prim).ComputePointsAtTime(frame, frame), (-1, 3))
    instancer = UsdGeom.PointInstancer(prim)
    shape = points_of(stage.GetPrimAtPath(instancer.GetPrototypesRel().GetTargets()[0]), frame)
    matrices = np.reshape(instancer.ComputeInstanceTransformsAtTime(frame, frame), (-1, 4, 4))
    return (shape @ matrices[:, :3, :3] + matrices[:, 3:, :3]).reshape(-1, 3)


def faults_at(prim: Any, frame: int, file: Path, points: Any) -> Iterator[str]:
    if (UsdGeom.Imageable(prim).ComputeVisibility(frame) == "invisible") != (len(points) == 0):
        yield "visibility"
    if len(points) == 0:
        return
    extent = np.array(UsdGeom.Boundable(prim).GetExtentAttr().Get(frame))
    if not np.allclose(
        extent, UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), frame), atol=1e-4
    ):
        yield "extent"
    if prim.IsA(UsdGeom.Mesh):
        counts, indices = (
            prim.GetAttribute(name).Get(frame) for name in ("faceVertexCounts", "faceVertexIndices")
        )
        is_sound = UsdGeom.Mesh.ValidateTopology(indices, counts, len(points))[0]
        if not is_sound or not np.array_equal(indices, obj_rows(file, "f").ravel() - 1):
            yield "faces"
        uvs = UsdGeom.PrimvarsAPI(prim).GetPrimvar("st")
        if uvs and len(uvs.ComputeFlattened(frame)) != len(indices):
            yield "texture coordinates"
        normals = UsdGeom.PrimvarsAPI(prim).GetPrimvar("normals")
        if normals and len(normals.ComputeFlattened(frame)) != len(indices):
            yield "normals"
        if (
            normals
            and not UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0].ComputeSurfaceSource()[0]
        ):
            yield "material"
    elif prim.IsA(UsdGeom.BasisCurves):
        curves = UsdGeom.BasisCurves(prim)
        strands = [len(line.split()) - 1 for line in file.read_text().splitlines() if line.startswith("l ")]
        if list(curves.GetCurveVertexCountsAttr().Get(frame)) != strands:
            yield "strands"
        if len(curves.GetWidthsAttr().Get(frame)) != curves.ComputeVertexDataSize(frame):
            yield "widths"
    elif list(prim.GetAttribute("ids").Get(frame)) != rows_of(file)[0]:
        yield "ids"


def difference_at(prim: Any, file: Path) -> float:
    frame = int(file.stem.rpartition("_")[2])
    found = points_of(prim, frame)
    expected = rows_of(file)[1] if prim.IsA(UsdGeom.Points) else obj_rows(file, "v")
    faults.extend(f"{file.name}: {fault}" for fault in faults_at(prim, frame, file, found))
    if f"{file.parent.name}.bed" in prims:
        with file.with_suffix(".csv").open(newline="") as table:
            depths = np.array([float(row["depth"]) for row in csv.DictReader(table)])
        # The heights of dry vertices are changed, to hide them.
        is_shown = depths > 1e-3 * depths.max()
        found, expected = found[is_shown], expected[is_shown]
    return float(np.abs(found - expected).max(initial=0)) if found.shape == expected.shape else np.inf


def compliance_faults() -> list[str]:
    checker = UsdUtils.ComplianceChecker(arkit=False)
    checker.CheckCompliance(path)
    validators = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
    messages = [error.GetMessage() for error in validators.Validate(stage)]
    return [*checker.GetErrors(), *checker.GetFailedChecks(), *checker.GetWarnings(), *messages]


prims = {prim.GetDisplayName() or prim.GetName(): prim for prim in stage.GetDefaultPrim().GetChildren()}
differences = [difference_at(prims[file.parent.name], file) for file in run.glob("frames/*/*.obj")]
print(json.dumps({"difference": max(differences), "faults": faults + compliance_faults()}))
