// A list of check boxes whose labels are set as text.
export default {
  render({ model, el }) {
    const box = document.createElement("fieldset");
    box.className = "wb-ticks";
    el.append(box);
    const boxes = () => [...box.querySelectorAll("input")];
    const tick = () => boxes().forEach((input) => (input.checked = model.get("value").includes(input.value)));
    function build() {
      box.replaceChildren(Object.assign(document.createElement("legend"), { textContent: model.get("description") }));
      for (const [value, hint] of model.get("options")) {
        const label = Object.assign(document.createElement("label"), { title: hint });
        label.append(Object.assign(document.createElement("input"), { type: "checkbox", value }), value);
        box.append(label);
      }
      tick();
    }
    box.onchange = () => {
      model.set("value", boxes().filter((input) => input.checked).map((input) => input.value));
      model.save_changes();
    };
    model.on("change:options", build);
    model.on("change:value", tick);
    build();
  },
};
