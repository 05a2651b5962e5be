import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.audio.sound import Span
from unbraid.audio.spans import alone, merge, subtract

span_lists = st.lists(st.builds(Span, st.integers(0, 20), st.integers(0, 20)), max_size=5)


def seconds_in(spans):
    return {second for span in spans for second in range(span.start, span.stop)}


def assert_covers_exactly(spans, seconds):
    assert seconds_in(spans) == seconds
    assert all(span.seconds > 0 for span in spans)
    assert all(one.stop < after.start for one, after in itertools.pairwise(spans))


@settings(derandomize=True, deadline=None)
@given(span_lists, span_lists, span_lists)
def test_span_algebra_agrees_with_sets_of_seconds(a, b, c):
    assert_covers_exactly(merge(a), seconds_in(a))
    assert_covers_exactly(subtract(a, b), seconds_in(a) - seconds_in(b))
    parts = alone({"a": iter(a), "b": b, "c": c})
    for key, own, others in [("a", a, b + c), ("b", b, a + c), ("c", c, a + b)]:
        assert_covers_exactly(parts[key], seconds_in(own) - seconds_in(others))
