"""20 Newsgroups as Section VI-A of Zhu et al. uses it: comp.* is +1 and sci.* is -1."""

from itertools import product
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np

from ..errors import InputError, blaming, check_number, known
from ..streams.domains import Domain, Domains
from ..streams.stream import Stream
from .archives import check_unpacked_size, is_archive, read_archive

COMP = (
    "comp.graphics",
    "comp.os.ms-windows.misc",
    "comp.sys.ibm.pc.hardware",
    "comp.sys.mac.hardware",
    "comp.windows.x",
)
SCI = ("sci.crypt", "sci.electronics", "sci.med", "sci.space")
GROUPS = COMP + SCI
ONLINE_PAIR = ("comp.windows.x", "sci.space")  # the one pair that has no offline classifier
PROTOCOLS = ("held-out", "paper")


class _Post(NamedTuple):
    part: str  # "train" or "test" of the by-date split, or "" in a copy that is not split
    group: str
    text: str


def newsgroups_stream(
    path: str | Path | None = None,
    vocabulary: str | Path | None = None,
    *,
    setting: str = "homogeneous",
    protocol: str = "held-out",
    share: float | None = None,
    seed: int = 0,
) -> Stream:
    """The stream of `newsgroups_domains`, with its 19 offline SVMs."""
    return newsgroups_domains(path, vocabulary, protocol, seed).stream(setting, share, seed)


def newsgroups_domains(
    path: str | Path | None = None,
    vocabulary: str | Path | None = None,
    protocol: str = "held-out",
    seed: int = 0,
) -> Domains:
    """TF-IDF features of the posts in a folder or archive; with no path, scikit-learn downloads them.

    `held-out` trains on the by-date training part and streams the test part. `paper` trains on all the posts
    and streams the same ones. Without a `vocabulary` file, the words are those of the training posts.
    `seed` picks the order of the streamed posts.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    check_number("seed", seed, whole=True)
    overlap = known(protocol, PROTOCOLS, "protocol") == "paper"
    words = None if vocabulary is None else _read_vocabulary(Path(vocabulary))
    with blaming(path or "20 Newsgroups, fetched by scikit-learn"):
        posts = sorted(_fetch_posts() if path is None else _read_posts(Path(path)))
        training = _pick(posts, None if overlap else "train")
        streamed = training if overlap else _pick(posts, "test")
        vectorizer = TfidfVectorizer(vocabulary=words)
        try:
            features = vectorizer.fit_transform(post.text for post in training)
        except ValueError:
            raise InputError("the posts hold no words") from None
    if not features.nnz:
        raise InputError(f"{vocabulary}: none of its words is in the posts; it must hold one word a line")

    groups, labels = np.array([post.group for post in training]), _labels(training)
    members = {pair: np.isin(groups, pair) for pair in product(COMP, SCI) if pair != ONLINE_PAIR}
    sources = {" / ".join(pair): Domain(features[rows], labels[rows]) for pair, rows in members.items()}
    target = features if overlap else vectorizer.transform(post.text for post in streamed)
    how = "paper protocol: the offline classifiers were trained on the stream" if overlap else "held-out"
    order = np.random.default_rng(seed).permutation(len(streamed))
    return Domains(Domain(target[order], _labels(streamed)[order]), sources, f"20 Newsgroups, {how}")


def _labels(posts: list[_Post]) -> np.ndarray:
    return np.array([1 if post.group in COMP else -1 for post in posts], dtype=np.int8)


def _pick(posts: list[_Post], part: str | None) -> list[_Post]:
    picked = [post for post in posts if part in (None, post.part)]
    if posts and not picked:
        raise InputError(
            f"it has no 20news-bydate-{part} folder, which the held-out protocol needs; "
            "give the folder or archive that holds both parts, or use the paper protocol"
        )
    if missing := sorted(set(GROUPS) - {post.group for post in picked}):
        raise InputError(f"it has no {part + ' ' if part and posts else ''}posts of {', '.join(missing)}")
    return picked


def _read_posts(path: Path) -> list[_Post]:
    path.stat()  # so that a missing path is called missing
    files = _read_folder(path) if path.is_dir() else read_archive(path, _is_post)
    return [_Post(_part_of(name), name.parent.name, text.decode("latin-1")) for name, text in files.items()]


def _read_folder(folder: Path) -> dict:
    """The posts up to two folders down, or else those in the folder's only archive."""
    patterns = (f"{'*/' * depth}{group}/*" for depth in range(3) for group in GROUPS)
    paths = [
        path for pattern in patterns for path in folder.glob(pattern) if _is_post(path) and path.is_file()
    ]
    archives = [path for path in folder.iterdir() if is_archive(path)]
    if not paths and len(archives) == 1:
        with blaming(archives[0].name):
            return read_archive(archives[0], _is_post)
    check_unpacked_size(sum(path.stat().st_size for path in paths), len(paths))
    return {path: path.read_bytes() for path in paths}


def _is_post(path: PurePath) -> bool:
    """Posts are named by number, unlike the files that operating systems leave beside them."""
    return path.parent.name in GROUPS and path.stem.isdigit()


def _part_of(path: PurePath) -> str:
    return next((part for part in ("train", "test") if path.parent.parent.name.lower().endswith(part)), "")


def _fetch_posts() -> list[_Post]:
    from sklearn.datasets import fetch_20newsgroups

    posts = []
    for part in ("train", "test"):
        try:
            fetched = fetch_20newsgroups(subset=part, categories=GROUPS)
        except OSError as error:
            raise InputError(f"the download failed ({error}); give the path of a copy instead") from None
        groups = (fetched.target_names[index] for index in fetched.target)
        posts += [_Post(part, group, text) for group, text in zip(groups, fetched.data, strict=True)]
    return posts


def _read_vocabulary(path: Path) -> list[str]:
    with blaming(path):
        check_unpacked_size(path.stat().st_size)
        try:
            words = path.read_text(encoding="utf-8-sig").lower().split()
        except UnicodeDecodeError:
            raise InputError("the vocabulary must be UTF-8 text, one word a line") from None
        if not words:
            raise InputError("the vocabulary is empty")
    return list(dict.fromkeys(words))
