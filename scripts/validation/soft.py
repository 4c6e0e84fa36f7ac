"""Soft bodies against closed forms (beams, torsion, rubber, impact and friction) and Treloar's rubber."""

import subprocess
from dataclasses import dataclass
from typing import Any

import numpy as np
from common import GRAVITY, Run, paragraph, plot, table, write_page
from numpy.typing import NDArray

Json = dict[str, Any]
Array = NDArray[np.float64]

DENSITY = 1000.0  # kg/m³
BEAM_MODULUS = 1e8  # Pa
THICKNESS = 0.1  # m, of bars that are 1 m long and lie along y
SQUARE: Json = {"type": "box", "size": [THICKNESS, 1, THICKNESS]}
ROUND: Json = {"type": "cylinder", "radius": THICKNESS / 2, "height": 1}
GROUND: Json = {"type": "collider", "shape": "plane"}
WEIGHTLESS = [0.0, 0.0, 0.0]
KGF_PER_CM2 = 98066.5  # Pa
# Treloar 1944, as FElupe's examples list it: stretch, and force over first area in kgf/cm².
TRELOAR = ((1.24, 2.30), (1.585, 4.16), (2.18, 6.00), (3.02, 8.80), (4.03, 12.5))


def soft(shape: Json, element_size: float, modulus: float, poisson: float, **more: Any) -> Json:
    material = {"density": DENSITY, "youngs_modulus": modulus, "poisson_ratio": poisson}
    return {"type": "soft", "shape": shape, "element_size": element_size, "material": material, **more}


def end(outward: list[float], **more: Any) -> Json:
    """A pin on the face at one end of a bar."""
    return {"inside": {"type": "plane", "normal": [-each for each in outward], "offset": -0.5 + 1e-7}, **more}


def play(objects: Json, gravity: list[float], frames: int, fps: float = 60) -> Run:
    return Run({"time": {"fps": fps}, "gravity": gravity, "objects": objects}, frames, "last")


def columns(run: Run, frame: int, *names: str) -> Array:
    return np.array([[row[name] for name in names] for row in run.rows("body", frame)])


def history(run: Run, name: str) -> Array:
    return np.array([row[name] for row in run.statistics("body")])


def beside(found: float, exact: float) -> str:
    return f"{found:.4g} ({found / exact - 1:+.1%})"


def percent(share: float) -> str:
    return "diverges" if np.isnan(share) else f"{share:+.1%}"


def swing_at(frequency: float, times: Array, values: Array) -> tuple[float, float]:
    """The amplitude of the sine that fits best, and what it leaves unexplained."""
    phase = 2 * np.pi * frequency * times
    basis = np.column_stack([np.cos(phase), np.sin(phase), np.ones_like(phase)])
    weights, residual, *_ = np.linalg.lstsq(basis, values, rcond=None)
    return float(np.hypot(weights[0], weights[1])), float(residual[0])


def frequency_near(guess: float, times: Array, values: Array) -> float:
    return float(min(guess * np.linspace(0.85, 1.15, 3001), key=lambda f: swing_at(f, times, values)[1]))


@dataclass
class Cantilever:
    poisson: float
    is_round: bool = False
    turn_deg: float = 0  # of the shape against its lattice, about the diagonal [1, 1, 1]

    def stiffnesses(self) -> tuple[float, float, float]:
        """I, EI and κGA, each over the area. The κ are Cowper's."""
        gyration = THICKNESS**2 / (16 if self.is_round else 12)
        kappa = 6 / (7 + 6 * self.poisson) if self.is_round else 10 / (12 + 11 * self.poisson)
        return gyration, BEAM_MODULUS * gyration, kappa * BEAM_MODULUS / 2

    def exact_sag(self) -> float:
        _, bending, shear = self.stiffnesses()
        return DENSITY * GRAVITY * (1 / (8 * bending) + 1 / (2 * shear))

    def exact_frequency(self) -> float:
        """The lowest at which a force and a moment at the clamp can leave the tip free of both."""
        gyration, bending, shear = self.stiffnesses()

        def determinant(omega: float) -> float:
            inertia = DENSITY * omega**2 / bending
            # The slopes of the deflection, the section's turn, and the moment and the force over EI.
            slopes = [
                [0, 1, 0, bending / shear],
                [0, 0, 1, 0],
                [0, -inertia * gyration, 0, -1],
                [-inertia, 0, 0, 0],
            ]
            along = np.linalg.matrix_power(np.eye(4) + np.array(slopes) / 2**24, 2**24)
            return float(np.linalg.det(along[2:, 2:]))

        low, high = 0.0, 4 * (bending / DENSITY) ** 0.5
        for _ in range(40):
            middle = (low + high) / 2
            low, high = (middle, high) if determinant(middle) > 0 else (low, middle)
        return high / (2 * np.pi)

    def axes(self) -> tuple[Array, Array]:
        """The directions of its weight and of its length."""
        angle, pivot = np.radians(self.turn_deg), np.ones(3) / np.sqrt(3)
        x, y = (
            v * np.cos(angle) + np.cross(pivot, v) * np.sin(angle) + pivot * (pivot @ v) * (1 - np.cos(angle))
            for v in np.eye(3)[:2]
        )
        return x, y

    def released(self, through: int, frames: int, **more: Any) -> Run:
        down, along = self.axes()
        shape = ROUND if self.is_round else SQUARE
        if self.turn_deg:
            shape = shape | {"rotation": {"axis": [1, 1, 1], "angle_deg": self.turn_deg}}
        body = soft(shape, THICKNESS / through, BEAM_MODULUS, self.poisson, pins=[end(list(-along))], **more)
        return play({"body": body}, list(GRAVITY * down), frames)

    def errors(self, through: int) -> tuple[float, float]:
        """Of the sag and of the frequency, as shares. They are NaN if a run diverges."""
        frames, (down, along) = 24, self.axes()
        try:
            run, swinging = self.released(through, frames, damping=60), self.released(through, frames)
        except subprocess.CalledProcessError as error:
            if error.returncode != 3:
                raise
            return np.nan, np.nan
        first, last = (columns(run, frame, "x", "y", "z") for frame in (0, frames))
        sag = float(np.mean((last - first)[first @ along > 0.5 - 1e-6] @ down))
        exact = self.exact_frequency()
        frequency = frequency_near(exact, history(swinging, "time"), history(swinging, "potential_energy"))
        return sag / self.exact_sag() - 1, frequency / exact - 1


def cantilevers() -> list[str]:
    counts = (1, 2, 3)
    beams = {
        "square, ν = 0.3": Cantilever(0.3),
        "square, ν = 0.499": Cantilever(0.499),
        "round, ν = 0.3": Cantilever(0.3, is_round=True),
        "square and askew, ν = 0.3": Cantilever(0.3, turn_deg=35),
    }
    errors = {name: [beam.errors(count) for count in counts] for name, beam in beams.items()}
    with plot("soft_cantilever", "elements through the thickness", "sag against Timoshenko's (%)") as axes:
        axes.axhline(0, color="k", linewidth=0.8)
        axes.set_xticks(counts)
        for name, found in errors.items():
            axes.plot(counts, [100 * sag for sag, _ in found], "o-", label=name)
    through = [f"{count} through" for count in counts]
    sags = [[n, 1000 * b.exact_sag(), *(percent(e) for e, _ in errors[n])] for n, b in beams.items()]
    tones = [[n, b.exact_frequency(), *(percent(e) for _, e in errors[n])] for n, b in beams.items()]
    return [
        "## Cantilever",
        paragraph(f"""A beam 1 m long and {THICKNESS} m thick, of E = {BEAM_MODULUS / 1e6:g} MPa, is pinned at
            one face and released under its weight. The reference is Timoshenko's beam, with Cowper's shear
            coefficients. The askew beam is turned by 35° about a diagonal of the lattice, so none of its
            faces follows the elements. The sag is the mean over the tip's face, after `damping` has stilled
            it."""),
        table(["Beam", "Sag (mm)", *through], sags),
        "![The error of the sag, against the elements through the thickness](soft_cantilever.png)",
        paragraph("""Beam theory lets the section at the clamp contract, and a pinned face cannot. So a solid
            is somewhat stiffer than the reference however fine its mesh, and more so as ν nears ½. The
            frequency is that of the sine that best fits the potential energy of two undamped swings."""),
        table(["Beam", "Frequency (Hz)", *through], tones),
    ]


def vibration() -> list[str]:
    beam, frames, window = Cantilever(0.3), 144, 24
    exact, rows = beam.exact_frequency(), []
    for stepping in ("explicit", "implicit"):
        run = beam.released(2, frames, stepping=stepping)
        times, energy = history(run, "time"), history(run, "potential_energy")
        frequency = frequency_near(exact, times, energy)
        first, last = (
            swing_at(frequency, times[part], energy[part])[0]
            for part in (slice(window), slice(-window, None))
        )
        periods = (times[-window] - times[0]) * frequency
        rows.append([f"`{stepping}`", beside(frequency, exact), f"{(last / first) ** (10 / periods):.1%}"])
    return [
        "## Vibration that lasts",
        paragraph("""The square beam of ν = 0.3, two elements thick, swings for twelve periods at 60 steps a
            second. Sines are fitted to the first two and the last two."""),
        table(["`stepping`", "Frequency (Hz)", "Amplitude left after ten periods"], rows),
    ]


def torsion() -> list[str]:
    modulus, poisson, angle_deg, frames = 1e8, 0.3, 10, 20
    shear, angle, radius = modulus / (2 * (1 + poisson)), np.radians(angle_deg), THICKNESS / 2
    energy, stress = shear * np.pi * radius**4 / 4 * angle**2, np.sqrt(3) * shear * angle * radius / 1000
    keys = [
        {"time": 0, "value": {"axis": [0, 1, 0], "angle_deg": 0}},
        {"time": 0.15, "value": {"axis": [0, 1, 0], "angle_deg": angle_deg}},
    ]
    grip = {
        "type": "collider",
        "shape": {"type": "sphere", "radius": 0.1},
        "position": [0, 2, 0],
        "rotation": {"keys": keys, "interpolation": "smooth"},
    }
    pins = [end([0, -1, 0]), end([0, 1, 0], follow={"object": "grip"})]
    rows = []
    for count in (1, 2, 3):
        body = soft(ROUND, THICKNESS / count, modulus, poisson, pins=pins, damping=60)
        run = play({"body": body, "grip": grip}, WEIGHTLESS, frames)
        y, stresses = columns(run, frames, "y", "von_mises_stress").T
        found = float(np.mean(stresses[abs(y) < 0.25])) / 1000
        rows.append([count, beside(history(run, "elastic_energy")[-1], energy), beside(found, stress)])
    return [
        "## Torsion",
        paragraph(f"""One end of the round bar is turned by θ = {angle_deg}°. It should store G J θ² / 2L,
            which is {energy:.4g} J, and have a von Mises stress of √3 G θ r / L, or {stress:.4g} kPa, at its
            surface. The stress is the mean over the vertices of the middle half."""),
        table(["Elements through", "Energy (J)", "Stress (kPa)"], rows),
    ]


def rubber() -> list[str]:
    shear, poisson, frames = 4 * KGF_PER_CM2, 0.499, 50
    rows = []
    for stretch, measured in TRELOAR:
        keys = [{"time": 0, "value": [0, 0, 0]}, {"time": 0.5, "value": [0, stretch - 1, 0]}]
        pins = [end([0, -1, 0]), end([0, 1, 0], offset={"keys": keys, "interpolation": "smooth"})]
        body = soft(SQUARE, THICKNESS / 2, 2 * shear * (1 + poisson), poisson, pins=pins, damping=40)
        run = play({"body": body}, WEIGHTLESS, frames)
        first, (last, stresses) = columns(run, 0, "y")[:, 0], columns(run, frames, "y", "von_mises_stress").T
        middle = abs(first) < 0.25
        local = float(np.polyfit(first[middle], last[middle], 1)[0])
        found, law = float(np.mean(stresses[middle])), shear * (local**2 - 1 / local)
        experiment = measured * KGF_PER_CM2 * stretch
        rows.append(
            [
                stretch,
                local,
                beside(found / 1e6, law / 1e6),
                f"{experiment / 1e6:.3g} ({experiment / (shear * (stretch**2 - 1 / stretch)) - 1:+.0%})",
                f"{history(run, 'volume')[-1] / THICKNESS**2 - 1:+.2%}",
            ]
        )
    return [
        "## Rubber in tension",
        paragraph(f"""The square bar, two elements thick, is `neo_hookean` with G = {shear / 1e6:.2f} MPa and
            ν = {poisson}, and is pulled by its end faces. At a stretch λ the true stress should be
            G (λ² − 1/λ). The pinned ends stretch less than the rest, so the bar's λ and stress are taken over
            its middle half. Treloar's measurements of vulcanised rubber (1944), as FElupe's examples list
            them, show how far that law is itself from a real material. Both are compared with the law."""),
        table(["Stretch", "In the middle", "Stress (MPa)", "Treloar's (MPa)", "Change of volume"], rows),
    ]


def strike(body: Json, speed: float, duration: float) -> tuple[Array, Array]:
    """The times and the velocities of a body that meets the ground at time 0, without friction or weight."""
    objects = {"ground": GROUND, "body": body | {"velocity": [0, -speed, 0], "friction": 0}}
    run = play(objects, WEIGHTLESS, 60, 40 / duration)
    momentum = history(run, "momentum_y")
    return history(run, "time"), momentum * (speed / -momentum[0])


def hertz() -> list[str]:
    radius, modulus, poisson, speed = 0.1, 1e7, 0.3, 1.0
    mass, stiffness = DENSITY * 4 / 3 * np.pi * radius**3, 4 / 3 * modulus / (1 - poisson**2) * radius**0.5
    depth = (5 * mass * speed**2 / (4 * stiffness)) ** 0.4
    force, rows = stiffness * depth**1.5, []
    for count in (2, 4, 8, 12):
        ball = {"type": "sphere", "radius": radius}
        body = soft(ball, radius / count, modulus, poisson, position=[0, radius, 0])
        times, velocity = strike(body, speed, 2.943 * depth / speed)
        travel = -np.min(np.cumsum((velocity[1:] + velocity[:-1]) / 2 * np.diff(times)))
        peak = mass * np.max(np.gradient(velocity, times))
        rows.append(
            [count, beside(1000 * travel, 1000 * depth), beside(peak, force), f"{velocity[-1] / speed:.3f}"]
        )
    return [
        "## Hertz's impact",
        paragraph(f"""A ball of radius {radius} m, E = {modulus / 1e6:g} MPa and ν = {poisson} meets a rigid
            floor at {speed:g} m/s, without friction or weight. By Hertz's law its centre travels on by
            {1000 * depth:.4g} mm, the force peaks at {force:.4g} N, and it leaves as fast as it came. The law
            is for a small patch of contact; this one's radius is {(depth / radius) ** 0.5:.2f} of the
            ball's."""),
        table(["Elements in a radius", "Travel (mm)", "Peak force (N)", "Rebound / impact speed"], rows),
    ]


def bar_impact() -> list[str]:
    speed, rows = 0.5, []
    for name, modulus in (("1 MPa", 1e6), ("200 GPa", 2e11)):
        sound = (modulus / DENSITY) ** 0.5
        for count in (10, 20, 40):
            body = soft(SQUARE, 1 / count, modulus, 0, position=[0, 0.5, 0])
            times, velocity = strike(body, speed, 2 / sound)
            stress = DENSITY * np.polyfit(times[4:37], velocity[4:37], 1)[0]
            exact = DENSITY * sound * speed
            rows.append([name, count, beside(stress / 1e6, exact / 1e6), f"{velocity[-1] / speed:.3f}"])
    return [
        "## Saint-Venant's impact",
        paragraph(f"""The square bar, with ν = 0, meets the floor end on at v = {speed} m/s. A wave runs up it
            and back at c = √(E / ρ). For that time the floor bears a stress of ρ c v, and then the bar leaves
            at v. The stress is from the slope of the momentum over the middle 80% of that time, which takes
            40 steps."""),
        table(["E", "Elements along", "Stress (MPa)", "Rebound / impact speed"], rows),
    ]


def slopes() -> list[str]:
    friction, frames = 0.5, 45
    block = soft({"type": "box", "size": [0.2, 0.05, 0.2]}, 0.05, 1e6, 0.3, position=[0, 0.025, 0])
    ball = soft({"type": "sphere", "radius": 0.1}, 0.04, 1e6, 0.3, position=[0, 0.1, 0])
    rows = []
    for name, body, angles in (("block", block, (20, 25, 30, 40)), ("ball", ball, (10, 30))):
        for angle in angles:
            along, down = GRAVITY * np.sin(np.radians(angle)), GRAVITY * np.cos(np.radians(angle))
            exact = 5 / 7 * along if body is ball else max(0, along - friction * down)
            run = play({"ground": GROUND, "body": body}, [along, -down, 0], frames)
            mass = history(run, "potential_energy")[0] / (down * body["position"][1])
            velocity = history(run, "momentum_x") / mass
            found = float(np.polyfit(history(run, "time")[15:], velocity[15:], 1)[0])
            rows.append(
                [name, f"{angle}°", float(exact), beside(found, exact) if exact else f"{abs(found):.4f}"]
            )
    return [
        "## Sliding and rolling",
        paragraph(f"""A block 0.2 × 0.05 × 0.2 m and a ball of radius 0.1 m, of E = 1 MPa, start at rest on a
            slope with a friction μ of {friction}. The block should hold up to 26.6°, and beyond that gain
            speed at g (sin θ − μ cos θ). A rigid ball would roll at 5/7 g sin θ. The acceleration is the
            slope of the velocity from 0.25 to 0.75 s. Nothing damps the vibration that the sudden weight
            starts."""),
        table(["Body", "Slope", "Closed form (m/s²)", "Found (m/s²)"], rows),
    ]


if __name__ == "__main__":
    opening = paragraph(f"""Every body has a density of {DENSITY:g} kg/m³, and chooses its own `stepping` and
        substeps unless a case says otherwise. Percentages are differences from the closed form.""")
    cases = (cantilevers, vibration, torsion, rubber, hertz, bar_impact, slopes)
    write_page("soft", "Validation of soft bodies", [opening, *(part for case in cases for part in case())])
