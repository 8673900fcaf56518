"use strict";
const plots = JSON.parse(document.getElementById("plots").textContent);
// On a touch screen a drag must scroll the page.
const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom";
const config = { responsive: true, displaylogo: false, scrollZoom: false, typesetMath: false, showTips: false };

function drawFlat(element, spec) {
  const { data, layout } = structuredClone(spec); // Plotly writes the zoom into what it is given
  // The buttons are named one by one, since Plotly's own set may offer to upload the chart.
  const title = layout.title?.text.replace(/<\/?b>/g, "") ?? layout.xaxis.title.text;
  const name = `${element.dataset.kind ?? "front"} ${title} ${element.dataset.kind === "convergence" || element.dataset.kind === "history" ? layout.yaxis.title.text : ""}`;
  const modeBarButtons = [["toImage", "resetScale2d"]];
  return Plotly.react(element, data, { ...layout, dragmode }, { ...config, modeBarButtons, ...saving(name) });
}

// About 300 dots an inch, at the width of a page.
function saving(name) {
  const filename = name.toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-");
  return { toImageButtonOptions: { filename, width: 680, height: 460, scale: 3.2 } };
}

function hasWebGL() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

function drawSolid() {
  if (!document.getElementById("solid")) return;
  const buttons = { modeBarButtons: [["toImage", "resetCameraLastSave3d"]] };
  return Plotly.newPlot("solid", plots.solid.data, plots.solid.layout, { ...config, ...buttons, ...saving("front 3d") });
}

if (plots.solid && !hasWebGL()) {
  document.getElementById("three-d").remove();
  document.getElementById("no-webgl").hidden = false;
}

const front = document.getElementById("flat");
const others = [...document.querySelectorAll(".plot[data-kind]")];
const views = [...document.querySelectorAll(".views button")];

views.forEach((button, place) =>
  button.addEventListener("click", () => {
    views.forEach((each) => each.setAttribute("aria-pressed", each === button));
    drawFlat(front, plots.fronts[place]);
  }),
);

// Printing does not wait for Plotly to notice a new size, so each plot is given the one that it has on paper.
const unfolded = [];
addEventListener("beforeprint", () => {
  unfolded.push(...document.querySelectorAll(":is(#recommended details, .more):not([open], #next)"));
  unfolded.forEach((each) => (each.open = true));
  if (front) Plotly.relayout(front, { width: 680, height: 360 });
  others.forEach((plot) => Plotly.relayout(plot, { width: 328, height: plot.clientHeight }));
});
addEventListener("afterprint", () => {
  [front, ...others].filter(Boolean).forEach((plot) => Plotly.relayout(plot, { width: null, height: null, autosize: true }));
  unfolded.splice(0).forEach((each) => (each.open = false));
});
// A plot that was folded away may have been drawn at another width.
document.querySelectorAll("details").forEach((fold) =>
  fold.addEventListener("toggle", () => fold.open && !unfolded.length && fold.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.Plots.resize(plot))),
);

const drawn = Promise.all([front && drawFlat(front, plots.fronts[0]), ...others.map((plot) => drawFlat(plot, plots[plot.dataset.kind][plot.dataset.place]))])
  .then(drawSolid)
  .then(() => (document.body.dataset.drawn = "true"));
