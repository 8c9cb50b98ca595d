// The titled tables that the text and Markdown formats show too.

const cellText = cell => Array.isArray(cell) ? cell[0] : cell;
const cellStyle = cell => Array.isArray(cell) ? cell[1] : '';
const styled = cell => h(`span.${cellStyle(cell)}`, cellText(cell));

/** `drawRow` returns the contents of a row's cells. */
function plainTable(headings, rows, drawRow) {
  const kind = index => headings[index].isNumber ? 'number' : '';
  const body = h('tbody');
  const controls = pager(body, rows, 40, row => h('tr', drawRow(row).map(
      (content, index) => h(`td.${kind(index)}`, content))));
  const head = headings.some(heading => heading.text) && h('thead', h('tr', headings.map(
      (heading, index) => h(`th.${kind(index)}`, {scope: 'col'}, heading.text))));
  return [h('.wide', h('table', head, body)), controls];
}

function documentCard(part) {
  if (part.rows.length === 0 && part.notes.length === 0) return null;
  const drawCell = (cell, index) => part.headings[index].text === 'source' && cellText(cell)
      ? badge(cellText(cell)) : styled(cell);
  return card(part.source ? [part.title || 'Totals', badge(part.source)] : part.title,
              part.rows.length > 0 && plainTable(part.headings, part.rows,
                                                 row => row.map(drawCell)),
              notes(part.notes));
}

const documentCards = list => pagedSections(list, documentCard);
