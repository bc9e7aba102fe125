"""Calls that a mail server waits for go straight to their work; the rest to the command line."""

import gc
import os
import sys
from contextlib import suppress

from spamnb.errors import SpamnbError, sentence_for, status_for


def main() -> None:
    arguments = sys.argv[1:]
    # Mail makes many objects and next to no cycles among them.
    gc.set_threshold(100_000)
    if "--filter" in arguments and not os.isatty(0):
        from spamnb.delivery import run

        # Skips the interpreter's shutdown, which is slow and may write to standard error.
        os._exit(run(arguments))
    try:
        if arguments[:1] == ["update"] and "--queue" in arguments:
            _queue_without_click(arguments[1:])
        from spamnb.cli import run as run_command

        sys.exit(run_command(arguments))
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        # Spares the interpreter's shutdown a slow search for cycles.
        gc.freeze()


def _queue_without_click(arguments: list[str]) -> None:
    """Queue a message and exit, unless the arguments are unusual and click must read them."""
    words = [word for word in arguments if word not in ("--queue", "--quiet", "-q")]
    given = dict(zip(words[::2], words[1::2], strict=False))
    model = given.pop("--model", None)
    if given not in ({"--ham": "-"}, {"--spam": "-"}) or len(words) != (4 if model else 2):
        return
    from spamnb.learn.spawn_learner import enqueue
    from spamnb.store.location import locate, with_ledger
    from spamnb.store.privileges import become_user

    try:
        location = with_ledger(become_user(locate(model)))
        enqueue(location, "ham" if "--ham" in given else "spam")
    except (SpamnbError, OSError) as error:
        with suppress(OSError):
            os.write(2, f"spamnb: {sentence_for(error)}\n".encode(errors="replace"))
        os._exit(status_for(error))
    os._exit(os.EX_OK)


if __name__ == "__main__":
    main()
