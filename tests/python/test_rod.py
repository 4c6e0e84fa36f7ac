"""Rods from Python."""

import numpy as np
import pytest
import sim


def shaft():
    rod = {
        "type": "rod",
        "points": [[0, 0, 0], [0.5, 0, 0]],
        "radius": 0.001,
        "material": {"youngs_modulus": 1e9, "poisson_ratio": 0.25},
        "start": "clamped",
        "end": "clamped",
        "damping": 200,
    }
    return {"gravity": [0, 0, 0], "objects": {"shaft": rod}}


def test_a_clamp_that_is_set_twists_and_stretches_a_shaft():
    world = sim.World(shaft())
    world.set("objects.shaft.end.twist_deg", 450)
    world.set("objects.shaft.end.offset", [0.001, 0, 0])
    world.step(12)
    table, twist = world["shaft"].table(), np.radians(450) / 0.5
    tension = 1e9 * np.pi * 0.001**2 * 0.002
    np.testing.assert_allclose(table["twist"], twist, rtol=1e-3)
    np.testing.assert_allclose(table["tension"], tension, rtol=1e-3)
    energy = (4e8 * np.pi * 0.001**4 / 2 * twist**2 * 0.5 + tension * 0.001) / 2
    assert world["shaft"].stats()["elastic_energy"] == pytest.approx(energy, rel=1e-3)


def test_hair_is_saved_and_restored():
    head = {"type": "collider", "shape": {"type": "sphere", "radius": 0.1}}
    grow = {"object": "head", "count": 70, "length": 0.1}
    scene = {"objects": {"head": head, "hair": {"type": "rod", "grow": grow, "segments": 5, "radius": 1e-4}}}
    world, other = sim.World(scene), sim.World(scene)
    world.step(2)
    other.restore(world.save())
    world.step(2)
    other.step(2)
    assert other.digest == world.digest
    np.testing.assert_allclose(np.linalg.norm(other["hair"].strands()[:, 0], axis=1), np.full(70, 0.1))


def test_a_repeated_point_is_a_value_error():
    scene = shaft()
    scene["objects"]["shaft"]["points"].append([0.5, 0, 0])
    with pytest.raises(ValueError, match=r"points\.2: this point repeats"):
        sim.World(scene)
