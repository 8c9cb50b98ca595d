// A table of any length, of which only the rows in sight are elements.

const ROW_HEIGHT = 24;

/**
 * A column is {title, text(row)}, and may have
 *   key(row)     what it sorts by; null comes last
 *   isNumber     aligned to the right, and sorted downwards first
 *   grow         its share of the spare width; without it, it is as wide as its longest text
 *   share(row)   the length of a bar behind its text, from 0 to 1
 *   style(row)   a class
 *   hint(row)    a tooltip
 *   draw(row)    elements in the place of its text
 * The options are label, height (in rows), rowStyle(row), onSelect(row), onOpen(row), opensOnClick,
 * keys (more actions) and empty (what to say for no rows).
 */
class LongTable {
  constructor(options) {
    this.options = options;
    this.rows = [];
    this.selected = -1;
    this.id = newId();
    this.head = h('.row.head', {role: 'row'});
    this.body = h('.body', {role: 'rowgroup'});
    const by = step => () => this.select(Math.max(0, this.selected + step));
    const onKey = keys({
      ArrowDown: by(1), ArrowUp: by(-1), PageDown: by(options.height - 1),
      PageUp: by(1 - options.height), Home: () => this.select(0), End: by(Infinity),
      Enter: () => this.open(), ...options.keys,
    });
    this.element = h('.long', {
      role: 'grid', tabindex: 0, 'aria-label': options.label, onscroll: () => this.draw(),
      onkeydown: event => event.target === this.element && onKey(event),
      style: {'max-height': `${(options.height + 1) * ROW_HEIGHT + 6}px`},
    }, this.head, this.body);
  }

  /** The sorting stays if a column of its title does; else it is by the one titled `sortBy`. */
  setColumns(columns, sortBy) {
    this.columns = columns.filter(Boolean);
    const titled = title => this.columns.find(column => column.key && column.title === title);
    const kept = titled(this.sorting?.title);
    this.sorting = kept ?? titled(sortBy);
    if (!kept) this.isDown = Boolean(this.sorting?.isNumber);
    fill(this.head, this.columns.map(column => h(
        `.${column.isNumber ? 'number' : ''}`, {role: 'columnheader', title: column.about},
        column.key ? button(column.title, () => this.sortBy(column)) : column.title)));
    return this;
  }

  setRows(rows) {
    this.unsorted = rows;
    const widths = this.columns.map(column => {
      if (column.grow) return `minmax(${column.grow * 9}ch, ${column.grow}fr)`;
      const letters = rows.reduce((most, row) => Math.max(most, column.text(row).length), 0);
      const width = `${Math.max(letters, column.title.length + (column.key ? 1 : 0)) + 3.5}ch`;
      return column === this.columns.at(-1) && !column.isNumber ? `minmax(${width}, 1fr)` : width;
    });
    this.element.style.setProperty('--columns', widths.join(' '));
    this.element.ariaRowCount = rows.length + 1;
    this.body.style.height = `${Math.max(rows.length, 1) * ROW_HEIGHT}px`;
    this.arrange();
    return this;
  }

  sortBy(column) {
    this.isDown = column === this.sorting ? !this.isDown : Boolean(column.isNumber);
    this.sorting = column;
    this.arrange();
  }

  arrange() {
    const chosen = this.rows[this.selected];
    this.rows = this.unsorted;
    if (this.sorting) {
      const way = this.isDown ? -1 : 1;
      this.rows = this.rows.map(row => [this.sorting.key(row), row])
          .sort(([a], [b]) => (a == null) - (b == null) || way * order(a, b)).map(([, row]) => row);
    }
    this.columns.forEach((column, index) => {
      const way = this.isDown ? 'descending' : 'ascending';
      this.head.children[index].ariaSort = column === this.sorting ? way : null;
    });
    this.selected = this.rows.indexOf(chosen);
    this.element.scrollTop = 0;
    this.draw();
  }

  /** Scrolls to the row, and leaves `margin` rows in sight above it. */
  select(index, margin = 0) {
    if (this.rows.length === 0 || index < 0) return;
    this.selected = Math.min(index, this.rows.length - 1);
    const top = this.selected * ROW_HEIGHT;
    const room = this.element.clientHeight - this.head.offsetHeight - ROW_HEIGHT;
    const least = margin > 0 ? Infinity : Math.max(this.element.scrollTop, top - room);
    this.element.scrollTop = Math.min(least, top - margin * ROW_HEIGHT);
    this.draw();
    this.options.onSelect?.(this.rows[this.selected]);
  }

  open() {
    if (this.selected >= 0) this.options.onOpen?.(this.rows[this.selected]);
  }

  draw() {
    const spare = 4;
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - spare);
    const shown = this.rows.slice(first, first + this.options.height + 2 * spare);
    fill(this.body, shown.map((row, offset) => this.drawRow(row, first + offset)),
         shown.length === 0 && h('.empty', this.options.empty ?? 'Nothing matches.'));
    this.element.setAttribute('aria-activedescendant', `${this.id}-${this.selected}`);
  }

  drawRow(row, index) {
    const cells = this.columns.map(column => h(
        `.${column.isNumber ? 'number' : ''}.${column.share ? 'share' : ''}` +
            `.${column.style?.(row) ?? ''}`,
        {
          role: 'gridcell',
          title: column.hint?.(row) ?? (column.grow ? column.text(row) : null),
          style: column.share && {'--share': column.share(row)},
        },
        (column.draw ?? column.text)(row)));
    return h(`.row.${this.options.rowStyle?.(row) ?? ''}`, {
      role: 'row', id: `${this.id}-${index}`, 'aria-rowindex': index + 2,
      'aria-selected': index === this.selected, style: {top: `${index * ROW_HEIGHT}px`},
      onclick: event => {
        if (!getSelection().isCollapsed && event.detail === 1) return;  // text is being copied
        this.select(index);
        if (this.options.opensOnClick || event.detail === 2) this.open();
      },
    }, cells);
  }

  /** Moves the keyboard here, and to the first row unless one is selected. */
  enter() {
    this.element.focus();
    this.select(Math.max(this.selected, 0));
  }
}

const textColumn = (title, text, more) =>
    ({title, text, key: row => text(row).toLowerCase(), ...more});

const countColumn = (title, key, more) =>
    ({title, key, text: row => commas(key(row)), isNumber: true, ...more});

const shareColumn = (key, total) => ({
  title: '%', isNumber: true, text: row => percent(key(row), total),
  share: row => fraction(key(row) ?? 0, total), style: () => 'faint',
});
