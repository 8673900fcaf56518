"use strict";
const NORMAL_TAIL = 1.645;
const SLACK = 1e-9;
const sumOf = (parts) => parts.reduce((sum, part) => sum + part, 0);

// Each term's shift for each score, and the covariance of the terms that is left, given the recorded witnesses.
function conditioned(standIns, isAbsent, seen) {
  let { covariance, cross, variances } = standIns;
  let shifts = standIns.means.map((scores) => scores.map(() => 0));
  standIns.witnesses.forEach((witness, own) => {
    if (isAbsent[standIns.features.indexOf(witness.feature)]) return;
    const gains = covariance[own].map((entry) => entry / covariance[own][own]);
    const links = cross.map((scores) => scores.map((row) => row[own]));
    const [news, pivot] = [seen[own], covariance[own][own]];
    const less = (row) => row.map((entry, place) => entry - row[own] * gains[place]);
    shifts = shifts.map((scores, term) => scores.map((shift, score) => shift + (links[term][score] * news) / pivot));
    variances = variances.map((row, one) =>
      row.map((entry, other) => entry - sumOf(links[one].map((link, score) => link * links[other][score])) / pivot),
    );
    seen = seen.map((value, place) => value - gains[place] * news);
    cross = cross.map((scores) => scores.map(less));
    covariance = covariance.map(less);
  });
  return { shifts, variances };
}

// The scores between which the row would lie nine times in ten, as predict_range finds them.
// `found` has the steps' values with each absent field as a gap, and `top` is the output that is shown.
function rangeOfScores(model, absentNames, found, top) {
  const standIns = model.stand_ins;
  const terms = standIns.features.map((name) => model.term_names.indexOf(name));
  const isAbsent = standIns.features.map((name, place) => terms[place] < 0 || absentNames.includes(name));
  const absent = [...isAbsent.keys()].filter((place) => isAbsent[place]);
  if (!absent.length) return null;
  const { shifts, variances } = conditioned(standIns, isAbsent, model.witnesses.map((step) => found[step]));
  const withAll = absent.map((one) => sumOf(absent.map((other) => variances[one][other])));
  const gains = absent.map((one, place) => withAll[place] ** 2 / Math.max(variances[one][one], 1e-300));
  const isSingle = model.intercept.length === 1;
  const parts = gains.map((gain) => (gain / Math.max(sumOf(gains), 1e-300)) ** (isSingle ? 2 : 1));
  const total = (score, ofAbsent) =>
    model.intercept[score] +
    sumOf(terms.map((term, place) => (term < 0 ? 0 : isAbsent[place] ? ofAbsent(place) : found[model.terms[term][score]])));
  const ends = [-1, 1].map((sign, end) => {
    const tail = sumOf(absent.map((one, place) => parts[place] * standIns.tails[one][end])) + (1 - sumOf(parts)) * sign * NORMAL_TAIL;
    return model.intercept.map((_, score) => {
      const move = sumOf(absent.map((one) => shifts[one][score])) + (score === top ? tail * Math.sqrt(Math.max(sumOf(withAll), 0)) : 0);
      const value = total(score, (place) => standIns.means[place][score]) + move * standIns.unit;
      if (!isSingle || terms.includes(-1)) return value;
      const [least, most] = [0, 1].map((side) => total(0, (place) => model.reaches[terms[place]][side]));
      return Math.min(Math.max(value, least - SLACK * standIns.unit), most + SLACK * standIns.unit);
    });
  });
  return { ends, needed: standIns.features[absent[gains.indexOf(Math.max(...gains))]] };
}
