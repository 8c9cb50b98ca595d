// The plot of a sweep: one quantity of one scope against one parameter.

/** The values of a parameter along the axis, and whether they grow by a factor. */
function sweptAxis(values, name) {
  const texts = new Map(values.map(each => each[name]).filter(Boolean));
  const steps = [...texts].map(([value, text]) => ({value, text}));
  if (!steps.every(step => step.value.trim() !== '' && Number.isFinite(Number(step.value)))) {
    return {steps};
  }
  const places = steps.map(step => step.at = Number(step.value)).sort(order);
  steps.sort((one, other) => order(one.at, other.at));
  // Of the two scales, the one on which the widest gap takes less of the axis.
  const widestGap = list => greatest(list.slice(1).map((at, index) => at - list[index]), 0) /
      (list.at(-1) - list[0]);
  return {steps, isLog: places[0] > 0 && widestGap(places.map(Math.log)) < widestGap(places)};
}

/** A line for each column, and for each combination of the parameters that are not on the axis. */
function sweptLines(columns, values, name, steps) {
  const places = new Map(steps.map((step, index) => [step.value, index]));
  const lines = new Map();
  for (const column of columns) {
    values.forEach((row, index) => {
      const figure = column.figures[index];
      if (!figure || !row[name]) return;
      const others = Object.entries(row).filter(([other]) => other !== name);
      const title = [column.series, ...others.map(([other, [, text]]) => `${other}=${text}`)];
      const key = title.join(' ');
      if (!lines.has(key)) lines.set(key, {name: key, points: [], sources: new Set()});
      const line = lines.get(key);
      if (figure.number == null) return;
      const isBound = /^[≥≤≈]/.test(cellText(figure.value));
      line.sources.add(figure.source + (isBound ? ', a bound' : ''));
      line.points[places.get(row[name][0])] = {
        value: figure.number, text: `${cellText(figure.value)} (${figure.source})`,
      };
    });
  }
  return [...lines.values()].map(
      line => ({...line, source: [...line.sources].join(' or ') || 'unavailable'}));
}

function sweepCard({scopes: all, values: lists}) {
  const values = lists.map(list => Object.fromEntries(list.map(([name, ...rest]) => [name, rest])));
  const countOf = name => new Set(values.map(each => each[name]?.[0])).size;
  const names = [...new Set(values.flatMap(Object.keys))].sort((a, b) => countOf(b) - countOf(a));
  const scopes = all.filter(scope => scope.columns.length > 0);
  if (scopes.length === 0) return null;
  const chosen = {scope: scopes[0], name: names[0], title: null, isLogY: false};
  const quantityChoice = h('span');
  const plot = h('');
  function draw() {
    const columns = chosen.scope.columns.filter(column => column.title === chosen.title);
    const {steps, isLog} = sweptAxis(values, chosen.name);
    fill(plot, linePlot({
      steps, lines: sweptLines(columns, values, chosen.name, steps), unit: columns[0].unit,
      xTitle: chosen.name, yTitle: `${chosen.title}: ${chosen.scope.title}`,
      isLogX: isLog, isLogY: chosen.isLogY,
    }));
  }
  const choose = change => (Object.assign(chosen, change), draw());
  function chooseScope(scope) {
    const titles = [...new Set(scope.columns.map(column => column.title))];
    const isKnown = title => scope.columns.some(
        column => column.title === title && column.figures.some(each => each?.number != null));
    const title = [chosen.title, 'cycles', 'time', ...titles].find(isKnown) ?? titles[0];
    fill(quantityChoice, choice('Quantity', titles, index => choose({title: titles[index]}),
                                titles.indexOf(title)));
    choose({scope, title});
  }
  chooseScope(scopes[0]);
  return card('', h('.toolbar.totals',
                    choice('Scope', scopes.map(scope => scope.title), at => chooseScope(scopes[at])),
                    quantityChoice, choice('Against', names, at => choose({name: names[at]})),
                    checkbox('Logarithmic', isLogY => choose({isLogY}))), plot);
}
