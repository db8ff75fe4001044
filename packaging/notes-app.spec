# One spec for Linux, macOS and Windows. Run it through build.py.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from licences import gather_licences

from notes_app import __version__
from notes_app.formats.dates import LANGUAGE_CODES, data_file
from notes_app.indexing.embedding.models import ENGLISH, MULTILINGUAL, Models
from notes_app.storage.paths import Paths

ROOT = Path(SPECPATH).parent
models = [Models(Paths.find().models).location(name) for name in (ENGLISH, MULTILINGUAL)]
# The app loads these files of dateparser, and none of its code.
date_words = [str(data_file(language)) for language in LANGUAGE_CODES]

# Conversion, the optional stores (psycopg is LGPL), GNU readline, Pillow's fonts (they load FriBiDi, which is LGPL),
# and what libraries import but the app never reaches.
LEFT_OUT = """
    notes_app.indexing.embedding.conversion torch transformers sentence_transformers onnx scipy sklearn sympy networkx
    huggingface_hub hf_xet fsspec onnxruntime.transformers onnxruntime.quantization onnxruntime.tools
    psycopg psycopg_binary pgvector qdrant_client readline
    kubernetes aiohttp uvloop httptools websockets psutil jinja2 chromadb.test chromadb.server chromadb.cli
    pytest _pytest hypothesis mypy pydantic.mypy pydantic.v1.mypy setuptools pkg_resources numpy.f2py
    lxml.objectify lxml.isoschematron dateparser rapidocr cv2 shapely
    PIL._imagingft PIL._imagingcms PIL.ImageCms PIL._imagingmorph PIL.ImageQt
    grpc google opentelemetry.exporter opentelemetry.proto bcrypt mmh3 chromadb.proto chromadb.segment.impl
    pydoc_data distutils
""".split()
# RapidFuzz has each of these a second time for newer processors, and falls back on the plain ones.
LEFT_OUT += ["rapidfuzz.distance.metrics_cpp_x86_64_v3", "rapidfuzz.fuzz_cpp_x86_64_v3"]
# These are loaded by name, as are the readers and the children's work in notes_app.formats.
HIDDEN = [
    "chromadb.api.rust",
    "chromadb.api.fastapi",
    "chromadb.telemetry.product.posthog",
    "chromadb_rust_bindings",
    "anthropic.resources.messages",
    "socksio",
    "lxml._elementpath",
    "notes_app.app",
    "notes_app.search.tables.worker",
    "sqlglot.dialects.sqlite",
    "PIL._tkinter_finder",
    "tkinterdnd2",
    *collect_submodules("ijson.backends"),
    *collect_submodules("notes_app.formats"),
]

analysis = Analysis(
    [str(ROOT / "packaging" / "entry.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(ROOT / "notes_app" / "data"), "notes_app/data"),
        (str(ROOT / "docs"), "notes_app/data/docs"),
        *((str(folder), f"models/{folder.name}") for folder in models),
        *collect_data_files("py3langid"),
        *collect_data_files("trafilatura", includes=["settings.cfg"]),
        *collect_data_files("spellchecker", includes=["resources/en.json.gz"]),
        *((file, "dateparser/data/date_translation_data") for file in date_words),
        *copy_metadata("mcp"),
    ],
    hiddenimports=HIDDEN,
    excludes=LEFT_OUT,
    runtime_hooks=[str(ROOT / "packaging" / "without_grpc.py")],
)
# ONNX Runtime's C library doubles its Python module. The rest is on every Linux, and must be the system's own.
UNWANTED = re.compile(
    r"onnxruntime[/\\]capi[/\\](lib)?onnxruntime\.(so|dll|\d.*dylib)|^lib(onnxruntime\.so|stdc\+\+|gcc_s\.)"
)
binaries = [entry for entry in analysis.binaries if not UNWANTED.search(entry[0])]
datas = [entry for entry in analysis.datas if not UNWANTED.search(entry[0])]
datas += gather_licences([entry[1] for entry in (*analysis.pure, *binaries)] + date_words, Path(workpath) / "licences")

options = {"exclude_binaries": True, "upx": False}
if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    facts = {"ProductName": "Notes Assistant", "FileDescription": "Notes Assistant", "LegalCopyright": "MIT License"}
    facts |= {"FileVersion": __version__, "ProductVersion": __version__}
    strings = info.StringTable("040904B0", [info.StringStruct(*fact) for fact in facts.items()])
    details = [info.StringFileInfo([strings]), info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])]
    options["version"] = info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), details)
    options["icon"] = str(ROOT / "icons" / "notes-app.ico")

archive = PYZ(analysis.pure)
console = EXE(archive, analysis.scripts, name="notes-app", console=True, **options)
windowed = EXE(archive, analysis.scripts, name="notes-assistant", console=False, **options)
folder = COLLECT(console, windowed, binaries, datas, name="notes-app", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Notes Assistant.app",
        icon=str(ROOT / "icons" / "notes-app.icns"),
        bundle_identifier="app.notes-assistant",
        version=__version__,
        info_plist={
            # Otherwise the console program could be taken for the main one, and the app would have no Dock icon.
            "CFBundleExecutable": "notes-assistant",
            "LSBackgroundOnly": False,
            # The wheels in the bundle are built for this version.
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
        },
    )
