import json
import time
from pathlib import Path
from typing import Any

import numpy
import pytest
from browser import DESKTOP, SIDEWAYS, UPRIGHT, Browser, Screen
from checks import CONTROLS, MARKUP, Patch, blue_in, check_fit
from conftest import Studio
from PIL import Image
from pytest import approx
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

SCENES = Path(__file__).resolve().parents[2] / "scenes"
SMALL = Screen(720, 400, touch=False)
BALL = {"type": "rigid", "shape": {"type": "sphere", "radius": 0.5}, "mass": 2}


@pytest.fixture(scope="module")
def ball(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A ball that flies along x at 2 m/s for 1 s, seen from +z with parallel rays."""
    studio = Studio(tmp_path_factory.mktemp("ball"))
    objects = {"ball": {**BALL, "velocity": [2, 0, 0]}}
    studio.run({"time": {"fps": 10, "frames": 10}, "gravity": [0, 0, 0], "objects": objects})
    return studio.render("ball.html", "--azimuth=0", "--elevation=0", "--fov=0", "--zoom=0.5")


def blue(browser: Browser) -> Patch:
    return blue_in(browser.pixels(), browser.screen.pixel_ratio)


def radius_of(disc: Patch) -> float:
    return (disc.area / numpy.pi) ** 0.5


def moved(before: Patch, after: Patch) -> list[float]:
    return list(numpy.subtract(after.middle, before.middle))


def walkers(y: float, goal: float) -> dict[str, Any]:
    return {"spawn": {"type": "list", "items": [{"position": [0, y], "goal": [goal, y]}]}}


def check_view_against_still(browser: Browser, studio: Studio, flags: list[str]) -> None:
    browser.open(studio.render("a.html", *flags), SMALL)
    # A view of a still's usual shape has the same camera.
    browser.script("document.querySelector('#stage').style = 'width: 448px; height: 280px'")
    browser.find("#scrub").send_keys(Keys.END)
    view = browser.pixels()
    still = studio.render("a.png", "--at=last", "--size=448x280", "--no-labels", *flags)
    expected = numpy.asarray(Image.open(still).convert("RGB"), dtype=int)
    contrast = abs(expected - expected[0, 0]).max(axis=2)
    error = abs(view - expected).max(axis=2)
    assert error.mean() < 4
    assert error[contrast > 40].mean() < 0.15 * contrast[contrast > 40].mean()


def test_nothing_covers_the_scene_or_overflows(browser: Browser, studio: Studio) -> None:
    crowd = {"type": "crowd", "groups": {"a": walkers(0, 9), "placeholder b": walkers(2, 9)}}
    many = {
        f"post {i}": {"type": "collider", "shape": BALL["shape"], "position": [i, 0, 2]} for i in range(12)
    }
    studio.run({"objects": {"placeholder": crowd, **many}}, "--frames=4")
    page = studio.render("a.html")
    # No scene may have such names, but a run folder may. They go in as page_test.cpp finds them written.
    for name in ("placeholder", "placeholder b"):
        page.write_text(page.read_text().replace(f'"{name}"', json.dumps(MARKUP).replace("<", "\\u003c")))
    for screen in (DESKTOP, UPRIGHT, SIDEWAYS):
        browser.open(page, screen)
        check_fit(browser)
        (view,), (player,) = browser.boxes("#view"), browser.boxes("#player")
        assert view.width * view.height > 0.4 * screen.width * screen.height
        assert player.y + player.height <= screen.height
        others = browser.boxes(f"{CONTROLS}, h1, h2, p, .keys, output, figure")
        assert [box for box in others if box.overlaps(view)] == []
        assert blue(browser).area > 20
    assert MARKUP in browser.texts("#objects label")
    assert browser.texts("#legend .keys > span") == ["a", MARKUP]


@pytest.mark.parametrize("screen", [UPRIGHT, SIDEWAYS], ids=["upright", "sideways"])
def test_fingers_pinch_pan_and_orbit(browser: Browser, ball: Path, screen: Screen) -> None:
    browser.open(ball, screen)
    start, view = blue(browser), browser.boxes("#view")[0]
    x, y = view.x + start.middle[0], view.y + start.middle[1]

    browser.touch(((x - 30, y), (x - 45, y)), ((x + 30, y), (x + 45, y)))
    pinched = blue(browser)
    assert radius_of(pinched) == approx(1.5 * radius_of(start), rel=0.03)
    assert moved(start, pinched) == approx([0, 0], abs=1.5)

    browser.touch(((x - 30, y), (x + 10, y + 25)), ((x + 30, y), (x + 70, y + 25)))
    panned = blue(browser)
    assert panned.area == approx(pinched.area, rel=0.03)
    assert moved(pinched, panned) == approx([40, 25], abs=1.5)
    assert browser.script("return [visualViewport.scale, scrollY]") == [1, 0]

    # The ball is 1 m left of the middle. A sixth of a turn halves that.
    browser.press("#reset")
    view = browser.reveal("#view")
    browser.touch((view.at(0.1), numpy.add(view.at(0.1), (160 * numpy.pi / 3, 0))))
    assert moved(start, blue(browser))[0] == approx(radius_of(start), abs=2)


def test_the_mouse_and_the_keys_move_the_camera(browser: Browser, ball: Path) -> None:
    browser.open(ball)
    start, view = blue(browser), browser.boxes("#view")[0]
    browser.drag(view.at(), numpy.add(view.at(), (50, -20)), shift=True)
    panned = blue(browser)
    assert moved(start, panned) == approx([50, -20], abs=1)
    browser.mouse(
        "mouseWheel", numpy.add(view.at(0, 0), panned.middle), deltaX=0, deltaY=-600 * numpy.log(1.5)
    )
    zoomed = blue(browser)
    assert radius_of(zoomed) == approx(1.5 * radius_of(start), rel=0.03)
    assert moved(panned, zoomed) == approx([0, 0], abs=1.5)

    browser.find("#reset").send_keys(Keys.ENTER)
    browser.find("#view").send_keys("S", "-")
    keyed = blue(browser)
    assert radius_of(keyed) == approx(0.8 * radius_of(start), rel=0.03)
    assert keyed.middle[1] - view.height / 2 == approx(0.8 * (start.middle[1] + 20 - view.height / 2), abs=1)


def test_frames_play_and_the_plots_follow(browser: Browser, ball: Path) -> None:
    browser.open(ball, SIDEWAYS)
    start = blue(browser)
    browser.press("#scrub")
    assert browser.find("#clock").text.split() == ["frame", "5", "0.5", "s"]
    assert moved(start, blue(browser)) == approx([2 * radius_of(start), 0], abs=1.5)
    browser.find("#play").send_keys(Keys.ARROW_LEFT)
    assert "frame 4" in browser.find("#clock").text

    assert set(browser.texts(".x-title")) == {"time (s)"}
    plots = dict(zip(browser.texts(".y-title"), browser.texts("figure .keys"), strict=True))
    assert plots["kinetic energy (J)"] == "4"
    assert plots["momentum (kg·m/s)"] == "x 4y 0z 0"
    assert plots["centroid (m)"] == "x 0.8y 0z 0"
    browser.reveal("svg")
    browser.press(browser.boxes(".curve")[0].at(0.7))
    assert "frame 7" in browser.find("#clock").text
    assert browser.boxes(".cursor")[0].x == approx(browser.boxes(".curve")[0].at(0.7)[0], abs=2)

    Select(browser.find("#rate")).select_by_value("0.25")
    browser.press("#play")
    browser.wait_for("!document.querySelector('#clock').textContent.includes('frame 7')")
    browser.press("#play")
    paused = browser.find("#clock").text
    time.sleep(0.5)
    assert browser.find("#clock").text == paused

    browser.press("#objects label")
    assert blue(browser).area == 0


def test_the_readout_of_a_long_run_is_that_of_the_frame_shown(browser: Browser, studio: Studio) -> None:
    emitter = {"type": "particles", "rate": 1e4, "lifetime": 0.001}
    studio.run({"time": {"fps": 1000}, "objects": {"it": emitter}}, "--frames=5000", "--every=1237")
    browser.open(studio.render("a.html"), SMALL)
    browser.find("#play").send_keys(Keys.ARROW_RIGHT)
    born = numpy.genfromtxt(studio.folder / "run/stats/it.csv", delimiter=",", names=True)["born"][1237]
    assert born > 10_000 and f"{born:.0f}" in browser.texts("figure .keys")


@pytest.mark.parametrize(
    ("scene", "frame", "flags", "legend"),
    [
        ("cloth_flag", 20, [], []),
        ("dominoes", 30, ["--zoom=3"], []),
        ("fountain", 40, ["--color=speed", "--color-range=2:9"], ["Colour: speed (m/s)", "29"]),
        ("predator", 4, ["--color=id", "--color-range=0:500", "--zoom=4"], ["Colour: id", "0500"]),
        ("crossing", 40, ["--zoom=3"], ["Groups", "Floor plan"]),
    ],
)
def test_the_view_is_the_still(
    browser: Browser, studio: Studio, scene: str, frame: int, flags: list[str], legend: list[str]
) -> None:
    studio.sim(SCENES / f"{scene}.json", "--frames", frame, "--every=2", "--out=run")
    check_view_against_still(browser, studio, flags)
    assert browser.texts("#legend h2, #legend .scale") == legend


@pytest.mark.parametrize("kind", ["liquid", "waves"])
def test_water_is_that_of_the_still(browser: Browser, studio: Studio, kind: str) -> None:
    fill = [{"type": "box", "size": [1.6, 1, 4]}]
    liquid = {"domain": {"min": [0, 0, 0], "max": [2, 1, 1]}}
    waves = {"domain": {"min": [0, 0], "max": [2, 1]}, "bed": {"resolution": [2, 2], "heights": [0, 0.6] * 2}}
    water = {"type": kind, "cell_size": 0.1, "fill": fill} | (liquid if kind == "liquid" else waves)
    post = {
        "type": "collider",
        "shape": {"type": "box", "size": [0.2, 0.7, 0.2]},
        "position": [0.6, 0.35, 0.6],
    }
    studio.run({"objects": {"water": water, "post": post}}, "--frames=12", "--every=6")
    check_view_against_still(browser, studio, [])


@pytest.mark.parametrize("flags", [[], ["--color=x", "--fov=0"]])
def test_a_rope_and_a_hair_are_those_of_the_still(browser: Browser, studio: Studio, flags: list[str]) -> None:
    rod = {"type": "rod", "segments": 12, "start": "clamped"}
    rope = rod | {"points": [[0, 1, 0], [1, 1, 0]], "radius": 0.05}
    hair = rod | {"points": [[0, 1.2, 0], [1, 1.2, 0]], "radius": 4e-5}
    studio.run({"objects": {"rope": rope, "hair": hair}}, "--frames=10")
    check_view_against_still(browser, studio, flags)


def test_a_trail_is_as_long_as_its_seconds(browser: Browser, studio: Studio) -> None:
    studio.run(
        {"time": {"fps": 2}, "objects": {"it": {"type": "crowd", "groups": {"a": walkers(0, 99)}}}},
        "--frames=12",
    )
    views = {}
    for seconds in (0, 2, 4):
        browser.open(studio.render("a.html", f"--trail={seconds}"), SMALL)
        browser.find("#scrub").send_keys(Keys.END)
        views[seconds] = browser.pixels()
    short, long = (abs(views[seconds] - views[0]).max(axis=(0, 2)) > 10 for seconds in (2, 4))
    body = 2 * radius_of(blue_in(views[0]))
    assert short.sum() > 2 * body
    assert long.sum() + body / 2 == approx(2 * (short.sum() + body / 2), rel=0.1)


def test_a_lost_context_is_named_and_restored(browser: Browser, ball: Path) -> None:
    browser.open(ball, SMALL)
    before = browser.pixels()
    browser.script(
        "window.loss = document.querySelector('#view').getContext('webgl2')"
        ".getExtension('WEBGL_lose_context'); loss.loseContext()"
    )
    browser.wait_for("document.querySelector('#message').textContent.includes('graphics card')")
    browser.script("loss.restoreContext()")
    browser.wait_for("!document.querySelector('#message').checkVisibility()")
    assert (browser.pixels() == before).all()
    assert all("CONTEXT_LOST" in complaint for complaint in browser.complaints())


def test_without_webgl_the_page_says_so_and_still_plots(ball: Path) -> None:
    browser = Browser("--disable-3d-apis")
    try:
        browser.open(ball)
        browser.press("#scrub")
        assert "no WebGL 2" in browser.find("#message").text
        assert "x 1y 0z 0" in browser.texts("figure .keys")
        assert browser.complaints() == []
    finally:
        browser.driver.quit()


def test_after_back_the_controls_agree_with_the_view(browser: Browser, ball: Path) -> None:
    browser.open(ball, SMALL)
    browser.press("#scrub")
    browser.press("#objects label")
    browser.driver.get("about:blank")
    browser.driver.back()
    assert (blue(browser).area > 0) == browser.find("#objects input").is_selected()
    assert browser.find("#clock").text.split()[1] == browser.find("#scrub").get_property("value")


def test_images_play_on_a_phone(browser: Browser, studio: Studio) -> None:
    studio.sim(SCENES / "cat_to_owl.json", "--frames=20", "--every=10", "--out=run")
    page = studio.render("a.html")
    for screen in (UPRIGHT, SIDEWAYS):
        browser.open(page, screen)
        check_fit(browser)
        assert browser.boxes("#player")[0].at(1, 1)[1] <= screen.height
        first = browser.pixels("#slide")
        browser.press("#scrub")
        assert (browser.pixels("#slide") != first).any()
