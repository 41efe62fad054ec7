// Lays out a dashboard, and fills its panels whenever the address changes or a refresh is due.

import { ask, chosen, parameters } from "./address.js";
import { addPicker, chooseFirst, showEdges, showRange, showRefresh } from "./controls.js";
import { byId, element, notice, refill, tinted } from "./dom.js";
import { drawGraph } from "./graph.js";
import { drawTable } from "./table.js";
import { drawBarGauge, drawStat } from "./values.js";

const DRAW = { stat: drawStat, bargauge: drawBarGauge, table: drawTable, timeseries: drawGraph };

const { dashboard, dashboards, pages } = await ask("").catch((error) => {
  showTrouble(error);
  throw error;
});
const choices = dashboard.templating.list.filter(({ type }) => type === "query");
const pickers = choices.map(addPicker);
const bodies = new Map(dashboard.panels.map((panel) => [panel, addPanel(panel)]));
let loading, nextRefresh, refreshSeconds;

function addPanel(panel) {
  const { x, y, w, h } = panel.gridPos;
  const body = element("div", { className: "body" });
  const box = element("section", { className: `panel ${panel.type}`, ariaLabel: panel.title });
  box.style.setProperty("--area", `${y + 1} / ${x + 1} / span ${h} / span ${w}`);
  box.style.setProperty("--rows", h);
  box.classList.toggle("banner", panel.options?.colorMode === "background_solid");
  box.append(element("h2", { title: panel.title }, panel.title));
  if (panel.description) {
    const about = element("span", { className: "about", tabIndex: 0, role: "note" }, "i");
    box.append(about, element("p", { className: "description" }, panel.description));
  }
  box.append(body);
  byId("panels").append(box);
  return body;
}

function showTrouble(error) {
  byId("trouble").hidden = !error;
  byId("trouble").textContent = error ? `${error.message} Nothing can be shown until that is put right.` : "";
}

/** An old value must never pass for a current one. */
function blank(body, error) {
  tinted(body.parentElement, "gray");
  body.replaceChildren(notice(error.general ? "Unknown" : error.message));
}

async function fill(signal) {
  const panels = dashboard.panels.filter(({ targets }) => targets);
  const timing = chooseFirst(choices, signal).then(() => ask("/range", parameters(), signal));
  const query = timing.then((range) => {
    showEdges(range);
    const fixed = parameters();
    for (const edge of ["from", "to"]) fixed.set(edge, range[edge]);
    return fixed;
  });
  const marks = query.then((fixed) => ask("/marks", fixed, signal));
  marks.catch(() => {}); // each graph reports it
  let trouble;
  await Promise.all(
    panels.map(async (panel) => {
      try {
        const contents = await ask(`/panels/${panel.id}`, await query, signal);
        await DRAW[panel.type](bodies.get(panel), panel, contents, { range: await timing, marks, signal });
      } catch (error) {
        if (signal.aborted) return;
        blank(bodies.get(panel), error);
        if (error.general) showTrouble((trouble = error));
      }
    }),
  );
  return trouble;
}

async function refresh() {
  clearTimeout(nextRefresh);
  loading?.abort();
  const { signal } = (loading = new AbortController());
  byId("panels").ariaBusy = true;
  const trouble = await fill(signal);
  if (signal.aborted) return;
  showTrouble(trouble);
  byId("panels").ariaBusy = false;
  byId("updated").textContent = trouble ? "" : `Updated ${new Date().toLocaleTimeString()}`;
  // A hidden tab asks nothing of Prometheus, and catches up when it is shown.
  if (refreshSeconds) nextRefresh = setTimeout(() => document.hidden || refresh(), refreshSeconds * 1000);
}

function followAddress() {
  for (const show of pickers) show();
  showRange(dashboard);
  refreshSeconds = showRefresh(dashboard);
  const tabs = dashboards.map(([uid, title]) =>
    element("a", { href: uid + location.search, ariaCurrent: uid === dashboard.uid ? "page" : null }, title),
  );
  // The other pages take one value of each.
  const single = ["deployment", "team"].filter((name) => chosen(name).length === 1);
  const query = single.length ? `?${new URLSearchParams(single.map((name) => [name, chosen(name)[0]]))}` : "";
  const others = Object.entries(pages).map(([path, title]) => element("a", { href: `../${path}${query}` }, title));
  refill(byId("dashboards"), ...tabs, ...others);
  refresh();
}

document.title = `${dashboard.title} · Airvane`;
if (dashboard.panels.some(({ type }) => type === "timeseries")) {
  const key = ({ name, iconColor }) => element("span", {}, tinted(element("i"), iconColor), name);
  byId("marks").append(...dashboard.annotations.list.map(key));
}
byId("reload").onclick = refresh;
addEventListener("themechange", refresh);
addEventListener("popstate", followAddress);
document.addEventListener("visibilitychange", () => refreshSeconds && !document.hidden && refresh());
followAddress();
