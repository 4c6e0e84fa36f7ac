"""What the tests of several pages share."""

from dataclasses import dataclass

import numpy
from browser import Browser, Point

MARKUP = '</script><i id="injected">&amp;<img src=x onerror=alert(1)> {{data}}' + "unbroken" * 8
CONTROLS = "button, select, [type=range], label"


@dataclass
class Patch:
    """Some pixels of a picture, measured in the pixels of CSS."""

    area: float
    middle: Point


def blue_in(pixels: numpy.ndarray, pixel_ratio: int = 1) -> Patch:
    """The first object of a scene is blue."""
    red, green, blue = pixels.transpose(2, 0, 1)
    rows, columns = numpy.nonzero((blue > red + 60) & (blue > green + 25))
    middle = (columns.mean() / pixel_ratio, rows.mean() / pixel_ratio) if len(rows) else (0, 0)
    return Patch(len(rows) / pixel_ratio**2, middle)


def check_fit(browser: Browser) -> None:
    """Nothing sticks out sideways, and on a phone a finger can hit every control."""
    assert browser.script("return [innerWidth, document.documentElement.scrollWidth <= innerWidth]") == [
        browser.screen.width,
        True,
    ]
    controls = browser.boxes(CONTROLS)
    assert controls
    if browser.screen.touch:
        assert min(min(box.width, box.height) for box in controls) >= 43.5
