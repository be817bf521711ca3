// Quotes, the whole reviews behind them, and the dialog that lists them.

const QUOTES_AT_ONCE = 50;
const CHIPS_AT_FIRST = 10;
const CONTEXT = 120, LONGEST_QUOTE = 700, LONGEST_WORD = 20;
const EXAMPLE_LENGTHS = [25, 120];
const dialog = document.querySelector("dialog");

const hasText = (opinion) => data.opinions.quote[opinion] !== 0;
// Offsets count characters, where JavaScript's strings count UTF-16 units.
const lettersOf = (review) => [...data.reviews.text[review]];
// A fixed random order, so that the first quotes are not all from the top of the file.
const lot = (opinion) => Math.imul(Math.imul(opinion + 1, 0x9e3779b1) >>> 7, 0x85ebca6b) >>> 0;
const sureness = (opinion) => Math.min(Math.floor(data.opinions.quote[opinion][0] / 20), 4);

function marksOf(opinion) {
  const ends = data.opinions.quote[opinion].slice(3), marks = [];
  const polarity = tone(nameOf("polarity", opinion));
  for (let at = 0; at < ends.length; at += 2) {
    const kind = at ? `words ${polarity}` : "target";
    if (ends[at] < ends[at + 1]) marks.push({ start: ends[at], end: ends[at + 1], kind });
  }
  return marks;
}

/** A stretch of the text. Where marks overlap, the shared part has the classes of all. */
function marked(letters, marks, start = 0, end = letters.length) {
  const inner = marks.flatMap((mark) => [mark.start, mark.end]).filter((cut) => cut > start && cut < end);
  const cuts = [...new Set([start, end, ...inner])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, at) => {
    const text = letters.slice(cuts[at], to).join("");
    const kinds = marks.filter((mark) => mark.start < to && mark.end > cuts[at]).map((mark) => mark.kind);
    return kinds.length ? html("mark", { class: kinds.join(" ") }, text) : text;
  });
}

/** The sentence from `first` to `last`, cut to the surroundings of its marks if it is long. */
function excerpt(letters, marks, first, last) {
  let start = first, end = last;
  if (marks.length) {
    const left = Math.min(...marks.map((mark) => mark.start)), right = Math.max(...marks.map((mark) => mark.end));
    [first, last] = [Math.min(first, left), Math.max(last, right)];
    start = Math.max(first, left - CONTEXT, marks[0].start - LONGEST_QUOTE / 2);
    end = Math.min(last, right + CONTEXT);
  }
  end = Math.min(end, start + LONGEST_QUOTE);
  // Cut between words, where there is a space near by.
  if (start > first) start += letters.slice(start, Math.min(start + LONGEST_WORD, marks[0].start)).indexOf(" ") + 1;
  if (end < last) end -= Math.max(letters.slice(end - LONGEST_WORD, end + 1).reverse().indexOf(" "), 0);
  return [start > first && "…", marked(letters, marks, start, end), end < last && "…"];
}

// The middle of "Tue, 05 Mar 2024 00:00:00 GMT".
const spellDay = (day) => new Date(day * MS_A_DAY).toUTCString().slice(5, 16).replace(/^0/, "");

function describe(review, facets) {
  const day = data.reviews.day[review];
  const values = facets.map(({ name, labels, codes, ordered }) => {
    const label = labels[codes[review]];
    return label !== data.noValue && (ordered ? `${name} ${label}` : label);
  });
  return [...values, day !== null && spellDay(day)];
}

/** Every answer of the review's writer, with all its opinions marked. */
function wholeReview(review) {
  const { person } = data.reviews, asked = data.facets.find((facet) => facet.key === "question");
  const answers = [...having(positions(person), person, person[review])];
  return html("div", { class: "whole" }, answers.map((answer) => {
    const opinions = [...everyOpinion().having("review", answer).opinions];
    return [
      asked && note(asked.labels[asked.codes[answer]]),
      html("p", { dir: "auto" }, marked(lettersOf(answer), opinions.flatMap(marksOf))),
    ];
  }));
}

/** The quote opens its review beneath it. Only the button closes that, so text can be selected. */
function quoteBlock(review, content, labels) {
  const show = (open) => {
    if (open) block.append(wholeReview(review));
    else block.lastChild.remove();
    source.ariaExpanded = open;
  };
  const isOpen = () => source.ariaExpanded === "true";
  const name = data.reviews.name[review];
  const source = html("button", {
    class: "source", "aria-expanded": false, "aria-label": `The whole review: ${name}`,
    onclick: ({ detail }) => detail > 1 || show(!isOpen()),
  }, name);
  const onclick = () => isOpen() || !getSelection().isCollapsed || show(true);
  const block = html("div", { class: "quote" },
    html("blockquote", { dir: "auto", onclick }, content),
    note(present(labels).map((label) => `${label} · `), source));
  return block;
}

function opinionQuote(opinion, labels) {
  const review = data.opinions.review[opinion];
  if (!hasText(opinion)) {
    const said = present([nameOf("target", opinion), wordsOf(opinion).map((word) => data.words[word])]);
    return note(present([said.join(", "), labels, data.reviews.name[review], "text left out"]).join(" · "));
  }
  const letters = lettersOf(review), [, first, last] = data.opinions.quote[opinion];
  return quoteBlock(review, excerpt(letters, marksOf(opinion), first, last || letters.length), labels);
}

/** The surest quote, in a sentence neither bare nor rambling. */
function example(figure) {
  const fitness = (opinion) => {
    const [score, first, last] = data.opinions.quote[opinion];
    const length = last - first || data.reviews.text[data.opinions.review[opinion]].length;
    return score + 100 * (length >= EXAMPLE_LENGTHS[0] && length <= EXAMPLE_LENGTHS[1]);
  };
  const quoted = figure.opinions.filter(hasText);
  return quoted.length > 0 && opinionQuote(quoted.reduce((a, b) => (fitness(b) > fitness(a) ? b : a)), []);
}

/** Reviews that hold what was searched for, whether or not they judge it. */
function matchList(reviews, pattern) {
  const draw = (review) => {
    const text = data.reviews.text[review], letters = lettersOf(review), found = pattern.exec(text);
    const start = found && [...text.slice(0, found.index)].length;
    const marks = found ? [{ start, end: start + [...found[0]].length, kind: "target" }] : [];
    const content = excerpt(letters, marks, 0, letters.length);
    return html("li", { class: "other" }, quoteBlock(review, content, describe(review, data.facets)));
  };
  const list = html("ol", { class: "quotes" });
  return [list, growingList(list, reviews, draw, 3, QUOTES_AT_ONCE)];
}

function quoteList(figure, atFirst = QUOTES_AT_ONCE) {
  const { wording } = data.opinions, seen = new Set(), first = [], repeats = [];
  for (const opinion of figure.opinions.filter(hasText).sort((a, b) => sureness(b) - sureness(a) || lot(a) - lot(b))) {
    const text = wording[opinion];
    (seen.has(text) ? repeats : first).push(opinion);
    seen.add(text);
  }
  const leftOut = figure.opinions.filter((opinion) => !hasText(opinion));
  const draw = (opinion) => {
    const polarity = nameOf("polarity", opinion);
    const labels = [polarity, nameOf("theme", opinion), describe(data.opinions.review[opinion], data.facets)];
    return html("li", { class: tone(polarity) }, opinionQuote(opinion, labels));
  };
  const list = html("ol", { class: "quotes" });
  return [
    html("p", { class: "note extent", role: "status" }, `${counted(figure.count, "quote")}, the model’s doubtful ones last.`,
      leftOut.length > 0 && ` The text of ${number(leftOut.length)} is left out of this page. Those come last.`),
    list,
    growingList(list, [...first, ...repeats, ...leftOut], draw, atFirst, QUOTES_AT_ONCE),
  ];
}

/** The targets and the words of a figure. Choosing one narrows the quotes to it. */
function narrowings(figure, polarity, choose) {
  let chosen;
  const row = (heading, parts, names, kind, detailOf) => {
    const draw = ([code, part]) => {
      const button = chip(wording(names[code]), part.count, kind, () => {
        if (chosen) chosen.ariaPressed = false;
        chosen = chosen === button ? null : button;
        button.ariaPressed = Boolean(chosen);
        choose(chosen ? part : figure, chosen && detailOf?.(code));
      });
      button.ariaPressed = false;
      return html("li", {}, button);
    };
    const list = html("ul", { class: "chips", "aria-label": heading });
    const more = growingList(list, commonest(parts), draw, CHIPS_AT_FIRST, QUOTES_AT_ONCE);
    return parts.size > 0 && html("div", { class: "narrowing" }, html("h3", {}, heading), list, more);
  };
  const spellings = (code) => data.spellings[code].length > 1 && `Counted together: ${data.spellings[code].join(", ")}.`;
  const implicit = figure.having("target", -1).count;
  return [
    row("Targets", figure.by("target"), data.names.target, "other", spellings),
    implicit > 0 && implicit < figure.count && note(`No target is named in ${counted(implicit, "quote")}.`),
    row("Words", figure.byWord(), data.words, tone(polarity)),
  ];
}

function openQuotes({ title, figure, polarity, scope = view.description }) {
  const showPolarity = (wanted) => {
    buttons.forEach((button, at) => (button.ariaPressed = choices[at] === wanted));
    const list = (part, detail) => fill(byId("quotes"), detail && note(detail), quoteList(part));
    const part = figure.only(wanted);
    fill(byId("narrowings"), narrowings(part, wanted, list));
    list(part);
  };
  const polarities = [...figure.by("polarity").keys()].map((code) => data.names.polarity[code]);
  const choices = polarities.length > 1 ? [undefined, ...polarities] : [];
  const buttons = choices.map((name) => html("button", { class: "plain", onclick: () => showPolarity(name) },
    `${name ?? "all"} ${number(name === undefined ? figure.count : figure.countOf(name))}`));
  const periods = data.signed && polarities.length > 1 ? overTime(figure) : [];
  byId("quotes-title").textContent = title;
  fill(byId("detail"),
    note(`${counted(figure.count, "mention")} in ${counted(figure.different, `different ${data.noun}`)}. ${scope}`),
    periods.length > 2 && html("details", {}, html("summary", {}, "Trend"), trendChart(periods, 170)));
  fill(byId("polarities"), buttons);
  showPolarity(polarity);
  dialog.showModal();
  dialog.scrollTop = 0;
}

function setUpDialog() {
  const isOutside = ({ target, clientX, clientY }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    return target === dialog && (clientX < left || clientX > right || clientY < top || clientY > bottom);
  };
  let pressedOutside = false;
  dialog.onpointerdown = (event) => (pressedOutside = isOutside(event));
  dialog.onclick = (event) => pressedOutside && isOutside(event) && dialog.close();
  // The second click of a double click lands on whatever the first has opened.
  dialog.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  byId("close").onclick = () => dialog.close();
}
