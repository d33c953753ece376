import pytest


@pytest.fixture
def small_sample(monkeypatch):
    """Makes a test's image large next to the sample that is fitted."""
    monkeypatch.setattr("gpuseg.chunked.samples.SAMPLE_PIXELS", 1 << 16)
