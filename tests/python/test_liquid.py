"""Liquids from Python."""

import json

import numpy as np
import sim

TAP = {
    "type": "liquid",
    "cell_size": 0.025,
    "domain": {"min": [0, 0, 0], "max": [0.2, 0.2, 0.1]},
    "sources": [{"shape": {"type": "sphere", "radius": 0.04, "position": [0.1, 0.15, 0.05]}, "rate": 0.004}],
}


def test_a_liquid_that_starts_empty_is_the_same_in_a_world_and_in_a_folder(tmp_path, command):
    scene = {"objects": {"tap": TAP}}
    (tmp_path / "tap.json").write_text(json.dumps(scene))
    assert command("tap.json", "--frames=3", "--formats=obj,npy", "--out=run").returncode == 0
    world, stored = sim.World(scene), sim.open(tmp_path / "run")["tap"]
    assert [part.shape for part in stored.mesh(0)] == [(0, 3), (0, 3)]
    assert stored.table(0)["pressure"].shape == (0,)
    for frame in range(4):
        np.testing.assert_equal(stored.table(frame), world["tap"].table())
        np.testing.assert_equal(stored.mesh(frame), world["tap"].mesh())
        world.step()
    assert len(stored.mesh()[1]) > 0
