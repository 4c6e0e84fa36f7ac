// The page of a run: the view, the switches of the objects, and the legend.

const drawnObjects = data.objects.filter(({ parts }) => parts);
const viewer = new Viewer(byId("view"), data.view, drawnObjects);
const switches = drawnObjects.map(() => element("input", { type: "checkbox", checked: true, autocomplete: "off", onchange: drawFrame }));

function drawFrame() {
  moveCursors();
  viewer.show(frameIndex, drawnObjects.filter((_, i) => switches[i].checked));
}

function resetView() {
  viewer.camera.reset();
  viewer.redraw();
}

window.addEventListener("error", ({ message }) => viewer.say(`The scene cannot be drawn: ${message}`));
window.addEventListener("unhandledrejection", ({ reason }) => viewer.say(`The scene cannot be unpacked: ${reason}`));
byId("objects").append(...drawnObjects.map(({ name, swatch }, i) => element("label", {}, switches[i], colorKey(swatch, name))));
byId("legend").append(...sceneLegend(data.legend));
for (const follow of [followPointers, followWheel, followKeys]) follow(byId("view"), viewer.camera, () => viewer.redraw());
byId("view").addEventListener("dblclick", resetView);
byId("reset").addEventListener("click", resetView);
showFrame(0);
addStatistics().then(unpackAllBlobs);
