"""Mail, Evernote, Google Keep, Jupyter and Obsidian's canvas."""

from base64 import b64encode
from email.message import EmailMessage

import pytest

from notes_app.formats.note import Unreadable
from notes_app.formats.notebook import MAX_OUTPUT_CHARS
from notes_app.formats.passages import split_note
from tests.support.documents import canvas, enex, evernote_note, keep, mail, notebook, read


def tasks(note):
    return [(task.text, task.status) for task in note.tasks]


def test_a_mail_has_the_senders_day(tmp_path):
    assert read(tmp_path, "a.eml", mail("Hello")).day == "2026-03-04"


@pytest.mark.parametrize("subject", ["=?iso-8859-1?q?Gr=FC=DFe?=", "Grüße", "=?utf-8?q?Gr?=\n =?utf-8?b?w7zDn2U=?="])
def test_a_mails_subject_is_its_title(tmp_path, subject):
    assert read(tmp_path, "a.eml", mail("Hello", subject=subject)).title == "Grüße"


@pytest.mark.parametrize("charset", ["utf-8", "us-ascii", "made-up"])
def test_a_mail_is_read_whatever_encoding_it_claims(tmp_path, charset):
    assert "Müller" in read(tmp_path, "a.eml", mail("Herr Müller", f"text/plain; charset={charset}")).text


@pytest.mark.parametrize(
    ("label", "data", "text"),
    [
        ("ISO-2022-JP", b"\x1b$B-!AR8K-j\x1b(B", "①倉庫㈱"),
        ("euc-jp", b"\xad\xa1\xc1\xd2", "①倉"),
        ("Shift_JIS", "①髙橋".encode("cp932"), "①髙橋"),
        ("gb2312", "陈喆€".encode("gb18030"), "陈喆€"),
        ("gb2312", b"\xbc\xdb\x80100", "价€100"),
        ("big5", "價€100".encode("cp950"), "價€100"),
        ("euc-kr", "가나".encode("cp949") + b"\xc9\xa1" + "다라".encode("cp949"), "가나\ufffd다라"),
        ("windows-1252", b"Gr\xfc\xdfe \x9d \x80", "Grüße \ufffd €"),
        ("ks_c_5601-1987", "똠방".encode("cp949"), "똠방"),
        ("iso-8859-8-i", "שלום".encode("iso8859-8"), "שלום"),
        ("windows-874", "ไทย".encode("cp874"), "ไทย"),
        ("iso-8859-1", b"\x93\x805\x94", "“€5”"),
        ("utf-7", b"M+APw-ller", "Müller"),
    ],
)
def test_a_charset_is_read_as_mail_programs_mean_it(tmp_path, label, data, text):
    # The subject's first character is split between two encoded words.
    subject = " ".join(f"=?{label}?B?{b64encode(piece).decode()}?=" for piece in (data[:1], data[1:]))
    message = mail("", f"text/plain; charset={label}", subject=f"Re: {subject}").encode() + data
    note = read(tmp_path, "a.eml", message)
    assert (note.title, note.text.split("\n")[-2]) == (f"Re: {text}", text)


def test_raw_bytes_in_a_header_are_in_the_bodys_charset(tmp_path):
    message = mail("Hello", "text/plain; charset=koi8-r", subject="Дом").encode("koi8-r")
    assert read(tmp_path, "a.eml", message).title == "Дом"


@pytest.mark.parametrize("name", ["name*=gb2312''%B3%C2%86%B4.pdf", 'name="=?gb2312?B?s8KGtC5wZGY=?="'])
def test_an_attachments_name_has_its_charset(tmp_path, name):
    assert "Attachment: 陈喆.pdf" in read(tmp_path, "a.eml", mail("", f"application/pdf; {name}")).text


@pytest.mark.parametrize("subject", ["=?utf-8?b?A?=", "=?utf-8?x?oak?="])
def test_a_broken_encoded_word_stays_as_written(tmp_path, subject):
    assert read(tmp_path, "a.eml", mail("Hello", subject=subject)).title == subject


def test_a_mail_is_read_once_with_what_it_forwards_and_the_names_of_attachments(tmp_path):
    forwarded = EmailMessage()
    forwarded["Subject"] = "Earlier"
    forwarded.set_content("Привет", charset="koi8-r", cte="base64")
    message = EmailMessage()
    message["Subject"] = "Quote"
    message.set_content("This mail needs HTML.")
    message.add_alternative("<style>p {}</style><p>Oak\nplank</p><table><tr><td>a</td><td>b</td></tr>", subtype="html")
    message.add_attachment(b"%PDF", "application", "pdf", filename="Küche.pdf")
    message.add_attachment(forwarded)
    expected = "Subject: Quote\n\nOak plank\na | b\n\nAttachment: Küche.pdf\n\nSubject: Earlier\n\nПривет\n"
    assert read(tmp_path, "a.eml", bytes(message)).text == expected


def test_text_without_headers_is_no_mail(tmp_path):
    with pytest.raises(Unreadable, match="not a mail"):
        read(tmp_path, "a.eml", "Only some words")


def test_each_evernote_note_has_its_own_date(tmp_path):
    export = enex(evernote_note("One", "oak"), evernote_note("Two", "ash", created="20190701T120000Z"))
    passages = split_note(read(tmp_path, "a.enex", export))
    assert [(each.heading, each.day) for each in passages] == [("One", "2026-03-04"), ("Two", "2019-07-01")]


@pytest.mark.parametrize(
    "content",
    [
        '<div><en-todo checked="true"/>Milk</div><div><en-todo/>Bread&nbsp;rolls</div>',
        '<ul style="--en-todo:true;"><li style="--en-checked:true;"><div>Milk</div></li>'
        '<li style="--en-checked:false;"><div>Bread <b>rolls</b></div></li></ul>',
    ],
)
def test_evernotes_checklists_are_tasks(tmp_path, content):
    note = read(tmp_path, "a.enex", enex(evernote_note("Shop", content)))
    assert tasks(note) == [("Milk", "done"), ("Bread rolls", "open")]


@pytest.mark.parametrize(
    ("cells", "found"),
    [
        ("<td><en-todo/>Milk</td><td>2</td>", [("Milk | 2", "open")]),
        ('<td>Milk</td><td><en-todo checked="true"/></td>', [("Milk", "done")]),
        ('<td><en-todo checked="true"/>Milk</td><td><en-todo/>Tea</td>', [("[x] Milk | [ ] Tea", "open")]),
        ("<td>A</td><td><div><en-todo/>Milk</div><div><en-todo/>Tea</div></td>", [("Milk", "open"), ("Tea", "open")]),
    ],
)
def test_evernotes_checkboxes_in_a_table_are_tasks(tmp_path, cells, found):
    assert tasks(read(tmp_path, "a.enex", enex(evernote_note("Shop", f"<table><tr>{cells}</tr></table>")))) == found


def test_a_mail_whose_bytes_do_not_fit_its_charset_is_detected(tmp_path):
    text = "Привет, завтра утром мы поедем на дачу и будем красить забор."
    assert text in read(tmp_path, "a.eml", mail(text, "text/plain; charset=utf-8").encode("cp1251")).text


def test_an_evernote_task_has_its_due_date(tmp_path):
    task = "<task><title>Call</title><taskStatus>open</taskStatus><dueDate>20260501T120000Z</dueDate></task>"
    assert read(tmp_path, "a.enex", enex(evernote_note("Shop", "", more=task))).tasks[0].due == "2026-05-01"


def test_evernotes_attachments_and_ciphers_are_not_text(tmp_path):
    more = "<tag>home</tag><resource><data>QUJD</data></resource>"
    export = enex(evernote_note("Bank", "<div><en-crypt hint='x'>RU5DMA</en-crypt></div>", more=more))
    assert read(tmp_path, "a.enex", export).text == "Bank\n\n[encrypted text]\nTags: home\n"


def test_a_keep_note_has_the_day_it_was_created(tmp_path):
    assert read(tmp_path, "a.json", keep(textContent="oak")).day == "2026-03-04"


def test_keeps_checklists_are_tasks(tmp_path):
    items = [{"text": "Milk", "isChecked": True}, {"text": "Bread", "isChecked": False}]
    assert tasks(read(tmp_path, "a.json", keep(listContent=items))) == [("Milk", "done"), ("Bread", "open")]


def test_keeps_labels_are_tags(tmp_path):
    assert read(tmp_path, "a.json", keep(textContent="oak", labels=[{"name": "Home"}])).tags == ["Home"]


def test_a_keep_note_in_the_trash_stays_unread(tmp_path):
    with pytest.raises(Unreadable, match="trash"):
        read(tmp_path, "a.json", keep(textContent="oak", isTrashed=True))


@pytest.mark.parametrize("content", ['{"title": "a", "token": "b"}', '["userEditedTimestampUsec"]', "{", ""])
def test_other_json_stays_unread(tmp_path, content):
    with pytest.raises(Unreadable, match="not an export of"):
        read(tmp_path, "a.json", content)


def test_a_notebook_has_its_code_and_what_that_printed(tmp_path):
    outputs = [{"text": ["10%\r\x1b[32m100%\n"]}, {"data": {"image/png": "QUJD", "text/plain": ["42"]}}]
    cell = {"cell_type": "code", "source": ["# fit\n", "fit()"], "outputs": outputs}
    assert read(tmp_path, "a.ipynb", notebook(cell)).text == "# fit\nfit()\n\nOutput:\n100%\n42\n"


def test_only_a_notebooks_markdown_has_headings(tmp_path):
    cells = [{"cell_type": "code", "source": "# fit"}, {"cell_type": "markdown", "source": "## Results"}]
    assert read(tmp_path, "a.ipynb", notebook(*cells)).headings == [(3, 2, "Results")]


def test_a_long_output_is_cut(tmp_path):
    cell = {"cell_type": "code", "outputs": [{"text": "epoch\n" * MAX_OUTPUT_CHARS}]}
    assert len(read(tmp_path, "a.ipynb", notebook(cell)).text) < MAX_OUTPUT_CHARS + 100


def test_a_canvas_is_read_from_the_top_with_its_arrows(tmp_path):
    cards = [{"id": "b", "y": 90, "text": "Sand"}, {"id": "a", "y": -5, "text": "# Plane"}]
    board = canvas(*cards, edges=[{"fromNode": "a", "toNode": "b", "label": "then"}])
    assert read(tmp_path, "a.canvas", board).text == "# Plane\n\nSand\n\nPlane → then → Sand\n"


def test_a_canvas_links_to_the_notes_on_it_and_in_its_cards(tmp_path):
    board = canvas({"type": "file", "file": "Home/Roof.md", "subpath": "#Reed"}, {"text": "See [[Quotes]]"})
    assert read(tmp_path, "a.canvas", board).links == ["Home/Roof.md", "Quotes"]


def test_a_task_on_a_later_card_has_its_line(tmp_path):
    assert read(tmp_path, "a.canvas", canvas({"text": "a\r\nb"}, {"text": "- [ ] Sand"})).tasks[0].line == 4


def test_a_new_canvas_is_an_empty_note(tmp_path):
    assert read(tmp_path, "a.canvas", "").text == ""
