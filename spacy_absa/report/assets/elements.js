// The parts that the page is made of. Users' text only ever becomes text nodes and attributes.

const ROWS_AT_FIRST = 12;
const ROWS_AT_ONCE = 200;
const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en").format;
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const signed = (value) => (Math.round(value) > 0 ? "+" : "") + String(Math.round(value)).replace("-", "−");
const percent = (value) => `${value.toFixed(value < 9.95 ? 1 : 0)}%`;
const tone = (polarity) => (polarity === "negative" || polarity === "positive" ? polarity : "other");
const present = (children) => children.flat(Infinity).filter(Boolean);
const fill = (parent, ...children) => parent.replaceChildren(...present(children));

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  fill(node, children);
  return node;
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (...children) => html("p", { class: "note" }, children);

/** A name or number that opens its quotes. `quotes` is what `openQuotes` takes. */
function opens(content, quotes, attributes = {}) {
  const { figure, polarity } = quotes;
  if (!(polarity === undefined ? figure.count : figure.countOf(polarity))) {
    return html("span", { class: "nothing" }, content);
  }
  return html("button", { class: "opens", ...attributes, onclick: () => openQuotes(quotes) }, content);
}

/** A target or a word is in quotes, so that it is not taken for the theme of the same name. */
function wording(text) {
  const isTheme = data.names.theme.some((theme) => theme.toLowerCase() === text.toLowerCase());
  return `${isTheme ? "the word " : ""}“${text}”`;
}

function chip(text, count, kind, onclick) {
  return html("button", { class: `chip ${kind}`, onclick }, `${text} `, html("small", {}, number(count)));
}

/** A list that grows on request. The first new item takes the focus. */
function growingList(list, items, draw, atFirst, atOnce) {
  const extend = (count) => {
    const drawn = items.slice(list.children.length, list.children.length + count).map(draw);
    list.append(...drawn);
    more.hidden = list.children.length === items.length;
    shown.textContent = more.hidden ? "" : `${number(list.children.length)} of ${number(items.length)} shown. `;
    return drawn[0];
  };
  const onclick = () => Object.assign(extend(atOnce), { tabIndex: -1 }).focus();
  const more = html("button", { class: "plain screen", onclick }, "Show more"), shown = html("span");
  list.replaceChildren();
  extend(atFirst);
  return html("p", { class: "note more" }, shown, more);
}

// Each table's order, which outlasts a change of filters.
const orders = new Map();

/**
 * A column has a `heading`, and gives a row's `cell` and the `value` to sort by. Rows without a
 * value come last, after those that are `weak`. A `rising` column sorts upwards first.
 */
function sortableTable(name, columns, rows, atFirst = ROWS_AT_FIRST) {
  const body = html("tbody"), footer = html("div");
  const drawRow = (row) => html("tr", {}, columns.map((column) => column.cell(row)));
  const draw = () => {
    const [key, direction] = orders.get(name) ?? [];
    const column = columns.find((each) => each.value && keyOf(each) === key);
    const entries = rows.map((row) => {
      const value = column?.value(row) ?? null;
      return { row, value, rank: value === null ? 2 : Number(Boolean(column.weak?.(row))) };
    });
    entries.sort((a, b) => a.rank - b.rank || direction * ((a.value > b.value) - (a.value < b.value)));
    headings.forEach((heading, at) => {
      heading.ariaSort = columns[at] !== column ? null : direction > 0 ? "ascending" : "descending";
    });
    const count = Math.max(atFirst, body.children.length);
    fill(footer, growingList(body, entries.map(({ row }) => row), drawRow, count, ROWS_AT_ONCE));
  };
  const keyOf = (column) => column.key ?? column.heading;
  const headings = columns.map((column) => {
    if (!column.value) return html("td", { class: "length" });
    const onclick = () => {
      const [key, direction] = orders.get(name) ?? [];
      orders.set(name, [keyOf(column), key === keyOf(column) ? -direction : column.rising ? 1 : -1]);
      draw();
    };
    return html("th", { scope: "col", class: column.class }, html("button", { onclick }, column.heading));
  });
  draw();
  const table = html("table", { "aria-label": name }, html("thead", {}, html("tr", {}, headings)), body);
  return [html("div", { class: "table" }, table), footer];
}
