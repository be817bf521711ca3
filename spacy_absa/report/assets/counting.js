"use strict";

// Counting under the filters. The tests hold it equal to insights/tables.py.

const Z_95 = 1.959964;
const MS_A_DAY = 86_400_000;
// What page_data.py wrote. Opinions and reviews are known by their positions in its columns.
let data;

async function loadData(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  data = await new Response(stream).json();
  const { opinions, reviews } = data;
  for (const name of ["theme", "target", "polarity", "review", "request", "words"]) {
    opinions[name] = Int32Array.from(opinions[name]);
  }
  opinions.firstWord = new Int32Array(opinions.review.length + 1);
  opinions.wordCount.forEach((count, at) => (opinions.firstWord[at + 1] = opinions.firstWord[at] + count));
  const ofOpinions = (column) => opinions.review.map((review) => column[review]);
  for (const name of ["person", "wording", "period"]) {
    reviews[name] = Int32Array.from(reviews[name]);
    opinions[name] = ofOpinions(reviews[name]);
  }
  for (const facet of data.facets) opinions[facet.key] = ofOpinions(facet.codes);
}

// The loops below go over every opinion for every filter, so they keep to typed arrays.

function positions({ length }) {
  const all = new Int32Array(length);
  for (let at = 0; at < length; at++) all[at] = at;
  return all;
}

let spare = new Int32Array();

/** Room that the next call uses again. Fresh memory costs more than the counting does. */
function scratch(length) {
  if (spare.length < length) spare = new Int32Array(length);
  return spare.subarray(0, length);
}

/** The items whose value in the column is `code`. */
function having(items, column, code) {
  const kept = scratch(items.length);
  let count = 0;
  for (let at = 0; at < items.length; at++) if (column[items[at]] === code) kept[count++] = items[at];
  return kept.slice(0, count);
}

// Kept between calls, since a page counts thousands of small figures.
let seenIn, round = 0;

/** How many different values the items have in a column of people or wordings, up to `enough`. */
function distinct(items, column, enough = items.length) {
  const seen = (seenIn ??= new Int32Array(data.reviews.name.length)), now = ++round;
  let count = 0;
  for (let at = 0; at < items.length && count < enough; at++) {
    const value = column[items[at]];
    if (seen[value] !== now) count++;
    seen[value] = now;
  }
  return count;
}

/** A figure for each code but -1, the largest first. `codes` has one for each of the opinions. */
function figuresBy(opinions, codes) {
  let most = -1;
  for (let at = 0; at < codes.length; at++) if (codes[at] > most) most = codes[at];
  // Polarities are counted here, in the order of the columns, which is far quicker than part by part.
  const kinds = data.names.polarity.length + 1, { polarity } = data.opinions;
  const counts = new Int32Array((most + 2) * kinds), ends = new Int32Array(most + 3);
  for (let at = 0; at < codes.length; at++) counts[(codes[at] + 1) * kinds + polarity[opinions[at]] + 1]++;
  counts.forEach((count, at) => (ends[Math.floor(at / kinds) + 1] += count));
  for (let at = 1; at < ends.length; at++) ends[at] += ends[at - 1];
  const sorted = new Int32Array(codes.length), parts = [];
  for (let at = 0; at < codes.length; at++) sorted[ends[codes[at] + 1]++] = opinions[at];
  for (let code = 0; code <= most; code++) {
    if (ends[code] === ends[code + 1]) continue;
    const polarities = counts.subarray((code + 1) * kinds, (code + 2) * kinds);
    parts.push([code, new Figure(sorted.subarray(ends[code], ends[code + 1]), polarities)]);
  }
  return new Map(parts.sort((a, b) => b[1].count - a[1].count));
}

const countPeople = (reviews) => distinct(reviews, data.reviews.person);
const nameOf = (field, opinion) => data.names[field][data.opinions[field][opinion]];
const isVague = (theme) => data.vague.includes(data.names.theme[theme]);

function wordsOf(opinion) {
  const { words, firstWord } = data.opinions;
  return [...words.subarray(firstWord[opinion], firstWord[opinion + 1])];
}

/** Some opinions, and the numbers that the page shows for them. */
class Figure {
  #polarities;
  #different;

  /** `polarities`, where they are known, count the opinions of none and then those of each. */
  constructor(opinions = new Int32Array(), polarities = undefined) {
    this.opinions = opinions;
    this.#polarities = polarities;
  }

  get count() {
    return this.opinions.length;
  }

  get reviews() {
    return distinct(this.opinions, data.opinions.person);
  }

  /** Different texts: a review that was posted twenty times is one piece of evidence. */
  get different() {
    return (this.#different ??= distinct(this.opinions, data.opinions.wording));
  }

  get few() {
    return distinct(this.opinions, data.opinions.wording, data.few) < data.few;
  }

  /** The opinions of a polarity, or those of none if it is undefined. */
  countOf(polarity) {
    if (!this.#polarities) {
      const codes = data.opinions.polarity, { opinions } = this;
      const counts = (this.#polarities = new Int32Array(data.names.polarity.length + 1));
      for (let at = 0; at < opinions.length; at++) counts[codes[opinions[at]] + 1]++;
    }
    const code = data.names.polarity.indexOf(polarity);
    return code < 0 && polarity !== undefined ? 0 : this.#polarities[code + 1];
  }

  get net() {
    const rated = this.count - this.countOf(undefined);
    return rated ? (100 * (this.countOf("positive") - this.countOf("negative"))) / rated : null;
  }

  /** Wilson's 95% interval of the net, with one trial for each different review. */
  get range() {
    const share = (this.net + 100) / 200, weight = Z_95 ** 2 / this.different;
    const margin = Math.sqrt(weight * share * (1 - share) + weight ** 2 / 4);
    return [-1, 1].map((side) => (200 * (share + weight / 2 + side * margin)) / (1 + weight) - 100);
  }

  where(test) {
    return new Figure(this.opinions.filter(test));
  }

  having(field, code) {
    return new Figure(having(this.opinions, data.opinions[field], code));
  }

  /** All of them, if the polarity is undefined. */
  only(polarity) {
    if (polarity === undefined) return this;
    if (this.countOf(polarity) === this.count) return this;
    return this.countOf(polarity) ? this.having("polarity", data.names.polarity.indexOf(polarity)) : new Figure();
  }

  /** The field is theme, target, polarity, period or a facet's key. */
  by(field) {
    const column = data.opinions[field], { opinions } = this, codes = scratch(opinions.length);
    for (let at = 0; at < opinions.length; at++) codes[at] = column[opinions[at]];
    return figuresBy(opinions, codes);
  }

  byWord() {
    const { words, firstWord } = data.opinions, { opinions } = this;
    let count = 0;
    for (let at = 0; at < opinions.length; at++) count += firstWord[opinions[at] + 1] - firstWord[opinions[at]];
    const both = scratch(2 * count), users = both.subarray(0, count), codes = both.subarray(count);
    for (let at = 0, filled = 0; at < opinions.length; at++) {
      for (let word = firstWord[opinions[at]]; word < firstWord[opinions[at] + 1]; word++) {
        users[filled] = opinions[at];
        codes[filled++] = words[word];
      }
    }
    return figuresBy(users, codes);
  }
}

const everyOpinion = () => new Figure(positions(data.opinions.review));

/** [code, figure] pairs, those of the most different reviews first. */
const commonest = (parts) => [...parts].sort((a, b) => b[1].different - a[1].different);

/** The first few of `commonest`. `parts` come largest first, so the small ones need no counting. */
function commonestFew(parts, few) {
  let best = [];
  for (const part of parts) {
    if (best.length === few && part[1].count <= best.at(-1)[1].different) break;
    best = commonest([...best, part]).slice(0, few);
  }
  return best;
}

/** The worst and the best of [code, figure] pairs, by what chance allows each at most or least. */
function extremes(parts) {
  const sound = [...parts].filter(([, figure]) => !figure.few && figure.net !== null);
  const lowest = (value) => sound.reduce((a, b) => (value(b[1]) < value(a[1]) ? b : a), sound[0]);
  const worst = lowest((figure) => figure.range[1]), best = lowest((figure) => -figure.range[0]);
  return { worst, best, clear: Boolean(worst) && worst[1].range[1] < best[1].range[0] };
}

/** The reviews and the opinions that pass the filters, which are URLSearchParams. */
function select(filters) {
  let reviews = positions(data.reviews.name);
  for (const { key, labels, codes } of data.facets.filter((facet) => filters.has(facet.key))) {
    reviews = having(reviews, codes, labels.indexOf(filters.get(key)));
  }
  if (filters.has("from") || filters.has("to")) {
    const day = (key, open) => (filters.has(key) ? Date.parse(filters.get(key)) / MS_A_DAY : open);
    const first = day("from", -Infinity), last = day("to", Infinity), days = data.reviews.day;
    reviews = reviews.filter((at) => days[at] !== null && days[at] >= first && days[at] <= last);
  }
  const passes = new Uint8Array(data.reviews.name.length), { review } = data.opinions;
  for (const at of reviews) passes[at] = 1;
  const kept = new Int32Array(review.length);
  let count = 0;
  for (let at = 0; at < review.length; at++) if (passes[review[at]]) kept[count++] = at;
  const opinions = kept.subarray(0, count);
  return { reviews, figure: new Figure(opinions).only(filters.get("polarity") ?? undefined) };
}
