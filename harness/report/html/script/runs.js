// How each run was made, and all the numbers that the comparison leaves out.

addPart({
  id: 'runs',
  title: 'Run details',
  hasRun: run => run.about,
  draw: run => documentCards(run.about),
});
