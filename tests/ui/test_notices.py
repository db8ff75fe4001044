from notes_app.core.errors import NotesError


def test_a_failure_that_no_dialog_shows_stays_until_it_is_dismissed(launch):
    def fail():
        raise NotesError("The disk is away.")

    ui = launch()
    banner = ui.window.banner
    ui.context.pump.call(ui.root, fail)
    ui.until(banner.winfo_ismapped)
    assert banner.notices == ["The disk is away."]
    ui.push(banner, "Dismiss")
    assert not banner.winfo_ismapped()
