"""A comment as a tree, and a tree as the Markdown that a reader on GitHub would see."""

from prloop.markdown.limits import TooComplex
from prloop.markdown.parse import parse
from prloop.markdown.render import render
from prloop.markdown.text import visible
from prloop.markdown.tree import Document, Node, blocks_in, descend, split, without
from prloop.markdown.unparsed import unparsed_text

__all__ = [
    "Document",
    "Node",
    "TooComplex",
    "blocks_in",
    "descend",
    "parse",
    "render",
    "split",
    "unparsed_text",
    "visible",
    "without",
]
