"""Strands from a world and from a run folder."""

import json

import numpy as np
import pytest
import sim


def test_a_world_and_its_folder_have_the_same_strands(falling, command, tmp_path):
    rod = {"type": "rod", "points": [[1, 1, 0], [2, 1, 0]], "segments": 4, "radius": 0.01, "start": "clamped"}
    falling["objects"]["rod"] = rod
    (tmp_path / "scene.json").write_text(json.dumps(falling))
    command("scene.json", "--frames", 3, "--out", "out")
    world = sim.World(falling)
    world.step(3)
    for source in (world, sim.open(tmp_path / "out")):
        vertices, faces = source["rod"].mesh()
        assert faces.shape == (0, 3)
        np.testing.assert_array_equal(source["rod"].strands(), vertices.reshape(1, 5, 3))
        np.testing.assert_array_equal(vertices[:, 1], world["rod"].table()["y"])
        with pytest.raises(ValueError, match='"ball" has no strands'):
            source["ball"].strands()
