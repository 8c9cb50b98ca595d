// Numbers as people read them. Counts are BigInts, so all 64 bits are shown.

/** Null for what was not measured. */
const big = count => count == null ? null : BigInt(count);

const sum = counts => counts.reduce((total, count) => total + (count ?? 0n), 0n);

const greatest = (values, least) => values.reduce((most, each) => each > most ? each : most, least);

const commas = count => count == null ? '' : String(count).replace(/\B(?=(\d{3})+$)/g, ',');

const plural = (count, noun) => `${commas(count)} ${noun}${Number(count) === 1 ? '' : 's'}`;

const signed = count => (count > 0 ? '+' : '') + commas(count);

const fraction = (part, whole) => whole > 0 ? Number(part) / Number(whole) : 0;

/** Only none is 0% and only all is 100%. */
function percent(part, whole) {
  if (part == null || !(whole > 0)) return '';
  const value = 100 * fraction(part, whole);
  if (part > 0 && value < 0.05) return '<0.1%';
  return part < whole && value > 99.9 ? '>99.9%' : `${value.toFixed(1)}%`;
}

function duration(nanoseconds) {
  const units = ['ns', 'µs', 'ms', 's'];
  let value = Number(nanoseconds);
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; ++unit) value /= 1000;
  const digits = unit === 0 || value >= 99.95 ? commas(Math.round(value)) : value.toPrecision(3);
  return `${digits} ${units[unit]}`;
}

const boundSign = bound => ({lower: '≥', upper: '≤', approximate: '≈'})[bound] ?? '';

function sourceText(source, bound) {
  if (!bound) return source;
  return `${source}, ${bound === 'approximate' ? bound : `${bound} bound`}`;
}

/** Orders numbers, BigInts or texts. */
const order = (one, other) => one < other ? -1 : one > other ? 1 : 0;

const baseName = path => path.slice(path.lastIndexOf('/') + 1);
