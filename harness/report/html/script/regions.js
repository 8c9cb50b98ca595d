// The regions of a run, with the minimum, mean and maximum per call.

addPart({
  id: 'regions',
  title: 'Regions',
  hasRun: run => run.regions,
  draw: ({regions}) => [
    regions.bars.length > 1 && counterChart(`${regions.charted} by region`, regions.bars),
    documentCards(regions.parts),
  ],
});
