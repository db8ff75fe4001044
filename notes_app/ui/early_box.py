"""A plain box that takes typing from the moment the window shows, until the real question box is there."""

import tkinter as tk

# Of the window's width, and in pixels from its foot: about where the real one will be.
WIDTH_SHARE = 0.5
ABOVE_THE_FOOT = 50
_HALF_BRIGHTNESS = 0x8000


class EarlyBox(tk.Text):
    def __init__(self, root: tk.Tk, scale: float) -> None:
        ground = root.cget("background")
        ink = "#1b1e23" if root.winfo_rgb(ground)[1] > _HALF_BRIGHTNESS else "#e7e9ed"
        super().__init__(root, height=2, wrap="word", font="TkDefaultFont", borderwidth=0, highlightthickness=0)
        self.configure(background=ground, foreground=ink, insertbackground=ink)
        self.place(relx=0.47, rely=1, y=-round(ABOVE_THE_FOOT * scale), anchor="s", relwidth=WIDTH_SHARE)
        # Nothing is sent before the user has seen which conversation it would go to.
        self.bind("<Return>", lambda _: "break")
        self.focus_set()

    def hand_over(self, box: tk.Text) -> None:
        """It keeps the focus until the real box is on the screen, so keys that are on their way are passed on."""

        def pass_on(event: "tk.Event[tk.Misc]") -> str:
            if event.char.isprintable():
                box.insert("end", event.char)
            return "break"

        box.insert("end", self.get("1.0", "end-1c"))
        self.delete("1.0", "end")
        self.lower()
        self.configure(takefocus=False)
        self.bind("<Key>", pass_on)
