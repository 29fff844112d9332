// Without this script, a figure's link opens the picture by itself.
document.addEventListener("click", (event) => {
  const figure = event.target.closest("a.enlarge")?.querySelector("img");
  if (!figure) return;
  event.preventDefault();
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.style.setProperty("--aspect", figure.naturalWidth / figure.naturalHeight);
  dialog.innerHTML = "<button>Close</button>";
  dialog.append(Object.assign(new Image(), { src: figure.src, alt: figure.alt }));
  dialog.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
});
