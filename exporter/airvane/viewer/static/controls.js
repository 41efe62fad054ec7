// The variables, the time range and the refresh interval.

import { ask, chosen, navigate, parameters } from "./address.js";
import { dateAndTime } from "./display.js";
import { byId, cutInTheMiddle, element, notice } from "./dom.js";

const RANGES = {
  "5m": "5 minutes", "15m": "15 minutes", "1h": "hour", "3h": "3 hours", "6h": "6 hours",
  "12h": "12 hours", "24h": "24 hours", "2d": "2 days", "7d": "7 days", "30d": "30 days",
};
const REFRESH_SECONDS = { "5s": 5, "10s": 10, "30s": 30, "1m": 60, "5m": 300, off: 0 };
const OPTIONS_SHOWN = 200;
const A_MINUTE = 60_000;

function closePickers(unless) {
  for (const picker of document.querySelectorAll(".picker[open]")) {
    if (picker.contains(unless)) continue;
    if (picker.contains(document.activeElement)) picker.querySelector("summary").focus();
    picker.open = false;
  }
}
addEventListener("pointerdown", ({ target }) => closePickers(target));
addEventListener("keydown", ({ key }) => key === "Escape" && closePickers(null));

/** Returns a function that brings the picker in line with the address. */
export function addPicker({ name, label, multi }) {
  const current = element("b");
  const search = element("input", { type: "search", placeholder: "Search", ariaLabel: `Search: ${label}` });
  const list = element("div", { className: "options" });
  const summary = element("summary", {}, element("span", {}, label), current);
  const picker = element("details", { className: "picker" }, summary, element("div", { className: "menu" }, search, list));
  let known = [];

  const choose = (values) => navigate({ [`var-${name}`]: values });
  const option = (text, value, onchange) =>
    element("label", {}, element("input", { type: multi ? "checkbox" : "radio", value, onchange }), element("span", {}, text));
  const toggle = ({ target }) => {
    const others = multi ? chosen(name).filter((value) => value !== target.value) : [];
    if (!multi) closePickers(null);
    choose(target.checked ? [...others, target.value] : others);
  };
  const show = () => {
    const values = chosen(name);
    current.replaceChildren(cutInTheMiddle(values.length > 2 ? `${values.length} chosen` : values.join(", ") || (multi ? "All" : "None")));
    list.querySelectorAll("input").forEach((box, position) => {
      box.checked = position || !multi ? values.includes(box.value) : !values.length;
    });
  };
  const listOptions = () => {
    const wanted = search.value.trim().toLowerCase();
    const found = [...new Set([...chosen(name), ...known])].filter((value) => value.toLowerCase().includes(wanted));
    const boxes = found.slice(0, OPTIONS_SHOWN).map((value) => option(value, value, toggle));
    list.replaceChildren(...(multi ? [option("All", "", () => choose([]))] : []), ...boxes);
    if (found.length > boxes.length) list.append(notice(`Search to see the other ${found.length - boxes.length}`));
    if (wanted && !found.length) list.append(notice("Nothing matches"));
    show();
  };

  search.oninput = listOptions;
  picker.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target === summary) return;
    event.preventDefault();
    const wanted = search.value.trim();
    const boxes = [...list.querySelectorAll('input:not([value=""])')];
    const match = wanted ? (boxes.find(({ value }) => value === wanted) ?? boxes[0]) : undefined;
    (event.target === search ? match : event.target)?.click();
  };
  picker.ontoggle = async () => {
    if (!picker.open) return;
    search.focus();
    try {
      known = await ask(`/variables/${name}`, parameters());
      listOptions();
    } catch (error) {
      list.replaceChildren(notice(error.message));
    }
  };
  byId("variables").append(picker);
  return show;
}

/** As in Grafana, a variable that takes one value starts at the first on offer. */
export async function chooseFirst(choices, signal) {
  for (const [place, { name }] of choices.filter(({ multi }) => !multi).entries()) {
    const [value] = chosen(name);
    // The first is kept even if it is unknown, and the panels say so. A later one depends on it.
    if (value !== undefined && !place) continue;
    const offered = await ask(`/variables/${name}`, parameters(), signal);
    if (offered.length && !offered.includes(value)) navigate({ [`var-${name}`]: [offered[0]] }, "replaceState");
  }
}

export function showRange(dashboard) {
  const [from, to] = ["from", "to"].map((edge) => parameters().get(edge) ?? dashboard.time[edge]);
  const options = Object.entries(RANGES).map(([span, text]) => new Option(`Last ${text}`, `now-${span}`));
  const listed = to === "now" && options.some(({ value }) => value === from);
  const readable = (moment) => (/^\d+$/.test(moment) ? dateAndTime(Number(moment)) : moment);
  if (!listed) options.unshift(new Option(`${readable(from)} to ${readable(to)}`, ""));
  const select = byId("range");
  select.replaceChildren(...options);
  select.value = listed ? from : "";
  select.onchange = () => navigate({ from: [select.value], to: ["now"] });
}

/** The fields for a start and an end, and the warning that what is shown is not the present. */
export function showEdges({ from, to, now }) {
  const form = byId("edges");
  const local = (moment) => new Date(moment - new Date(moment).getTimezoneOffset() * A_MINUTE).toISOString().slice(0, 16);
  // A refresh must not undo what the reader is typing.
  if (!form.parentElement.open) [form.from.value, form.to.value] = [from, to + A_MINUTE - 1].map(local);
  form.onsubmit = (event) => {
    event.preventDefault();
    const [start, end] = [form.from, form.to].map(({ value }) => Date.parse(value));
    form.parentElement.open = false;
    navigate({ from: [start], to: [end >= now ? "now" : end] });
  };
  byId("past").hidden = now - to < A_MINUTE;
  byId("past").querySelector("time").textContent = dateAndTime(to);
  byId("past").querySelector("button").onclick = () => navigate({ to: ["now"] });
}

/** Returns the seconds between refreshes, or 0 for none. */
export function showRefresh(dashboard) {
  const asked = parameters().get("refresh");
  const select = byId("refresh");
  const names = Object.keys(REFRESH_SECONDS);
  select.replaceChildren(...names.map((name) => new Option(name === "off" ? "No refresh" : `Every ${name}`, name)));
  select.value = names.includes(asked) ? asked : dashboard.refresh;
  select.onchange = () => navigate({ refresh: [select.value] });
  return REFRESH_SECONDS[select.value];
}
