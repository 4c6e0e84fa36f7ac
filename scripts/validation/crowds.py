"""Crowds beside the RiMEA guideline's tests and beside measurements, for each solver with its defaults."""

import math
import statistics
from typing import Any

from common import Run, plot, table, write_page

SOLVERS = ("orca", "rvo", "social_force", "continuum")
RADIUS = 0.2
FPS = 2
WIDTHS = (0.8, 1.0, 1.2)
MEASURED_FLOWS = {"Seyfried et al. 2009": (1.29, 1.90, 2.36), "Kretz et al. 2006": (1.42, 1.85, 2.14)}
DENSITIES = (0.5, 1.0, 2.0, 3.0, 4.0, 5.0)
TOLERANCE = 0.2

Json = dict[str, Any]
Box = tuple[float, float, float, float]
Polygon = list[list[float]]


def rectangle(left: float, bottom: float, right: float, top: float) -> Polygon:
    return [[left, bottom], [right, bottom], [right, top], [left, top]]


def anywhere(count: int, box: Box) -> Json:
    return {"type": "box", "count": count, "min": box[:2], "max": box[2:]}


def walk(
    solver: str, seconds: int, spawn: Json, exits: list[Box], every: int | str = "last", **keys: Any
) -> Run:
    goal = [{"type": "exit", "points": rectangle(*box)} for box in exits]
    group = {"spawn": spawn, "goal": goal, "radius": RADIUS, "speed": keys.pop("speed", 1.34)}
    crowd = {"type": "crowd", "solver": solver, "groups": {"all": group}, "stop_when_empty": True, **keys}
    scene = {"time": {"fps": FPS, "steps_per_frame": 10 // FPS}, "objects": {"people": crowd}}
    return Run(scene, seconds * FPS, every)


def evacuation_time(run: Run) -> float:
    return run.statistics("people")[-1].get("evacuation_time", math.inf)


def verdict(holds: bool) -> str:
    return "yes" if holds else "**no**"


def corridor() -> list[str]:
    spawn = {"type": "list", "items": [{"position": [1, 1]}]}
    rows = []
    for solver in SOLVERS:
        time = evacuation_time(
            walk(solver, 60, spawn, [(41, 0, 43, 2)], speed=1.33, walkable=rectangle(0, 0, 43, 2))
        )
        rows.append((solver, time, verdict(26 <= time <= 34)))
    return [
        "## RiMEA 1: a corridor",
        "One person walks 40 m at 1.33 m/s, which must take 26 to 34 s.",
        table(("Solver", "Time, s", "Passes"), rows),
    ]


def corner() -> list[str]:
    plan = [[0, 0], [12, 0], [12, 12], [10, 12], [10, 2], [0, 2]]

    def clearance(x: float, y: float) -> float:
        return min(x, y, 12 - x, math.hypot(max(x - 10, 0), max(2 - y, 0)))

    rows = []
    for solver in SOLVERS:
        run = walk(solver, 60, anywhere(20, (0, 0, 6, 2)), [(10, 11, 12, 12)], every=1, walkable=plan)
        frames = run.statistics("people")
        nearest = min(
            clearance(row["x"], row["y"]) for n in range(len(frames)) for row in run.rows("people", n)
        )
        overlap, time = max(row["max_overlap"] for row in frames), evacuation_time(run)
        rows.append(
            (solver, time, f"{nearest:.3f}", f"{overlap:.3f}", verdict(nearest > 0 and time < math.inf))
        )
    return [
        "## RiMEA 6: a corner",
        "Twenty people go round the corner of a corridor 2 m wide, and none may pass through a wall.",
        table(("Solver", "Time, s", "Nearest centre to a wall, m", "Deepest overlap, m", "Passes"), rows),
    ]


def doors() -> list[str]:
    south = [[0, 0], [4, 0], [4, -2], [5, -2], [5, 0], [25, 0], [25, -2], [26, -2], [26, 0], [30, 0]]
    plan = south + [[x, 20 - y] for x, y in reversed(south)]
    exits: list[Box] = [(x, y, x + 1, y + 1) for y in (-2, 21) for x in (4, 25)]
    rows = []
    with plot("crowds_doors", "time, s", "people in the room") as axes:
        for index, solver in enumerate(SOLVERS):
            times = []
            for count, style in ((4, "-"), (2, "--")):
                run = walk(solver, 900, anywhere(1000, (0, 0, 30, 20)), exits[:count], walkable=plan)
                frames = run.statistics("people")
                axes.plot(
                    [row["time"] for row in frames],
                    [row["active"] for row in frames],
                    f"C{index}{style}",
                    label=f"{solver}, {count} doors",
                )
                times.append(evacuation_time(run))
            ratio = times[1] / times[0]
            rows.append((solver, *times, f"{ratio:.2f}", verdict(1.5 <= ratio <= 2.5)))
    return [
        "## RiMEA 9: half the doors",
        "A thousand people leave a room of 30 by 20 m through doors of 1 m. Closing two of the four should\n"
        "about double the time; we accept 1.5 to 2.5.",
        table(("Solver", "Four doors, s", "Two doors, s", "Ratio", "Passes"), rows),
        "![People left against time](crowds_doors.png)",
    ]


def two_rooms() -> list[str]:
    south: Polygon = [[0, -5], [10, -5], [10, -0.5], [15, -0.5], [15, -5], [25, -5], [25, -0.5], [26.5, -0.5]]
    plan = south + [[x, -y] for x, y in reversed(south)]
    areas = {
        name: {"type": "area", "points": rectangle(x - 2, -1, x, 1)}
        for name, x in (("first", 10), ("second", 25))
    }
    rows = []
    for solver in SOLVERS:
        run = walk(
            solver, 300, anywhere(150, (0, -5, 5, 5)), [(25.5, -0.5, 26.5, 0.5)], walkable=plan, measure=areas
        )
        first, second = (max(row[f"{name}_density"] for row in run.statistics("people")) for name in areas)
        rows.append((solver, evacuation_time(run), first, second, verdict(second < 3 <= first)))
    return [
        "## RiMEA 12: two bottlenecks",
        "150 people cross two rooms of 10 by 10 m. A passage 1 m wide and 5 m long joins them, and the\n"
        "exit is as wide. A jam, which we take as 3 people/m² in the 2 by 2 m before an opening, must form\n"
        "at the first alone.",
        table(("Solver", "Time, s", "Peak at the passage, 1/m²", "Peak at the exit, 1/m²", "Passes"), rows),
        "With `social_force` a door passes more people the larger the crowd behind it. So the exit keeps up\n"
        "with the passage only once about a dozen queue there, which is a small jam.",
    ]


def flow_through(solver: str, width: float) -> float:
    half = width / 2
    run = walk(
        solver,
        300,
        anywhere(100, (-9, -3, -1, 3)),
        [(6, -3, 7, 3)],
        walkable=rectangle(-9, -3, 7, 3),
        obstacles=[rectangle(0, -3, 2.8, -half), rectangle(0, half, 2.8, 3)],
        measure={"gate": {"type": "line", "points": [[1.4, -half], [1.4, half]]}},
    )
    frames = run.statistics("people")
    first, last = (next(row for row in frames if row["gate_crossings"] >= count) for count in (10, 90))
    return (last["gate_crossings"] - first["gate_crossings"]) / (last["time"] - first["time"])


def bottleneck() -> tuple[list[str], list[str]]:
    """The section, and the solvers that match."""
    means = [statistics.fmean(flows) for flows in zip(*MEASURED_FLOWS.values(), strict=True)]
    flows = {solver: [flow_through(solver, width) for width in WIDTHS] for solver in SOLVERS}
    errors = {
        solver: max((flow / mean - 1 for flow, mean in zip(flows[solver], means, strict=True)), key=abs)
        for solver in SOLVERS
    }
    with plot("crowds_bottleneck", "width, m", "flow, people/s") as axes:
        for solver in SOLVERS:
            axes.plot(WIDTHS, flows[solver], ".-", label=solver)
        for (source, measured), marker in zip(MEASURED_FLOWS.items(), "s^", strict=True):
            axes.plot(WIDTHS, measured, f"k{marker}", label=source)
        axes.set_ylim(bottom=0)
    rows = [
        (source, *(f"{flow:.2f}" for flow in measured), "") for source, measured in MEASURED_FLOWS.items()
    ]
    rows += [
        (solver, *(f"{flow:.2f}" for flow in flows[solver]), f"{errors[solver]:+.0%}") for solver in SOLVERS
    ]
    return [
        "## Flow through a bottleneck",
        "People per second through a passage 2.8 m long, from the 10th to the 90th of 100.",
        table(("", *(f"{width} m" for width in WIDTHS), "Furthest from the measured mean"), rows),
        "![Flow against width](crowds_bottleneck.png)",
    ], [solver for solver in SOLVERS if abs(errors[solver]) <= TOLERANCE]


def weidmann(density: float) -> float:
    return 1.34 * (1 - math.exp(-1.913 * (1 / density - 1 / 5.4)))


def speed_at(solver: str, density: float) -> float:
    """In the middle of a full corridor, once the crowd is under way and before its ends have thinned it."""
    length, width = 80, 3
    lanes = round(width * math.sqrt(density))
    spacing = lanes / (width * density)
    items = [
        {"position": [0.5 + (i + lane % 2 / 2) * spacing, (lane + 0.5) * width / lanes]}
        for i in range(int(length / spacing))
        for lane in range(lanes)
    ]
    run = walk(
        solver,
        10,
        {"type": "list", "items": items},
        [(length + 19, 0, length + 20, width)],
        speed={"normal": [1.34, 0.26], "min": 0.7, "max": 2},
        walkable=rectangle(0, 0, length + 20, width),
    )
    return statistics.fmean(row["vx"] for row in run.rows("people", 10 * FPS) if 25 < row["x"] < 55)


def fundamental_diagram() -> tuple[list[str], list[str]]:
    """The section, and the solvers that match."""
    speeds = {solver: [speed_at(solver, density) for density in DENSITIES] for solver in SOLVERS}
    wanted = [weidmann(density) for density in DENSITIES]
    errors = {
        solver: max((a - b for a, b in zip(speeds[solver], wanted, strict=True)), key=abs)
        for solver in SOLVERS
    }
    with plot("crowds_speed", "density, people/m²", "speed, m/s") as axes:
        for solver in SOLVERS:
            axes.plot(DENSITIES, speeds[solver], ".-", label=solver)
        curve = [tenths / 10 for tenths in range(1, 55)]
        axes.plot(curve, [weidmann(density) for density in curve], "k", label="Weidmann")
    rows = [("Weidmann", *(f"{speed:.2f}" for speed in wanted), "")]
    rows += [
        (solver, *(f"{speed:.2f}" for speed in speeds[solver]), f"{errors[solver]:+.2f}")
        for solver in SOLVERS
    ]
    return [
        "## Speed against density",
        "A corridor of 80 by 3 m starts evenly full, with free speeds of 1.34 ± 0.26 m/s. The table has\n"
        "the mean speed along it, in m/s, of those in the middle 30 m after 10 s. Weidmann's curve is\n"
        "1.34 (1 − exp(−1.913 (1/ρ − 1/5.4))).",
        table(("", *(f"{density:g} /m²" for density in DENSITIES), "Largest error"), rows),
        "![Speed against density](crowds_speed.png)",
    ], [solver for solver in SOLVERS if abs(errors[solver]) <= TOLERANCE * 1.34]


def main() -> None:
    flow_section, matching_flow = bottleneck()
    speed_section, matching_speed = fundamental_diagram()
    summary = [
        (solver, verdict(solver in matching_flow), verdict(solver in matching_speed)) for solver in SOLVERS
    ]
    write_page(
        "crowds",
        "Validation of crowds",
        [
            "Every solver runs with its defaults, bodies of radius 0.2 m, steps of 0.1 s and one seed.",
            "## Which solver matches the experiments",
            table(
                ("Solver", "Bottleneck flow within 20%", "Weidmann's curve within 20% of the free speed"),
                summary,
            ),
            "Take evacuation times only from a solver that matches both. The defaults of `social_force`\n"
            "were fitted to these two cases, so its match is a calibration and no independent test.",
            *flow_section,
            *speed_section,
            *corridor(),
            *corner(),
            *doors(),
            *two_rooms(),
        ],
    )


if __name__ == "__main__":
    main()
