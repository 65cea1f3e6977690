"""The manual is true: its code runs, its links lead somewhere, and its references are complete."""

import inspect
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest
from typer.main import get_command

import edgeopt as eo
from edgeopt.cli.app import build_app

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def commands_in(script):
    """The arguments of each `edgeopt` call in a shell block."""
    lines = re.split(r"\n|&&", script.replace("\\\n", " "))
    calls = (shlex.split(line, comments=True) for line in lines if line.strip().startswith("edgeopt "))
    return [call[1:] for call in calls]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@each([page for page in PAGES if "```python" in page.read_text()])
def test_a_pages_code_runs(path, folder, cli, monkeypatch):
    """In the tutorial the commands run too, and a block is saved if the text before it names its file."""
    text, script = path.read_text(), ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", script)
    for block in BLOCK.finditer(text):
        language, body = block.groups()
        before = text[: block.start()]
        if path.name == "tutorial.md":
            if language == "sh":
                for arguments in commands_in(body):
                    outcome = cli(*arguments)
                    assert outcome.code == 0, (arguments, outcome.err)
            elif language == "text":  # lines that the last command printed
                for line in body.splitlines():
                    assert " ".join(line.split()) in " ".join(outcome.out.split())
            elif file := re.search(r"`(\w+\.(?:py|csv|toml))`", before.rstrip().rpartition("\n\n")[2]):
                Path(file[1]).write_text(body)
        if language == "python":
            exec(compile("\n" * (before.count("\n") + 1) + body, path, "exec"), vars(script))


@each(sorted((ROOT / "examples").glob("*.py")))
def test_an_example_runs(path, folder, monkeypatch):
    monkeypatch.setattr(sys, "argv", [path.name])
    runpy.run_path(f"examples/{path.name}", run_name="__main__")


def anchors(page):
    """As GitHub spells them."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each(PAGES)
def test_links_lead_somewhere(path):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", path.read_text()))
    broken = []
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = path.parent / file if file else path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert not broken


def options_by_command(group=None, prefix=""):
    for name, command in (group or get_command(build_app())).commands.items():
        if hasattr(command, "commands"):
            yield from options_by_command(command, f"{name} ")
        else:
            spellings = (word for option in command.params for word in option.opts + option.secondary_opts)
            yield prefix + name, {word for word in spellings if word.startswith("-")}


OPTIONS = dict(options_by_command())


@each(PAGES)
def test_commands_shown_have_real_options(path):
    scripts = "\n".join(body for language, body in BLOCK.findall(path.read_text()) if language == "sh")
    for arguments in commands_in(scripts):
        name = " ".join(arguments[: 2 if arguments[0] == "import" else 1])
        used = {word for word in arguments if word.startswith("--")} - {"--help", "--version"}
        assert not used or used <= OPTIONS[name], arguments


def first_cells(text):
    """What stands in backticks in the first column of the tables."""
    return re.findall(r"`(.*?)`", " ".join(re.findall(r"^\| (.*?) \|", text, re.MULTILINE)))


def test_the_command_reference_is_complete():
    sections = (section.split("\n", 1) for section in (DOCS / "commands.md").read_text().split("\n## ")[1:])
    listed = {name: {word for word in first_cells(text) if word.startswith("-")} for name, text in sections}
    assert listed == OPTIONS


def test_the_api_reference_is_complete():
    entries = [re.findall(r"\w+", cell) for cell in first_cells((DOCS / "api.md").read_text())]
    assert sorted(name for name, *_ in entries) == sorted(eo.__all__)
    for name, *arguments in entries:
        assert not arguments or set(arguments) <= set(inspect.signature(getattr(eo, name)).parameters), name
