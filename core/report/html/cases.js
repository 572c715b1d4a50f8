// The list of cases. Only a page of it is in the document, and a case's details only once it is opened.

const STATUSES = ['fail', 'error', 'pass', 'skip'];
const CASES_AT_ONCE = 200;
const OPENED_AT_FIRST = 5;
const VERBATIM = ['repeat', 'stdout', 'stderr'];

const filter = /** @type {HTMLInputElement} */ (find('#filter'));
const list = find('#list');
const sorted = STATUSES.flatMap(status => data.cases.filter(each => each.status === status));
/** @type {Case[]} */
let matches = [];
let wantedStatus = 'all';

/** @param {Row[]} rows */
function figuresTable(rows) {
  return html('table', {}, [
    html('tr', {}, ['figure', 'value', 'limit', 'check'].map((text, i) => html('th', {class: i === 1 ? 'right' : ''}, [text]))),
    ...rows.map(([name, size, device, value, unit, state, min, max]) => html('tr', {}, [
      html('td', {}, [name + (size === null ? '' : ` at ${sizeText(size)}`) + (device === null ? '' : ` on ${device}`)]),
      html('td', {class: 'right'}, [quantity(value, unit)]),
      html('td', {}, [boundsText(min, max, unit)]),
      html('td', {class: TONES[state] ?? 'faint'}, [state]),
    ])),
  ]);
}

/** @param {Case} item */
function caseBody({rows, fields}) {
  return html('div', {}, [
    html('div', {class: 'scroll'}, rows.length ? [figuresTable(rows)] : []),
    html('dl', {}, fields.flatMap(([label, text]) => [
      html('dt', {class: label === 'warning' ? 'warn' : ''}, [label]),
      html('dd', {}, [VERBATIM.includes(label) ? html('pre', {}, [text]) : text]),
    ])),
  ]);
}

/** @param {Case} item */
function wentWrong({status}) {
  return status === 'fail' || status === 'error';
}

/** @param {Case} item @param {boolean} open */
function caseElement(item, open) {
  const element = html('details', open ? {open: ''} : {}, [html('summary', {}, [
    html('span', {class: `badge ${item.status}`}, [item.status]),
    html('span', {class: 'id'}, [item.id]),
    html('span', {class: 'gist'}, [item.cause ? `${item.cause}: ${item.gist}` : item.gist]),
    html('span', {class: 'hosts'}, [item.hosts]),
  ])]);
  if (open) element.append(caseBody(item));
  else element.addEventListener('toggle', () => element.append(caseBody(item)), {once: true});
  return element;
}

/** @param {number} count how many more @param {number} opened how many of the first cases to open if they went wrong */
function listMore(count, opened) {
  const from = list.childElementCount, rest = find('#cases .rest');
  fill(list, {}, matches.slice(from, from + count).map((item, i) =>
    caseElement(item, matches.length === 1 || (from + i < opened && wentWrong(item)))));
  rest.replaceChildren();
  if (list.childElementCount < matches.length)
    rest.append(`${list.childElementCount} are shown.`, button('Show more', () => listMore(5 * CASES_AT_ONCE, 0)));
}

/** Tells whether a list like "n[01-04],gpu7" holds a host. @param {string} hosts @param {string} name */
function holdsHost(hosts, name) {
  return [...hosts.matchAll(/([^,[]*)\[([^\]]*)\]([^,]*)/g)].some(([, prefix, ranges, suffix]) => {
    const digits = name.startsWith(prefix) && name.endsWith(suffix) ? name.slice(prefix.length, name.length - suffix.length) : '';
    return /^\d+$/.test(digits) && ranges.split(',').some(range => {
      const [low, high = low] = range.split('-');
      return Number(low) <= Number(digits) && Number(digits) <= Number(high) && digits === String(Number(digits)).padStart(low.length, '0');
    });
  });
}

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  matches = sorted.filter(item => (wantedStatus === 'all' || item.status === wantedStatus) && words.every(word =>
    [item.id, item.status, item.cause, item.gist, item.hosts].join('\n').toLowerCase().includes(word) ||
    holdsHost(item.hosts.toLowerCase(), word)));
  const total = `${sorted.length} case${sorted.length === 1 ? '' : 's'}`;
  find('#count').textContent = matches.length === sorted.length ? total : `${matches.length} of ${total} match the filter`;
  for (const each of find('#statuses').children)
    each.setAttribute('aria-pressed', String(each.getAttribute('value') === wantedStatus));
  list.replaceChildren();
  listMore(CASES_AT_ONCE, OPENED_AT_FIRST);
}

/** @param {string} status @param {string} text */
function setFilter(status, text) {
  wantedStatus = status;
  filter.value = text;
  applyFilter();
}

for (const status of ['all', ...STATUSES]) {
  const count = sorted.filter(item => status === 'all' || item.status === status).length;
  if (count) find('#statuses').append(fill(button(`${status} ${count}`, () => setFilter(status, filter.value)), {value: status}, []));
}
for (const link of document.querySelectorAll('a[data-case]'))
  link.addEventListener('click', () => setFilter('all', link.getAttribute('data-case') ?? ''));
filter.addEventListener('input', applyFilter);
// Paper has no "Show more".
addEventListener('beforeprint', () => {
  list.replaceChildren();
  listMore(Infinity, CASES_AT_ONCE);
});
addEventListener('afterprint', applyFilter);
find('#scriptless').hidden = true;
find('#controls').hidden = false;
applyFilter();
