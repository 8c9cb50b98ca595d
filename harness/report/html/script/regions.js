// The regions of a run, with the least, mean and most of one call.

addPart({
  id: 'regions',
  title: 'Regions',
  hasRun: run => run.regions,
  draw: ({regions}) => [
    regions.bars.length > 1 && counterChart(`${regions.charted} by region`, regions.bars),
    documentCards(regions.parts),
  ],
});
