// Small plots in SVG, of lines and of points.

const PLOT = { width: 340, height: 170, right: 322, top: 10, bottom: 150 };
/** How far from a point a finger may come down and still choose it, in the units of PLOT. */
const PLOT_REACH = 24;
/** Points that are closer than this cannot be chosen apart. */
const PLOT_OVERLAP = 2;

/** Up to six multiples of 1, 2 or 5 times a power of ten, between the two. */
function roundValues(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * ([1, 2, 5].find((factor) => (high - low) / (power * factor) <= 5) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

/** Maps the finite values of the lists onto the pixels from `start` to `end`, and chooses round ticks. */
function linearAxis(lists, start, end) {
  let low = Infinity;
  let high = -Infinity;
  for (const list of lists) {
    for (const value of list) {
      if (!Number.isFinite(value)) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }
  if (low > high) low = high = 0;
  // What varies only by rounding is drawn level.
  if (high - low <= 1e-12 * Math.abs(high)) {
    const margin = Math.abs(high) / 10 || 1;
    [low, high] = [low - margin, high + margin];
  }
  return {
    ticks: roundValues(low, high).map((value) => ({ value, label: formatNumber(value, 14) })),
    toPixel: (value) => start + ((value - low) / (high - low)) * (end - start),
    fromPixel: (pixel) => low + ((pixel - start) / (end - start)) * (high - low),
  };
}

class Plot {
  /** Each curve is {x, y, color}. With `items`, one for each value, its points are drawn and can be chosen. */
  constructor(title, curves, { xTitle, yTitle, ticks }) {
    this.curves = curves;
    this.figure = byId("plot").content.firstElementChild.cloneNode(true);
    for (const [selector, text] of [["figcaption", title], [".x-title", xTitle], [".y-title", yTitle]]) {
      this.figure.querySelector(selector).textContent = text;
    }
    this.svg = this.figure.querySelector("svg");
    this.svg.setAttribute("viewBox", `0 0 ${PLOT.width} ${PLOT.height}`);
    this.svg.setAttribute("aria-label", `${yTitle} against ${xTitle}`);
    this.addAxes(ticks);
    // One path for each colour, since a hundred thousand elements would bring a page to a halt.
    for (const [color, alike] of groupBy(curves, (curve) => curve.color)) this.addCurves(color, alike);
  }

  add(tag, attributes) {
    const made = document.createElementNS(this.svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return this.svg.appendChild(made);
  }

  addAxes(ticks) {
    this.y = linearAxis(this.curves.map((curve) => curve.y), PLOT.bottom, PLOT.top);
    const left = 10 + 6.4 * Math.max(4, ...this.y.ticks.map(({ label }) => label.length));
    this.x = linearAxis(this.curves.map((curve) => curve.x), left, PLOT.right);
    for (const { value, label } of this.y.ticks) {
      const y = this.y.toPixel(value);
      this.add("line", { class: "rule", x1: left, x2: PLOT.right, y1: y, y2: y });
      this.add("text", { x: left - 8, y: y + 3.5, "text-anchor": "end" }).textContent = label;
    }
    for (const { value, label } of ticks ?? this.x.ticks) {
      const x = this.x.toPixel(value), halfWidth = 3.2 * label.length;
      this.add("line", { class: "rule", x1: x, x2: x, y1: PLOT.top, y2: PLOT.bottom + 4 });
      this.add("text", { x: clamp(x, halfWidth, PLOT.width - halfWidth), y: PLOT.bottom + 16, "text-anchor": "middle" }).textContent = label;
    }
  }

  /** Calls `visit(x, y, index)` with the place of each finite value. */
  eachPoint({ x, y }, visit) {
    y.forEach((value, i) => Number.isFinite(value) && visit(this.x.toPixel(x[i]), this.y.toPixel(value), i));
  }

  addCurves(color, curves) {
    let lines = "";
    const dots = new Set();
    for (const curve of curves) {
      this.eachPoint(curve, (x, y, i) => {
        // An empty cell breaks the line; "h0" shows a point that stands alone.
        if (curve.y.length > 1 || !curve.items) lines += `${Number.isFinite(curve.y[i - 1]) ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}h0`;
        if (curve.items) dots.add(`M${Math.round(2 * x) / 2} ${Math.round(2 * y) / 2}h0`);
      });
    }
    if (lines) this.add("path", { class: "curve", d: lines }).style.stroke = color;
    if (dots.size > 0) this.add("path", { class: "dots", d: [...dots].join("") }).style.stroke = color;
  }

  showKeys(keys) {
    this.figure.querySelector(".keys").replaceChildren(...keys);
  }

  showCursor(x) {
    this.cursor ??= this.add("line", { class: "cursor", y1: PLOT.top, y2: PLOT.bottom });
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, this.x.toPixel(x).toFixed(1));
  }

  placeOf({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  /** Calls `choose(x)` for a click or a drag, but not for a finger that only lands here to scroll the page. */
  onChooseX(choose) {
    const listener = (event) => choose(this.x.fromPixel(this.placeOf(event).x));
    this.svg.addEventListener("click", listener);
    this.svg.addEventListener("pointermove", (event) => event.buttons === 1 && Math.abs(event.movementX) > Math.abs(event.movementY) && listener(event));
  }

  /** The points that can be chosen, as {x, y, item}, from left to right. */
  get points() {
    if (this.sortedPoints) return this.sortedPoints;
    const points = [];
    for (const curve of this.curves) this.eachPoint(curve, (x, y, i) => points.push({ x, y, item: curve.items[i] }));
    return (this.sortedPoints = points.sort((a, b) => a.x - b.x || b.y - a.y));
  }

  /** Undefined if none is within reach. */
  pointNear(event) {
    const place = this.placeOf(event);
    let nearest, least = PLOT_REACH ** 2;
    for (const point of this.points) {
      const away = (point.x - place.x) ** 2 + (point.y - place.y) ** 2;
      if (away < least) [nearest, least] = [point, away];
    }
    return nearest;
  }

  /**
   * Calls `choose(item, items)` for a click on a point, or Enter; `items` are those of all points at that place.
   * The point under the pointer or the arrow keys is described.
   */
  onChoosePoint(choose, describe) {
    const ring = this.add("circle", { class: "ring", r: 0 }), readout = element("span", { ariaLive: "polite" });
    let marked;
    const mark = (point) => {
      marked = point;
      for (const [name, value] of Object.entries({ cx: point?.x, cy: point?.y, r: point && 6 })) ring.setAttribute(name, value ?? 0);
      readout.textContent = point ? describe(point.item) : "";
      this.svg.style.cursor = point ? "pointer" : "";
    };
    const isUnderMark = ({ x, y }) => Math.hypot(x - marked.x, y - marked.y) < PLOT_OVERLAP;
    const chooseMarked = () => choose(marked.item, this.points.filter(isUnderMark).map(({ item }) => item));
    this.showKeys([readout]);
    this.figure.classList.add("choosable");
    for (const [name, value] of [["tabindex", 0], ["role", "application"]]) this.svg.setAttribute(name, value);
    this.svg.addEventListener("pointermove", (event) => mark(this.pointNear(event)));
    this.svg.addEventListener("click", (event) => {
      mark(this.pointNear(event));
      if (marked) chooseMarked();
    });
    this.svg.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) mark(this.points[clamp(this.points.indexOf(marked) + step, 0, this.points.length - 1)]);
      else if (event.key === "Enter" && marked) chooseMarked();
      else return;
      event.preventDefault();
    });
  }
}
