"""What the root units run. As it runs as root, it imports only the standard library.

Never move or rename this package. The systemd units name it, and they are new for a while after an
upgrade is undone, so every version must have it at the same import path.
"""

import subprocess


class RefusalError(Exception):
    """A request is refused. The message is a word that the daemon knows, or a cause for people."""


def run(*command: object, secret: str | None = None, fine: tuple[int, ...] = (0,)) -> int:
    """Run a program and return its exit status, which must be one of `fine`.

    A secret goes through standard input, as every user can see a command line.
    """
    words = [str(word) for word in command]
    done = subprocess.run(words, input=(secret or "").encode(), capture_output=True, check=False)
    if done.returncode not in fine:
        cause = done.stderr.decode(errors="replace").strip()[-200:]
        raise RefusalError(f"{words[0]} failed: {cause}")
    return done.returncode
