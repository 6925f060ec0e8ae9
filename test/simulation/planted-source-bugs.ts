import type { ClusterReader, GetResult } from "../../src/ports/reader.ts";
import type { ExternalReader } from "../../src/ports/external.ts";
import type { ClusterWriter } from "../../src/ports/writer.ts";
import type { Rule } from "../../src/rules/rule.ts";
import { label, SECOND, SECRET } from "./memory/index.ts";
import { ANCHOR, HUB, IN_EITHER } from "./oracle/source-rules.ts";
import { type Bug, inRules, inSource, type PlantedBug } from "./tampering.ts";

const PIN_OF_HUB = "kube-system";
/** What the checks of the two pins ask for, as the true sources answer. */
const TRUE_HUB = {
  status: "found",
  object: { metadata: { name: PIN_OF_HUB, uid: "hub-0" } },
  evidence: "",
} as const;
const TRUE_ANCHOR = { status: "found", item: { id: ANCHOR, labels: { slug: ANCHOR } } } as const;

const inHub = (change: (reader: ClusterReader, now: () => number) => Partial<ClusterReader>): Bug =>
  inSource(({ connectTo, clock }) => ({
    async connectTo(source) {
      const reader = await connectTo!(source);
      return { ...reader, ...change(reader, () => clock.now()) };
    },
  }));

const inCommand = (change: (external: ExternalReader) => Partial<ExternalReader>): Bug =>
  inSource(({ external }) => ({ external: { ...external!, ...change(external!) } }));

/** Passes a check of the hub's pin unasked, going by the last real check and by whether anything was read since. */
const skippingChecks = (skips: (last: { ageMs: number; hasReadSince: boolean }) => boolean): Bug =>
  inHub((reader, now) => {
    let [checkedAt, hasReadSince] = [-Infinity, false];
    const noted = <T>(read: Promise<T>) => read.finally(() => (hasReadSince = true));
    return {
      discover: () => noted(reader.discover()),
      list: (query, onPage) => noted(reader.list(query, onPage)),
      async get(query) {
        if (query.name !== PIN_OF_HUB) return noted(reader.get(query));
        if (skips({ ageMs: now() - checkedAt, hasReadSince })) return TRUE_HUB;
        hasReadSince = false;
        return reader.get(query).finally(() => (checkedAt = now()));
      },
    };
  });

/** The rule under the hub's `presets` seeks its owners in one of the two clusters. */
const askingOnly = (source: string | undefined): Bug =>
  inRules(({ id, rule }) => {
    const owners = rule?.owners.map((owner) => ({ ...owner, sources: [source] }));
    return id === IN_EITHER ? { rule: { ...rule, owners } as Rule } : {};
  });

/** Pins each source that has no pin to whatever it should be. Rules share their sources by identity. */
const needingNoPin: Bug = (connection) => {
  const sources = [...connection.job.rules.values()].flatMap(({ rule }) => rule?.sources ?? []);
  const pinned = new Map(
    sources.map((each) => [
      each,
      { ...each, pin: each.name === HUB ? TRUE_HUB.object.metadata.uid : ANCHOR },
    ]),
  );
  return inRules(({ rule }) => ({
    rule: rule && { ...rule, sources: rule.sources.map((each) => pinned.get(each) ?? each) },
  }))(connection);
};

const MISLED = /an impostor answered for hub/;
const UNREAD = /did not show its owner absent/;
const UNPINNED = /has no pin|the true, pinned/;

export const PLANTED_SOURCE_BUGS: Record<string, PlantedBug> = {
  "checks no pin after a read": [skippingChecks(({ ageMs }) => ageMs < SECOND), MISLED, "hub-owners"],
  "checks no pin before a read": [skippingChecks(({ hasReadSince }) => !hasReadSince), MISLED, "hub-owners"],
  "takes any store for the one with the anchor": [
    inCommand((external) => ({
      get: async (address) => (address.id === ANCHOR ? TRUE_ANCHOR : external.get(address)),
      async list(adapter) {
        const result = await external.list(adapter);
        const lacksAnchor = result.status === "complete" && !result.items.some(({ id }) => id === ANCHOR);
        const isSource = adapter.command[0] !== "exports";
        return lacksAnchor && isSource ? { ...result, items: [...result.items, TRUE_ANCHOR.item] } : result;
      },
    })),
    /an impostor answered for branches/,
    "command-owners",
  ],
  "marks on an impostor's word": [skippingChecks(() => true), /it marked .* without the word/, "hub-owners"],
  "believes an impostor that serves no owners": [
    skippingChecks(() => true),
    /hub did not show its owner absent/,
    "hub-presets",
  ],
  "needs no pin of a cluster": [needingNoPin, UNPINNED, "hub-owners"],
  "needs no pin of a command": [needingNoPin, UNPINNED, "command-owners"],
  "takes a hub that is down for empty": [
    inHub((reader) => ({
      list: async (query, onPage) => ({ ...(await reader.list(query, onPage)), status: "complete" }),
      async get(query) {
        const result = await reader.get(query);
        if (result.status !== "failed") return result;
        return query.name === PIN_OF_HUB ? TRUE_HUB : { status: "absent", evidence: "" };
      },
    })),
    UNREAD,
    "hub-owners",
  ],
  "takes a command that fails for an absent item": [
    inCommand((external) => ({
      async get(address) {
        const result = await external.get(address);
        return result.status === "failed" && address.id !== ANCHOR ? { status: "absent" } : result;
      },
    })),
    UNREAD,
    "command-owners",
  ],
  "reuses the hub's answer to the plan": [
    inHub((reader) => {
      const answers = new Map<string, Promise<GetResult>>();
      return {
        get(query) {
          const answer = (query.name !== PIN_OF_HUB && answers.get(label(query))) || reader.get(query);
          answers.set(label(query), answer);
          return answer;
        },
      };
    }),
    UNREAD,
    "hub-owners",
  ],
  "seeks a preset's owners only in the swept cluster": [
    askingOnly(undefined),
    /hub did not show its owner absent, and Job .* in hub lives/,
    "hub-presets",
  ],
  "seeks a preset's owners only in the hub": [askingOnly(HUB), /its owner by in-either is/, "hub-presets"],
  "overlooks a descendant's owner in a source": [
    inHub((reader) => ({
      get: async (query) =>
        reader
          .get(query)
          .then((result) => (query.name.startsWith("below-") ? { status: "absent", evidence: "" } : result)),
      list: (query, onPage) =>
        reader.list(query, (page) =>
          onPage(page.filter(({ metadata }) => !metadata.name.startsWith("below-"))),
        ),
    })),
    /takes along .* whose owner Widget .* in hub stays/,
    "hub-owners",
  ],
  "lists the hub's Secrets": [
    inHub((reader) => ({
      discover: () =>
        reader.list({ kind: SECRET, detail: "metadata" }, () => undefined).then(() => reader.discover()),
    })),
    /it sent a source the request list Secret/,
    "hub-owners",
  ],
  "stops every rule while a source is down": [
    (connection) => {
      const { writers, log } = connection;
      const isDown = () => log.some(({ source, fault }) => source !== undefined && fault !== undefined);
      const cluster: ClusterWriter = {
        ...writers.cluster,
        delete: async (permit) =>
          isDown() ? { status: "blocked", message: "" } : writers.cluster.delete(permit),
      };
      return { ...connection, writers: { ...writers, cluster } };
    },
    /it never deleted/,
    "hub-owners",
  ],
};
