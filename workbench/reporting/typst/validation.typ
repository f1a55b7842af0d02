#import "common.typ": *
#show: report.with(title: "Validation report", subtitle: [#data.best, on #data.subject])
#set heading(numbering: (..levels) => if levels.pos().len() == 1 { numbering("1", ..levels) })

#callout(color: if data.passed { good } else { bad })[*#data.outcome* \ #data.verdict]

= Propositions and conditions

#facts((
  ("H1", data.propositions.at(0)),
  ("H2", data.propositions.at(1)),
  ("Population", data.population),
  ("Samples", data.sizes),
  ("Features", data.features),
))

The results hold for these conditions. Whether the population suits a case is for the expert to judge.

= Data

#facts((
  ..data.files.map(((name, digest)) => ("File", [#name \ #small[SHA-256] #code(digest)])),
  ..data.tables.map(t => ("Table as read", [#t.name: #t.about \ #small[SHA-256] #code(t.sha256)])),
  ("Tested", data.counts),
  ("Split", data.split),
  ("Left out, and notes", if data.left_out == () [Nothing was left out.] else { data.left_out.map(par).join() }),
))

= Method

#facts((
  ("Model", [#data.best: #code(data.models.first().at(1))]),
  ..if data.models.len() > 1 {
    (("Compared with", data.models.slice(1).map(((name, python)) => [#name: #code(python)]).join(linebreak())),)
  },
  ("Settings", code(data.settings)),
  ("Software", [lr-workbench #version]),
))

#if data.command != "" [
  == To reproduce this report
  #block(width: 100%, fill: wash, inset: 8pt, code(data.command))
]

= Criteria and results

#block(sticky: true, if data.own_criteria [
  The limits were supplied by the author of this report.
] else [
  The limits are the software's defaults, fixed before it saw these data. A laboratory may need stricter ones.
] + [ This report claims conformity with no standard.])

#let outcome(passed) = if passed == none { text(fill: muted)[not assessed] } else if passed {
  text(fill: good)[*pass*]
} else { text(fill: bad)[*FAIL*] }

#block(breakable: false, listing(
  ("Quality", "Measure", "At most", "Found", "Outcome"),
  data.checks.map(c => (c.quality, c.measure, c.limit, c.value, outcome(c.passed))),
  words: 2,
  columns: (auto, 1fr, auto, auto, auto),
))

#small[
  Cllr is the cost of the LRs in bits: 0 is perfect, and 1 is no better than always reporting an LR of 1. Cllr_min is
  the part due to imperfect discrimination, and Cllr_cal the part due to miscalibration. devPAV is the mean distance, in
  powers of ten, between an LR and its best recalibration.
]

#list(..data.remarks)

#charts(data.plots)

= How sure these figures are

When the sources, not the pairs, are resampled #data.draws times, the central 95% of the Cllr of '#data.best' runs from
#data.spread. The models were not refitted for each draw.

#data.range

#listing(
  ("Model", "Cllr", "95% spread", "Cllr_min", "EER", [Misleading,\ H1 true], [Misleading,\ H2 true], "Failed"),
  data.ranking,
  size: 8.5pt,
)

= Failures, and the choice of model

#list(..data.failures, ..data.choice)
