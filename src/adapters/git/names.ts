/** What `git check-ref-format --branch` refuses, but for a leading `-`, which a push can still create. */
// eslint-disable-next-line no-control-regex
const ILLEGAL = /[\x00-\x20\x7f~^:?*[\\]|\.\.|@\{|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$|^HEAD$|\p{Surrogate}/u;
/** How CI systems and git itself prefix a branch's name. */
const PREFIX = /^((refs\/)?(heads|remotes\/[^/]+)|origin|upstream)\//;
/** `GITHUB_REF_NAME` in a pull request's workflow, and the like. */
const OF_PULL_REQUEST = /^((pull|merge-requests)\/)?\d+[/-](merge|head)$/;
/** Stands for the bytes of a name that are not UTF-8. */
const UNDECODED = "\ufffd";

/** GitLab's `CI_COMMIT_REF_SLUG`. Dashes are trimmed after the cut, and a run of them stays a run. */
export function slugOf(branch: string): string {
  return branch
    .toLowerCase()
    .replace(/[^a-z0-9]/gu, "-")
    .slice(0, 63)
    .replace(/^-+|-+$/g, "");
}

/** Why it proves nothing that no branch has exactly this name, if so. */
export function doubtAbout(id: string, branches: readonly string[]): string | undefined {
  if (ILLEGAL.test(id)) return "git allows no branch of that name";
  if ((id.startsWith("refs/") && !PREFIX.test(id)) || OF_PULL_REQUEST.test(id))
    return "it names a ref that is no branch";
  const meant = id.replace(PREFIX, "");
  if (branches.includes(meant)) return `it may mean the branch "${meant}". Name a branch without a prefix`;
  const undecoded = branches.find((branch) => branch.includes(UNDECODED) && asciiOf(branch) === asciiOf(id));
  if (undecoded !== undefined) return `it may mean the branch "${undecoded}", whose name is not UTF-8`;
  return undefined;
}

function asciiOf(name: string): string {
  return name.replace(/\P{ASCII}+/gu, UNDECODED);
}
