// The sections that follow the filters. Each draws `view` into its place in the page.

const TOP = 5, TOP_CHIPS = 4, THEME_COLUMNS = 8, PLOTTED = 20;
// The filters' `reviews` and `figure`, the figure's `themes`, a `description`, and any `search`.
let view;

const themeName = (code) => data.names.theme[code];
const specificThemes = () => [...view.themes].filter(([code]) => !isVague(code));
const rowHeading = (...content) => html("th", { scope: "row" }, content);

function drawSummary(place) {
  const { figure } = view, quotes = { title: "All opinions", figure };
  if (!figure.count) {
    const why = data.opinions.review.length ? "No opinion passes these filters." : "No opinions were found, so there is nothing to rank.";
    return fill(place, html("p", { class: "lead" }, why));
  }
  const shares = data.shownPolarities.filter((name) => figure.countOf(name)).map((polarity, at, all) => [
    at ? (at < all.length - 1 ? ", " : " and ") : ", ",
    opens(percent((100 * figure.countOf(polarity)) / figure.count), { ...quotes, polarity }),
    ` are ${polarity}`,
  ]);
  const pair = (low, high, parts, names) => {
    const { worst, best, clear } = extremes(parts);
    return clear && html("div", {}, [[low, worst], [high, best]].map(([term, [code, part]]) => [
      html("dt", {}, term),
      html("dd", {}, opens(names[code], { title: names[code], figure: part }), " ",
        html("span", { class: "note" }, `net ${signed(part.net)} from ${counted(part.count, "mention")}`)),
    ]));
  };
  const groups = [...view.groups].map(([{ name, labels }, parts]) =>
    pair(`Lowest by ${name}`, `Highest by ${name}`, [...parts].filter(([code]) => labels[code] !== data.noValue), labels));
  fill(place,
    html("p", { class: "lead" }, shares.length > 0 && "Of ", opens(counted(figure.count, "opinion"), quotes), shares, "."),
    data.signed && [
      bar(figure, figure.count),
      html("dl", { class: "findings" }, pair("Weakest theme", "Strongest theme", specificThemes(), data.names.theme), groups),
    ]);
}

/** Themes in the order of how many different reviews hold the opinions that `pick` keeps. */
function topList(pick, noun, kind, quotesOf) {
  const parts = [...view.themes].map(([code, whole]) => [code, pick(whole), whole]).filter(([, part]) => part.count);
  const ranked = commonest(parts.filter(([code]) => !isVague(code))), people = countPeople(view.reviews);
  const draw = ([code, part, whole]) => {
    const title = themeName(code), quotes = quotesOf(title, part, whole);
    const chips = (figures, names, chipKind) => commonestFew(figures, TOP_CHIPS).sort((a, b) => b[1].count - a[1].count).map(([at, figure]) =>
      html("li", {}, chip(wording(names[at]), figure.count, chipKind,
        () => openQuotes({ title: `${title}: ${noun}s with “${names[at]}”`, figure }))));
    const targets = part.by("target"), leader = (figures) => commonestFew(figures, 1).find(([, each]) => each.different > 1)?.[1];
    const named = leader(targets) ?? part, typical = leader(named.byWord()) ?? named;
    return html("li", {},
      html("p", {}, html("b", {}, opens(title, quotes)), " ", html("span", { class: "note" },
        `${counted(part.count, noun)}, in ${percent((100 * part.reviews) / people)} of ${data.noun}s`,
        part.different < 0.9 * part.reviews && ` (${counted(part.different, "different text")})`)),
      html("ul", { class: "chips" }, chips(targets, data.names.target, "other"), chips(part.byWord(), data.words, kind)),
      example(typical) || example(part));
  };
  const list = html("ol", { class: "top" });
  const unranked = parts.filter(([code]) => isVague(code)).map(([code, part, whole], at) => [
    at > 0 && ", ", opens(themeName(code), quotesOf(themeName(code), part, whole)), ` (${counted(part.count, noun)})`,
  ]);
  return [
    parts.length ? [list, growingList(list, ranked, draw, TOP, 2 * TOP)] : html("p", {}, `No ${noun}s here.`),
    unranked.length > 0 && note("Too general to rank: ", unranked, "."),
  ];
}

function drawTop(place) {
  const { polarity, noun } = place.dataset;
  const quotesOf = (title, _, figure) => ({ title, figure, polarity });
  fill(place, topList((whole) => whole.only(polarity), noun, tone(polarity), quotesOf));
}

function drawRequests(place) {
  const requests = (whole) => whole.having("request", 1);
  fill(place, topList(requests, "request", "asked", (title, figure) => ({ title: `${title}: requests`, figure })));
}

function drawFound(place) {
  place.parentElement.hidden = !view.search;
  if (!view.search) return fill(place);
  const { query, needles, pattern, plain } = view.search, { figure } = view;
  const targets = commonestFew(figure.by("target"), CHIPS_AT_FIRST).map(([code, part]) => {
    const title = wording(data.names.target[code]);
    return html("li", {}, chip(title, part.count, "other", () => openQuotes({ title, figure: part })));
  });
  fill(place,
    html("h2", {}, `What about “${query}”?`),
    html("p", {}, `Found in ${counted(countPeople(view.reviews), data.noun)}, with ${counted(figure.count, "opinion")} on it. `,
      figure.count > 0 && "The rest of the page counts only those opinions."),
    needles.length > 1 && note(`Spellings: ${needles.join(", ")}.`),
    figure.count > 0 && [html("ul", { class: "chips" }, targets), quoteList(figure, 3)],
    plain.length > 0 && [
      html("h3", {}, `${counted(plain.length, "text")} with the word, but no such opinion on it`),
      matchList(plain, pattern),
    ]);
}

/** The columns of a table whose rows have a `name`, a `place` in order, a `title` and a `figure`. */
function countColumns(heading, rows, withBar) {
  const longest = rows.reduce((most, { figure }) => Math.max(most, figure.count), 1);
  // A phone has no room for these. The quotes of a row still count them.
  const isMinor = (polarity) => polarity && data.signed && (!withBar || tone(polarity) === "other");
  const count = (name, polarity, value) => ({
    heading: name,
    class: isMinor(polarity) ? "wide" : undefined,
    value: ({ figure }) => value(figure),
    cell: (row) => html("td", { class: isMinor(polarity) ? "wide" : undefined }, opens(number(value(row.figure)), { ...row, polarity })),
  });
  return present([
    { key: "name", heading, rising: true, value: (row) => row.place, cell: (row) => rowHeading(opens(row.name, row)) },
    withBar && { cell: ({ figure }) => html("td", { class: "length" }, bar(figure, longest)) },
    count("Mentions", undefined, (figure) => figure.count),
    data.shownPolarities.map((name) => count(name, name, (figure) => figure.countOf(name))),
    data.signed && netColumn("Net", (row) => row),
  ]);
}

function netColumn(heading, quotesOf, key) {
  const cell = (row) => {
    const quotes = quotesOf(row), { net, few, count } = quotes.figure;
    if (net === null) return html("td", { class: "net nothing" }, "–");
    const text = signed(net) + (few ? "*" : "");
    const label = `Net ${text} from ${counted(count, "mention")}`;
    return html("td", { class: few ? "net few" : `net shade-${Math.round(net / 34) + 3}` },
      opens([html("b", {}, text), key && [" ", html("small", {}, number(count))]], quotes, { "aria-label": label }));
  };
  return { key, heading, cell, rising: true, value: (row) => quotesOf(row).figure.net, weak: (row) => quotesOf(row).figure.few };
}

/** The most mentioned themes, and always the weakest and the one with most complaints. */
function themeColumns() {
  const themes = specificThemes();
  const blamed = themes.reduce((a, b) => (b[1].countOf("negative") > a[1].countOf("negative") ? b : a), themes[0]);
  const codes = new Set([extremes(themes).worst, blamed].filter(Boolean).map(([code]) => code));
  for (const [code] of themes) if (codes.size < THEME_COLUMNS) codes.add(code);
  return themes.filter(([code]) => codes.has(code)).map(([code]) => {
    const quotesOf = (row) => ({
      title: `${row.title}, ${themeName(code)}`,
      figure: (row.themes ??= row.figure.by("theme")).get(code) ?? new Figure(),
    });
    return netColumn(themeName(code), quotesOf, `theme ${code}`);
  });
}

function drawThemes(place) {
  const rows = [...view.themes].map(([code, figure]) => {
    const name = themeName(code);
    return { name, title: name, place: name.toLowerCase(), figure };
  });
  fill(place, rows.length > 0 && sortableTable("Themes", countColumns("Theme", rows, true), rows));
}

function comparison(name, heading, rows, atFirst) {
  const columns = [...countColumns(heading, rows, !data.signed), ...(data.signed ? themeColumns() : [])];
  return rows.length > 0 && sortableTable(name, columns, rows, atFirst);
}

function drawGroups(place) {
  const facet = data.facets.find(({ key }) => key === place.dataset.facet);
  const rows = [...view.groups.get(facet)].map(([code, figure]) =>
    ({ name: facet.labels[code], title: `${facet.name}: ${facet.labels[code]}`, place: code, figure }));
  if (facet.ordered) rows.sort((a, b) => a.place - b.place);
  fill(place, comparison(`By ${facet.name}`, facet.name, rows));
}

function drawTrend(place) {
  const periods = overTime(view.figure);
  const rows = periods.map(([code, figure]) => ({ name: data.periods[code], title: data.periods[code], place: code, figure }));
  const onselect = (period, figure) => openQuotes({ title: data.periods[period], figure });
  fill(place,
    periods.length < 3 ? html("p", {}, "The dates cover too little time to draw a trend.") : data.signed && trendChart(periods, 260, onselect),
    comparison("Trend", place.dataset.heading, rows, rows.length));
}

const DRAWINGS = { summary: drawSummary, found: drawFound, top: drawTop, requests: drawRequests, themes: drawThemes, groups: drawGroups, trend: drawTrend };

function drawSections() {
  for (const place of document.querySelectorAll("[data-draws]")) DRAWINGS[place.dataset.draws](place);
}

// The two sections below were worked out on all reviews, and so are their quotes.

const UNFILTERED = "From all reviews, whatever the filters.";

function drawCosts(place) {
  const { unit } = place.dataset, fixed = (value) => value.toFixed(2).replace("-", "−");
  const open = ({ theme }) => {
    const figure = everyOpinion().having("theme", data.names.theme.indexOf(theme));
    openQuotes({ title: theme, figure, polarity: "negative", scope: UNFILTERED });
  };
  const column = (heading, field, content) => ({ heading, value: (cost) => cost[field], cell: (cost) => html("td", {}, content(cost)) });
  const name = (cost) => rowHeading(html("span", { class: "numbered" }, html("small", {}, String(data.costs.indexOf(cost) + 1)),
    html("button", { class: "opens", onclick: () => open(cost) }, cost.theme)));
  const columns = [
    { heading: "Theme", rising: true, value: (cost) => cost.theme.toLowerCase(), cell: name },
    column(`${unit} lost`, "cost", ({ cost, low }) => html(low > 0 ? "b" : "span", {}, fixed(cost))),
    column("95% interval", "low", ({ low, high }) => `${fixed(low)} to ${fixed(high)}`),
    column("How often", "share", ({ share }) => percent(share)),
    column("Off the average", "total", ({ total }) => fixed(total)),
  ];
  const plot = html("div"), margins = 60;
  fill(place, html("div", {}, sortableTable("Costs", columns, data.costs, 10)), plot);
  let width;
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (width !== (width = plot.clientWidth)) fill(plot, costPlot(data.costs.slice(0, PLOTTED), unit, width - margins, open));
  })).observe(plot);
}

function openChange({ dataset }) {
  const { theme, target, turn, facet, group, polarity, title } = dataset;
  const column = data.facets.find(({ key }) => key === facet);
  const figure = everyOpinion().where((opinion) =>
    nameOf("theme", opinion) === theme && data.opinions.period[opinion] >= Number(turn) &&
    (target === undefined || nameOf("target", opinion) === target) &&
    (!column || column.labels[data.opinions[facet][opinion]] === group));
  openQuotes({ title, figure, polarity: figure.countOf(polarity) ? polarity : undefined, scope: UNFILTERED });
}
