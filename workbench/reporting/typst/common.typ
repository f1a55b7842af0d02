// What every report shares. A template starts:
//   #import "common.typ": *
//   #show: report.with(title: "…", subtitle: data.name)
// Strings from `data` are shown as they are. Never pass one to `eval`.

#let data = json(bytes(sys.inputs.data))
#let version = sys.inputs.version

#let ink = rgb("#1b2430")
#let muted = rgb("#5b6675")
#let rule = rgb("#d5dae2")
#let wash = rgb("#f3f5f8")
#let good = rgb("#00795b")
#let bad = rgb("#b42318")

// Typst takes a character that these lack from any other font on the machine.
#let sans = ("Liberation Sans", "Arial", "Helvetica", "DejaVu Sans", "Libertinus Serif")

#let report(title: "", subtitle: none, body) = {
  set document(title: title, date: none)
  set text(font: sans, size: 10pt, fill: ink, lang: "en", hyphenate: false)
  set par(leading: 0.62em, spacing: 0.95em)
  set smartquote(enabled: false)
  set list(indent: 0.2em, spacing: 0.7em)
  set page(paper: "a4", margin: (x: 20mm, top: 20mm, bottom: 22mm), footer: context {
    set text(size: 8pt, fill: muted)
    [#title · lr-workbench #version #h(1fr) Page #counter(page).display("1 of 1", both: true)]
  })
  show heading.where(level: 1): it => block(above: 1.5em, below: 0.75em, sticky: true, text(size: 13pt, it))
  show heading.where(level: 2): it => block(above: 1.3em, below: 0.7em, sticky: true, text(size: 10.5pt, it))
  // A digest or a path has no spaces, and must still wrap.
  show regex("\S{45,}"): it => it.text.clusters().map(box).join()
  block(below: 0.7em, text(size: 21pt, weight: "bold", title))
  if subtitle != none { block(above: 1em, text(size: 11pt, fill: muted, subtitle)) }
  line(length: 100%, stroke: 0.8pt + ink)
  body
}

#let small(body) = text(size: 8.5pt, fill: muted, body)

// The finding that a reader should not miss.
#let callout(body, color: ink) = block(
  width: 100%, fill: wash, stroke: (left: 2.5pt + color), inset: (x: 11pt, y: 10pt), body,
)

// A command, a digest or a script.
#let code(string) = text(font: "DejaVu Sans Mono", size: 7.8pt, string)

// Rows of (name, value).
#let facts(rows) = grid(
  columns: (38mm, 1fr), column-gutter: 8pt, row-gutter: 8pt,
  ..rows.map(((name, value)) => (text(fill: muted, name), value)).flatten(),
)

// A table whose first `words` columns are text and the rest numbers.
#let listing(header, rows, words: 1, columns: auto, size: 9pt) = {
  set text(size: size)
  table(
    columns: if columns == auto { (1fr,) + (auto,) * (header.len() - 1) } else { columns },
    align: (x, y) => (if x < words { left } else { right }) + (if y == 0 { bottom } else { top }),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + ink } else { 0.4pt + rule }),
    inset: (x: 5pt, y: 4.5pt),
    table.header(..header.map(strong)),
    ..rows.flatten(),
  )
}

// A plot from the data, under its title and over its caption.
#let chart(plot) = block(breakable: false, width: 100%, {
  block(below: 0.6em, text(size: 9.5pt, weight: "bold", plot.title))
  image(bytes(plot.svg), format: "svg", width: 100%, alt: plot.title)
  if plot.caption != "" { block(above: 0.6em, par(leading: 0.45em, small(plot.caption))) }
})

// Plots, two to a row.
#let charts(plots) = grid(columns: (1fr, 1fr), column-gutter: 16pt, row-gutter: 14pt, ..plots.map(chart))
