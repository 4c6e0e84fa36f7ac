// The page of a run: the view, the switches of the objects, and the statistics.

/** In milliseconds. A moving picture is drawn coarsely, and again finely once it has rested this long. */
const REST_BEFORE_REFINING = 120;

const viewer = new Viewer(byId("view"), data.view);
const hiddenObjects = new Set();
let refining = null;
let plotCursors = [];

function drawView(samples) {
  const shown = data.objects.filter((object) => object.parts && !hiddenObjects.has(object));
  const showGround = ![...hiddenObjects].some((object) => object.ground);
  viewer.draw(shown.flatMap((object) => partsOf(object, frameIndex)), showGround, samples);
}

function redraw() {
  drawView(1);
  clearTimeout(refining);
  refining = setTimeout(() => playing || drawView(2), REST_BEFORE_REFINING);
}

function drawFrame() {
  for (const moveCursor of plotCursors) moveCursor();
  redraw();
}

/** A plot for each statistic of the object; NAME_x, NAME_y and NAME_z share one. */
function showStatistics(object) {
  const [, time, ...columns] = object.statistics.map(({ name, values, readouts }) => (
    { name, y: blob(values, Float64Array), readouts: blob(readouts, Float64Array) }));
  const groups = groupBy(columns, ({ name }) => name.replace(/_[xyz]$/, ""));
  byId("plots").replaceChildren();
  plotCursors = [...groups].map(([stem, members]) => {
    const curves = members.map((member, i) => ({ ...member, x: time.y, color: seriesColor(i) }));
    const plot = new Plot(members.length > 1 ? stem : members[0].name, curves, { unit: " s" });
    plot.onChoose((chosen) => seek(nearestIndex(times, chosen)));
    byId("plots").append(plot.figure);
    return () => {
      const axisOf = (name) => (members.length > 1 ? `${name.at(-1)} ` : "");
      plot.showCursor(times[frameIndex]);
      plot.showKeys(curves.map(({ name, readouts, color }) => ({ color, label: axisOf(name) + formatReadout(readouts[frameIndex]) })));
    };
  });
}

function addSwitches() {
  for (const object of data.objects.filter(({ parts }) => parts)) {
    const box = element("input", { type: "checkbox", checked: true, autocomplete: "off" });
    box.style.accentColor = object.color;
    box.addEventListener("change", () => {
      if (box.checked) hiddenObjects.delete(object);
      else hiddenObjects.add(object);
      redraw();
    });
    byId("objects").append(element("label", {}, box, " ", object.name));
  }
}

function addLegend({ title, range, swatches }) {
  byId("legend").append(...swatches.map(({ color, label }) => colorKey(color, label)));
  if (!range) return;
  const ramp = element("span", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${data.theme.ramp.join()})`;
  const [low, high] = range.map((end) => element("span", {}, formatReadout(end, 3)));
  byId("legend").append(element("span", {}, title), low, ramp, high);
}

function addStatistics() {
  const subjects = data.objects.filter(({ statistics }) => statistics.length > 2);
  byId("statistics").hidden = subjects.length === 0;
  byId("subject").append(...subjects.map(({ name }) => new Option(name)));
  byId("subject").addEventListener("change", ({ target }) => {
    showStatistics(subjects[target.selectedIndex]);
    showFrame(frameIndex);
  });
  if (subjects.length > 0) showStatistics(subjects[0]);
}

addSwitches();
addLegend(data.view.legend);
addStatistics();
viewer.camera.listen(byId("view"), redraw);
window.addEventListener("resize", redraw);
showFrame(0);
