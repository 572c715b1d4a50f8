// The curves and the trends.

/** @typedef {{owner: Case, name: string, size: ?number, device: ?string, unit: string, y: number, min: ?number,
 *             max: ?number, tone: string}} Figure */

const CHARTS_AT_ONCE = 36;
const CHARTS_ON_PAPER = 360;

/** @param {string} name @param {string} unit */
function withUnit(name, unit) {
  return unit ? `${name} (${unit})` : name;
}

/** @param {Figure} figure */
function tasksOf({owner}) {
  return `${owner.tasks} task${owner.tasks === 1 ? '' : 's'}`;
}

/** @param {Figure} figure */
function sizeOf({size}) {
  return size === null ? '' : sizeText(size);
}

/** @param {Figure} figure */
function hostsOf({owner}) {
  return owner.group ? owner.hosts : '';
}

/**
 * @param {Figure[]} figures
 * @param {(figure: Figure) => number} xOf
 * @param {(figure: Figure) => string} other what tells one series from another, beside the device
 * @param {(figure: Figure) => string} another the same
 * @returns {Series[]} none if all figures have one x
 */
function seriesOf(figures, xOf, other, another) {
  const keyOf = (/** @type {Figure} */ figure) => `${other(figure)}\n${another(figure)}\n${figure.device ?? ''}`;
  if (figures.every(figure => xOf(figure) === xOf(figures[0]))) return [];
  return groupBy(figures, keyOf).map(members => ({
    name: keyOf(members[0]).split('\n').filter(Boolean).join(', '),
    points: members.map(figure => ({
      x: xOf(figure), y: figure.y, min: figure.min, max: figure.max, tone: figure.tone,
      name: () => [tasksOf(figure), sizeOf(figure), figure.device, figure.owner.hosts].filter(Boolean).join(', '),
    })).sort((a, b) => a.x - b.x),
  }));
}

/** @param {Figure[]} figures of one test, benchmark and metric @returns {Chart[]} */
function chartsOf(figures) {
  const {owner, name, unit} = figures[0];
  const named = owner.test !== owner.benchmark && owner.id.startsWith(`${owner.test}/${owner.benchmark}/`);
  const title = named ? `${owner.test}/${owner.benchmark}` : owner.test;
  const hosts = [...new Set(figures.map(hostsOf))];
  const places = new Map(hosts.map((each, index) => [each, index]));
  /** @param {string} axis @param {Series[]} series @param {(x: number) => string} xText @returns {Chart} */
  const chart = (axis, series, xText) =>
    ({title, subtitle: `${withUnit(name, unit)} by ${axis}`, unit, series, xText, logX: axis !== 'host', fromZero: true});

  return [
    chart('size', seriesOf(figures.filter(figure => figure.size !== null), figure => figure.size ?? 0, tasksOf, hostsOf), sizeText),
    chart('tasks', seriesOf(figures, figure => figure.owner.tasks, sizeOf, hostsOf), String),
    chart('host', seriesOf(figures, figure => places.get(hostsOf(figure)) ?? 0, tasksOf, sizeOf), index => hosts[index]),
  ].filter(({series}) => series.some(({points}) => points[0].x !== points[points.length - 1].x));
}

/** @returns {Chart[]} those with a miss first */
function curves() {
  const figures = data.cases.flatMap(owner => owner.drawn ? [] : owner.rows.filter(row => row[5] !== 'not judged').map(
    ([name, size, device, y, unit, state, min, max]) =>
      ({owner, name, size, device, y, unit, min, max, tone: state === 'ok' ? '' : TONES[state] ?? ''})));
  const charts = groupBy(figures, ({owner, name, unit}) => [owner.test, owner.benchmark, name, unit].join('\n')).flatMap(chartsOf);
  const missed = new Set(charts.filter(({series}) => series.some(({points}) => points.some(point => point.tone))));
  return [...missed, ...charts.filter(chart => !missed.has(chart))];
}

/** @param {Trend} trend @returns {Chart} */
function trendChart({id, label, unit, shape, points}) {
  const oneDay = points[points.length - 1][1] - points[0][1] < 86400;
  return {
    title: id, subtitle: `${withUnit(label, unit)}, ${shape}`, unit,
    xText: index => new Date(points[index][1] * 1000).toISOString().slice(oneDay ? 11 : 0, oneDay ? 16 : 10) + (oneDay ? 'Z' : ''),
    series: [{name: '', points: points.map(([run, , y, min, max, missed], x) =>
      ({x, y, min, max, name: () => run, tone: missed ? 'bad' : ''}))}],
  };
}

/** @param {string} section its selector @param {Chart[]} charts @param {number} total of which the page holds these */
function showCharts(section, charts, total) {
  const grid = find(`${section} .charts`), rest = find(`${section} .rest`);
  const drawMore = () => {
    const drawn = grid.childElementCount;
    fill(grid, {}, charts.slice(drawn, drawn + CHARTS_AT_ONCE).map(drawChart));
    rest.replaceChildren();
    if (grid.childElementCount < total) rest.append(`${grid.childElementCount} of ${total} are shown.`);
    if (grid.childElementCount < charts.length) rest.append(button('Show more', drawMore));
  };
  find(section).hidden = charts.length === 0;
  drawMore();
  addEventListener('beforeprint', () => {
    while (grid.childElementCount < Math.min(charts.length, CHARTS_ON_PAPER)) drawMore();
  });
}

const allCurves = curves();
showCharts('#curves', allCurves, allCurves.length);
showCharts('#trends', data.trends.map(trendChart), data.trendCount);
