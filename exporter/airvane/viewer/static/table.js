import { linked } from "./address.js";
import { dateAndTime, display } from "./display.js";
import { element, notice, tinted } from "./dom.js";

const ROWS_AT_A_TIME = 100;
const alphabet = new Intl.Collator("en", { numeric: true });
// What the reader did to each table, which a refresh must not undo.
const views = new WeakMap();

export function drawTable(body, panel, contents) {
  const { columns, rows } = contents;
  if (!rows.length) return body.replaceChildren(notice(panel.fieldConfig.defaults.noValue));
  if (!views.has(body)) views.set(body, { ...panel.options.sortBy[0], shown: ROWS_AT_A_TIME });
  const view = views.get(body);
  const change = (changes) => {
    Object.assign(view, changes);
    drawTable(body, panel, contents);
  };

  if (panel.fieldConfig.defaults.custom.filterable) {
    view.search ??= body.parentElement.appendChild(element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" }));
    view.search.oninput = () => change({});
  }

  const sortedBy = columns.find(({ title }) => title === view.displayName) ?? columns[0];
  const wanted = view.search?.value.trim().toLowerCase();
  const has = (row) => columns.some(({ name, field }) => display(field, row[name]).text.toLowerCase().includes(wanted));
  const found = wanted ? rows.filter(has) : rows;
  const shown = found.toSorted(order(sortedBy.name, view.desc)).slice(0, view.shown);
  const headings = columns.map((column, position) => {
    const sorted = column === sortedBy;
    const onclick = () => {
      change({ displayName: column.title, desc: sorted ? !view.desc : column.name.startsWith("Value") });
      body.querySelectorAll("th button")[position].focus();
    };
    const ariaSort = sorted ? (view.desc ? "descending" : "ascending") : null;
    const heading = element("th", { ariaSort, className: kind(column) }, element("button", { onclick }, column.title));
    heading.style.width = column.field.custom.width && `${column.field.custom.width}px`;
    return heading;
  });
  const lines = shown.map((row) => element("tr", {}, ...columns.map((column) => cell(column, row))));
  const head = element("thead", {}, element("tr", {}, ...headings));
  const table = element("table", {}, head, element("tbody", {}, ...lines));
  // As in Grafana, the columns that have no width share what the others leave.
  table.style.minWidth = `${columns.reduce((sum, { field }) => sum + (field.custom.width ?? field.custom.minWidth), 0)}px`;
  body.replaceChildren(table);
  if (!found.length) body.append(notice("No row matches the filter"));
  if (found.length > shown.length) {
    const onclick = () => change({ shown: view.shown * 4 });
    const text = `Showing ${shown.length} of ${found.length.toLocaleString("en")}. Show more`;
    body.append(element("button", { className: "more", onclick }, text));
  }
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
  let content = value == null ? text : linked(text, field.links, row, value);
  if (value != null && field.custom.cellOptions && color !== "text") content = tinted(element("mark", {}, content), color);
  const title = field.unit === "dateTimeFromNow" && value != null ? dateAndTime(value) : text;
  // A phone cannot hover to read what is cut short.
  const onclick = ({ currentTarget }) => currentTarget.parentElement.classList.toggle("whole");
  return element("td", { className: kind(column), title, onclick }, content);
}
