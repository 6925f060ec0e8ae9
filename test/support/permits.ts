import type { AdapterCommand } from "../../src/model/external.ts";
import type { Address } from "../../src/model/object.ts";
import { EXTERNAL_KIND, type ScannedObject } from "../../src/model/scanned.ts";
import { exactly } from "../../src/proof/names.ts";
import { keyOf, type Observation, type Read } from "../../src/proof/observation.ts";
import { Permit } from "../../src/proof/permit.ts";
import { prove, readsToProve } from "../../src/proof/prove.ts";
import type { OwnerQuery } from "../../src/proof/query.ts";

/** A complete, live read that found nothing. */
export const observed = (read: Read, more: Partial<Observation> = {}): Observation => ({
  key: keyOf(read),
  status: "complete",
  evidence: "404",
  isLive: true,
  startedAt: 0,
  endedAt: 0,
  candidatesFor: () => [],
  ...more,
});

/** For the tests of a writer: a real permit, on the proof that a made-up owner is absent. */
export function permitFor(target: (Address & object) | { adapter: AdapterCommand; id: string }): Permit {
  const item = "id" in target && { kind: EXTERNAL_KIND, name: target.id, external: target };
  const object = (item || target) as unknown as ScannedObject;
  const query: OwnerQuery = {
    dependent: object,
    kind: { is: "served", kind: { ...EXTERNAL_KIND, group: "", kind: "Node" } },
    namespace: exactly(undefined),
    name: exactly("gone"),
    bases: {},
  };
  const { verdict } = prove(
    query,
    readsToProve(query).map((read) => observed(read)),
  );
  const now = () => performance.now();
  return Permit.grant({ object, verdicts: [verdict], guardsReadAt: now(), readyAt: 0, now })!;
}
