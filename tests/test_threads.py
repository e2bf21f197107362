import pytest

from clir.runtime.threads import thread_map


@pytest.mark.parametrize(("ahead", "read"), [(None, 5), (0, 1), (9, 10), (99, 20)])
def test_items_are_read_as_far_ahead_as_asked(monkeypatch, ahead, read):
    monkeypatch.setenv("CLIR_THREADS", "2")
    items = iter(range(20))
    results = thread_map(str, items, ahead=ahead)
    assert next(results) == "0"
    assert len([*items]) == 20 - read
    assert [*results] == [str(item) for item in range(1, read)]
