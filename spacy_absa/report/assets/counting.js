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
  let total = 0;
  data.opinions.firstWord = [0, ...data.opinions.wordCount.map((count) => (total += count))];
}

const positions = (list) => list.map((_, at) => at);
const nameOf = (field, opinion) => data.names[field][data.opinions[field][opinion]];
const isVague = (theme) => data.vague.includes(data.names.theme[theme]);

function wordsOf(opinion) {
  const { words, firstWord } = data.opinions;
  return words.slice(firstWord[opinion], firstWord[opinion + 1]);
}

// Marks are kept between calls, since a page counts thousands of small figures.
const distinct = (() => {
  let marks, round = 0;
  return (items, numberOf) => {
    marks ??= new Int32Array(data.reviews.name.length);
    round++;
    let count = 0;
    for (const item of items) {
      const number = numberOf(item);
      if (marks[number] !== round) count++;
      marks[number] = round;
    }
    return count;
  };
})();

const countPeople = (reviews) => distinct(reviews, (review) => data.reviews.person[review]);

/** Some opinions, and the numbers that the page shows for them. */
class Figure {
  #polarities;
  #different;

  constructor(opinions = []) {
    this.opinions = opinions;
  }

  get count() {
    return this.opinions.length;
  }

  #distinct(column) {
    const { review } = data.opinions;
    return distinct(this.opinions, (opinion) => column[review[opinion]]);
  }

  get reviews() {
    return this.#distinct(data.reviews.person);
  }

  /** Different texts: a review that was posted twenty times is one piece of evidence. */
  get different() {
    return (this.#different ??= this.#distinct(data.reviews.wording));
  }

  get few() {
    return this.different < data.few;
  }

  /** The opinions of a polarity, or those of none if it is undefined. */
  countOf(polarity) {
    if (!this.#polarities) {
      const codes = data.opinions.polarity;
      this.#polarities = new Int32Array(data.names.polarity.length + 1);
      for (const opinion of this.opinions) this.#polarities[codes[opinion] + 1]++;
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

  /** All of them, if the polarity is undefined. */
  only(polarity) {
    const code = data.names.polarity.indexOf(polarity), codes = data.opinions.polarity;
    return polarity === undefined ? this : this.where((at) => code >= 0 && codes[at] === code);
  }

  #gather(file) {
    const parts = new Map();
    const add = (code, opinion) => parts.get(code)?.push(opinion) ?? parts.set(code, [opinion]);
    for (const opinion of this.opinions) file(opinion, add);
    parts.delete(-1);
    const largestFirst = [...parts].sort((a, b) => b[1].length - a[1].length || a[0] - b[0]);
    return new Map(largestFirst.map(([code, part]) => [code, new Figure(part)]));
  }

  /** A figure for each theme, target or polarity, the largest first. */
  by(field) {
    const codes = data.opinions[field];
    return this.#gather((opinion, add) => add(codes[opinion], opinion));
  }

  /** Likewise for a column that has a code for each review. */
  byReview(codes) {
    const { review } = data.opinions;
    return this.#gather((opinion, add) => add(codes[review[opinion]], opinion));
  }

  byWord() {
    const { words, firstWord } = data.opinions;
    return this.#gather((opinion, add) => {
      for (let at = firstWord[opinion]; at < firstWord[opinion + 1]; at++) add(words[at], opinion);
    });
  }
}

/** [code, figure] pairs, those of the most different reviews first. */
const commonest = (parts) => [...parts].sort((a, b) => b[1].different - a[1].different);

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
    const code = labels.indexOf(filters.get(key));
    reviews = reviews.filter((review) => codes[review] === code);
  }
  if (filters.has("from") || filters.has("to")) {
    const day = (key, open) => (filters.has(key) ? Date.parse(filters.get(key)) / MS_A_DAY : open);
    const first = day("from", -Infinity), last = day("to", Infinity), days = data.reviews.day;
    reviews = reviews.filter((at) => days[at] !== null && days[at] >= first && days[at] <= last);
  }
  const passes = new Uint8Array(data.reviews.name.length), opinions = [];
  for (const review of reviews) passes[review] = 1;
  data.opinions.review.forEach((review, opinion) => passes[review] && opinions.push(opinion));
  return { reviews, figure: new Figure(opinions).only(filters.get("polarity") ?? undefined) };
}
