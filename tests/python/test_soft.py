"""Soft bodies from Python."""

import numpy as np
import pytest
import sim


def test_a_bar_that_a_set_pin_pulls_has_hookes_stress_and_energy():
    bar = {
        "type": "soft",
        "shape": {"type": "box", "size": [0.4, 0.1, 0.1]},
        "element_size": 0.1,
        "damping": 300,
        "material": {"youngs_modulus": 1e6, "poisson_ratio": 0},
        "pins": [{"inside": {"type": "plane", "normal": [side, 0, 0], "offset": -0.2}} for side in (1, -1)],
    }
    world = sim.World({"gravity": [0, 0, 0], "objects": {"bar": bar}})
    world.set("objects.bar.pins.1.offset", [0.0004, 0, 0])
    world.step(12)
    np.testing.assert_allclose(world["bar"].table()["von_mises_stress"], 1000, rtol=0.01)
    assert world["bar"].stats()["elastic_energy"] == pytest.approx(1000 * 0.001 / 2 * 0.004, rel=0.01)
