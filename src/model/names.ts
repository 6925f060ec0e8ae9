const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const LABEL_VALUE = /^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$/;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** In a URL `..` addresses the Namespace, `""` the whole collection, and `x/b` the object `x`. */
export function isPathSegment(name: string): boolean {
  return name !== "" && name !== "." && name !== ".." && !/[/%]/.test(name) && !LONE_SURROGATE.test(name);
}

export function isDnsLabel(name: string): boolean {
  return name.length <= 63 && DNS_LABEL.test(name);
}

export function isDnsSubdomain(name: string): boolean {
  return name.length <= 253 && name.split(".").every((part) => DNS_LABEL.test(part));
}

export function isLabelValue(value: string): boolean {
  return value === "" || (value.length <= 63 && LABEL_VALUE.test(value));
}

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf("/");
  const name = key.slice(slash + 1);
  return name !== "" && isLabelValue(name) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}

/** Whether it could be a kind as kubectl spells it, such as `secrets` or `Deployment.apps`. */
export function isKindSpelling(text: string): boolean {
  return /^[a-z][a-z0-9.-]{0,316}$/i.test(text);
}

/** YAML, JSON or base64. CI systems make it easy to pass a secret's content for its path, and errors print paths. */
export function looksLikeKubeconfig(path: string): boolean {
  return /\n.|\b(?:apiVersion|users)(?:: |":)|^(?!\/)[\w+/]{200,}={0,2}\s*$/.test(path);
}
