// A value's text and colour, from a field's unit, mappings and thresholds.

const DURATIONS = [[86400, "day"], [3600, "hour"], [60, "min"], [1, "s"], [0.001, "ms"]];
const SHORT = { day: "d", hour: "h" };
const relative = new Intl.RelativeTimeFormat("en");
const clock = new Intl.DateTimeFormat("en", {
  month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23",
});
const numberFormats = new Map();

/** With no decimals given, three significant digits, but never fewer than the whole number has. */
function digits(value, decimals) {
  const most = decimals ?? Math.min(4, Math.max(0, 2 - Math.floor(Math.log10(Math.abs(value) || 1))));
  const key = `${decimals}/${most}`;
  if (!numberFormats.has(key)) {
    const options = { minimumFractionDigits: decimals ?? 0, maximumFractionDigits: most };
    numberFormats.set(key, new Intl.NumberFormat("en", options));
  }
  return numberFormats.get(key).format(value);
}

export function durationUnit(seconds) {
  return DURATIONS.find(([size]) => Math.abs(seconds) >= size) ?? [1, "s"];
}

/** In two whole units, such as "1 min 10 s". */
function duration(seconds, decimals) {
  const whole = Math.round(seconds);
  if (whole < 60) return seconds > 0 && seconds < 1 ? `${digits(seconds * 1000, decimals)} ms` : `${digits(seconds, decimals)} s`;
  const place = DURATIONS.findIndex(([size]) => whole >= size);
  const [[large, name], [small, lesser]] = DURATIONS.slice(place);
  const [count, rest] = [Math.floor(whole / large), Math.floor((whole % large) / small)];
  return `${digits(count)} ${SHORT[name] ?? name}${rest ? ` ${rest} ${SHORT[lesser] ?? lesser}` : ""}`;
}

function fromNow(milliseconds) {
  const seconds = (milliseconds - Date.now()) / 1000;
  if (Math.abs(seconds) < 60) return seconds > 0 ? "in under a minute" : "just now";
  const [size, name] = durationUnit(seconds);
  return relative.format(Math.trunc(seconds / size), name === "min" ? "minute" : name);
}

const UNITS = {
  locale: digits,
  s: duration,
  percentunit: (share, decimals) => `${digits(share * 100, decimals)}%`,
  bytes: (bytes) => `${digits(bytes / 2 ** 20)} MiB`,
  "suffix:/s": (rate) => `${digits(rate)}/s`,
  "suffix:x": (ratio, decimals) => `${digits(ratio, decimals)} x`,
  dateTimeFromNow: fromNow,
  "time:MMM D, HH:mm:ss": (milliseconds) => clock.format(milliseconds),
  string: String,
};

export function display(field, value) {
  const missing = value === null || value === undefined;
  for (const { type, options } of field.mappings) {
    if (type === "special" && missing) return options.result;
    if (type === "regex" && RegExp(`^${options.pattern}$`).test(value)) return options.result;
    if (type === "value" && Object.hasOwn(options, value)) return options[value];
  }
  if (missing) return { text: field.noValue, color: "gray" };
  const step = field.thresholds?.steps.findLast((step) => step.value === null || value >= step.value);
  return { text: UNITS[field.unit](value, field.decimals), color: step?.color };
}

/** Grafana's `displayName`, filled in from a series's labels. */
export function displayName(field, labels) {
  return field.displayName.replace(/\$\{__field\.labels\.(\w+)\}/g, (_, label) => labels[label] ?? "");
}

export function dateAndTime(milliseconds) {
  return new Date(milliseconds).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
