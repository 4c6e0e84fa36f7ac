import csv
from pathlib import Path

import numpy
import pytest
from browser import DESKTOP, SIDEWAYS, UPRIGHT, Browser, Point, Screen
from checks import MARKUP, blue_in, check_fit
from conftest import Studio
from pytest import approx
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

RADIUS, SPEED = "objects.ball.shape.radius", "objects.ball.velocity.0"
BALL = {"type": "rigid", "shape": {"type": "sphere", "radius": 1}, "mass": 2, "velocity": [1, 0, 0]}


def sweep(studio: Studio, *flags: str) -> None:
    studio.run({"gravity": [0, 0, 0], "objects": {"ball": BALL}}, "--frames=1", *flags, command="sweep")


def dots(browser: Browser) -> list[Point]:
    """Where the points of the first plot are in the window, from left to right."""
    browser.reveal("figure")
    return sorted(
        browser.script("""
            const svg = document.querySelector('figure svg');
            const paths = [...svg.querySelectorAll('.dots')].map((path) => path.getAttribute('d')).join();
            return [...paths.matchAll(/M(\\S+) (\\S+?)h/g)]
                .map(([, x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()))
                .map(({x, y}) => [x, y]);
        """)
    )


def shares(values: object) -> numpy.ndarray:
    """From 0 at the first to 1 at the last, for comparing numbers with their places."""
    array = numpy.asarray(values, dtype=float)
    return (array - array[0]) / (array[-1] - array[0])


@pytest.fixture(scope="module")
def grid(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The kinetic energy is the square of the speed."""
    studio = Studio(tmp_path_factory.mktemp("grid"))
    sweep(studio, f"--vary={SPEED}=1,2,3", f"--vary={RADIUS}=1,0.5")
    return studio.render("a.html", "--size=240x160")


@pytest.mark.parametrize("screen", [DESKTOP, UPRIGHT, SIDEWAYS], ids=["desktop", "upright", "sideways"])
def test_a_point_leads_to_its_run(browser: Browser, grid: Path, screen: Screen) -> None:
    browser.open(grid, screen)
    check_fit(browser)
    assert browser.texts("figure:first-child :is(.x-title, .y-title)") == [
        "kinetic energy (J)",
        "ball.velocity.0 (m/s)",
    ]
    assert browser.texts("#colors h2, #colors .keys > span") == ["Colour: ball.shape.radius (m)", "1", "0.5"]
    places = numpy.unique(dots(browser), axis=0)
    assert shares(places) == approx(shares([(1, 1), (2, 4), (3, 9)]), abs=0.01)
    assert len(browser.boxes("figure:first-child .curve")) == 2

    # Against the radius, the two runs at 3 m/s are the top corners.
    Select(browser.find("#across")).select_by_visible_text(RADIUS)
    places, areas = dots(browser), []
    for (x, y), run in ((places[0], 5), (places[3], 4)):
        browser.press((x + 6, y + 6))
        assert browser.find("#run-name").text == f"Run {run}"
        areas.append(blue_in(browser.pixels("#run img")).area)
        assert browser.boxes("#run")[0].at(1, 1) <= (screen.width, screen.height)
        browser.press("#run button")
        assert browser.boxes("#run") == []
    assert areas[1] == approx(4 * areas[0], rel=0.1)


def test_keys_the_gallery_and_the_table_lead_to_runs(browser: Browser, grid: Path) -> None:
    browser.open(grid)
    browser.find("svg").send_keys(Keys.ARROW_RIGHT * 3)
    assert browser.texts("figure .keys")[0] == "Run 2 · ball.velocity.0 = 2 m/s · ball.kinetic_energy = 4 J"
    browser.find("svg").send_keys(Keys.ENTER)
    # Both radii have this energy.
    assert browser.texts("#run-name, #run-twins button") == ["Run 2", "2", "3"]
    browser.press("#run-twins :last-child")
    for name, next_button in (
        ("Run 3", "#gallery :nth-child(2 of button)"),
        ("Run 1", "tr:last-child button"),
    ):
        assert browser.find("#run-name").text == name
        browser.find("#run button").send_keys(Keys.ESCAPE)
        browser.press(next_button)
    assert browser.find("#run-name").text == "Run 5"
    assert browser.texts("#run-picture :is(h2, .keys)") == ["Objects", "ball"]


def test_sampled_runs_are_a_scatter(browser: Browser, studio: Studio) -> None:
    sweep(studio, f"--vary={SPEED}=loguniform:1:1000", f"--vary={RADIUS}=uniform:1:2", "--samples=20")
    with (studio.folder / "run/results.csv").open() as file:
        speeds = sorted(float(row[SPEED]) for row in csv.DictReader(file))
    browser.open(studio.render("a.html", "--panels=2", "--size=60x40"), UPRIGHT)
    assert browser.boxes(".curve") == []
    assert len(browser.boxes("#colors .ramp")) == 1
    places = dots(browser)
    assert shares(places) == approx(shares([(numpy.log(speed), speed**2) for speed in speeds]), abs=0.01)
    browser.press(places[-1])
    values = dict(zip(browser.texts("#run dt"), browser.texts("#run dd"), strict=True))
    assert float(values["ball.velocity.0 (m/s)"]) == approx(speeds[-1], rel=1e-5)
    assert "no picture of this run" in browser.find("#run-picture").text


def test_uniform_samples_from_zero_have_a_linear_axis(browser: Browser, studio: Studio) -> None:
    sweep(studio, f"--vary={SPEED}=uniform:0:1", "--samples=120", "--formats=none")
    browser.open(studio.render("a.html"))
    assert not browser.find("#logarithmic").is_selected()


def test_the_time_of_rest_has_its_unit(browser: Browser, studio: Studio) -> None:
    scene = {"gravity": [0, 0, 0], "time": {"stop_at_rest": True}, "objects": {"ball": BALL}}
    studio.run(scene, f"--vary={SPEED}=0,1", "--frames=90", "--formats=none", command="sweep")
    browser.open(studio.render("a.html"))
    assert browser.texts(".y-title")[:2] == ["end frame", "end time (s)"]


def test_labels_blanks_and_failed_runs(browser: Browser, studio: Studio) -> None:
    with (studio.folder / "table.csv").open("w") as file:
        csv.writer(file).writerows([("label", SPEED), (MARKUP, ""), ("1.50", 2), ("", 3), ("last", 4)])
    sweep(studio, "--table=table.csv")
    results = studio.folder / "run/results.csv"
    results.write_text(results.read_text().replace("last,complete", "last,failed"))
    browser.open(studio.render("a.html", "--size=60x40"), UPRIGHT)
    check_fit(browser)
    assert browser.texts("#gallery b") == [f"Run 0: {MARKUP}", "Run 1: 1.50", "Run 2"]
    assert "not plotted: 1" in browser.find("#constant").text
    assert "as in scene" in browser.texts("figure:first-child svg text")
    places = dots(browser)
    assert len(places) == 3
    browser.press(places[0])
    assert browser.texts("#run-name") == [f"Run 0: {MARKUP}"]


def test_after_back_the_plots_agree_with_the_controls(browser: Browser, grid: Path) -> None:
    browser.open(grid)
    Select(browser.find("#across")).select_by_visible_text(RADIUS)
    browser.driver.get("about:blank")
    browser.driver.back()
    browser.settle()
    assert (
        browser.find(".x-title").text.split()[0] in Select(browser.find("#across")).first_selected_option.text
    )
