// Elements and controls. Text enters the page through append() and attributes, never as markup.

/**
 * h('td.number.faint', {title: '…', onclick}, child, …). The attributes may be left out. Children
 * are text, nodes or lists of them; null, undefined and false are skipped.
 */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag || 'div');
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (name === 'style') {
      for (const [key, text] of Object.entries(value)) element.style.setProperty(key, text);
    } else {
      element.setAttribute(name, value);
    }
  }
  return fill(element, children);
}

/** Replaces an element's children. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

let lastId = 0;
const newId = () => `id${++lastId}`;

const button = (text, onclick) => h('button', {type: 'button', onclick}, text);

/** Says where numbers came from: 'exact', 'modelled, lower bound'. */
const badge = source => h('span.badge', {'data-source': source.split(',')[0]}, source);

const card = (title, ...children) => h('section.card', title ? h('h3', title) : null, children);

const notes = texts => texts.filter(Boolean).map(text => h('p.note', text));

/** Null if there is nothing to choose. */
function choice(label, names, onChoose, chosen = 0) {
  if (names.length < 2) return null;
  const select = h('select', {name: label, onchange: () => onChoose(select.selectedIndex)},
                   names.map(name => h('option', name)));
  select.selectedIndex = chosen;
  return h('label', label, select);
}

function checkbox(label, onChange) {
  const box = h('input', {type: 'checkbox', name: label, onchange: () => onChange(box.checked)});
  return h('label', box, label);
}

/** `onSearch` is given a test of names, or null for no search. Enter calls `onEnter`. */
function searchBox(label, onSearch, onEnter) {
  const input = h('input', {
    type: 'search', placeholder: `${label}  ( / )`, 'aria-label': label, spellcheck: false,
    oninput() {
      const wanted = input.value.toLowerCase();
      onSearch(wanted ? name => name.toLowerCase().includes(wanted) : null);
    },
    onkeydown: keys({Enter: onEnter}),
  });
  return input;
}

function setSearch(input, text) {
  input.value = text;
  input.dispatchEvent(new Event('input'));
}

/** A listener that runs the action named after the key that was pressed. */
function keys(actions) {
  return event => {
    const action = Object.hasOwn(actions, event.key) && actions[event.key];
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!action || (isShortcut && !event.getModifierState('AltGraph'))) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
}

/** Fills `holder` with one page of items at a time, and returns the controls; null for one page. */
function pager(holder, items, size, draw) {
  const pages = Math.ceil(items.length / size);
  const status = h('span.faint', {'aria-live': 'polite'});
  let page = 0;
  function turn(step) {
    page = (page + step + pages) % pages || 0;
    const shown = items.slice(page * size, (page + 1) * size);
    fill(holder, shown.map(draw));
    fill(status, `${commas(page * size + 1)}–${commas(page * size + shown.length)}`,
         ` of ${commas(items.length)}`);
  }
  turn(0);
  if (pages < 2) return null;
  return h('.toolbar.pager', button('Previous', () => turn(-1)), button('Next', () => turn(1)),
           status);
}

/** Sections one below the other, a page at a time. */
function pagedSections(items, draw) {
  const holder = h('.stack');
  return [pager(holder, items, 16, draw), holder];
}

/** Calls `draw` once an element is shown, and when its size changes. */
function whenSized(element, draw) {
  new ResizeObserver(() => element.clientWidth > 0 && draw()).observe(element);
}
