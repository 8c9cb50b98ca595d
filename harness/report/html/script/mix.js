// The instructions that ran, by class.

function mixCard(scope) {
  const {classes, source} = report.mix;
  const rows = scope.rows.map(row => {
    const counts = row.counts.map(big);
    return {...row, counts, total: sum(counts), sign: boundSign(row.bound)};
  });
  const bar = row => dividedBar(row.counts.map((count, index) => ({
    share: fraction(count, row.total), colour: index, label: percent(count, row.total),
    hint: `${classes[index]}: ${row.sign}${commas(count)} (${percent(count, row.total)})`,
  })));
  const body = h('tbody');
  const controls = pager(body, rows, 40, row => h(
      'tr', h('th', {scope: 'row', title: row.run}, row.run), h('td.track', bar(row))));
  const headings = [...classes, 'all'].map(text => ({text, isNumber: true}));
  const counts = plainTable([{text: 'run'}, ...headings], rows, row => [
    row.run, ...[...row.counts, row.total].map(count => row.sign + commas(count)),
  ]);
  return card([scope.title, badge(source)], h('table.bars', body), controls,
              h('details', h('summary', 'Counts'), counts));
}

addPart({
  id: 'mix',
  title: 'Instruction mix',
  has: () => report.mix,
  draw: () => [
    h('.toolbar', report.mix.classes.map((name, index) => swatch(`colour${index}`, name))),
    pagedSections(report.mix.scopes, mixCard),
  ],
});
