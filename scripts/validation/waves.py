"""Shallow water against dam breaks, Thacker's bowl, Manning's flow, weirs, a piston and Archimedes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from common import GRAVITY, Run, paragraph, plot, table, write_page
from rods import beside, root
from soft import Array, Json


def water(low: list[float], high: list[float], cell: float, sides: Json | None = None, **more: Any) -> Json:
    domain = {"min": low, "max": high, "sides": sides or {}}
    return {"type": "waves", "domain": domain, "cell_size": cell, **more}


def block(low: list[float], high: list[float]) -> Json:
    return {
        "type": "box",
        "size": np.subtract(high, low).tolist(),
        "position": (np.add(low, high) / 2).tolist(),
    }


def heights(height: Callable[[Array, Array], Array], nodes: int) -> Json:
    """Over the square from −2 to 2."""
    x, z = np.meshgrid(*[np.linspace(-2, 2, nodes)] * 2)
    return {"resolution": [nodes, nodes], "heights": list(height(x, z).ravel())}


def play(seconds: float, frames: int = 1, **objects: Json) -> Run:
    return Run({"time": {"frame_time": seconds / frames}, "objects": objects}, frames, "last")


def cells(run: Run, frame: int, *names: str) -> Array:
    return np.array([[row[name] for row in run.rows("water", frame)] for name in names])


def dam_break_depths(speeds: Array, shallow: float) -> Array:
    def flow(depth: float) -> float:
        return float(2 * (np.sqrt(GRAVITY) - np.sqrt(GRAVITY * depth)))

    def jump(depth: float) -> float:
        return float((depth - shallow) * np.sqrt(GRAVITY * (depth + shallow) / (2 * depth * shallow)))

    fan = np.clip((2 * np.sqrt(GRAVITY) - speeds) / 3, 0, np.sqrt(GRAVITY)) ** 2 / GRAVITY
    if not shallow:
        return np.asarray(fan)
    middle = root(lambda depth: jump(depth) - flow(depth), shallow, 1)
    return np.where(speeds > middle * flow(middle) / (middle - shallow), shallow, np.maximum(fan, middle))


def dam_breaks() -> list[str]:
    sizes, rows = (0.2, 0.1, 0.05, 0.025), []
    with plot("waves_dam_break", "x (m)", "Depth after 1 s (m)") as axes:
        for name, shallow in (("Ritter", 0.0), ("Stoker", 0.1)):
            errors = []
            for cell in sizes:
                river = water(
                    [-10, 0], [10, cell], cell, level=shallow, fill=[block([-11, -1, -1], [0, 1, 1])]
                )
                x, depths = cells(play(1, water=river), 1, "x", "depth")
                errors.append(1000 * float(np.mean(np.abs(depths - dam_break_depths(x, shallow)))))
                if cell == 0.1:
                    axes.plot(x, depths, ".", markersize=3, label=f"onto {shallow:g} m")
            axes.plot(x, dam_break_depths(x, shallow), "k", linewidth=0.6)
            rows.append([f"{name}, onto {shallow:g} m", *(f"{error:.2f}" for error in errors)])
    return [
        "## Dam breaks",
        paragraph("""A dam that holds 1 m goes, over a dry bed or a wet one. The table has the mean error of
            the depth in mm over 20 m, after 1 s. At a bore or a kink, any method's error falls only as the
            cell."""),
        table(["Cell (m)", *map(str, sizes)], rows),
        "![The depths on cells of 0.1 m, and the exact ones as lines](waves_dam_break.png)",
    ]


def bowl() -> list[str]:
    rate, rows = float(np.sqrt(0.2 * GRAVITY)), []
    bed = heights(lambda x, z: 0.1 * (x * x + z * z - 1), 401)
    level = heights(lambda x, _: 0.05 * (2 * x - 0.5), 2)
    for cell in (0.08, 0.04, 0.02):
        lake = water([-2, -2], [2, 2], cell, bed=bed, level=level, velocity=[0, 0, rate / 2])
        run = play(4.5 * np.pi / rate, water=lake)
        x, z, depths = cells(run, 1, "x", "z", "depth")
        exact = np.maximum(0.1 * (1 - x**2 - (z - 0.5) ** 2), 0)
        first, last = (row["volume"] for row in run.statistics("water"))
        rows.append(
            [cell, f"{np.abs(depths - exact).sum() / exact.sum():.2%}", f"{abs(last / first - 1):.0e}"]
        )
    islands = heights(lambda x, z: 0.3 * np.sin(3 * x) * np.cos(2 * z), 41)
    still = play(10, water=water([-2, -2], [2, 2], 0.0625, bed=islands, level=0.13)).statistics("water")
    return [
        "## Shores",
        paragraph("""In a paraboloid, a tilted lake of radius 1 m and depth 0.1 m circles for ever, wetting
            and drying its shore (Thacker 1981). It is measured after 2¼ turns."""),
        table(["Cell (m)", "Water misplaced", "Change of volume"], rows),
        f"A lake among islands moves at no more than {still[-1]['max_speed']:.0e} m/s after 10 s.",
    ]


def friction() -> list[str]:
    def row(slope: float, discharge: float) -> list[object]:
        depth = (0.03 * discharge / slope**0.5) ** 0.6
        sides = {"x_min": {"type": "inflow", "velocity": [discharge / (2 * depth), 0, 0]}, "x_max": "open"}
        bed, level = ({"resolution": [2, 1], "heights": [y, y - 1000 * slope]} for y in (0, 2 * depth))
        river = water([0, 0], [1000, 5], 5, sides, bed=bed, level=level, manning=0.03)
        found = cells(play(20_000, water=river), 1, "depth")[0, 50]
        return [slope, discharge, f"{discharge / np.sqrt(GRAVITY * depth**3):.2f}", beside(found, depth)]

    return [
        "## Friction",
        paragraph("""An inflow feeds a discharge q into 1 km of a wide channel of slope S and roughness n =
            0.03, on cells of 5 m. It starts twice too deep, and should settle at Manning's depth (n q /
            √S)^(3/5)."""),
        table(
            ["S", "q (m²/s)", "Froude number", "Depth (m)"], [row(0.002, 1), row(0.05, 1), row(0.05, 0.001)]
        ),
    ]


def colliders() -> list[str]:
    def weir(thickness: float) -> list[object]:
        sides = {"x_min": {"type": "inflow", "velocity": [0.1, 0, 0]}, "x_max": "open"}
        flume = water([-10, 0], [3, 0.1], 0.1, sides, fill=[block([-10, 0, -1], [0, 1.1, 1])])
        wall = {"type": "collider", "shape": block([0, 0, -1], [thickness, 1, 1])}
        head = cells(play(200, water=flume, wall=wall), 1, "y")[0, 50] - 1
        return [f"head over a weir {thickness:g} m thick", beside(head, 1.5 * (0.11**2 / GRAVITY) ** (1 / 3))]

    def piston(thickness: float, speed: float) -> list[object]:
        path = {"keys": [{"time": 0, "value": [0, 0, 0]}, {"time": 2, "value": [2 * speed, 0, 0]}]}
        wall = {"type": "collider", "shape": block([-thickness, -1, -1], [0, 3, 1]), "position": path}
        x, y = cells(play(2, 120, water=water([-2, 0], [10, 0.05], 0.05, level=1), wall=wall), 120, "x", "y")
        exact = root(lambda depth: (depth - 1) * np.sqrt(GRAVITY * (depth + 1) / (2 * depth)) - speed, 1, 3)
        found = float(np.mean(y[(x > 3) & (x < 5)]))
        return [f"bore before a wall {thickness:g} m thick, at {speed:g} m/s", beside(found - 1, exact - 1)]

    pistons = [piston(thickness, speed) for thickness in (5, 0.01) for speed in (0.3, 1)]
    return [
        "## Colliders",
        paragraph("""0.11 m²/s comes over a weir of 1 m, on cells of 0.1 m; the reference is 1.5 times the
            critical depth. A wall is pushed through water 1 m deep, on cells of 0.05 m; the reference is
            from the jump conditions. A moving wall that is thinner than a cell lets a little water
            through."""),
        table(["Case", "Height (m)"], [weir(0.01), weir(1), *pistons]),
    ]


def floating() -> list[str]:
    sides = dict.fromkeys(("x_min", "x_max", "z_min", "z_max"), "open")

    def row(name: str, shape: Json, half: float, mass: float, exact: float) -> list[object]:
        sea = water([-3, -3], [3, 3], 0.2, sides, level=1, outside_level=1)
        start = {"position": [0.03, 1 + half - exact / 2, 0.05], "rotation": {"euler_deg": [0, 20, 3]}}
        run = play(15, 900, water=sea, body={"type": "rigid", "shape": shape, "mass": mass, **start})
        height = np.mean([line["centroid_y"] for line in run.statistics("body")[-180:]])
        return [name, beside(1 + half - float(height), exact)]

    def ball(radius: float) -> list[object]:
        shape, mass = {"type": "sphere", "radius": radius}, 500 * 4 / 3 * np.pi * radius**3
        return row(f"ball of radius {radius:g} m, density ratio 0.5", shape, radius, mass, radius)

    raft, hull = ({"type": "box", "size": size} for size in ([1.6, 0.4, 1.2], [2, 0.6, 1.4]))
    boat = {"type": "difference", "shapes": [hull, block([-0.98, -0.28, -0.68], [0.98, 1, 0.68])]}
    rafts = [row(f"raft, density ratio {s:g}", raft, 0.2, 768 * s, 0.4 * s) for s in (0.01, 0.1, 0.5, 0.9)]
    return [
        "## Floating bodies",
        paragraph("""Each is let go askew in open water 1 m deep, on cells of 0.2 m. The draught is the mean
            from 12 to 15 s, against Archimedes'. The raft is 1.6 × 0.4 × 1.2 m, and the boat 2 × 0.6 × 1.4
            m."""),
        table(
            ["Body", "Draught (m)"],
            [*rafts, ball(0.5), ball(0.03), row("open boat of 700 kg, walls of 2 cm", boat, 0.3, 700, 0.25)],
        ),
    ]


if __name__ == "__main__":
    opening = paragraph("""All references are solutions of the shallow water equations, so these cases check
        the solver, and not how well those equations describe real water. Percentages in brackets are
        differences from the reference.""")
    cases = (dam_breaks, bowl, friction, colliders, floating)
    write_page(
        "waves", "Validation of shallow water", [opening, *(part for case in cases for part in case())]
    )
