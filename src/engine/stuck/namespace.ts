import { qualifiedName } from "../../model/object.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { API_SERVICE, isEvent, SERVICE } from "../../model/well-known.ts";
import type { Condition, States } from "./states.ts";
import { CHECK_CONTROLLERS, type Cause, type Wait } from "./wait.ts";

const DISCOVERY_FAILURE = "NamespaceDeletionDiscoveryFailure";
const CONTENT_FAILURE = "NamespaceDeletionContentFailure";
/** In that failure's message, such as `metrics.k8s.io/v1beta1: stale GroupVersion discovery`. */
const FAILED_API = /(?:APIs:|,) ([a-z0-9.-]{1,253})\/([a-z0-9]{1,63}): /g;
/** A content failure of this form only says that Pods have outlived their grace period. */
const ONLY_LINGERING_PODS = / 1 remaining: unexpected items still remain .*Resource=pods$/;
const LONGEST_QUOTE = 300;

/** What the finalizer `kubernetes` waits for: every API to answer, and the Namespace to be empty. */
export async function namespaceWaits(namespace: ScannedObject, states: States): Promise<Wait[]> {
  const conditions = (await states.namespaces.of(namespace))?.conditions ?? [];
  const contents = states.inventory.graph
    .children(namespace)
    .filter((each) => each.namespace === namespace.name && !isEvent(each.kind));
  // Kubernetes deletes the Pods first, and the rest is only waiting for its turn.
  const terminating = contents.filter((each) => each.terminating);
  const waits: Wait[] = [
    ...(await deadApis(conditions, states)),
    ...conditions.filter(isRefusal).map(refusal),
  ];
  const adviceIfLive = CHECK_CONTROLLERS;
  if (terminating.length > 0) return [...waits, { objects: terminating, adviceIfLive }];
  if (waits.length > 0) return waits;
  // They name what kgc can't list, or what a dump leaves out.
  if (conditions.length > 0)
    return [{ cause: `Kubernetes, which reports ${conditions.map(quoted).join(" and ")}` }];
  if (contents.length > 0) return [{ objects: contents, adviceIfLive }];
  return [{ cause: "Kubernetes' namespace controller, though kgc sees nothing in it", advice: adviceIfLive }];
}

function isRefusal({ type, message = "" }: Condition): boolean {
  return type === CONTENT_FAILURE && !ONLY_LINGERING_PODS.test(message.slice(0, LONGEST_QUOTE));
}

function refusal(condition: Condition): Cause {
  return { cause: `contents that Kubernetes fails to delete: ${quoted(condition)}` };
}

/** A dump has no discovery, so there the Namespace's own condition names them. */
async function deadApis(conditions: readonly Condition[], states: States): Promise<Cause[]> {
  const { catalog, source } = states.inventory;
  const message = conditions.find(({ type }) => type === DISCOVERY_FAILURE)?.message ?? "";
  const apis = source.isLive
    ? catalog.unavailable
    : [...message.matchAll(FAILED_API)].map(([, group = "", version = ""]) => ({ group, version }));
  const names = new Set(apis.map(({ group, version }) => `${version}.${group}`));
  return Promise.all([...names].sort().map((name) => deadApi(name, states)));
}

async function deadApi(name: string, states: States): Promise<Cause> {
  const culprit = states.find(API_SERVICE, { namespace: undefined, name });
  const { service, available } = (culprit && (await states.apiServices.of(culprit))) ?? {};
  const advice = "Bring that API back, or delete its APIService if it was uninstalled";
  if (service === undefined)
    return { cause: `the APIService ${name}, which doesn't answer`, advice, culprit };
  const reason = available?.status === "False" ? available.reason : undefined;
  const trouble =
    reason === "ServiceNotFound"
      ? "is gone"
      : (states.absenceOf(SERVICE, service) ?? `doesn't answer${reason ? ` (${reason})` : ""}`);
  return {
    cause: `the APIService ${name}, whose Service ${qualifiedName(service)} ${trouble}`,
    advice,
    culprit,
  };
}

function quoted({ type = "", message = type }: Condition): string {
  return `"${message.length > LONGEST_QUOTE ? `${message.slice(0, LONGEST_QUOTE)}…` : message}"`;
}
