// Every value comes from report.json as a string, and Typst never reads a string as markup.
#let r = json("report.json")
#let accent = rgb("#0b5c75")
#let quiet = rgb("#4d5f6a")
#let moment(iso) = iso.slice(0, 10) + " " + iso.slice(11, 16) + " (UTC" + iso.slice(19) + ")"
#let born = if r.patient.birth_date == none { "unknown" } else { r.patient.birth_date }
#let red = rgb("#a11a1a")
// A word too long for its line may break anywhere. An empty box allows that, and adds no character.
#let wrapped(value) = {
  show regex("\\S{24,}"): word => word.text.clusters().map(text).join(box())
  value
}
// A line runs right to left if its first letter does, as it did where it was typed.
#let starts-rtl = regex("^\\P{L}*[\\p{L}&&[\\p{Arabic}\\p{Hebrew}\\p{Syriac}\\p{Thaana}\\p{Nko}]]")
#let typed(value) = stack(spacing: 0.65em, ..value.split("\n").map(line => {
  set text(dir: if line.contains(starts-rtl) { rtl } else { ltr })
  block(width: 100%, par(if line == "" { " " } else { wrapped(line) }))
}))
#let given(value) = if value == "" { text(fill: quiet)[Not recorded] } else { typed(value) }
#let changes(rows) = table(
  columns: (auto, 1fr, 1fr),
  stroke: (x: none, y: 0.4pt + luma(200)),
  table.header([*Changed*], [*Was*], [*Is now*]),
  ..rows.map(row => (row.label, text(fill: quiet, typed(row.old)), typed(row.new))).flatten(),
)
#let withdrawn = r.addenda.any(each => each.entered_in_error)

#set document(title: "Lung ultrasound report")
#set text(font: ("Noto Sans", "DejaVu Sans", "Libertinus Serif"), size: 9.5pt, lang: "en", hyphenate: false)
#set page(
  paper: "a4",
  margin: (x: 18mm, top: if r.patient.name.len() + r.service.len() > 80 { 38mm } else { 24mm }, bottom: 20mm),
  header: grid(
    columns: (2fr, 1fr),
    align: (left, right),
    gutter: 1em,
    wrapped[#box(strong(r.patient.name)) · born #born #if r.patient.identifier != "" [· #box(r.patient.identifier)]],
    if withdrawn { text(fill: red, weight: "bold")[ENTERED IN ERROR] } else { wrapped(r.service) },
  ),
  footer: context text(size: 7.5pt, fill: quiet)[Report #r.id #h(1fr) Page #counter(page).display("1 of 1", both: true)],
)
#show heading: set text(fill: accent, size: 11pt)
#show heading.where(level: 1): set text(size: 16pt)

// As it was at signing. A report that was signed with none has none.
#let letterhead = r.at("letterhead", default: "")
#if letterhead != "" {
  block(width: 100%, stroke: (bottom: 0.8pt + accent), inset: (bottom: 8pt), stack(
    spacing: 0.8em,
    text(fill: accent, size: 13pt, weight: "bold", typed(r.service)),
    text(fill: quiet, size: 8.5pt, typed(letterhead)),
  ))
}

= Lung ultrasound report
#if r.urgent { text(fill: red, weight: "bold")[Urgent finding] }

#if r.addenda != () and not withdrawn [
  *Amended.* The plan and the findings below are those now in force. Each addendum says what it changed.
]

#grid(
  columns: (auto, 1fr),
  gutter: 0.6em,
  column-gutter: 1.5em,
  [*Service*], typed(r.service),
  [*Scanned*], [#moment(r.scanned_at), by #wrapped(r.operator)],
  [*Protocol*], [#r.protocol],
  [*Position*], given(r.position),
  [*Indication*], given(r.indication),
  [*History*], given(r.history),
  ..if r.at("symptom_lines", default: ()) != () { ([*Symptoms*], r.symptom_lines.join("; ")) } else { () },
  [*Vital signs*], (r.vital_lines + (r.news2,)).join("; "),
)

== Impression
#typed(r.impression)

== Plan #if withdrawn [(withdrawn)]
#typed(r.plan)

#if r.next_scan != "" [
  == Next scan #if withdrawn [(withdrawn)]
  #typed(r.next_scan)
]

#for each in r.addenda [
  == #if each.entered_in_error [Entered in error] else if each.urgent [Urgent addendum] else [Addendum]
  #typed(each.text)
  #if each.changes != () { changes(each.changes) }
  #for correction in each.corrections [
    #typed("Corrected by " + correction.author + ":\n" + correction.reason)
    #changes(correction.changes)
  ]
  #text(fill: quiet)[Signed by #each.author, #moment(each.at)]
]

== Findings
#block(breakable: false, grid(
  columns: (1fr,) * r.columns,
  gutter: 3pt,
  align: center + horizon,
  inset: 5pt,
  grid.cell(colspan: int(r.columns / 2))[Patient's right],
  grid.cell(colspan: int(r.columns / 2))[Patient's left],
  ..r.zones.map(zone => grid.cell(
    x: zone.column,
    y: zone.row + 1,
    stroke: if zone.signs == () { 0.5pt + quiet } else { 1.5pt + red },
    fill: if zone.signs != () { rgb("#fde6e4") } else if zone.grade != none {
      rgb(("#eef5f7", "#cfe5ec", "#ffe2ad", "#ffbfa8").at(zone.grade))
    },
    (
      strong(zone.code),
      ..zone.signs.map(sign => text(fill: red, weight: "bold", sign)),
      if zone.grade != none [Grade #zone.grade] else if zone.limitation == "" [Pleural view] else [Not assessed],
      ..if zone.count != none { (text(size: 8pt)[B-lines: #zone.count],) } else { () },
    ).join(linebreak()),
  )),
))

#r.total #r.count_rule

#table(
  columns: (auto, auto, 1fr),
  stroke: (x: none, y: 0.4pt + luma(200)),
  inset: (y: 3.5pt),
  ..r.zones.map(zone => (strong(zone.code), [#zone.name #if zone.changed [*(amended)*]], typed(zone.lines.join("\n")))).flatten(),
)
#text(size: 8pt, fill: quiet)[
  Scale #r.scale. #r.scale_definition A sign that is not mentioned was not assessed.
]

== Limitations
#if r.limitations == () [None recorded.] else { list(..r.limitations.map(typed)) }

== Comparison with the last exam
#given(r.comparison)

#let pictures(frames, columns, height) = grid(
  columns: (1fr,) * columns,
  gutter: 5pt,
  ..frames.map(each => block(breakable: false, stack(
    spacing: 3pt,
    if each.file == none {
      box(stroke: 0.5pt + quiet, width: 100%, height: height, inset: 6pt, text(size: 8pt)[Withheld until the clip has been confirmed as anonymous.])
    } else {
      box(fill: black, image(each.file, width: 100%, height: height, fit: "contain", alt: each.caption))
    },
    text(size: 8pt, each.caption),
  ))),
)
#let marked = r.key_frames.filter(each => each.is_marked)
#let plain = r.key_frames.filter(each => not each.is_marked)
#if marked != () [
  == Measurements and marked frames
  #pictures(marked.filter(each => not each.is_wide), 2, 62mm)
  #pictures(marked.filter(each => each.is_wide), 1, 62mm)
]
#if plain != () [
  == Key frames
  #pictures(plain, 4, 32mm)
]

#v(1em)
#block(breakable: false)[
  *Signed by #r.signer*, #moment(r.signed_at) \
  #for each in r.addenda.filter(each => not each.entered_in_error) [*Amended by #each.author*, #moment(each.at) \ ]
  #text(size: 8pt, fill: quiet)[
    The findings are those of whoever signed them. Model results shown while reading:
    #if r.models == () [none] else { r.models.join(", ") }. lusweb is not a certified medical device.
  ]
]
