// Each notice starts a page. All text arrives as data, so none of it is read as markup.
#let doc = json(bytes(sys.inputs.document))
#set document(title: doc.title, date: datetime(..doc.date))
#set text(font: "DejaVu Sans", size: 10pt, lang: "en", fill: rgb("#1b1b1b"))
#set par(leading: 0.6em, spacing: 1.3em)
#set page(paper: "us-letter", margin: (x: 0.9in, top: 0.7in, bottom: 0.85in), footer: text(size: 7pt, fill: rgb("#565c65"), doc.footer))
#show heading: set text(size: 14pt)
#show heading: set block(above: 1em, below: 1em)
#let head = doc.letterhead
#let name = { strong(text(size: 13pt, head.name)); for line in head.lines { linebreak(); line } }
#let sender = if head.logo == "" { name } else {
  grid(columns: 2, gutter: 1em, align: horizon, image(bytes(head.logo), format: "svg", height: 0.7in, alt: head.name), name)
}

#for letter in doc.letters {
  pagebreak(weak: true)
  // The struts put the address about 2.1 in down the page, and keep the text below the first fold.
  block(width: 100%, stroke: (bottom: 0.8pt), inset: (bottom: 8pt), below: 0.35in, grid(columns: (0pt, 1fr), block(height: 0.95in), sender))
  grid(
    columns: (0pt, 1fr, 2.7in),
    block(height: 1.3in),
    pad(right: 0.2in, letter.to.join(linebreak())),
    letter.facts.map(((label, value)) => strong(label + ": ") + value).join(linebreak()),
  )
  heading(doc.title)
  table(
    columns: (1fr, auto), align: (left, right), inset: 7pt, fill: rgb("#f5f6f7"),
    stroke: (x, y) => (bottom: if y == 0 { 0.8pt } else { 0.4pt + rgb("#c6cace") }),
    table.header(strong("If you pay"), strong("You owe")),
    ..letter.amounts.map(((when, amount)) => (when, strong(amount))).flatten(),
  )
  for words in letter.paragraphs { par(words) }
}
