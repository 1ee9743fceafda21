// Loads the parts of a page, keeps them fresh, and draws the chart. The server renders and escapes every part. No part
// holds a field, so a refresh never touches what is being typed.

/** @typedef {{bucket: number, at: number[], succeeded: number[], failed: number[], refused: number[], sieges: [number, number][]}} Activity */

const shortestPause = 3000;
const longestPause = 60_000;
const patience = 60_000;

/** The parts whose last refresh failed. @type {Set<HTMLElement>} */
const failing = new Set();

/** @param {HTMLElement} part */
async function keepFresh(part) {
  let shown = "";
  for (;;) {
    const began = performance.now();
    const { html, ok } = await load(part.dataset.part ?? "");
    if (html === null) {
      if (!shown) part.textContent = "The console did not answer. Reload the page.";
    } else if (html !== shown && !holdsSelection(part)) {
      replace(part, html);
      shown = html;
    }
    report(part, ok, html === null);
    if (ok && "once" in part.dataset) return;
    // The next request waits for this one, and a slow report rests for longer, so that requests never pile up.
    const pause = Math.min(longestPause, Math.max(shortestPause, 4 * (performance.now() - began)));
    await new Promise((wake) => setTimeout(wake, pause));
    while (document.hidden) {
      await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
    }
  }
}

/**
 * html is null if the reply was not the console's own.
 * @param {string} address
 * @returns {Promise<{html: string | null, ok: boolean}>}
 */
async function load(address) {
  try {
    const response = await fetch(address, { redirect: "manual", signal: AbortSignal.timeout(patience) });
    if (response.headers.has("Latch-Part")) return { html: await response.text(), ok: response.ok };
  } catch {
    // It is reported like any other missing reply.
  }
  return { html: null, ok: false };
}

/** Someone who is copying an address should not have it taken away. @param {HTMLElement} part */
function holdsSelection(part) {
  const selection = getSelection();
  return selection !== null && !selection.isCollapsed && part.contains(selection.anchorNode);
}

/**
 * Keeps the keyboard's place, and how far a table is scrolled.
 * @param {HTMLElement} part
 * @param {string} html
 */
function replace(part, html) {
  const focused = part.contains(document.activeElement) ? document.activeElement?.getAttribute("href") : null;
  const scrolled = part.querySelector(".scroll")?.scrollLeft ?? 0;
  part.innerHTML = html;
  part.querySelector(".scroll")?.scrollTo(scrolled, 0);
  if (focused) part.querySelectorAll("a").forEach((link) => link.getAttribute("href") === focused && link.focus({ preventScroll: true }));
  const totals = part.querySelector("[data-chart]");
  if (totals instanceof HTMLElement) plot(JSON.parse(totals.dataset.chart ?? ""), totals.dataset.summary ?? "");
}

/**
 * Old figures must never pass for live ones.
 * @param {HTMLElement} part
 * @param {boolean} ok
 * @param {boolean} stale
 */
function report(part, ok, stale) {
  if (ok) failing.delete(part);
  else failing.add(part);
  part.classList.toggle("stale", stale);
  if (part.nextElementSibling?.id === "chart") part.nextElementSibling.classList.toggle("stale", !ok);
  const live = document.getElementById("live");
  const words = failing.size ? "Not updating. Trying again…" : "Live";
  if (live && live.textContent !== words) {
    live.textContent = words;
    live.className = failing.size ? "live bad" : "live on";
  }
}

/** @type {uPlot | undefined} */
let chart;
/** @type {Activity["sieges"]} */
let sieges = [];

/** @param {string} name */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/**
 * @param {Activity} activity
 * @param {string} summary
 */
function plot(activity, summary) {
  const box = document.getElementById("chart");
  if (!box) return;
  box.setAttribute("aria-label", summary);
  sieges = activity.sieges;
  // A step runs to the next point, so the last bucket needs one at its end.
  const closed = (/** @type {number[]} */ values, step = 0) => [...values, values[values.length - 1] + step];
  /** @type {uPlot.AlignedData} */
  const data = [closed(activity.at, activity.bucket), closed(activity.refused), closed(activity.failed), closed(activity.succeeded)];
  if (chart) return chart.setData(data);

  const size = () => ({ width: box.clientWidth, height: box.clientHeight });
  chart = new uPlot({ ...size(), ...chartOptions() }, data, box);
  new ResizeObserver(() => chart?.setSize(size())).observe(box);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => chart?.redraw());
}

/** @returns {Omit<uPlot.Options, "width" | "height">} */
function chartOptions() {
  /** @type {(label: string, tone: string) => uPlot.Series} */
  const series = (label, tone) => ({
    label,
    width: 1.5,
    stroke: () => colour(tone),
    fill: () => colour(tone) + "2e",
    paths: uPlot.paths.stepped?.({ align: 1 }),
    points: { show: false },
  });
  /** @type {uPlot.Axis} */
  const axis = { stroke: () => colour("--muted"), font: "12px system-ui, sans-serif", ticks: { show: false } };
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
  const clock = uPlot.fmtDate("{HH}:{mm}");
  const day = uPlot.fmtDate("{D} {MMM}");
  const utc = (/** @type {number} */ seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC");
  return {
    tzDate: utc,
    padding: [8, 16, 0, 0],
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false }, dataIdx: bucketUnderCursor },
    series: [
      { label: "From", value: (_, at) => (at === null ? "" : `${day(utc(at))}, ${clock(utc(at))}`) },
      series("Refused", "--held"),
      series("Failed", "--danger"),
      series("Succeeded", "--accent"),
    ],
    scales: { y: { range: (_, __, most) => [0, Math.max(5, most * 1.2)] } },
    axes: [
      { ...axis, size: 28, space: 70, grid: { show: false }, values: (_, ticks) => ticks.map((at) => (at % 86400 ? clock : day)(utc(at))) },
      { ...axis, size: 44, space: 36, grid: { stroke: () => colour("--line"), width: 1 }, values: (_, ticks) => ticks.map(compact.format) },
    ],
    hooks: { drawAxes: [shadeSieges] },
  };
}

/** @param {uPlot} plotted */
function bucketUnderCursor(plotted) {
  const starts = plotted.data[0];
  const at = plotted.posToVal(plotted.cursor.left ?? 0, "x");
  return Math.max(0, Math.min(starts.length - 2, Math.floor((at - starts[0]) / (starts[1] - starts[0]))));
}

/** @param {uPlot} plotted */
function shadeSieges(plotted) {
  const { ctx, bbox } = plotted;
  const unit = devicePixelRatio;
  const x = (/** @type {number} */ at) => Math.max(bbox.left, Math.min(bbox.left + bbox.width, plotted.valToPos(at, "x", true)));
  ctx.save();
  ctx.font = `600 ${12 * unit}px system-ui, sans-serif`;
  ctx.textAlign = "left";
  ctx.textBaseline = "top";
  for (const [from, until] of sieges) {
    const width = Math.max(5 * unit, x(until) - x(from)); // A short siege must show in a month too.
    ctx.fillStyle = colour("--warn-tint");
    ctx.fillRect(x(from), bbox.top, width, 22 * unit);
    ctx.fillStyle = colour("--warn");
    ctx.fillRect(x(from), bbox.top, width, 3 * unit);
    ctx.globalAlpha = 0.5;
    for (const edge of [x(from), x(from) + width - unit]) ctx.fillRect(edge, bbox.top, unit, bbox.height);
    ctx.globalAlpha = 1;
    if (width > 48 * unit) ctx.fillText("Siege", x(from) + 6 * unit, bbox.top + 7 * unit);
  }
  ctx.restore();
}

document.querySelectorAll("[data-part]").forEach((part) => part instanceof HTMLElement && keepFresh(part));
