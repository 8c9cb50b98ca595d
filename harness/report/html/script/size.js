// Where a file's bytes go: a treemap, a list of the same level, and the overview of `harness size`.

const ownerName = ({origin}) => origin.isUser ? 'your code'
    : origin.library || (origin.isRuntime ? 'run-time library' : '[unknown origin]');

const SIZE_GROUPINGS = {
  section: [item => item.section.name],
  'origin and file': [ownerName, item => item.origin.file || '[no file]'],
};

const SIZE_MEMORIES = {
  'all bytes': () => true,
  flash: item => item.section.flash,
  RAM: item => item.section.ram,
};

/** Nodes {name, size, parent, children, colour}, with children in falling order of size. */
function sizeTree(items, levels) {
  const group = (name, parent) => ({name, parent, size: 0n, children: [], groups: new Map()});
  const root = group('all');
  const groups = [root];
  for (const item of items) {
    let node = root;
    for (const level of levels) {
      const name = level(item);
      if (!node.groups.has(name)) {
        groups.push(group(name, node));
        node.groups.set(name, groups.at(-1));
        node.children.push(groups.at(-1));
      }
      node = node.groups.get(name);
    }
    node.children.push({...item, parent: node});
    for (; node; node = node.parent) node.size += item.size;
  }
  for (const {children, colour} of groups) {
    children.sort((one, other) => order(other.size, one.size));
    children.forEach((child, place) => child.colour = colour ?? Math.min(place, 6));
  }
  return root;
}

const bytesText = node => (node.isGuess ? '≈' : '') + commas(node.size);

class SizeMap {
  constructor({items, sections, origins}) {
    this.items = items.map(([name, size, section, origin, isGuess]) => ({
      name, size: big(size), section: sections[section], origin: origins[origin], isGuess,
    })).filter(item => item.size > 0);
    this.levels = Object.values(SIZE_GROUPINGS)[0];
    this.memory = Object.values(SIZE_MEMORIES)[0];
    this.path = h('.toolbar.path');
    this.element = h('.treemap', {role: 'img', 'aria-label': 'Treemap of the list beside it'});
    const up = () => this.zoom(this.node.parent ?? this.node, this.node);
    this.table = new LongTable({
      label: 'Sizes', height: 18, onSelect: () => this.draw(), onOpen: node => this.zoom(node),
      keys: {Backspace: up, Escape: () => this.zoom(this.root)},
    });
    whenSized(this.element, () => this.draw());
    this.update();
  }

  update() {
    const wanted = item =>
        !this.matches || this.matches(item.name) || this.matches(item.origin.file);
    this.root = sizeTree(this.items.filter(item => this.memory(item) && wanted(item)),
                         this.matches ? [] : this.levels);
    this.zoom(this.root);
  }

  /** Shows a group, or the group of an item. */
  zoom(node, selected) {
    if (!node.children) return this.zoom(node.parent, node);
    this.node = node;
    const chain = [];
    for (let each = node; each; each = each.parent) chain.unshift(each);
    const step = each => button(each.name, () => (this.zoom(each), this.table.enter()));
    fill(this.path, chain.map(each => [each.parent && '›', step(each)]),
         h('b', plural(node.size, 'byte')));
    this.table.setColumns([
      textColumn('name', row => row.name, {grow: 1, style: row => row.children ? 'link' : ''}),
      countColumn('bytes', row => row.size, {text: bytesText}),
      shareColumn(row => row.size, node.size),
    ], 'bytes').setRows(node.children);
    this.table.select(this.table.rows.indexOf(selected));
    this.draw();
  }

  draw() {
    const area = {x: 0, y: 0, width: this.element.clientWidth, height: this.element.clientHeight};
    fill(this.element, area.width > 0 && this.drawLevel(this.node, area));
  }

  drawLevel(parent, area) {
    const least = 200;
    const heading = 20;
    return treemapBoxes(parent.children, area, least).map(({node, x, y, width, height}) => {
      const name = node.crowd ? `${commas(node.crowd)} smaller` : node.name;
      const isOpen = node.children && width > 60 && height > 2.5 * heading;
      const hasRoom = isOpen ? width > 110 : height > 36;
      const isSelected = node === this.table.rows[this.table.selected];
      const colour = node.crowd ? parent.colour ?? 6 : node.colour;
      return h(`.box.colour${colour}.${isOpen ? 'open' : ''}.${isSelected ? 'selected' : ''}`, {
        title: `${name}: ${bytesText(node)} bytes (${percent(node.size, this.root.size)})`,
        style: {left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`},
        onclick: event => {
          event.stopPropagation();
          this.zoom(node.crowd ? parent : node);
          this.table.element.focus({preventScroll: true});
        },
      }, width > 36 && height > 18 && h('span', name, hasRoom && h('small', bytesText(node))),
      isOpen && this.drawLevel(
          node, {x: 2, y: heading, width: width - 6, height: height - heading - 4}));
    });
  }
}

addPart({
  id: 'size',
  title: 'Size',
  hasRun: run => run.size,
  draw({size}) {
    const map = new SizeMap(size);
    const set = (name, value) => {
      map[name] = value;
      map.update();
    };
    const chooser = (label, name, options) =>
        choice(label, Object.keys(options), index => set(name, Object.values(options)[index]));
    return [
      map.items.length > 0 && [
        h('.toolbar',
          searchBox('Search symbols', test => set('matches', test), () => map.table.enter()),
          chooser('Group by', 'levels', SIZE_GROUPINGS), chooser('Count', 'memory', SIZE_MEMORIES),
          h('.spring'), h('span.faint', size.title), badge(size.source)),
        card('', map.path, h('.beside', map.element, map.table.element),
             notes(['A click or Enter zooms in, and Backspace out. ≈ marks a guess.'])),
      ],
      documentCards(size.parts),
    ];
  },
});
