"""Formats and lints templates, styles and scripts: those given, or all that `unformatted.txt` leaves."""

import argparse
import subprocess
import sys
from pathlib import Path

import cssbeautifier
import jsbeautifier

LONGEST_LINE = 120
UNFORMATTED = Path(".ci/unformatted.txt")
_OPTIONS = {"indent_size": 2, "end_with_newline": True}


def covered() -> list[Path]:
    listed = {Path(line) for line in UNFORMATTED.read_text().splitlines() if not line.startswith("#")}
    if gone := sorted(str(path) for path in listed if not path.exists()):
        sys.exit(f"Take these out of {UNFORMATTED}, since they are gone: {', '.join(gone)}")
    found = {
        *Path("templates").rglob("*.html"),
        *Path("static").rglob("*.css"),
        *Path("static").rglob("*.js"),
    }
    return sorted(found - listed)


def beautified(path: Path, text: str) -> str:
    if path.suffix == ".css":
        return cssbeautifier.beautify(text, _OPTIONS | {"selector_separator_newline": False})
    return jsbeautifier.beautify(text, _OPTIONS | {"brace_style": "collapse,preserve-inline"})


def faults(paths: list[Path], *, check: bool) -> list[str]:
    found = []
    if templates := [path for path in paths if path.suffix == ".html"]:
        djlint = [sys.executable, "-m", "djlint", *templates]
        if not check:
            subprocess.run([*djlint, "--reformat", "--quiet"], check=False)
        if subprocess.run([*djlint, "--check", "--lint"], check=False).returncode:
            found.append("djLint found the faults above.")
    for path in paths:
        text = path.read_text(encoding="utf-8")
        if path.suffix != ".html" and text != (wanted := beautified(path, text)):
            if check:
                found.append(f"{path} is not formatted. Run: make format")
            else:
                path.write_text(text := wanted, encoding="utf-8")
        # No formatter can break every long line.
        found += [
            f"{path}:{number} is longer than {LONGEST_LINE} characters."
            for number, line in enumerate(text.splitlines(), 1)
            if len(line) > LONGEST_LINE
        ]
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--check", action="store_true", help="change nothing")
    arguments = parser.parse_args()
    sys.exit("\n".join(faults(arguments.paths or covered(), check=arguments.check)) or 0)
