"""Time and peak memory of the commands that make instances, and of their refusals, under a 2 GB cap."""

import json
import os
import resource
import subprocess
import sys
import time
import zipfile
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

CAP = 2 * 1024**3
EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "network"
CSV = "import csv -o out.npz --edges edges.csv --arrivals"


def write_inputs():
    import numpy as np
    import pandas as pd

    import edgeopt as eo
    from edgeopt.instances.files import to_fields

    rng = np.random.default_rng(0)
    edges = pd.DataFrame({"name": [f"e{at}" for at in range(25)], "lat": rng.random(25), "lon": 0.0})
    edges.to_csv("edges.csv", index=False)
    for count in (10**4, 10**5, 10**6):
        times = pd.Timestamp("2024-03-01") + pd.to_timedelta(rng.integers(0, 10 * count, count), "s")
        pd.DataFrame({"time": times, "edge": rng.choice(edges["name"], count)}).to_csv(f"{count}.csv")

    fields = to_fields(eo.generate("tiny"))
    np.savez("pickle.npz", **fields | {"origin": np.array([{}])})
    np.savez_compressed("large.npz", **fields | {"capacity": np.zeros(60_000_000, np.int64)})
    Path("cut.npz").write_bytes(Path("pickle.npz").read_bytes()[:-100])
    Path("newer.json").write_text(json.dumps({"format": 2}))
    Path("long.csv").write_text("slot,edge\n" + "1,e1\n" * 20_000_000)
    with zipfile.ZipFile("outside.npz", "w") as archive:
        archive.writestr("../delay.npy", b"")
    with zipfile.ZipFile("shape.npz", "w") as archive, archive.open("delay.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(member, header)
    packed = zipfile.ZipFile("bomb.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with packed, packed.open("delay.npy", "w", force_zip64=True) as member:
        member.writelines(bytes(10**7) for _ in range(250))
    Path("bomb.xlsx").symlink_to("bomb.npz")


def imports():
    example = " ".join(f"--{name} example/{name}.csv" for name in ("edges", "arrivals", "prices"))
    yield "`generate tiny`", "generate tiny -o out.npz"
    yield "`generate city`, with a stream", "generate city -o out.npz --stream stream.npz"
    yield "the same for ten days", "generate city --slots 960 -o out.npz --stream stream.npz"
    yield "`import csv`, the example", f"import csv {example} -o out.npz"
    for count in (10**4, 10**5, 10**6):
        yield f"`import csv`, {count:,} events", f"{CSV} {count}.csv"
    if Path("data").exists():
        eua = "--edges data/eua/site-optus-melbCBD.csv --arrivals data/eua/users-melbcbd-generated.csv"
        london = "import london data/london --prices data/comed -o out.npz"
        posts = "--newsgroups data/20newsgroups --vocabulary data/20newsgroups --protocol paper"
        yield "`import csv`, EUA", f"import csv {eua} -o out.npz"
        yield "`import london`, 25 stations", london
        yield "`import london`, all 268", f"{london} --stations all"
        yield "`import london`, 25 stations and 8,843 posts", f"{london} {posts}"


REFUSALS = [
    ("A declared shape of 10^6 x 10^6", "solve shape.npz"),
    ("An `.npz` that unpacks to 2.5 GB", "solve bomb.npz"),
    ("An array of 60 million capacities", "solve large.npz"),
    ("A truncated `.npz`", "solve cut.npz"),
    ("A pickle in an `.npz`", "solve pickle.npz"),
    ("A member outside the archive's folder", "solve outside.npz"),
    ("Format 2", "solve newer.json"),
    ("A workbook that unpacks to 2.5 GB", f"{CSV} bomb.xlsx"),
    ("A CSV file of 40 million cells", f"{CSV} long.csv"),
    ("A billion slots", "generate city --slots 1000000000 -o out.npz"),
]


def print_table(title, jobs, expected_exit):
    print(f"\n| {title} | Seconds | Peak MB |\n|---|---|---|")
    for name, arguments in jobs:
        start = time.perf_counter()
        with subprocess.Popen(
            [Path(sys.executable).with_name("edgeopt"), *arguments.split()],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        ) as process:
            errors = process.stderr.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) != expected_exit:
            sys.exit(f"edgeopt {arguments} did not exit with {expected_exit}:\n{errors}")
        print(f"| {name} | {time.perf_counter() - start:.1f} | {usage.ru_maxrss / 1024:.0f} |", flush=True)


if __name__ == "__main__":
    data = Path(os.environ.get("EDGEOPT_DATA", "no data")).resolve()
    with TemporaryDirectory() as folder, chdir(folder):
        Path("example").symlink_to(EXAMPLE)
        Path("data").symlink_to(data)
        # Apart, because a child's peak memory starts from its parent's.
        writer = get_context("fork").Process(target=write_inputs)
        writer.start()
        writer.join()
        print_table("Command", imports(), expected_exit=0)
        print_table("Refused input", REFUSALS, expected_exit=2)
