
// A sweep: its variants across all tasks, then on each, with the curves.
const variantIndex = (name) => DATA.variants.findIndex((variant) => variant.name === name);
const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);

// A row's interval as a bar and its IQM as a tick, on a scale that `rows` share.
function intervalBar(row, rows) {
  const ends = rows.flatMap(({ iqm, iqm_low, iqm_high }) => [iqm, iqm_low ?? iqm, iqm_high ?? iqm]);
  const [low, high] = [Math.min, Math.max].map((pick) => ends.reduce((a, b) => pick(a, b), 0));
  const at = (value) => (100 * ((value ?? row.iqm) - low)) / (high - low || 1);
  const bar = `left: ${at(row.iqm_low)}%; right: ${100 - at(row.iqm_high)}%; background: ${colourOf(variantIndex(row.variant))}`;
  return element("span", { className: "interval" }, element("i", { style: bar }), element("b", { style: `left: ${at(row.iqm)}%` }));
}

function showVariants(node, task) {
  const rows = DATA.summary.filter((row) => row.task === task);
  const format = task === "all" ? percent : score;
  const several = DATA.evaluations.length > 1;
  const cells = (row) => [
    [swatch(colourOf(variantIndex(row.variant))), row.variant, several ? quiet(` ${row.evaluation}`) : null],
    short(row.runs),
    format(row.iqm),
    row.iqm_low == null ? "–" : `${format(row.iqm_low)} to ${format(row.iqm_high)}`,
    intervalBar(row, rows),
    [row.variant === row.reference ? quiet("reference ") : null, percent(row.over_reference)],
  ];
  const heading = ["variant", "runs", "IQM", "95% interval", "", "mean, of the reference"];
  node.replaceChildren(rows.length ? table(heading, rows.map(cells)) : quiet("No scores to compare."));
}

function showSweep() {
  const notices = element("ul", { className: "notices" }, DATA.problems.map((problem) => element("li", {}, problem)));
  const subtitle = quiet(`${DATA.curves.length} runs of ${DATA.variants.length} variants on ${DATA.tasks.length} tasks`);
  const card = layOut(`hmp sweep: ${DATA.name}`, subtitle, notices, draw);
  const reference = DATA.variants.some(({ single }) => single) ? "single component" : "variant";
  const note = `returns over those of each task's reference, its best ${reference}; stratified bootstrap`;
  showVariants(card("all", 6, "All tasks", note, "scroll tall"), "all");
  const charts = DATA.tasks.map((task, t) => {
    const chart = card(`curves-${t}`, 3, task, "mean return by steps");
    showVariants(card(`scores-${t}`, 3, task, "the saved policies, on fresh episodes", "scroll"), task);
    return chart;
  });

  function draw() {
    charts.forEach((chart, t) => {
      const runsOf = (v) => DATA.curves.filter(({ task, variant, evaluations }) => task === t && variant === v && evaluations.env_steps?.length);
      const groups = DATA.variants.map(({ name }, v) => ({ label: name, colour: colourOf(v), runs: runsOf(v) }));
      plotReturns(chart, groups.filter(({ runs }) => runs.length), "deviation", 230);
    });
  }
  draw();
}
