import { linked, remember, remembered } from "./address.js";
import { dateAndTime, display } from "./display.js";
import { cutInTheMiddle, element, notice, refill, tinted } from "./dom.js";

const ROWS_AT_A_TIME = 100;
const IDS = new Set(["dag_id", "task_id", "pool", "queue", "file", "check", "about", "of"]);
const alphabet = new Intl.Collator("en", { numeric: true });

export function drawTable(body, panel, contents) {
  // A row with a note says why others are missing. Grafana has no other place for that.
  const notes = contents.rows.filter(({ note }) => note).map(({ note }) => notice(note));
  const rows = contents.rows.filter(({ note }) => !note);
  const columns = contents.columns.filter(({ name }) => name !== "note" && rows.some((row) => row[name] != null));
  if (!rows.length) return body.replaceChildren(...(notes.length ? notes : [notice(panel.fieldConfig.defaults.noValue)]));
  const view = remembered(panel.id) ?? { ...panel.options.sortBy[0], shown: ROWS_AT_A_TIME, filter: "" };
  const change = (changes) => {
    remember(panel.id, { ...view, ...changes });
    drawTable(body, panel, contents);
  };
  body.opened ??= new Set();

  if (panel.fieldConfig.defaults.custom.filterable) {
    body.search ??= body.parentElement.insertBefore(element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" }), body);
    body.search.value = view.filter;
    body.search.oninput = () => change({ filter: body.search.value });
  }

  const sortedBy = columns.find(({ title }) => title === view.displayName) ?? columns[0];
  const wanted = view.filter.trim().toLowerCase();
  const has = (row) => columns.some(({ name, field }) => display(field, row[name]).text.toLowerCase().includes(wanted));
  const found = wanted ? rows.filter(has) : rows;
  const shown = found.toSorted(order(sortedBy.name, view.desc)).slice(0, view.shown);
  const headings = columns.map((column) => {
    const sorted = column === sortedBy;
    const onclick = () => change({ displayName: column.title, desc: sorted ? !view.desc : column.name.startsWith("Value") });
    const ariaSort = sorted ? (view.desc ? "descending" : "ascending") : null;
    const heading = element("th", { ariaSort, className: kind(column) }, element("button", { onclick }, column.title));
    heading.style.width = column.field.custom.width && `${column.field.custom.width}px`;
    return heading;
  });
  const lines = shown.map((row) => line(columns, row, body.opened));
  const head = element("thead", {}, element("tr", {}, ...headings));
  const table = element("table", {}, head, element("tbody", {}, ...lines));
  // As in Grafana, the columns that have no width share what the others leave.
  table.style.minWidth = `${columns.reduce((sum, { field }) => sum + (field.custom.width ?? field.custom.minWidth), 0)}px`;
  const below = found.length ? [] : [notice("No row matches the filter")];
  if (found.length > shown.length) {
    const onclick = () => change({ shown: view.shown * 4 });
    const text = `Showing ${shown.length} of ${found.length.toLocaleString("en")}. Show more`;
    below.push(element("button", { className: "more", onclick }, text));
  }
  refill(body, ...notes, table, ...below);
}

/** A phone cannot hover to read what is cut short, so a tap opens the row. It stays open through a refresh. */
function line(columns, row, opened) {
  const key = JSON.stringify(Object.values(row).filter((value) => typeof value === "string"));
  const made = element("tr", { className: opened.has(key) ? "whole" : "" }, ...columns.map((column) => cell(column, row)));
  made.onclick = () => {
    opened[made.classList.toggle("whole") ? "add" : "delete"](key);
    if (opened.has(key) && matchMedia("(max-width: 640px)").matches) made.closest(".body").scrollLeft = 0;
  };
  return made;
}

const kind = (column) => (column.field.unit === "string" ? "words" : "number");

/** Empty cells come last, either way. */
function order(name, descending) {
  return ({ [name]: first }, { [name]: second }) => {
    if (first == null || second == null) return (first == null) - (second == null);
    return (typeof first === "number" ? first - second : alphabet.compare(first, second)) * (descending ? -1 : 1);
  };
}

function cell(column, row) {
  const { field } = column;
  const value = row[column.name];
  const { text, color } = display(field, value);
  let content = value == null ? text : linked(IDS.has(column.name) ? cutInTheMiddle(text) : text, field.links, row, value);
  if (value != null && field.custom.cellOptions && color !== "text") content = tinted(element("mark", {}, content), color);
  const title = field.unit === "dateTimeFromNow" && value != null ? dateAndTime(value) : text;
  const made = element("td", { className: kind(column), title }, content);
  made.dataset.title = column.title;
  return made;
}
