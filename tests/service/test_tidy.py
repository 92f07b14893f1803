import os
import subprocess

import pytest

from tests.loop.helpers import GUARD, rounds
from tests.loop.scripted import fix_all
from tests.service.harness import until


@pytest.mark.tools
def test_what_is_old_goes_but_not_the_only_copy_of_a_change(cast, serve, github, prloop):
    def with_a_secret(job):
        fix_all(job)
        job.append("app.py", 'TOKEN = "ghp_' + "a1B2c3D4e5F6" * 3 + '"')

    cast(with_a_secret, fix_all, serve={"sweep": "1s", "keep": "1h"}, loop={"labels": False})
    service = serve(simulated_time=True)
    held, beside = github.pull(branch="held"), github.pull(branch="beside")
    alone = github.pull(repo="acme/gadgets")
    for count, pull in enumerate((held, beside, alone), 1):
        pull.thread("bob", GUARD)
        pull.label("prloop")
        service.deliver("pull_request", pull)
        service.wait_for("round", times=count)
    assert rounds(held) == ["fixer held"]
    held.label("skip-automation")
    service.wait_for("pass", cause="paused")
    for pull in (beside, alone):
        pull.close()
    service.wait_for("pass", cause="closed", times=2)
    service.wait_for(
        "sweep", pulls=1, changed=0, times=len(service.logged("sweep", pulls=1, changed=0)) + 2
    )
    service.settle()

    def folders():
        return sorted(each.parent.name for each in service.home.glob("pulls/*/*/rounds"))

    def stores():
        return list(service.home.glob("repos/*.git"))

    def count(table):
        return service.sql(f"SELECT count(*) FROM {table}")[0][0]

    assert (len(folders()), len(stores()), count("prloop_deliveries")) == (3, 2, 3)
    for mark in service.home.glob("pulls/*/*/served"):
        os.utime(mark, (0, 0))
    service.skip(3700)

    until(lambda: (folders(), len(stores())) == (["1"], 1))
    refs = ["git", f"--git-dir={stores()[0]}", "for-each-ref", "--format=%(refname)"]
    until(lambda: "/2/" not in subprocess.check_output(refs, text=True))
    assert "refs/prloop/1/" in subprocess.check_output(refs, text=True)
    until(lambda: (count("prloop_deliveries"), count("prloop_pulls")) == (0, 1))
    until(lambda: count("{workflows} WHERE name = 'pass'") == 0)
    assert not service.sql("SELECT 1 FROM operation_outputs WHERE function_name = 'pass.work'")
