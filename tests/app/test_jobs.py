"""The queue that does the window's slow work."""

import gc
import os
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from unbraid_app.jobs import NICENESS, Jobs
from unbraid_app.notices import Notices


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, threads share one niceness")
@pytest.mark.parametrize(("urgent", "given_up"), [(False, NICENESS), (True, 0)])
def test_a_jobs_threads_give_way_and_the_windows_does_not(qtbot, urgent, given_up):
    def work(_):
        with ThreadPoolExecutor(1) as helpers:
            return helpers.submit(os.nice, 0).result()

    jobs, before, seen = Jobs(Notices(), urgent=urgent), os.nice(0), []
    jobs.run("Asking", work, seen.append)
    qtbot.waitUntil(lambda: not jobs.busy)
    assert seen == [min(before + given_up, 19)]
    assert os.nice(0) == before


def test_a_job_runs_where_its_priority_cannot_be_lowered(qtbot, monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(os, "nice", refuse, raising=False)
    jobs, seen = Jobs(Notices()), []
    jobs.run("Answering", lambda _: 42, seen.append)
    qtbot.waitUntil(lambda: not jobs.busy)
    assert seen == [42]


def test_a_cancelled_job_lets_go_of_its_data_without_a_collection(qtbot, request):
    def work(on_progress):
        data = np.zeros(1)
        held.append(weakref.ref(data))
        jobs.cancel()
        on_progress(None)

    jobs, held = Jobs(Notices()), []
    gc.disable()
    request.addfinalizer(gc.enable)
    jobs.run("Stopping", work)
    qtbot.waitUntil(lambda: not jobs.busy)
    assert [each() for each in held] == [None]
