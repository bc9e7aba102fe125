"""`update --queue` with a message. A mail client waits for it, so it does not load click."""

import os
from contextlib import suppress

from spamnb.errors import SpamnbError, sentence_for, status_for
from spamnb.learn.spawn_learner import enqueue
from spamnb.store.location import locate
from spamnb.store.privileges import become_user


def run(arguments: list[str]) -> int | None:
    """The exit status, or None if the arguments are unusual and click must read them."""
    words = [word for word in arguments if word not in ("--queue", "--quiet", "-q")]
    given = dict(zip(words[::2], words[1::2], strict=False))
    model = given.pop("--model", None)
    if given not in ({"--ham": "-"}, {"--spam": "-"}) or len(words) != (4 if model else 2):
        return None
    try:
        enqueue(become_user(locate(model)), "ham" if "--ham" in given else "spam")
    except (SpamnbError, OSError) as error:
        with suppress(OSError):
            os.write(2, f"spamnb: {sentence_for(error)}\n".encode(errors="replace"))
        return status_for(error)
    return os.EX_OK
