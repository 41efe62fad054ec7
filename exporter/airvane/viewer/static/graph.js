// Plotly draws the axes, lines and bars. It reads markup in any text, so the legend and the tooltip are ours.

import { navigate, parameters } from "./address.js";
import { display, durationUnit } from "./display.js";
import { cutInTheMiddle, element, notice, refill, tinted } from "./dom.js";

// No red or green, which mean failure and success.
const PALETTE = ["blue", "teal", "purple", "pink", "brown", "gray"];
const TIME_FORMATS = [
  { dtickrange: [null, 59_999], value: "%H:%M:%S" },
  { dtickrange: [60_000, 43_199_999], value: "%H:%M" },
  { dtickrange: [43_200_000, 86_399_999], value: "%e %b %H:%M" },
  { dtickrange: [86_400_000, null], value: "%e %b" },
];
let plotly, lastTurn;

/** It is large, so the other panels do not wait for it. */
function loadPlotly() {
  return (plotly ??= new Promise((resolve, reject) => {
    const onerror = () => {
      plotly = undefined;
      reject(new Error("The chart library did not load."));
    };
    document.head.append(element("script", { src: "../static/plotly.js", onload: resolve, onerror }));
  }));
}

/** One graph a task, so that the page shows each as it is drawn, and answers clicks meanwhile. */
const nextTurn = () => (lastTurn = Promise.resolve(lastTurn).then(() => new Promise((resolve) => setTimeout(resolve))));

export async function drawGraph(body, panel, contents, { range, marks, signal }) {
  const { defaults } = panel.fieldConfig;
  if (!contents.lines.length) return body.replaceChildren(notice(defaults.noValue));
  const [spans] = await Promise.all([marks, loadPlotly()]);
  await nextTurn();
  signal.throwIfAborted();

  // One chart a panel for the life of the page, since Plotly never lets go of one that it has drawn.
  const chart = (body.chart ??= newChart());
  let plain = 0;
  const lines = contents.lines.map((line) => ({
    ...line,
    color: line.field.color.fixedColor ?? PALETTE[plain++ % PALETTE.length],
  }));
  Object.assign(chart, { contents: { ...contents, lines }, spans, range });
  const draw = () => {
    const shown = lines.some(({ name }) => name === chart.only) ? lines.filter(({ name }) => name === chart.only) : lines;
    const keys = lines.map((line) => {
      const onclick = () => {
        chart.only = chart.only === line.name ? undefined : line.name;
        draw();
      };
      const properties = { onclick, title: line.name, ariaPressed: shown.includes(line) };
      return element("button", properties, swatch(line), cutInTheMiddle(line.name));
    });
    refill(body, chart.plot, element("div", { className: "legend" }, ...keys), chart.tip);
    return plot(chart.plot, defaults, { ...contents, lines: shown }, range, spans);
  };
  await draw();
  chart.listen();
}

function newChart() {
  const chart = { plot: element("div", { className: "plot" }), tip: element("div", { className: "tip", hidden: true }) };
  chart.listen = () => {
    chart.listen = () => {};
    chart.plot.on("plotly_hover", ({ points, event }) => showTip(chart, points[0].pointIndex, event));
    chart.plot.on("plotly_unhover", () => (chart.tip.hidden = true));
    chart.plot.on("plotly_relayout", (change) => {
      const [from, to] = [0, 1].map((edge) => Date.parse(change[`xaxis.range[${edge}]`]?.replace(" ", "T")));
      // The newest bar reaches past the end of the range. A drag into it keeps that end, which is usually "now".
      const end = to < chart.range.to ? to : (parameters().get("to") ?? "now");
      const start = Math.min(from, chart.range.to - 1000);
      if (to - from >= 1000) navigate({ from: [start], to: [end] });
    });
    new ResizeObserver(() => chart.plot.offsetWidth && Plotly.Plots.resize(chart.plot)).observe(chart.plot);
  };
  return chart;
}

function plot(target, defaults, { times, step, lines }, range, spans) {
  const styles = getComputedStyle(target);
  const paint = (name, opacity = 1) =>
    styles.getPropertyValue(`--${name}`) + Math.round(opacity * 255).toString(16).padStart(2, "0");
  const x = times.map((time) => new Date(time * 1000));
  const stacked = Boolean(defaults.custom.stacking);

  const traces = lines.map(({ values: y, color, field: { custom } }) => {
    const fill = paint(color, custom.fillOpacity / 100);
    if (custom.drawStyle === "bars") {
      return { x, y, hoverinfo: "none", type: "bar", marker: { color: fill, line: { width: 0 } }, width: step * 800, offset: step * 100 };
    }
    const shape = custom.lineInterpolation === "stepAfter" ? "hv" : "linear";
    const line = { color: paint(color), width: custom.lineWidth, shape, dash: custom.lineStyle ? "dash" : "solid" };
    // A value between two gaps has no line to show it.
    const isAlone = (at) => y[at] != null && y[at - 1] == null && y[at + 1] == null;
    const size = y.map((_, at) => (custom.showPoints === "always" || isAlone(at) ? 5 : 0));
    const marker = { size, color: line.color, opacity: 1, line: { width: 0 } };
    // Plotly makes an element for each marker, even of no size.
    const mode = size.some(Boolean) ? "lines+markers" : "lines";
    return { x, y, hoverinfo: "none", mode, line, marker, connectgaps: custom.spanNulls, fill: "tozeroy", fillcolor: fill };
  });
  const heights = times.map((_, at) => {
    const values = lines.map(({ values }) => values[at] ?? 0);
    return stacked ? values.reduce((sum, value) => sum + value) : Math.max(...values);
  });
  const ticks = roundTicks(Math.max(...heights), defaults.unit);
  const shapes = spans.map(({ start, end, color }) => ({
    type: start === end ? "line" : "rect", layer: "below", yref: "paper", y0: 0, y1: 1, x0: new Date(start * 1000), x1: new Date(end * 1000),
    fillcolor: paint(color, 0.09), line: { color: paint(color, 0.6), width: 1, dash: "dot" },
  }));
  // The newest bar has only just begun, and would be a sliver.
  const until = stacked ? (times.at(-1) + step) * 1000 : range.to;
  const axis = { gridcolor: paint("grid"), zeroline: false, automargin: true, ticklabelstandoff: 6 };
  const layout = {
    shapes,
    margin: { l: 8, r: 8, t: 8, b: 8 },
    font: { family: styles.fontFamily, size: 11, color: paint("gray") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    barmode: stacked ? "stack" : "overlay",
    hovermode: "x",
    // On a touch screen a drag must scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    xaxis: {
      ...axis, type: "date", range: [new Date(range.from), new Date(until)], showgrid: false,
      nticks: 7, tickangle: 0, tickformatstops: TIME_FORMATS,
    },
    yaxis: {
      ...axis, fixedrange: true, range: [ticks.at(-1) * -0.02, ticks.at(-1) * 1.04], tickvals: ticks,
      ticktext: ticks.map((tick) => display({ ...defaults, decimals: null }, tick).text),
    },
  };
  return Plotly.react(target, traces, layout, { displayModeBar: false, doubleClick: false, showTips: false });
}

/** From zero to just above `highest`, in steps that are round in the unit shown. */
function roundTicks(highest, unit) {
  const top = highest || 1;
  const [scale] = unit === "s" ? durationUnit(top) : [1];
  const rough = Math.max(top / scale / 4, unit === "locale" ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power * scale;
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, count) => count * step);
}

function swatch({ color, field }) {
  return tinted(element("i", { className: field?.custom.lineStyle ? "swatch dashed" : "swatch" }), color);
}

function showTip({ tip, contents: { times, step, lines }, spans }, at, pointer) {
  const time = times[at];
  const entry = (source, name, value = "") =>
    element("p", {}, swatch(source), element("span", {}, name), element("b", {}, value));
  tip.replaceChildren(
    element("time", {}, new Date(time * 1000).toLocaleString()),
    ...lines
      .filter(({ values }) => values[at] !== null)
      .map((line) => entry(line, line.name, display(line.field, line.values[at]).text)),
    ...spans.filter(({ start, end }) => start < time + step && time - step < end).map((span) => entry(span, span.title)),
  );
  tip.hidden = false;
  const fits = pointer.clientX + tip.offsetWidth + 32 < innerWidth;
  tip.style.left = `${Math.max(4, pointer.clientX + (fits ? 16 : -16 - tip.offsetWidth))}px`;
  tip.style.top = `${Math.min(pointer.clientY, innerHeight - tip.offsetHeight - 4)}px`;
}
