
// Elements, numbers and charts. Text only ever enters the page as text nodes.
const DATA = JSON.parse(document.getElementById("data").textContent);
const colourOf = (index) => DATA.colours[index % DATA.colours.length];

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child != null));
  return node;
}

const quiet = (text) => element("span", { className: "quiet" }, text);
const swatch = (colour) => element("span", { className: "swatch", style: `background: ${colour}` });

function table(heading, rows) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  const body = element("tbody", {}, rows.map((cells) => row("td", cells)));
  return element("table", {}, element("thead", {}, row("th", heading)), body);
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function short(value) {
  if (typeof value !== "number" || !Number.isFinite(value)) return "–";
  if (value !== 0 && Math.abs(value) < 1e-2) return value.toExponential(1);
  return COMPACT.format(value).replace("K", "k");
}

const score = (value) => (Math.abs(value) >= 100 && Number.isFinite(value) ? value.toFixed(0) : short(value));

function clock(seconds) {
  if (typeof seconds !== "number") return "–";
  const two = (count) => String(Math.floor(count) % 60).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

// Builds the frame, and returns a function that adds a card to it. `redraw` follows the theme and
// the window's width.
function layOut(title, subtitle, notices, redraw) {
  const root = document.documentElement.classList;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (dark) => (root.toggle("dark", dark), redraw());
  root.toggle("dark", system.matches);
  system.addEventListener("change", () => setDark(system.matches));
  addEventListener("resize", redraw);
  const toggle = element("button", { id: "theme", onclick: () => setDark(!root.contains("dark")) }, "Light / dark");
  const main = element("main");
  document.title = title;
  document.body.append(element("header", {}, element("h1", {}, title), subtitle, toggle), notices, main);
  return (id, span, heading, note, className = "") => {
    const body = element("div", { id, className });
    const head = element("h2", {}, heading, element("small", {}, note));
    main.append(element("section", { style: `--span: ${span}` }, head, body));
    return body;
  };
}

// Lines over steps. Each has a label, a colour and y, and may have low and high for a band, or be
// filled up to `top`. The key under the chart follows the cursor.
function plot(node, x, lines, { height = 170, range, format = short, empty = "Nothing yet." } = {}) {
  const style = getComputedStyle(node);
  const columns = [x, ...lines.flatMap((line) => (line.low ? [line.y, line.high, line.low] : [line.top ?? line.y]))];
  const shape = JSON.stringify([node.clientWidth, style.color, x.length > 1, lines.map((l) => [l.label, !l.low])]);
  node.lines = lines;
  if (x.length && node.shape === shape) return node.chart.setData(columns);
  node.chart?.destroy();
  node.chart = node.shape = undefined;
  if (!x.length) return node.replaceChildren(quiet(empty));

  const [series, bands] = [[{}], []];
  for (const { colour, low, top } of lines) {
    const points = { show: x.length === 1, fill: colour };
    series.push({ stroke: colour, width: top ? 0 : 2, fill: top && colour, points });
    if (!low) continue;
    bands.push({ series: [series.length, series.length + 1], fill: colour + "30" });
    series.push(...[0, 1].map(() => ({ stroke: "transparent", width: 0.01, points: { show: false } })));
  }
  const values = lines.map(() => element("b"));
  const entries = lines.map((line, i) => element("span", {}, swatch(line.colour), line.label, values[i]));
  const showValues = ({ cursor }) =>
    node.lines.forEach(({ y }, i) => {
      values[i].textContent = format(cursor.idx == null ? y.findLast((value) => value != null) : y[cursor.idx]);
    });
  const [stroke, faint] = ["--quiet", "--line"].map((name) => style.getPropertyValue(name));
  const axis = (name, size) => ({
    stroke, size, grid: { stroke: faint, width: 1 }, ticks: { show: false }, values: (_, ticks) => ticks.map(name),
  });
  const options = {
    width: node.clientWidth, height, series, bands,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    scales: { x: { time: false, range: (_, low, high) => [0, high || 1] }, y: range ? { range } : {} },
    axes: [{ ...axis(short, 26), space: 70 }, axis(format, 52)],
    hooks: { setCursor: [showValues], setData: [showValues] },
  };
  node.replaceChildren();
  node.chart = new uPlot(options, columns, node);
  node.shape = shape;
  node.append(element("div", { className: "key" }, lines[0]?.top ? entries.reverse() : entries));
}
