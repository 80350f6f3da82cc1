
// What the dashboard and the report both make of runs.
const stateOf = (run) =>
  element("span", { className: `state-${["live", "ended"].includes(run.state) ? run.state : "trouble"}` }, run.state);

const problemsOf = (runs) =>
  runs.flatMap((run) => run.problems.map((problem) => element("li", {}, `${run.name}: ${problem}`)));

// Among a mixture's own, a component is told from others of its kind by its place.
function componentNames(run) {
  const names = (run.components ?? []).map((name) => name.replace("_", " "));
  return names.map((name, m) => (names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} ${m}`));
}

const differingSettings = (runs) =>
  [...new Set(runs.flatMap((run) => Object.keys(run.settings)))].filter(
    (key) => new Set(runs.map((run) => run.settings[key]).filter((value) => value != null)).size > 1,
  );

// These do not change how a run learns.
const INCIDENTAL = ["seed", "steps", "max_seconds", "stop_at_return", "stop_at_success", "actors", "threads", "deterministic",
  "checkpoint_seconds", "eval_every", "eval_episodes"];

// Runs that differ only in incidental settings are seeds of one group.
function groupRuns(runs) {
  const keys = differingSettings(runs).filter((key) => key !== "task" && !INCIDENTAL.includes(key));
  const groups = new Map();
  for (const run of runs.filter(({ evaluations }) => evaluations?.env_steps?.length)) {
    const parts = [run.settings.task, ...keys.map((key) => `${key}=${run.settings[key]}`)];
    const known = "seed" in run.settings;
    const id = known ? parts.join("\n") : run.name;
    const label = !known ? run.name : keys.length > 3 ? `${parts[0]}, as in ${run.name}` : parts.join(", ");
    if (!groups.has(id)) groups.set(id, { label, colour: colourOf(groups.size), runs: [] });
    groups.get(id).runs.push(run);
    run.colour = groups.get(id).colour;
  }
  return [...groups.values()];
}

// At rising x; null outside the run's own range.
function interpolate({ env_steps: steps, return_mean: returns }, x) {
  let next = 0;
  return x.map((at) => {
    while (next < steps.length && steps[next] < at) next++;
    if (steps[next] === at) return returns[next];
    if (next === 0 || next === steps.length || returns[next] == null || returns[next - 1] == null) return null;
    const share = (at - steps[next - 1]) / (steps[next] - steps[next - 1]);
    return returns[next - 1] + share * (returns[next] - returns[next - 1]);
  });
}

// Student's t for 95%, by degrees of freedom; beyond the table, its expansion about the normal's.
const STUDENT = [NaN, 12.706, 4.303, 3.182, 2.776, 2.571];
const student = (freedom) => STUDENT[freedom] ?? 1.96 + 2.372 / freedom + 2.823 / freedom ** 2 + 2.556 / freedom ** 3;

function summarize(samples) {
  const known = samples.filter((value) => value != null);
  if (!known.length) return { mean: null, deviation: NaN, interval: NaN };
  const mean = known.reduce((sum, value) => sum + value) / known.length;
  const deviation = Math.sqrt(known.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (known.length - 1));
  return { mean, deviation, interval: (student(known.length - 1) * deviation) / Math.sqrt(known.length) };
}

// Each group's mean, in a band of its `spread`: "deviation" or "interval".
function plotReturns(node, groups, spread, height) {
  const runs = groups.flatMap((group) => group.runs);
  const steps = [...new Set(runs.flatMap((run) => run.evaluations.env_steps))].sort((a, b) => a - b);
  const ends = new Set(runs.flatMap(({ evaluations: { env_steps: own } }) => [own[0], own.at(-1)]));
  const x = steps.filter((at, i) => i % Math.ceil(steps.length / 500) === 0 || ends.has(at));
  const lines = groups.map(({ label, colour, runs: seeds }) => {
    const curves = seeds.map((run) => interpolate(run.evaluations, x));
    const points = x.map((_, i) => summarize(curves.map((curve) => curve[i])));
    const edge = (sign) => points.map((at) => (Number.isFinite(at[spread]) ? at.mean + sign * at[spread] : null));
    const band = seeds.length > 1 ? { label: `${label} (${seeds.length} runs)`, low: edge(-1), high: edge(1) } : {};
    return { label, colour, y: points.map((at) => at.mean), ...band };
  });
  // The returns set the scale, since the interval of two seeds can be ten times as wide.
  node.returns = runs.flatMap((run) => run.evaluations.return_mean).filter((value) => value != null);
  const range = () => {
    const [low, high] = [Math.min, Math.max].map((pick) => node.returns.reduce((a, b) => pick(a, b), 0));
    return uPlot.rangeNum(low, high, 0.05, true);
  };
  plot(node, x, lines, { height, range, format: score, empty: "No evaluation yet." });
}

const historyOf = (run, column) => run.history?.[column] ?? (run.history?.env_steps ?? []).map(() => null);

const componentLines = (run, metric) =>
  componentNames(run).map((label, m) => ({ label, colour: colourOf(m), y: historyOf(run, `${metric}_${m}`) }));

// Stacked: the tallest is painted first.
function plotUsage(node, run, height) {
  const lines = componentLines(run, "component_usage");
  lines.forEach((line, m) => (line.top = line.y.map((value, i) => value + (m ? lines[m - 1].top[i] : 0))));
  const format = (value) => (value == null ? "–" : `${Math.round(100 * value)}%`);
  plot(node, historyOf(run, "env_steps"), lines.reverse(), { height, range: [0, 1], format });
}
