"""Install the last commit as users do, and check `edgeopt run` in each environment. Needs uv and git.

    python benchmarks/install.py [PYTHON...]    # versions or paths; by default 3.11 and 3.13

The first Python also gets a read-only install. Root runs that as `nobody`, who must be able to start it.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
NOBODY = 65534
POLICY = """import edgeopt as eo
import analysis, models

class Mine:
    def place(self, slot):
        assert analysis.OWNER == models.OWNER == "the user"
        return eo.best_placement(slot.costs)
"""


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def build(scratch):
    call("git", "clone", ROOT, scratch / "clone")
    call("uv", "build", scratch / "clone", "--out-dir", scratch / "dist")
    return {
        "wheel": next(scratch.glob("dist/*.whl")),
        "sdist": next(scratch.glob("dist/*.tar.gz")),
        "git URL": f"git+{(scratch / 'clone').as_uri()}",
    }


def install(source, python, environment):
    call("uv", "venv", "--no-project", "--python", python, environment)
    call("uv", "pip", "install", "--python", environment, source)
    return environment


def check_run(environment, folder, variables, **user):
    """Run from a folder whose own modules have the names of edgeopt's, and write a report."""
    (folder / "analysis").mkdir(parents=True)
    folder.chmod(0o777)
    for name in ("models.py", "analysis/__init__.py"):
        (folder / name).write_text('OWNER = "the user"\n')
    (folder / "mine.py").write_text(POLICY)
    variables = {"PATH": os.defpath, "HOME": str(folder), "TMPDIR": str(folder)} | variables

    def edgeopt(line):
        return call(environment / "bin" / "edgeopt", *line.split(), cwd=folder, env=variables, **user)

    edgeopt("generate tiny -o tiny.npz")
    found = json.loads(edgeopt("run tiny.npz --policy paper --policy mine.py:Mine --out results --json"))
    assert found["optimum"]["status"] == "optimal"
    assert len(found["policies"]) == 2
    assert (folder / "results" / "report.html").is_file()


def check_read_only(environment, folder, home):
    """Return the folder that received the kernels."""
    package = next(environment.glob("lib/*/site-packages/edgeopt"))
    call("find", package, "-type", "d", "-exec", "chmod", "a-w", "{}", "+")
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    check_run(environment, folder, {"HOME": str(home)}, **user)
    return next(folder.rglob("*.nbi")).parents[1].relative_to(folder)


def main(pythons):
    os.umask(0o022)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        sources = build(scratch)
        print("| Python | Installed from | `edgeopt run` |\n|---|---|---|")
        for number, python in enumerate(pythons):
            for kind, source in sources.items():
                environment = install(source, python, scratch / f"{number}-{kind.split()[0]}")
                compiles = kind == "wheel" and number > 0  # the read-only runs compile on the first Python
                variables = {} if compiles else {"NUMBA_DISABLE_JIT": "1"}
                check_run(environment, environment.with_suffix(".work"), variables)
                print(f"| {python} | {kind} | works{'' if compiles else ', uncompiled'} |", flush=True)
        for kind, home in {"no home": "/nonexistent", "a home": scratch / "a home"}.items():
            cache = check_read_only(scratch / "0-wheel", scratch / kind, home)
            print(f"| {pythons[0]} | wheel, read-only, {kind} | works, kernels in `{cache}` |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["3.11", "3.13"])
