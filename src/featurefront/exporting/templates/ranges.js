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
  const lacks = standIns.features.map((name, place) => !model.stood_in[place] || absentNames.includes(name));
  const features = [...lacks.keys()].filter((place) => lacks[place]);
  if (!features.length) return null;
  const reads = [...standIns.features.map((_, place) => [place]), ...standIns.pairs];
  const termsOf = (some) => [...reads.keys()].filter((term) => reads[term].some((place) => some.includes(place)));
  const absent = termsOf(features);
  const { shifts, variances } = conditioned(standIns, lacks, model.witnesses.map((step) => found[step]));
  const between = (ones, others) => sumOf(ones.flatMap((one) => others.map((other) => variances[one][other])));
  const gains = features.map((place) => termsOf([place])).map((own) => between(own, absent) ** 2 / Math.max(between(own, own), 1e-300));
  const isSingle = model.intercept.length === 1;
  const parts = gains.map((gain) => (gain / Math.max(sumOf(gains), 1e-300)) ** (isSingle ? 2 : 1));
  const total = (score, ofAbsent) =>
    model.intercept[score] -
    sumOf(standIns.uncollected.map((adds, place) => (model.stood_in[place] ? 0 : adds[score]))) +
    sumOf(model.stood_in.map((own, term) => (!own ? 0 : absent.includes(term) ? ofAbsent(term) : found[model.terms[own.place][score]])));
  const ends = [-1, 1].map((sign, end) => {
    const tail = sumOf(features.map((one, place) => parts[place] * standIns.tails[one][end])) + (1 - sumOf(parts)) * sign * NORMAL_TAIL;
    return model.intercept.map((_, score) => {
      const move = sumOf(absent.map((term) => shifts[term][score])) + (score === top ? tail * Math.sqrt(Math.max(between(absent, absent), 0)) : 0);
      const value = total(score, (term) => standIns.means[term][score]) + move * standIns.unit;
      if (!isSingle || model.stood_in.includes(null)) return value;
      const [least, most] = [0, 1].map((side) => total(0, (term) => model.stood_in[term].reach[side]));
      return Math.min(Math.max(value, least - SLACK * standIns.unit), most + SLACK * standIns.unit);
    });
  });
  const needs = gains.map((gain, place) => (model.stood_in[features[place]] ? gain : -1));
  return { ends, needed: Math.max(...needs) < 0 ? null : standIns.features[features[needs.indexOf(Math.max(...needs))]] };
}
