"""Calls that a mail server waits for go straight to their work; the rest to the command line."""

import gc
import os
import sys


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
            from spamnb.queueing import run as run_queueing

            if (status := run_queueing(arguments[1:])) is not None:
                os._exit(status)
        from spamnb.cli import run as run_command

        sys.exit(run_command(arguments))
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        # Spares the interpreter's shutdown a slow search for cycles.
        gc.freeze()


if __name__ == "__main__":
    main()
