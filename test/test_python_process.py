"""The Python package among signals, threads, forks and other libraries."""

import signal
import threading

import pytest
from python_support import convoy, interpreter, output_of, small_run

pytestmark = pytest.mark.uninstrumented

ENDLESS = 1e14


@pytest.mark.parametrize(
    "call", ["run(CASE,", "sweep(CASE, {'seed': [1, 2]},", "compare(CASE,"], ids=lambda c: c[:3]
)
def test_ctrl_c_raises_keyboard_interrupt(call):
    script = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            convoy.{call} histories={ENDLESS}, progress=lambda *_: print("running"))
        except KeyboardInterrupt:
            print("interrupted", signal.getsignal(signal.SIGINT).__name__)
    """
    with interpreter(script) as child:
        assert child.stdout.readline() == "running\n"
        child.send_signal(signal.SIGINT)
        output, errors = child.communicate(timeout=60)
    assert output.endswith("interrupted default_int_handler\n") and errors == ""


def test_any_handlers_exception_ends_a_run_and_the_finished_batches_are_kept():
    script = """
        import signal
        def expire(*_):
            raise TimeoutError
        signal.signal(signal.SIGALRM, expire)
        signal.alarm(1)
        try:
            convoy.run(CASE, histories=1e10, batches=1e6, output="out.h5")
        except TimeoutError as error:
            print(error.result.status, convoy.load("out.h5").digest == error.result.digest)
    """
    assert output_of(script) == "partial True\n"


def test_a_progress_function_can_stop_a_run_or_raise():
    with pytest.raises(convoy.StoppedError, match="0 finished batches"):
        small_run(histories=ENDLESS, progress=lambda fraction, seconds: seconds < 0.15)
    with pytest.raises(ZeroDivisionError):
        small_run(histories=ENDLESS, progress=lambda *_: 1 / 0)


@pytest.mark.parametrize(
    ("progress", "is_terminal", "is_drawn"),
    [(True, False, True), (None, True, True), (None, False, False), (False, True, False)],
)
def test_the_bar_is_drawn_when_asked_for_or_watched(progress, is_terminal, is_drawn):
    script = f"""
        import io, signal, sys
        sys.stderr = io.StringIO()
        sys.stderr.isatty = lambda: {is_terminal}
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.alarm(1)
        try:
            convoy.run(CASE, histories={ENDLESS}, progress={progress})
        except KeyboardInterrupt:
            print("s gone" in sys.stderr.getvalue())
    """
    assert output_of(script) == f"{is_drawn}\n"


def test_other_threads_run_meanwhile():
    """They must do so between callbacks, where only a released GIL lets them."""
    script = f"""
        import sys, threading, time
        sys.setswitchinterval(1000)
        ticks = []
        def tick():
            while True:
                time.sleep(0.001)
                ticks.append(1)
        threading.Thread(target=tick, daemon=True).start()
        try:
            convoy.run(CASE, histories={ENDLESS}, threads=1, progress=lambda *_: len(ticks) < 200)
        except convoy.StoppedError:
            print("stopped")
    """
    assert output_of(script) == "stopped\n"


def test_a_run_works_off_the_main_thread():
    digests = []
    thread = threading.Thread(target=lambda: digests.append(small_run().digest))
    thread.start()
    thread.join()
    assert digests == [small_run().digest]


def test_a_forked_pool_works_after_a_threaded_run():
    script = """
        import multiprocessing
        def work(seed):
            return convoy.run(CASE, histories=2e5, threads=2, seed=seed)
        here = [work(seed).digest for seed in range(3)]
        with multiprocessing.get_context("fork").Pool(2) as pool:
            there = pool.map(work, range(3))
            print([result.digest for result in there] == here, there[0].threads)
            try:
                pool.map(work, [-1])
            except convoy.InputError as error:
                print("seed is '-1'" in str(error), work(0).digest == here[0])
    """
    assert output_of(script) == "True 2\nTrue True\n"


def test_h5py_works_after_ours_is_loaded():
    script = """
        convoy.run(CASE, histories=100, output="out.h5")
        import ctypes, h5py
        with h5py.File("out.h5") as file:
            print(file["flux"].shape, hasattr(ctypes.CDLL(None), "H5open"))
    """
    assert output_of(script) == "(100,) False\n"


def test_only_numpy_is_needed_until_a_view_is_asked_for():
    script = """
        import sys
        optional = {"matplotlib", "pandas", "xarray", "h5py"}
        assert not optional & sys.modules.keys()
        sys.modules.update(dict.fromkeys(optional))
        result = convoy.run(CASE, histories=100)
        for view in (result.plot, result.to_pandas, result.to_xarray):
            try:
                view()
            except ImportError as error:
                print(str(error).split("'")[1])
    """
    assert output_of(script) == "pip install matplotlib\npip install pandas\npip install xarray\n"
