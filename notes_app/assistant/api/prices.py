"""What models cost."""

from dataclasses import dataclass

from notes_app.assistant.api.usage import Usage

# As shares of the price of input.
CACHE_READ_FACTOR = 0.1
CACHE_WRITE_FACTOR = 1.25


@dataclass(frozen=True)
class Price:
    """In US dollars for a million tokens."""

    input: float
    output: float


PRICES = {
    "claude-sonnet-5-6": Price(input=2.0, output=10.0),
    "claude-haiku-5-5": Price(input=0.1, output=0.5),
}


def cost_of(model: str, usage: Usage) -> float | None:
    """None when no price is known."""
    price = PRICES.get(model)
    if price is None:
        return None
    sent = usage.input + CACHE_READ_FACTOR * usage.cache_read + CACHE_WRITE_FACTOR * usage.cache_write
    return (sent * price.input + usage.output * price.output) / 1e6
