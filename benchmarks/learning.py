"""The tables of docs/learning.md. EDGEOPT_DATA must name the folder of real data.

python benchmarks/learning.py          times, against river (uv sync --group benchmarks)
python benchmarks/learning.py rates    mistake rates, which do not depend on the machine
"""

import os
import sys
import timeit
from functools import cache, partial
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from tables import print_table

import edgeopt as eo
from edgeopt.analysis.learning.comparison import vary_share
from edgeopt.instances.importers.newsgroups import newsgroups_domains
from edgeopt.instances.importers.wine import wine_domains

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.otl import BOOKS_DVD_LEARNERS, books_dvd_streams, mistakes_with_ties_as_positive

THETAS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.92, 0.94, 0.96, 0.98, 0.99)
TRANSFER = ("stacked", "paper", "pa", "paio", "homotl-1", "homotl-2", "homotl-fixed", "omtl-mc")


def data():
    if "EDGEOPT_DATA" not in os.environ:
        sys.exit("Set EDGEOPT_DATA to the folder of real data")
    return Path(os.environ["EDGEOPT_DATA"])


@cache
def domains(name):
    if name == "wine":
        return wine_domains(data() / "wine" / "wine_dataset.csv")
    return newsgroups_domains(data() / "20newsgroups", data() / "20newsgroups" / "vocabulary.txt", name)


def percent(estimate):
    return f"{100 * estimate.mean:.2f} ± {100 * (estimate.high - estimate.mean):.2f}"


def print_times():
    import river
    from river.linear_model import PAClassifier

    stream, split = domains("paper").stream(), domains("paper").stream("heterogeneous")
    columns, values = stream.features.indices.tolist(), stream.features.data.tolist()
    posts = [dict(zip(columns[a:b], values[a:b], strict=True)) for a, b in pairwise(stream.features.indptr)]
    labels = (stream.labels > 0).tolist()

    def rivers():
        model, mistakes = PAClassifier(C=5, mode=1, learn_intercept=False), 0
        for post, label in zip(posts, labels, strict=True):
            mistakes += model.predict_one(post) != label
            model.learn_one(post, label)
        return mistakes

    runs = {
        f"river {river.__version__}, PA-I": rivers,
        "`pa`": lambda: eo.learn(stream, "pa").mistakes,
        "`paper`, Algorithm 4": lambda: eo.learn(stream, "paper").mistakes,
        "`paper`, Algorithm 8": lambda: eo.learn(split, "paper").mistakes,
        "`stacked`": lambda: eo.learn(stream, "stacked").mistakes,
    }
    mistakes = [run() for run in runs.values()]  # which also compiles the kernels
    seconds = [min(timeit.repeat(run, number=1, repeat=5)) for run in runs.values()]
    print_table(
        ("Learner", "Mistakes", "Milliseconds", "Times as fast as river"),
        [
            (name, count, f"{1000 * time:.0f}", f"{seconds[0] / time:.1f}")
            for name, count, time in zip(runs, mistakes, seconds, strict=True)
        ],
    )


def print_comparison(setting, learners):
    streams = [domains(name).stream(setting) for name in ("held-out", "paper", "wine")]
    results = [eo.compare_learners(stream, learners) for stream in streams]
    rows = [(f"`{name}`", *(percent(result.rate(name)) for result in results)) for name in learners]
    if setting == "homogeneous":
        rows.append(("`paper`, best `theta` in hindsight", *map(best_theta, streams)))
    alone = (eo.Votes(np.sign(stream.offline_scores), stream.labels) for stream in streams)
    rates = (f"{100 * votes.classifier_mistakes().min() / votes.n_samples:.2f}" for votes in alone)
    rows.append(("Best offline classifier, on the whole stream", *rates))
    print_table((setting.title(), "Newsgroups, `held-out`", "Newsgroups, `paper`", "Wine Reviews"), rows)


def best_theta(stream):
    result = eo.compare_learners(stream, [f"paper:theta={theta}" for theta in THETAS])
    best = min(result.mistakes, key=result.rate)
    return f"{percent(result.rate(best))} ({best.partition('=')[2]})"


def print_shares():
    shares, rows = (0.05, 0.1, 0.25, 0.5, 0.75, 1), []
    for name, title in (("held-out", "Newsgroups"), ("wine", "Wine Reviews")):
        learners = ("stacked", "paper", "hetotl")
        study = vary_share(partial(domains(name).stream, "heterogeneous"), shares, learners=learners)
        for learner in learners:
            rates = (f"{100 * result.rate(learner).mean:.2f}" for result in study.comparisons.values())
            rows.append((f"{title}, `{learner}`", *rates))
    print_table(("Share", *shares), rows)


def print_outside_checks():
    table = loadmat(data() / "otl" / "svmguide3.mat")["data"]
    stream = eo.Stream.from_classifiers(table[:, 1:], table[:, 0])
    rates = [eo.learn(stream.shuffled(seed), "pa", C=1 / 16).mistake_rate for seed in range(20)]
    print(f"svmguide3, PA-I: {np.mean(rates):.4f} ± {np.std(rates, ddof=1):.4f}\n")

    rates = {spec: [] for spec in (*BOOKS_DVD_LEARNERS, "stacked:width=8")}
    for stream, spec in product(books_dvd_streams(data()), rates):
        run = eo.learn(stream, spec, kernel="gaussian")
        rates[spec].append(100 * mistakes_with_ties_as_positive(run) / run.n_samples)
    cells = (f"{np.mean(each):.2f} ± {np.std(each, ddof=1):.2f}" for each in rates.values())
    print_table([f"`{spec.partition(':')[0]}`" for spec in rates], [cells])


if __name__ == "__main__":
    if sys.argv[1:] == ["rates"]:
        print_comparison("homogeneous", (*TRANSFER, "homotl-1:sources=flat", "homotl-2:sources=flat"))
        print_comparison("heterogeneous", (*TRANSFER, "hetotl", "hetotl:combine=mean", "ohkt"))
        print_shares()
        print_outside_checks()
    else:
        print_times()
