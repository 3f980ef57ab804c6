import pytest


@pytest.fixture(params=[1, 2, 3], ids="seed{}".format)
def seed(request):
    """It sets the background, the markings and the noise."""
    return request.param
