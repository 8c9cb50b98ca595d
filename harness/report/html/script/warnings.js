// All that a reader must know before believing the numbers.

const allWarnings = [
  ...report.failures.map(text => ({kind: 'Failed', text})),
  ...[...new Set([
    ...report.warnings,
    ...report.runs.flatMap(run => [...run.size?.warnings ?? [], ...run.sizeChanges?.warnings ?? []]
        .filter(text => !report.warnings.some(known => known.endsWith(text)))
        .map(text => report.runs.length > 1 ? `${run.name}: ${text}` : text)),
  ])].map(text => ({kind: 'Warning', text})),
];

const warningBox = ({kind, text}, ...more) =>
    h(`p.warning.${kind === 'Failed' ? 'failure' : ''}`, h('b', `${kind}: `), text, more);

/** The first warning, and the way to the others; null if there are none. */
function warningBanner() {
  if (allWarnings.length === 0) return null;
  return warningBox(allWarnings[0], allWarnings.length > 1 &&
      [' ', h('a', {href: '#warnings'}, `${commas(allWarnings.length - 1)} more`)]);
}

addPart({
  id: 'warnings',
  title: 'Warnings',
  count: allWarnings.length,
  has: () => allWarnings.length > 0,
  draw: () => pagedSections(allWarnings, warning => warningBox(warning)),
});
