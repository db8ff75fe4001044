"""The table of views. Each row is a function that registers one view and its commands with the `Workbench`.

Tabs, and commands that go to the same place in a menu, come in the order of the rows.
"""

from notes_app.ui.dialogs import changes, folders, guide, index, memories, settings
from notes_app.ui.views import recalled, today
from notes_app.ui.views.reader import tab as reader

VIEWS = (
    today.setup,
    recalled.setup,
    reader.setup,
    folders.setup,
    memories.setup,
    changes.setup,
    index.setup,
    settings.setup,
    guide.setup,
)
