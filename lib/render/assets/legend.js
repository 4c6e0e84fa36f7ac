// What the colours mean.

/** The scale of numbers, from 0 to 1, in few enough steps that points of one colour can be drawn together. */
function rampColor(fraction) {
  const { ramp } = data.theme, place = (Math.round(clamp(fraction, 0, 1) * 32) / 32) * (ramp.length - 1);
  const below = Math.min(Math.floor(place), ramp.length - 2);
  return `color-mix(in srgb-linear, ${ramp[below]}, ${ramp[below + 1]} ${100 * (place - below)}%)`;
}

/** A strip of the scale between its ends. */
function rampKey(low, high) {
  const ramp = element("span", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${data.theme.ramp.join()})`;
  const digits = clamp(Math.ceil(Math.log10(Math.abs(high) / (high - low || Infinity))) + 2, 3, 15) || 3;
  const [from, to] = [low, high].map((end) => formatReadout(Math.abs(end) < (high - low) / 1000 ? 0 : end, digits));
  return element("span", { className: "scale" }, element("span", {}, from), ramp, element("span", {}, to));
}

/** Nothing where there are no keys. */
function legendSection(title, keys) {
  return keys.length > 0 ? element("section", {}, element("h2", {}, title), element("div", { className: "keys" }, ...keys)) : "";
}

const colorKeys = (keys) => keys.map(({ color, label }) => colorKey([color], label));

/** The sections for what `legend_data` in scene_data.cpp gives, to which a sweep adds its objects. */
function sceneLegend(legend) {
  if (!legend) return [];
  const { column, unit, range, groups, plan, objects = [] } = legend;
  const repeats = groups.length > data.theme.series.length ? " (colours repeat)" : "";
  return [
    legendSection(`Colour: ${withUnit(column, unit)}`, range ? [rampKey(...range)] : []),
    legendSection((column ? `Colour: ${column}` : "Groups") + repeats, colorKeys(groups)),
    legendSection("Floor plan", colorKeys(plan)),
    legendSection("Objects", objects.map(({ swatch, name }) => colorKey(swatch, name))),
  ];
}
