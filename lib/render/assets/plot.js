// Small line plots in SVG.

const PLOT = { width: 360, height: 150, left: 54, right: 346, top: 8, bottom: 128 };

/** Maps the finite values onto the pixels from `start` to `end`, and chooses round ticks. */
function linearAxis(values, start, end) {
  let low = Infinity;
  let high = -Infinity;
  for (const value of values.filter(Number.isFinite)) {
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  if (low > high) low = high = 0;
  // What varies only by rounding is drawn level.
  if (high - low <= 1e-12 * Math.abs(high)) {
    const margin = Math.abs(high) / 10 || 1;
    [low, high] = [low - margin, high + margin];
  }
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * ([1, 2, 5].find((factor) => (high - low) / (power * factor) <= 5) ?? 10);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
  return {
    ticks: ticks.map((value) => ({ value, label: formatNumber(value, 14) })),
    toPixel: (value) => start + ((value - low) / (high - low)) * (end - start),
    fromPixel: (pixel) => low + ((pixel - start) / (end - start)) * (high - low),
  };
}

class Plot {
  /** Each curve is {x, y, color}, with optional `dots`: a tooltip for each point. `ticks` and `unit` are of x. */
  constructor(title, curves, { ticks, unit = "" }) {
    this.figure = byId("plot").content.firstElementChild.cloneNode(true);
    this.figure.querySelector("figcaption").textContent = title;
    this.svg = this.figure.querySelector("svg");
    this.svg.setAttribute("viewBox", `0 0 ${PLOT.width} ${PLOT.height}`);
    this.svg.setAttribute("aria-label", title);

    this.y = linearAxis(curves.flatMap((curve) => [...curve.y]), PLOT.bottom, PLOT.top);
    const left = Math.max(PLOT.left, ...this.y.ticks.map(({ label }) => 8 + 6.2 * label.length));
    this.x = linearAxis(curves.flatMap((curve) => [...curve.x]), left, PLOT.right);
    for (const { value, label } of this.y.ticks) {
      const y = this.y.toPixel(value);
      this.add("line", { class: "rule", x1: left, x2: PLOT.right, y1: y, y2: y });
      this.add("text", { x: left - 6, y: y + 3.5, "text-anchor": "end" }).textContent = label;
    }
    for (const { value, label } of ticks ?? this.x.ticks) {
      this.add("text", { x: this.x.toPixel(value), y: PLOT.bottom + 16, "text-anchor": "middle" }).textContent = label + unit;
    }
    for (const curve of curves) this.addCurve(curve);
  }

  add(tag, attributes, parent = this.svg) {
    const made = document.createElementNS(this.svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return parent.appendChild(made);
  }

  addCurve({ x, y, color, dots }) {
    let path = "";
    y.forEach((value, i) => {
      if (!Number.isFinite(value)) return;
      const cx = this.x.toPixel(x[i]).toFixed(1);
      const cy = this.y.toPixel(value).toFixed(1);
      // An empty cell breaks the line; "h0" shows a point that stands alone.
      path += Number.isFinite(y[i - 1]) ? `L${cx} ${cy}` : `M${cx} ${cy}h0`;
      if (dots) this.add("title", {}, this.add("circle", { cx, cy, r: 3, fill: color })).textContent = dots[i];
    });
    this.add("path", { class: "curve", d: path, stroke: color, "pointer-events": "none" });
  }

  /** Each key is {color, label}. */
  showKeys(keys) {
    this.figure.querySelector(".keys").replaceChildren(...keys.map(({ color, label }) => colorKey(color, label)));
  }

  showCursor(x) {
    this.cursor ??= this.add("line", { class: "cursor", y1: PLOT.top, y2: PLOT.bottom });
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, this.x.toPixel(x).toFixed(1));
  }

  /** Calls `choose(x)` for a click or a drag. */
  onChoose(choose) {
    const listener = (event) => {
      if (event.buttons !== 1) return;
      const box = this.svg.getBoundingClientRect();
      choose(this.x.fromPixel(((event.clientX - box.left) / box.width) * PLOT.width));
    };
    for (const name of ["pointerdown", "pointermove"]) this.svg.addEventListener(name, listener);
  }
}
