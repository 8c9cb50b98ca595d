// Paints the lanes of a timeline that are in sight.

const SPAN_SHADES = 6;

class TimelineCanvas {
  /** `onTheme` is called when the colours have changed. */
  constructor(functions, onTheme) {
    this.functions = functions;
    this.element = h('canvas');
    // A canvas knows no light-dark(), so its colours are read from elements.
    const shades = kind => Array.from({length: SPAN_SHADES}, (_, shade) => [
      kind + shade, h(`i.${kind}`, {style: {'--shade': shade / (SPAN_SHADES - 1)}})]);
    this.samples = [...shades('user'), ...shades('library'),
                    ...['region', 'matched', 'unrecorded', 'other', 'ink'].map(
                        kind => [kind, h(`i.${kind}`)])];
    this.palette = h('.palette', this.samples.map(([, sample]) => sample));
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', onTheme);
    new MutationObserver(onTheme).observe(document.documentElement, {attributeFilter: ['style']});
  }

  kindOf({isRegion, subject}) {
    if (isRegion) return 'region';
    return (this.functions[subject].isUser ? 'user' : 'library') + subject % SPAN_SHADES;
  }

  /** The scene is {width, height, top, from, to, tracks, lanes, ticks, selected, matches}. */
  paint(scene) {
    const {width, height, top, from, to} = scene;
    this.element.width = Math.round(width * devicePixelRatio);
    this.element.height = Math.round(height * devicePixelRatio);
    this.element.style.height = `${height}px`;
    this.colours = Object.fromEntries(
        this.samples.map(([kind, sample]) => [kind, getComputedStyle(sample).color]));
    const pen = this.pen = this.element.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(0, -top);
    pen.font = `11px ${getComputedStyle(this.palette).fontFamily}`;
    pen.textBaseline = 'middle';
    this.letter = pen.measureText('m').width;
    this.x = time => Math.min(Math.max((time - from) / (to - from) * width, -2), width + 2);
    for (const track of scene.tracks) {
      const [y, tall] = [track.top + TRACK_HEADING, track.bottom - track.top - TRACK_HEADING];
      if (track.lost > 0) this.box('unrecorded', this.x(track.lastStart), y, width + 2, tall);
      for (const {time} of scene.ticks) this.box('other', Math.floor(this.x(time)), y, 1, tall);
    }
    for (const lane of scene.lanes) {
      for (const span of spansInSight(lane, from, to, (to - from) / width)) {
        this.paintSpan(span, lane.top, scene.matches);
      }
      if (lane.spans[scene.selected?.place] === scene.selected && scene.selected) {
        this.outline(scene.selected, lane.top);
      }
    }
  }

  box(kind, ...rectangle) {
    this.pen.fillStyle = this.colours[kind];
    this.pen.fillRect(...rectangle);
  }

  paintSpan(span, top, matches) {
    const left = Math.floor(this.x(span.start));
    const width = Math.ceil(this.x(span.end)) - left;
    const kind = matches?.(span.name) ? 'matched' : this.kindOf(span);
    // Narrow spans are lower, or a crowd of them would look like one long one.
    if (width <= 3) return this.box(kind, left, top, Math.max(width, 1), LANE_HEIGHT - 8);
    this.box(kind, left, top, width - 1, LANE_HEIGHT - 1);
    const room = Math.floor((width - 8) / this.letter);
    if (room < 3) return;
    const text = span.name.length > room ? `${span.name.slice(0, room - 1)}…` : span.name;
    this.pen.fillStyle = this.colours.ink;
    this.pen.fillText(text, Math.max(left, 0) + 4, top + LANE_HEIGHT / 2, width - 8);
  }

  outline(span, top) {
    const left = Math.floor(this.x(span.start));
    Object.assign(this.pen, {strokeStyle: this.colours.ink, lineWidth: 2});
    this.pen.strokeRect(left + 1, top + 1, Math.max(Math.ceil(this.x(span.end)) - left - 3, 1),
                        LANE_HEIGHT - 3);
  }
}
