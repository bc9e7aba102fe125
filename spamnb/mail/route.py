"""Whether a message was made on our side, going by its Received fields.

A sender can add such fields, but cannot remove the one that our server writes on taking the mail.
"""

import re

from spamnb import limits
from spamnb.mail.stamp import field_values

_ADDRESS = rb"(?i)[\[(](?:ipv6:)?(\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f:.]+)[\])]"
_PRIVATE = rb"(?i)(?:::ffff:)?(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.|::1$|f[cd]\w\w:"
# The protocols of RFC 3848 for a client that has logged in, and for delivery to a mailbox.
_LOGGED_IN = rb"(?i)(?:e|utf8)smtps?a|(?:utf8)?lmtps?a?"


def is_from_outside(head: bytes) -> bool:
    """Unless every hop is within the local network, or from a user who has logged in."""
    return not all(_is_inside(b" ".join(hop.split())) for hop in field_values(head, b"received"))


def _is_inside(hop: bytes) -> bool:
    if len(hop) > limits.HEADER_CHARACTERS:
        return False
    if not re.match(rb"(?i)from ", hop):
        # Mail that a local program hands in has only "by". Gmail's real hop lies below such a one.
        return True
    # The first word is the name that the client gave itself. Comments may quote the client too.
    found = re.match(rb"(?i)from \S+ .*?\bby \S+.*? with (\w+)", re.sub(rb"\([^()]*\)", b"", hop))
    if found and re.fullmatch(_LOGGED_IN, found[1]):
        return True
    if addresses := re.findall(_ADDRESS, hop):
        return all(re.match(_PRIVATE, address) for address in addresses)
    return hop.lower().startswith(b"from localhost by ")
