"""Every cut-off on a hit's relevance, and what sets it.

Relevance runs from 0, for unrelated text, to 1. Unlike a score it compares between queries and between models:
see `Signals.relevance`. Each cut-off is set by what a wrong choice costs where it is used.
tests/benchmarks/sent.py measures what they let through together.
"""

# A passage that answers a question reaches about this. Unless one hit does, none goes with the question.
RELEVANT = 0.3
# From here the user is told that a match is strong. A passage with a vector and every word of the query reaches it.
STRONG = 0.55
# Something in any large folder is near to "write a poem about the sea". Such a request needs a closer match.
RELEVANT_TO_AN_ERRAND = 0.6
# A person sees at a glance that a result is wrong, so the search window takes a little less.
WORTH_SHOWING = 0.27
# Once one hit is relevant, those behind it may add to the answer. Memories are short, and need no more than this.
STILL_RELEVANT = 0.22
# Up to here a memory is about something else, however well it ranks among the few that there are.
OFF_TOPIC = 0.2
# Below this a hit is chance. It is offered only where the other choice is to show nothing.
WORTH_A_LOOK = 0.15
# A passage from outside the period that was asked for is offered if it leads the best within it by this much.
CLEARLY_BETTER = 0.15
# Passages that reach this share of the best one's relevance tell of the same thing, so their dates may decide.
OF_THE_SAME_SERIES = 0.6
# With none of the query's words, a passage is clearly about it from here on.
CLEAR_BY_MEANING = 0.45
# The relevance that a passage gets by holding every word of the query, whatever its meaning.
WHOLE_QUERY_HELD = 0.55
# Until a passage has its vector, nothing confirms that its words are meant as the query means them.
MOST_BY_WORDS_ALONE = 0.5
# A passage that scores less than this share of the best one's is padding. So a clear winner goes nearly alone.
LEAST_SHARE_OF_BEST = 0.39
# The best passage reaches about this by chance. The next two add to that, divided by the number of the query's words;
# the last goes by the share of those that no note has. Only above their sum do many passages go.
CHANCE = 0.23
CHANCE_OF_ONE_WORD = 0.45
CHANCE_OF_UNKNOWN_WORDS = 0.8
# The same for earlier messages, of which a long history has one like any question.
MESSAGE_BEYOND_CHANCE = 0.4
