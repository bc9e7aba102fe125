"""`update --queue` with a message, for which a mail client waits. It does without click."""

import os
from contextlib import suppress

from spamnb.errors import SpamnbError
from spamnb.learn.spawn_learner import enqueue
from spamnb.store.location import locate
from spamnb.store.privileges import become_user


def run(arguments: list[str]) -> int | None:
    """The exit status, or None for arguments that are left to the command line to make out."""
    words = [word for word in arguments if word not in ("--queue", "--quiet", "-q")]
    given = dict(zip(words[::2], words[1::2], strict=False))
    model = given.pop("--model", None)
    if given not in ({"--ham": "-"}, {"--spam": "-"}) or len(words) != (4 if model else 2):
        return None
    try:
        enqueue(become_user(locate(model)), "ham" if "--ham" in given else "spam")
    except (SpamnbError, OSError) as error:
        with suppress(OSError):
            os.write(2, f"spamnb: {error}\n".encode(errors="replace"))
        return error.status if isinstance(error, SpamnbError) else os.EX_IOERR
    except KeyboardInterrupt:
        return 130
    return os.EX_OK
