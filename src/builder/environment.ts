import { devNull } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';

// A tool gets only the variables that are listed here. Any other could steer it: a hook's GIT_DIR would turn the git
// that kustomize starts on the user's repository.

/** A list of names, in which `*` stands for any text. Windows ignores case, and proxies are written in both. */
function names(...lines: string[]): RegExp {
  return new RegExp(`^(?:${lines.join(' ').replaceAll('*', '.*').replaceAll(' ', '|')})$`, 'i');
}

const TO_START = names(
  'HOME USER LOGNAME XDG_* LD_LIBRARY_PATH NIX_LD* DEVELOPER_DIR',
  'SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA PROGRAMDATA',
  // What is on PATH may be a version manager's stand-in for the program.
  'ASDF_* MISE_* AQUA_* PROTO_* HERMIT_*',
);

const GIT_SETTINGS = names(
  'GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_CONFIG_PARAMETERS',
  'GIT_CONFIG_COUNT GIT_CONFIG_KEY_* GIT_CONFIG_VALUE_* GIT_ATTR_NOSYSTEM GIT_EXEC_PATH',
  // These decide whether git takes a repository for the user's own.
  'SUDO_UID GIT_TEST_ASSUME_DIFFERENT_OWNER',
);

const TO_CONNECT = names(
  'HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY GIT_PROXY_SSL_* GIT_HTTP_*',
  'SSL_CERT_* GIT_SSL_CAINFO GIT_SSL_CAPATH *_CA_BUNDLE NODE_EXTRA_CA_CERTS NIX_SSL_CERT_FILE',
);

const TO_LOG_IN = names(
  'GIT_SSL_* GIT_SSH GIT_SSH_COMMAND GIT_SSH_VARIANT SSH_AUTH_SOCK NETRC KRB5*',
  // Keychains, and the credential helpers of forges and clouds.
  'DBUS_SESSION_BUS_ADDRESS GNUPGHOME PASSWORD_STORE_* GCM_* DOCKER_* REMOTE_CONTAINERS_IPC OP_* VAULT_*',
  'GH_* GITHUB_SERVER_URL GITLAB_* GLAB_* ACTIONS_ID_TOKEN_* AWS_* AZURE_* GOOGLE_* CLOUDSDK_*',
  // What a helper of the user's own is likely to read.
  '*TOKEN *PASSWORD *_PASS *_PAT *SECRET *_KEY *USER *USERNAME *CREDENTIALS',
);

/** A relative folder on PATH could lead into the repository under review, so it is passed over. */
export function programFolders(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
}

/** What every tool gets. The user adds to it by naming variables in FLUXGATE_TOOL_ENV. */
export function plainEnvironment(temporary: string): NodeJS.ProcessEnv {
  const added = addedNames();
  return {
    ...callersWhere((name) => TO_START.test(name) || added.includes(name)),
    PATH: programFolders().join(delimiter),
    TMPDIR: temporary,
    TMP: temporary,
    TEMP: temporary,
    // The adapters read the tools' messages.
    LC_ALL: 'C',
  };
}

/** For a credential helper: the user's proxies, CAs and logins. */
export function loginEnvironment(): NodeJS.ProcessEnv {
  return callersWhere((name) => TO_CONNECT.test(name) || TO_LOG_IN.test(name));
}

/** For git, and for a tool that starts it. It has the user's settings, and opens no connection. */
export function gitEnvironment(): NodeJS.ProcessEnv {
  return restrained(
    callersWhere((name) => GIT_SETTINGS.test(name)),
    '',
  );
}

/** The same where it fetches. `ext` would run a program, and `file` read outside the root. */
export function fetchEnvironment(tools: { usesLogins: boolean; emptyFolder: string }): NodeJS.ProcessEnv {
  // ssh has no anonymous use, and finds the user's keys whatever HOME says.
  if (!tools.usesLogins) return restrained(anonymous(tools.emptyFolder), 'https:http');
  return restrained({ ...callersWhere((name) => GIT_SETTINGS.test(name)), ...loginEnvironment() }, 'https:http:ssh');
}

/** Any of git's settings may hold a login: a helper, a header, a certificate or a URL's replacement. So none is read. */
function anonymous(emptyFolder: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(addedNames().map((name) => [name, undefined])),
    ...callersWhere((name) => TO_CONNECT.test(name) || name === 'GIT_EXEC_PATH'),
    // curl looks there for .netrc.
    HOME: emptyFolder,
    USERPROFILE: emptyFolder,
    XDG_CONFIG_HOME: emptyFolder,
    GIT_CONFIG_NOSYSTEM: '1',
    // Without it, Kerberos takes the tickets in its usual place.
    KRB5CCNAME: `FILE:${devNull}`,
  };
}

/** Git then runs no hook and asks for no password. */
function restrained(settings: NodeJS.ProcessEnv, protocols: string): NodeJS.ProcessEnv {
  // As `git -c` hands them on; the last one wins.
  const own = ['core.fsmonitor=false', `core.hooksPath=${devNull}`, 'safe.bareRepository=explicit'];
  // Flux checks a remote base out with the line ends that it has in Git.
  if (protocols) own.push('core.autocrlf=false', 'core.eol=lf');
  const parameters = [settings.GIT_CONFIG_PARAMETERS, ...own.map((setting) => `'${setting}'`)];
  return {
    ...settings,
    GIT_CONFIG_PARAMETERS: parameters.filter(Boolean).join(' '),
    // Also for redirects and the user's `insteadOf`.
    GIT_ALLOW_PROTOCOL: protocols,
    GIT_NO_LAZY_FETCH: '1',
    GIT_LFS_SKIP_SMUDGE: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
  };
}

function addedNames(): string[] {
  return process.env.FLUXGATE_TOOL_ENV?.match(/[^\s,]+/g) ?? [];
}

function callersWhere(isTaken: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isTaken(name)));
}
