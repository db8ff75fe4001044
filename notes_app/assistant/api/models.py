"""The table of models (what each costs, holds and accepts), and the tokens that a call used."""

import re
from dataclasses import dataclass

from notes_app.core.text import counted, dollars

# Efforts are ordered from the least to the most.
EFFORTS = ("low", "medium", "high", "xhigh", "max")
# Writing to the cache costs this multiple of the input price.
CACHE_WRITE_FACTOR = 1.25
LONG_PROMPT_TOKENS = 100_000
# In US dollars, for any model.
WEB_SEARCH_PRICE = 0.01
_DATE_AT_THE_END = re.compile(r"-\d{8}$")
_UP_TO_HIGH = ("low", "medium", "high")
_ALL_BUT_XHIGH = ("low", "medium", "high", "max")


@dataclass(frozen=True)
class Usage:
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    # The cost is None when no call was paid for, as with a local model.
    cost: float | None = None
    # Calls to a model with no known price, which `cost` counts at the highest price.
    unpriced_calls: int = 0
    searches: int = 0

    @property
    def prompt_tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.output

    def __str__(self) -> str:
        parts = [f"{_short(self.prompt_tokens)} in", f"{_short(self.output)} out"]
        if self.cache_read:
            parts.append(f"{_short(self.cache_read)} cached")
        if self.searches:
            parts.append(counted(self.searches, "web search", "web searches"))
        if self.cost is not None:
            parts.append(about(self.cost, self.unpriced_calls))
        return " · ".join(parts)


def about(cost: float, unpriced_calls: int) -> str:
    if unpriced_calls:
        return f"about {dollars(cost)} ({counted(unpriced_calls, 'call')} estimated at the highest price)"
    return f"about {dollars(cost)}"


def _short(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    if tokens < 1_000_000:
        return f"{tokens / 1000:.1f}k"
    return f"{tokens / 1_000_000:.1f}M"


@dataclass(frozen=True)
class Price:
    """Prices are in US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    # The price is multiplied by this when the prompt is above LONG_PROMPT_TOKENS.
    long_prompt_factor: float = 1


@dataclass(frozen=True)
class Model:
    """The defaults ask for no more than any current Claude model accepts, so they serve for an unknown one."""

    price: Price | None = None
    efforts: tuple[str, ...] = ()
    # Whether the model supports structured output.
    takes_schema: bool = False
    context_tokens: int = 200_000
    reply_tokens: int = 32_000
    takes_tools: bool = True
    takes_pictures: bool = True
    thinks: bool = True
    searches_web: bool = True
    is_deprecated: bool = False
    # The day, as YYYY-MM-DD, on which a deprecated model is to stop answering, if one is set.
    retires: str = ""

    def nearest_effort(self, wanted: str) -> str | None:
        """Returns the highest accepted effort that is not above `wanted`. None leaves the choice to the model."""
        not_above = EFFORTS[: EFFORTS.index(wanted) + 1]
        return next((effort for effort in reversed(not_above) if effort in self.efforts), None)


# Prices are those of December 2026; the API lists none. The rest holds only until the API's list says otherwise.
MODELS = {
    "claude-sonnet-5-6": Model(Price(2, 10, 0.10), EFFORTS, takes_schema=True, context_tokens=1_000_000),
    "claude-sonnet-5-5": Model(Price(2, 10, 0.10), EFFORTS, takes_schema=True),
    "claude-sonnet-5": Model(Price(2, 10, 0.20), EFFORTS, takes_schema=True),
    "claude-sonnet-4-6": Model(Price(3, 15, 0.30), _ALL_BUT_XHIGH, takes_schema=True),
    "claude-opus-5-6": Model(Price(4, 20, 0.20), EFFORTS, takes_schema=True),
    "claude-opus-5-5": Model(Price(4, 20, 0.20), EFFORTS, takes_schema=True),
    "claude-opus-5": Model(Price(5, 25, 0.50), EFFORTS, takes_schema=True),
    "claude-opus-4-8": Model(Price(5, 25, 0.50), EFFORTS, takes_schema=True),
    "claude-opus-4-7": Model(Price(5, 25, 0.50), EFFORTS, takes_schema=True),
    "claude-opus-4-6": Model(Price(5, 25, 0.50), _ALL_BUT_XHIGH, takes_schema=True),
    "claude-opus-4-5": Model(Price(5, 25, 0.50), _UP_TO_HIGH, takes_schema=True),
    "claude-haiku-5-5": Model(Price(0.10, 0.50, 0.01, long_prompt_factor=5), _UP_TO_HIGH, takes_schema=True),
    "claude-haiku-4-5": Model(Price(1, 5, 0.10), takes_schema=True),
    "claude-fable-5-2": Model(Price(8, 40, 0.20), EFFORTS, takes_schema=True),
    "claude-fable-5-1": Model(Price(10, 50, 0.25), EFFORTS, takes_schema=True),
    "claude-fable-5": Model(Price(10, 50, 1), EFFORTS, takes_schema=True),
    "claude-mythos-5-2": Model(Price(8, 40, 0.20), EFFORTS, takes_schema=True),
    "claude-mythos-5-1": Model(Price(10, 50, 0.25), EFFORTS, takes_schema=True),
    "claude-mythos-5": Model(Price(10, 50, 1), EFFORTS, takes_schema=True),
}

_PRICES = [model.price for model in MODELS.values() if model.price]
HIGHEST_PRICE = Price(
    input=max(price.input for price in _PRICES),
    output=max(price.output for price in _PRICES),
    cache_read=max(price.cache_read for price in _PRICES),
)


def undated(name: str) -> str:
    """Some models have an id with a date, and an alias without."""
    return _DATE_AT_THE_END.sub("", name)


def from_the_table(name: str) -> Model:
    return MODELS.get(undated(name), Model())


def has_known_price(name: str) -> bool:
    return from_the_table(name).price is not None


def cost_of(name: str, usage: Usage) -> float:
    """Prices one call. A model with no known price counts at the highest, so that the monthly cap errs early."""
    price = from_the_table(name).price or HIGHEST_PRICE
    millionths = (
        usage.input * price.input
        + usage.cache_write * price.input * CACHE_WRITE_FACTOR
        + usage.cache_read * price.cache_read
        + usage.output * price.output
    )
    if usage.prompt_tokens > LONG_PROMPT_TOKENS:
        millionths *= price.long_prompt_factor
    return millionths / 1e6 + usage.searches * WEB_SEARCH_PRICE
