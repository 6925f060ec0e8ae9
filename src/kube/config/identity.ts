import { createSecureContext } from "node:tls";
import { errorCode, type Fields } from "./fields.ts";
import type { ExecPlugin, Impersonation, User } from "./target.ts";

const EXEC_V1 = "client.authentication.k8s.io/v1";
const EXEC_V1BETA1 = "client.authentication.k8s.io/v1beta1";

export function readUser(user: Fields): User {
  const certData = user.pemData("client-certificate");
  if (certData === undefined) return readLogin(user, false);
  const keyData = user.pemData("client-key");
  if (keyData === undefined)
    throw user.error(`a client certificate needs "client-key" or "client-key-data".`);
  const problem = pairProblem(Buffer.from(certData, "base64"), Buffer.from(keyData, "base64"));
  if (problem !== undefined) throw user.error(`the client ${problem}.`);
  return { ...readLogin(user, true), certData, keyData };
}

export function pairProblem(cert: string | Buffer, key: string | Buffer): string | undefined {
  try {
    createSecureContext({ cert, key });
    return undefined;
  } catch (error) {
    return `certificate and key are no usable pair (${errorCode(error)})`;
  }
}

function readLogin(user: Fields, hasCertificate: boolean): User {
  const [token, tokenFile] = [user.text("token")?.trim(), user.path("tokenFile")];
  const [username, password] = [user.text("username"), user.text("password")];
  const [hasExec, hasProvider] = [user.values.exec != null, user.values["auth-provider"] != null];
  if ((token ?? tokenFile) !== undefined && (username ?? password) !== undefined) {
    throw user.error("set a token or a username and password, not both.");
  }
  if (hasExec && hasProvider) throw user.error(`set "exec" or "auth-provider", not both.`);
  if (tokenFile !== undefined && token === undefined) user.read("tokenFile", tokenFile);
  if ((token ?? tokenFile) !== undefined) return { token, tokenFile };
  if (username !== undefined) return { username, password: password ?? "" };
  if (hasProvider) return { authProvider: readProvider(user.child("auth-provider")) };
  // kubectl starts no plugin for a user who has other credentials.
  return hasExec && !hasCertificate ? { exec: readPlugin(user.child("exec")) } : {};
}

/**
 * The refresh token is left behind. Many providers honour one only once, and kgc never writes to a
 * kubeconfig, so using it would log the user out.
 */
function readProvider(provider: Fields): User["authProvider"] {
  const name = provider.text("name") ?? "";
  if (name === "oidc") return { name, config: { "id-token": provider.child("config").values["id-token"] } };
  throw provider.error(
    `"${name}" is not supported, by kubectl either. Use an exec plugin, such as gke-gcloud-auth-plugin or kubelogin.`,
  );
}

function readPlugin(exec: Fields): ExecPlugin {
  const apiVersion = exec.text("apiVersion");
  if (apiVersion !== EXEC_V1 && apiVersion !== EXEC_V1BETA1) {
    throw exec.error(`"apiVersion" must be ${EXEC_V1} or ${EXEC_V1BETA1}.`);
  }
  const interactiveMode = exec.text("interactiveMode") ?? (apiVersion === EXEC_V1 ? "" : "IfAvailable");
  if (interactiveMode !== "Never" && interactiveMode !== "IfAvailable" && interactiveMode !== "Always") {
    throw exec.error(`"interactiveMode" must be Never, IfAvailable or Always.`);
  }
  // A bare name is sought on the PATH, and anything else beside the kubeconfig.
  const command = /[/\\]/.test(exec.text("command") ?? "") ? exec.path("command") : exec.text("command");
  if (command === undefined) throw exec.error(`"command" is missing.`);
  return {
    apiVersion,
    command,
    interactiveMode,
    args: exec.texts("args"),
    env: exec.children("env").map((entry) => {
      const name = entry.text("name");
      if (name === undefined) throw entry.error(`"name" is missing.`);
      return { name, value: entry.text("value") ?? "" };
    }),
    provideClusterInfo: exec.flag("provideClusterInfo"),
    installHint: exec.text("installHint"),
  };
}

export function readImpersonation(user: Fields): Impersonation {
  const extra = user.child("as-user-extra");
  return {
    user: user.text("as"),
    uid: user.text("as-uid"),
    groups: user.texts("as-groups"),
    extra: Object.fromEntries(Object.keys(extra.values).map((key) => [key, extra.texts(key)])),
  };
}
