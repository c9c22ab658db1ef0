import ast
import shutil
import sysconfig
import zipfile

import pytest
from support import FAST, ROOT, html

MAPPED = ("project", "spiders", "middlewares", "pipelines", "extractors")


def sources(folder):
    return [
        path
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    ]


@pytest.mark.parametrize("folder", ["corpusmith", *MAPPED])
def test_no_module_imports_one_of_the_mapped_folders(folder):
    forbidden = tuple(f"{prefix}{name}." for name in MAPPED for prefix in ("corpusmith.", ""))
    for path in (path for path in sources(folder) if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert getattr(node, "level", 0) <= 1, path
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                assert not any(
                    f"{module}{alias.name}.".startswith(forbidden) for alias in node.names
                ), path


@pytest.mark.slow
def test_the_wheel_holds_every_file_and_runs_the_main_job_by_itself(work, site, fresh):
    shutil.copytree(
        ROOT,
        work.folder / "clone",
        ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "tests", "*.db*"),
    )
    work.shell(
        "python",
        "-c",
        "from setuptools import build_meta; build_meta.build_wheel('..')",
        cwd="clone",
    )
    with zipfile.ZipFile(next(work.folder.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info" not in name}
        wheel.extractall(work.folder / "unpacked")
    expected = {
        f"corpusmith/{path.relative_to(ROOT)}" for folder in MAPPED for path in sources(folder)
    }
    assert packed == expected | {str(path.relative_to(ROOT)) for path in sources("corpusmith")}
    # Without site.py the editable install is out of reach, and the dependencies are not.
    work.env["PYTHONPATH"] = f"{work.folder / 'unpacked'}:{sysconfig.get_path('purelib')}"
    site.pages["/"] = html(wanted := fresh())
    work.shell("python", "-S", "-m", "corpusmith", "crawl", site.url, *FAST)
    assert work.sentences() == sorted(wanted)


@pytest.mark.slow
def test_help_loads_nothing_heavy(work):
    imported = work.shell("python", "-X", "importtime", "-m", "corpusmith", "--help").stderr
    assert "corpusmith.cli" in imported
    assert not any(f" {name}\n" in imported for name in ("scrapy", "numpy", "pydantic", "rich"))
