// What grew and shrank since the baseline.

addPart({
  id: 'size-changes',
  title: 'Size changes',
  hasRun: run => run.sizeChanges,
  draw({sizeChanges: changes}) {
    const rows = changes.rows.map(([name, file, before, after, isGuess, remarks]) => {
      const growth = big(after ?? 0) - big(before ?? 0);
      const state = before == null ? 'added' : after == null ? 'removed' : '';
      return {name, file, before: big(before), after: big(after), growth, state, remarks,
              sign: isGuess ? '≈' : '', distance: growth < 0 ? -growth : growth};
    });
    const most = greatest(rows.map(row => row.distance), 0n);
    const remark = h('p.note', {'aria-live': 'polite'});
    const table = new LongTable({
      label: 'Size changes', height: 20, onSelect: row => fill(remark, row.remarks.join('; ')),
    }).setColumns([
      textColumn('name', row => row.name, {
        grow: 3, draw: row => [row.name, row.state && h('span.tag', row.state)],
      }),
      countColumn('change', row => row.growth, {
        text: row => row.sign + signed(row.growth),
        style: row => row.growth > 0 ? 'caution' : 'good',
      }),
      countColumn('size of change', row => row.distance, {
        grow: 2, text: () => '', 
        draw: row => h(`.swing.${row.growth > 0 ? 'up' : 'down'}`,
                       {style: {'--share': fraction(row.distance, most)}}),
      }),
      countColumn('old', row => row.before), countColumn('new', row => row.after),
      textColumn('file', row => baseName(row.file),
                 {grow: 2, style: () => 'faint', hint: row => row.file}),
    ], 'size of change').setRows(rows);
    const search = searchBox('Search symbols', matches => table.setRows(
        rows.filter(row => !matches || matches(row.name) || matches(row.file))),
        () => table.enter());
    return [
      documentCard({...changes.parts[0], title: changes.title}),
      rows.length > 0 && card(['What changed, in bytes', badge(changes.source), h('.spring'),
                               search],
                              table.element, remark),
    ];
  },
});
