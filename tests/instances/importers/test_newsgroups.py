import gzip
import io
import shutil
import tarfile
import zipfile
from pathlib import Path
from types import SimpleNamespace
from urllib.error import URLError

import numpy as np
import pytest

from edgeopt import InputError
from edgeopt.instances.importers import archives
from edgeopt.instances.importers.newsgroups import GROUPS, newsgroups_domains, newsgroups_stream

POSTS = {
    (
        part,
        group,
        number,
    ): f"{'pixel' if group.startswith('comp') else 'orbit'} caf\xe9 {part} w{index}n{number}"
    for part, count in (("train", 3), ("test", 2))
    for index, group in enumerate(GROUPS)
    for number in range(count)
}


@pytest.fixture(autouse=True)
def fetcher(monkeypatch):
    """No test reaches the network."""

    def fetch(subset, categories):
        posts = [
            (categories.index(group), text) for (part, group, _), text in POSTS.items() if part == subset
        ]
        return SimpleNamespace(
            target_names=categories, target=[at for at, _ in posts], data=[text for _, text in posts]
        )

    monkeypatch.setattr("sklearn.datasets.fetch_20newsgroups", fetch)


@pytest.fixture
def folder(tmp_path):
    for (part, group, number), text in POSTS.items():
        path = tmp_path / "news" / f"20news-bydate-{part}" / group / str(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="latin-1")
        path.with_name(f"._{number}").write_text("left by macOS")
    return tmp_path / "news"


def packed(folder, kind):
    return Path(shutil.make_archive(folder.parent / "packed" / "news", kind, folder.parent, folder.name))


@pytest.mark.parametrize(("protocol", "samples", "trained_on"), [("held-out", 18, 6), ("paper", 45, 10)])
def test_the_protocols(folder, protocol, samples, trained_on):
    domains = newsgroups_domains(folder, protocol=protocol)
    assert [len(source.labels) for source in domains.sources.values()] == [trained_on] * 19
    assert "comp.windows.x / sci.space" not in domains.sources
    stream = domains.stream()
    assert (stream.n_samples, (stream.labels == 1).sum()) == (samples, samples * 5 // 9)
    assert (stream.offline_scores * stream.labels[:, None] > 0).all()


def test_a_folder_an_archive_and_the_fetcher_give_the_same_stream(folder):
    expected = newsgroups_domains(folder).target
    archive = packed(folder, "gztar")
    for path in (None, folder.parent / "packed", archive, folder.parent, "zip", "tar"):
        target = newsgroups_domains(packed(folder, path) if path in ("zip", "tar") else path).target
        assert np.array_equal(target.features.toarray(), expected.features.toarray())
        assert np.array_equal(target.labels, expected.labels)


def test_a_vocabulary_gives_the_columns(folder, tmp_path):
    (tmp_path / "words.txt").write_bytes(b"\xef\xbb\xbfOrbit\r\n\r\nunused\r\npixel\r\norbit\r\n")
    stream = newsgroups_stream(folder, tmp_path / "words.txt", setting="heterogeneous")
    assert stream.features.toarray().tolist() == [[y < 0, 0, y > 0] for y in stream.labels]


def test_missing_pieces_are_named(folder):
    with pytest.raises(InputError, match="no 20news-bydate-test folder"):
        newsgroups_domains(folder / "20news-bydate-train")
    shutil.rmtree(folder / "20news-bydate-test" / "sci.med")
    with pytest.raises(InputError, match=r"no test posts of sci\.med"):
        newsgroups_domains(folder)
    with pytest.raises(InputError, match="No such file"):
        newsgroups_domains(folder / "nothing")


def test_a_failed_download_asks_for_a_path(monkeypatch):
    def fail(**_):
        raise URLError("no route")

    monkeypatch.setattr("sklearn.datasets.fetch_20newsgroups", fail)
    with pytest.raises(InputError, match=r"download failed.*give the path"):
        newsgroups_domains()


@pytest.mark.parametrize("kind", ["gztar", "tar", "zip"])
def test_a_truncated_archive_is_refused(folder, kind):
    path = packed(folder, kind)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 1024 * 512])
    with pytest.raises(InputError, match="truncated or damaged"):
        newsgroups_domains(path)


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("../sci.med/1", tarfile.REGTYPE, "outside"),
        ("/sci.med/1", tarfile.REGTYPE, "outside"),
        ("a\\..\\..\\1", tarfile.REGTYPE, "outside"),
        ("sci.med/1", tarfile.SYMTYPE, "a link"),
    ],
)
def test_a_member_outside_its_folder_is_refused(tmp_path, name, kind, message):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, "2"
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.addfile(member, io.BytesIO())
    with pytest.raises(InputError, match=message):
        newsgroups_domains(tmp_path / "a.tgz")
    assert [path.name for path in tmp_path.iterdir()] == ["a.tgz"]


def test_archives_past_the_limits_are_refused(tmp_path, folder, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 10)
    (tmp_path / "a.tar.gz").write_bytes(gzip.compress(bytes(2**21)))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sci.med/1", bytes(2**21))
    for path, limit in ((tmp_path / "a.tar.gz", "1 MB"), (tmp_path / "a.zip", "1 MB"), (folder, "10 files")):
        with pytest.raises(InputError, match=f"the limit of {limit}"):
            newsgroups_domains(path)
