// What all pages need. Names from the run only ever enter the page as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
byId("note").textContent = data.note;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const seriesColor = (index) => data.theme.series[index % data.theme.series.length];
const pngAddress = (base64) => `data:image/png;base64,${base64}`;
const withUnit = (name, unit) => (unit ? `${name} (${unit})` : name);
const inWords = (name) => name.replaceAll("_", " ");

/** A function that calls `make` only once for each argument. */
function remembered(make) {
  const made = new Map();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key);
}

/** A new element. Strings among the children become text. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A square with a stripe of each colour, and a label beside it. */
function colorKey(colors, ...label) {
  const swatch = element("span", { className: "swatch" });
  const stripes = colors.map((color, i) => `${color} ${(100 * i) / colors.length}% ${(100 * (i + 1)) / colors.length}%`);
  swatch.style.background = `linear-gradient(to right, ${stripes.join()})`;
  return element("span", {}, swatch, ...label);
}

function formatNumber(value, digits = 4) {
  if (!Number.isFinite(value)) return "–";
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-3 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

/** As `formatNumber`, but a count is exact, and no digit before the point is rounded to a zero. */
function formatReadout(value, digits = 4) {
  if (Number.isSafeInteger(value)) return String(value);
  return formatNumber(value, Math.abs(value) < 1e6 ? Math.max(digits, Math.abs(value).toFixed(0).length) : digits);
}

/** The index of the value nearest to `wanted` in a rising array. */
function nearestIndex(values, wanted) {
  let low = 0;
  let high = values.length - 1;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (values[middle] <= wanted) low = middle;
    else high = middle;
  }
  return wanted - values[low] <= values[high] - wanted ? low : high;
}

/** Items by `keyOf(item)`, in the order in which the keys first appear. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
