"""The folders use one another as the table in docs/architecture.md says."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def levels() -> dict[str, int]:
    """Each folder's row in the table, from the top."""
    cells = re.findall(r"^\| (`(?:app|src)/[^|]*)\|", (ROOT / "docs/architecture.md").read_text(),
                       re.MULTILINE)
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"(\w+)/`", cell)}


def includes(folder: Path) -> list[tuple[Path, str]]:
    """Each file under `folder` with each of the project's private headers that it names."""
    files = [file for file in folder.rglob("*") if file.suffix in (".cpp", ".hpp", ".cu", ".cuh")]
    assert files
    return [(file.relative_to(ROOT), header) for file in files
            for header in re.findall(r'^ *# *include "(.*?)"', file.read_text(), re.MULTILINE)
            if not header.startswith("pxcmp/")]


def test_each_folder_of_the_library_uses_only_those_below_it() -> None:
    level = levels()
    for folder in filter(Path.is_dir, (ROOT / "src").iterdir()):
        allowed = {folder.name, *(name for name in level if level[name] > level[folder.name])}
        assert [(file, header) for file, header in includes(folder)
                if header.split("/")[0] not in allowed] == []


def test_the_program_sees_only_the_public_headers() -> None:
    assert [(file, header) for file, header in includes(ROOT / "app")
            if ".." in header or not (ROOT / "app" / header).exists()] == []


def test_the_public_headers_need_no_private_one() -> None:
    assert includes(ROOT / "include") == []
