from tests.support.apps import aside, recall
from tests.support.life import ago, sent


def test_open_tasks_come_with_their_count(shared_life):
    found = recall(shared_life, "what are my open tasks?")
    assert [hit.text.split("\n")[0][:17] for hit in found.hits] == [
        "- [ ] Order tiles",
        "* TODO Send the r",
        "- [ ] Ring the jo",
    ]
    assert aside(found, "tasks") == "The notes hold 3 open tasks. All are sent."


def test_a_box_that_every_day_repeats_goes_once(bare_app, index_of):
    index_of({f"{ago(n)}.md": "- [ ] Stretch" for n in range(9)} | {"Templates/Day.md": "- [ ] Stretch"})
    found = recall(bare_app, "my open tasks")
    assert [hit.time for hit in found.hits] == [str(ago(0))]
    assert aside(found, "tasks").startswith("The notes hold 9 open tasks. 8 repeat another")


def test_only_what_is_overdue(shared_life):
    assert sent(recall(shared_life, "what is overdue?").hits) == f"- [ ] Order tiles 📅 {ago(2)}"


def test_a_subject_picks_tasks_and_the_rest_are_counted(shared_life):
    found = recall(shared_life, "open tasks for the kitchen")
    assert "Ring the joiner" in sent(found.hits) and "report" not in sent(found.hits)
    assert "(1 more have none)" in aside(found, "tasks")


def test_a_day_ahead_brings_what_is_due_then(shared_life):
    assert "Send the report" in sent(recall(shared_life, f"what is planned for {ago(-20)}?").hits)


def test_any_conversation_is_told_once_how_many_are_due(life, claude):
    first = life.ask("How does my day look?")
    life.ask("How much was the fine?", first.conversation)
    assert claude.last_sent().count("1 overdue, 0 due today, 0 due in the next 7 days, 3 in all") == 1
