// Moves a camera by fingers, the mouse and the keyboard. Each function calls `changed` after every move.

function fromMiddle(canvas, { clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
}

/** What lies between two fingers stays between them. */
function pinch(camera, from, to, other) {
  const span = ({ x, y }) => Math.max(Math.hypot(x - other.x, y - other.y), 1);
  camera.pan((to.x - from.x) / 2, (to.y - from.y) / 2);
  camera.magnify(span(to) / span(from), (to.x + other.x) / 2, (to.y + other.y) / 2);
}

function followPointers(canvas, camera, changed) {
  const pressed = new Map();
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    if (pressed.size < 2) pressed.set(event.pointerId, fromMiddle(canvas, event));
  });
  for (const end of ["pointerup", "pointercancel"]) canvas.addEventListener(end, ({ pointerId }) => pressed.delete(pointerId));
  canvas.addEventListener("pointermove", (event) => {
    if (!pressed.has(event.pointerId)) return;
    const from = pressed.get(event.pointerId), to = fromMiddle(canvas, event);
    const other = [...pressed.values()].find((place) => place !== from);
    pressed.set(event.pointerId, to);
    if (other) pinch(camera, from, to, other);
    else if (event.shiftKey || event.buttons > 1) camera.pan(to.x - from.x, to.y - from.y);
    else camera.orbit(to.x - from.x, to.y - from.y);
    changed();
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}

function followWheel(canvas, camera, changed) {
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { x, y } = fromMiddle(canvas, event);
    // A pinch on a touchpad comes as small turns of the wheel with Control held.
    camera.magnify(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 600)), x, y);
    changed();
  }, { passive: false });
}

function followKeys(canvas, camera, changed) {
  const ways = { a: [-20, 0], d: [20, 0], w: [0, -20], s: [0, 20] };
  const factors = { "+": 1.25, "=": 1.25, "-": 0.8 };
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const way = ways[event.key.toLowerCase()];
    if (way) camera[event.shiftKey ? "pan" : "orbit"](...way);
    else if (factors[event.key]) camera.magnify(factors[event.key]);
    else return;
    changed();
  });
}
