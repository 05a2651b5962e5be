import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from operator import call as here

import numpy as np
from threadpoolctl import threadpool_info

import synthetic
from unbraid import Separation, fit_model
from unbraid.parallel import one_blas_thread


def numpy_threads():
    return {each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]}


def test_any_thread_may_be_first_to_limit_blas_and_any_other_last():
    before = numpy_threads()
    with ThreadPoolExecutor(1) as worker:

        def elsewhere(step):
            worker.submit(step).result()

        for first, last in [(here, here), (elsewhere, here), (here, elsewhere), (elsewhere, here)]:
            first(one_blas_thread.__enter__)
            during = numpy_threads()
            last(one_blas_thread.__exit__)
            assert during <= {1}
            assert numpy_threads() == before


def test_a_blas_that_is_imported_later_is_limited_too():
    program = """
from threadpoolctl import threadpool_info
from unbraid.parallel import one_blas_thread
with one_blas_thread:
    pass
import scipy.linalg
with one_blas_thread:
    assert all(each["num_threads"] == 1 for each in threadpool_info())
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_results_are_the_same_on_any_thread_and_beside_other_work():
    mixture = synthetic.mixed(synthetic.overlapped())

    def separated(_):
        model = fit_model(mixture, synthetic.sources(), synthetic.QUICK)
        return Separation(mixture, model).render()

    alone = separated(None)
    with ThreadPoolExecutor(2) as workers:
        assert all(np.array_equal(tracks, alone) for tracks in workers.map(separated, range(6)))
