"""Headless Chromium as a desktop or a phone. Input goes through the browser, as a user's does."""

import base64
import io
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

Point = tuple[float, float]


@dataclass(frozen=True)
class Screen:
    width: int
    height: int
    touch: bool
    pixel_ratio: int = 1


DESKTOP = Screen(1100, 640, touch=False)
UPRIGHT = Screen(360, 740, touch=True, pixel_ratio=2)
SIDEWAYS = Screen(740, 340, touch=True)


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    def at(self, across: float = 0.5, down: float = 0.5) -> Point:
        return self.x + across * self.width, self.y + down * self.height

    def overlaps(self, other: "Box") -> bool:
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return across > 0.5 and down > 0.5


class Browser:
    def __init__(self, *flags: str) -> None:
        options = webdriver.ChromeOptions()
        for flag in (
            "--headless",
            "--use-angle=swiftshader",
            "--enable-unsafe-swiftshader",
            "--disable-gpu-compositing",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-features=BackForwardCache",
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            *flags,
        ):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.driver.set_script_timeout(120)
        self.screen = DESKTOP

    def command(self, name: str, **arguments: Any) -> Any:
        return self.driver.execute_cdp_cmd(name, arguments)

    def script(self, source: str, *arguments: Any) -> Any:
        return self.driver.execute_script(source, *arguments)

    def wait_for(self, condition: str) -> None:
        WebDriverWait(self.driver, 120, 0.02).until(lambda _: self.script(f"return {condition}"))

    def settle(self) -> None:
        """Waits until the input so far has been answered and drawn."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        self.wait_for("!document.querySelector('[aria-busy=true]')")

    def use(self, screen: Screen) -> None:
        self.screen = screen
        self.command(
            "Emulation.setDeviceMetricsOverride",
            width=screen.width,
            height=screen.height,
            deviceScaleFactor=screen.pixel_ratio,
            mobile=screen.touch,
        )
        self.command("Emulation.setTouchEmulationEnabled", enabled=screen.touch, maxTouchPoints=5)

    def open(self, page: Path, screen: Screen = DESKTOP) -> None:
        self.driver.get("about:blank")
        self.use(screen)
        self.driver.get(page.as_uri())
        self.settle()

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        return self.script(
            "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)", selector
        )

    def boxes(self, selector: str) -> list[Box]:
        """Those of the elements that show, from the window's corner."""
        found = self.script(
            "return [...document.querySelectorAll(arguments[0])].filter((one) => one.checkVisibility())"
            ".map((one) => one.getBoundingClientRect()).map((r) => [r.x, r.y, r.width, r.height])",
            selector,
        )
        return [Box(*sides) for sides in found]

    def reveal(self, selector: str) -> Box:
        self.script("arguments[0].scrollIntoView({block: 'nearest'})", self.find(selector))
        return self.boxes(selector)[0]

    def pixels(self, selector: str = "#view") -> numpy.ndarray:
        """What the screen shows of an element, as rows of red, green and blue."""
        box = self.reveal(selector)
        self.settle()
        shot = self.command("Page.captureScreenshot", optimizeForSpeed=True)
        image = Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("RGB")
        sides = (*box.at(0, 0), *box.at(1, 1))
        return numpy.asarray(image.crop([round(side * self.screen.pixel_ratio) for side in sides]), dtype=int)

    def touch(self, *strokes: tuple[Point, Point], steps: int = 2) -> None:
        """A finger for each stroke, all at once."""
        for step in range(steps + 1):
            places = [
                numpy.add(start, numpy.subtract(end, start) * step / max(steps, 1)) for start, end in strokes
            ]
            points = [{"id": finger, "x": x, "y": y} for finger, (x, y) in enumerate(places)]
            self.command(
                "Input.dispatchTouchEvent", type="touchMove" if step else "touchStart", touchPoints=points
            )
        self.command("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def mouse(self, kind: str, place: Point, **more: Any) -> None:
        self.command("Input.dispatchMouseEvent", type=kind, x=place[0], y=place[1], **more)

    def drag(self, start: Point, end: Point, shift: bool = False) -> None:
        """By a finger or the mouse, whichever the screen has."""
        if self.screen.touch:
            return self.touch((start, end), steps=0 if start == end else 2)
        for kind, place in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.mouse(kind, place, button="left", clickCount=1, modifiers=8 if shift else 0)

    def press(self, target: str | Point) -> None:
        place = self.reveal(target).at() if isinstance(target, str) else target
        self.drag(place, place)
        self.settle()

    def complaints(self) -> list[str]:
        """The console's errors and warnings, and all that pages have asked for, since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        loaded = [
            request["request"]["url"]
            for request in requests
            if request["documentURL"].startswith("file:")
            and request["request"]["url"] != request["documentURL"]
        ]
        messages = [entry["message"] for entry in self.driver.get_log("browser")]
        # The emulated graphics card remarks on being read back for the screen.
        return [address for address in loaded if not address.startswith("data:")] + [
            message for message in messages if "GPU stall due to ReadPixels" not in message
        ]
