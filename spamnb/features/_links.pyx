"""Tokens from URLs. Passwords, query values and long paths may be secrets, and are left out."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_FindChar, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_READ

import re

cdef enum:
    MOST_LINKS = 50
    LONGEST_URL = 1000
    MOST_WORDS = 4
    LONGEST_WORD = 12
    MOST_WRAPPERS = 4

# Where a URL leads is part of this module, since the filter pays for each that it loads.
include "_targets.pxi"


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
        if character(text, start + 2) != mark[2] or not text.startswith(mark, start):
            stop = start + 1
            continue
        stop = start + len(mark)
        while stop < len(text) and not ((c := character(text, stop)) in '<>"' or c.isspace()):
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


cdef inline Py_UCS4 character(str text, Py_ssize_t at) noexcept:
    """Or 0 outside the text. Quicker than indexing."""
    if <size_t>at >= <size_t>PyUnicode_GET_LENGTH(text):
        return 0
    return PyUnicode_READ(PyUnicode_KIND(text), PyUnicode_DATA(text), at)


cdef tuple parts_of(str url):
    """The scheme, whether there is a user, the host, port, path and query."""
    cdef Py_ssize_t at = 0, start, stop
    cdef str scheme = ""
    cdef Py_UCS4 c
    url = url.lstrip() if character(url, 0).isspace() else url
    while 97 <= <int>(c := character(url, at)) | 32 <= 122 or c in "İıſ\u212a":
        at += 1
    if at and character(url, at) == ":":
        scheme = url[:at].lower()
    start = at + 1 if scheme else 0
    start += 2 * (character(url, start) == "/" and character(url, start + 1) == "/")
    at = first_of(url, start, "/", "@")
    has_user = character(url, at) == "@"
    start = at + 1 if has_user else start
    at = first_of(url, start, "/", ":")
    host, start = url[start:at], at
    if character(url, at) == ":":
        while character(url, at + 1).isdecimal():
            at += 1
        at += at > start
    port, start = url[start:at], at
    stop = place_of(url, "#", start, len(url))
    at = place_of(url, "?", start, stop)
    return scheme, has_user, host, port, url[start:at], url[at + 1:stop]


cdef inline Py_ssize_t place_of(str url, Py_UCS4 c, Py_ssize_t start, Py_ssize_t stop) except -1:
    """Or else `stop`."""
    cdef Py_ssize_t at = PyUnicode_FindChar(url, c, start, stop, 1)
    return stop if at < 0 else at


cdef inline Py_ssize_t first_of(str url, Py_ssize_t at, Py_UCS4 one, Py_UCS4 other) except -1:
    """The place of the first of these two, "?" and "#", or else the end."""
    cdef Py_UCS4 c
    while at < len(url) and not ((c := character(url, at)) in "?#" or c == one or c == other):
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
            for hop in hops_of(url):
                tokens += tokens_of(hop)
    return tokens


cdef list tokens_of(str url):
    """The scheme, domains, plain path words and query names of a URL."""
    cdef str scheme, host, port, path, query
    scheme, has_user, host, port, path, query = parts_of(url)
    cdef list tokens = [f"{scheme[:10]}:"]
    if scheme not in ("http", "https", "ftp", "mailto", ""):
        return tokens
    if scheme or is_host(host):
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
        while is_in_word(c := character(text, stop)):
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
    scheme, _, host, _, _, _ = parts_of(hops_of(target).pop())
    if not (scheme in ("http", "https") or (not scheme and is_host(host))):
        return False
    # The text may itself be the address of a redirector.
    shown = hops_of(text[named.start():])
    return not (is_same_site(named[0], host) or (len(shown) > 1 and is_same_site(parts_of(shown.pop())[2], host)))
