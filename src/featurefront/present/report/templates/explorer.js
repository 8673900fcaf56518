// Limits, sorting and choice in the front's table, and commands for the folder that this page is in.
const byId = (id) => document.getElementById(id);
const lines = [...document.querySelectorAll("#all-subsets tbody tr")];
const barred = new Set();
const onDisk = location.protocol === "file:" ? decodeURIComponent(location.pathname) : "";
const isWindows = /^\/[A-Za-z]:/.test(onDisk);
const folder = onDisk.endsWith("/report.html") ? onDisk.slice(isWindows ? 1 : 0, -"/report.html".length) : plots.folder;

function command(words) {
  const quote = (word) => (isWindows ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", `'"'"'`)}'`);
  return ["featurefront", ...words].map((word) => (/^[\w%+=:./-]+$/.test(word) ? word : quote(word))).join(" ");
}

function applyLimits() {
  const most = (id, unit = 1) => (byId(id)?.value ? byId(id).value * unit + 1e-9 : Infinity);
  const within = plots.offers.map(
    (offer) =>
      offer.features.length <= most("most-features") &&
      offer.incomplete <= most("most-incomplete", 0.01) &&
      offer.cost <= most("most-cost") &&
      !offer.features.some((name) => barred.has(name)),
  );
  lines.forEach((line, place) => (line.hidden = !within[place]));
  const places = within.flatMap((isWithin, place) => (isWithin ? [place] : []));
  const isLimited = places.length < lines.length;
  byId("n-within").textContent = isLimited ? `${places.length} of ${lines.length} are within these limits.` : "";
  byId("without-barred").hidden = !barred.size || !plots.hasRows;
  byId("exclude-command").textContent = command(["pick", folder, ...[...barred].map((name) => `--exclude=${name}`)]);
  return Plotly.restyle(front, { selectedpoints: [isLimited ? places : null] }, [1]);
}

function choose(place) {
  const offer = plots.offers[place];
  lines.forEach((line, each) => line.setAttribute("aria-selected", each === place));
  const titles = [...document.querySelectorAll("#all-subsets thead th")].slice(0, -1);
  const figures = titles.map((title, at) => [title.textContent.trim(), lines[place].cells[at].textContent.trim()]);
  byId("chosen-figures").textContent = figures.filter(([, value]) => value).map((pair) => pair.join(": ")).join(" · ");
  byId("chosen-names").textContent = offer.features.join(", ");
  byId("chosen-command").textContent = command(["pick", folder, ...offer.features.map((name) => `--feature=${name}`)]);
  byId("chosen-command").parentElement.hidden = !offer.canPick;
  byId("cannot-pick").hidden = offer.canPick;
  byId("chosen").hidden = false;
}

function sortBy(title) {
  const sign = title.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  [...title.parentElement.cells].forEach((each) => each.removeAttribute("aria-sort"));
  title.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const value = (line) => line.cells[title.cellIndex].dataset.value;
  const sorted = [...lines].sort((a, b) => (value(a) === "") - (value(b) === "") || sign * (value(a) - value(b)));
  lines[0].parentElement.append(...sorted);
}

function bar(name) {
  if (barred.has(name)) return;
  barred.add(name);
  const chip = Object.assign(document.createElement("button"), { type: "button", textContent: `${name} ✕` });
  chip.addEventListener("click", () => {
    barred.delete(name);
    chip.remove();
    applyLimits();
  });
  byId("barred").append(chip);
  applyLimits();
}

function showSteps() {
  const file = byId("next-file").value.trim();
  document.querySelectorAll("#next code[data-words]").forEach((code) => {
    const words = JSON.parse(code.dataset.words);
    const filled = words.map((word) => (word === "FILE" ? file : word.replace(/^DIR/, () => folder)));
    code.textContent = command(words.includes("FILE") && !file ? [words[0], "--help"] : filled);
  });
}

document.querySelectorAll("button.copy").forEach((button) =>
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(button.previousElementSibling);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C"; // it needs no permission
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }),
);
lines.forEach((line, place) => {
  line.addEventListener("click", () => choose(place));
  line.addEventListener("keydown", (event) => event.key === "Enter" && choose(place));
});
document.querySelectorAll("#all-subsets thead button").forEach((each) => each.addEventListener("click", () => sortBy(each.parentElement)));
document.querySelectorAll("#limits input").forEach((each) => each.addEventListener("input", applyLimits));
document.querySelectorAll(".views button").forEach((each) => each.addEventListener("click", applyLimits));
byId("bar").addEventListener("change", ({ target }) => {
  if (target.selectedIndex) bar(plots.inUse[target.selectedIndex - 1]);
  target.selectedIndex = 0;
});
byId("next-file").addEventListener("input", showSteps);
showSteps();
drawn.then(() => {
  const picked = plots.offers.findIndex((offer) => offer.isPicked);
  front.on("plotly_click", ({ points: [point] }) => choose(point.curveNumber === 1 ? point.pointIndex : picked));
});
