import type { ExternalReader, ExternalWriter, ItemDeleteResult } from "../../../src/ports/external.ts";
import { Permit } from "../../../src/proof/permit.ts";
import { ITEM } from "./kinds.ts";
import { toItem } from "./thing.ts";
import type { Wire } from "./wire.ts";

export function adapterOn(wire: Wire): ExternalReader & ExternalWriter {
  const { cluster } = wire;
  return {
    list: () =>
      wire.send({ verb: "list", kind: ITEM }, ({ fault, world }) => {
        if (fault !== undefined) return { status: "failed", message: fault } as const;
        return { status: "complete", items: world.filter(({ kind }) => kind === ITEM).map(toItem) } as const;
      }),

    get: ({ id }) =>
      wire.send({ verb: "get", kind: ITEM, name: id }, ({ fault }) => {
        if (fault !== undefined) return { status: "failed", message: fault } as const;
        const thing = cluster.find(ITEM, undefined, id);
        return thing ? ({ status: "found", item: toItem(thing) } as const) : ({ status: "absent" } as const);
      }),

    keep: () => Promise.resolve({ status: "failed", message: "its list offers no keep" }),

    delete(permit) {
      const { name: id } = Permit.spend(permit);
      return wire.send({ verb: "delete", kind: ITEM, name: id }, (exchange): ItemDeleteResult => {
        const { fault } = exchange;
        if (fault === "forbidden") return { status: "blocked" };
        if (fault === "throttled") return { status: "retry" };
        if (fault === "error" || fault === "stall") return { status: "failed", message: fault };
        const before = cluster.find(ITEM, undefined, id);
        if (before !== undefined) {
          cluster.delete(before);
          exchange.effect = { before, after: undefined };
        }
        if (fault === "cut") return { status: "failed", message: "it crashed" };
        return { status: before ? "deleted" : "absent" };
      });
    },
  };
}
