"""Names as people type them, reduced to a form in which they can be compared."""

import re
import unicodedata

LABEL_HEADERS = ("label", "class", "target", "y")


def folded(name: object) -> str:
    """A name without its letter case and extra spaces. 7.0 is 7, as a spreadsheet would have it."""
    text = " ".join(unicodedata.normalize("NFKC", str(name)).casefold().replace("\u2019", "'").split())
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def simplified(header: object) -> str:
    """A header or key without its letter case, spaces, punctuation and bracketed unit."""
    return re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]$|[\W_]", "", folded(header))


def is_identifier(header: str) -> bool:
    """Whether a header is like user_id, deviceId or client IP, so that its digits measure nothing."""
    return bool(re.search(r"(^|[\W_])(?i:id|ip)$|[a-z]I[dDP]$", header))
