"""Both solvers of liquids against hydrostatics, Lamb, Martin and Moyce, Archimedes, Nusselt and Rayleigh."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from common import GRAVITY, Run, paragraph, plot, table, write_page
from rods import beside
from soft import Array, Json

SOLVERS = ("flip", "sph")
DENSITY = 1000.0  # kg/m³
# Martin and Moyce 1952, table 2: time × √(2g / a), and the front's place over a.
SURGE_TIMES = np.array([1.19, 1.43, 1.63, 1.83, 1.98, 2.20, 2.32, 2.51, 2.65, 2.83, 2.98, 3.11, 3.33])
SURGE_FRONTS = np.array([1.44, 1.67, 1.89, 2.11, 2.33, 2.56, 2.78, 3.00, 3.22, 3.44, 3.67, 3.89, 4.11])

Figures = dict[str, str]


def block(low: Sequence[float], high: Sequence[float]) -> Json:
    first, last = np.array(low, float), np.array(high, float)
    return {"type": "box", "size": list(last - first), "position": list((first + last) / 2)}


def under(level: float) -> Json:
    return {"type": "plane", "offset": level}


def tank(
    solver: str, size: list[float], cell: float, fill: Json, sides: Json | None = None, **more: Any
) -> Json:
    domain = {"min": [0, 0, 0], "max": size, "sides": sides or {}}
    return {"type": "liquid", "solver": solver, "domain": domain, "cell_size": cell, "fill": [fill], **more}


def point(*position: float) -> Json:
    return {"type": "point", "position": position}


def series(run: Run, name: str, statistic: str) -> Array:
    return np.array([row.get(statistic, np.nan) for row in run.statistics(name)])


def places_along_x(run: Run, frame: int) -> Array:
    return np.array([row["x"] for row in run.rows("water", frame)])


def zeros_of(times: Array, values: Array) -> Array:
    at = np.flatnonzero((values[:-1] < 0) != (values[1:] < 0))
    zeros: Array = times[at] + (times[at + 1] - times[at]) * values[at] / (values[at] - values[at + 1])
    return zeros


def side_by_side(figures_of: Callable[[str], Figures]) -> str:
    found = [figures_of(solver) for solver in SOLVERS]
    rows = [[name, *(figures[name] for figures in found)] for name in found[0]]
    return table(["", *(f"`{solver}`" for solver in SOLVERS)], rows)


def still_water() -> list[str]:
    slope, level = np.radians(32), 0.17
    beach = {"type": "plane", "normal": [-np.sin(slope), np.cos(slope), 0], "position": [0.1, 0, 0]}

    def figures_of(solver: str) -> Figures:
        gauges = {"deep": point(0.06, 0.04, 0.04), "top": {"type": "height", "position": [0.1, 0.04]}}
        water = tank(solver, [0.5, 0.3, 0.08], 0.02, under(level), measure=gauges)
        run = Run({"objects": {"water": water, "beach": {"type": "collider", "shape": beach}}}, 120, None)
        mean = {key: float(series(run, "water", key)[60:].mean()) for key in run.statistics("water")[-1]}
        speed = np.sqrt(2 * mean["kinetic_energy"] / mean["mass"])
        return {
            "Level (m)": beside(mean["top_height"], level),
            "Pressure 13 cm down (Pa)": beside(mean["deep_pressure"], DENSITY * GRAVITY * 0.13),
            "Volume (l)": beside(1000 * mean["volume"], 80 * level * (0.1 + level / np.tan(slope) / 2)),
            "Root mean square speed (mm/s)": f"{1000 * speed:.1f}",
        }

    text = (
        "Water 17 cm deep lies on a beach of 32°, in cells of 2 cm. These are the means of its second second."
    )
    return ["## Still water", paragraph(text), side_by_side(figures_of)]


def sloshing() -> list[str]:
    period = 2 * np.pi / np.sqrt(GRAVITY * np.pi * np.tanh(np.pi / 2))

    def figures_of(solver: str) -> Figures:
        water = tank(solver, [1, 0.75, 1 / 32], 1 / 32, under(0.5))
        gravity = [GRAVITY * np.sin(0.04), -GRAVITY * np.cos(0.04), 0]
        run = Run({"gravity": gravity, "objects": {"water": water}}, round(5 * 60 * period), None)
        times, momenta = series(run, "water", "time")[1:], series(run, "water", "momentum_x")[1:]
        turns = zeros_of(times, momenta)
        first, fifth = (abs(momenta[(times // period) == n]).max() for n in (0, 4))
        return {
            "Period (s)": beside((turns[6] - turns[0]) / 3, period),
            "Change of the swing in four periods": f"{fifth / first - 1:+.1%}",
        }

    text = """A tank 1 m wide, in 32 cells, holds 0.5 m of water and is tipped by 0.04 rad. Lamb's
        frequency is ω² = g k tanh(k × depth), with k = π / width. Real water would lose almost nothing of
        its swing."""
    return ["## Sloshing", paragraph(text), side_by_side(figures_of)]


def dam_break() -> list[str]:
    width, times = 0.05715, 0.15 * np.arange(24)
    with plot("liquid_dam_break", "time × √(2g / a)", "front / a") as axes:
        axes.plot(SURGE_TIMES, SURGE_FRONTS, "ko", label="Martin and Moyce")

        def figures_of(solver: str) -> Figures:
            size, column = [6 * width, 2.5 * width, width / 8], block([0, 0, -1], [width, 2 * width, 1])
            time = {"frame_time": 0.15 / np.sqrt(2 * GRAVITY / width)}
            run = Run({"time": time, "objects": {"water": tank(solver, size, width / 16, column)}}, 23)
            places = (places_along_x(run, frame) for frame in range(24))
            fronts = np.array([np.quantile(x, 0.999) for x in places]) / width
            lead = 1.19 - np.interp(1.44, fronts, times)
            axes.plot(times + lead, fronts, label=solver)
            error = abs(np.interp(SURGE_TIMES - lead, times, fronts) / SURGE_FRONTS - 1).max()
            return {"Lead of the clock": f"{lead:.2f}", "Largest error of the front": f"{error:.1%}"}

        figures = side_by_side(figures_of)
    text = """A column of width a = 57 mm, in 16 cells, and twice as high collapses on a floor without
        friction. The gate of the experiment took time to lift, so the clock is set as Martin and Moyce
        set theirs: 1.19 when the front is at 1.44 a."""
    return ["## Dam break", paragraph(text), figures, "![The front against time](liquid_dam_break.png)"]


def splashing() -> list[str]:
    def figures_of(solver: str) -> Figures:
        water = tank(solver, [0.6, 0.6, 0.02], 0.02, block([0, 0, -1], [0.2, 0.4, 1]))
        wall = {"type": "collider", "shape": block([0.503, -1, -1], [0.507, 2, 1])}
        run = Run({"objects": {"water": water, "wall": wall}}, 480, "last")
        energy = series(run, "water", "kinetic_energy") + series(run, "water", "potential_energy")
        return {
            "Volume in the last second (l)": beside(1000 * series(run, "water", "volume")[-60:].mean(), 1.6),
            "Most energy, over the first": f"{energy.max() / energy[0]:.3f}",
            "Particles beyond the wall": str(int((places_along_x(run, 480) > 0.505).sum())),
        }

    text = "A column splashes for 8 s against a wall that is a fifth of a cell thick."
    return ["## Volume and leaks", paragraph(text), side_by_side(figures_of)]


def bodies() -> list[str]:
    def height(solver: str, ratio: float) -> str:
        box = {
            "type": "rigid",
            "shape": {"type": "box", "size": [0.16, 0.08, 0.16]},
            "density": DENSITY * ratio,
        }
        box |= {"position": [0.143, 0.17, 0.138], "linear_damping": 4}
        water = tank(solver, [0.28, 0.28, 0.28], 0.02, under(0.12))
        found = series(Run({"objects": {"water": water, "box": box}}, 120, None), "box", "centroid_y")[70:]
        return beside(100 * found.mean(), 16 - 8 * ratio * (1 - (0.16 / 0.28) ** 2))

    def acceleration(solver: str, ratio: float) -> str:
        ball = {"type": "rigid", "shape": {"type": "sphere", "radius": 0.08}, "density": DENSITY * ratio}
        objects = {"ball": ball | {"position": [0.283, 0.277, 0.28]}}
        objects["water"] = tank(solver, [0.56, 0.6, 0.56], 0.02, under(0.56))
        momenta = series(Run({"time": {"fps": 200}, "objects": objects}, 4, None), "ball", "momentum_y")
        found = (momenta[4] - momenta[1]) / 0.015 / (DENSITY * ratio * 4 / 3 * np.pi * 0.08**3)
        return beside(found, GRAVITY * (1 - ratio) / (ratio + 0.5))

    def figures_of(solver: str) -> Figures:
        floating = {f"Box, s = {s}: height of its centre (cm)": height(solver, s) for s in (0.1, 0.7)}
        return floating | {f"Ball, s = {s}: acceleration (m/s²)": acceleration(solver, s) for s in (0.1, 3)}

    text = """A box of 8 × 4 × 8 cells and density ratio s floats at Archimedes' draught. A sunken ball, 4
        cells in radius, sets off at g (1 − s) / (s + ½), since it must move half its volume of water too.
        The walls of its tank slow it by 1 to 2%, which the reference leaves out."""
    return ["## Bodies", paragraph(text), side_by_side(figures_of)]


def viscosity() -> list[str]:
    around = {"x_min": "periodic", "x_max": "periodic", "y_min": "no_slip"}

    def figures_of(solver: str) -> Figures:
        honey = tank(solver, [0.008, 0.03, 0.004], 0.002, under(0.02), around, viscosity=10)
        film = Run({"gravity": [3, -9, 0], "objects": {"honey": honey}}, 15, None).statistics("honey")[-1]
        lid = {"y_max": {"type": "no_slip", "velocity": [0.1, 0, 0]}}
        honey = tank(solver, [0.008, 0.02, 0.004], 0.002, under(1), around | lid, viscosity=10)
        honey["measure"] = {"gauge": point(0.004, 0.015, 0.002)}
        sheared = Run({"gravity": [0, 0, 0], "objects": {"honey": honey}}, 15, None).statistics("honey")[-1]
        return {
            "Film: mean speed (mm/s)": beside(1000 * film["momentum_x"] / film["mass"], 40),
            "Under the lid: speed at ¾ of the height (mm/s)": beside(1000 * sheared["gauge_vx"], 75),
        }

    text = """Honey of 10 Pa·s, 10 cells deep, runs down a slope at Nusselt's mean speed, density × g sin
        θ × depth² / (3 × viscosity). Under a sliding lid it has Couette's straight profile."""
    return ["## Viscosity", paragraph(text), side_by_side(figures_of)]


def drop() -> list[str]:
    radius, tension = 0.002, 0.072
    period, reach = 2 * np.pi * np.sqrt(DENSITY * radius**3 / (8 * tension)), 1.5 * radius
    speed, ends = 0.2 * np.pi / period * reach, (0, 1)
    stretch = {"type": "grid", "min": [0, 0, 0], "max": [reach] * 3, "resolution": [2, 2, 2]}
    stretch["velocities"] = [
        [-speed * x / 2, speed * y, -speed * z / 2] for z in ends for y in ends for x in ends
    ]

    def figures_of(solver: str) -> Figures:
        water = tank(solver, [reach] * 3, radius / 12, {"type": "sphere", "radius": radius}, velocity=stretch)
        water |= {
            "surface_tension": tension,
            "measure": {"inside": point(radius / 4, radius / 4, radius / 4)},
        }
        run = Run(
            {"time": {"frame_time": period / 16}, "gravity": [0, 0, 0], "objects": {"drop": water}}, 20, None
        )
        length = series(run, "drop", "centroid_y") - series(run, "drop", "centroid_x")
        turns = zeros_of(series(run, "drop", "time")[1:], length[1:])
        return {
            "Period (ms)": beside(1000 * turns[1], 1000 * period) if len(turns) > 1 else "none",
            "Pressure (Pa)": beside(
                series(run, "drop", "inside_pressure")[1:17].mean(), 2 * tension / radius
            ),
        }

    text = """A weightless drop of water, 2 mm and 12 cells in radius, holds Laplace's pressure 2σ / R,
        and wobbles with Rayleigh's period 2π √(density × R³ / 8σ). An eighth of it is simulated, between
        three `slip` sides."""
    return ["## Surface tension", paragraph(text), side_by_side(figures_of)]


if __name__ == "__main__":
    opening = paragraph("""Both solvers run the same scenes, at their defaults and on coarse grids.
        Percentages in brackets are differences from the reference.""")
    cases = (still_water, sloshing, dam_break, splashing, bodies, viscosity, drop)
    write_page("liquid", "Validation of liquids", [opening, *(part for case in cases for part in case())])
