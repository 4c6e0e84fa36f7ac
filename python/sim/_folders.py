"""The folders that `sim` and `sim sweep` write."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from . import _core
from ._arrays import Array, Mesh, Table, checked_name, unknown_object, with_text

# These are text even where they look like numbers.
_TEXT_COLUMNS = ("digest", "status", "group", "exit", "level", "label")
_WHOLE_COLUMNS = ("frame", "id", "run", "runs")


def _column(name: str, cells: list[str]) -> Array:
    """Numbers, with NaN for an empty cell, unless some cell is not one."""
    if name in _WHOLE_COLUMNS:
        return np.array(cells, dtype=np.int64)
    if name not in _TEXT_COLUMNS:
        try:
            return np.array([float(cell or "nan") for cell in cells])
        except ValueError:
            pass
    return np.array(cells, dtype=str)


def _read_cells(file: Path) -> Table:
    names, rows = _core.read_cells(os.fsencode(file))
    return {name: _column(name, [row[index] for row in rows]) for index, name in enumerate(names)}


class RunObject:
    """One object of a run. A `frame` that is left out is the last that was written."""

    def __init__(self, run: "Run", name: str, type: str, is_still: bool) -> None:
        self._run, self._folder, self._is_still = run, run._folder, is_still
        self._written: dict[str, set[int]] = {}
        self.name, self.type = name, type

    def __repr__(self) -> str:
        return f"<sim {self.type} {self.name!r} in {self._run.path}>"

    @property
    def frames(self) -> list[int]:
        """The frames that have a table or a mesh. Frame 0 of a collider that never moves serves for all."""
        return sorted({*self._folder.table_frames(self.name), *self._folder.mesh_frames(self.name)})

    def table(self, frame: int | None = None) -> Table:
        """The columns of a frame's CSV or npy file."""
        stored = self._stored(frame, self._folder.table_frames, "table")
        shown = stored if frame is None else int(frame)
        return with_text(self._folder.table(self.name, stored, shown, shown / self._run.fps))

    def mesh(self, frame: int | None = None) -> Mesh:
        """The vertices and the faces of a frame's OBJ file."""
        return self._folder.mesh(self.name, self._stored(frame, self._folder.mesh_frames, "mesh"))

    def strands(self, frame: int | None = None) -> Array:
        """A rod's vertices in a frame's OBJ file, in the shape (strands, vertices of each, 3)."""
        return self._folder.strands(self.name, self._stored(frame, self._folder.mesh_frames, "mesh"))

    def stats(self) -> Table:
        """The statistics, with a row for every frame and NaN for an empty cell."""
        table = with_text(self._folder.statistics(self.name))
        return table | {"frame": table["frame"].astype(np.int64)}

    def people(self) -> Table:
        """A crowd's table of what became of each person."""
        self._require_crowd()
        return _read_cells(self._run.path / "people" / f"{self.name}.csv")

    def map(self, measure: str) -> Table:
        """One of a crowd's maps of density."""
        self._require_crowd()
        return with_text(self._folder.map(self.name, checked_name("measure", measure)))

    def _require_crowd(self) -> None:
        if self.type != "crowd":
            raise ValueError(
                f'"{self.name}" is of the type {self.type}, and only a crowd has people and maps'
            )

    def _stored(self, frame: int | None, list_frames: Callable[[str], list[int]], kind: str) -> int:
        """Lists the folder again only for a new frame, so that reading all takes no quadratic time."""
        wanted = 0 if self._is_still and frame is not None and frame >= 0 else frame
        if wanted not in self._written.get(kind, ()):
            self._written[kind] = set(list_frames(self.name))
        written = self._written[kind]
        if not written:
            raise ValueError(f'{self._run.path}: no {kind} of "{self.name}" was written')
        if wanted is None:
            return max(written)
        if wanted not in written:
            raise ValueError(
                f'{self._run.path}: the {kind} of "{self.name}" at frame {frame} was not written; '
                f"there are {len(written)}, from frame {min(written)} to {max(written)}"
            )
        return int(wanted)


class Run:
    """A run folder. `run[name]` is one of its objects, and iterating gives the names.

    Attributes:
        status: "complete", "running", "interrupted", "diverged" or "failed".
        frames: The number of the last frame.
        fps: Frame n is at n / fps seconds.
        digest: The hash of all its frames.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._folder = _core.RunFolder(os.fsencode(path))
        manifest = self._folder.manifest()
        self.status: str = manifest["status"]
        self.frames: int = manifest["frames"]
        self.fps: float = manifest["fps"]
        self.digest: str = manifest["digest"]
        self._objects = {name: RunObject(self, name, *kind) for name, kind in manifest["objects"].items()}

    def __getitem__(self, name: str) -> RunObject:
        if name not in self._objects:
            raise unknown_object(name, self._objects)
        return self._objects[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._objects)


class Sweep:
    """A sweep folder. `sweep[number]` is one of its runs, and iterating gives those that have a folder."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._runs = _core.sweep_runs(os.fsencode(path))

    def __getitem__(self, number: int) -> Run:
        if number not in self._runs:
            raise KeyError(f"{self.path} has no folder for a run {number!r}")
        return Run(os.fsdecode(self._runs[number]))

    def __iter__(self) -> Iterator[Run]:
        return (self[number] for number in self._runs)

    def __len__(self) -> int:
        return len(self._runs)

    def results(self) -> Table:
        """The columns of results.csv, with a row for each run."""
        return _read_cells(self.path / "results.csv")

    def summary(self) -> Table:
        """The columns of summary.csv, which a sweep over seeds has."""
        return _read_cells(self.path / "summary.csv")


def open(path: str | os.PathLike[str]) -> Run | Sweep:
    """Opens a run folder or a sweep folder. A missing or damaged file raises ValueError."""
    return Sweep(path) if _core.is_sweep(os.fsencode(path)) else Run(path)
