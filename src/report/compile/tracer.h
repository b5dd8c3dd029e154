#pragma once

#include <string_view>

namespace offramp {

// Runs a typed packet through pipeline.json in the reader's browser, as pipeline/interpret.h would.
// Fields may also be given in the page's address: report.html#frame.len=60&ip.proto=6.
inline constexpr std::string_view kTracerScript = R"js(
const pipeline = JSON.parse(document.getElementById("pipeline").textContent);
const form = document.getElementById("packet");
const width = (id) => pipeline.variables[id].bits;

function keyOf(id, text) {
  if (pipeline.source === "packet") {
    const value = BigInt(text);
    if (value !== BigInt.asUintN(width(id), value)) throw new RangeError();
    return value;
  }
  if (text.trim() === "") return 0n;
  if (Number.isNaN(Number(text))) throw new RangeError();
  const view = new DataView(new ArrayBuffer(8));
  view[width(id) === 32 ? "setFloat32" : "setFloat64"](0, Number(text));
  const bits = view.getBigUint64(0) >> BigInt(64 - width(id));
  const sign = 1n << BigInt(width(id) - 1);
  return bits & sign ? BigInt.asUintN(width(id), ~bits) : bits | sign;
}

function matches(key, pattern, x) {
  const [first, second] = pattern.split(/&&&|->|\//).map(BigInt);
  if (key.match === "range") return first <= x && x <= second;
  if (key.match === "ternary") return (x & second) === first;
  const free = key.match === "lpm" ? BigInt(key.slice.bits) - second : 0n;
  return x >> free === first >> free;
}

function run(keys) {
  const values = pipeline.variables.map((_, id) => keys[id] ?? 0n);
  const read = (slice) => BigInt.asUintN(slice.bits, values[slice.variable] >> BigInt(slice.low));
  const number = (id) => BigInt.asIntN(width(id), values[id]);
  const add = (id, amount) => (values[id] = BigInt.asUintN(width(id), values[id] + amount));
  const hits = [];
  for (const { table, entries, gather, sum, vote, highest, lead } of pipeline.steps) {
    if (table) {
      const key = table.keys.map((part) => read(part.slice));
      const index = entries.findIndex((entry) =>
        entry.split(" ", key.length).every((pattern, i) => matches(table.keys[i], pattern, key[i])));
      if (index < 0) continue;
      hits.push([table.name, index + 1, entries[index]]);
      const data = entries[index].split(" ").slice(key.length + 1).map(BigInt);
      table.effects.forEach(({ variable, op }, i) => {
        if (op === "add") add(variable, data[i]);
        else values[variable] = op === "or" ? values[variable] | data[i] : data[i];
      });
    } else if (gather) {
      values[gather.target] = gather.parts.reduce((key, part) => (key << BigInt(part.bits)) | read(part), 0n);
    } else if (sum) {
      sum.targets.forEach((id, i) => add(id, values[sum.sources[i]]));
    } else if (vote) {
      const margins = vote.margins.map(number);
      vote.tallies.forEach((first, i) =>
        vote.tallies.slice(i + 1).forEach((second) => add(margins.shift() > 0n ? first : second, 1n)));
    } else {
      const scores = highest.scores.map(number);
      const best = scores.reduce((a, b) => (b > a ? b : a));
      const unsure = lead !== null && scores.filter((score) => best - score < number(lead)).length > 1;
      values[pipeline.result] = unsure ? scores.length : scores.indexOf(best);
    }
  }
  return { label: pipeline.labels[values[pipeline.result]], hits };
}

function show() {
  const keys = [...form.elements].map((input, id) => {
    try {
      input.ariaInvalid = false;
      return keyOf(id, input.value);
    } catch {
      input.ariaInvalid = true;
      return null;
    }
  });
  const wrong = keys.indexOf(null);
  const { label, hits } = wrong < 0 ? run(keys) : { hits: [] };
  document.getElementById("answer").textContent =
    wrong < 0 ? `Class: ${label}` : `${pipeline.inputs[wrong]} takes a number of ${width(wrong)} bits.`;
  const list = document.getElementById("hits");
  list.innerHTML = "<tr><th>Table<th>Entry<th>Match and data";
  for (const hit of hits) {
    const row = list.insertRow();
    for (const text of hit) row.insertCell().textContent = text;
  }
  for (const chip of document.querySelectorAll("[data-table]")) {
    chip.classList.toggle("hit", hits.some(([name]) => name === chip.dataset.table));
  }
}

const given = new URLSearchParams(location.hash.slice(1));
for (const name of pipeline.inputs) {
  const label = form.appendChild(document.createElement("label"));
  label.append(name, Object.assign(document.createElement("input"), { value: given.get(name) ?? "0" }));
}
form.addEventListener("input", show);
form.addEventListener("submit", (event) => event.preventDefault());
show();
)js";

}  // namespace offramp
