"""Which kind of work a text asks for."""

from prloop.model.labels import Category
from prloop.triage.prose import claims
from prloop.triage.prose.paths import FileKind, file_kind
from prloop.triage.prose.words import Wording, quoted, read

_SECURITY = Wording(
    r"insecure(?:ly)?|unsaniti[sz]ed|untrusted (?:input|data)|attackers?|malicious",
    r"security (?:concerns?|risks?|implications?|reasons?|warning|hotspot)|[.] security :",
    r"(?:md5|sha1) (?:\w+ ){0,3}passwords?|sensitive (?:data|information)",
)
_KIND_OF_TEST = (
    r"(?:(?:an?|some|more|any|the|another|new|few|unit|integration|regression|e2e) ){0,3}"
)
_TESTS = Wording(
    r"(?:add|adding|write|writing|include|needs?|missing|lacks?|no|without|deserves?|update|have) "
    rf"{_KIND_OF_TEST}(?:tests?|test ?cases?)(?! (?:fail|pass|are failing)\w* )",
    r"untested|not (?:being )?(?:tested|covered by)|isn't tested|(?:test|missing) coverage",
    r"(?:this|the) (?:test|assertion) (?:\w+ )?(?:doesn't|does not|never|only|should|asserts"
    r"|cannot fail|can't fail|always passes|is (?:wrong|flaky|incorrect))|flaky tests?",
    r"tests? (?:is |are )?missing",
)
_BUILD = Wording(
    r"(?:breaks?|broke|fails?|fix) the (?:\w+ )?(?:build|ci|pipeline)",
    r"(?:build|ci) (?:is |will )?(?:still )?(?:fail\w*|broken|breaks?|red|config\w*|job|matrix)",
    r"lock ?file|dockerfile|makefile|github actions?|ci workflow|(?:dev|peer) ?dependenc(?:y|ies)",
)


def categorize(text: str, path: str | None) -> tuple[Category, str]:
    prose = read(text)
    kind = file_kind(path)
    if match := claims.claimed(claims.VULNERABILITY, prose, asking=True):
        return Category.SECURITY, f"it says {quoted(match)}"
    if kind is FileKind.DOCS:
        return Category.DOCS, "it is on a documentation file"
    if match := claims.claimed(_SECURITY, prose, asking=True):
        return Category.SECURITY, f"it says {quoted(match)}"
    if match := _TESTS.search(prose.said) or claims.TEST_DELETION.search(prose.said):
        return Category.TESTS, f"it says {quoted(match)}"
    if kind is FileKind.BUILD:
        return Category.BUILD, "it is on a build or CI file"
    if match := _BUILD.search(prose.said):
        return Category.BUILD, f"it says {quoted(match)}"
    return Category.CORRECTNESS, "nothing points to another category"
