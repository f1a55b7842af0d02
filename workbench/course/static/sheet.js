// A sheet of exercises. The kernel judges the answers, and everything it sends is shown as text. Follows book.js.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (words, onclick) => element("button", { type: "button", onclick }, words);

function folded(title, words, opened) {
  const ontoggle = (event) => event.target.open && opened();
  return element("details", { ontoggle }, element("summary", {}, title), element("p", {}, words));
}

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

function exercise({ options, hint, solution, ...asked }, book, ask, changed) {
  const kept = () => book.entry(asked);
  const keep = (changes) => {
    book.write(asked, changes);
    changed();
  };
  const feedback = element("p", { className: "wb-feedback", role: "status" });
  const option = (value) => element("label", {}, element("input", { type: "radio", name: "answer", value }), value);
  const box = element("input", { type: "text", name: "answer", autocomplete: "off", maxLength: 60 });
  const answer = () => made.elements.answer.value;
  const check = () => ask({ index: asked.exercise - 1, answer: answer() });
  const made = form(
    "wb-exercise",
    check,
    element(
      "fieldset",
      {},
      element("legend", {}, element("b", {}, `Exercise ${asked.exercise}. `), asked.question),
      ...options.map(option),
      element(
        "div",
        { className: "wb-answer" },
        options.length ? "" : element("label", {}, "Your answer", box),
        element("button", {}, "Check"),
      ),
    ),
    feedback,
    folded("Hint", hint, () => keep({ hint_opened: true })),
    folded("Worked solution", solution, () => {
      if (kept().solution_opened === "no") keep({ solution_opened: kept().verdict === "right" ? "after" : "before" });
    }),
  );
  const say = (words, state) => {
    feedback.textContent = words;
    made.dataset.state = state;
  };
  made.oninput = () => {
    say("", ""); // a verdict never outlives the answer that it was about
    keep({ answer: answer(), changed: new Date().toISOString(), verdict: "unchecked" });
  };
  made.judged = (reply) => {
    if (reply.answer !== answer()) return;
    const verdict = reply.right ? "right" : "wrong";
    say(reply.words, verdict);
    if (reply.answer) keep({ verdict, checks: kept().checks + Number(kept().verdict === "unchecked") });
  };
  made.elements.answer.value = kept().answer;
  if (kept().verdict !== "unchecked") check();
  return made;
}

function render({ model, el }) {
  const sheet = () => model.get("sheet");
  const book = (student = sheet().student) => new Book(sheet().header, student);
  const name = element("input", { type: "text", autocomplete: "off", maxLength: 200 });
  const whose = element("p", { className: "wb-whose", role: "status" });
  const list = element("div");
  const tally = element("p", { className: "wb-tally" });
  const keeping = element("p", { className: "wb-keeping" });
  const outcome = element("p", { className: "wb-outcome", role: "status" });
  const chooser = element("input", { type: "file", accept: ".json", hidden: true, onchange: open });

  function become(student) {
    shelf.set(LAST_STUDENT, student);
    student === sheet().student ? show() : model.send({ student });
  }

  function download() {
    const { student, answers } = book();
    if (!student) {
      outcome.textContent = "Only answers under a name can be handed in. Give yours above, and you get your own numbers.";
    } else if (!answers.length) {
      outcome.textContent = "There is nothing to download yet.";
    } else {
      const href = URL.createObjectURL(new Blob([book().text()], { type: "application/json" }));
      const file = `answers-${student.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.json`;
      element("a", { href, download: file }).click();
      const lessons = [...new Set(answers.map((entry) => entry.lesson))];
      outcome.textContent = `${file} has your work on lesson${lessons.length > 1 ? "s" : ""} ${lessons.join(", ")}.`;
    }
  }

  async function open() {
    const [file] = chooser.files;
    const opened = await readBook(file, sheet().header);
    chooser.value = "";
    if (opened) {
      book(opened.student).join(opened.answers);
      become(opened.student);
    }
    outcome.textContent = opened ? `Opened ${file.name}.` : `${file.name} is not a file from "Download my answers".`;
  }

  function forget() {
    if (!confirm("Erase your name and your answers to every lesson from this browser?")) return;
    book().erase();
    become("");
  }

  function count() {
    tally.textContent = `${list.querySelectorAll("[data-state=right]").length} of ${list.children.length} right.`;
    keeping.textContent = shelf.failed
      ? "This browser keeps nothing, so download your answers before you leave the page."
      : "This browser keeps your answers to every lesson. The file also tells which worked solutions you opened.";
  }

  function show() {
    const { student, items } = sheet();
    const ask = (message) => model.send({ student, ...message });
    name.value = student;
    whose.textContent =
      (student ? `These numbers are for ${student}.` : "With no name, everyone has the same numbers. To hand work in, give yours first.") +
      " Two figures are enough. You may write 0.05 or 0,05 or 1/20 or 5%.";
    list.replaceChildren(...items.map((item) => exercise(item, book(), ask, count)));
    count();
  }

  // On a page, Ctrl+S saves the answers. In JupyterLab it saves the notebook.
  el.onkeydown = (event) => {
    if (!document.body.dataset.voila || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
    event.preventDefault();
    download();
  };
  // A name that was typed and left counts too, or its owner would answer as nobody.
  name.onchange = () => name.value.trim() !== sheet().student && become(name.value.trim());

  el.classList.add("wb-sheet");
  el.append(
    form("wb-answer", name.onchange, element("label", {}, "Your name or student number", name), element("button", {}, "Use my numbers")),
    whose,
    list,
    tally,
    element("div", { className: "wb-answer" }, button("Download my answers", download), button("Open my answers", () => chooser.click()), button("Forget me", forget), chooser),
    outcome,
    keeping,
  );
  model.on("change:sheet", show);
  model.on("msg:custom", (reply) => reply.student === sheet().student && list.children[reply.index].judged(reply));
  const remembered = shelf.get(LAST_STUDENT);
  remembered && !sheet().student ? become(remembered) : show();
}

export default { render };
