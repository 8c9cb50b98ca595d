// The layout of a treemap: Bruls, Huizing and van Wijk's "squarified" rows.

/**
 * Divides `area` {x, y, width, height} among nodes, which are in falling order of size. Returns
 * {node, x, y, width, height} for each. Those under `least` square pixels share a last box, whose
 * node has their number as `crowd`.
 */
function treemapBoxes(nodes, area, least) {
  const total = sum(nodes.map(node => node.size));
  const pixels = size => fraction(size, total) * area.width * area.height;
  const shown = nodes.filter(node => pixels(node.size) >= least);
  const rest = nodes.slice(shown.length);
  if (rest.length > 0) shown.push({size: sum(rest.map(node => node.size)), crowd: rest.length});

  const boxes = [];
  let {x, y, width, height} = area;
  while (boxes.length < shown.length) {
    const side = Math.min(width, height);
    const row = [];
    let thickness = 0;
    let worst = Infinity;
    for (const node of shown.slice(boxes.length)) {
      const thicker = thickness + pixels(node.size) / side;
      const aspects = [row[0] ?? node, node].map(each => pixels(each.size) / thicker ** 2);
      const aspect = Math.max(...aspects, ...aspects.map(each => 1 / each));
      if (row.length > 0 && aspect > worst) break;
      row.push(node);
      [thickness, worst] = [thicker, aspect];
    }
    const isColumn = width >= height;
    let along = 0;
    for (const node of row) {
      const length = pixels(node.size) / thickness;
      boxes.push(isColumn ? {node, x, y: y + along, width: thickness, height: length}
                          : {node, x: x + along, y, width: length, height: thickness});
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}
