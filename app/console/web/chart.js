import { card, count, duration, faint, h, shape } from "./dom.js";

/**
 * One figure over the last minutes, from zero.
 * @param {string} title
 * @param {Sample[]} history
 * @param {"lag" | "events_per_second"} figure
 */
export function chart(title, history, figure) {
  const known = history.flatMap((sample) => {
    const value = sample[figure];
    return value === null ? [] : [{ at: sample.at, value }];
  });
  if (known.length < 2) return card(title, faint("No figures yet."));

  const span = known[known.length - 1].at - known[0].at;
  const most = Math.max(...known.map(({ value }) => value));
  const points = known
    .map(
      ({ at, value }) =>
        `${((at - known[0].at) / span) * 100},${98 - (value / Math.max(most, 1)) * 94}`,
    )
    .join(" ");
  const picture = shape("svg", {
    class: "chart",
    viewBox: "0 0 100 100",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `${title}: at most ${most}`,
  });
  picture.append(
    shape("polygon", { points: `0,100 ${points} 100,100` }),
    shape("polyline", { points }),
  );
  /** @param {string[]} texts */
  const axis = (...texts) =>
    h("div", { className: "axis" }, ...texts.map((text) => h("span", {}, text)));
  return card(
    title,
    axis(`peak ${count(most)}`),
    picture,
    axis(`${duration(span / 1000)} ago`, `now ${count(known[known.length - 1].value)}`),
  );
}
