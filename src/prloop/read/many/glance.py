"""Tells, for a hundred pull requests in one request, which of them have changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from prloop.github.client import GitHub, Json
from prloop.github.find import Hit
from prloop.read.many.batches import errors_of

PER_REQUEST = 100

# No list lies within a list, which keeps it near a thirtieth of the price of reading them.
# So it does not see an edit within a thread. `updatedAt` sees neither checks nor resolving.
_QUERY = """
query Glance($ids: [ID!]!) {
  nodes(ids: $ids) {
    ... on PullRequest {
      updatedAt title state isDraft headRefOid mergeable reviewDecision
      labels(first: 100) { nodes { name } }
      reactions(last: 100) { nodes { content } }
      comments(last: 100) { totalCount nodes { lastEditedAt isMinimized } }
      reviews(last: 100) { totalCount nodes { lastEditedAt state } }
      reviewThreads(last: 100) { totalCount nodes { isResolved } }
      commits(last: 1) {
        nodes {
          commit {
            checkSuites(last: 100) { nodes { status conclusion } }
            statusCheckRollup {
              state
              contexts(last: 100) {
                totalCount
                nodes {
                  ... on CheckRun { status conclusion }
                  ... on StatusContext { state description }
                }
              }
            }
          }
        }
      }
    }
  }
}
"""


@dataclass(frozen=True)
class Glance:
    """Equal to the last one while nothing that it sees has changed."""

    seen: Json | None
    whole: bool  # False when the token may not see some of it


def glance_at(github: GitHub, hits: Sequence[Hit]) -> list[Glance]:
    glances = []
    for start in range(0, len(hits), PER_REQUEST):
        ids = [hit.node_id for hit in hits[start : start + PER_REQUEST]]
        result = github.query("Glance", document=_QUERY, ids=ids)
        nodes = result.data["nodes"] or [None] * len(ids)
        glances += [Glance(node, not errors_of(result, index)) for index, node in enumerate(nodes)]
    return glances
