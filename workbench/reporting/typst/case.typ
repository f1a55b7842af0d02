#import "common.typ": *
#show: report.with(title: "Evaluation of the findings", subtitle: data.title)

#let result = data.result

#if data.simulated { text(fill: bad, weight: "bold")[Simulated data: not a real case.] }

= What was compared
#facts(data.propositions)

= The result
#if result == none {
  callout(color: bad, text(size: 12pt, data.no_figure))
} else [
  #callout(text(size: 12.5pt, weight: "bold", result.sentence))
  #result.explained
  #for caution in result.cautions { block(text(fill: bad, caution)) }

  = What it does to the odds
  The court starts from its own view of the other evidence. These starting points are only illustrations.
  #listing(result.odds.first(), result.odds.slice(1), columns: (auto,) + (1fr,) * 4)
  #small(result.reading_odds)

  = What it does not mean
  #list(..result.not_meant)
]

#if data.record.len() > 0 [
  = How the method did on known cases
  #list(..data.record)
  #small(data.not_a_risk)
]

#pagebreak()

= Technical annex
#facts(data.method)

#if data.notes.len() > 0 [
  == Notes
  #list(..data.notes)
]

#v(8pt)
#charts(data.plots)

#if result != none [
  == Sensitivity
  #block(sticky: true, result.range)
  #listing(result.header, result.rows, words: 3, columns: (auto, 1fr, 1fr, auto), size: 8.5pt)
  #small(result.how)
]

#if data.validation != none [
  == Validation on held-out sources
  #facts(data.validation.facts)
  #v(4pt)
  #charts(data.validation.plots)
]

== Inputs, with their SHA-256 checksums
#facts(data.checksums.map(((role, name, digest)) => (role, [#name \ #code(digest)])))
#small[A file's checksum is that of its bytes. A table's is that of the ids and numbers used, as in a saved case.]

== To reproduce this report
With lr-workbench #version, in a folder that holds #if data.from_saved [the saved case as case.json] else [the input files]:

#code(data.command)
