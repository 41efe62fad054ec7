// The panels that show values as they are at the end of the time range.

import { linked } from "./address.js";
import { display, displayName } from "./display.js";
import { cutInTheMiddle, element, notice, refill, tinted } from "./dom.js";

export function drawStat(body, panel, { field, values }) {
  const shown = values.map(({ labels, value }) => ({
    ...display(field, value),
    ...(panel.options.textMode === "name" && { text: displayName(field, labels) }),
  }));
  tinted(body.parentElement, shown[0]?.color ?? "gray");
  if (!shown.length) return body.replaceChildren(notice(field.noValue));
  const value = ({ text, color }) => {
    const className = text.length > (/^\d/.test(text) ? 12 : 9) ? "value words" : "value";
    return tinted(element("p", { className }, linked(text, field.links)), color);
  };
  refill(body, ...shown.map(value));
}

export function drawBarGauge(body, panel, { field, values }) {
  if (!values.length) return body.replaceChildren(notice(field.noValue));
  // A value below zero stands for the reason that there are no others.
  if (values[0].value < 0) return body.replaceChildren(notice(display(field, values[0].value).text));
  const full = field.max ?? Math.max(...values.map(({ value }) => value));
  const bars = values.map(({ labels, value }) => {
    const { text, color } = display(field, value);
    const title = displayName(field, labels);
    const [, name, deployment] = title.match(/^(.*) (\(.*\))$/s);
    const filled = element("div");
    filled.style.width = `${Math.min(100, (100 * value) / full || 0)}%`;
    const caption = element("p", { title }, linked(cutInTheMiddle(name), field.links, labels), element("small", {}, deployment));
    return tinted(element("li", {}, caption, element("b", {}, text), element("div", { className: "track" }, filled)), color);
  });
  refill(body, element("ul", { className: "bars" }, ...bars));
}
