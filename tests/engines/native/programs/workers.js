// Prints the sum of i*i for i below argv[2], from a worker, in code that is hot enough to compile.
const { Worker, isMainThread, parentPort, workerData } = require("worker_threads");

if (isMainThread) {
  const started = process.hrtime.bigint();
  new Worker(__filename, { workerData: Number(process.argv[2]) }).on("message", (total) =>
    setTimeout(() => console.log(`${total} ${process.hrtime.bigint() > started}`), 1));
} else {
  let total = 0;
  for (let i = 0; i < workerData; ++i) total += i * i;
  parentPort.postMessage(total);
}
