// The frame of the page: its list of parts, the choice of a run, the address and the common keys.

const report = JSON.parse(document.getElementById('data').textContent);
const parts = [];

/**
 * Adds a part: {id, title, has, draw}. One that shows a run at a time has `hasRun(run)` in the
 * place of `has()`. `draw(run, view)` is called when it is first shown, and returns its elements.
 * It may set `view.reveal(place)`, which is then given the rest of each address that leads to it.
 */
function addPart(part) {
  part.runs = part.hasRun ? report.runs.filter(part.hasRun) : [];
  if (part.hasRun ? part.runs.length > 0 : part.has()) parts.push({...part, views: new Map()});
}

function addressOf(id, run, place = {}) {
  const query = new URLSearchParams(run ? {run: report.runs.indexOf(run), ...place} : place);
  return `#${id}${String(query) ? '?' : ''}${query}`;
}

function go(id, run, place) {
  const address = addressOf(id, run, place);
  if (address !== location.hash) history.pushState(null, '', address);
  shell.show();
}

/** A link to another part; null if the run does not have it. */
function partLink(text, id, run, place) {
  if (!parts.some(part => part.id === id && part.runs.includes(run))) return null;
  return h('a', {href: addressOf(id, run, place)}, text);
}

const shell = {
  heading: h('header'),
  main: h('main', {tabindex: -1}),
  part: null,
  run: null,
  view: null,

  start() {
    const names = report.runs.map(run => run.name);
    const subject = report.history?.title ??
        (names.length > 2 ? plural(names.length, 'run') : names.join(' and '));
    document.title = `${subject} · harness`;
    for (const part of parts) {
      part.link = h('a', {href: `#${part.id}`}, part.title,
                    part.count ? h('span.count', commas(part.count)) : null);
    }
    const key = (text, meaning) => h('', h('kbd', text), meaning);
    document.body.append(
        h('aside', h('h1', 'harness'), h('p.subject', {title: subject}, subject),
          h('nav', {'aria-label': 'Parts'}, parts.map(part => part.link)),
          h('footer', key('[ ]', 'parts'), key('/', 'search'),
            button('Light or dark', () => this.switchTheme()))),
        fill(this.main, this.heading));
    addEventListener('hashchange', () => this.show());
    addEventListener('keydown', event => this.onKey(event));
    this.show();
  },

  show() {
    const [id, query] = location.hash.slice(1).split('?');
    const place = Object.fromEntries(new URLSearchParams(query));
    const part = parts.find(each => each.id === id) ?? parts[0];
    const run = [report.runs[place.run], this.run, part.runs[0]].find(r => part.runs.includes(r));
    const wasChoosing = this.heading.contains(document.activeElement);
    const isFirst = !this.view;
    this.part = part;
    this.run = run ?? this.run;
    for (const each of parts) each.link.ariaCurrent = each === part ? 'page' : null;
    const chooser = choice('Run', part.runs.map(each => each.name),
                           index => go(part.id, part.runs[index]), part.runs.indexOf(run));
    fill(this.heading, h('h2', part.title),
         run && (chooser ?? h('span.run', run.name)), run && h('span.method', run.method));
    if (!part.views.has(run)) {
      const view = {element: h('.stack', {'data-part': part.id})};
      this.main.append(fill(view.element, part.draw(run, view)));
      part.views.set(run, view);
    }
    if (this.view) this.view.element.hidden = true;
    this.view = part.views.get(run);
    this.view.element.hidden = false;
    if (!isFirst) (wasChoosing && chooser ? chooser : this.main).focus({preventScroll: true});
    scrollTo(0, 0);
    this.view.reveal?.(place);
  },

  switchTheme() {
    const style = document.documentElement.style;
    const usual = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
    style.colorScheme = (style.colorScheme || usual) === 'dark' ? 'light' : 'dark';
  },

  onKey(event) {
    if (event.target.matches('input[type=search], select')) return;
    const step = by => go(parts.at((parts.indexOf(this.part) + by) % parts.length).id);
    const actions = {'[': () => step(-1), ']': () => step(1), t: () => this.switchTheme()};
    parts.slice(0, 9).forEach((part, index) => actions[index + 1] = () => go(part.id));
    const search = this.view.element.querySelector('input[type=search]');
    if (search) actions['/'] = () => (search.focus(), search.select());
    keys(actions)(event);
  },
};
