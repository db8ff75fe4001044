"""Notes, models and results for the tests of indexing and search."""

from tests.support.apps import parts

GERMAN = {
    "heizung.md": "Die Heizung wird im Oktober gewartet, und der Druck ist nicht zu hoch.",
    "brot.md": "Der Teig ruht über Nacht im Kühlschrank und wird dann mit Dampf gebacken.",
}


def reasons(indexed):
    return {skipped.path: skipped.reason for skipped in indexed.skipped}


def status(app):
    return app.indexing.status().to_json()


def prepared(app, name):
    """The encoder of a model, converted first if need be."""
    models = parts(app).engine.models
    list(models.prepare(name))
    return models.load(name, models.fingerprint(name))
