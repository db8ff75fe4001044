from itertools import product

from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer
from tokenizers.models import BPE

from notes_app.indexing.embedding.conversion.convert import merges_that_can_happen

WORDS = ["".join(letters) for length in range(2, 6) for letters in product("ab", repeat=length)]


def tokens_of(text, vocabulary, merges):
    return Tokenizer(BPE({token: id_ for id_, token in enumerate(vocabulary)}, merges)).encode(text).tokens


def every_merge(vocabulary):
    splits = [(token[:at], token[at:]) for token in vocabulary for at in range(1, len(token))]
    return [(left, right) for left, right in splits if left in vocabulary and right in vocabulary]


@given(st.lists(st.sampled_from(WORDS), unique=True, min_size=8), st.text("ab", min_size=10, max_size=40))
def test_the_merges_that_are_left_out_change_no_token(words, text):
    vocabulary = ["a", "b", *words]
    merges = every_merge(vocabulary)
    assert tokens_of(text, vocabulary, merges_that_can_happen(merges)) == tokens_of(text, vocabulary, merges)


def test_one_way_to_each_token_is_kept():
    merges = every_merge(["a", "b", "ab", "ba", "aba"])
    assert merges_that_can_happen(merges) == [("a", "b"), ("b", "a"), ("ab", "a")]
