// The distribution of a curve's error at each size. It repeats lib/curves/extrapolation.py, which
// explains each step, and tests/site/test_planner.py compares the two.
const plannerForecast = (() => {
  const { asinh, abs, exp, log, log2, max, min } = Math;
  const logit = (probability) => log(probability / (1 - probability));
  const expit = (odds) => 1 / (1 + exp(-odds));
  const clip = (value, low, high) => min(max(value, low), high);
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const diff = (values) => values.slice(1).map((value, k) => value - values[k]);
  const ascending = (values) => [...values].sort((a, b) => a - b);
  const ODDS = plannerData.probabilities.map(logit);
  const MEDIAN = plannerData.probabilities.indexOf(0.5);

  function interpolate(x, xs, ys) {
    const next = xs.findIndex((knot) => knot > x);
    if (next <= 0) return ys.at(next);
    const share = (x - xs[next - 1]) / (xs[next] - xs[next - 1]);
    return ys[next - 1] + share * (ys[next] - ys[next - 1]);
  }

  function roughness(steps, logs) {
    const emphasis = steps.slice(1, -1).map((step) => 2 ** (step / 2));
    const gaps = emphasis.map((weight, k) => {
      const line = interpolate(steps[k + 1], [steps[k], steps[k + 2]], [logs[k], logs[k + 2]]);
      return weight * abs(logs[k + 1] - line);
    });
    return sum(gaps) / sum(emphasis);
  }

  function proportions(steps, logs) {
    const back = [0.25, 0.5, 1, 1.5, 2, 3, 4, 5];
    const heights = back.map((step) => interpolate(-step, steps, logs));
    return [1, 2, 5].flatMap((doublings) => {
      const unit = max(...heights.filter((_, k) => back[k] <= doublings).map(abs)) + 0.02;
      return [...heights.map((height) => 3 * asinh(height / unit)), log(unit) + 2];
    });
  }

  function describe({ sizes, errors, standardErrors, trainErrors, constantError }) {
    const steps = sizes.map((size) => log2(size / sizes.at(-1)));
    const logs = errors.map((error) => log(error / errors.at(-1)));
    const back = [0, -1, -2, -3, -4, -5];
    const onGrid = (values) => back.map((step) => interpolate(step, steps, values));
    const relative = (values) => onGrid(values.map((value, k) => value / errors[k]));
    const heights = onGrid(logs);
    const seen = back.slice(0, -1).map((step) => clip(step - steps[0], 0, 1));
    const slopes = diff(heights).map((fall, k) => fall / max(seen[k], 0.25));
    const bends = diff(slopes).map(
      (change, k) => (change / (abs(slopes[k + 1]) + abs(slopes[k]) + 0.01)) * seen[k + 1],
    );
    const shape = [
      ...heights.slice(1).map((height) => asinh(height / 0.2)),
      ...slopes.map((slope) => asinh(slope / 0.03) / 2),
      ...slopes.map((slope) => clip(slope, -1, 1) * 3),
      ...bends,
      ...seen.slice(1),
      asinh(interpolate(-0.5, steps, logs) / 0.03) / 2,
      asinh(logs[0] / 0.2),
      log(roughness(steps, logs) + 0.001) / 2 + 2,
      clip(-steps.at(-2), 0.25, 3) - 1,
      clip(log2(sizes.at(-1)), 5, 22) / 3 - 3,
    ];
    let [training, seeds, constant] = [19, 3, 2].map((length) => Array(length).fill(0));
    if (trainErrors && trainErrors.at(-1) < 1.1 * errors.at(-1)) {
      const shares = relative(trainErrors).map((share) => clip(share, 0, 1.5));
      training = [
        1,
        ...shares.map((share) => share * 2),
        ...shares.map((share) => asinh((1 - share) / 0.05) / 2),
        ...shares.map((share) => asinh(share / 0.02) / 2),
      ];
    }
    if (standardErrors) {
      const noise = relative(standardErrors).slice(0, 3).map((one) => clip(one, 0.002, 1));
      seeds = [1, log(noise[0]) / 2 + 2, log(sum(noise) / 3) / 2 + 2];
    }
    if (constantError !== null) {
      constant = [1, asinh(log(clip(constantError / errors.at(-1), 0.2, 200)) / 0.05) / 2];
    }
    return [...shape, ...training, ...seeds, ...constant, ...proportions(steps, logs)];
  }

  function quantiles(features) {
    let outputs = features;
    for (const [place, [weights, biases]] of plannerData.layers.entries()) {
      const inputs = place ? outputs.map((value) => value * expit(value)) : outputs;
      outputs = biases.map((bias, j) => bias + sum(inputs.map((value, i) => value * weights[i][j])));
    }
    const scale = 0.1 * exp(clip(outputs.at(-1), -6, 3));
    const softplus = (value) => max(value, 0) + Math.log1p(exp(-abs(value)));
    const rows = [ODDS.map((odds, k) => outputs[k] + 0.3 * odds)];
    while (rows.length < plannerData.doublings.length) {
      const raw = outputs.slice(rows.length * ODDS.length);
      rows.push(rows.at(-1).map((above, k) => above - softplus(raw[k] - 0.5 * ODDS[k])));
    }
    const middle = ascending(rows[0])[MEDIAN];
    return rows.map((row) => ascending(row.map((value) => scale * (value - middle))));
  }

  // ln(error / last error), as (sizes, odds).
  function tabulate(curve) {
    const ahead = quantiles(describe(curve));
    const beyond = ascending(ahead.at(-1).map((value, k) => 2 * value - ahead.at(-3)[k]));
    const logs = curve.errors.map((error) => log(error / curve.errors.at(-1)));
    const before = logs.slice(0, -1).map((_, k) => ahead[0].map((v) => v + max(...logs.slice(k))));
    const rows = [...before, ...ahead, beyond.map((value, k) => min(value, ahead.at(-1)[k]))];
    const widened = rows.map((row) =>
      row.map((value, k) => {
        const luck = (curve.testNoise * ODDS[k]) / 1.7;
        return row[MEDIAN] + Math.sign(ODDS[k]) * Math.hypot(value - row[MEDIAN], luck);
      }),
    );
    const [low, high] = [0, -1].map((k) => 30 * max(...widened.map((row) => diff(row).at(k))));
    return widened.map((row) => [row[0] - low, ...row, row.at(-1) + high]);
  }

  return (curve) => {
    const table = tabulate(curve).map((row) => row.map((v) => v + log(curve.errors.at(-1))));
    const odds = [-40, ...ODDS, 40];
    const factors = [...plannerData.doublings.map((k) => 2 ** k), plannerData.reach];
    const sizes = [...curve.sizes.slice(0, -1), ...factors.map((k) => k * curve.sizes.at(-1))];
    const knots = sizes.map((size) => log(size));
    const rowAt = (size) =>
      odds.map((_, k) => interpolate(log(size), knots, table.map((row) => row[k])));
    const error = (size, probability) => exp(interpolate(logit(probability), odds, rowAt(size)));
    const chance = (size, target) => expit(interpolate(log(target), rowAt(size), odds));

    function size(target, probability) {
      const meets = (count) => log(error(count, probability)) <= log(target) + 1e-12;
      let [tooFew, enough] = [sizes[0] - 1, min(sizes.at(-1), Number.MAX_SAFE_INTEGER)];
      if (!meets(enough)) return Infinity;
      while (enough - tooFew > 1) {
        const middle = tooFew + Math.floor((enough - tooFew) / 2);
        if (meets(middle)) enough = middle;
        else tooFew = middle;
      }
      return enough;
    }

    return { curve, error, chance, size };
  };
})();
