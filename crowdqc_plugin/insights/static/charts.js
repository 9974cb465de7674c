// Draws each <canvas data-cq-chart> with Chart.js, in the colours of the --cq-* variables.
(() => {
  "use strict";

  const DAY = 86400;
  const TIME_STEPS = [60, 300, 900, 3600, 3 * 3600, 6 * 3600, DAY, 2 * DAY, 7 * DAY, 28 * DAY];
  const TYPES = { line: "line", bar: "bar", curve: "scatter", scatter: "scatter", timeline: "bar" };

  const clock = (seconds, parts) =>
    new Date(seconds * 1000).toLocaleString("en-GB", { timeZone: "UTC", ...parts });
  const DATE = { day: "numeric", month: "short" };
  const TIME = { hour: "2-digit", minute: "2-digit" };
  const FORMATS = {
    number: (value) => value.toLocaleString("en"),
    percent: (value) => `${+(value * 100).toFixed(1)}%`,
    time: (value) => clock(value, { ...DATE, ...TIME }),
  };

  function timeAxis(spec) {
    const width = spec.type === "timeline" ? 2 : 1;
    const times = spec.series.flatMap((line) => line.values.flatMap((v) => v.slice(0, width)));
    const [first, last] = [Math.min(...times), Math.max(...times)];
    const step = TIME_STEPS.find((size) => (last - first) / size < 12) ?? 91 * DAY;
    const parts = step < DAY ? { ...DATE, ...TIME } : { ...DATE, year: "numeric" };
    return {
      min: Math.floor(first / step) * step,
      max: (Math.floor(last / step) + 1) * step,
      ticks: { stepSize: step, callback: (value) => clock(value, parts) },
    };
  }

  function axis(spec, name, colour) {
    const unit = spec.units[name === "x" ? 0 : 1];
    const named = name === "x" ? ["line", "bar"].includes(spec.type) : spec.type === "timeline";
    const everyName = { autoSkip: false, callback: (row) => spec.labels[row] };
    const scale = named
      ? { type: "category", ticks: name === "x" ? { maxTicksLimit: 12 } : everyName }
      : unit === "time"
        ? timeAxis(spec)
        : { beginAtZero: unit === "number", ticks: { callback: FORMATS[unit], maxTicksLimit: 7 } };
    if (spec.type === "curve") Object.assign(scale, { min: 0, max: 1 });
    if (spec.type === "bar") scale.ticks.precision = 0;
    return {
      ...scale,
      stacked: spec.type === "bar",
      ticks: { color: colour("muted"), maxRotation: 0, autoSkipPadding: 16, ...scale.ticks },
      title: { display: Boolean(spec[name]), text: spec[name], color: colour("muted") },
      grid: { display: !named, color: colour("border") },
      border: { color: colour("border") },
    };
  }

  function dataset(spec, line, colour) {
    const style = {
      label: line.name,
      data: line.values,
      borderColor: colour(line.tone),
      backgroundColor: colour(line.tone),
    };
    if (spec.type === "timeline") {
      const data = line.values.map(([start, end, row]) => ({ x: [start, end], y: `${row}` }));
      return { ...style, data, grouped: false, minBarLength: 2, barThickness: 10 };
    }
    if (spec.type === "bar") return { ...style, maxBarThickness: 48 };
    const marker = line.values.length === 1 ? 6 : 0;
    return {
      ...style,
      clip: false,
      spanGaps: true,
      borderWidth: 2,
      borderDash: line.dashed ? [5, 4] : [],
      showLine: spec.type !== "scatter",
      pointRadius: line.dashed ? 0 : spec.type === "curve" ? marker : 2.5,
    };
  }

  function tooltip(spec, { dataset: { label }, parsed, raw }) {
    const [x, y] = spec.units.map((unit) => FORMATS[unit]);
    if (spec.type === "timeline") return raw.x.map(x).join(" to ");
    if (TYPES[spec.type] === "scatter") return `${label}: ${x(parsed.x)}, ${y(parsed.y)}`;
    return `${label}: ${y(parsed.y)}`;
  }

  function draw(canvas) {
    const spec = JSON.parse(canvas.dataset.cqChart);
    const style = getComputedStyle(canvas);
    const colour = (name) => style.getPropertyValue(`--cq-${name}`).trim();
    const lines = spec.series.filter((line) => line.values.length);
    const byLabel = ["line", "bar"].includes(spec.type);
    // A timeline's rows go by number, because two people can share a name.
    const labels = byLabel ? spec.labels : Object.keys(spec.labels);
    if (spec.type === "timeline") canvas.parentElement.style.height = `${80 + 22 * spec.labels.length}px`;
    Chart.defaults.font.family = style.fontFamily;
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, {
      type: TYPES[spec.type],
      data: { labels, datasets: lines.map((line) => dataset(spec, line, colour)) },
      options: {
        animation: false,
        maintainAspectRatio: false,
        indexAxis: spec.type === "timeline" ? "y" : "x",
        layout: { padding: { top: 8, right: 8 } },
        interaction: { mode: byLabel ? "index" : "nearest", intersect: spec.type === "timeline" },
        scales: { x: axis(spec, "x", colour), y: axis(spec, "y", colour) },
        plugins: {
          legend: {
            display: spec.series.length > 1,
            position: "bottom",
            labels: { color: colour("text"), usePointStyle: true, pointStyle: "circle", boxHeight: 7 },
          },
          tooltip: {
            callbacks: {
              title: ([item]) => (byLabel ? item.label : (spec.labels[item.raw.y] ?? "")),
              label: (item) => tooltip(spec, item),
            },
          },
        },
      },
    });
  }

  const drawAll = () => document.querySelectorAll("canvas[data-cq-chart]").forEach(draw);

  // A page sends "cq:draw" after it swaps sections in. Label Studio's theme is an attribute of <html>.
  document.addEventListener("cq:draw", drawAll);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  new MutationObserver(drawAll).observe(document.documentElement, {
    attributeFilter: ["data-color-scheme"],
  });
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", drawAll);
  else drawAll();
})();
