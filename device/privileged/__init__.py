"""The root units' side. It runs as root, so it imports only the standard library."""

import subprocess


class RefusalError(Exception):
    """Its message is a word that the daemon knows, or else a cause for people."""


def run(*command: object, secret: str | None = None, fine: tuple[int, ...] = (0,)) -> int:
    """A secret goes through standard input, as a command line is visible to all."""
    words = [str(word) for word in command]
    done = subprocess.run(words, input=(secret or "").encode(), capture_output=True, check=False)
    if done.returncode not in fine:
        cause = done.stderr.decode(errors="replace").strip()[-200:]
        raise RefusalError(f"{words[0]} failed: {cause}")
    return done.returncode
