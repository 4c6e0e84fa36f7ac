import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from browser import Browser


class Studio:
    """A folder in which `sim` makes runs and pages."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def sim(self, *words: object) -> None:
        done = subprocess.run([os.environ["SIM"], *map(str, words)], cwd=self.folder, capture_output=True)
        assert done.returncode == 0, done.stderr

    def run(self, scene: dict[str, Any], *flags: object, command: str = "run") -> None:
        (self.folder / "scene.json").write_text(json.dumps(scene))
        self.sim(command, "scene.json", "--out", "run", *flags)

    def render(self, name: str, *flags: object) -> Path:
        self.sim("render", "run", "--out", name, *flags)
        return self.folder / name


@pytest.fixture
def studio(tmp_path: Path) -> Studio:
    return Studio(tmp_path)


@pytest.fixture(scope="session")
def chromium() -> Iterator[Browser]:
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium: Browser) -> Iterator[Browser]:
    """Whatever a test does, the page must log no error, load nothing, and keep users' text as text."""
    yield chromium
    assert chromium.complaints() == []
    assert chromium.texts("#injected, [onerror]") == []
