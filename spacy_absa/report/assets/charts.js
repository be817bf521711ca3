// Positions across are percentages, so a chart fills any width and its text keeps its size.

const across = (share) => `${(100 * share).toFixed(2)}%`;

/** The length is the number of mentions, so that three do not look like three hundred. */
function bar(figure, longest) {
  const whole = figure.count / longest, positive = figure.countOf("positive") / longest;
  const part = (kind, start, width) => svg("rect", { class: kind, x: across(start), width: across(width), height: "100%" });
  return svg("svg", { class: "bar", "aria-hidden": true },
    part("other", 0, whole),
    part("negative", 0, figure.countOf("negative") / longest),
    part("positive", whole - positive, positive));
}

/** [period, figure] pairs, from the first period with an opinion to the last. */
function overTime(figure) {
  const parts = figure.by("period");
  const first = Math.min(...parts.keys()), last = Math.max(...parts.keys());
  const periods = [...data.periods.keys()].filter((period) => period >= first && period <= last);
  return periods.map((period) => [period, parts.get(period) ?? new Figure()]);
}

function trendChart(periods, height, onselect) {
  const step = 1 / periods.length, tallest = Math.max(...periods.map(([, figure]) => figure.count));
  const foot = height - 22, barsTop = foot - height / 7, bottom = barsTop - 14;
  const y = (net) => 8 + ((100 - net) / 200) * (bottom - 8);
  const level = (text, at) => svg("text", { class: "end", x: -6, y: at + 4 }, text);
  const rules = [100, 0, -100].map((net) => [
    svg("line", { class: net ? "rule" : "zero", x2: "100%", y1: y(net), y2: y(net) }),
    level(signed(net), y(net)),
  ]);
  const points = periods.map(([period, figure], at) => {
    if (figure.net === null) return null;
    const x = across((at + 0.5) * step), before = periods[at - 1]?.[1];
    const linked = before && before.net !== null && !before.few && !figure.few;
    const tall = ((foot - barsTop) * figure.count) / tallest;
    return svg("g", { class: onselect && "selects", onclick: onselect && (() => onselect(period, figure)) },
      svg("title", {}, `${data.periods[period]}: net ${signed(figure.net)} from ${counted(figure.count, "mention")}`),
      svg("rect", { class: "area", x: across(at * step), width: across(step), height: foot }),
      linked && svg("line", { class: "link", x1: across((at - 0.5) * step), y1: y(before.net), x2: x, y2: y(figure.net) }),
      svg("line", { class: "range", x1: x, x2: x, y1: y(figure.range[0]), y2: y(figure.range[1]) }),
      svg("circle", { class: figure.few ? "hollow" : "point", cx: x, cy: y(figure.net), r: 4 }),
      svg("rect", { class: "other", x: across((at + 0.15) * step), width: across(0.7 * step), y: foot - tall, height: tall }));
  });
  const label = (at, x, kind) => svg("text", { class: kind, x, y: height - 4 }, data.periods[periods[at][0]]);
  const middle = periods.length >> 1;
  return html("figure", { class: "chart" },
    svg("svg", { role: "img", height, "aria-label": "Net sentiment and mentions in each period" },
      rules, level(number(tallest), barsTop), points, label(0, 0), label(periods.length - 1, "100%", "end"),
      periods.length > 4 && label(middle, across((middle + 0.5) * step), "middle wide")),
    html("figcaption", { class: "note" }, "Points are net sentiment, with the range that chance allows. Grey bars are mentions."));
}

/** Round values from `low` to `high`, or a little beyond. */
function ticks(low, high) {
  const least = (high - low || 1) / 5, power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const first = Math.floor(low / step), last = Math.max(Math.ceil(high / step), first + 1);
  return Array.from({ length: last - first + 1 }, (_, at) => Number(((first + at) * step).toPrecision(6)));
}

/** Points bear their number in the table, and their name where it covers nothing at this `width`. */
function costPlot(costs, unit, width, onselect) {
  const height = 320, top = 26, foot = height - 40, radius = 9, letterWidth = 7;
  // Most themes are rare, so their frequency is on a logarithmic scale.
  const shares = costs.map((cost) => cost.share), steps = [0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100];
  const xs = steps.filter((_, at) => !(steps[at + 1] < Math.min(...shares) || steps[at - 1] > Math.max(...shares)));
  const ys = ticks(Math.min(0, ...costs.map((cost) => cost.low)), Math.max(0, ...costs.map((cost) => cost.high)));
  const x = (share) => Math.log(share / xs[0]) / Math.log(xs.at(-1) / xs[0]);
  const y = (cost) => foot - ((cost - ys[0]) / (ys.at(-1) - ys[0])) * (foot - top);
  const taken = costs.map((cost) => [x(cost.share) * width - radius, x(cost.share) * width + radius, y(cost.cost)]);
  const name = (cost) => {
    const centre = x(cost.share) * width, long = cost.theme.length * letterWidth, gap = radius + 3;
    const isFree = ([left, right]) => left >= 0 && right <= width &&
      taken.every((box) => right <= box[0] || left >= box[1] || Math.abs(box[2] - y(cost.cost)) > 14);
    const room = [[centre + gap, centre + gap + long], [centre - gap - long, centre - gap]].find(isFree);
    if (!room) return null;
    taken.push([...room, y(cost.cost)]);
    const after = room[0] > centre;
    const place = { x: across(x(cost.share)), dx: after ? gap : -gap, y: y(cost.cost) + 4 };
    return svg("text", { class: after ? "name" : "name end", ...place }, cost.theme);
  };
  const ranges = costs.map(({ share, low, high }) =>
    svg("line", { class: "range", x1: across(x(share)), x2: across(x(share)), y1: y(low), y2: y(high) }));
  const points = costs.map((cost, at) => {
    const cx = across(x(cost.share)), cy = y(cost.cost);
    return svg("g", { class: "selects", onclick: () => onselect(cost) },
      svg("title", {}, cost.theme),
      svg("circle", { class: cost.low > 0 ? "costly" : "hollow", cx, cy, r: radius }),
      svg("text", { class: "middle rank", x: cx, y: cy + 4 }, String(at + 1)),
      name(cost));
  });
  return html("figure", { class: "chart" },
    svg("svg", { role: "img", height, "aria-label": "Each theme’s cost against how often it is complained about" },
      ys.map((tick) => [
        svg("line", { class: tick ? "rule" : "zero", x2: "100%", y1: y(tick), y2: y(tick) }),
        svg("text", { class: "end", x: -6, y: y(tick) + 4 }, String(tick).replace("-", "−")),
      ]),
      xs.map((tick) => svg("text", { class: "middle", x: across(x(tick)), y: foot + 16 }, `${tick}%`)),
      svg("text", { x: -36, y: 11 }, `↑ ${unit} lost`),
      svg("text", { class: "end", x: "100%", y: height - 4 }, `${data.noun}s that complain →`),
      ranges, points.reverse()));
}
