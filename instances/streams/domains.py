"""Labelled source domains and a target domain, from which streams of either setting are made."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ..errors import InputError
from ..votes import Signs
from .stream import Features, Stream, check_stream_size, checked_features
from .views import draw_views


class Domain(NamedTuple):
    features: Features
    labels: Signs


@dataclass(frozen=True, eq=False, repr=False)
class Domains:
    """All domains have the same columns."""

    target: Domain
    sources: Mapping[str, Domain]
    origin: str

    def __post_init__(self) -> None:
        if not len(self.target.labels):
            raise InputError("the target domain has no samples")
        check_stream_size(len(self.target.labels), len(self.sources), "samples x source domains")
        for name, source in self.sources.items():
            if len(np.unique(source.labels)) != 2:
                raise InputError(f"source domain {name!r} needs samples of both labels to train a classifier")

    def standardised(self) -> Self:
        """Each feature with deviation 1 and, unless sparse, mean 0 over all domains, after a constant one.

        PA-I needs this of raw measurements: it has no intercept, and follows the largest column.
        """
        from sklearn.preprocessing import StandardScaler, add_dummy_feature

        scaler = StandardScaler(with_mean=not sparse.issparse(self.target.features))
        for domain in (self.target, *self.sources.values()):
            scaler.partial_fit(domain.features)

        def rescaled(domain: Domain) -> Domain:
            return Domain(
                checked_features(add_dummy_feature(scaler.transform(domain.features))), domain.labels
            )

        sources = {name: rescaled(source) for name, source in self.sources.items()}
        return replace(self, target=rescaled(self.target), sources=sources)

    def stream(self, setting: str = "homogeneous", share: float | None = None, seed: int = 0) -> Stream:
        """The target's samples in their order, with one linear SVM for each source as offline classifiers.

        In the heterogeneous setting each SVM sees `share` of the features, which `seed` picks.
        """
        from sklearn.svm import LinearSVC

        views = draw_views(setting, len(self.sources), self.target.features.shape[1], share, seed)
        classifiers = [
            LinearSVC(random_state=0).fit(features if views is None else features[:, views[k]], labels)
            for k, (features, labels) in enumerate(self.sources.values())
        ]
        return Stream.from_classifiers(*self.target, classifiers, views, self.origin)

    def __repr__(self) -> str:
        return (
            f"{self.origin}: {len(self.target.labels):,} target samples, {len(self.sources)} source domains"
        )
