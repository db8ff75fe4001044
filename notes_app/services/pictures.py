"""Pictures and PDF pages for the screen, of notes and attachments alike."""

from notes_app.core.hits import Hit
from notes_app.notes.cited_passage import folder_of
from notes_app.notes.folders import picture_from
from notes_app.notes.pictures.picture import OnScreen
from notes_app.services.attachments import AttachmentService
from notes_app.services.parts import Parts


class PictureService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def for_the_screen(self, hit: Hit, folder_then: str | None, page: int, room: tuple[int, int]) -> OnScreen:
        """A note is drawn as it is now, with the hit marked on its page. This is slow."""
        # Pillow is loaded only once there is a picture to show.
        from notes_app.notes.pictures.scaling import for_the_screen

        quote = hit.text if page == hit.page else ""
        if hit.source.is_attachment:
            picture = AttachmentService(self._parts).kept(hit).picture(page, quote)
        else:
            picture = picture_from(folder_of(self._parts.engine.folders, hit, folder_then), hit.path, page, quote)
        return OnScreen(for_the_screen(picture.data, room), picture.pages)
