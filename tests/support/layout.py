"""Looks at a built site in a browser, and says what a reader could not see."""

WIDTHS = (390, 1280)
PAGE_FAULTS = """() => {
  document.querySelectorAll("article details").forEach((fold) => (fold.open = true));
  const faults = [];
  // On a phone it is the theme's column that scrolls, and not the window.
  for (const frame of document.querySelectorAll("html, .content")) {
    if (frame.scrollWidth > frame.clientWidth + 1) faults.push("the page scrolls sideways");
  }
  const column = document.querySelector("article").getBoundingClientRect();
  for (const formula of document.querySelectorAll("article math:not(table *)")) {
    const right = Math.min(column.right, formula.closest("div, p").getBoundingClientRect().right);
    if (formula.getBoundingClientRect().right > right + 1) {
      faults.push(`this formula is cut off: ${formula.textContent}`);
    }
  }
  for (const table of document.querySelectorAll(":is(.table-wrapper, .text_html) table")) {
    const room = table.closest(".table-wrapper, .text_html");
    const isSmall = Math.max(...[...table.rows].map((row) => row.cells.length)) <= 4;
    if (isSmall && room.scrollWidth > room.clientWidth + 1) {
      faults.push(`this small table scrolls: ${table.rows[0].innerText}`);
    }
  }
  return faults;
}"""
DECK_FAULTS = """async () => {
  const faults = [];
  for (const [number, slide] of Reveal.getSlides().entries()) {
    Reveal.slide(number);
    for (const fold of slide.querySelectorAll("details")) {
      await new Promise((done) => Object.assign(fold, { ontoggle: done, open: true }));
    }
    const room = slide.querySelector(".room");
    if (room.scrollHeight > room.clientHeight || room.scrollWidth > room.clientWidth) {
      faults.push(`slide ${number + 1} overflows`);
    }
  }
  return faults;
}"""


def layout_faults(page, path):
    page.goto(path.as_uri())
    if path.name.endswith(".slides.html"):
        page.set_viewport_size({"width": 1280, "height": 720})
        page.wait_for_function("Reveal.isReady()")
        return [f"{path.name}: {fault}" for fault in page.evaluate(DECK_FAULTS)]
    faults = []
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        faults += [f"{path.name} at {width} px: {fault}" for fault in page.evaluate(PAGE_FAULTS)]
    return faults
