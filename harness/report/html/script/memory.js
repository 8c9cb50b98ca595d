// Stack and heap: charts, and then the tables of `harness memory`.

function stackChainCard(chain) {
  const total = sum(chain.map(([, bytes]) => big(bytes)));
  return total > 0 && card('The deepest stack, outermost call first', dividedBar(
      chain.filter(([, bytes]) => bytes > 0).map(([name, bytes], index) => ({
        share: fraction(bytes, total), colour: index % 6, label: name,
        hint: `${name}: ${plural(bytes, 'byte')}`,
      }))));
}

addPart({
  id: 'memory',
  title: 'Stack and heap',
  hasRun: run => run.memory,
  draw: ({memory}) => [
    h('.columns', counterChart('Stack', memory.stack), counterChart('Heap', memory.heap)),
    memory.chain && stackChainCard(memory.chain),
    documentCards(memory.parts),
  ],
});
