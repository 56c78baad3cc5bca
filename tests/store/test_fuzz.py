import subprocess
import sys
from pathlib import Path


def test_the_readers_survive_mangled_files_under_a_memory_cap():
    command = [sys.executable, "-m", "tests.fuzz", "1000"]
    outcome = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    for words in "survived", "('open_bundle', 'read')", "('table', 'read')", "('table', 'refused')":
        assert words in outcome
