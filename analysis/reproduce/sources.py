"""What the experiments run on: real data where it is given, and synthetic data elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self

from ...instances.errors import InputError
from ...instances.generators import generate
from ...instances.importers.london.day import import_london
from ...instances.importers.newsgroups import newsgroups_domains
from ...instances.importers.tables.folders import TABLE_SUFFIXES, file_in
from ...instances.importers.wine import wine_domains
from ...instances.instance import Instance
from ...instances.streams.generator import generate_stream
from ...instances.streams.stream import Stream

StreamMaker = Callable[..., Stream]  # takes `setting` and `share`
_LAYOUT = {
    "london": "london",
    "prices": "comed",
    "newsgroups": "20newsgroups",
    "vocabulary": "20newsgroups/vocabulary.txt",
    "wine": "wine",
    "wesad": "stress/wesad*.csv",
    "elec": "stress/elec*.csv",
}
_NEEDS = {"prices": "london", "vocabulary": "newsgroups"}


@dataclass(frozen=True)
class Sources:
    """Paths of real data. docs/reproduce.md says what each one feeds."""

    london: str | Path | None = None
    prices: str | Path | None = None
    newsgroups: str | Path | None = None
    vocabulary: str | Path | None = None
    wine: str | Path | None = None
    wesad: str | Path | None = None
    elec: str | Path | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            path, partner = getattr(self, field.name), _NEEDS.get(field.name)
            if path and not Path(path).exists():
                raise InputError(f"{field.name}: {path}: no such file or folder")
            if path and partner and not getattr(self, partner):
                raise InputError(f"{field.name} ({path}) would change nothing without {partner}")

    @classmethod
    def within(cls, folder: str | Path, **given: str | Path | None) -> Self:
        """Whatever `folder` holds under the usual names. A path that is `given` wins."""
        paths = {name: path for name, path in given.items() if path}
        found = {name: sorted(Path(folder).glob(pattern)) for name, pattern in _LAYOUT.items()}
        if not any(found.values()):
            raise InputError(f"{folder}: found no data; expected any of {', '.join(_LAYOUT.values())} in it")
        for name, matches in found.items():
            if name not in paths and len(matches) > 1:
                raise InputError(
                    f"{folder}: {len(matches)} files match {_LAYOUT[name]}; name the one for {name}"
                )
        return cls(**{name: matches[0] for name, matches in found.items() if matches} | paths)

    @property
    def network(self) -> str:
        if not self.london:
            return "the synthetic city"
        return f"London's stations with {'real' if self.prices else 'synthetic'} prices"

    def day(self, setting: str, seed: int, slots: int) -> Instance:
        """The first `slots` of what `import london` or `generate city` makes from this seed."""
        if self.london:
            day = import_london(self.london, prices=self.prices, seed=seed, setting=setting).instance
        else:
            day = generate("city", seed, setting=setting)
        by_slot = ("capacity", "arrivals", "classifier_cost", "hub_cost", "slot_times")
        return replace(
            day, **{name: rows[:slots] for name in by_slot if (rows := getattr(day, name)) is not None}
        )

    def streams(self, protocol: str) -> dict[str, StreamMaker]:
        """By the data's name."""
        makers: dict[str, StreamMaker] = {}
        if self.newsgroups:
            words = self.vocabulary and file_in(self.vocabulary, "the vocabulary", (".txt",), ("vocab",))
            makers["20 Newsgroups"] = newsgroups_domains(self.newsgroups, words, protocol).stream
        if self.wine:
            makers["Wine Reviews"] = wine_domains(file_in(self.wine, "the reviews", TABLE_SUFFIXES)).stream
        return makers or {"synthetic stream": generate_stream}
