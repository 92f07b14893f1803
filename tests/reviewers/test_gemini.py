from tests.reviewers.support import Author, comment, fold, places, review

bot = Author("gemini-code-assist[bot]")


def badge(word):
    return f"![{word}](https://example.com/{word}.svg)"


def test_the_badge_gives_the_severity_and_leaves_the_text():
    point = bot.thread(f"{badge('security-high')} {badge('critical')}\n\nEscape the name.")
    assert (point.severity, point.category, point.text) == (
        "CRITICAL",
        "SECURITY",
        "Escape the name.",
    )


def test_an_overview_is_a_notice_unless_it_lists_more():
    assert bot.review("## Code Review\n\nAdds a cart.").own.intent == "notice"
    assert bot.review("## Code Review\n\n- The lock leaks").own.intent == "request"


def test_comments_that_it_could_not_post_are_findings():
    unposted = fold(
        "I am having trouble creating individual review comments.",
        f"### a.py (3-4)\n\n{badge('high')}\n\nClose it.",
    )
    reading = bot.review("## Code Review\n\nAdds a cart.\n\n" + unposted)
    assert (places(reading), reading.findings[0].severity) == (["a.py:3"], "MAJOR")


def test_only_the_review_finishes():
    summary = "## Summary of Changes\n\nHello.\n\nAdds a cart."
    assert bot.comment(summary).own.intent == "notice"
    assert bot.state(comment(summary), review(summary)) == "absent"
    assert bot.state(review("## Code Review\n\nFine.")) == "finished"
    assert (
        bot.state(comment("> [!WARNING]\n> You have reached your daily quota limit."))
        == "rate_limited"
    )
