"""CodeRabbit: badges on a thread's first line, findings folded into reviews, and banners."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from prloop.markdown import Document, Node, descend, render, split, without
from prloop.model.checks import Location
from prloop.model.labels import Category, Origin, Severity
from prloop.model.pull import Comment, Review
from prloop.model.reading import Activity, Intent, Point, Reading
from prloop.reviewers import parts
from prloop.reviewers.base import Ask, Reviewer
from prloop.reviewers.progress import Sign, Standing, refusal
from prloop.reviewers.replies import read_reply

_SECTION = r"(?i)\W*+([a-z][a-z ,-]{0,60}?comments(?: failed to post)?) \(\d{1,6}\)$"
_FILE = r"(.{1,500}?)(?:-\d{1,9}-\d{1,9})? \(\d{1,6}\)"
_LINES = r"\s*+(?:Line range hint\s++)?L?(\d{1,9})(?:-(\d{1,9}))?:\s*+"
_BADGE = r"[^\w\s]{1,3} ?\w[^|\n]{0,60}"
_ADDRESSED = r"✅ (?:Addressed in commits? [0-9a-f]{7}|Confirmed as addressed|Resolved in )"
_SETTLED_MARK = r"<review_comment_(?:addressed|withdrawn)>"
_SUMMARY_MARK = "auto-generated comment: summarize by coderabbit.ai"
_BANNER = (
    r"(?s)<!-- This is an auto-generated comment: (?!summarize|release notes)([^\n>]{1,60}?)"
    r" by coderabbit\.ai -->(.*?)(?:<!-- end of auto-generated comment|\Z)"
)
_RANGE = r"between [0-9a-f]{7,40} and ([0-9a-f]{7,40})\b"
_RECENT_REVIEW = r"No actionable comments were generated|Recent review (?:details|info)"
_ASKS = (
    r"(?i)(?:^|[;:—–.] ?)(?:verify|confirm|consider|ensure|check|fix|add|remove|avoid|update)\b"
    r"|\b(?:but|however|should|missing|concern)\b"
)


class CodeRabbit(Reviewer):
    name = "CodeRabbit"
    logins = ("coderabbitai[bot]",)
    origin = Origin.CODERABBIT
    ask = Ask(comment="@coderabbitai review")
    automatic = True

    folds = (
        r"(?i)^\W*+(?:ℹ )?(?:(?:recent )?review (?:details|info)|tools$|commits$|share$|tips$"
        r"|learnings|analysis chain|additional context used|run configuration|autofix"
        r"|files (?:selected|ignored|skipped|with no review)|context from checks|finishing touches"
        r"|actions? performed|fix all issues|fix coderabbit comments)"
    )
    footers = (
        rf"{_ADDRESSED}|Actionable comments posted: \d++$|Review continued from previous batch"
        r"|\[!\w++\]$|(?:\[!\w++\] )?(?:Some comments are outside the diff|Due to the large number"
        r"|Inline review comments failed to post)|‼ IMPORTANT Carefully review"
        r"|Carefully review the code before committing|No actionable comments were generated"
        r"|\W*+Committable suggestion skipped"
    )
    review_done = rf"Actionable comments posted|No actionable comments|comments \(\d++\)|{_RANGE}"
    check_name = r"(?i)^coderabbit"
    check_done = r"(?i)\breview (?:completed?|approved)\b"

    def read_thread(self, document: Document) -> Point:
        return self._finding(document.blocks)

    def read_reply(self, document: Document) -> Point:
        marked = any(re.fullmatch(_SETTLED_MARK, comment) for comment in document.comments)
        marked = marked or _is_addressed(document.blocks)
        return read_reply(self.clean(document.blocks), marked=marked)

    def read_review(self, document: Document) -> Reading:
        findings, declared = self._sections(document.blocks)
        rest = self.clean(without(document.blocks, lambda node: _is_section(node) or _is_tip(node)))
        text = Document(rest).text
        if text and (findings or any(node.tag == "details" for node in descend(rest))):
            findings.append(parts.unread(rest, "has a section that prloop does not know"))
            rest = []
        return parts.carrying(self.remainder(rest), findings, declared)

    def read_discussion(self, document: Document) -> Reading:
        findings, declared = self._sections(document.blocks)
        rest = self.clean(without(document.blocks, _is_section))
        if any(_SUMMARY_MARK in comment for comment in document.comments):
            own = parts.notice(_digest(rest))
            findings += _failed_checks(document.blocks)
        elif any(re.search(r"Actions? performed", n.summary) for n in document.blocks):
            own = parts.notice(rest or document.blocks)
        elif any("auto-generated reply" in comment for comment in document.comments):
            own = self.remainder(rest)
            if own.intent is not Intent.NOTICE:  # an answer in a chat, which is plain prose
                own = Point(text=own.text)
        else:
            own = self.remainder(rest)
        return parts.carrying(own, findings, declared)

    def _sections(self, blocks: Sequence[Node]) -> tuple[list[Point], int | None]:
        findings: list[Point] = []
        declared = None
        for section in filter(_is_section, descend(blocks)):
            name = parts.group(_SECTION, section.summary) or ""
            entries = [_in_section(point, name) for point in self._entries(section.content, None)]
            if name.lower().startswith("additional"):
                findings += _doubts(entries)
                continue
            count = parts.count_in(section.summary) or 0
            declared = (declared or 0) + count
            findings += parts.counted(entries, count, self.clean([section]))
        return findings, declared

    def _entries(self, blocks: Sequence[Node], path: str | None) -> Iterator[Point]:
        """A tag left open in a finding nests the files after it, so look for them at any depth."""
        _, entries = split(without(blocks, _holds_entries), _opens_entry)
        for first, *rest in entries if path else ():
            lines = re.match(_LINES, first.raw_text)
            assert lines is not None and path is not None
            body = [parts.after(first, lines.end()), *rest]
            point = self._finding(body)
            yield replace(
                point,
                title=point.title or parts.first_sentence(self.clean(_take_badges(body)[1])),
                locations=(Location(path, int(lines[1])), *_also(path, rest)),
                end_line=int(lines[2]) if lines[2] else None,
            )
        for file in _files(blocks):
            yield from self._entries(file.content, parts.group(f"^{_FILE}$", file.summary))

    def _finding(self, blocks: Sequence[Node]) -> Point:
        badges, rest = _take_badges(blocks)
        kept = _without_repeated_change(self.clean(rest))
        title = _title(kept)
        if title is None and (buried := _buried_finding(rest)):
            title = _title(buried)
            kept = [*buried, *kept]
        point = replace(parts.request(kept, title), addressed=_is_addressed(blocks))
        return _with_badges(point, badges)

    def review_signs(self, review: Review, activity: Activity) -> Iterator[Sign]:
        if re.search(self.review_done, review.body):
            ranges = re.findall(_RANGE, review.body)
            if commit := (ranges[-1] if ranges else review.commit):
                yield Sign("finished", review.created_at, commit)
        elif review.state == "APPROVED" and review.commit:
            # It also approves once its threads are resolved, without reading the new commit.
            yield Sign("finished", review.created_at, review.commit, weak=True)
        else:
            yield from self.note_signs(review)

    def comment_signs(self, comment: Comment) -> Iterator[Sign]:
        body, at = comment.body, comment.updated_at
        banners = re.findall(_BANNER, body)
        for name, text in banners:
            sign = Sign.saying(_banner_state(name, text), at, text, parts.group(_RANGE, text))
            yield replace(sign, lasting=_SUMMARY_MARK in body)
        if _SUMMARY_MARK not in body:
            yield from () if banners else self.note_signs(comment)
            return
        rest = re.sub(_BANNER, "", body)
        alert = re.search(r"(?m)^> \[!(?:WARNING|IMPORTANT|CAUTION)\].*+(?:\n>.*+)*+", rest)
        if alert and "walkthrough_start" not in rest[: alert.start()]:
            sign = Sign.saying(refusal(alert[0]) or "declined", at, alert[0])
            yield replace(sign, lasting=True)
        recent = re.search(_RECENT_REVIEW, rest)
        if recent and (commit := parts.group(_RANGE, rest[recent.start() :])):
            # Its time is the banner's too: beside a banner, the range may be the one refused.
            yield Sign("finished", at, commit, weak=activity_in_doubt(commit, banners, alert))


def activity_in_doubt(commit: str, banners: list[tuple[str, str]], alert: object) -> bool:
    return bool(alert) or any(commit in text for _, text in banners)


def _banner_state(name: str, text: str) -> Standing:
    if "in progress" in name:
        return "running"
    return "rate_limited" if "limit" in name else refusal(text) or "declined"


def _is_section(node: Node) -> bool:
    return node.tag == "details" and bool(re.match(_SECTION, node.summary))


def _is_tip(node: Node) -> bool:
    return node.tag == "blockquote" and node.first_line.startswith("[!TIP]")


def _opens_entry(block: Node) -> bool:
    return block.tag == "p" and bool(re.match(_LINES, block.raw_text)) and _leads_with_range(block)


def _leads_with_range(block: Node) -> bool:
    """Not a sentence that starts "404: ..."."""
    lead = block.lead
    return bool(lead and (lead.tag == "code" or re.match(r"\s*+(?:\d++-\d|Line r)", lead.data)))


def _is_file(node: Node) -> bool:
    is_named = node.tag == "details" and re.fullmatch(_FILE, node.summary)
    return bool(is_named and any(map(_opens_entry, node.content)))


def _holds_entries(node: Node) -> bool:
    return _is_file(node) or _is_section(node)


def _files(blocks: Sequence[Node]) -> Iterator[Node]:
    for block in blocks:
        if _is_file(block):
            yield block
        elif block.tag in ("details", "blockquote") and not _is_section(block):
            yield from _files(block.children)


def _also(path: str, blocks: Sequence[Node]) -> list[Location]:
    lists = [block.text for block in blocks if block.first_line.startswith("Also applies to:")]
    return [Location(path, int(n)) for text in lists for n in re.findall(r"[:,] (\d{1,9})\b", text)]


def _take_badges(blocks: Sequence[Node]) -> tuple[list[str], list[Node]]:
    if not blocks or blocks[0].tag != "p":
        return [], list(blocks)
    top = blocks[0]
    badges = [field.strip() for field in top.first_line.split("|")]
    if not (top.lead and top.lead.tag == "em" and all(re.fullmatch(_BADGE, b) for b in badges)):
        return [], list(blocks)
    line_end = top.raw_text.find("\n", len(top.raw_text) - len(top.raw_text.lstrip()))
    return badges, [parts.after(top, line_end + 1), *blocks[1:]]


def _with_badges(point: Point, badges: list[str]) -> Point:
    words = [re.sub(r"^\W++", "", badge) for badge in badges]
    if not words:
        return point
    level = next((word for word in words if word.lower() in parts.SEVERITIES), None)
    point = replace(point, category=parts.category_of(words[0]), signal=f"the {words[0]} badge")
    if level is None and words[0].startswith("Nitpick"):
        return replace(point, severity=Severity.MINOR)
    return parts.rated(point, level)


def _title(blocks: Sequence[Node]) -> str | None:
    top = next((block for block in blocks if block.text and block.tag != "details"), None)
    if top and top.lead and parts.bold_lead(top):
        return parts.words_of(top.lead)
    return None


def _buried_finding(blocks: Sequence[Node]) -> list[Node]:
    """Older comments state the finding only inside the analysis chain, before its scripts."""
    for block in blocks:
        if "Analysis chain" in block.summary and _title(block.content):
            return split(block.content, lambda node: re.match("🏁|🌐", node.text))[0]
    return []


def _without_repeated_change(blocks: list[Node]) -> list[Node]:
    """The committable suggestion repeats the diff above it. Alone, it is the change."""

    def is_committable(node: Node) -> bool:
        return node.summary.endswith("Committable suggestion")

    rest = without(blocks, is_committable)
    if any(node.get("lang") == "diff" for node in descend(rest)):
        return rest
    return [
        part for block in blocks for part in (block.content if is_committable(block) else [block])
    ]


def _is_addressed(blocks: Sequence[Node]) -> bool:
    return any(block.tag == "p" and re.match(_ADDRESSED, block.text) for block in blocks)


def _in_section(point: Point, name: str) -> Point:
    kind = name.split()[0]
    if kind.lower() == "nitpick":
        return replace(
            point,
            nitpick=point.severity in (None, Severity.MINOR, Severity.INFO),
            severity=point.severity or Severity.MINOR,
            signal=point.signal if point.severity else "the Nitpick section",
        )
    return point if point.severity else parts.rated(point, kind, "section")


def _doubts(entries: list[Point]) -> list[Point]:
    """Additional comments are its approvals, but a few ask for something to be checked."""
    return [
        replace(point, nitpick=True, low_confidence=True, severity=Severity.MINOR)
        for point in entries
        if re.search(_ASKS, point.title or "")
    ]


def _digest(blocks: Sequence[Node]) -> list[Node]:
    """Of the summary, its banners and its first paragraph: the rest retells the diff."""
    flat = [part for block in blocks for part in (block.content if block.summary else [block])]
    before, sections = split(flat, lambda node: node.is_heading)
    banners = [block for block in before if block.tag == "blockquote" and not _is_tip(block)]
    return banners + next((run[:2] for run in sections if run[0].text == "Walkthrough"), [])


def _failed_checks(blocks: Sequence[Node]) -> list[Point]:
    """Pre-merge checks. A warning is advice; an error makes CodeRabbit block the merge."""
    findings = []
    for row in (node for node in descend(blocks) if node.tag == "tr" and len(node.children) > 2):
        name, status, *explanation = row.children
        if re.fullmatch(r"❌ Error|⚠ Warning", status.text):
            is_error = "Error" in status.text
            point = Point(
                text=render(explanation),
                title=f"Pre-merge check: {name.text}",
                intent=Intent.REQUEST,
                severity=Severity.MAJOR if is_error else Severity.MINOR,
                category=Category.DOCS if re.search("Doc|Title|Descr", name.text) else None,
                signal="a failed pre-merge check",
                nitpick=not is_error,
            )
            findings.append(point)
    return findings


REVIEWER = CodeRabbit()
