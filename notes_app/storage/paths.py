"""Where everything is kept."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from notes_app.core.errors import NotesError

APP_NAME = "notes-app"


@dataclass(frozen=True)
class Paths:
    config: Path
    data: Path
    logs: Path
    models: Path

    @classmethod
    def find(cls, home: str | Path | None = None) -> "Paths":
        folders = platformdirs.PlatformDirs(APP_NAME, appauthor=False)
        models = Path(os.environ.get("NOTES_APP_MODELS") or folders.user_cache_path / "models").absolute()
        if chosen := home or os.environ.get("NOTES_APP_HOME"):
            root = Path(chosen).expanduser().absolute()
            return cls(root, root, root / "logs", models)
        return cls(folders.user_config_path, folders.user_data_path, folders.user_log_path, models)

    def create(self) -> None:
        for folder in (self.config, self.data, self.logs, self.index, self.snapshots, self.leases):
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise NotesError(f"The data folder {folder} cannot be written: {error.strerror}.") from error

    @property
    def settings(self) -> Path:
        return self.config / "settings.json"

    @property
    def key_file(self) -> Path:
        return self.config / "api-key"

    @property
    def user_database(self) -> Path:
        return self.data / "user.db"

    @property
    def excluded_files(self) -> Path:
        return self.data / "excluded-files.json"

    @property
    def repair_mark(self) -> Path:
        return self.data / "user.db.repair"

    @property
    def snapshots(self) -> Path:
        return self.data / "snapshots"

    @property
    def scratch(self) -> Path:
        return self.data / "scratch"

    @property
    def leases(self) -> Path:
        return self.data / "leases"

    @property
    def writing_lock(self) -> Path:
        return self.leases / "writing"

    @property
    def index(self) -> Path:
        return self.data / "index"

    @property
    def recognised_text(self) -> Path:
        return self.index / "recognised"

    @property
    def log_file(self) -> Path:
        return self.logs / "notes-app.log"
