"""A scene that is stepped from Python."""

import json
import operator
import os
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._arrays import (
    Array,
    Mesh,
    Table,
    as_json,
    by_name,
    checked_mesh,
    checked_name,
    unknown_object,
    with_text,
)

_LARGEST_COUNT = 2**31 - 1


class Notice(UserWarning):
    """Something that was assumed or repaired, which the command prints as a note."""


def _warn_of(notices: list[str]) -> None:
    for notice in notices:
        warnings.warn(notice, Notice, stacklevel=3)


def _count(name: str, value: int, least: int) -> int:
    if not least <= operator.index(value) <= _LARGEST_COUNT:
        raise ValueError(f"{name}: expected a whole number from {least} to {_LARGEST_COUNT}, not {value}")
    return value


class WorldObject:
    """One object of a world. Each method gives the present frame, in arrays that are the caller's to keep."""

    __slots__ = ("_world", "name", "type")

    def __init__(self, world: _core.World, name: str, type: str) -> None:
        self._world, self.name, self.type = world, name, type

    def __repr__(self) -> str:
        return f"<sim {self.type} {self.name!r}>"

    def table(self) -> Table:
        """The columns of the frame's CSV file."""
        return with_text(self._world.table(self.name))

    def mesh(self) -> Mesh:
        """The vertices and the faces of the frame's OBJ file."""
        return self._world.mesh(self.name)

    def strands(self) -> Array:
        """A rod's vertices, in the shape (strands, vertices of each, 3)."""
        return self._world.strands(self.name)

    def stats(self) -> dict[str, float]:
        """The frame's row of statistics, with NaN for an empty cell."""
        return self._world.statistics(self.name)

    def image(self) -> Array:
        """An image morph's frame, as rows of pixels of red, green, blue and alpha."""
        return self._world.image(self.name)

    def people(self) -> Table:
        """A crowd's table of what has become of each person so far."""
        return with_text(self._world.people(self.name))

    def map(self, measure: str) -> Table:
        """One of a crowd's maps of density, over the frames so far."""
        return with_text(self._world.map(self.name, checked_name("measure", measure)))


class World:
    """A scene at frame 0, after its pre-roll. `world[name]` is an object, and iterating gives the names.

    A wrong scene, value or saved state raises ValueError, with the command's message. One thread at a
    time may use a world, and worlds on different threads step at once.

    Args:
        scene: The path of a scene file, or a dict, whose files are found from the working folder.
        meshes: Pairs of vertices and faces, by names that stand where a mesh file's would.
        threads: The most threads of a step, by default all the cores. No result depends on it.
        overrides: Values by the paths of their keys, as `--set` gives them.
    """

    def __init__(
        self,
        scene: str | os.PathLike[str] | Mapping[str, Any],
        meshes: Mapping[str, tuple[ArrayLike, ArrayLike]] | None = None,
        threads: int | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> None:
        file, text = (
            (os.fsencode(scene), None)
            if isinstance(scene, str | os.PathLike)
            else (b"", as_json(scene, "scene"))
        )
        self._world = _core.World(
            file,
            text,
            [f"{key}={as_json(value, key)}" for key, value in by_name("overrides", overrides).items()],
            {name: checked_mesh(name, mesh) for name, mesh in by_name("meshes", meshes).items()},
            0 if threads is None else _count("threads", threads, 1),
        )
        self._objects = {
            name: WorldObject(self._world, name, type) for name, type in self._world.objects().items()
        }
        _warn_of(self._world.take_notices())

    def __getitem__(self, name: str) -> WorldObject:
        if name not in self._objects:
            raise unknown_object(name, self._objects)
        return self._objects[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._objects)

    def step(self, frames: int = 1) -> None:
        """Goes on by this many frames, without the interpreter's lock.

        Ctrl-C stops it between two steps, and the next call goes on from there. Raises Diverged.
        """
        _warn_of(self._world.step(_count("frames", frames, 0)))

    @property
    def frame(self) -> int:
        """The number of the present frame."""
        return self._world.frame()

    @property
    def time(self) -> float:
        """The time of the present frame, in seconds."""
        return self._world.time()

    @property
    def digest(self) -> str:
        """A hash of every frame so far, which is that of the same run by the command."""
        return self._world.digest()

    @property
    def finished(self) -> bool:
        """Whether the command would end here, as when a crowd has left, or by `time.stop_at_rest`."""
        return self._world.is_finished()

    @property
    def resolved(self) -> dict[str, Any]:
        """The scene as it was loaded, with every default and automatic choice filled in."""
        scene: dict[str, Any] = json.loads(self._world.resolved())
        return scene

    @property
    def settable_keys(self) -> list[str]:
        """The paths that `set` takes."""
        return self._world.settable_keys()

    def set(self, key: str, value: object) -> None:
        """Gives a key that takes a track, such as "objects.ball.force", a value or a track from now on."""
        self._world.set(checked_name("key", key), as_json(value, key))

    def save(self) -> bytes:
        """The whole state, with the frame, the digest and what was set."""
        return self._world.save()

    def restore(self, saved: bytes) -> None:
        """Goes on from what `save` gave for the same scene and version. Other bytes change nothing."""
        if not isinstance(saved, bytes | bytearray | memoryview):
            raise ValueError(f"a saved state is bytes, not {type(saved).__name__}")
        self._world.restore(bytes(saved))
