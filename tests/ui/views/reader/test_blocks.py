from notes_app.notes.cited_passage import Located
from notes_app.ui.views.reader.note_lines import MOST_LINES, Block, markdown_blocks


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
