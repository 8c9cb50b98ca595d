// Where a timeline's spans go, and which of them a range of time shows.

const LANE_HEIGHT = 20;
const TRACK_HEADING = 28;

/** The first place in a list at which `test`, which stays true from there on, is true. */
function firstWhere(list, test, low = 0) {
  for (let high = list.length; low < high;) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Puts each span in the first row from its depth down in which it overlaps nothing. */
function stackSpans(spans) {
  const rows = new Map();
  for (const span of spans) {
    let row = span.isRegion ? 0 : span.depth;
    while (rows.get(row)?.at(-1).end > span.start) ++row;
    if (!rows.has(row)) rows.set(row, []);
    rows.get(row).push(span);
  }
  return [...rows.keys()].sort(order).map(row => rows.get(row));
}

/**
 * {tracks, lanes, height, end}. A track is {name, top, bottom, count, lost, lastStart}, a lane is
 * {top, spans}, and a span is {subject, isRegion, name, start, end, lane, place}.
 */
function timelineLayout({timeline, functions}) {
  const layout = {tracks: [], lanes: [], height: 0, end: 1};
  const startOf = track => big(track.spans[0]?.[3] ?? 0);
  const tracks = [...timeline.tracks].sort((one, other) => order(startOf(one), startOf(other)));
  for (const {name, lost, spans: rows} of tracks) {
    const spans = rows.map(([subject, isRegion, depth, start, end]) => ({
      subject, isRegion, depth, start: Number(start), end: Number(end), lane: 0, place: 0,
      name: isRegion ? timeline.regions[subject] : functions[subject].name,
    })).sort((one, other) => one.start - other.start);
    const top = layout.height;
    layout.height += TRACK_HEADING;
    for (const isRegion of [true, false]) {
      for (const row of stackSpans(spans.filter(span => span.isRegion === isRegion))) {
        row.forEach((span, place) => Object.assign(span, {lane: layout.lanes.length, place}));
        layout.lanes.push({top: layout.height, spans: row});
        layout.height += LANE_HEIGHT;
        layout.end = Math.max(layout.end, row.at(-1).end);
      }
    }
    layout.tracks.push({name, top, bottom: layout.height, count: spans.length, lost: big(lost),
                        lastStart: spans.at(-1)?.start ?? 0});
    layout.height += 6;
  }
  return layout;
}

/** The spans in a range; of those that end within the same `grain` of time, only the first. */
function* spansInSight({spans}, from, to, grain) {
  let place = firstWhere(spans, span => span.end >= from);
  while (spans[place]?.start <= to) {
    yield spans[place];
    const drawn = Math.max(spans[place].end, spans[place].start + grain);
    place = firstWhere(spans, span => span.end > drawn, place + 1);
  }
}

const distanceTo = (span, time) => Math.max(span.start - time, time - span.end, 0);

function nearestSpan({spans}, time) {
  const place = Math.min(firstWhere(spans, span => span.end > time), spans.length - 1);
  const [before, after] = [spans[place - 1], spans[place]];
  return before && distanceTo(before, time) < distanceTo(after, time) ? before : after;
}

/** At most about `most` round times in a range, as {time, text}. */
function axisTicks(metric, from, to, most) {
  const least = Math.max((to - from) / most, 1);
  const power = Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map(factor => factor * 10 ** power).find(each => each >= least);
  const unit = metric.name === 'ns' ? Math.min(Math.floor(Math.log10(step) / 3), 3) : 0;
  const suffix = metric.name === 'ns' ? ` ${['ns', 'µs', 'ms', 's'][unit]}` : '';
  const first = Math.ceil(from / step);
  return Array.from({length: Math.floor(to / step) - first + 1}, (_, index) => {
    const time = (first + index) * step;
    return {time, text: commas(Math.round(time / 1000 ** unit)) + suffix};
  });
}
