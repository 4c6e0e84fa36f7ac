// The page of a sweep: each result against a varied value. A point leads to its run.

const MOST_TICKS = 5;
const NO_VALUE_COLOR = "#9aa1ab";

/** What a plot may be drawn against or coloured by, the paths with the most values first. */
const choices = [...[...variedColumns].sort((a, b) => distinctIn(b).length - distinctIn(a).length), ...(labelColumn < 0 ? [] : [labelColumn])];

/** The column's distinct numbers, rising, and without its blanks; null if it holds anything else. */
const numbersIn = remembered((column) => {
  const numbers = distinctIn(column).filter((cell) => cell !== "").map(Number);
  return column !== labelColumn && numbers.length > 0 && numbers.every(Number.isFinite) ? numbers.sort((a, b) => a - b) : null;
});

/** Values that span two powers of ten, and would crowd at one end without. Uniform samples from 0 span as much. */
function suitsLogarithms(numbers) {
  if (!(numbers?.[0] > 0 && numbers.at(-1) >= 100 * numbers[0])) return false;
  const lopsidedness = (values) => (
    Math.abs(values.reduce((sum, value) => sum + value - values[0], 0) / values.length / (values.at(-1) - values[0]) - 0.5));
  return lopsidedness(numbers.map(Math.log10)) < lopsidedness(numbers);
}

const someOf = (items) => items.filter((_, index) => index % Math.ceil(items.length / MOST_TICKS) === 0);

/** Round numbers between the two, for a logarithmic axis. */
function logarithmicTicks(low, high) {
  const first = Math.floor(Math.log10(low));
  const powers = Array.from({ length: Math.ceil(Math.log10(high)) - first + 1 }, (_, i) => first + i);
  const within = (factors) => powers.flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`))).filter((value) => value >= low && value <= high);
  return someOf([within([1]), within([1, 2, 5])].find((values) => values.length >= 3) ?? roundValues(low, high));
}

/** Values that are not numbers stand side by side. */
function placingOfTexts(column) {
  const cells = distinctIn(column), indexOf = new Map(cells.map((cell, index) => [cell, index]));
  const shown = someOf(cells), letters = Math.floor(44 / shown.length);
  const shortened = (text) => (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);
  return { place: (cell) => indexOf.get(cell), ticks: shown.map((cell) => ({ value: indexOf.get(cell), label: shortened(cellText(column, cell)) })) };
}

/** Where a cell of the column lies along x. Blanks stand apart, left of the numbers. */
function placing(column, logarithmic) {
  const numbers = numbersIn(column);
  if (!numbers) return placingOfTexts(column);
  const scaled = logarithmic ? Math.log10 : Number, [low, high] = [numbers[0], numbers.at(-1)];
  const values = low === high ? [low] : (logarithmic ? logarithmicTicks : roundValues)(low, high);
  const ticks = values.map((value) => ({ value: scaled(value), label: formatNumber(value, 14) }));
  const apart = scaled(low) - ((scaled(high) - scaled(low)) / 3 || 1);
  if (distinctIn(column).includes("")) ticks.push({ value: apart, label: AS_IN_SCENE });
  return { place: (cell) => (cell === "" ? apart : scaled(Number(cell))), ticks };
}

/** A colour for each value, or the scale for more numbers than there are colours. */
function coloring(column) {
  const cells = distinctIn(column), numbers = numbersIn(column), { series } = data.theme;
  if (cells.length <= series.length || !numbers) {
    const colors = new Map(cells.map((cell, i) => [cell, seriesColor(i)]));
    const keys = cells.length <= series.length ? cells.map((cell) => colorKey([colors.get(cell)], cellText(column, cell))) : [`${cells.length} values; colours repeat`];
    return { colorOf: (row) => colors.get(row[column]), keys };
  }
  const logarithmic = suitsLogarithms(numbers), scaled = logarithmic ? Math.log10 : Number, [low, high] = [numbers[0], numbers.at(-1)];
  const fraction = (cell) => (scaled(Number(cell)) - scaled(low)) / (scaled(high) - scaled(low));
  return {
    colorOf: (row) => (row[column] === "" ? NO_VALUE_COLOR : rampColor(fraction(row[column]))),
    keys: [rampKey(low, high), logarithmic ? "logarithmic" : "", cells.includes("") ? colorKey([NO_VALUE_COLOR], AS_IN_SCENE) : ""],
  };
}

/** A line joins the runs that differ only in what is along x. Sampled runs differ in more, and so stand alone. */
function linesAcross(across, colored, place) {
  const others = [...variedColumns, ...colored].filter((column) => column !== across);
  const keyOf = (row) => (numbersIn(across) && row[across] === "" ? row[0] : JSON.stringify(others.map((column) => row[column])));
  return [...groupBy([...data.rows].sort((a, b) => place(a[across]) - place(b[across])), keyOf).values()];
}

function showPlots() {
  const across = Number(byId("across").value);
  const colored = [...byId("lines").selectedOptions].map(({ value }) => Number(value));
  const { place, ticks } = placing(across, byId("logarithmic").checked);
  const { colorOf, keys } = colored.length > 0 ? coloring(colored[0]) : { colorOf: () => seriesColor(0), keys: [] };
  const lines = linesAcross(across, colored, place).map((rows) => ({ items: rows, x: rows.map((row) => place(row[across])), color: colorOf(rows[0]) }));
  byId("colors").replaceChildren(legendSection(`Colour: ${colored.map(columnTitle)}`, keys));
  byId("plots").replaceChildren(...resultColumns.filter((column) => distinctIn(column).length > 1).map((column) => {
    // The last frame of a run that is not complete is no result: it would only flatten the plot.
    const name = data.columns[column], resultOf = (row) => (isComplete(row) ? numberIn(row[column]) : NaN);
    const plot = new Plot(name, lines.map(({ items, x, color }) => ({ items, x, color, y: items.map(resultOf) })),
      { ticks, xTitle: columnTitle(across), yTitle: withUnit(inWords(name.slice(name.indexOf(".") + 1)), data.units[column]) });
    plot.onChoosePoint(showRun, (row) => `${runName(row)} · ${[across, column].map((shown) => describeCell(row, shown)).join(" · ")}`);
    return plot.figure;
  }));
}

function chooseAxis() {
  const across = Number(byId("across").value), numbers = numbersIn(across);
  Object.assign(byId("logarithmic"), { disabled: !(numbers?.[0] > 0), checked: suitsLogarithms(numbers) });
  const others = choices.filter((column) => column !== across);
  byId("lines").replaceChildren(...others.map((column) => new Option(data.columns[column], column)));
  byId("lines-choice").hidden = others.length === 0;
  showPlots();
}

function showRemarks() {
  const constant = resultColumns.filter((column) => distinctIn(column).length === 1).map((column) => data.columns[column]);
  const unplotted = data.rows.filter((row) => !isComplete(row)).length;
  byId("constant").textContent = "Choose a point to see its run. "
    + (unplotted > 0 ? `Runs that are not complete, and not plotted: ${unplotted}. ` : "")
    + (constant.length > 0 ? `The same in every run: ${constant.join(", ")}` : "");
}

byId("across").append(...[...choices, 0].map((column) => new Option(data.columns[column], column)));
byId("across").addEventListener("change", chooseAxis);
for (const id of ["lines", "logarithmic"]) byId(id).addEventListener("change", showPlots);
if (data.curves) byId("curves").append(element("img", { src: pngAddress(data.curves), alt: "The people left against time" }));
chooseAxis();
showRemarks();
showGallery();
showTable();
