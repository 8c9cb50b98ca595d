// Bars, and large single figures.

/** Rows of {name, share, cells}: a bar of `share` from 0 to 1, and then its figures. */
function barChart(rows) {
  const body = h('tbody');
  const controls = pager(body, rows, 40, row => h(
      'tr', h('th', {scope: 'row', title: row.name}, row.name),
      h('td.track', row.share > 0 && h(`.bar.${row.style ?? ''}`, {style: {'--share': row.share}})),
      row.cells.map(cell => h('td.number', cell))));
  return [h('.wide', h('table.bars', body)), controls];
}

/** A chart of {name, value, text, source}, without those that are null; null if all are. */
function counterChart(title, counters) {
  const known = counters.filter(Boolean);
  const most = greatest(known.map(each => each.value), 0);
  return known.length === 0 ? null : card(title, barChart(known.map(each => ({
    name: each.name, share: fraction(each.value, most), cells: [each.text, badge(each.source)],
  }))));
}

/** One bar that is divided among {share, colour, label, hint}. */
function dividedBar(pieces) {
  const visible = 0.001;
  return h('.divided', pieces.filter(piece => piece.share >= visible).map(piece => h(
      `.colour${piece.colour}`, {title: piece.hint, style: {width: `${100 * piece.share}%`}},
      piece.share >= 0.045 && piece.label)));
}

const swatch = (style, text) => h('span.swatch', h(`i.${style}`), text);

const tile = (title, value, ...rest) => h('.tile', h('.faint', title), h('.figure', value), rest);
