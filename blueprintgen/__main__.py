"""The program's entry point."""

import gc
import os
import sys

from blueprintgen.start_up import import_libraries


def run() -> None:
    # A run is mostly imports, whose objects all live to the end. Collecting as often as Python
    # does by default, and freeing them one by one on the way out, would take a quarter of the time.
    gc.set_threshold(200_000)
    import_libraries(sys.argv[1:])
    from blueprintgen.cli import main

    try:
        main(prog_name="blueprintgen")
    except SystemExit as end:
        # click has flushed all that it printed, and no file is open.
        if isinstance(end.code, int):
            os._exit(end.code)
        raise


if __name__ == "__main__":
    run()
