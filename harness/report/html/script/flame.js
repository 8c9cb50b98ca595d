// The flame graph: callers above, and each frame as wide as its cost.

const FRAME_HEIGHT = 22;
const NARROWEST_FRAME = 5;

class FlameGraph {
  constructor(run) {
    this.run = run;
    this.metric = run.profile.metrics[0];
    this.id = newId();
    this.status = h('.status', {'aria-live': 'polite'});
    this.found = h('span.found', {'aria-live': 'polite'});
    this.canvas = h('.frames');
    const sibling = step => this.selected.parent?.children[this.selected.place + step];
    this.element = h('.flame', {
      role: 'tree', tabindex: 0, 'aria-label': 'Flame graph', onscroll: () => this.draw(),
      onmouseleave: () => this.describe(this.selected),
      onkeydown: keys({
        ArrowUp: () => this.select(this.selected.parent),
        ArrowDown: () => this.select(this.selected.children[0]),
        ArrowLeft: () => this.select(sibling(-1)),
        ArrowRight: () => this.select(sibling(1)),
        Enter: () => this.zoom(this.selected),
        Backspace: () => this.zoom(this.zoomed.parent ?? this.zoomed),
        Escape: () => this.zoom(this.frames[0]),
        n: () => this.nextMatch(),
        f: () => this.selected.parent && go('functions', run, this.placeOf(this.selected)),
      }),
    }, this.canvas);
    whenSized(this.element, () => this.draw());
  }

  placeOf(frame) {
    return {function: frame.index, thread: this.run.profile.threads.indexOf(this.thread)};
  }

  setThread(thread) {
    this.thread = thread;
    this.frames = flameFrames(this.run.profile, thread);
    this.selected = this.zoomed = this.span = this.frames[0];
    this.search(this.matches);
    this.describe(this.selected);
  }

  search(matches) {
    this.matches = matches;
    const cost = markFrames(this.frames, matches);
    const count = this.frames.filter(frame => frame.isMatch).length;
    fill(this.found, matches && `${plural(count, 'frame')}: ${this.share(cost)}`);
    this.element.classList.toggle('searching', Boolean(matches));
    this.draw();
  }

  nextMatch() {
    const found = this.frames.filter(frame => frame.isMatch).sort((a, b) => order(b.total,
                                                                                  a.total));
    this.element.focus();
    this.select(found[(found.indexOf(this.selected) + 1) % found.length]);
  }

  zoom(frame, span = frame) {
    this.zoomed = frame;
    this.span = span;
    this.select(span === frame ? frame : span.first);
  }

  /** Spreads out the first of some frames that are too narrow to draw. */
  zoomCrowd(crowd) {
    const some = crowd.slice(0, 30);
    const total = sum(some.map(frame => frame.total));
    this.zoom(some[0].parent, {start: some[0].start, total, first: some[0]});
  }

  /** Zooms as far as it takes for the frame to be seen. */
  select(frame) {
    if (!frame) return;
    const {start, total} = this.span;
    const isOutside = frame.start >= start + total || frame.start + frame.total <= start;
    const isNarrow = span => fraction(frame.total, span.total) < this.least();
    if (frame.parent && (isOutside || isNarrow(this.span))) {
      if (isNarrow(frame.parent)) return this.zoomCrowd(frame.parent.children.slice(frame.place));
      this.zoomed = this.span = frame.parent;
    }
    this.selected = frame;
    this.draw();
    const top = frame.depth * FRAME_HEIGHT;
    const lowest = top + 2 * FRAME_HEIGHT - this.element.clientHeight;
    this.element.scrollTop = Math.min(Math.max(this.element.scrollTop, lowest), top);
    this.describe(frame);
  }

  least() { return NARROWEST_FRAME / Math.max(this.element.clientWidth, 300); }

  share(cost, bound = this.metric.inclusiveBound) {
    return `${costText(this.metric, cost, bound)} (${percent(cost, this.frames[0].total) || '-'})`;
  }

  describe(frame, crowd) {
    if (crowd?.length > 1) {
      fill(this.status, h('b', plural(crowd.length, 'narrow frame')),
           h('span', `inclusive ${this.share(sum(crowd.map(each => each.total)))}`));
      return;
    }
    const {profile} = this.run;
    const inclusive = isAllTooShort(profile, frame.index) ? TOO_SHORT : this.share(frame.total);
    const self = () => profile.functions[frame.index].isTooShort ? TOO_SHORT
        : this.share(frame.self, this.metric.bound);
    fill(this.status, h('b', {title: frame.name}, frame.name), h('span', `inclusive ${inclusive}`),
         frame.parent && [h('span', `self ${self()}`),
                          partLink('Details', 'functions', this.run, this.placeOf(frame))]);
  }

  draw() {
    const boxes = flameBoxes(this.frames[0], this.span, this.least());
    const depth = greatest(boxes.map(box => box.frame.depth), 0);
    this.canvas.style.height = `${(depth + 1) * FRAME_HEIGHT}px`;
    const first = this.element.scrollTop / FRAME_HEIGHT - 2;
    const last = first + innerHeight / FRAME_HEIGHT + 2;
    fill(this.canvas, boxes.filter(({frame}) => frame.depth >= first && frame.depth <= last)
        .map(box => this.drawBox(box)));
    this.element.setAttribute('aria-activedescendant', this.id);
  }

  drawBox({frame, left, width, crowd}) {
    const isSelected = !crowd && frame === this.selected;
    const isMatch = crowd ? crowd.some(each => each.holdsMatch) : frame.isMatch;
    const kind = crowd || !frame.parent ? 'other' : frame.isUser ? 'user' : 'library';
    const name = crowd ? plural(crowd.length, 'narrow frame') : frame.name;
    const isAbove = frame.depth < this.zoomed.depth;
    return h(`.frame.${kind}.${isMatch ? 'match' : ''}.${isAbove ? 'above' : ''}`, {
      role: 'treeitem', id: isSelected ? this.id : null, 'aria-selected': isSelected,
      'aria-level': frame.depth + 1, 'aria-label': name,
      style: {
        left: `${100 * left}%`, width: `${100 * width}%`, top: `${frame.depth * FRAME_HEIGHT}px`,
        '--shade': (frame.index ?? 0) * 0.618 % 1,
      },
      onmousemove: () => this.describe(frame, crowd),
      onclick: () => crowd ? this.zoomCrowd(crowd) : this.zoom(frame),
    }, width > 5 * this.least() && name);
  }
}

addPart({
  id: 'flame',
  title: 'Flame graph',
  hasRun: run => run.profile?.threads[0].tree.length > 0,
  draw(run, view) {
    const {profile} = run;
    const graph = new FlameGraph(run);
    const search = searchBox('Highlight functions', matches => graph.search(matches),
                             () => graph.nextMatch());
    graph.setThread(profile.threads[0]);
    view.reveal = place => {
      if (place.search == null) return;
      setSearch(search, place.search);
      graph.nextMatch();
    };
    return [
      h('.toolbar', search, threadChoice(profile, thread => graph.setThread(thread)),
        button('Reset zoom', () => graph.zoom(graph.frames[0])), graph.found, h('.spring'),
        swatch('user', 'your code'), swatch('library', 'other code'),
        h('span', metricTitle(graph.metric)), metricSource(profile, graph.metric),
        profile.isProbed && badge('estimated from the calls')),
      card('', graph.status, graph.element),
      notes([profile.isProbed && 'This graph is estimated from the calls: probes record each ' +
             'function’s callers, not whole chains, so its cost is shared out in proportion.',
             'Arrows move. A click or Enter zooms in, Backspace out, and Escape all the way. ' +
             'n goes to the next match, and f to the function’s details.']),
    ];
  },
});
