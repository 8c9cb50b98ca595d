// The timeline: each thread's regions and calls, in a range of time that can be moved and narrowed.

const NARROWEST_RANGE = 10;

class Timeline {
  constructor(run) {
    this.run = run;
    this.metric = run.profile.metrics[0];
    this.layout = timelineLayout(run.profile);
    this.from = 0;
    this.to = this.layout.end;
    this.canvas = new TimelineCanvas(run.profile.functions, () => this.draw());
    this.status = h('.status', {'aria-live': 'polite'});
    this.range = h('span.range.faint');
    this.found = h('span.found', {'aria-live': 'polite'});
    this.axis = h('.axis', {'aria-hidden': true});
    this.headings = h('');
    this.tip = h('.tip', {role: 'tooltip', hidden: ''});
    const lanes = h('.lanes', {
      style: {height: `${this.layout.height}px`},
      onpointerdown: event => this.onDown(event), onpointermove: event => this.onMove(event),
      onpointerup: event => this.onUp(event), onpointercancel: () => this.drag = null,
      onpointerleave: () => this.tip.hidden = true, ondblclick: () => this.zoomTo(this.selected),
    }, this.canvas.element, this.headings);
    lanes.addEventListener('wheel', event => this.onWheel(event), {passive: false});
    this.element = h('.timeline', {
      role: 'application', tabindex: 0, 'aria-label': 'Timeline', onscroll: () => this.draw(),
      onkeydown: keys(this.actions()),
    }, lanes, this.canvas.palette);
    whenSized(this.element, () => this.draw());
    this.select(null);
  }

  actions() {
    const [closer, wider] = [() => this.zoom(1 / 2), () => this.zoom(2)];
    return {
      ArrowLeft: () => this.step(0, -1), ArrowRight: () => this.step(0, 1),
      ArrowUp: () => this.step(-1, 0), ArrowDown: () => this.step(1, 0),
      '+': closer, '=': closer, w: closer, '-': wider, s: wider,
      a: () => this.pan(-1 / 4), d: () => this.pan(1 / 4),
      Enter: () => this.zoomTo(this.selected), Escape: () => this.showAll(),
      n: () => this.nextMatch(),
      f: () => this.selected?.isRegion === false &&
          go('functions', this.run, {function: this.selected.subject}),
    };
  }

  get length() { return this.to - this.from; }

  limited(length) { return Math.min(Math.max(length, NARROWEST_RANGE), this.layout.end); }

  /** Shows a range of that length, with `time` at `share` of the way across. */
  show(time, share, wanted) {
    const length = this.limited(wanted);
    this.from = Math.min(Math.max(time - share * length, 0), this.layout.end - length);
    this.to = this.from + length;
    this.tip.hidden = true;
    this.draw();
  }

  showAll() { this.show(0, 0, Infinity); }

  pan(share) { this.show(this.from + share * this.length, 0, this.length); }

  zoom(factor, share = this.shareOfSelected()) {
    this.show(this.from + share * this.length, share, factor * this.length);
  }

  /** Where the middle of the selected span is, if it is in sight; else the middle. */
  shareOfSelected() {
    const share = ((this.selected?.start + this.selected?.end) / 2 - this.from) / this.length;
    return share >= 0 && share <= 1 ? share : 1 / 2;
  }

  zoomTo(span) {
    if (span) this.show((span.start + span.end) / 2, 1 / 2, span.end - span.start);
  }

  step(down, right) {
    const {lanes} = this.layout;
    const span = this.selected;
    const lane = lanes[span ? span.lane + down : 0];
    if (!lane) return;
    this.reveal(span && right ? lane.spans[span.place + right]
                              : nearestSpan(lane, Math.max(span?.start ?? 0, this.from)));
  }

  reveal(span) {
    if (!span) return;
    const {top} = this.layout.lanes[span.lane];
    const lowest = top + LANE_HEIGHT - this.element.clientHeight;
    this.element.scrollTop = Math.min(Math.max(this.element.scrollTop, lowest), top - TRACK_HEADING);
    if (span.end <= this.from || span.start >= this.to) this.show(span.start, 1 / 4, this.length);
    this.select(span);
  }

  select(span) {
    this.selected = span;
    fill(this.status, span ? [
      h('b', {title: span.name}, span.name), this.factsOf(span).map(fact => h('span', fact)),
      !span.isRegion && partLink('Details', 'functions', this.run, {function: span.subject}),
    ] : h('span.faint', 'Click a call or a region, or press an arrow, to select it.'));
    this.draw();
  }

  amount(value) {
    return `${commas(Math.round(value))} ${this.metric.name}`;
  }

  factsOf({isRegion, subject, start, end}) {
    const isTooShort = !isRegion && this.run.profile.functions[subject].isTooShort;
    const length = this.metric.name === 'ns' ? duration(end - start) : this.amount(end - start);
    return [`${isRegion ? 'region' : 'call'} of ${length}`, `at ${this.amount(start)}`,
            ...isTooShort ? [`self: ${TOO_SHORT}`] : []];
  }

  search(matches) {
    this.matches = matches;
    this.matched = !matches ? [] : this.layout.lanes
        .flatMap(lane => lane.spans.filter(span => matches(span.name)))
        .sort((one, other) => one.start - other.start);
    fill(this.found, matches && `${plural(this.matched.length, 'span')}`);
    this.draw();
  }

  nextMatch() {
    const found = this.matched ?? [];
    this.element.focus();
    this.reveal(found[(found.indexOf(this.selected) + 1) % found.length]);
  }

  shareAt({clientX}) {
    return (clientX - this.element.getBoundingClientRect().left) / this.element.clientWidth;
  }

  spanAt(event) {
    const y = event.clientY - this.element.getBoundingClientRect().top + this.element.scrollTop;
    const {lanes} = this.layout;
    const lane = lanes[firstWhere(lanes, each => each.top + LANE_HEIGHT > y)];
    if (!(lane?.top <= y)) return null;
    const time = this.from + this.shareAt(event) * this.length;
    const span = nearestSpan(lane, time);
    return distanceTo(span, time) <= 3 * this.length / this.element.clientWidth ? span : null;
  }

  onWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [across, down] = [event.deltaX * pixels, event.deltaY * pixels];
    if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
      this.pan((across || down) / this.element.clientWidth);
    } else {
      this.zoom(2 ** (down / 200), this.shareAt(event));
    }
  }

  onDown(event) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    this.drag = {x: event.clientX, y: event.clientY, top: this.element.scrollTop,
                 time: this.from + this.shareAt(event) * this.length};
  }

  onMove(event) {
    const {drag} = this;
    if (!drag) return this.showTip(this.spanAt(event), event);
    drag.hasMoved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 3;
    if (!drag.hasMoved) return;
    this.element.scrollTop = drag.top + drag.y - event.clientY;
    this.show(drag.time, this.shareAt(event), this.length);
  }

  onUp(event) {
    if (this.drag && !this.drag.hasMoved) this.select(this.spanAt(event));
    this.drag = null;
  }

  showTip(span, {clientX, clientY}) {
    const {tip} = this;
    tip.hidden = !span;
    if (!span) return;
    fill(tip, h('b', span.name), this.factsOf(span).map(fact => h('', fact)));
    const {clientWidth, clientHeight} = document.documentElement;
    const isLow = clientY + 16 + tip.offsetHeight > clientHeight;
    tip.style.left = `${Math.max(Math.min(clientX + 12, clientWidth - tip.offsetWidth - 8), 0)}px`;
    tip.style.top = `${isLow ? clientY - 8 - tip.offsetHeight : clientY + 16}px`;
  }

  draw() {
    const {clientWidth: width, clientHeight: height, scrollTop: top} = this.element;
    if (width === 0) return;
    const {from, to, selected, matches} = this;
    const tracks = this.layout.tracks.filter(each => each.bottom > top && each.top < top + height);
    const lanes = this.layout.lanes.filter(
        each => each.top + LANE_HEIGHT > top && each.top < top + height);
    const room = Math.max(80, 8 * this.amount(to).length);
    const ticks = axisTicks(this.metric, from, to, Math.max(width / room, 1));
    this.canvas.paint({width, height, top, from, to, tracks, lanes, ticks, selected, matches});
    const x = time => (time - from) / this.length * width;
    fill(this.axis, ticks.filter(({time, text}) => x(time) + 7 * text.length < width)
        .map(({time, text}) => h('span', {style: {left: `${Math.floor(x(time))}px`}}, text)));
    fill(this.range, `${commas(Math.round(from))} to ${this.amount(to)}`);
    fill(this.headings, tracks.map(track => h(
        '.thread', {style: {top: `${track.top}px`}}, h('b', track.name),
        h('span.faint', plural(track.count, 'span')),
        track.lost > 0 && h('span.caution', `${plural(track.lost, 'later span')} lost`))));
  }
}

addPart({
  id: 'timeline',
  title: 'Timeline',
  hasRun: run => run.profile?.timeline,
  draw(run) {
    const timeline = new Timeline(run);
    const {metric, layout} = timeline;
    const lost = sum(layout.tracks.map(track => track.lost));
    return [
      h('.toolbar',
        searchBox('Highlight spans', test => timeline.search(test), () => timeline.nextMatch()),
        button('Zoom in', () => timeline.zoom(1 / 2)), button('Zoom out', () => timeline.zoom(2)),
        button('Reset zoom', () => timeline.showAll()), timeline.found, h('.spring'),
        timeline.range, h('span', metricTitle(metric)),
        badge(sourceText(metric.source, metric.bound))),
      lost > 0 && h('p.warning', `${plural(lost, 'later span')} found no room; ` +
                                 'raise --timeline of harness instrument to keep more.'),
      card('', timeline.status, timeline.axis, timeline.element, timeline.tip,
           h('.toolbar.note', swatch('region', 'region'), swatch('user', 'your code'),
             swatch('library', 'other code'), lost > 0 && swatch('unrecorded', 'not recorded'))),
      notes(['The times are the clock’s readings, so they include what the probes cost. ' +
             'A lower bar is one or more spans too narrow to tell apart.',
             'The wheel, + and - zoom; dragging, a and d pan. Arrows select; Enter or a double ' +
             'click zooms to the span, and Escape all the way out. n goes to the next match, and ' +
             'f to the function’s details.']),
    ];
  },
});
