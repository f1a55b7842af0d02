// A sheet of exercises. The kernel judges the answers, and everything it sends is shown as text.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes keys for its own shortcuts
  made.append(...children);
  return made;
}

const folded = (title, words) => element("details", {}, element("summary", {}, title), element("p", {}, words));

function form(className, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  // In JupyterLab, Enter in a text box does not submit its form.
  const onkeydown = (event) => {
    if (event.key === "Enter" && event.target.type === "text") onsubmit(event);
  };
  return element("form", { className, onsubmit, onkeydown }, ...children);
}

function exercise({ question, options, hint, solution }, index, ask, changed) {
  const feedback = element("p", { className: "wb-feedback", role: "status" });
  const option = (value) => element("label", {}, element("input", { type: "radio", name: "answer", value }), value);
  const box = element("input", { type: "text", name: "answer", autocomplete: "off", maxLength: 60 });
  const check = element("button", {}, "Check");
  const answer = () => made.elements.answer.value;
  const made = form(
    "wb-exercise",
    () => ask({ index, answer: answer() }),
    element(
      "fieldset",
      {},
      element("legend", {}, element("b", {}, `Exercise ${index + 1}. `), question),
      ...options.map(option),
      element("div", { className: "wb-answer" }, options.length ? "" : element("label", {}, "Your answer", box), check),
    ),
    feedback,
    folded("Hint", hint),
    folded("Worked solution", solution),
  );
  const say = (words, state) => {
    feedback.textContent = words;
    made.dataset.state = state;
    changed();
  };
  made.oninput = () => say("", ""); // a verdict never outlives the answer that it was about
  made.judged = (reply) => reply.answer === answer() && say(reply.words, reply.right ? "right" : "wrong");
  return made;
}

function render({ model, el }) {
  const name = element("input", { type: "text", autocomplete: "off", maxLength: 200 });
  const list = element("div");
  const tally = element("p", { className: "wb-tally" });
  const student = () => model.get("sheet").student;
  const count = () => {
    tally.textContent = `${list.querySelectorAll("[data-state=right]").length} of ${list.children.length} right.`;
  };
  const whose = element("p", { className: "wb-whose", role: "status" });
  el.classList.add("wb-sheet");
  el.append(
    form(
      "wb-answer",
      () => model.send({ student: name.value.trim() }),
      element("label", {}, "Your name or student number", name),
      element("button", {}, "Use my numbers"),
    ),
    whose,
    list,
    tally,
  );

  function show() {
    const ask = (message) => model.send({ student: student(), ...message });
    name.value = student();
    whose.textContent =
      (student() ? `These numbers are for ${student()}.` : "With no name, everyone has the same numbers.") +
      " Two figures are enough. You may write 0.05 or 0,05 or 1/20 or 5%. Answers are not saved.";
    list.replaceChildren(...model.get("sheet").items.map((item, index) => exercise(item, index, ask, count)));
    count();
  }
  model.on("change:sheet", show);
  model.on("msg:custom", (reply) => reply.student === student() && list.children[reply.index].judged(reply));
  show();
}

export default { render };
