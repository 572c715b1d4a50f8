// One line chart, as SVG.

/**
 * @typedef {{x: number, y: number, min: ?number, max: ?number, tone: string, name: () => string}} Point
 *   tone is 'bad' or 'warn' for a miss, and otherwise empty
 * @typedef {{name: string, points: Point[]}} Series
 * @typedef {{title: string, subtitle: string, unit: string, series: Series[], logX?: boolean,
 *            fromZero?: boolean, xText: (x: number) => string}} Chart
 */

const FRAME = {width: 360, height: 200, left: 46, right: 352, top: 10, bottom: 176};
const MAX_SERIES = 8; // as many as there are colours
const MAX_DOTS = 64;

/** @param {number[]} values @returns {[number, number]} */
function extent(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

/** @param {number} low @param {number} high @param {number} from @param {number} to */
function linear(low, high, from, to) {
  return (/** @type {number} */ value) => from + (high > low ? (value - low) / (high - low) : 0.5) * (to - from);
}

/** @param {number[]} values @param {boolean} fromZero @returns {{ticks: number[], place: (y: number) => number}} */
function verticalAxis(values, fromZero) {
  let [low, high] = extent(values);
  /** @param {number} first @param {number} last */
  const range = (first, last) => Array.from({length: last - first + 1}, (_, i) => first + i);

  if (low > 0 && high / low > 50) {
    const powers = range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)));
    const place = linear(powers[0], powers[powers.length - 1], FRAME.bottom, FRAME.top);
    const ticks = powers.filter((_, i) => i % Math.ceil(powers.length / 7) === 0).map(power => 10 ** power);
    return {ticks, place: y => place(Math.log10(y))};
  }
  const margin = Math.max((high - low) * 0.05, Math.abs(high) * 0.02) || 1;
  low = low >= 0 && (fromZero || low < margin) ? 0 : low - margin;
  high += margin;
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * ([1, 2, 5].find(factor => (high - low) / (factor * power) <= 5) ?? 10);
  const ticks = range(Math.floor(low / step), Math.ceil(high / step)).map(i => i * step);
  return {ticks, place: linear(ticks[0], ticks[ticks.length - 1], FRAME.bottom, FRAME.top)};
}

/** @param {number[]} values @param {boolean} logarithmic @returns {(x: number) => number} */
function horizontalAxis(values, logarithmic) {
  const warp = (/** @type {number} */ x) => (logarithmic ? Math.log2(Math.max(x, 0.5)) : x);
  const [low, high] = extent(values);
  const place = linear(warp(low), warp(high), FRAME.left + 12, FRAME.right - 12);
  return x => place(warp(x));
}

/** @param {number} value */
function tickText(value) {
  const index = Math.min(Math.floor(Math.log10(Math.abs(value)) / 3), 4);
  return Math.abs(value) < 1e4 ? quantity(value, '') : `${Number((value / 1000 ** index).toPrecision(5))}${' kMGT'[index]}`;
}

/** Labels as many of the values as fit, the last one first. @param {Chart} chart @param {number[]} values
 * @param {(x: number) => number} place */
function horizontalLabels(chart, values, place) {
  const labels = [];
  let free = Infinity, previous = '';
  for (const x of [...new Set(values)].sort((a, b) => b - a)) {
    const text = chart.xText(x), half = text.length * 3;
    const middle = Math.min(Math.max(place(x), half), FRAME.width - half);
    if (middle + half > free || text === previous) continue;
    labels.push(svg('text', {x: middle, y: FRAME.bottom + 16, 'text-anchor': 'middle'}, [text]));
    free = middle - half - 14;
    previous = text;
  }
  return labels;
}

/**
 * Keeps those with a miss, and spreads the rest evenly.
 * @param {Series[]} all @param {number} most @returns {Series[]}
 */
function pickSeries(all, most) {
  const picked = new Set(all.filter(series => series.points.some(point => point.tone)).slice(0, most));
  const room = Math.min(most, all.length) - picked.size;
  const others = all.filter(series => !picked.has(series));
  for (let i = 0; i < room; i++) picked.add(others[Math.round(i * (others.length - 1) / Math.max(room - 1, 1))]);
  return all.filter(series => picked.has(series));
}

/** A limit that has no neighbour shows as a short dash. @param {Point[]} points @param {'min'|'max'} side
 * @param {(x: number) => number} x @param {(y: number) => number} y */
function limitPath(points, side, x, y) {
  return points.map((point, i) => {
    const bound = point[side];
    if (bound === null) return '';
    const joined = i > 0 && points[i - 1][side] !== null, goesOn = (points[i + 1]?.[side] ?? null) !== null;
    return `${joined ? 'L' : 'M'}${x(point.x) - (joined ? 0 : 9)} ${y(bound)}${joined ? '' : 'h9'}${goesOn ? '' : 'h9'}`;
  }).join('');
}

/** @param {Series} series @param {string} unit @param {(x: number) => number} x @param {(y: number) => number} y */
function seriesMarks({points}, unit, x, y) {
  const marks = [
    svg('path', {class: 'curve', d: points.map((point, i) => `${i ? 'L' : 'M'}${x(point.x)} ${y(point.y)}`).join('')}),
    svg('path', {class: 'limit', d: limitPath(points, 'min', x, y) + limitPath(points, 'max', x, y)}),
  ];
  for (const point of points.length > MAX_DOTS ? points.filter(each => each.tone).slice(0, MAX_DOTS) : points) {
    const place = {cx: x(point.x), cy: y(point.y)};
    const lines = [point.name(), quantity(point.y, unit), boundsText(point.min, point.max, unit)];
    marks.push(svg('circle', {class: 'dot', r: 2.3, ...place}, [svg('title', {}, [lines.join('\n').trim()])]));
    if (point.tone) marks.push(svg('circle', {class: `ring ${point.tone}`, r: 5.5, ...place}));
  }
  return marks;
}

/** @param {Chart} chart @returns {HTMLElement} */
function drawChart(chart) {
  const shown = pickSeries(chart.series, MAX_SERIES);
  const points = shown.flatMap(series => series.points);
  const xs = points.map(point => point.x);
  const ys = /** @type {number[]} */ (points.flatMap(point => [point.y, point.min, point.max]).filter(y => y !== null));
  const x = horizontalAxis(xs, Boolean(chart.logX));
  const {ticks, place: y} = verticalAxis(ys, Boolean(chart.fromZero));
  const colour = (/** @type {number} */ index) => ({style: `color: var(--s${index})`});
  const picture = svg('svg', {viewBox: `0 0 ${FRAME.width} ${FRAME.height}`, role: 'img',
                              'aria-label': `${chart.title}: ${chart.subtitle}`, class: shown.length > 1 ? '' : 'single'}, [
    ...ticks.flatMap(tick => [
      svg('line', {class: 'grid', x1: FRAME.left, x2: FRAME.right, y1: y(tick), y2: y(tick)}),
      svg('text', {x: FRAME.left - 6, y: y(tick) + 3.5, 'text-anchor': 'end'}, [tickText(tick)]),
    ]),
    ...horizontalLabels(chart, xs, x),
    ...shown.map((series, index) => svg('g', colour(index), seriesMarks(series, chart.unit, x, y))),
  ]);
  const legend = shown.flatMap((series, index) => series.name ? [html('span', {}, [html('i', colour(index)), series.name])] : []);

  if (shown.length < chart.series.length) legend.push(html('span', {}, [`(${shown.length} of ${chart.series.length})`]));
  return html('figure', {}, [
    html('figcaption', {}, [html('b', {}, [chart.title]), html('span', {}, [chart.subtitle])]),
    picture,
    html('p', {class: 'legend'}, legend),
  ]);
}
