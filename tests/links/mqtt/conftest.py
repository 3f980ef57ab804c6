import pytest

from tools.rigs.broker import Broker, Subscriber


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as broker:
        yield broker


@pytest.fixture
def heard(broker):
    with Subscriber(broker) as subscriber:
        yield subscriber
