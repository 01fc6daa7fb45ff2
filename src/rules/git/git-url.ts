import { fieldOf } from '../../flux/view.js';
import { asRepository } from '../../flux/views/git-repository.js';
import type { ObjectRule } from '../../model/rule.js';
import { type GoUrlError, parseGoUrl } from '../../syntax/go-url.js';
import { settled } from '../unfinished.js';

// A URL may hold a password, so no message quotes it.
const MESSAGES: Readonly<Record<GoUrlError, string>> = {
  control: 'the URL has a newline, a tab or another control character; remove it',
  scheme: 'the URL must start with https://, http:// or ssh://; for git@host:org/repo write ssh://git@host/org/repo',
  user: 'the user or password has a character that must be escaped; move the credentials to secretRef',
  host: 'the host has a character that no host name has; correct it',
  port: 'what follows the colon after the host must be a port; write a slash before the path, as in host/org/repo',
  escape: 'a "%" starts no escape; write "%25" for it',
};

const WEB_PAGE = /^(github\.com|bitbucket\.org)\/[^/]+\/[^/]+\/(tree|blob|src)\/|\/-\/(tree|blob)\//;

export const gitUrl: ObjectRule = {
  id: 'git-url',
  summary: "A GitRepository's URL cannot be cloned",
  severity: 'deny',
  kinds: ['GitRepository'],
  *check(subject) {
    const { spec } = asRepository(subject.object);
    const text = settled(subject, spec.url);
    if (text === undefined) return;

    const url = parseGoUrl(text);
    const fault = { field: fieldOf(spec, 'url'), evidence: text };
    if ('error' in url) yield { ...fault, message: MESSAGES[url.error] };
    else if (!/^(https?|ssh)$/.test(url.scheme)) yield { ...fault, message: MESSAGES.scheme };
    else if (url.host === '' && url.port === '') yield { ...fault, message: 'the URL has no host; add it after "://"' };
    else if (Number(url.port) > 65_535) yield { ...fault, message: MESSAGES.port };
    else if (WEB_PAGE.test(url.host + url.path)) {
      const message = "this is a web page, not the repository's URL; end it at the repository, and set spec.ref";
      yield { ...fault, message, doubtful: true };
    }
  },
};
