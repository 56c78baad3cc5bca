"""A package holds every Python library, as wheels for Debian 13's Python, and installs offline."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
VERSION: str = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
ARCHITECTURES = {"arm64": "aarch64", "amd64": "x86_64"}
# An upgrade has no network, so nothing may be added here. What is new can only be recommended.
DEPENDS = (
    *(
        "python3 (>= 3.13)",
        "python3 (<< 3.14)",
        "libstdc++6",
        "systemd (>= 257)",
        "udev",
        "dbus",
        "kmod",
    ),
    *("libpam-systemd", "cryptsetup-bin", "dmsetup", "e2fsprogs", "mount", "openssl", "tzdata"),
    *("dosfstools", "exfatprogs"),  # a stick that was pulled out is checked before it is mounted
    *("cage", "chromium", "fonts-inter", "fonts-dejavu-core"),
)
_ROOT_UNITS = ("vault", "clock", "eject", "power", "upgrade")
_CONTROL = """Package: lesionary
Version: {version}
Architecture: {architecture}
Maintainer: The Lesionary project
Section: science
Priority: optional
Installed-Size: {kilobytes}
Depends: {depends}
Recommends: python3-lgpio, python3-picamera2, wlr-randr
Description: bedside encyclopedia of skin lesions
 It turns this computer into an appliance: it takes over the screen, turns off
 swap, and puts an encrypted volume in the disk's free space.
"""


def run(*command: object) -> None:
    """Run a program, and raise if it fails."""
    subprocess.run([str(word) for word in command], check=True)


def stage(architecture: str, out: Path) -> Path:
    """Lay out the package's files."""
    tree = out / f"package-{architecture}"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(Path(__file__).with_name("files"), tree)
    code, pip = tree / "usr/lib/lesionary", (sys.executable, "-m", "pip", "--quiet")
    machine = ARCHITECTURES[architecture]
    tags = [f"manylinux2014_{machine}", *(f"manylinux_2_{n}_{machine}" for n in range(17, 42))]
    with TemporaryDirectory() as wheels:
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", wheels, ROOT)
        run(
            *(*pip, "install", "--target", code, "--no-compile", "--only-binary=:all:"),
            *("--python-version=3.13", *(f"--platform={tag}" for tag in tags)),
            *("--constraint", ROOT / "constraints.txt", *Path(wheels).iterdir()),
        )
    for unused in [code / "bin", *code.glob("*/**/tests")]:
        shutil.rmtree(unused, ignore_errors=True)
    for record in code.glob("*.dist-info/direct_url.json"):  # it names the builder's folders
        record.unlink()
    _stage_units(tree)
    return tree


def _stage_units(tree: Path) -> None:
    source, units = ROOT / "systemd", "usr/lib/systemd/system"
    copies = [
        (p.name, f"{units}/{p.name}") for p in source.glob("*lesionary*") if p.suffix != ".rules"
    ]
    copies += [(p.name, f"usr/lib/udev/rules.d/{p.name}") for p in source.glob("*.rules")]
    for name in "lesionary", "lesionary-nightly":
        copies.append(("sandbox.conf", f"{units}/{name}.service.d/sandbox.conf"))
    for name in _ROOT_UNITS:
        copies.append(("root.socket", f"{units}/lesionary-{name}.socket"))
        copies.append(("root.conf", f"{units}/lesionary-{name}@.service.d/root.conf"))
    for name, target in copies:
        (tree / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, tree / target)


def seal(
    tree: Path, architecture: str, out: Path, key: Path, version: str = VERSION, level: int = 9
) -> Path:
    """Build the package and its signature. A device trusts the key of the version that it runs."""
    if not key.exists():
        key.parent.mkdir(parents=True, exist_ok=True)
        key.touch(0o600)
        run(
            "openssl",
            "genpkey",
            "-algorithm",
            "EC",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-out",
            key,
        )
        print(f"Made the signing key {key}. Keep it: devices accept only upgrades that it signed.")
    code = tree / "usr/lib/lesionary"
    run("openssl", "pkey", "-in", key, "-pubout", "-out", code / "upgrade-key.pem")
    (code / "version").write_text(f"{version}\n")
    kilobytes = sum(path.stat().st_size for path in tree.rglob("*")) // 1000
    control = _CONTROL.format(
        version=version, architecture=architecture, kilobytes=kilobytes, depends=", ".join(DEPENDS)
    )
    (tree / "DEBIAN/control").write_text(control)
    run("chmod", "-R", "u=rwX,go=rX", tree)
    package = out / f"lesionary_{version}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zzstd", f"-z{level}", "--build", tree, package)
    run("openssl", "dgst", "-sha256", "-sign", key, "-out", f"{package}.sig", package)
    return package
