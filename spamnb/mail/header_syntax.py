"""Header fields that have a grammar (RFC 5322, section 3.2), and the domains in them.

They are read undecoded, since an encoded word could spell out any punctuation it likes.
"""

import re

_LONGEST_FIELD = 20_000
_LONGEST_DOMAIN = 253
_PIECE = r'(?s)\\.|[()"\\]|[^()"\\]+'


def skeleton(value: str) -> tuple[str, list[str]] | None:
    """The value with a space for each comment and "N" for the Nth quoted string; and the strings.

    None if a comment or a string is left open, or the value is longer than any real one.
    """
    if len(value) > _LONGEST_FIELD:
        return None
    if not any(map(value.__contains__, '()"\\')):
        return value, []
    bare: list[str] = []
    strings: list[str] = []
    depth, is_quoted = 0, False
    for piece in re.findall(_PIECE, value):
        if depth:
            depth += (piece == "(") - (piece == ")")
        elif is_quoted:
            is_quoted = piece != '"'
            strings[-1] += piece.removeprefix("\\") * is_quoted
        elif piece == "(":
            depth = 1
            bare.append(" ")
        elif piece == '"':
            is_quoted = True
            bare.append(f'"{len(strings)}"')
            strings.append("")
        elif piece[0] in ")\\":
            return None
        else:
            bare.append(piece)
    return None if depth or is_quoted else ("".join(bare), strings)


def unquote(text: str, strings: list[str]) -> str:
    """A piece of a skeleton with the contents of its strings put back."""
    return re.sub(r'"(\d+)"', lambda number: strings[int(number[1])], text) if strings else text


def ascii_domain(domain: str) -> str:
    """The form that DNS has. The idna codec will not do: it folds different domains into one."""
    if len(domain) > _LONGEST_DOMAIN:
        return ""
    return ".".join(
        label.lower() if label.isascii() else "xn--" + label.lower().encode("punycode").decode()
        for label in domain.removesuffix(".").split(".")
    )


def is_within(domain: str, wanted: str) -> bool:
    """`*.example.com` is that domain and all below it; `example.com` is that one alone."""
    if wanted.startswith("*."):
        return f".{domain}".endswith(wanted[1:])
    return domain == wanted


def addresses(value: str) -> list[tuple[str, str]]:
    """The local part and domain of each address in a field, never those in a display name."""
    bare, strings = skeleton(value) or ("", [])
    found = []
    for mailbox in bare.split(","):
        for address in re.findall(r"<([^<>]*)>", mailbox) or mailbox.split():
            local, at, domain = address.strip().rpartition("@")
            if at:
                found.append((unquote(local, strings).lower(), ascii_domain(domain)))
    return found
