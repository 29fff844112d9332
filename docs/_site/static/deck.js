// Smaller text than this cannot be read in a hall, so a slide that is still too full scrolls.
const SMALLEST_PERCENT = 55;

function fit(slide) {
  const room = slide.querySelector(".room");
  for (let percent = 100; percent >= SMALLEST_PERCENT; percent -= 5) {
    room.firstElementChild.style.fontSize = `${percent}%`;
    if (room.scrollHeight <= room.clientHeight && room.scrollWidth <= room.clientWidth) break;
  }
}

Reveal.initialize({
  width: 1280,
  height: 720,
  center: false,
  controls: false,
  display: "flex",
  hash: true,
  slideNumber: "c/t",
  transition: "none",
  scrollActivationWidth: null,
  plugins: [RevealNotes],
});
for (const event of ["ready", "slidechanged"]) Reveal.on(event, () => fit(Reveal.getCurrentSlide()));
Reveal.on("pdf-ready", () => Reveal.getSlides().forEach(fit));
document.addEventListener("toggle", ({ target }) => fit(target.closest("section")), true);
// Otherwise Space, which goes on to the next slide, would also fold the answer again.
document.addEventListener("click", ({ target }) => target.closest("summary")?.blur());
