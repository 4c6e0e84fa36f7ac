"""Rods against the elastica, beam theory, the catenary, buckling loads, a spring, the capstan and drag."""

from collections.abc import Callable
from typing import Any

import numpy as np
from common import GRAVITY, Run, paragraph, plot, table, write_page
from soft import WEIGHTLESS, Array, Json, columns, frequency_near, history

DENSITY = 1000.0  # kg/m³
POISSON = 0.3
RADIUS = 0.001  # m
LINE_DENSITY = DENSITY * np.pi * RADIUS**2  # kg/m
SECOND_MOMENT = np.pi * RADIUS**4 / 4  # m⁴
MODULUS = 1e10  # Pa
BENDING = MODULUS * SECOND_MOMENT  # N·m²
TWISTING = BENDING / (1 + POISSON)  # N·m²
LEVEL = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]]
DOWN = [0.0, -GRAVITY, 0.0]
NUDGE = [0.0, -1e-4, 0.0]  # m/s²: a weight that only tells a straight rod which way to buckle
COUNTS = (10, 20, 40, 80)
SEGMENTS = [f"{count} segments" for count in COUNTS]


def rod(points: list[list[float]], segments: int, modulus: float = MODULUS, **more: Any) -> Json:
    material = {"density": DENSITY, "youngs_modulus": modulus, "poisson_ratio": POISSON}
    shape = {"points": points, "segments": segments, "radius": RADIUS}
    return {"type": "rod", **shape, "material": material, **more}


def ramp(first: object, last: object, seconds: float) -> Json:
    return {
        "keys": [{"time": 0, "value": first}, {"time": seconds, "value": last}],
        "interpolation": "smooth",
    }


def moved(support: str, offset: list[float], seconds: float) -> Json:
    return {"type": support, "offset": ramp([0, 0, 0], offset, seconds)}


def play(
    body: Json, gravity: list[float], frames: int, fps: float = 60, every: int | str = "last", **others: Json
) -> Run:
    return Run({"time": {"fps": fps}, "gravity": gravity, "objects": {"body": body, **others}}, frames, every)


def off(found: float, exact: float) -> str:
    return f"{found / exact - 1:+.2%}"


def beside(found: float, exact: float) -> str:
    return f"{found:.4g} ({off(found, exact)})"


def root(rising: Callable[[float], float], low: float, high: float) -> float:
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if rising(middle) > 0 else (middle, high)
    return high


def exact_tip(weight: float) -> Array:
    """Shoots from the free tip for the angle there that makes the clamp level."""

    def slopes(from_tip: float, state: Array) -> Array:
        angle, rate = state[:2]
        return np.array([rate, -weight * from_tip * np.cos(angle), np.cos(angle), -np.sin(angle)])

    def at_clamp(tip_angle: float) -> Array:
        state, step = np.array([tip_angle, 0, 0, 0]), 1 / 400
        for along in np.arange(400) * step:
            first = slopes(along, state)
            second = slopes(along + step / 2, state + step / 2 * first)
            third = slopes(along + step / 2, state + step / 2 * second)
            fourth = slopes(along + step, state + step * third)
            state = state + step / 6 * (first + 2 * second + 2 * third + fourth)
            if state[0] < -1:
                break
        return state

    return at_clamp(root(lambda angle: at_clamp(angle)[0], 0, np.pi / 2))[2:]


def elastica() -> list[str]:
    frames, rows, errors = 600, [], {}
    for weight in (1, 10, 100):
        modulus, exact = LINE_DENSITY * GRAVITY / (weight * SECOND_MOMENT), exact_tip(weight)
        runs = (
            play(rod(LEVEL, count, modulus, start="clamped", damping=10), DOWN, frames) for count in COUNTS
        )
        found = [float(np.linalg.norm(columns(run, frames, "x", "y")[-1] - exact)) for run in runs]
        errors[weight] = 1000 * np.array(found)
        order = -np.polyfit(np.log(COUNTS), np.log(found), 1)[0]
        tip = f"{exact[0]:.4f}, {-exact[1]:.4f}"
        rows.append([weight, tip, *(f"{error:.2g}" for error in errors[weight]), f"{order:.2f}"])
    with plot("rods_elastica", "segments", "distance from the elastica's tip (mm)") as axes:
        for weight, millimetres in errors.items():
            axes.loglog(COUNTS, millimetres, "o-", label=f"Γ = {weight}")
        axes.loglog(COUNTS, 30 / np.array(COUNTS) ** 2, "k--", linewidth=0.8, label="second order")
        axes.set_xticks(COUNTS, map(str, COUNTS))
        axes.set_xticks([], minor=True)
    return [
        "## Heavy elastica",
        paragraph("""The rod is clamped level and droops under its weight w for each metre. Its angle obeys
            θ″ = −Γ (1 − s) cos θ, where Γ = w L³ / EI, which the script solves by shooting with Runge and
            Kutta's rule. E is set to give each Γ. The table has the distance in mm between the two tips, and
            the order at which it falls."""),
        table(["Γ", "Reach, drop (m)", *SEGMENTS, "Order"], rows),
        "![The error of the tip, against the segments](rods_elastica.png)",
    ]


def frequencies() -> list[str]:
    frames, fps = 480, 240
    waves = (1.875104, 4.694091, 7.854757)  # the roots of cos k cosh k = −1
    exact = [wave**2 * (BENDING / LINE_DENSITY) ** 0.5 / (2 * np.pi) for wave in waves]
    rows: list[list[object]] = [[mode + 1, tone] for mode, tone in enumerate(exact)]
    for count in COUNTS:
        run = play(rod(LEVEL, count, start="clamped", velocity=[0, 0.01, 0]), WEIGHTLESS, frames, fps, 1)
        heights = np.array([columns(run, frame, "y")[:, 0] for frame in range(frames + 1)])
        heights[:, -1] /= 2  # the tip stands for half a segment
        for row, wave, tone in zip(rows, waves, exact, strict=True):
            phase = wave * np.linspace(0, 1, count + 1)
            ratio = (np.cosh(wave) + np.cos(wave)) / (np.sinh(wave) + np.sin(wave))
            shape = np.cosh(phase) - np.cos(phase) - ratio * (np.sinh(phase) - np.sin(phase))
            window = slice(round(4 * fps / tone))
            row.append(off(frequency_near(tone, history(run, "time")[window], heights[window] @ shape), tone))
    return [
        "## Frequencies of a cantilever",
        paragraph(f"""The clamped rod starts with 1 cm/s across it, and no weight or damping, at {fps} steps a
            second. Its motion is projected on each of Euler and Bernoulli's modes, and a sine is fitted to
            the first four periods, or two seconds."""),
        table(["Mode", "Frequency (Hz)", *SEGMENTS], rows),
    ]


def catenary() -> list[str]:
    length, frames, weight = 10.0, 900, LINE_DENSITY * GRAVITY

    def row(span: float) -> list[object]:
        scale = root(lambda a: length - 2 * a * np.sinh(span / (2 * a)), 0.1, 100)
        sag = scale * (np.cosh(span / (2 * scale)) - 1)
        end = moved("pinned", [span - length, 0, 0], 3)
        body = rod([[0, 0, 0], [length, 0, 0]], 40, 5e8, start="pinned", end=end, damping=4)
        y, tension = columns(play(body, DOWN, frames), frames, "y", "tension").T
        return [
            span,
            beside(-y[20], sag),
            beside(tension[20], weight * scale),
            beside(tension[0], weight * (scale + sag)),
        ]

    return [
        "## Catenary",
        paragraph(f"""A straight line of {length:g} m, 40 segments and E = 0.5 GPa is pinned at both ends, and
            one is brought nearer. The reference is y = a cosh(x / a), which neither stretches nor resists
            bending. Its tension is w y."""),
        table(
            ["Span (m)", "Sag (m)", "Tension in the middle (N)", "At an end (N)"],
            [row(span) for span in (9.5, 8.0, 6.0)],
        ),
    ]


def euler_load(support: str, count: int) -> float:
    """P L² / EI. The elastica's load rises by half the share by which its ends have neared."""
    frames, nearer = 180, 0.005
    body = rod(LEVEL, count, start=support, end=moved(support, [-nearer, 0, 0], 1), damping=30)
    # The rod is level in the middle, so its tension there is the whole force.
    tension = columns(play(body, NUDGE, frames), frames, "tension")[count // 2, 0]
    return float(-tension / BENDING / (1 + nearer / 2))


def greenhill_weight(count: int) -> float:
    """The w L³ / EI at which an upright rod's lowest frequency would be zero."""
    weights, squares = (6.5, 7.0, 7.5), []
    for weight in weights:
        body = rod(LEVEL, count, start="clamped", velocity=[0, 1e-4, 0])
        run = play(body, [-weight * BENDING / LINE_DENSITY, 0, 0], 1200)
        guess = 3.516 / (2 * np.pi) * (BENDING / LINE_DENSITY * (1 - weight / 7.8)) ** 0.5
        squares.append(frequency_near(guess, history(run, "time"), history(run, "centroid_y")) ** 2)
    return float(np.polyfit(squares, weights, 2)[-1])


def twisting_moment(count: int) -> float:
    """The M L / EI at which the tension of a buckled rod would be zero."""
    frames, moments, tensions = 360, (9.3, 9.5, 9.7), []
    for moment in moments:
        end = {"type": "clamped", "twist_deg": ramp(0, np.degrees(moment * BENDING / TWISTING), 1)}
        run = play(rod(LEVEL, count, start="clamped", end=end, damping=20), NUDGE, frames)
        tensions.append(np.mean(columns(run, frames, "tension")))
    return float(np.polyfit(tensions, moments, 2)[-1])


def buckling() -> list[str]:
    cases: dict[str, tuple[float, Callable[[int], float]]] = {
        "Euler's, pinned ends: P L² / EI": (np.pi**2, lambda count: euler_load("pinned", count)),
        "Euler's, clamped ends: P L² / EI": (4 * np.pi**2, lambda count: euler_load("clamped", count)),
        "Greenhill's, by its weight: w L³ / EI": (7.8373, greenhill_weight),
        "By twist, clamped ends: M L / EI": (2 * root(lambda x: np.tan(x) - x, 4, 4.7), twisting_moment),
    }
    rows = [[name, exact, *(off(find(n), exact) for n in COUNTS)] for name, (exact, find) in cases.items()]
    return [
        "## Buckling",
        paragraph("""For Euler's load the ends are pushed 5 mm nearer, and the force is divided by the 1.0025
            by which the elastica's has then risen. For Greenhill's the rod stands upright in a clamp under
            three lesser weights, and the square of its frequency is extrapolated to zero. For the twist, one
            clamp is turned to three angles past buckling, and the tension that this makes is extrapolated to
            zero. The closed form is then the first root of tan(m / 2) = m / 2."""),
        table(["Load", "Closed form", *SEGMENTS], rows),
    ]


def spring() -> list[str]:
    coil, turns, pull, frames, counts = 0.02, 10, 0.001, 120, (8, 12, 24, 48)
    rows = []
    for pitch in (0.005, 0.05):
        length, slope = turns * np.hypot(2 * np.pi * coil, pitch), np.arctan2(pitch, 2 * np.pi * coil)
        exact = (TWISTING * np.cos(slope) ** 2 + BENDING * np.sin(slope) ** 2) / (length * coil**2)
        row = [f"{1000 * pitch:g}", exact]
        for count in counts:
            angles = np.linspace(0, 2 * np.pi * turns, count * turns + 1)
            points = [[coil * np.cos(a), pitch * a / (2 * np.pi), coil * np.sin(a)] for a in angles]
            body = rod(
                points, count * turns, start="clamped", end=moved("clamped", [0, pull, 0], 0.5), damping=40
            )
            row.append(
                off(2 * history(play(body, WEIGHTLESS, frames), "elastic_energy")[-1] / pull**2, exact)
            )
        rows.append(row)
    return [
        "## Coil spring",
        paragraph(f"""A helix of {turns} turns and radius R = {1000 * coil:g} mm is clamped at both ends and
            pulled by {1000 * pull:g} mm. With a length L of wire at a slope α, and ends that cannot turn, its
            rate is (GJ cos²α + EI sin²α) / (L R²). The rate is found from `elastic_energy`. The points lie on
            the helix, so a coarse spring is a smaller one."""),
        table(["Pitch (mm)", "Rate (N/m)", *(f"{count} segments a turn" for count in counts)], rows),
    ]


def capstan() -> list[str]:
    drum, leg, mass, frames = 0.1, 0.3, 1.0, 120
    reach = drum + RADIUS
    over = [[-reach * np.cos(a), reach * np.sin(a), 0] for a in np.linspace(0, np.pi, 181)]
    points = [[-reach, -leg, 0], *over, [reach, -leg, 0]]

    def ball(x: float, kilograms: float) -> Json:
        shape = {"type": "sphere", "radius": 0.02}
        return {"type": "rigid", "shape": shape, "mass": kilograms, "position": [x, -leg - 0.02, 0]}

    def hung(friction: float, ratio: float, count: int) -> Run:
        """The lighter load is at the end. Both are damped, so that they do not bounce on the line."""
        shape = {"type": "cylinder", "radius": drum, "height": 0.2, "rotation": {"euler_deg": [90, 0, 0]}}
        start, end = ({"type": "pinned", "follow": {"object": name}} for name in ("heavy", "light"))
        return play(
            rod(points, count, 1e9, start=start, end=end, friction=friction),
            DOWN,
            frames,
            every=1,
            drum={"type": "collider", "shape": shape, "friction": friction},
            heavy=ball(-reach, ratio * mass) | {"linear_damping": 40},
            light=ball(reach, mass) | {"linear_damping": 40},
        )

    def slip(run: Run) -> str:
        rise = columns(run, frames, "y")[-1, 0] - columns(run, frames // 2, "y")[-1, 0]
        return f"{abs(1000 * rise):.3f}"

    rows = []
    for friction in (0.1, 0.2, 0.4, 0.6, 0.8):
        exact = float(np.exp(friction * np.pi))
        holding, sliding = hung(friction, 0.95 * exact, 90), hung(friction, 1.2 * exact, 90)
        ends = [columns(sliding, frame, "tension")[[0, -1], 0] for frame in range(frames // 2, frames)]
        heavy, light = np.mean(ends, axis=0)
        rows.append([friction, exact, beside(heavy / light, exact), slip(sliding), slip(holding)])
    return [
        "## Capstan",
        paragraph(f"""A line of E = 1 GPa and 90 segments lies half a turn round a fixed drum of radius {drum}
            m, with {mass:g} kg on one end and more on the other. Both loads are damped. While it slides, its
            tensions should be in the ratio e^(μπ), and below that ratio it should hold. The loads are in 1.2
            and in 0.95 times that ratio, and all is measured from 1 to 2 s."""),
        table(["μ", "e^(μπ)", "Ratio while sliding", "Slip at 1.2 (mm)", "Slip at 0.95 (mm)"], rows),
    ]


def drag() -> list[str]:
    air, viscosity = 1.225, 1.81e-5

    def row(radius: float, slope_deg: float, frames: int) -> list[object]:
        along = np.array([np.cos(np.radians(slope_deg)), np.sin(np.radians(slope_deg)), 0])
        across = np.array([along[1], -along[0], 0])
        weight, per_speed = DENSITY * np.pi * radius**2 * GRAVITY * along[0], 2 * radius * air / viscosity
        exact = root(lambda v: air * radius * v**2 * (1 + 10 * (per_speed * v) ** (-2 / 3)) - weight, 0, 100)
        body = rod([[0, 0, 0], list(0.1 * along)], 10, wind=[0, 0, 0]) | {"radius": radius}
        velocity = np.mean(columns(play(body, DOWN, frames), frames, "vx", "vy", "vz"), axis=0)
        return [2000 * radius, f"{slope_deg}°", f"{per_speed * exact:.0f}", beside(velocity @ across, exact)]

    return [
        "## Drag",
        paragraph("""A straight strand of 0.1 m falls through still air until its speed across itself is
            steady. The reference balances its weight against a cylinder's drag, with White's coefficient
            1 + 10 Re^(−2/3). The solver uses the same law, so this checks how it is applied, and not the
            law. The sloping one also slides along its length."""),
        table(
            ["Diameter (mm)", "Slope", "Re", "Speed across (m/s)"],
            [row(4e-5, 0, 60), row(4e-5, 60, 60), row(5e-4, 0, 300), row(5e-3, 0, 900)],
        ),
    ]


if __name__ == "__main__":
    opening = paragraph(f"""Unless a case says otherwise, a rod is L = 1 m long, with a radius of
        {1000 * RADIUS:g} mm, a density of {DENSITY:g} kg/m³, E = {MODULUS / 1e9:g} GPa and ν = {POISSON}, and
        chooses its own substeps at 60 steps a second. Shapes at rest are reached by `damping`. Percentages
        are differences from the reference.""")
    cases = (elastica, frequencies, catenary, buckling, spring, capstan, drag)
    write_page("rods", "Validation of rods", [opening, *(part for case in cases for part in case())])
