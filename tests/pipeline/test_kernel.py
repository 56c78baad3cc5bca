import subprocess
import sys


def test_a_cache_emptied_by_a_power_cut_is_rebuilt(tmp_path):
    (tmp_path / "twice.py").write_text(
        "from pipeline.kernel import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
    )
    command = [sys.executable, "-c", "import twice; print(twice.twice(21))"]
    subprocess.run(command, cwd=tmp_path, check=True)
    files = list(tmp_path.rglob("*.nb[ci]"))
    assert files
    for file in files:
        file.write_bytes(b"")
    assert subprocess.check_output(command, cwd=tmp_path) == b"42\n"
