// Many results in order: the steps that matter, a plot, and each step's changes.

function historyPlot({yTitle, unit, lines}) {
  const {steps} = report.history;
  const atEachStep = line => {
    const points = steps.map(() => null);
    for (const [step, value, text, isMarked, isApart] of line.points) {
      points[step] = {value, text, isMarked, isApart};
    }
    return {...line, points};
  };
  return linePlot({steps, lines: lines.map(atEachStep), xTitle: 'step', yTitle, unit,
                   isZoomed: true});
}

addPart({
  id: 'history',
  title: 'History',
  has: () => report.history,
  draw() {
    const {title, method, plots, parts: [first, ...others]} = report.history;
    const holder = h('');
    const show = index => fill(holder, historyPlot(plots[index]));
    return [
      notes([`${title}: ${method}.`]), report.verdict && verdictCard(report.verdict),
      warningBanner(), documentCard(first),
      plots.length > 0 && card(
          '', h('.toolbar', choice('Plot', plots.map(plot => plot.title), show)), show(0),
          notes(['A ring marks a change of 1% or more. A line is broken where a step has no ' +
                 'numbers, or numbers that are unlike those before.'])),
      others.map(documentCard),
    ];
  },
});
