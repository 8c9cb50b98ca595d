// Lines over one axis, such as the values of a parameter or a list of commits.

const PLOT = {height: 340, top: 12, right: 28, bottom: 28, left: 64, labelWidth: 7.5, colours: 7};

/** As h(), for SVG. */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

/** Round numbers from `least` or below to `most` or above. */
function roundTicks(least, most, isLog) {
  const steps = (first, last) => Array.from({length: last - first + 1}, (_, at) => first + at);
  if (isLog) {
    const first = Math.floor(Math.log10(least));
    return steps(first, Math.max(Math.ceil(Math.log10(most)), first + 1)).map(power => 10 ** power);
  }
  const rough = (most - least || most || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough * 0.999);
  const first = Math.floor(least / step);
  return steps(first, Math.max(Math.ceil(most / step), first + 1)).map(count => count * step);
}

function tickText(value, unit) {
  const names = unit === 'ns' ? [' ns', ' µs', ' ms', ' s'] : ['', 'K', 'M', 'G', 'T'];
  const power = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 0), names.length - 1);
  return Number((value / 1000 ** power).toPrecision(10)) + (value ? names[power] : '');
}

/** A function that places `least` at `start` and `most` at `end`. */
function axisScale(least, most, start, end, isLog) {
  const warp = isLog ? Math.log : Number;
  const span = warp(most) - warp(least);
  return value => start + (end - start) * (span ? (warp(value) - warp(least)) / span : 0.5);
}

/** The labels of as many steps as fit beside one another. */
function stepLabels(steps, xs) {
  let free = -Infinity;
  return steps.map((step, index) => {
    const half = step.text.length * PLOT.labelWidth / 2 + 4;
    if (xs[index] - half < free) return null;
    free = xs[index] + half;
    return svg('text', {class: 'step', x: xs[index], y: PLOT.height - 8}, step.text);
  });
}

function plottedLine(line, index, steps, xs, y) {
  const isShown = point => Number.isFinite(y(point?.value ?? NaN));
  const path = line.points.map((point, at) => isShown(point) ?
      `${isShown(line.points[at - 1]) && !point.isApart ? 'L' : 'M'}${xs[at]} ${y(point.value)}` : '');
  const dots = line.points.map((point, at) => isShown(point) && svg(
      'circle', {cx: xs[at], cy: y(point.value), r: point.isMarked ? 6 : steps.length > 80 ? 2 : 3.5,
                 class: point.isMarked ? 'marked' : ''},
      svg('title', {}, `${line.name}, ${steps[at].hint ?? steps[at].text}: ${point.text}`)));
  return svg('g', {class: lineStyle(index).replaceAll('.', ' ')},
             svg('path', {d: path.join('')}), dots);
}

const lineStyle = index => `line.hue${index % PLOT.colours}${index < PLOT.colours ? '' : '.dashed'}`;

/**
 * A plot and its legend.
 *   steps: [{text, at, hint}] along the x axis, in order. Without numbers `at` they are evenly
 *       spaced. A dot's tooltip has `hint` in the place of `text`.
 *   lines: [{name, source, points}]. There is a point {value, text, isMarked} for each step; a null
 *       one, or one with no value, is a gap. No line leads to one that `isApart`.
 *   xTitle, yTitle; unit: 'ns' for times; isLogX, isLogY; isZoomed: the y axis need not start at 0.
 */
function linePlot({steps, lines, xTitle, yTitle, unit, isLogX, isLogY, isZoomed}) {
  const values = lines.flatMap(line => line.points.map(point => point?.value))
                      .filter(value => value != null && (value > 0 || !isLogY));
  if (values.length === 0) return h('p.note', 'There are no values to plot.');
  const most = greatest(values, 0);
  const least = isLogY || isZoomed ? -greatest(values.map(value => -value), -most) : 0;
  const ticks = roundTicks(least, most, isLogY);
  const y = axisScale(ticks[0], ticks.at(-1), PLOT.height - PLOT.bottom, PLOT.top, isLogY);
  const places = steps.map((step, index) => step.at ?? index);
  const holder = h('.plot');
  function draw() {
    const width = holder.clientWidth || 800;
    const xs = places.map(axisScale(places[0], places.at(-1), PLOT.left + 12, width - PLOT.right,
                                    isLogX));
    fill(holder, svg(
        'svg', {width, height: PLOT.height, role: 'img', 'aria-label': `${yTitle} by ${xTitle}`},
        ticks.map(tick => [
          svg('path', {class: 'rule', d: `M${PLOT.left} ${y(tick)}H${width}`}),
          svg('text', {class: 'tick', x: PLOT.left - 6, y: y(tick) + 4}, tickText(tick, unit)),
        ]),
        stepLabels(steps, xs), lines.map((line, index) => plottedLine(line, index, steps, xs, y))));
  }
  draw();
  whenSized(holder, draw);
  const scaled = (title, isLog) => isLog ? `${title} (logarithmic)` : title;
  const legend = lines.map((line, index) => h(
      'span.swatch', h(`i.${lineStyle(index)}`), line.name, line.source && badge(line.source)));
  return [h('.faint', scaled(yTitle, isLogY)), holder, h('.faint', scaled(xTitle, isLogX)),
          h('.toolbar.legend', legend)];
}
