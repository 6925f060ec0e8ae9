import { expect, test } from "vitest";
import { compileExpression } from "../../../src/rules/cel/expression.ts";

const wordsOf = (cel: string) => compileExpression(cel, "value").words;

test.each([
  ["object.a.?b", ["a", "b"]],
  ["object['a'][?'b']", ["a", "b"]],
  ["object[item ? 'a' : 'b']", ["a", "b"]],
  ["object[0]", []],
  ["'a' in object", ["a"]],
  ["item in ['a', 'b']", ["a", "b"]],
  ["object.a in ['value']", ["a"]],
  ["item == 'a' || item != 'b'", ["a", "b"]],
  ["object.a == 'value'", ["a"]],
  ["['a'].map(k, 'value')", ["a"]],
  ["cel.bind(k, 'a', 'value')", ["a"]],
  ["'text'.startsWith('te')", []],
])("the keys that %s spells are %j", (cel, keys) => {
  expect(wordsOf(cel).keys).toEqual(keys);
});

test.each([
  ["'a'", ["a"]],
  ["''", []],
  ["1", []],
  ["object.name", []],
  ["dyn('condition') ? 'a' : 'b'", ["a", "b"]],
  ["{'key': 'a'}[item]", ["a"]],
  ["{'key': 'a'}[?'key']", ["a"]],
  ["{'key': 'a'}.key", ["a"]],
  ["{'key': 'a'}.?key", ["a"]],
  ["['a'] + ['b']", ["a", "b"]],
  ["'prefix-' + item", []],
  ["string('a')", ["a"]],
  ["item.?x.or(optional.of('a')).orValue('b')", ["a", "b"]],
  ["['a'].map(x, 'b')", ["a", "b"]],
  ["cel.bind(x, 'a', 'b')", ["a", "b"]],
  ["'a'.split('separator')", ["a"]],
  ["item == 'compared'", []],
])("the texts that %s may give whole are %j", (cel, results) => {
  expect(wordsOf(cel).results).toEqual(results);
});
