// The plots of a run's statistics against time.

let plotCursors = [];

function moveCursors() {
  for (const moveCursor of plotCursors) moveCursor();
}

/** A plot for each statistic of the object; NAME_x, NAME_y and NAME_z share one. */
function showStatistics(object) {
  const [, time, ...columns] = object.statistics.map(({ name, unit, values, readouts }) => (
    { name, unit, y: blob(values, Float64Array), readouts: blob(readouts, Float64Array) }));
  const groups = groupBy(columns, ({ name }) => name.replace(/_[xyz]$/, ""));
  byId("plots").replaceChildren();
  plotCursors = [...groups].map(([stem, members]) => {
    const curves = members.map((member, i) => ({ ...member, x: time.y, color: seriesColor(i) }));
    const title = members.length > 1 ? stem : members[0].name;
    const plot = new Plot(title, curves, { xTitle: withUnit(time.name, time.unit), yTitle: withUnit(inWords(title), members[0].unit) });
    const readouts = curves.map(() => new Text());
    const axisOf = ({ name }) => (members.length > 1 ? `${name.at(-1)} ` : "");
    plot.showKeys(curves.map((curve, i) => colorKey([curve.color], axisOf(curve), readouts[i])));
    plot.onChooseX((chosen) => seek(nearestIndex(times, chosen)));
    byId("plots").append(plot.figure);
    return () => {
      plot.showCursor(times[frameIndex]);
      curves.forEach((curve, i) => (readouts[i].data = formatReadout(curve.readouts[frameIndex])));
    };
  });
  moveCursors();
}

async function addStatistics() {
  const subjects = data.objects.filter(({ statistics }) => statistics.length > 2);
  if (subjects.length === 0) return;
  await unpackBlobs(subjects.flatMap(({ statistics }) => statistics.flatMap(({ values, readouts }) => [values, readouts])));
  byId("statistics").hidden = false;
  byId("subject").append(...subjects.map(({ name }) => new Option(name)));
  byId("subject").addEventListener("change", ({ target }) => showStatistics(subjects[target.selectedIndex]));
  showStatistics(subjects[0]);
}
