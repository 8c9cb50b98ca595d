// The first part: each scope's figures, beside one another if there are several runs.

function footnoteMarks(marks) {
  const texts = report.comparison.footnotes.filter(([mark]) => marks.split(' ').includes(mark));
  return marks && h('span.marks', {title: texts.map(([, text]) => text).join('\n')}, marks);
}

const figureValue = figure => [
  styled(figure.value), footnoteMarks(figure.valueMarks),
  figure.interval && h('small.faint', ` ${figure.interval}`),
];

const figureRatio = figure => h('span.ratio', styled(figure.ratio),
    footnoteMarks(figure.ratioMarks), figure.isNoise && h('small.faint', ' noise'));

function scopeChart(scope, column) {
  const rows = scope.rows.map((row, index) => {
    const figure = column.figures[index];
    return figure && {
      name: row.name, share: figure.bar, style: cellText(figure.ratio) === 'base' ? 'base' : '',
      cells: [figureValue(figure), figureRatio(figure)],
    };
  });
  return card([column.title, badge(column.source)], barChart(rows.filter(Boolean)));
}

function scopeTable(scope, columns) {
  if (columns.length === 0) return null;
  const headings = columns.map(({series, title, source}) => ({
    text: [series && h('.faint', series), title, source && badge(source)], isNumber: true,
  }));
  const rows = [...scope.rows.keys()].filter(index => columns.some(each => each.figures[index]));
  return card('', plainTable([{text: scope.subject || 'run'}, ...headings], rows, index => [
    h('span.name', scope.rows[index].name),
    ...columns.map(({figures}) => figures[index] &&
                                  [figureValue(figures[index]), figureRatio(figures[index])]),
  ]));
}

/** A line for each reason why runs have no figures in a scope. */
function scopeAbsences({rows}) {
  return [...new Set(rows.map(row => cellText(row.absence)))].filter(Boolean).map(reason => {
    const absent = rows.filter(row => cellText(row.absence) === reason);
    return h('p.note', styled(absent[0].absence), ': ', absent.map(row => row.name).join(', '));
  });
}

function scopeComparison(scope) {
  const charted = scope.columns.filter(column => column.figures.some(each => each?.bar != null));
  const others = scope.columns.filter(column => !charted.includes(column));
  return h('.flow', charted.map(column => scopeChart(scope, column)),
           scopeTable(scope, others.filter(column => !column.isMemory)),
           scopeTable(scope, others.filter(column => column.isMemory)));
}

const scopeSummary = scope => h('.card.tiles', scope.columns.map(
    column => tile(column.title, figureValue(column.figures[0]), badge(column.source))));

const verdictCard = ({headline, part}) => card(
    styled(headline), notes([part.title]),
    part.rows.length > 0 && plainTable(part.headings, part.rows, row => row.map(styled)),
    notes(part.notes));

addPart({
  id: 'summary',
  title: report.runs.length > 1 ? 'Comparison' : 'Summary',
  has: () => report.comparison && (report.failures.length > 0 || report.verdict ||
                                   report.comparison.scopes.some(scope => scope.columns.length > 0)),
  draw() {
    const {key, scopes, changes, footnotes, methods, notes: remarks} = report.comparison;
    const isAlone = report.runs.length === 1;
    const small = [...footnotes.map(note => note.join(' ')), ...methods, ...remarks];
    return [
      report.verdict && [verdictCard(report.verdict), documentCard(report.verdict.blame)],
      warningBanner(), report.comparison.values.length > 0 && sweepCard(report.comparison),
      notes([key]), isAlone && hottestFunctions(report.runs[0]),
      changes.length > 0 && documentCards(changes),
      pagedSections(scopes.filter(scope => scope.columns.length > 0), scope => h(
          'section.stack', h('h3.scope', scope.title),
          isAlone && !scope.subject ? scopeSummary(scope)
                                    : [scopeAbsences(scope), scopeComparison(scope)])),
      small.length > 0 && card('Notes and methods', notes(small)),
    ];
  },
});
