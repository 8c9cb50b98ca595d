// The table of functions, above the details of the one that is selected.

const selfTitle = profile => hasOnlyCalls(profile) ? 'calls' : 'self';

function functionColumns({profile, thread, place}) {
  const metric = profile.metrics[place];
  const total = thread.totals[place];
  const self = row => row.self[place];
  const inclusive = row => row.inclusive[place];
  const name = row => (row.copy ?? row.function).name;
  const remark = row => row.copy ? `inlined into ${row.function.name}`
      : row.function.covered === false ? 'never ran' : '';
  const own = key => row => row.copy ? null : big(row.function[key]);
  return [
    textColumn('function', name, {
      grow: 3, style: row => row.function.isUser ? 'own' : '',
      draw: row => [name(row), remark(row) && h('span.tag', remark(row))],
    }),
    ...timedColumns(costColumn(selfTitle(profile), metric, self, metric.bound, 'selfBound'),
                    total, row => row.function.isTooShort),
    ...profile.hasCalls && !hasOnlyCalls(profile) ? [
      ...timedColumns(
          costColumn('inclusive', metric, inclusive, metric.inclusiveBound, 'inclusiveBound'),
          total, row => isAllTooShort(profile, row.index)),
      countColumn('calls', row => row.calls,
                  {text: row => callsText(profile, row.calls, row.function.callsBound)}),
    ] : [],
    countColumn('static', own('instructions'), {about: 'Its instructions in the file'}),
    profile.hasCalls && thread === profile.threads[0] && countColumn(
        'ran', own('instructionsRun'), {
          about: 'How many of its static instructions ran',
          text: row => commas(own('instructionsRun')(row)) || (profile.isProbed ? '?' : ''),
        }),
    textColumn('where', row => (row.copy ?? row.function).where, {grow: 2, style: () => 'faint'}),
  ];
}

/** A row for each function that was inlined into another. Its cost is of the first metric. */
function inlinedRows(profile) {
  return costsOf(profile, profile.threads[0]).rows.flatMap(
      host => inlinedOf(profile, host.function).map(
          copy => ({...host, host, copy, calls: null, self: [copy.self], inclusive: []})));
}

class FunctionList {
  constructor(run) {
    const {profile} = run;
    this.context = {run, profile, thread: costsOf(profile, profile.threads[0]), place: 0,
                    pick: (index, label) => this.pick(index, label)};
    this.inlined = inlinedRows(profile);
    this.summary = h('.toolbar.totals', {'aria-live': 'polite'});
    this.detail = h('.stack.detail');
    this.table = new LongTable({
      label: 'Functions', height: 14,
      onSelect: row => fill(this.detail, functionDetail(this.context, row.host ?? row)),
      onOpen: () => this.detail.querySelector('.long')?.focus(),
    });
    const set = (target, name) => value => {
      target[name] = value;
      this.update();
    };
    this.search = searchBox('Search functions', set(this, 'matches'), () => this.table.enter());
    this.threads = threadChoice(profile, set(this.context, 'thread'));
    this.ownOnly = profile.functions.some(each => each.isUser)
        ? checkbox('Your code only', set(this, 'isOwnOnly')) : null;
    this.toolbar = h('.toolbar', this.search, this.threads,
        choice('Metric', profile.metrics.map(metricTitle), set(this.context, 'place')),
        this.ownOnly,
        this.inlined.length > 0 && checkbox('Inlined functions', set(this, 'withInlined')));
    this.update();
  }

  update() {
    const {profile, thread, place} = this.context;
    const {rows, totals} = costsOf(profile, thread);
    const metric = profile.metrics[place];
    const hasInlined = thread === profile.threads[0] && place === 0;
    const all = this.withInlined && hasInlined ? rows.concat(this.inlined) : rows;
    const shown = all.filter(row => {
      const {name, where} = row.copy ?? row.function;
      return (!this.isOwnOnly || row.function.isUser) &&
             (!this.matches || this.matches(name) || this.matches(where));
    });
    fill(this.summary,
         h('span', shown.length < all.length && `${commas(shown.length)} of `,
           plural(all.length, 'function')),
         this.withInlined && h('span.faint', hasInlined
             ? 'an inlined function is part of its host’s self cost'
             : `inlining is known only in ${metricTitle(profile.metrics[0])} of all threads`),
         h('.spring'), h('span',
                         `${metricTitle(metric)} in all: ${costText(metric, totals[place])}`),
         metricSource(profile, metric));
    this.table.setColumns(functionColumns(this.context), selfTitle(profile)).setRows(shown);
    fill(this.detail);
    this.table.select(Math.max(this.table.selected, 0));
  }

  /** Selects a function, whatever hid it, and moves the keyboard to the table of that label. */
  pick(index, label = 'Functions') {
    const find = () => this.table.rows.findIndex(row => row.index === index && !row.copy);
    if (find() < 0) {
      if (this.isOwnOnly) this.ownOnly.control.click();
      setSearch(this.search, '');
    }
    this.table.select(find(), 3);
    (this.detail.querySelector(`[aria-label="${label}"]`) ?? this.table.element).focus();
  }

  reveal(place) {
    if (place.function == null) return;
    if (this.threads && this.context.profile.threads[Number(place.thread)]) {
      this.threads.control.selectedIndex = Number(place.thread);
      this.threads.control.dispatchEvent(new Event('change'));
    }
    this.pick(Number(place.function));
  }
}

addPart({
  id: 'functions',
  title: 'Functions',
  hasRun: run => run.profile,
  draw(run, view) {
    const list = new FunctionList(run);
    view.reveal = place => list.reveal(place);
    return [list.toolbar, card('', list.summary, list.table.element), list.detail];
  },
});
