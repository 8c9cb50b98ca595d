// What the parts that show a profile share: its threads' costs, and how a cost is written.

const metricTitle = metric => metric.name === 'ns' ? 'time' : metric.name;

function costText(metric, cost, bound = metric.bound) {
  if (cost == null) return '';
  return boundSign(bound) + (metric.name === 'ns' ? duration(cost) : commas(cost));
}

function costColumn(title, metric, key, bound = metric.bound) {
  return countColumn(title, key, {
    text: row => costText(metric, key(row), bound),
    about: `${metricTitle(metric)}: ${sourceText(metric.source, bound)}`,
    hint: row => metric.name === 'ns' && key(row) != null ? `${commas(key(row))} ns` : null,
  });
}

/** Where a metric's numbers came from. */
function metricSource(profile, metric) {
  const inclusive = profile.hasCalls && metric.inclusiveBound !== metric.bound;
  return [
    badge(sourceText(metric.source, metric.bound)),
    inclusive && badge(`inclusive: ${sourceText(metric.source, metric.inclusiveBound)}`),
    profile.samples != null && h('span.faint',
                                 `estimated from ${plural(profile.samples, 'sample')}`,
        profile.lostSamples != null && `, ${commas(profile.lostSamples)} lost`),
  ];
}

/** A thread's {rows, totals}: a row is {index, function, calls, self, inclusive}, by metric. */
function costsOf(profile, thread) {
  thread.rows ??= thread.costs.map(([index, calls, self, inclusive]) => ({
    index, function: profile.functions[index], calls: big(calls), self: self.map(big),
    inclusive: inclusive.map(big),
  }));
  thread.totals ??= profile.metrics.map((_, place) => sum(thread.rows.map(row => row.self[place])));
  return thread;
}

const threadChoice = (profile, onChoose) => choice(
    'Thread', profile.threads.map(thread => thread.name),
    index => onChoose(profile.threads[index]));

/** A chart for the summary; null if the run has no profile. */
function hottestFunctions(run) {
  if (!run.profile) return null;
  const [metric] = run.profile.metrics;
  const {rows, totals} = costsOf(run.profile, run.profile.threads[0]);
  const hottest = rows.filter(row => row.self[0] > 0)
      .sort((one, other) => order(other.self[0], one.self[0])).slice(0, 10);
  return hottest.length > 0 && card(
      [`Functions by self ${metricTitle(metric)}`, metricSource(run.profile, metric)],
      barChart(hottest.map(row => ({
        name: row.function.name, share: fraction(row.self[0], hottest[0].self[0]),
        cells: [costText(metric, row.self[0]), h('span.faint', percent(row.self[0], totals[0]))],
      }))),
      h('p.note', partLink('All functions', 'functions', run)));
}
