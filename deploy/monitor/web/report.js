
// The report: runs side by side, then any one of them in detail.
const finalReturn = (run) => run.evaluations?.return_mean?.at(-1);

function withInterval(samples) {
  const { mean, interval } = summarize(samples);
  return Number.isFinite(interval) ? `${score(mean)} ± ${score(interval)}` : score(mean);
}

function showScores(node, groups) {
  const rows = groups.map(({ label, colour, runs }) => [
    [swatch(colour), label],
    short(runs.length),
    withInterval(runs.map(finalReturn)),
    withInterval(runs.map((run) => run.best_return)),
  ]);
  node.replaceChildren(table(["group", "runs", "final return", "best return"], rows));
}

function showEachRun(node, runs) {
  const keys = differingSettings(runs);
  const rows = runs.map((run) => [
    [swatch(run.colour ?? "var(--line)"), run.name],
    stateOf(run),
    short(run.evaluations?.env_steps?.at(-1)),
    clock(run.stats?.wall_s),
    score(finalReturn(run)),
    score(run.best_return),
    ...keys.map((key) => run.settings[key] ?? "–"),
  ]);
  node.replaceChildren(table(["run", "state", "trained to", "time", "final", "best", ...keys], rows));
}

// A bar for each decision, from the middle of the action's range.
function paintActions(canvas, { interface: task, components, actions }, dimension) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  const pen = Object.assign(canvas, { width, height }).getContext("2d");
  const edge = (decision) => Math.round((decision * width) / components.length);
  components.forEach((component, decision) => {
    const rise = (actions[decision * task.action.length + dimension] / 100) * (height / 2 - 2);
    pen.fillStyle = colourOf(component);
    pen.fillRect(edge(decision), height / 2 - Math.max(rise, 0) - 1, Math.max(edge(decision + 1) - edge(decision), 1), Math.abs(rise) + 2);
  });
}

function showEpisode(node, run) {
  const episode = run.episode;
  if (!episode) return node.replaceChildren(quiet("This run has no policy that can be played."));
  const { interface: task, components } = episode;
  const canvases = task.action.map(({ name }) => element("canvas", { role: "img", ariaLabel: name }));
  const seconds = components.length * episode.hold_steps * task.control_period_s;
  const ruler = element("div", { className: "ruler" }, [0, 1, 2, 3, 4].map((i) => quiet(`${short((i * seconds) / 4)} s`)));
  const shares = componentNames(run).map((name, m) => {
    const share = components.filter((chosen) => chosen === m).length / components.length;
    return element("span", {}, swatch(colourOf(m)), name, element("b", {}, `${Math.round(100 * share)}%`));
  });
  node.replaceChildren(
    element("div", { className: "episode" }, task.action.flatMap(({ name }, d) => [quiet(name || `action ${d}`), canvases[d]]), quiet(""), ruler),
    element("div", { className: "key" }, shares, quiet(`return ${score(episode.total)}`)),
  );
  canvases.forEach((canvas, d) => paintActions(canvas, episode, d));
}

function showReport() {
  const runs = DATA.runs;
  const groups = groupRuns(runs);
  const tasks = [...new Set(runs.map((run) => run.settings.task).filter(Boolean))];
  const subtitle = quiet(`${runs.length} run${runs.length > 1 ? "s" : ""} of ${tasks.join(", ")}`);
  const card = layOut("hmp report", subtitle, element("ul", { className: "notices" }, problemsOf(runs)), draw);
  const returns = card("returns", 6, "Return", "by steps; mean and 95% confidence interval across seeds");
  showScores(card("scores", 6, "Final scores", "mean and 95% confidence interval", "scroll tall"), groups);
  showEachRun(card("runs", 6, "Runs", "with the settings that differ", "scroll tall"), runs);
  const detailed = runs.filter((run) => run.history && run.state !== "damaged");
  const choice = element("select", { id: "choice", ariaLabel: "run", onchange: draw }, detailed.map((run) => element("option", {}, run.name)));
  const usage = card("usage", 6, "Component usage", choice);
  const episode = card("episode", 6, "Actions of one episode", "of that run's best policy, coloured by component");

  function draw() {
    plotReturns(returns, groups, "interval", 320);
    const run = detailed[choice.selectedIndex] ?? runs[0];
    plotUsage(usage, run, 180);
    showEpisode(episode, run);
  }
  draw();
}
