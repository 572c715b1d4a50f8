// What the page's scripts share. They run as one, in the order that html.c lists them.
'use strict';

/**
 * @typedef {[name: string, size: ?number, device: ?string, value: number, unit: string, state: string,
 *            min: ?number, max: ?number]} Row
 * @typedef {{id: string, test: string, benchmark: string, group?: string, tasks: number, status: string,
 *            cause?: string, gist: string, hosts: string, drawn?: boolean, rows: Row[],
 *            fields: [label: string, text: string][]}} Case
 * @typedef {[run: string, started: number, value: number, min: ?number, max: ?number, missed: boolean]} TrendPoint
 * @typedef {{id: string, label: string, unit: string, shape: string, points: TrendPoint[]}} Trend
 */

/** @type {{cases: Case[], trends: Trend[], trendCount: number}} */
const data = JSON.parse(find('#data').textContent ?? '');

/** @param {string} selector @returns {HTMLElement} */
function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * Strings become text nodes, so nothing from a run is ever read as markup.
 * @template {Element} T
 * @param {T} element @param {Record<string, string|number>} attributes @param {(Node|string)[]} children
 * @returns {T}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) element.append(child);
  return element;
}

/** @param {string} tag @param {Record<string, string|number>} attributes @param {(Node|string)[]} children */
function html(tag, attributes = {}, children = []) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, string|number>} attributes @param {(Node|string)[]} children */
function svg(tag, attributes = {}, children = []) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} label @param {() => void} action */
function button(label, action) {
  const element = html('button', {type: 'button'}, [label]);
  element.addEventListener('click', action);
  return element;
}

/**
 * @template T
 * @param {Iterable<T>} items @param {(item: T) => string} keyOf
 * @returns {T[][]} the groups, in the order of their first items
 */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

/** As in the text report: four digits, or the whole part. @param {number} value @param {string} unit */
function quantity(value, unit) {
  const number = Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4));
  return unit && unit !== '%' ? `${number} ${unit}` : `${number}${unit}`;
}

/** @param {number} bytes */
function sizeText(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  let index = 0;
  for (; bytes > 0 && bytes % 1024 === 0 && index + 1 < units.length; index++) bytes /= 1024;
  return `${bytes} ${units[index]}`;
}

/** @param {?number} min @param {?number} max @param {string} unit */
function boundsText(min, max, unit) {
  if (min === null) return max === null ? '' : `max ${quantity(max, unit)}`;
  return max === null ? `min ${quantity(min, unit)}` : `${quantity(min, unit)} to ${quantity(max, unit)}`;
}

/** @type {Record<string, string>} */
const TONES = {ok: 'good', warning: 'warn', miss: 'bad'};
