// The runs of a sweep: the columns of their table, their pictures, and the card that shows one run.

/** More would make the page slow to open; the plots still show every complete run. */
const MOST_TABLE_ROWS = 1000;
const MOST_TWINS = 12;

// The columns are: run, the varied paths, perhaps a label, status, digest, and the results.
const statusColumn = data.columns.indexOf("status"), digestColumn = data.columns.indexOf("digest"), labelColumn = data.columns.indexOf("label");
const shownColumns = [...data.columns.keys()].filter((column) => column !== digestColumn);
const variedColumns = shownColumns.filter((column) => column > 0 && column < statusColumn && column !== labelColumn);
const resultColumns = shownColumns.filter((column) => column > statusColumn);

const numberIn = (cell) => (cell === "" ? NaN : Number(cell));
const distinctIn = remembered((column) => [...new Set(data.rows.map((row) => row[column]))]);
/** Where the scene's own value was kept, a cell is blank. */
const AS_IN_SCENE = "as in scene";
const columnName = (column) => data.columns[column].replace(/^objects\./, "");
const columnTitle = (column) => withUnit(columnName(column), data.units[column]);
const isComplete = (row) => row[statusColumn] === "complete";
const runName = (row) => `Run ${row[0]}${row[labelColumn] ? `: ${row[labelColumn]}` : ""}`;

function cellText(column, cell) {
  if (cell === "" && variedColumns.includes(column)) return AS_IN_SCENE;
  return column !== labelColumn && /[.e]/.test(cell) && Number.isFinite(numberIn(cell)) ? formatNumber(Number(cell), 6) : cell;
}

function describeCell(row, column) {
  const unit = row[column] === "" ? "" : data.units[column];
  return `${columnName(column)} = ${cellText(column, row[column])} ${unit}`.trim();
}

const pictureOf = (row) => element("img", { src: pngAddress(data.pictures[row[0]]), alt: `The picture of run ${row[0]}` });

/** `twins` are the runs whose points hide each other in a plot, and the card leads from one to the next. */
function showRun(row, twins = []) {
  const buttons = twins.slice(0, MOST_TWINS).map((twin) => (
    element("button", { onclick: () => showRun(twin, twins), ariaCurrent: String(twin === row) }, twin[0])));
  byId("run-twins").replaceChildren(...(twins.length > 1 ? [`${twins.length} runs at this point:`, ...buttons] : []));
  const lack = element("p", {}, `The page has no picture of this run. Its folder is runs/${row[0].padStart(6, "0")}.`);
  byId("run-name").textContent = runName(row);
  byId("run-picture").replaceChildren(...(row[0] in data.pictures ? [pictureOf(row), ...sceneLegend(data.legend)] : [lack]));
  byId("run-values").replaceChildren(...[...variedColumns, statusColumn, ...resultColumns].flatMap((column) => (
    [element("dt", {}, columnTitle(column)), element("dd", {}, cellText(column, row[column]))])));
  if (byId("run").open) buttons[twins.indexOf(row)].focus();
  else byId("run").showModal();
  byId("run").scrollTop = 0;
}

const runButton = (row, ...children) => element("button", { onclick: () => showRun(row) }, ...children);

function showGallery() {
  byId("legend").append(...sceneLegend(data.legend));
  byId("gallery").append(...data.rows.filter((row) => row[0] in data.pictures).map((row) => {
    const lines = [...variedColumns.map((column) => describeCell(row, column)), ...(isComplete(row) ? [] : [row[statusColumn]])];
    return runButton(row, pictureOf(row), element("b", {}, runName(row)), ...lines.map((line) => element("span", {}, line)));
  }));
}

function showTable() {
  const cellOf = (row, column) => element("td", {}, column === 0 ? runButton(row, row[0]) : cellText(column, row[column]));
  byId("results").append(
    element("tr", {}, ...shownColumns.map((column) => element("th", {}, withUnit(data.columns[column], data.units[column])))),
    ...data.rows.slice(0, MOST_TABLE_ROWS).map((row) => element("tr", {}, ...shownColumns.map((column) => cellOf(row, column)))));
  if (data.rows.length > MOST_TABLE_ROWS) byId("results").prepend(element("caption", {}, `The first ${MOST_TABLE_ROWS} runs`));
}
