// What the parts that show a profile share: its threads' costs, and how a cost is written.

const metricTitle = metric => metric.name === 'ns' ? 'time' : metric.name;

function costText(metric, cost, bound = metric.bound) {
  if (cost == null) return '';
  return boundSign(bound) + (metric.name === 'ns' ? duration(cost) : commas(cost));
}

/** `own` names the bound that a row's function may have where the metric has none. */
function costColumn(title, metric, key, bound = metric.bound, own = null) {
  return countColumn(title, key, {
    text: row => costText(metric, key(row), bound || (!row.copy && row.function?.[own])),
    about: `${metricTitle(metric)}: ${sourceText(metric.source, bound)}`,
    hint: row => metric.name === 'ns' && key(row) != null ? `${commas(key(row))} ns` : null,
  });
}

/** Probes without a clock count calls, which have no self or inclusive cost. */
const hasOnlyCalls = profile => profile.metrics[0].name === 'calls';

const TOO_SHORT = 'too short';

/** Whether even a function's inclusive cost is too short to time, as it is all its own. */
function isAllTooShort(profile, index) {
  if (!profile.functions[index]?.isTooShort) return false;
  const {self, inclusive} = costsOf(profile, profile.threads[0]).rows[index];
  return inclusive[0] <= self[0];
}

/** A column of costs and one of their shares, with no number in the rows that are too short. */
function timedColumns(costs, total, isTooShort) {
  const about =
      'Within the uncertainty of the probe overhead; --exclude adds its time to its callers';
  const aboveNothing = 0.5;
  return [{
    ...costs, key: row => isTooShort(row) ? aboveNothing : costs.key(row),
    text: row => isTooShort(row) ? TOO_SHORT : costs.text(row),
    hint: row => isTooShort(row) ? about : costs.hint(row),
    style: row => isTooShort(row) ? 'faint' : '',
  }, shareColumn(row => isTooShort(row) ? null : costs.key(row), total)];
}

/** Probes tell only whether code ran. */
const ranText = count => count == null ? '?' : count > 0 ? 'yes' : 'never';

const coverageSource = ({isProbed, metrics: [metric]}) =>
    badge(isProbed ? 'exact' : sourceText(metric.source, metric.bound));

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
  const cost = row => row.function.isTooShort ? 0n : row.self[0];
  const hottest = rows.filter(row => row.self[0] > 0 || row.function.isTooShort)
      .sort((one, other) => order(cost(other), cost(one))).slice(0, 10);
  const title = hasOnlyCalls(run.profile) ? 'calls' : `self ${metricTitle(metric)}`;
  return hottest.length > 0 && card(
      [`Functions by ${title}`, metricSource(run.profile, metric)],
      barChart(hottest.map(row => ({
        name: row.function.name, share: fraction(cost(row), cost(hottest[0])),
        cells: row.function.isTooShort ? [h('span.faint', TOO_SHORT), '']
            : [costText(metric, row.self[0]), h('span.faint', percent(row.self[0], totals[0]))],
      }))),
      h('p.note', partLink('All functions', 'functions', run)));
}
