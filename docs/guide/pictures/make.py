"""Makes the guide's pictures from the real window, on the sample notes, with the tests' stand-in for Claude.

It needs Linux with Xvfb. From the top of the repository:

    .venv/bin/python -m docs.guide.pictures.make
"""

import json
import os
import random
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from PIL import Image, ImageGrab

from notes_app.ui.actions import KeepAnswer
from tests.support.claude_server import KEY, ClaudeServer, blank_form, call, cite, text
from tests.support.system import use_virtual_screen
from tests.support.window_driver import Driver

HERE = Path(__file__).parent
WINDOW_SIZE = "1120x640"

BREAD = "How long do I bake the sourdough? I always bake in a cast-iron pot."
BOILER = "The boiler shows F22. What do I do? Our boiler is a combi in the loft."
WORKTOP = "Which worktop did we choose, and what does it cost?"
CHANGE = "We found a third cracked tile. Update the kitchen note, and add a task to order them."
SPENT = "What did eating out cost in 2025?"
PREFERENCE = "I want prices for the kitchen with fitting included."

TITLES = {BREAD: "Baking sourdough", BOILER: "Boiler fault F22", WORKTOP: "Kitchen worktop", CHANGE: "Floor tiles"}
TITLES[SPENT] = "Eating out"
# By the user's words that each rests on: the memory, its kind and its subject.
MEMORIES = {
    "I always bake in a cast-iron pot.": ("The user always bakes in a cast-iron pot.", "pattern", "Interests"),
    "Our boiler is a combi in the loft.": ("The user's boiler is a combi in the loft.", "fact", "Home"),
    PREFERENCE: ("The user wants prices for the kitchen with fitting included.", "preference", "Home"),
}


def fill_form(request):
    """Answers for the background model, which gives titles and picks out memories."""
    form, sent = blank_form(request), json.dumps(request["messages"])
    if "title" in form:
        return {"title": next(title for question, title in TITLES.items() if question in sent)}
    memories = [
        {"text": memory, "user_words": words, "decision": "new", "kind": kind, "subject": subject}
        for words, (memory, kind, subject) in MEMORIES.items()
        if words in sent
    ]
    return {"memories": memories}


def bread_answer(request):
    return [cite(request, "45 minutes at 240 °C: 20 with the lid on, and 25 without.", "Bake at 240")]


def boiler_answer(request):
    return [cite(request, "Open the two grey taps until the needle is in the green, then close both.", "grey taps")]


def worktop_answer(request):
    return [
        cite(request, "You chose **oiled oak**, because quartz costs too much and takes six weeks.", "oiled oak"),
        text("\n\n"),
        cite(request, "The quote for oak is **£1,460** fitted, against £2,900 for quartz.", "£1,460"),
        cite(request, " That leaves £340 of your £1,800 budget.", "£1,800"),
    ]


def spending():
    """A year of meals and shopping, the same at each run."""
    chance = random.Random(3)
    rows = ["Date,Payee,Kind,Amount"]
    for day in range(365):
        is_meal = chance.random() < 0.4 - abs(day - 200) / 800
        payee = chance.choice(["Corner Bistro", "Noodle Bar", "Station Café"] if is_meal else ["Market", "Grocer"])
        kind = "Meal" if is_meal else "Food"
        rows.append(f"{date(2025, 1, 1) + timedelta(day)},{payee},{kind},£{chance.uniform(9, 45):.2f}")
    return "\n".join(rows)


def take_the_chart(ui, claude):
    Path(ui.app.folders.listed()[0].path, "home", "Spending.csv").write_text(spending(), "utf-8")
    ui.until(lambda: any(table.name == "spending" for table in ui.app.tables.listed()))
    ui.indexed()
    sql = "SELECT strftime('%Y-%m', date) AS month, sum(amount) AS spent FROM spending WHERE kind = 'Meal' GROUP BY 1"
    query = call("query_tables", sql=sql, title="Eating out, by month", chart="bar")
    converse(
        ui, claude, SPENT, [query], lambda request: [cite(request, "December was your cheapest month.", "2025-12")]
    )
    (chart,) = ui.chat.transcript.embedded.values()
    december = ui.until(lambda: chart.plot.points)[-1]
    for event in ("<Motion>", "<ButtonRelease-1>"):
        chart.event_generate(event, x=round(december.x), y=round(december.y))
    ui.until(lambda: ui.reader.sheets)
    save(ui, "chart")


def take_today(ui, claude):
    """Keeps two answers, and outdates one of them."""
    for question, reply in ((BOILER, boiler_answer), (WORKTOP, worktop_answer)):
        converse(ui, claude, question, reply)
        ui.follow(KeepAnswer)
        ui.shows("up to date")
    folder = Path(ui.app.folders.listed()[0].path)
    for note in folder.rglob("*.md"):
        if "£1,460" in (content := note.read_text("utf-8")):
            note.write_text(content.replace("£1,460", "£1,520"), "utf-8")
    days = {"Ring the fitter": 0, "Send the meter reading": -2, "Return the library books": 3}
    tasks = (f"- [ ] {task} 📅 {date.today() + timedelta(ahead)}\n" for task, ahead in days.items())
    (folder / "home" / "Errands.md").write_text("".join(tasks), "utf-8")
    ui.choose("View", "Today")
    for words in ("Ring the fitter", "has changed"):
        ui.shows(words, ui.views["Today"].widget.page)
    ui.indexed()
    ui.choose("View", "Recalled and Note")
    # The toast of keeping has to go first.
    wait(ui, 5)
    save(ui, "today")


def isolate(home, claude):
    """Keeps the developer's own notes, settings and key out of the pictures. Only the cache of models is shared."""
    cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CHROMA_", "XDG_", "NOTES_APP_STORE", "NOTES_APP_PROFILE")):
            del os.environ[name]
    os.environ.update(
        HOME=home,
        XDG_CACHE_HOME=cache,
        NOTES_APP_HOME=home,
        ANTHROPIC_BASE_URL=claude.url,
        PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
    )


def wait(ui, seconds):
    end = time.monotonic() + seconds
    ui.until(lambda: time.monotonic() > end)
    ui.settle()


def save(ui, name, widget=None):
    """A picture of the widget, or else of the whole window with its menu bar."""
    # Some panes redraw a moment after their last change.
    wait(ui, 1.5)
    shown = widget or ui.root
    left, top = shown.winfo_rootx(), shown.winfo_rooty()
    box = (left, top if widget else 0, left + shown.winfo_width(), top + shown.winfo_height())
    picture = ImageGrab.grab(box, xdisplay=os.environ["DISPLAY"])
    # A palette makes the file a third of the size.
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(HERE / f"{name}.png", optimize=True)


def converse(ui, claude, question, *replies):
    ui.choose("File", "New conversation")
    claude.will(*replies)
    ui.ask(question)
    ui.until(lambda: any(title in TITLES.values() for title in ui.titles()[:1]))


def take_pictures(ui, claude):
    ui.root.geometry(f"{WINDOW_SIZE}+0+0")
    save(ui, "welcome")
    os.environ["ANTHROPIC_API_KEY"] = KEY
    ui.push(ui.root, "Try it with sample notes")
    ui.indexed()

    converse(ui, claude, BREAD, bread_answer)
    converse(ui, claude, BOILER, boiler_answer)
    converse(ui, claude, WORKTOP, worktop_answer)
    save(ui, "answer")

    ui.click(" 1 ")
    ui.reads("kitchen.md")
    save(ui, "reader")

    ui.push(ui.window.sidebar, "Notes")
    ui.push(ui.window.right, "Edit")
    ui.until(lambda: ui.reader.editing).editor.go_to(1)
    save(ui, "writing")
    ui.push(ui.window.right, "Read")
    ui.push(ui.window.sidebar, "Conversations")

    ui.choose("View", "What was recalled")
    ui.choose("Edit", "Search everything…")
    ui.window.launcher.query.set("deposit")
    save(ui, "search")
    ui.press(ui.window.launcher.query, "Escape")

    ui.box.set("List every payment that I have made or still owe.")
    ui.choose("Conversation", "Read everything…")
    dialog = ui.dialog("Read everything")
    save(ui, "read-everything", dialog)
    ui.push(dialog, "Cancel")

    claude.will([text("I will give kitchen prices with fitting included.")])
    ui.ask(PREFERENCE)

    edit = call("edit_note", path="home/kitchen.md", old_text="Two cracked", new_text="Three cracked")
    task = call("append_to_note", path="home/kitchen.md", text="- [ ] Order three floor tiles", heading="Floor")
    converse(ui, claude, CHANGE, [edit, task], [text("I have proposed the new count and the task.")])
    save(ui, "change")

    take_the_chart(ui, claude)

    ui.choose("View", "Memory…")
    dialog = ui.dialog("Memory")
    ui.click("boiler is a combi", dialog.page)
    ui.shows("Stop using", dialog.page)
    save(ui, "memory", dialog)
    dialog.destroy()

    take_today(ui, claude)


def main():
    claude = ClaudeServer()
    claude.fill = fill_form
    with tempfile.TemporaryDirectory() as home:
        isolate(home, claude)
        use_virtual_screen()
        ui = Driver()
        try:
            take_pictures(ui, claude)
        finally:
            ui.close()
            claude.close()
        for log in Path(home).rglob("notes-app.log"):
            if errors := log.read_text("utf-8"):
                raise SystemExit(f"The app logged errors, which the pictures may show:\n{errors}")


if __name__ == "__main__":
    main()
