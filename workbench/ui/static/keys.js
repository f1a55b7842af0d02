// JupyterLab takes plain keys for its own commands: an arrow on a list moves to another cell, and "x" on a button cuts
// this one. It spares only a focused element that itself opts out. Keys such as Ctrl+S still go to it.
globalThis.lrWorkbenchKeys ??= ({ target, ctrlKey, metaKey }) => {
  if (target.closest?.(".wb-panel, .wb-sheet")) target.toggleAttribute("data-lm-suppress-shortcuts", !ctrlKey && !metaKey);
};
addEventListener("keydown", globalThis.lrWorkbenchKeys, { capture: true }); // once, however many widgets load this
