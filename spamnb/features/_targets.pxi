# Where a link leads: with or without a scheme, and through any redirectors.

# Endings that make a name a host without a look at the public suffix list.
cdef tuple PLAIN_ENDINGS = (".com", ".net", ".org", ".example", ".test")
cdef tuple FILE_ENDINGS = (".gif", ".jpg", ".png", ".htm", ".html")


def is_same_site(str host not None, str other not None):
    """Whether two hosts are under one registered name, such as example.com or example.co.kr."""
    host, other = [name.lower().rstrip(".").removeprefix("www.") for name in (host, other)]
    if host == other or host.split(".")[::-1][:2] != other.split(".")[::-1][:2]:
        return host == other
    from pslr import privatesuffix

    site = privatesuffix(host.encode(errors="replace").decode())
    return site is not None and site == privatesuffix(other.encode(errors="replace").decode())


cdef bint is_host(str name) except -1:
    """Whether what begins a URL with no scheme is a host, and not a file."""
    name = name.lower()
    if name.startswith("www.") or name.endswith(PLAIN_ENDINGS):
        return True
    if "." not in name or name.endswith(FILE_ENDINGS) or not name.isascii():
        return False
    from pslr import privatesuffix

    return privatesuffix(name, accept_unknown=False) is not None


cdef inline bint is_in_host(Py_UCS4 c) noexcept:
    return 97 <= <int>c | 32 <= 122 or "0" <= c <= "9" or c in ".-"


def bare_urls(str text not None):
    """The likes of example.com and example.to/x in a text. Without a path, `setup.py` is a file."""
    cdef Py_ssize_t dot, start, stop = 0
    cdef list urls = []
    cdef str host
    cdef Py_UCS4 c
    while len(urls) < MOST_LINKS and (dot := PyUnicode_FindChar(text, ".", stop, len(text), 1)) >= 0:
        start, stop = dot, dot + 1
        if not (97 <= <int>character(text, stop) | 32 <= 122 and is_in_host(character(text, dot - 1))):
            continue
        while is_in_host(character(text, start - 1)):
            start -= 1
        while is_in_host(character(text, stop)):
            stop += 1
        if character(text, start - 1) in "@/_" or character(text, stop) in "@_":
            continue
        host = text[start:stop].strip(".-")
        if character(text, stop) != "/":
            if host.lower().endswith(PLAIN_ENDINGS):
                urls.append(host)
        elif is_host(host):
            while stop < len(text) and not ((c := character(text, stop)) in '<>"' or c.isspace()):
                stop += 1
            urls.append(text[start:stop].lstrip(".-"))
    return urls


cdef list hops_of(str url):
    """A URL as a browser takes it, and each that it wraps."""
    cdef list hops = []
    if is_plain(url):
        return [url[:LONGEST_URL]]
    while url is not None and len(hops) <= MOST_WRAPPERS:
        url = as_browsed(url[:4 * LONGEST_URL])
        hops.append(url[:LONGEST_URL])
        url = wrapped_in(url)
    return hops


cdef bint is_plain(str url) except -1:
    """Whether it needs no repair and can wrap no other, as is true of most."""
    cdef Py_ssize_t at, colon = place_of(url, ":", 0, len(url))
    cdef Py_UCS4 c
    if character(url, colon + 1) == "/" and (character(url, colon + 2) != "/" or character(url, colon + 3) == "/"):
        return False
    for at in range(len(url)):
        c = character(url, at)
        if c < " " or c in "\\%=" or (c == ":" and (at > colon or at > 6)):
            return False
        if (c == "H" and character(url, at + 1) == "R") or (c == "m" and url.startswith("/amp/", at - 2)):
            return False
    return True


cdef str as_browsed(str url):
    """Browsers skip tabs and line ends, and take any slashes, either way round, after a scheme."""
    cdef Py_UCS4 c
    for c in url:
        if c < " " or c == "\\":
            url = re.sub("[\0-\x1f]", "", url).replace("\\", "/")
            break
    if url[:7].lower().startswith(("http:/", "https:/")):
        scheme, _, rest = url.partition(":")
        host, slash, path = rest.lstrip("/").partition("/")
        return f"{scheme}://{host if '@' in host or '?' in host else unescaped(host)}{slash}{path}"
    return url


cdef str wrapped_in(str url):
    """The URL that a redirector has in its path or query, or None."""
    cdef Py_ssize_t host = url.find("//", 0, 10) + 2
    cdef str rest = url[first_of(url, host, "/", "/"):], lower = unescaped(unescaped(rest)).lower()
    if not ("http" in lower or "=www." in lower or "aHR0c" in rest or "/amp/" in rest
            or "url=" in lower or "=//" in lower):
        return None
    # Proofpoint writes - for %, and _ for /.
    if found := re.search(r"=(https?-3A__[^&]*)", rest):
        return unescaped(found[1].replace("-", "%").replace("_", "/"))
    # In a query, the target ends with its value.
    for piece in rest.split("&")[:50]:
        piece = unescaped(unescaped(piece))
        if not ("." in piece or "aHR0c" in piece):
            continue
        if found := re.search(r"(?i)https?://(?:(?!__;).)+|(?<==)(?:www\.|//).+", piece):
            return found[0]
        if (found := re.search(r"(?i)(?:/amp/(?:s/)?|url=)(([a-z0-9.-]+).*)", piece)) and is_host(found[2]):
            return found[1]
        # "http" in base64.
        if found := re.search(r"aHR0c[\w+/-]+", piece, re.ASCII):
            from binascii import a2b_base64

            digits = found[0].replace("-", "+").replace("_", "/")
            return a2b_base64(digits[:len(digits) - (len(digits) % 4 == 1)] + "==").decode("latin-1")
    return None


cdef str unescaped(str text):
    """Without percent escapes of ASCII. urllib would take the filter milliseconds to import."""
    if "%" not in text:
        return text
    cdef list pieces = text.split("%")
    cdef str piece
    for at in range(1, len(pieces)):
        piece = pieces[at]
        is_escape = "2" <= character(piece, 0) <= "7" and character(piece, 1) in "0123456789abcdefABCDEF"
        pieces[at] = chr(int(piece[:2], 16)) + piece[2:] if is_escape else "%" + piece
    return "".join(pieces)
