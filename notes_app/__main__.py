"""The entry point: the window, a command, or a child's job. Each imports only what it needs."""

import os
import sys

from notes_app.core.child_processes import CHILD_FLAG
from notes_app.core.importing import without_collecting


def main() -> None:
    # One query vector at a time gains nothing from BLAS threads, and they spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    match sys.argv[1:]:
        case [flag, "work", work] if flag == CHILD_FLAG:
            from notes_app.formats.child import serve

            serve(work)
        case [flag, "convert", name, folder] if flag == CHILD_FLAG:
            from notes_app.indexing.embedding.conversion import child

            child.serve(name, folder)
        case []:
            sys.exit(_open_window())
        case _:
            with without_collecting():
                from notes_app.cli.main import main as run_command

            run_command(serve_mcp=_serve_mcp, open_window=_open_window)


def _serve_mcp(read_only: bool, propose: bool) -> None:
    from notes_app.mcp.server import serve

    serve(read_only, propose)


def _open_window() -> int:
    try:
        from notes_app.ui import launch
    except ImportError as error:
        print(f"The window needs Tk, which this Python lacks ({error}). Install python3-tk.", file=sys.stderr)
        return 1
    return launch.run()


if __name__ == "__main__":
    main()
