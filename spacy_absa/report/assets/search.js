// Finding a word in every review, under all its spellings.

const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
// In these scripts a match must start a word, so that "rice" is not found in "price".
const WORD_START = "(?<![\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}])";
const STARTS_SPACED = /^[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]/u;
let folded;

function foldEverything() {
  return (folded ??= {
    spellings: data.spellings.map((spellings) => spellings.map(fold)),
    themes: data.names.theme.map(fold),
    words: data.words.map(fold),
    texts: data.reviews.text.map((text) => fold(text ?? "")),
  });
}

function patternOf(needles) {
  const literal = (needle) => needle.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/ /g, "\\s+");
  // The look behind comes last, where it is tried only on what already matches.
  const source = (needle) => {
    const [first, ...rest] = needle;
    const start = STARTS_SPACED.test(first) ? `(?<=${WORD_START}${first})` : "";
    return literal(first) + start + literal(rest.join(""));
  };
  return new RegExp(needles.map(source).join("|"), "iu");
}

/** Narrows a selection to the opinions on the query, and the reviews that hold it or them. */
function search(query, { reviews, figure }) {
  const { spellings, themes, words, texts } = foldEverything();
  const typed = fold(query).trim().replace(/\s+/g, " ") || query;
  const needles = [...new Set([typed, ...spellings.filter((each) => each.includes(typed)).flat()])];
  const pattern = patternOf(needles.filter(Boolean)), matches = (text) => pattern.test(text);
  const inTarget = spellings.map((each) => each.some(matches));
  const inTheme = themes.map((name) => needles.includes(name)), inWord = words.map(matches);
  const { target, theme, review, firstWord, words: said } = data.opinions;
  const found = figure.where((opinion) => {
    for (let at = firstWord[opinion]; at < firstWord[opinion + 1]; at++) {
      if (inWord[said[at]]) return true;
    }
    return inTheme[theme[opinion]] || (target[opinion] >= 0 && inTarget[target[opinion]]);
  });
  const judged = new Uint8Array(texts.length);
  for (const opinion of found.opinions) judged[review[opinion]] = 1;
  const holding = reviews.filter((at) => judged[at] || matches(texts[at]));
  const plain = [...holding.filter((at) => !judged[at])];
  return { reviews: holding, figure: found, search: { query, needles, pattern, plain } };
}
