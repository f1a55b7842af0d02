// Keeps a dashboard's settings in its address, and offers that address to copy.
export default {
  render({ model, el }) {
    if (!document.body.dataset.voila) return; // JupyterLab's address is its own
    const given = new URLSearchParams(location.search);
    given.delete("token");
    if (given.size) model.send({ query: given.toString() });

    const address = () => location.origin + location.pathname + (model.get("query") && `?${model.get("query")}`);
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy link" });
    let timer;
    model.on("change:query", () => {
      clearTimeout(timer);
      timer = setTimeout(() => history.replaceState(null, "", address()), 200); // browsers ration this call
      button.textContent = "Copy link";
    });
    if (!given.size) history.replaceState(null, "", address());
    button.onclick = async () => {
      if (!navigator.clipboard) return prompt("Copy this link", address());
      await navigator.clipboard.writeText(address());
      button.textContent = "Copied";
    };
    el.classList.add("wb-download");
    el.append(button);
  },
};
