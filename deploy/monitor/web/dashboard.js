
// The dashboard: every run's return, and one run in detail.
const POLL_MILLISECONDS = 2000;

function showPipeline(node, run) {
  const stats = run.stats;
  if (!stats) return node.replaceChildren(quiet(`This run is ${run.state}, and has no stats.`));
  const stage = (role, title, figure, detail) => {
    const limits = stats.bottleneck === role;
    const mark = limits ? element("mark", {}, "bottleneck") : null;
    return element("div", { className: `stage${limits ? " limit" : ""}` }, mark, title, element("b", {}, figure), quiet(detail));
  };
  const stages = [
    stage("actor", `Actors: ${short(stats.actors)}`, `${short(stats.env_steps_per_s)} steps/s`,
      `policy lag ${short(stats.policy_lag)} · ${short(stats.dropped_transitions)} dropped`),
    quiet("→"),
    stage("replay", "Replay", `${short(stats.samples_per_s)} samples/s`,
      `holds ${short(stats.replay_size)} · ${short(stats.samples_per_insert)} samples an insert`),
    quiet("→"),
    stage("learner", "Learner", `${short(stats.updates_per_s)} updates/s`,
      `${short(stats.gflops)} GFLOP/s · ${short(stats.restarts)} restarts in the run`),
  ];
  const past = `${run.state === "ended" ? `Ended by ${stats.stop_reason}` : "No answer"} at ${clock(stats.wall_s)}; these are its last figures.`;
  const advice = element("p", { className: "advice" }, run.state === "live" ? stats.advice : quiet(past));
  node.replaceChildren(element("div", { className: "pipeline" }, stages), advice);
}

function showHosts(node, run) {
  const actors = run.state === "live" ? run.stats.processes.filter(({ role }) => role === "actor") : [];
  const rows = [...new Set(actors.map(({ host }) => host))].sort().map((host) => {
    const own = actors.filter((actor) => actor.host === host);
    const rate = own.reduce((sum, actor) => sum + (actor.steps_per_s ?? NaN), 0);
    return [host, short(own.length), short(rate), short(own.filter((actor) => actor.silent_s > 3).length)];
  });
  node.replaceChildren(rows.length ? table(["host", "actors", "steps/s", "silent"], rows) : quiet("None is connected."));
}

const PARAMETERS = { kumaraswamy: ["a", "b"], categorical: ["logits"] };

function showTrustRegions(node, run) {
  const stats = run.stats;
  if (!stats?.component_kl_first_bound) return node.replaceChildren(quiet("Nothing yet."));
  const row = (label, colour, kl, bound) => {
    const fill = element("i", { style: `width: ${Math.min(100, (50 * kl) / bound)}%; background: ${colour}` });
    return [label, short(kl), short(bound), element("span", { className: "gauge" }, fill)];
  };
  const rows = componentNames(run).flatMap((name, m) =>
    (PARAMETERS[run.components[m]] ?? ["mean", "std"]).map((parameter, which) => {
      const key = `component_kl_${which ? "second" : "first"}`;
      return row(`${name}: ${parameter}`, colourOf(m), stats[key][m], stats[`${key}_bound`][m]);
    }),
  );
  const selector = row("selector", "var(--quiet)", stats.kl_selector, stats.kl_selector_bound);
  node.replaceChildren(table(["parameter", "KL", "bound", ""], [selector, ...rows]));
}

function startDashboard() {
  let [runs, selected, offline] = [DATA.runs, 0, false];
  const [subtitle, notices] = [quiet(""), element("ul", { className: "notices" })];
  const card = layOut("hmp", subtitle, notices, draw);
  const nodes = {
    returns: card("returns", 4, "Return", "by steps; mean and standard deviation across seeds"),
    runs: card("runs", 2, "Runs", "choose one", "scroll"),
    pipeline: card("pipeline", 6, "Throughput", ""),
    usage: card("usage", 2, "Component usage", "by steps"),
    trust: card("trust", 2, "Trust regions", "the tick is the bound", "scroll"),
    hosts: card("hosts", 2, "Actors by host", "", "scroll"),
    entropy: card("entropy", 2, "Entropy", "for each action dimension"),
    loss: card("loss", 2, "Critic loss", ""),
    speed: card("speed", 2, "Steps a second", ""),
  };

  function showRuns() {
    const focused = nodes.runs.contains(document.activeElement);
    const rows = runs.map((run, index) => {
      const choose = () => ((selected = index), refresh());
      const properties = { className: "choice", onclick: choose, ariaCurrent: index === selected ? "true" : null };
      const name = element("button", properties, swatch(run.colour ?? "var(--line)"), run.name);
      return [name, stateOf(run), short(run.stats?.env_steps ?? run.evaluations?.env_steps?.at(-1)), score(run.best_return)];
    });
    nodes.runs.replaceChildren(table(["run", "state", "steps", "best"], rows));
    if (focused) nodes.runs.querySelector("[aria-current]").focus({ preventScroll: true });
  }

  function draw() {
    const run = runs[selected];
    const lost = offline ? [element("li", {}, "The dashboard's server does not answer; this is the last that it said.")] : [];
    notices.replaceChildren(...lost, ...problemsOf(runs));
    subtitle.replaceChildren([run.name, run.settings.task, clock(run.stats?.wall_s), ""].filter((part) => part != null).join(" · "), stateOf(run));
    plotReturns(nodes.returns, groupRuns(runs), "deviation", 280);
    showRuns();
    showPipeline(nodes.pipeline, run);
    plotUsage(nodes.usage, run, 200);
    showTrustRegions(nodes.trust, run);
    showHosts(nodes.hosts, run);
    const steps = historyOf(run, "env_steps");
    const fromZero = (_, low, high) => [0, 1.1 * (high || 1)];
    plot(nodes.entropy, steps, componentLines(run, "component_entropy"));
    for (const [node, column] of [[nodes.loss, "critic_loss"], [nodes.speed, "env_steps_per_s"]])
      plot(node, steps, [{ label: run.name, colour: colourOf(0), y: historyOf(run, column) }], { range: fromZero });
  }

  async function refresh() {
    const [asked, token] = [selected, new URLSearchParams(location.search).get("token")];
    try {
      const latest = await (await fetch(`runs?run=${asked}`, { headers: { Authorization: `Bearer ${token}` } })).json();
      if (asked === selected) runs = latest;
      offline = false;
    } catch {
      offline = true;
      for (const run of runs) if (run.state === "live") run.state = "unreachable";
    }
    draw();
  }

  async function poll() {
    if (!document.hidden) await refresh();
    setTimeout(poll, POLL_MILLISECONDS);
  }

  draw();
  setTimeout(poll, POLL_MILLISECONDS);
}
