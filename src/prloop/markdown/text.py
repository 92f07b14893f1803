"""Text without what a reader cannot see."""

import re

_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f"  # controls, but for tab and line feed
    "\xad\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\uffa0"  # fillers
    "\u061c\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"  # zero-width and bidi
    "\ud800-\udfff\ufe00-\ufe0f\U0001d173-\U0001d17a"  # surrogates and selectors
    "\U000e0000-\U000e0fff]+"  # tags
)
# Each branch stops at its own opening mark or runs to the end, so that the search stays linear.
_HIDDEN_MARKUP = (
    r"<!--.*?(?:-->|\Z)"
    r"|!\[[^\[\]]*+\]"
    r"|^[ >]*+\[[^\[\]\n]*+\]:[^\n]*+"
    r"|<[a-zA-Z][^<>]*?\b(?:hidden|display: ?none)\b[^<]*+"
    r"|</?[a-zA-Z][^<>]*+>"
)


def visible(text: str) -> str:
    """Drop control, zero-width, bidirectional and tag characters."""
    return _UNSEEN.sub("", text)


def unparsed_text(body: str) -> str:
    """A body that cannot be parsed, less the markup that plainly hides text."""
    return visible(re.sub(_HIDDEN_MARKUP, "", body, flags=re.DOTALL | re.MULTILINE)).strip()
