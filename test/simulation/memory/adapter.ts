import { isDeepStrictEqual } from "node:util";
import type { AdapterCommand } from "../../../src/model/external.ts";
import type { OwnerSource } from "../../../src/model/source.ts";
import type { ExternalReader, ExternalWriter, ItemDeleteResult } from "../../../src/ports/external.ts";
import { Permit } from "../../../src/proof/permit.ts";
import { ITEM } from "./kinds.ts";
import { toItem } from "./thing.ts";
import type { Wire } from "./wire.ts";

/** The command of one of `sources` reaches that source's store, and any other the swept cluster's. */
export function adapterOn(wire: Wire, sources: readonly OwnerSource[]): ExternalReader & ExternalWriter {
  const to = (adapter: AdapterCommand | undefined) => ({
    source: sources.find((each) => each.type === "command" && isDeepStrictEqual(each.adapter, adapter))?.name,
    kind: ITEM,
  });
  return {
    list: (adapter) =>
      wire.send({ verb: "list", ...to(adapter) }, ({ fault }, { world }) => {
        if (fault !== undefined) return { status: "failed", message: fault } as const;
        return { status: "complete", items: world.filter(({ kind }) => kind === ITEM).map(toItem) } as const;
      }),

    get: ({ adapter, id }) =>
      wire.send({ verb: "get", ...to(adapter), name: id }, ({ fault }, cluster) => {
        if (fault !== undefined) return { status: "failed", message: fault } as const;
        const thing = cluster.find(ITEM, undefined, id);
        return thing ? ({ status: "found", item: toItem(thing) } as const) : ({ status: "absent" } as const);
      }),

    keep: () => Promise.resolve({ status: "failed", message: "its list offers no keep" }),

    delete(permit) {
      const { adapter, name: id } = Permit.spend(permit);
      return wire.send(
        { verb: "delete", ...to(adapter), name: id },
        (exchange, cluster): ItemDeleteResult => {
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
        },
      );
    },
  };
}
