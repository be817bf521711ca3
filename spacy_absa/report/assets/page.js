"use strict";

const QUOTES_AT_ONCE = 50;
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const dialog = document.querySelector("dialog");

// Unpacked on first use, so that a large report opens at once.
let unpacking, data;

function unpack(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function quoteItem([html, polarity, source]) {
  const quote = element("blockquote", "");
  quote.dir = "auto";
  // The only HTML in the data. It was escaped when the page was built.
  quote.innerHTML = html;
  const item = element("li", "", ["negative", "positive"].includes(polarity) ? polarity : "other");
  item.append(quote, element("p", [polarity, source].filter(Boolean).join(" · "), "note"));
  item.tabIndex = -1;
  return item;
}

// An undefined polarity stands for all of them.
function listQuotes(figure, polarity) {
  const wanted = (name) => polarity === undefined || name === polarity;
  const total = figure.counts.reduce((sum, [name, count]) => sum + (wanted(name) ? count : 0), 0);
  let quotes = figure.quotes.map((index) => data.quotes[index]).filter(([, name]) => wanted(name));
  const sampled = quotes.length < total;
  // Past this point the sample holds more than their share of the rare polarities.
  if (sampled) quotes = quotes.slice(0, data.sample);
  byId("extent").textContent = sampled
    ? `A random ${number(quotes.length)} of ${counted(total, "quote")}.`
    : `${counted(total, "quote")}.`;

  const list = byId("quotes");
  const more = byId("more-quotes");
  const extend = () => {
    const items = quotes.slice(list.children.length).slice(0, QUOTES_AT_ONCE).map(quoteItem);
    list.append(...items);
    more.hidden = list.children.length === quotes.length;
    return items[0];
  };
  list.replaceChildren();
  extend();
  more.onclick = () => extend().focus();
}

async function openFigure(index, polarity) {
  data = await (unpacking ??= unpack(byId("data").textContent));
  const figure = data.figures[index];
  const total = figure.counts.reduce((sum, [, count]) => sum + count, 0);
  byId("quotes-title").textContent = figure.title;
  byId("detail").textContent =
    `${counted(total, "mention")} in ${counted(figure.reviews, "different review")}. ${figure.detail}`;

  const choices = figure.counts.length > 1 ? [[undefined, total], ...figure.counts] : [];
  const buttons = choices.map(([name, count]) => {
    const label = name === undefined ? "all" : (name ?? "no polarity");
    const button = element("button", `${label} ${number(count)}`);
    button.ariaPressed = name === polarity;
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      listQuotes(figure, name);
    };
    return button;
  });
  byId("polarities").replaceChildren(...buttons);
  listQuotes(figure, polarity);
  dialog.showModal();
  dialog.scrollTop = 0;
}

function setUpListing(listing) {
  const table = listing.querySelector("table");
  const order = listing.querySelector("select");
  const search = listing.querySelector("input");
  const footer = listing.querySelector(".shown");
  const more = footer.querySelector("button");
  const visible = Number(listing.dataset.visible);
  const lines = [...table.tBodies];
  let expanded = false;

  const update = () => {
    const key = order?.value ?? "usual";
    const query = search?.value.trim().toLowerCase() ?? "";
    lines.sort((a, b) => a.dataset[key] - b.dataset[key]);
    const found = lines.filter((line) => line.querySelector("th").textContent.toLowerCase().includes(query));
    const shown = new Set(expanded ? found : found.slice(0, visible));
    for (const line of lines) line.hidden = !shown.has(line);
    table.append(...lines);
    footer.firstElementChild.textContent = `${shown.size} of ${lines.length} shown.`;
    more.hidden = found.length <= visible;
    more.textContent = expanded ? "Show fewer" : "Show all";
  };
  listing.addEventListener("input", update);
  more.onclick = () => {
    expanded = !expanded;
    update();
    if (!expanded) more.scrollIntoView({ block: "nearest" });
  };
}

document.querySelectorAll(".listing").forEach(setUpListing);
byId("close").onclick = () => dialog.close();
document.addEventListener("click", ({ target, clientX }) => {
  const source = target.closest("[data-figure]");
  if (source) openFigure(source.dataset.figure, source.dataset.polarity);
  if (target === dialog) {
    const { left, right } = dialog.getBoundingClientRect();
    if (clientX < left || clientX > right) dialog.close();
  }
});
