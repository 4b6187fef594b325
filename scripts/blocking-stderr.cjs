// Loaded into a Node program that `agent-console serve` runs, so that its last words reach the log before it exits.
// What a Node parent gives its children is a socket, and is left alone.
if (require('node:fs').fstatSync(2).isFIFO()) process.stderr._handle?.setBlocking?.(true);
