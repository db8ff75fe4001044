from tests.support.apps import aside, paths, recall, tool
from tests.support.claude_server import call
from tests.support.files import QUESTION
from tests.support.life import ago


def test_several_wordings_give_one_list(shared_life):
    assert "Car.md" not in paths(tool(shared_life, "search_notes", query="solitude", limit=2).use.hits)
    fused = tool(shared_life, "search_notes", query="solitude", also=["parking fine", "journals on solitude"], limit=2)
    assert paths(fused.use.hits) == ["Books/May Sarton.md", "Car.md"]


def test_weak_passages_do_not_fill_the_limit(shared_life):
    assert paths(tool(shared_life, "search_notes", query="parking fine", limit=8).use.hits) == ["Car.md"]


def test_a_file_that_cannot_be_read_is_found_by_name(shared_life):
    assert "memo.m4a exists (cannot be read: not a format" in tool(shared_life, "search_notes", query="the memo").remark
    assert "memo.m4a exists (cannot be read: not a format" in aside(
        recall(shared_life, "what is in the memo?"), "unread"
    )


def test_search_points_to_what_the_conversation_holds_and_does_not_repeat_it(app, claude):
    claude.will([call("search_notes", query="oiled oak")])
    app.ask(QUESTION)
    assert claude.last_sent().count("Going with oiled oak") == 1
    assert "sent earlier: kitchen.md" in claude.last_sent()


def test_search_says_which_period_it_understood(shared_life):
    assert f"was taken as {ago(20):%A} {ago(20)}" in tool(shared_life, "search_notes", query="lido 20 days ago").remark


def test_the_period_of_the_first_wording_holds_for_the_others(shared_life):
    hits = tool(shared_life, "search_notes", query="lido 20 days ago", also=["swimming"]).use.hits
    assert {hit.time for hit in hits} == {str(ago(20))}


def test_a_period_that_is_none_is_refused_with_examples(shared_life):
    assert (
        "“whenever” was not understood as a period"
        in tool(shared_life, "search_notes", query="a", period="whenever").remark
    )


def test_found_text_comes_newest_first_and_in_context(shared_life):
    hits = tool(shared_life, "find_text", text="lido").use.hits
    assert [hit.time for hit in hits] == [str(ago(days)) for days in range(20, 120, 10)]
    assert hits[0].text == "## Log of the day\n- Swam 20 lengths at the lido. And so to bed."


def test_neighbouring_matches_share_a_hit(bare_app, index_of):
    index_of({"list.md": "top\nmilk 1\nmilk 2\neggs\nmilk 3\nend\nfar\n"}, keywords_only=True)
    result = tool(bare_app, "find_text", text="milk")
    assert [(hit.text, hit.lines) for hit in result.use.hits] == [("top\nmilk 1\nmilk 2\neggs\nmilk 3\nend", (1, 6))]
    assert result.remark == "3 lines in 1 note."
