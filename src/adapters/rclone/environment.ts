/**
 * rclone takes any flag from a variable, and these are meant for the user's other jobs.
 * Each stands for every flag that begins with its words, so `FILES_FROM` covers `FILES_FROM_RAW` and `FILES_FROM0`.
 */
const FLAGS = [
  // Filters, which would hide a keep file or an item's newest blob.
  "FILTER|INCLUDE|EXCLUDE|FILES_FROM|METADATA|(MIN|MAX)_(AGE|SIZE|DEPTH)|HASH_FILTER|IGNORE_CASE|DELETE_EXCLUDED",
  // The flags of lsjson, delete, touch and rmdirs.
  "DIRS_ONLY|FILES_ONLY|ENCRYPTED|HASH|NO_MIMETYPE|NO_MODTIME|ORIGINAL|RECURSIVE|STAT|HELP",
  "RMDIRS|LOCALTIME|NO_CREATE|TIMESTAMP|LEAVE_ROOT",
  // These fake a deletion, stop it half way, or let it reach a blob that no listing shows.
  "DRY_RUN|INTERACTIVE|MAX_(DURATION|TRANSFER)|ERROR_ON_NO_TRANSFER|NO_TRAVERSE",
  // These print into the listing, print credentials, or take a port that a second rclone needs too.
  "PROGRESS|STATS|DUMP|RC|METRICS",
  // Other names and times than the blobs have.
  "LOCAL_(TIME_TYPE|UNICODE_NORMALIZATION)",
];
/** Of any backend: links, and old versions of blobs. */
const BACKEND_FLAGS = "(.*_)?LINKS|(?!CONFIG_)[^_]+_(VERSIONS|VERSION_AT|VERSION_DELETED)";
// Windows ignores the case of a variable's name.
const WITHHELD = new RegExp(`^RCLONE_((${FLAGS.join("|")})([_\\d].*)?|${BACKEND_FLAGS})$`, "i");

/** The user's variables for remotes, credentials, the network and logs, and brakes such as RCLONE_MAX_DELETE. */
export function rcloneEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !WITHHELD.test(name))),
    // These win over rclone.conf. A followed symlink would lead outside the item.
    RCLONE_LOCAL_COPY_LINKS: "false",
    RCLONE_SKIP_LINKS: "true",
    RCLONE_SFTP_SKIP_LINKS: "true",
  };
}
