import type { Kind } from "../../../src/model/kind.ts";
import type { ScannedObject } from "../../../src/model/scanned.ts";
import { exactly, fillsLabel, type Name } from "../../../src/proof/names.ts";
import type { Observation, Read } from "../../../src/proof/observation.ts";
import { prove, readsToProve } from "../../../src/proof/prove.ts";
import type { Candidate, OwnerQuery } from "../../../src/proof/query.ts";
import { BUNDLE, FORMER_BUNDLE, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import { observed } from "../../support/permits.ts";

/** 70 characters, and a label holds 63. */
export const LONG = "checkout-service-preview-of-this-feature-branch-with-new-payment-flows";

export const DEPENDENT = {
  kind: SECRET,
  namespace: "default",
  name: "db",
  uid: "uid-of-db",
  resourceVersion: "7",
} as ScannedObject;

/** A label's value, or a name that was computed from these labels. */
export const mangled = (text: string, labels = [text]): Name => ({
  is: "mangled",
  text,
  labels,
  isFull: labels.some(fillsLabel),
});

export const served = (kind: Kind) => ({ kind: { is: "served", kind } }) as const;
export const MOVED = { kind: { is: "removed", kind: FORMER_BUNDLE, namesakes: [BUNDLE] } } as const;
export const NO_KIND = { kind: { is: "unknown" } } as const;

/** For the Widget default/web. */
export const queryOf = (more: Partial<OwnerQuery> = {}): OwnerQuery => ({
  dependent: DEPENDENT,
  ...served(WIDGET),
  namespace: exactly("default"),
  name: exactly("web"),
  bases: {},
  ...more,
});

/** The Widget default/web. */
export const candidate = (more: Partial<Candidate> = {}): Candidate => ({
  kind: WIDGET,
  namespace: "default",
  name: "web",
  uid: "uid-of-web",
  createdAt: 0,
  terminating: false,
  finalizers: [],
  kept: false,
  ...more,
});

export const finding = (...found: Candidate[]) => ({ candidatesFor: () => found });

/** By each read's freshness. A read that is left out is complete and empty, and a null one is never made. */
export type Answers = Partial<Record<Read["freshness"], Partial<Observation> | null>>;

export function proveOn(query: OwnerQuery, answers: Answers = {}) {
  const reads = readsToProve(query).filter(({ freshness }) => answers[freshness] !== null);
  return prove(
    query,
    reads.map((read) => observed(read, answers[read.freshness] ?? {})),
  );
}
