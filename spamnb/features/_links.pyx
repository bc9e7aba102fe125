"""Tokens from URLs. Passwords, query values and long paths may be secrets, and are left out."""

from cpython.unicode cimport PyUnicode_FindChar

import re
from functools import lru_cache

cdef enum:
    MOST_LINKS = 50
    LONGEST_URL = 1000
    MOST_WORDS = 4
    LONGEST_WORD = 12


def cut_urls(str text not None):
    """A text without its URLs, and the URLs."""
    cdef list urls = []
    return cut_at(cut_at(text, "://", urls), "www.", urls), urls


cdef str cut_at(str text, str mark, list urls):
    cdef Py_ssize_t start, stop = 0, kept = 0
    cdef list pieces = []
    cdef str before, url, scheme
    cdef Py_UCS4 c
    # A search for one character is much the quickest.
    while (start := PyUnicode_FindChar(text, mark[0], stop, len(text), 1)) >= 0:
        if start + 2 >= len(text) or text[start + 2] != mark[2] or not text.startswith(mark, start):
            stop = start + 1
            continue
        stop = start + len(mark)
        while stop < len(text) and not ((c := text[stop]) in '<>"' or c.isspace()):
            stop += 1
        if stop > start + len(mark):
            before, url, kept = text[kept:start], text[start:stop], stop
            if mark == "://":
                scheme = before[max(0, len(before) - 5):]
                scheme = scheme if scheme.lower() == "https" else before[max(0, len(before) - 4):]
                if scheme.lower() in ("http", "https"):
                    before, url = before[:len(before) - len(scheme)], scheme + url
                else:
                    url = "ftp" + url
            pieces.append(before)
            urls.append(url)
    return " ".join([*pieces, text[kept:]]) if pieces else text


cdef tuple parts_of(str url):
    """The scheme, whether there is a user, the host, port, path and query."""
    cdef Py_ssize_t at = 0, start
    cdef str scheme = ""
    url = url.lstrip()
    while at < len(url) and (97 <= <int>url[at] | 32 <= 122 or url[at] in "İıſ\u212a"):
        at += 1
    if at and url.startswith(":", at):
        scheme = url[:at].lower()
    start = at + 1 if scheme else 0
    start += 2 * url.startswith("//", start)
    at = first_of(url, start, "/", "@")
    has_user = url.startswith("@", at)
    start = at + 1 if has_user else start
    at = first_of(url, start, "/", ":")
    host, start = url[start:at], at
    if url.startswith(":", at):
        while at + 1 < len(url) and url[at + 1].isdecimal():
            at += 1
        at += at > start
    port, start = url[start:at], at
    at = first_of(url, start, "?", "#")
    query = url[at + 1:].partition("#")[0] if url.startswith("?", at) else ""
    return scheme, has_user, host, port, url[start:at], query


cdef inline Py_ssize_t first_of(str url, Py_ssize_t at, Py_UCS4 one, Py_UCS4 other) except -1:
    """The place of the first of these two, "?" and "#", or else the end."""
    while at < len(url) and not (url[at] in "?#" or url[at] == one or url[at] == other):
        at += 1
    return at


def url_tokens(list links not None, list urls not None):
    """The tokens of the first different targets of links and URLs of a text."""
    cdef list tokens = []
    cdef set seen = set()
    cdef str url
    for url in [target for target, _ in links] + urls:
        if len(seen) < MOST_LINKS and url not in seen:
            seen.add(url)
            tokens += _tokens_of(url[:LONGEST_URL])
    return tokens


@lru_cache(maxsize=1024)
def _tokens_of(str url not None):
    """The scheme, domains, plain path words and query names of a URL."""
    cdef str scheme, host, port, path, query
    scheme, has_user, host, port, path, query = parts_of(url)
    cdef list tokens = [f"{scheme[:10]}:"]
    if scheme not in ("http", "https", "ftp", "mailto", ""):
        return tokens
    if scheme or host.lower().startswith("www."):
        tokens += domains(host)
    if has_user and scheme != "mailto":
        tokens.append("user@")
    if port:
        tokens.append(port[:6])
    return tokens + plain_words(path, False) + plain_words(query, True)


cdef inline bint is_in_word(Py_UCS4 c) noexcept:
    return 97 <= <int>c | 32 <= 122 or "0" <= c <= "9" or c == "_" or (c >= 128 and c.isalnum())


cdef list plain_words(str text, bint is_query):
    """Of a path, words such as "offer" or "Offer". Of a query, the names that have a value."""
    cdef Py_ssize_t start, stop = 0, plain, value = -1
    cdef Py_UCS4 c
    cdef list words = []
    while stop < len(text) and len(words) < MOST_WORDS:
        start, plain = stop, 0
        while stop < len(text) and is_in_word(c := text[stop]):
            plain += "a" <= c <= "z" or (is_query and c == "_")
            stop += 1
        if not is_query:
            if 2 <= plain <= LONGEST_WORD and plain + ("A" <= text[start] <= "Z") == stop - start:
                words.append(f"/{text[start:stop].lower()}")
        elif 1 <= plain == stop - start <= LONGEST_WORD and start != value and stop + 1 < len(text):
            if text[stop] == "=" and text[stop + 1] not in "&=":
                words.append(f"?{text[start:stop]}")
                value = stop + 1
        stop += 1
    return words


@lru_cache(maxsize=4096)
def domains(str host not None):
    """A host and the domains above it, or the networks of an address."""
    cdef list labels = host.lower().strip(".,;)]>'").split(".")
    cdef str label, domain = labels[len(labels) - 1]
    if domain.isdigit():
        return ["<address>", ".".join(labels[:2]), ".".join(labels[:3])]
    cdef list tokens = [domain]
    for label in labels[::-1][1:4]:
        # Hosts are often made up for each recipient.
        if len(tokens) > 1 and is_code(label):
            return [*tokens, f"<code>.{domain}"]
        domain = f"{label}.{domain}"
        tokens.append(domain)
    return tokens


cdef bint is_code(str label) noexcept:
    """Whether it is long, or has a long number or two numbers."""
    cdef Py_ssize_t digits = 0, numbers = 0
    cdef bint was_digit = False
    cdef Py_UCS4 c
    for c in label:
        digits += c.isdecimal()
        numbers += c.isdecimal() and not was_digit
        was_digit = c.isdecimal()
    return len(label) > 20 or digits > 4 or numbers > 1


def any_misleads(list links not None):
    """Whether the text of a link names another domain than its target."""
    return any([misleads(target, text) for target, text in links[:MOST_LINKS]])


cdef bint misleads(str target, str text) except -1:
    if "." not in text:
        return False
    named = re.search(r"(?i)(?<![\w@.-])(?:[a-z0-9-]+\.)+[a-z]{2,12}(?![\w@.-]*[\w@])", text[:200])
    if not named:
        return False
    scheme, _, host, _, _, _ = parts_of(target[:LONGEST_URL])
    return scheme in ("http", "https") and site(named[0]) != site(host)


cdef list site(str host):
    """The part of a host name that someone registered, as in example.com or example.co.kr."""
    cdef list labels = host.lower().rstrip(".").split(".")[::-1]
    under_country = len(labels) > 2 and len(labels[0]) == 2 and len(labels[1]) <= 3
    return labels[:3] if under_country else labels[:2]
