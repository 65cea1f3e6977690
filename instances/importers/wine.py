"""Wine Reviews as Section VI-A of Zhu et al. uses it: from a description, tell 90 points or more."""

from collections import Counter

import numpy as np

from ..errors import blaming
from ..streams.domains import Domain, Domains
from .tables import TableSource, listed, read_table

TARGET = "us"
COUNTRIES = 12
GOOD_POINTS = 90


def wine_domains(source: TableSource) -> Domains:
    """The twelve countries with the most reviews: the US is the target, and the others are the sources.

    The features are TF-IDF, fitted without labels to the descriptions from all twelve.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    table = read_table(source, ("country", "description", "points"), name="reviews")
    table = table.rows(~table.blank("country"))
    countries = np.array([country.casefold() for country in table.text("country")], dtype=object)
    sizes = Counter(countries)
    largest = sorted(sizes, key=lambda country: (-sizes[country], country))[:COUNTRIES]
    if TARGET not in largest or len(largest) < 2:
        raise table.error(f"the largest countries must be US and some others, but are {listed(largest)}")
    kept = np.isin(countries, largest)
    table, countries = table.rows(kept), countries[kept]
    labels = np.where(table.numbers("points") >= GOOD_POINTS, 1, -1).astype(np.int8)
    descriptions = table.text("description")
    try:
        features = TfidfVectorizer().fit_transform(descriptions)
    except ValueError:
        raise table.error("the descriptions hold no words") from None
    domains = {name: Domain(features[countries == name], labels[countries == name]) for name in largest}
    with blaming(table.source):
        return Domains(domains.pop(TARGET), domains, "Wine Reviews")
