from notes_app.ui.toolkit.platform import is_web_link


def test_a_file_is_not_a_web_link():
    assert is_web_link("https://example.org")
    assert not is_web_link("file:///etc/passwd")
