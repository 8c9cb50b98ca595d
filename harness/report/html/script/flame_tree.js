// The frames of a flame graph, and which of them are in sight. Nothing here is recursive, as a
// chain of calls may be deeper than the script's own stack.

/** Each frame has its parent, children (costliest first), depth, start, self and total. */
function flameFrames(profile, thread) {
  const root = {name: thread.name, self: 0n, total: 0n, start: 0n, depth: 0, children: []};
  const frames = [root];
  for (const [above, index, self] of thread.tree) {
    const parent = frames[(above ?? -1) + 1];
    const {name, isUser} = profile.functions[index];
    frames.push({name, isUser, index, parent, self: big(self), total: big(self),
                 depth: parent.depth + 1, children: []});
  }
  for (const frame of frames.slice(1).reverse()) {
    frame.parent.total += frame.total;
    if (frame.total > 0) frame.parent.children.push(frame);
  }
  const costly = frames.filter(frame => frame.total > 0 || frame === root);
  for (const frame of costly) {
    frame.children.sort((a, b) => order(b.total, a.total) || order(a.name, b.name));
    let start = frame.start;
    frame.children.forEach((child, place) => {
      Object.assign(child, {start, place});
      start += child.total;
    });
  }
  return costly;
}

/** Marks the frames that match or hold a match. Returns the cost under matches, counted once. */
function markFrames(frames, matches) {
  let cost = 0n;
  for (const frame of frames) {
    frame.isMatch = frame.holdsMatch = Boolean(frame.parent && matches?.(frame.name));
    frame.isUnderMatch = frame.parent && (frame.parent.isMatch || frame.parent.isUnderMatch);
    if (frame.isMatch && !frame.isUnderMatch) cost += frame.total;
  }
  for (const frame of frames.slice(1).reverse()) frame.parent.holdsMatch ||= frame.holdsMatch;
  return cost;
}

/**
 * The boxes {frame, left, width} for the costs in `span`, as fractions of its width. Siblings that
 * are each narrower than `least` share one box, which lists them as `crowd`.
 */
function flameBoxes(root, span, least) {
  const end = span.start + span.total;
  const boxes = [];
  function add(frame, total, crowd) {
    const left = Math.max(0, fraction(frame.start - span.start, span.total));
    const right = Math.min(1, fraction(frame.start + total - span.start, span.total));
    boxes.push({frame, left, width: right - left, crowd});
  }
  for (const pending = [root]; pending.length > 0;) {
    const frame = pending.pop();
    add(frame, frame.total);
    const crowd = [];
    for (const child of frame.children) {
      if (child.start >= end) break;
      if (child.start + child.total <= span.start) continue;
      (fraction(child.total, span.total) >= least ? pending : crowd).push(child);
    }
    if (crowd.length > 0) add(crowd[0], sum(crowd.map(each => each.total)), crowd);
  }
  return boxes;
}
