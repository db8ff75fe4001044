from notes_app.notes.cited_passage import Located
from notes_app.ui.richtext.lines import Room
from notes_app.ui.views.reader.note_lines import MOST_LINES, Block, markdown_blocks, rendered_lines


def blocks(text, front_lines=0):
    return markdown_blocks(Located(tuple(text.split("\n")), front_lines=front_lines))


def test_blocks_end_at_blank_lines_but_not_in_code_or_in_an_item():
    assert blocks("---\n---\na\n\n```\nb\n\nc\n```\n\n- d\n\n  e", front_lines=2) == [
        Block(3, 4),
        Block(5, 10),
        Block(11, 13),
    ]


def test_a_long_table_and_a_long_listing_are_cut_and_carry_their_opening_along():
    assert blocks("|a|\n|-|\n" + "|1|\n" * MOST_LINES)[1].lead == ("|a|", "|-|")
    assert blocks("```py\n" + "x\n" * MOST_LINES + "```")[1].lead == ("```",)


def test_a_tasks_sign_is_a_word_only_where_the_font_draws_a_box_for_it():
    def measure(text):
        """As on Windows, a missing character is a box, or two if it is beyond U+FFFF."""
        return 11 if text == "🔁" else len(text.encode("utf-16-le")) * 4

    note = Located(("- [x] Sand 🔁 every week 📅 2026-01-05 ✅ 2026-01-02",), is_markdown=True)
    lines = rendered_lines(note, Block(1, 1), range(0), Room(800, 10, measure))
    assert "Sand 🔁 every week · due 2026-01-05 · done 2026-01-02" in "".join(run.text for run in lines[0].runs)
