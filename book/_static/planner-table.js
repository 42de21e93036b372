// Reads pasted cells as one learning curve. It repeats lib/curves/spreadsheets.py and tables.py,
// and tests/site/test_planner.py compares the two.
const plannerTable = (() => {
  const { metrics, patterns } = plannerData;
  const SUFFIXES = { "%": 0.01, k: 1e3, K: 1e3, M: 1e6 };
  const TOTALS = /^((grand )?total|sum|average|mean)$/i;
  const numberPattern = (group, mark) =>
    new RegExp(
      `^[+-]?(\\d+|[1-9]\\d{0,2}([${group} '’]\\d{3})+|(?=[${mark}]\\d))` +
        `([${mark}]\\d*)?([eE][+-]?\\d+)?$`,
    );
  const NUMBERS = { ".": numberPattern(",", "."), ",": numberPattern(".", ",") };

  const fits = (pattern, name) => new RegExp(`^(${pattern})$`).test(name);
  const plain = (name) =>
    (name.toLowerCase().replace("²", "2").match(/[\p{L}\p{N}]+/gu) ?? []).join("_");
  const distinct = (values) => [...new Set(values)];
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const ascending = (values) => [...values].sort((a, b) => a - b);

  function median(values) {
    const middle = (values.length - 1) / 2;
    return mean([Math.floor(middle), Math.ceil(middle)].map((place) => ascending(values)[place]));
  }

  // A fault of the reader's input, and the entry of the form that holds it.
  class Problem extends Error {
    constructor(message, entry = "table") {
      super(message);
      this.entry = entry;
    }
  }

  function named(name) {
    const [label, best, worst] = metrics[name];
    const sign = best > worst ? -1 : 1;
    return {
      name,
      label,
      higherIsBetter: best > worst,
      isShare: Math.max(best, worst) === 1,
      largestError: Math.abs(worst - best),
      error: (score) => sign * (score - best),
      score: (error) => best + sign * error,
    };
  }

  // A cell's value under each decimal mark with which it is a number.
  function readings(cell) {
    let text = cell.replaceAll("−", "-").trim().replace(/\s+/g, " ");
    const factor = SUFFIXES[text.at(-1)];
    if (factor) text = text.slice(0, -1).trim();
    const found = {};
    for (const [mark, pattern] of Object.entries(NUMBERS)) {
      const digits = text.replace(new RegExp(`[^-+eE0-9${mark}]`, "g"), "").replace(mark, ".");
      if (pattern.test(text)) found[mark] = Number(((factor ?? 1) * digits).toPrecision(15));
    }
    return found;
  }

  function split(text, separator) {
    const quoted = `"((?:[^"]|"")*)"`;
    const cell = new RegExp(` *(?:${quoted})?([^${separator}\\n]*)([${separator}\\n]|$)`, "g");
    const rows = [[]];
    for (const [, inside = "", rest, end] of text.replace(/\r\n?/g, "\n").matchAll(cell)) {
      rows.at(-1).push((inside.replaceAll('""', '"') + rest).trim());
      if (!end) break;
      if (end === "\n") rows.push([]);
    }
    return rows.map((cells, place) => ({
      line: place + 1,
      cells,
      numbers: cells.filter((one) => Object.keys(readings(one)).length).length,
      words: cells.filter((one) => plain(one)).length,
    }));
  }

  // Refuses to pass over a line that may be a run, or the heading of another curve.
  function checkAside({ line, cells }, amongRuns) {
    const text = cells.join(" ").trim();
    const pieces = text.split(/[\s;|,]+/);
    const numeric = pieces.filter((piece) => Object.keys(readings(piece)).length);
    if (pieces.length > 1 && 2 * numeric.length > pieces.length) {
      throw new Problem(`Row ${line} has another separator than the rows around it: “${text}”.`);
    }
    if (amongRuns && plain(text)) {
      throw new Problem(
        `Row ${line} is a heading inside the table, which may hold several curves: “${text}”. ` +
          "Keep the rows of one, or delete that row.",
      );
    }
  }

  // The columns' names, the rows below them as maps, and the likely decimal mark.
  function readCells(text) {
    const isData = (row) => row.numbers >= 2;
    const separator = [..."\t;|, "].find((one) => split(text, one).filter(isData).length >= 3);
    if (!separator) {
      throw new Problem("Found no table: give at least 3 rows, each with a size and a score.");
    }
    const all = split(text, separator);
    const above = all.slice(0, all.findIndex(isData));
    const top = above.findLast((row) => !row.numbers && row.words > 1);
    const header = top?.cells ?? ["train_size", "value"];
    const below = all.slice(top?.line ?? 0);
    const isAside = (row) => !row.numbers && row.words <= 1;
    for (const row of below.filter(isAside)) {
      checkAside(row, all.find(isData).line < row.line && row.line < all.findLast(isData).line);
    }
    const body = below.filter((row) => !isAside(row) && `${row.cells}` !== `${header}`);
    const total = body.find((row) => row.cells.some((cell) => TOTALS.test(cell)));
    if (total === body.at(-1)) body.pop();
    const long = body.find((row) => row.cells.slice(header.length).some(Boolean));
    if (long) {
      throw new Problem(
        `Row ${long.line} has more cells than the table has named columns. Name each column, ` +
          "and put quotes round any number that holds the separator.",
      );
    }
    const places = [...header.keys()].filter((place) => body.some((row) => row.cells[place]));
    const names = places.map((place) => plain(header[place]));
    const twice = names.find((name, place) => names.indexOf(name) !== place);
    if (twice !== undefined) {
      throw new Problem(`The table has two columns called ${twice}: keep the one that you mean.`);
    }
    const rows = body.map(({ line, cells }) => ({
      line,
      cells: new Map(places.map((place, k) => [names[k], cells[place] ?? ""])),
    }));
    const headed = header.filter((name) => name.includes("%")).map(plain);
    return { names, rows, headed, likely: separator === "," ? "." : "" };
  }

  // Each of these columns as numbers, all with one decimal mark. The first holds the sizes.
  function numbers(rows, names, decimal) {
    const proof = {};
    let doubt = "";
    let commaBacked = decimal === ",";
    const columns = names.map((name, place) => {
      if (distinct(rows.map((row) => row.cells.get(name).includes("%"))).length > 1) {
        throw new Problem(`Only some cells of ${name} have a per cent sign: give all one or none.`);
      }
      return rows.map(({ line, cells }) => {
        const written = cells.get(name) ? `“${cells.get(name)}”` : "missing";
        const where = `${name} is ${written} in row ${line}`;
        const found = readings(cells.get(name));
        const values = distinct(Object.values(found));
        if (!values.length || !values.every(Number.isFinite)) {
          throw new Problem(`The ${where}, not a number. If the run failed, drop the row.`);
        }
        const [small, large] = Object.keys(found).sort((a, b) => found[a] - found[b]);
        if (!large) {
          proof[small] ??= where;
          commaBacked ||= small === ",";
        } else if (values.length > 1 && place === 0 && !/[eEkKM]/.test(cells.get(name))) {
          proof[large] ??= where;
        } else if (values.length > 1) {
          commaBacked ||= small === ",";
          doubt = `${where}, which can be read two ways`;
        }
        return found;
      });
    });
    const [mark = decimal, other] = Object.keys(proof);
    if (other) {
      throw new Problem(
        `The table can be read two ways: ${proof["."]}, but ${proof[","]}. ` +
          "Use one decimal mark, and write sizes without separators.",
      );
    }
    if (doubt && (!mark || (mark === "," && !commaBacked))) {
      throw new Problem(`The ${doubt}. Choose the decimal mark, or write plain numbers.`, "decimal");
    }
    return columns.map((column) => column.map((found) => found[mark || "."]));
  }

  const bare = (name) => name.replace(new RegExp(`^${patterns.TEST}`), "");

  function findColumns(names, metric) {
    const first = (...wanted) =>
      wanted
        .map((pattern) => names.filter((name) => fits(pattern, name)))
        .find((found) => found.length === 1)?.[0];
    const short = metric.name === "accuracy" ? "|acc" : "";
    const spellings = `(${metric.name}|${plain(metric.label)}${short})(_score|_test|_val)?`;
    const isScore = metric.name !== "error";
    const own = isScore && !names.includes("metric") ? [spellings, "scores?"] : [];
    const wanted = own.flatMap((name) => [`test_${name}`, patterns.TEST + name]);
    if (!(own.length && metric.higherIsBetter && names.some((x) => fits(patterns.RESULT, x)))) {
      wanted.push("error", "test_errors?", `${patterns.TEST}errors?`);
    }
    let size = first("train_size", patterns.SIZE);
    let value = first(...wanted, ...(isScore ? ["score"] : []));
    const isPair = names.length === 2 && !names.some((name) => fits(patterns.REPEAT, name));
    if (isPair && (value || !Object.hasOwn(metrics, bare(names[1])))) {
      size ??= names[0];
      value ??= names[1];
    }
    if (size === undefined || value === undefined || size === value) {
      throw new Problem(
        `The table needs one column called size and one called ${metric.name}, ` +
          `but has ${names.join(", ")}. Rename a column, or choose another metric.`,
      );
    }
    return [size, value];
  }

  function checkSizes(sizes) {
    const broken = sizes.find((size) => size < 1 || size % 1 > 1e-6);
    if (broken !== undefined) {
      throw new Problem(`A size must be a whole number of examples, not ${broken}.`);
    }
    if (distinct(sizes).length < 3 || Math.max(...sizes) < 2 * Math.min(...sizes)) {
      throw new Problem(
        "A forecast takes at least 3 training sizes, the largest at least twice the smallest.",
      );
    }
  }

  // Refuses runs that differ in more than their size and seed, and returns each run once.
  function oneModel(runs, others) {
    const countSizes = (some) => distinct(some.map((run) => run.size)).length;
    const repeats = [];
    const seeded = others.some((name) => fits(patterns.REPEAT, name));
    for (const name of others) {
      const labels = distinct(runs.map((run) => run.cells.get(name)));
      const hasFailed = (run) => fits(patterns.FAILED, plain(run.cells.get(name)));
      const failed = runs.find(hasFailed);
      if (failed && !runs.every(hasFailed)) {
        throw new Problem(
          `The column ${name} says “${failed.cells.get(name)}” in row ${failed.line}: if that run ` +
            "did not finish, drop the row, and if it did, drop the word.",
        );
      }
      const isRepeat = fits(patterns.REPEAT, name);
      if (isRepeat && labels.every((label) => fits(`(${patterns.REPEAT})?[\\d_]*`, plain(label)))) {
        repeats.push(name);
      } else if (!fits(patterns.NOT_SETTING, name)) {
        const spansBy = (key) =>
          distinct(labels.map(key)).map((label) =>
            countSizes(runs.filter((run) => key(run.cells.get(name)) === label)),
          );
        const spans = spansBy((label) => label);
        const stems = spansBy((label) => label.replace(/[^a-df-z]/gi, ""));
        const isText = labels.length > 1 && labels.some((label) => /[a-df-z]/i.test(label));
        const namedAlike = !seeded && stems.length > 1 && Math.min(...stems) === countSizes(runs);
        const sideBySide = spans.reduce((sum, span) => sum + span) > countSizes(runs);
        const parallel = sideBySide && (isRepeat || Math.min(...spans) > 1);
        if (parallel || namedAlike || (isText && Math.max(...spans) > 1)) {
          throw new Problem(
            `The table mixes several curves: ${name} takes the values ` +
              `${labels.slice(0, 4).join(", ")}. Keep the rows of one, or drop that column.`,
          );
        }
      }
    }
    if (!repeats.length) return runs;
    const kept = new Map();
    for (const run of runs) {
      const key = JSON.stringify([run.size, ...repeats.map((name) => run.cells.get(name))]);
      if (!kept.has(key)) kept.set(key, run);
      if (kept.get(key).error !== run.error) {
        throw new Problem(
          `The table mixes several curves: at size ${run.size}, one ${repeats[0]} has ` +
            "different errors. Keep the rows of one model on one data set.",
        );
      }
    }
    return [...kept.values()];
  }

  function standardError(values) {
    const centre = mean(values);
    return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
  }

  function averaged(runs, isShare) {
    const sizes = ascending(distinct(runs.map((run) => run.size)));
    const bySize = (key) =>
      sizes.map((size) => runs.filter((run) => run.size === size).map((run) => run[key]));
    const groups = bySize("error");
    const typical = Math.max(median(groups[0]), median(groups.map(median)));
    const wild = runs.find((run) => typical > 0 && run.error > 10 * typical);
    if (wild) {
      throw new Problem(
        `The error in row ${wild.line} is over ten times that of the smallest size. ` +
          "If it diverged, repeat the run or drop the row.",
      );
    }
    const positive = groups.map(mean).filter((error) => error > 1e-12);
    if (!positive.length) {
      throw new Problem("The model is perfect at every size, so there is nothing to forecast.");
    }
    const errors = groups.map(mean).map((e) => (e > 1e-12 ? e : Math.min(...positive) / 2));
    let testNoise = 0;
    if (runs.every((run) => run.testSize >= 1)) {
      const mistakes = runs.map((run) => run.error * run.testSize);
      const whole = mistakes.every((count) => Math.abs(count - Math.round(count)) < 1e-4);
      const variance = errors.at(-1) < 1 && (isShare || whole) ? 1 / errors.at(-1) - 1 : 2;
      testNoise = Math.min(Math.sqrt(variance / mean(bySize("testSize").at(-1))), 1);
    }
    return {
      sizes,
      errors,
      standardErrors: groups.every((group) => group.length > 1) ? groups.map(standardError) : null,
      trainErrors: "trainError" in runs[0] ? bySize("trainError").map(mean) : null,
      constantError: "constantError" in runs[0] ? mean(runs.map((r) => r.constantError)) : null,
      testNoise,
      endsPerfect: mean(groups.at(-1)) <= 1e-12,
    };
  }

  function worsens({ errors, trainErrors }) {
    const [first, last, count] = [errors[0], errors.at(-1), errors.length];
    if (last <= first || trainErrors) return false;
    const full = [1, 100].find((limit) => last < limit) ?? Infinity;
    const climb = Math.max(last / first, (1 - first / full) / (1 - last / full));
    const order = [...errors.keys()].sort((a, b) => errors[a] - errors[b]);
    const correlation = 1 - (6 * mean(order.map((k, rank) => (k - rank) ** 2))) / (count ** 2 - 1);
    return correlation > 0.91 && climb > 1 + Math.max(1.2 / (count - 1) ** 2, 0.04);
  }

  function readCurve(text, metricName, decimal) {
    const metric = named(metricName);
    const { names, rows: all, headed, likely } = readCells(text);
    const status = (row) => (row.cells.get("status") ?? "").toLowerCase();
    const rows = all.filter((row) => fits(patterns.FINISHED, status(row)));
    const own = plain(rows[0]?.cells.get("metric") ?? metric.name);
    if (metric.name !== "error" && `${metrics[own]}` !== `${metrics[metric.name]}`) {
      throw new Problem(`The table's metric is ${own}, not ${metric.name}.`, "metric");
    }
    const [size, value] = findColumns(names, metric);
    const isError = fits("errors?", bare(value));
    const extras = [
      [`train_${bare(value)}`, "trainError"],
      [`training_${bare(value)}`, "trainError"],
      ["test_size", "testSize"],
      ...(isError ? [["constant_error", "constantError"]] : []),
    ].filter(([name]) => rows.every((row) => row.cells.get(name)));
    const keys = new Map([[size, "size"], [value, "error"], ...extras]);
    const columns = numbers(rows, [...keys.keys()], decimal || likely);
    if ((headed.includes(size) && Math.max(...columns[0]) <= 100) || fits(patterns.SCALED, size)) {
      throw new Problem(`The heading of ${size} names a unit: write each size out in examples.`);
    }
    checkSizes(columns[0]);

    const signed = rows[0].cells.get(value).includes("%");
    const isHeaded = headed.includes(value) && !signed;
    if (isHeaded && Math.max(...columns[1].map(Math.abs)) <= 1) {
      throw new Problem(
        `The ${value} is headed per cent but has no value above 1, so it can be read two ways. ` +
          "Put the per cent sign in each cell, or take it out of the heading.",
      );
    }
    const unit = isHeaded || (metric.isShare && Math.max(...columns[1]) > 1 + 1e-9) ? 100 : 1;
    if (unit === 100 && metric.higherIsBetter && !isError && median(columns[1]) < 1) {
      throw new Problem(`In ${value}, only some values are above 1: write all in per cent or none.`);
    }
    const asError = (number) => (isError ? number / unit : metric.error(number / unit));
    const runs = rows.map((row, place) => {
      const run = { ...row };
      [...keys.values()].forEach((key, k) => {
        run[key] = /error/i.test(key) ? asError(columns[k][place]) : columns[k][place];
      });
      if (run.error < -1e-9 || run.error > metric.largestError + 1e-9) {
        throw new Problem(
          `The ${value} is ${row.cells.get(value)} in row ${row.line}, which no ${metric.label} ` +
            "can be. Check the metric.",
        );
      }
      return run;
    });
    const curve = averaged(oneModel(runs, names.filter((name) => !keys.has(name))), metric.isShare);
    const isNamed = bare(value) === "score" || Object.hasOwn(metrics, bare(value));
    if (!(isError ? !metric.higherIsBetter : isNamed) && worsens(curve)) {
      throw new Problem(
        "The model gets steadily worse with more data, as it would if a score and an error were " +
          `confused. Check the metric. If it is right, call the column ${metric.name}.`,
        "metric",
      );
    }
    const cells = all.flatMap((row) => [...row.cells.values()]);
    const commas = cells.some((cell) => `${Object.keys(readings(cell))}` === ",");
    return { curve, metric, unit, signed, commas, leftOut: all.length - rows.length };
  }

  // The target as an error. It repeats `_target` in lib/curves/forecasts.py.
  function readTarget(text, { curve, metric, unit, signed, commas }, decimal) {
    const found = readings(text);
    if ((commas || text.includes(",")) && distinct(Object.values(found)).length > 1 && !decimal) {
      throw new Problem(`The target can be read two ways. Choose the decimal mark.`, "decimal");
    }
    const given = found[decimal || (text.includes(",") ? "," : ".")];
    if (!Number.isFinite(given)) {
      throw new Problem("The target must be a number, such as 0.95 or 95%.", "target");
    }
    const isBare = !text.includes("%");
    let value = isBare ? given / unit : given;
    if (isBare && metric.isShare && value > 1) value /= 100;
    const target = metric.error(value);
    if (target <= 0 || (metric.isShare && target > metric.largestError)) {
      throw new Problem(`The target must be a possible ${metric.label}, and not perfect.`, "target");
    }
    if (!(isBare || metric.isShare || signed || unit === 100) && Math.min(...curve.errors) > 1) {
      throw new Problem(
        "The table has no per cent signs, so the target can be read two ways. " +
          "Write it as the table would.",
        "target",
      );
    }
    const isTiny = unit === 100 && value > 0 && value <= 0.01;
    if (isBare && (isTiny || (signed && target > curve.errors[0]))) {
      throw new Problem(
        "The table is in per cent, so the target can be read two ways. " +
          "Write it with a per cent sign.",
        "target",
      );
    }
    return curve.endsPerfect ? Math.max(target, curve.errors.at(-1)) : target;
  }

  return { Problem, readCurve, readTarget };
})();
