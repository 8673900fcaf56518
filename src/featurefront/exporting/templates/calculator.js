const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);
const form = document.querySelector("form");
const fields = [...form.querySelectorAll(".field")];
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

const OPERATORS = {
  add: (...parts) => parts.reduce((sum, part) => sum + part),
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  negate: (a) => -a,
  exp: Math.exp,
  one_minus_exp: (a) => 0 - Math.expm1(a),
  log: Math.log,
  max: Math.max,
  clip: (a, low, high) => Math.min(Math.max(a, low), high),
};

function tableAt(step, reading) {
  if (reading.isGap) return step.coded?.[step.codes.indexOf(reading.code)] ?? step.gap;
  if (reading.x === undefined) return NaN;
  if (step.op === "lookup") return step.values[reading.x] ?? step.unseen;
  const place = step.knots.filter((knot) => knot <= reading.x).length - 1;
  if (place < 0) return step.values[0];
  // Halved, so that the range of the largest numbers does not overflow.
  return step.values[place] + step.slopes[place] * (reading.x / 2 - step.knots[place] / 2) * 2;
}

// The value of each step: NaN if it needs a field that has not been answered. `given` holds steps to overrule.
function compute(readings, given = new Map()) {
  const byName = new Map(model.inputs.map((input, place) => [input.name, readings[place]]));
  const found = [];
  for (const step of model.steps) {
    if (given.has(found.length)) found.push(given.get(found.length));
    else if (step.op === "constant") found.push(step.value);
    else if (step.of) found.push(OPERATORS[step.op](...step.of.map((place) => found[place])));
    else found.push(tableAt(step, byName.get(step.input)));
  }
  return found;
}

function numberIn(text, input) {
  if (input.kind === "date") return Date.parse(text.includes("T") ? text + "Z" : text) / 1000;
  // A phone's keypad may have only a comma. Before exactly three digits it could mark thousands instead.
  const plain = /^[+-]?[1-9]\d{0,2},\d{3}$/.test(text) ? text : text.replace(",", ".");
  return NUMBER.test(plain) ? Number(plain) : NaN;
}

// A field's number or its level's place, if it has been answered, and what to say about it.
function read(input, text, isGap) {
  if (isGap) {
    return { isGap, isDoubtful: !input.had_gaps && !input.is_box, note: input.had_gaps || input.is_box ? "" : "This was always recorded in the model's data, so take care." };
  }
  if (!text) return {};
  if (text === "other" && input.kind === "level") return { x: -1, isDoubtful: true, note: "The model knows nothing of other values." };
  if (input.kind === "level") return { x: Number(text) };
  const x = numberIn(text, input);
  // A lone sign or point is the start of a number that is still being typed.
  const isWord = input.gap_words.includes(text.toLowerCase()) && !/^[-.]$/.test(text);
  if (isWord || input.gap_numbers.includes(x)) return { isGap: true, note: "This is read as not recorded." };
  if (input.codes.includes(x)) return { isGap: true, code: x, note: "This is read as a special code." };
  if (!Number.isFinite(x)) {
    return { isBad: true, note: input.kind === "date" ? "Enter a date." : "Enter a number, such as 1250 or 12.5." };
  }
  if (x < input.limits[0] || x > input.limits[1]) {
    return { x, isFar: true, isDoubtful: true, note: "Far outside the range that the model has seen. Check the value and its unit." };
  }
  const isOutside = x < input.range[0] || x > input.range[1];
  return { x, isDoubtful: isOutside, note: isOutside ? "Outside the range that the model has seen. Check the value and its unit." : "" };
}

function figure(value, signDisplay = "auto") {
  const size = Math.abs(value);
  const digits = size >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: size < 1 ? 2 : 3 };
  return value.toLocaleString("en", { ...digits, signDisplay });
}

function percent(share) {
  return share < 0.001 ? "under 0.1%" : share > 0.999 ? "over 99.9%" : (100 * share).toFixed(1) + "%";
}

function output(value) {
  return model.gives_probabilities ? percent(value) : value.toLocaleString("en", { maximumSignificantDigits: 5 });
}

function classItem(name, share) {
  const item = document.createElement("li");
  item.append(name, Object.assign(document.createElement("b"), { textContent: percent(share) }));
  item.style.setProperty("--share", 100 * share + "%");
  return item;
}

function inWords(adds) {
  if (!model.per_point) return model.multiplies ? `times ${figure(Math.exp(adds))}` : figure(adds, "exceptZero");
  const points = Math.round(adds / model.per_point);
  return `${points} ${points === 1 ? "point" : "points"}`;
}

function showTerms(adds, competing) {
  // The longest bar is the largest part, or a typical one if all are small.
  const reach = Math.max(model.spread, ...adds.map((each) => Math.abs(each || 0)));
  for (const bar of form.querySelectorAll(".bar")) {
    const own = adds[bar.dataset.term];
    bar.nextElementSibling.textContent = Number.isFinite(own) ? inWords(own) : "";
    const other = competing[bar.dataset.term];
    if (Number.isFinite(other)) bar.nextElementSibling.textContent += `, competing ${figure(other, "exceptZero")}`;
    bar.firstChild.style.width = (50 * Math.abs(own || 0)) / reach + "%";
    bar.firstChild.className = own < 0 ? "lowers" : "";
  }
}

function showOutputs(values, top) {
  byId("prediction").textContent = output(values[top]);
  byId("prediction").dataset.values = JSON.stringify(values); // with every digit
  if (values.length > 1) {
    const order = [...values.keys()].sort((a, b) => values[b] - values[a]);
    byId("classes").append(...order.map((place) => classItem(model.classes[place], values[place])));
  }
}

// With no value at all, what the gaps add up to says nothing of the case.
function showBaseRate() {
  const values = model.base_rate;
  if (values.length) showOutputs(values, values.indexOf(Math.max(...values)));
  byId("verdict").textContent = values.length
    ? `Nothing is recorded, so this is only the ${model.gives_probabilities ? "base rate" : "mean"} of the model's data.`
    : "Nothing is recorded, so there is nothing to predict from.";
}

// The held-out misses at the nearest predictions.
function showMargin(value) {
  if (!model.margins) {
    byId("margin").textContent = model.is_rate ? "It is a mean rate: single cases vary around it." : "Its margin has not been measured.";
    return;
  }
  const { x } = model.margins;
  const upper = Math.min(x.filter((each) => each < value).length, x.length - 1);
  const lower = Math.max(0, upper - 1);
  const share = Math.min(1, Math.max(0, (value - x[lower]) / (x[upper] - x[lower]) || 0));
  const ends = [model.margins.low, model.margins.high].map((misses) => value + misses[lower] + share * (misses[upper] - misses[lower]));
  const [low, high] = ends.map((end) => Math.max(end, model.least ?? -Infinity).toLocaleString("en", { maximumSignificantDigits: 3 }));
  byId("margin").textContent = `Nine in ten cases with this prediction lie between about ${low} and ${high}.`;
}

function showAnswer(scores, values, top) {
  showOutputs(values, top);
  if (values.length > 1) {
    byId("verdict").textContent = `Likeliest class: ${model.classes[top]}`;
  } else if (model.cutoff !== null) {
    const name = model.classes[values[0] >= model.cutoff ? model.positive : 1 - model.positive];
    byId("verdict").textContent = `Class at a cutoff of ${+(100 * model.cutoff).toPrecision(6)}%: ${name}`;
  } else if (!model.gives_probabilities) {
    showMargin(values[0]);
  }
  const start = model.intercept[top];
  if (model.per_point) {
    byId("sum").textContent = `Total: ${inWords(scores[0] - start)}.`;
    return;
  }
  byId("sum").textContent = model.multiplies
    ? `That is ${output(Math.exp(start))}, times ${figure(Math.exp(scores[0] - start))} for these values.`
    : `Score${values.length > 1 ? " of that class" : ""} ${figure(scores[top])}: the average case has ` +
    `${figure(start)}, and these values add ${figure(scores[top] - start, "exceptZero")}.`;
}

// A field that is still to be given counts as absent, so the range narrows as the form is filled in.
function showRange(readings, isAnswered) {
  if (readings.some((reading, place) => !model.inputs[place].is_feature && !reading.isGap && reading.x === undefined)) return;
  const known = readings.map((reading) => (reading.x === undefined ? { ...reading, isGap: true } : reading));
  const absent = model.inputs.filter((input, place) => known[place].isGap && !(input.is_box && readings[place].isGap));
  const found = compute(known);
  const values = model.outputs.map((step) => found[step]);
  const top = values.indexOf(Math.max(...values));
  const range = rangeOfScores(model, absent.map((input) => input.name), found, top);
  if (!range) return;
  const outputAt = (scores) => compute(known, new Map(model.scores.map((step, place) => [step, scores[place]])))[model.outputs[top]];
  const ends = [...range.ends.map(outputAt), ...(isAnswered ? [values[top]] : [])];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const subject = values.length > 1 ? `the probability of ${model.classes[top]}` : "the result";
  byId("range").textContent = `With every value known, ${subject} would be ${output(low)} to ${output(high)}, nine times in ten.`;
  byId("range").dataset.values = JSON.stringify([low, high]);
  if (range.needed !== null) byId("needed").textContent = `Most needed: ${model.inputs.find((input) => input.name === range.needed).title}.`;
}

function update() {
  const readings = fields.map((field, place) => {
    const entry = field.querySelector(".value");
    entry.disabled = field.querySelector(".gap input").checked;
    const reading = read(model.inputs[place], entry.value.trim(), entry.disabled);
    entry.setAttribute("aria-invalid", Boolean(reading.isBad));
    field.querySelector(".note").textContent = reading.note ?? "";
    const confirm = field.querySelector(".confirm input");
    if (confirm.dataset.text !== entry.value) confirm.checked = false; // it holds for one value only
    confirm.dataset.text = entry.value;
    confirm.parentElement.hidden = !reading.isFar;
    return { ...reading, isWithheld: reading.isFar && !confirm.checked };
  });
  const named = (key) => model.inputs.filter((_, place) => readings[place][key]).map((input) => input.title).join(", ");
  const withheld = named("isWithheld");
  const doubtful = named("isDoubtful");
  byId("doubts").textContent = withheld
    ? `Far outside the model's data: ${withheld}. Correct or confirm it.`
    : doubtful && `Unlike the model's data: ${doubtful}.`;
  for (const id of ["prediction", "verdict", "margin", "range", "needed", "classes", "sum"]) byId(id).replaceChildren();
  for (const id of ["prediction", "range"]) delete byId(id).dataset.values;
  // An empty field is not taken for a gap, which may itself raise the risk.
  const open = readings.filter((reading) => !reading.isGap && reading.x === undefined).length;
  const found = compute(readings);
  let top = model.outputs.length > 1 ? null : 0;
  const isBlank =
    model.inputs.some((input) => input.is_feature && !input.is_box) && // unticked boxes alone are an answer
    model.inputs.every((input, place) => !input.is_feature || (readings[place].isGap && readings[place].code === undefined));
  if (open) {
    byId("verdict").textContent = readings.some((reading) => reading.isBad)
      ? "Correct the marked value."
      : `${open} ${open > 1 ? "values" : "value"} still to give.`;
  } else if (isBlank) {
    byId("doubts").replaceChildren();
    showBaseRate();
  } else if (withheld) {
    byId("verdict").textContent = "No result yet.";
  } else {
    const [scores, values] = [model.scores, model.outputs].map((steps) => steps.map((step) => found[step]));
    top = values.indexOf(Math.max(...values));
    showAnswer(scores, values, top);
  }
  if (model.stand_ins && !withheld && !readings.some((reading) => reading.isBad)) showRange(readings, !open && !isBlank);
  const competes = model.scores.length > model.outputs.length;
  showTerms(model.terms.map((steps) => found[steps[top]]), competes ? model.terms.map((steps) => found[steps[1]]) : []);
}

form.addEventListener("input", update);
form.addEventListener("change", update);
form.addEventListener("reset", () => setTimeout(update));
form.addEventListener("submit", (event) => event.preventDefault());
update();
