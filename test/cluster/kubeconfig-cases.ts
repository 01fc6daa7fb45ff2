// Go proxies no loopback name, so the proxy cases need others, and a direct connection to those must stay on this
// machine. DNS cannot carry a label of 64 letters, so no resolver asks anyone about this name.
const DOMAIN = `${'x'.repeat(64)}.test`;
export const NAME = `api.${DOMAIN}`;
// Reaches this machine, and Go does not count it as loopback.
const ADDRESS = '0.0.0.0';

const account = (name) => `system:serviceaccount:default:${name}`;
const [ANN, BOB, PLUGIN] = ['ann', 'bob', 'plugin'].map(account);
const FAILS = { user: undefined };
const PROXIED = { user: ANN, tunnels: [`${NAME}:$PORT`] };
// Only the proxy knows the name.
const DIRECT = FAILS;

const NO_CA = { 'certificate-authority': undefined };
const CERTIFICATE = { 'client-certificate': 'cleo.crt', 'client-key': 'cleo.key' };
const NAMED = { server: `https://${NAME}:$PORT`, 'tls-server-name': 'localhost' };
const NUMBERED = { server: `https://${ADDRESS}:$PORT`, 'tls-server-name': 'localhost' };
const exec = (more = {}) => ({
  apiVersion: 'client.authentication.k8s.io/v1',
  command: './plugin.sh',
  args: ['token.json'],
  interactiveMode: 'IfAvailable',
  ...more,
});
const viaEnv = (env, cluster = NAMED) => ({ cluster, env: { HTTPS_PROXY: 'http://$PROXY', ...env } });

/**
 * A title, what differs from a kubeconfig with the root CA and Ann's token, and what must come of it: the user that
 * the API server sees, and the tunnels asked of the proxy. The test fills in each `$NAME` and writes the files.
 */
export const CASES = [
  ['trust: the root', {}, { user: ANN }],
  ['trust: an intermediate', { cluster: { 'certificate-authority': 'intermediate.crt' } }, { user: ANN }],
  ["trust: the server's own certificate", { cluster: { 'certificate-authority': 'server.crt' } }, { user: ANN }],
  ['trust: a bundle with a broken entry', { cluster: { 'certificate-authority': 'bundle.crt' } }, { user: ANN }],
  ['trust: inline data', { cluster: { ...NO_CA, 'certificate-authority-data': '$CA_DATA' } }, { user: ANN }],
  ['trust: data beside a file', { cluster: { 'certificate-authority-data': '$CA_DATA' } }, FAILS],
  ['trust: no CA', { cluster: NO_CA }, FAILS],
  ['trust: SSL_CERT_FILE', { cluster: NO_CA, env: { SSL_CERT_FILE: '$DIR/root.crt' } }, { user: ANN }],
  ['trust: SSL_CERT_DIR', { cluster: NO_CA, env: { SSL_CERT_DIR: '$DIR/absent:$DIR/roots' } }, { user: ANN }],
  [
    "trust: another CA, whatever the system's roots",
    { cluster: { 'certificate-authority': 'other.crt' }, env: { SSL_CERT_FILE: '$DIR/root.crt' } },
    FAILS,
  ],
  ['trust: insecure', { cluster: { ...NO_CA, 'insecure-skip-tls-verify': true } }, { user: ANN }],
  ['trust: insecure beside a CA', { cluster: { 'insecure-skip-tls-verify': true } }, FAILS],
  ['trust: a wrong tls-server-name', { cluster: { 'tls-server-name': 'elsewhere.test' } }, FAILS],
  ['trust: the common name is no host name', { cluster: { 'tls-server-name': 'fluxgate' } }, FAILS],
  ['trust: an address as tls-server-name', { cluster: { ...NUMBERED, 'tls-server-name': '127.0.0.1' } }, { user: ANN }],

  ['user: a tokenFile that ends in a newline', { user: { tokenFile: 'bob.token' } }, { user: BOB }],
  ['user: a tokenFile beside a token', { user: { token: '$ANN', tokenFile: 'bob.token' } }, { user: BOB }],
  ['user: a missing tokenFile beside a token', { user: { token: '$ANN', tokenFile: 'absent' } }, { user: ANN }],
  ['user: an empty tokenFile beside a token', { user: { token: '$ANN', tokenFile: 'empty' } }, { user: ANN }],
  ['user: a missing tokenFile', { user: { tokenFile: 'absent' } }, FAILS],
  ['user: a certificate', { user: CERTIFICATE }, { user: 'cleo' }],
  ['user: a certificate with no key', { user: { token: '$ANN', 'client-certificate': 'cleo.crt' } }, FAILS],
  ['user: a password beside a token', { user: { token: '$ANN', username: 'a', password: 'b' } }, FAILS],
  ['user: an OIDC id-token', { user: { 'auth-provider': oidc('$BOB') } }, { user: BOB }],
  ['user: a token beside OIDC', { user: { token: '$ANN', 'auth-provider': oidc('$BOB') } }, { user: ANN }],
  ['user: impersonation', { user: { token: '$ADMIN', as: 'zoë', 'as-groups': ['a', 'b'] } }, { user: 'zoë' }],
  ['user: groups with nobody to impersonate', { user: { token: '$ANN', 'as-groups': ['a'] } }, FAILS],
  ['user: --context', { flags: ['--context', 'bob'] }, { user: BOB }],
  ['user: an unknown --context', { flags: ['--context', 'absent'] }, FAILS],

  ['exec: a token', { user: { exec: exec() } }, { user: PLUGIN }],
  ['exec: a certificate', { user: { exec: exec({ args: ['certificate.json'] }) } }, { user: 'cleo' }],
  ['exec: beside a token', { user: { token: '$ANN', exec: exec() } }, { user: ANN }],
  ['exec: beside a tokenFile', { user: { tokenFile: 'bob.token', exec: exec() } }, { user: BOB }],
  ['exec: beside a certificate', { user: { ...CERTIFICATE, exec: exec() } }, { user: 'cleo' }],
  ['exec: beside a password', { user: { username: 'a', password: 'b', exec: exec() } }, { user: 'system:anonymous' }],
  ['exec: a failure', { user: { exec: exec({ args: ['absent.json'] }) } }, FAILS],
  ['exec: in need of a terminal', { user: { exec: exec({ interactiveMode: 'Always' }) } }, FAILS],
  [
    'exec: provideClusterInfo',
    {
      user: { exec: exec({ provideClusterInfo: true }) },
      cluster: {
        'tls-server-name': 'localhost',
        'disable-compression': true,
        extensions: [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'shop' } }],
      },
    },
    { user: PLUGIN },
  ],

  ['proxy: HTTPS_PROXY', viaEnv(), PROXIED],
  ['proxy: https_proxy with no scheme', viaEnv({ HTTPS_PROXY: '', https_proxy: '$PROXY' }), PROXIED],
  ['proxy: HTTP_PROXY is not for TLS', viaEnv({ HTTPS_PROXY: '', HTTP_PROXY: 'http://$PROXY' }), DIRECT],
  [
    'proxy: a login',
    viaEnv({ HTTPS_PROXY: 'http://kim:p%40ss@$PROXY' }),
    { user: ANN, tunnels: [`kim:p@ss@${NAME}:$PORT`] },
  ],
  ['proxy: SOCKS', { ...viaEnv({ HTTPS_PROXY: 'socks5://$PROXY' }), proxy: 'socks5' }, PROXIED],
  ['proxy: over TLS', { ...viaEnv({ HTTPS_PROXY: 'https://$PROXY' }), proxy: 'https' }, PROXIED],
  ['proxy: never for loopback', viaEnv({}, {}), { user: ANN }],
  ['proxy: NO_PROXY with a domain', viaEnv({ NO_PROXY: `other.test, ${DOMAIN.toUpperCase()}` }), DIRECT],
  ['proxy: no_proxy with a wildcard and a port', viaEnv({ no_proxy: '*.test:$PORT' }), DIRECT],
  ['proxy: NO_PROXY with a star', viaEnv({ NO_PROXY: '*' }), DIRECT],
  ['proxy: NO_PROXY with near misses', viaEnv({ NO_PROXY: `.${NAME},${NAME}:1,x.test,0.0.0.0/0,,:$PORT` }), PROXIED],
  ['proxy: NO_PROXY with a range', viaEnv({ NO_PROXY: '::/0,0.0.0.0/8' }, NUMBERED), { user: ANN }],
  ['proxy: NO_PROXY with an address', viaEnv({ NO_PROXY: `${ADDRESS}:$PORT` }, NUMBERED), { user: ANN }],
  [
    'proxy: NO_PROXY with other addresses',
    viaEnv({ NO_PROXY: '10.0.0.0/8,0.0.0.0/99,.0,[::1]:$PORT' }, NUMBERED),
    { user: ANN, tunnels: [`${ADDRESS}:$PORT`] },
  ],
  [
    'proxy: proxy-url, whatever NO_PROXY says',
    { cluster: { ...NAMED, 'proxy-url': 'http://$PROXY' }, env: { NO_PROXY: '*' } },
    PROXIED,
  ],
  [
    'proxy: the server is still verified',
    viaEnv({}, { ...NAMED, 'certificate-authority': 'other.crt' }),
    { ...PROXIED, ...FAILS },
  ],
];

function oidc(token) {
  return { name: 'oidc', config: { 'idp-issuer-url': `https://${NAME}`, 'client-id': 'a', 'id-token': token } };
}
