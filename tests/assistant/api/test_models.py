import pytest

from notes_app.assistant.api.models import Usage, cost_of


def test_each_kind_of_token_has_its_price():
    usage = Usage(input=1_000_000, output=100_000, cache_read=10_000_000, cache_write=2_000_000)
    assert cost_of("claude-sonnet-5-6", usage) == pytest.approx(2 + 1 + 1 + 5)


def test_a_dated_id_has_its_models_price():
    assert cost_of("claude-haiku-4-5-20251001", Usage(input=1_000_000)) == 1


def test_a_later_model_does_not_get_the_price_of_one_whose_id_it_starts_with():
    assert cost_of("claude-sonnet-5-9", Usage(input=1_000_000)) == 10


@pytest.mark.parametrize(("cached", "cost"), [(0, 0.01), (1000, 0.05005)])
def test_haiku_costs_five_times_as_much_for_a_long_prompt(cached, cost):
    assert cost_of("claude-haiku-5-5", Usage(input=100_000, cache_read=cached)) == pytest.approx(cost)
