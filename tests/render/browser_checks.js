// Added to a page by page_test.cpp. It acts as a user does, through the page's controls, and judges by what shows.

const failures = [];
const expect = (holds, what) => holds || failures.push(what);
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
window.addEventListener("error", ({ message }) => failures.push(message));

async function report(check) {
  await check().catch((error) => failures.push(String(error)));
  expect(!one("#injected, img[onerror]"), "a name became markup");
  expect(performance.getEntriesByType("resource").length === 0, "the page loaded something");
  const outcome = Object.assign(document.createElement("pre"), { id: "report" });
  outcome.textContent = failures.join("; ") || "passed";
  document.body.append(outcome);
}

/** The first object and one group of walkers are blue. */
function bluePixels() {
  const canvas = one("#view");
  const { data: bytes } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let i = 0; i < bytes.length; i += 4) count += bytes[i + 2] > bytes[i] + 60 && bytes[i + 2] > bytes[i + 1] + 25;
  return count;
}

function scrubTo(index) {
  one("#scrub").value = index;
  one("#scrub").dispatchEvent(new Event("input"));
}

async function checkRun() {
  const picture = () => one("#view").toDataURL();
  const cursor = () => Number(one(".cursor").getAttribute("x1"));
  const [atStart, cursorAtStart, blue] = [picture(), cursor(), bluePixels()];
  expect(blue > 100, "the view is blank");
  expect(one("#objects").textContent.includes("<img src=x onerror=alert(1)> {{data}}"), "the object's name is not shown");
  expect(one("#legend").textContent.includes('<i id="injected">&amp;'), "the group's name is not shown");

  scrubTo(6);
  expect(picture() !== atStart && one("#clock").textContent.includes("frame 6 · 0.6 s"), "scrubbing shows no other frame");
  expect(cursor() > cursorAtStart + 100 && one("figure .keys").textContent === "3", "the plot does not follow");
  one("#play").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
  expect(one("#scrub").value === "5", "the arrow keys do not step while a button has the focus");
  scrubTo(0);
  expect(picture() === atStart, "frame 0 has changed");

  scrubTo(8);
  const [atEnd, blueAtEnd] = [picture(), bluePixels()];
  one("#objects input").click();
  expect(bluePixels() < blueAtEnd - 100, "the object is not hidden");
  one("#objects input").click();
  expect(picture() === atEnd, "the object does not come back");
  scrubTo(0);

  for (const [name, clientX] of [["pointerdown", 100], ["pointermove", 180], ["pointerup", 180]]) {
    one("#view").dispatchEvent(new PointerEvent(name, { clientX, clientY: clientX / -2, buttons: 1, bubbles: true }));
  }
  expect(picture() !== atStart, "dragging does not orbit");
  one("#view").dispatchEvent(new MouseEvent("dblclick"));
  one("#view").dispatchEvent(new WheelEvent("wheel", { deltaY: -100 }));
  expect(bluePixels() > 1.2 * blue, "the wheel does not zoom");

  one("#play").click();
  await wait(410);
  one("#play").click();
  expect(one("#scrub").value === "4", `0.4 s of playing reach frame ${one("#scrub").value}`);
  await wait(300);
  expect(one("#scrub").value === "4", "it does not pause");
  expect(one("#view").width === 2 * one("#view").clientWidth, "the resting picture is not refined");
}

async function checkSweep() {
  const dots = all("circle").map((dot) => ["cx", "cy"].map((name) => Number(dot.getAttribute(name))));
  expect(dots.length === 3, "there is not a dot for each run with a result");
  // The results are 1, 4 and 9 at 1, 2 and 3.
  expect(Math.abs((dots[1][0] - dots[0][0]) / (dots[2][0] - dots[0][0]) - 1 / 2) < 0.01, "the dots are misplaced along x");
  expect(Math.abs((dots[1][1] - dots[0][1]) / (dots[2][1] - dots[0][1]) - 3 / 8) < 0.01, "the dots are misplaced along y");
  expect(one("#across").textContent.includes('<i id="injected">'), "the varied path is not offered");
  expect(all("#results tr").length === 5, "the table lacks a run");
  await wait(100);
  expect(one("#sheet img").naturalWidth === 300, "the sheet does not show");
}

/** The statistic is half the frame's number. */
async function checkReadout() {
  for (const [index, expected] of [[1, "5144"], [3, "15432"], [4, "20576"], [5, "25000"]]) {
    scrubTo(index);
    expect(one("figure .keys").textContent === expected, `${expected} reads ${one("figure .keys").textContent}`);
  }
}

/** Sets controls of the page in the frame, leaves it and goes back. Whatever the controls say then must show. */
async function checkAfterBack(changes, shownBy) {
  const frame = one("iframe");
  const loaded = () => new Promise((resolve) => frame.addEventListener("load", resolve, { once: true })).then(() => wait(200));
  const control = (selector) => frame.contentDocument.querySelector(selector);
  const state = () => changes.map(([selector, key]) => control(selector)[key]).join();
  await loaded();
  const shownAt = new Map([[state(), shownBy(control)]]);
  for (const [selector, key, value] of changes) {
    control(selector)[key] = value;
    for (const name of ["input", "change"]) control(selector).dispatchEvent(new Event(name));
  }
  await wait(200);
  expect(![...shownAt.values()].includes(shownBy(control)), "the controls do nothing");
  shownAt.set(state(), shownBy(control));

  frame.contentWindow.location.assign("away.html");
  await loaded();
  history.back();
  await loaded();
  expect(shownAt.get(state()) === shownBy(control), `the controls say ${state()}, and the page shows something else`);
}

const checkSweepAfterBack = () => checkAfterBack([["#across", "value", "0"]], (find) => find("#plots").innerHTML);

const checkRunAfterBack = () => checkAfterBack(
  [["#scrub", "value", "5"], ["#objects input", "checked", false], ["#subject", "selectedIndex", 1]],
  (find) => find("#clock").textContent + find("#view").toDataURL(),
);
