// Limits, sorting and choice in the front's table.
const lines = [...document.querySelectorAll("#all-subsets tbody tr")];
const barred = new Set();
let chosen = null;

function applyLimits() {
  const most = (id) => (byId(id)?.value ? Number(byId(id).value) : Infinity);
  const [size, share, cost] = [Math.floor(most("most-features")), +(Math.min(most("most-incomplete"), 100) / 100).toPrecision(12), most("most-cost")];
  const limits = [
    [size < Infinity, `--max-features=${size}`, `at most ${size} features`],
    [share < 1, `--max-incomplete-rows=${share}`, `at most ${most("most-incomplete")}% of rows incomplete`],
    [cost < Infinity, `--max-cost=${cost}`, `a cost of at most ${cost}`],
    ...[...barred].map((name) => [true, `--exclude=${name}`, `without ${name}`]),
  ].filter(([isSet]) => isSet);
  const within = plots.offers.map(
    (offer) =>
      offer.features.length <= size &&
      offer.incomplete <= share + 1e-12 &&
      offer.cost <= cost + 1e-12 &&
      !offer.features.some((name) => barred.has(name)),
  );
  lines.forEach((line, place) => (line.hidden = !within[place]));
  const places = within.flatMap((isWithin, place) => (isWithin ? [place] : []));
  const isLimited = places.length < lines.length;
  const words = limits.map(([, , text]) => text).join("; ");
  byId("n-within").textContent = limits.length ? `Shown: the ${places.length} of ${lines.length} within these limits: ${words}.` : "";
  const searches = barred.size > 0 && plots.hasRows;
  const canPick = searches || (places.length > 0 && places.every((place) => plots.offers[place].canPick));
  byId("within-limits").hidden = !limits.length || !canPick;
  byId("may-do-better").hidden = !searches;
  byId("limits-command").textContent = command(["pick", folder, ...limits.map(([, option]) => option)]);
  if (chosen !== null && !within[chosen]) {
    lines[chosen].removeAttribute("aria-selected");
    byId("chosen").hidden = true;
  }
  return Plotly.restyle(front, { selectedpoints: [isLimited ? places : null] }, [1]);
}

function choose(place) {
  if (lines[place].hidden) return; // a faded point
  const offer = plots.offers[(chosen = place)];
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

lines.forEach((line, place) => {
  line.addEventListener("click", () => choose(place));
  line.addEventListener("keydown", (event) => event.key === "Enter" && choose(place));
});
document.querySelectorAll("#all-subsets thead button").forEach((each) => each.addEventListener("click", () => sortBy(each.parentElement)));
document.querySelectorAll("#limits input").forEach((each) => each.addEventListener("input", applyLimits));
document.querySelectorAll(".views button").forEach((each) => each.addEventListener("click", applyLimits));
// Not on a change, which the arrow keys cause at each step through the list.
byId("add-bar").addEventListener("click", () => {
  if (byId("bar").selectedIndex) bar(plots.inUse[byId("bar").selectedIndex - 1]);
  byId("bar").selectedIndex = 0;
});
drawn.then(() => {
  const picked = plots.offers.findIndex((offer) => offer.isPicked);
  front.on("plotly_click", ({ points: [point] }) => choose(point.curveNumber === 1 ? point.pointIndex : picked));
});
