// The address holds the time range and the variables, under Grafana's names, so a link works in either.

import { element } from "./dom.js";

export const ALL = "$__all";
export const parameters = () => new URLSearchParams(location.search);
export const chosen = (variable) => parameters().getAll(`var-${variable}`).filter((value) => value !== ALL);

/** Takes a list of values for each parameter to change. */
export function navigate(changes, how = "pushState") {
  const next = parameters();
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of values) next.append(name, value);
  }
  history[how](history.state, "", `?${next}`);
  dispatchEvent(new Event("popstate"));
}

/** What the reader did to a table, which Back must find again. It is kept with this step of the history. */
export const remembered = (key) => history.state?.[key];
export const remember = (key, value) => history.replaceState({ ...history.state, [key]: value }, "");

/** A link around `text`, from a row's labels and the cell's own value. Only text, if it would not lead to a web page. */
export function linked(text, [link], labels = {}, own = "") {
  if (!link) return text;
  const only = (...names) => new URLSearchParams([...parameters()].filter(([name]) => names.includes(name)));
  const filled = link.url.replace(/^\//, "../").replace(/\$\{([\w.]+)(?::(\w+))?\}/g, (_, name, format) => {
    if (name === "__url_time_range") return only("from", "to");
    if (name === "viewer_url") return "..";
    if (name === "__value.raw") return own;
    if (format === "queryparam") return only(`var-${name}`);
    if (!name.startsWith("__")) return encodeURIComponent(chosen(name)[0] ?? "");
    return encodeURIComponent(labels[name.split(".").at(-1)] ?? "");
  });
  const url = filled && URL.parse(filled, location.href);
  if (!url || !["http:", "https:"].includes(url.protocol)) return text;
  url.hash = ""; // only Grafana needs it, to keep a link encoded
  if (!link.targetBlank) url.search = url.searchParams.toString();
  return element("a", { href: url.href, target: link.targetBlank ? "_blank" : "" }, text);
}

/** Asks the viewer about this dashboard. A failure has a message for the reader, and says whether all is lost. */
export async function ask(path, query = "", signal = undefined) {
  const uid = location.pathname.split("/").at(-1);
  let response, body;
  try {
    response = await fetch(`../api/${uid}${path}?${query}`, { signal });
    body = await response.json();
  } catch {
    signal?.throwIfAborted();
    const message = response ? `The viewer answered HTTP ${response.status}.` : "The viewer is not answering.";
    throw Object.assign(new Error(message), { general: true });
  }
  if (!response.ok) throw Object.assign(new Error(body.error), { general: response.status !== 422 });
  return body;
}
