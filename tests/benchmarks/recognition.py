"""The share of words that are recognised on rendered A4 scans, and what a page and a photo cost.

The fonts are Debian's: fonts-liberation, fonts-dejavu-core, fonts-crosextra-carlito, fonts-noto-core, fonts-noto-cjk,
fonts-arphic-uming and fonts-ipafont-mincho.
"""

import argparse
import random
import re
import tempfile
import unicodedata
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz.distance import LCSseq

from notes_app.formats.child import PageRequest, Supervisor
from notes_app.formats.table import OCR
from tests.benchmarks import recognition_texts as texts
from tests.support.pictures import photo

LATIN_FONTS = ["LiberationSerif-Regular", "LiberationSans-Regular", "Carlito-Regular", "DejaVuSerif"]
LATIN_FONTS += ["LiberationMono-Regular", "LiberationSerif-Italic"]
SCRIPTS = {
    "Latin": (texts.LATIN, LATIN_FONTS),
    "Chinese": (texts.CHINESE, ["NotoSansCJK-Regular", "NotoSerifCJK-Regular", "uming"]),
    "Japanese": (texts.JAPANESE, ["NotoSansCJK-Regular", "NotoSerifCJK-Regular", "ipam"]),
    "Vietnamese": (texts.VIETNAMESE, LATIN_FONTS[:2]),
}
FONTS_OF_THE_UNREAD = {
    "Korean": "NotoSansCJK-Regular",
    "Arabic": "NotoNaskhArabic-Regular",
    "Hebrew": "NotoSansHebrew-Regular",
    "Hindi": "NotoSansDevanagari-Regular",
    "Thai": "NotoSansThai-Regular",
}
# Points, and dots to the inch.
SIZES = [(9, 300), (11, 200), (12, 300), (10, 150), (14, 200)]


def scan(words, joiner, font_file, points, dpi):
    """Slightly askew, blurred and grainy, on grey paper."""
    font = ImageFont.truetype(font_file, points * dpi / 72)
    page = Image.new("L", (round(8.27 * dpi), round(11.69 * dpi)), 245)
    lines = [""]
    for word in words:
        if font.getlength(lines[-1] + word) > page.width - 2 * dpi:
            lines.append("")
        lines[-1] += word + joiner
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((dpi, dpi + number * font.size * 1.3), line, fill=25, font=font)
    chance = random.Random(f"{words[0]} {Path(font_file).name} {points}")
    page = page.rotate(chance.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=245)
    pixels = np.asarray(page.filter(ImageFilter.GaussianBlur(dpi / 400)))
    grain = np.random.default_rng(chance.randrange(1000)).normal(0, 4, pixels.shape)
    return Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))


def words_in(text):
    return re.findall(r"\w+", unicodedata.normalize("NFKC", text))


def words_right(words, recognised, joiner):
    """A word is right if it stands in its place with every letter, accent and capital."""
    if joiner:
        return LCSseq.similarity(words, words_in(recognised))
    lost = {
        step.src_pos for step in LCSseq.editops("".join(words), "".join(words_in(recognised))) if step.tag == "delete"
    }
    ends = np.cumsum([len(word) for word in words])
    return sum(lost.isdisjoint(range(end - len(word), end)) for word, end in zip(words, ends, strict=True))


class Bench:
    def __init__(self, recogniser, folder, fonts):
        self.recogniser = recogniser
        self.file = Path(folder, "page.jpg")
        self.fonts = {file.stem: str(file) for file in fonts.rglob("*.tt[fc]")}

    def read(self, picture):
        picture.save(self.file, quality=85)
        return self.recogniser.read(PageRequest.of(self.file.name, self.file, 1))["text"]

    def accuracy(self, script, show):
        samples, fonts = SCRIPTS[script]
        joiner = "" if script in ("Chinese", "Japanese") else " "
        sizes = cycle(SIZES)
        counts = []
        for name, text in samples.items():
            words = words_in(text)
            right = 0
            for font in fonts:
                recognised = self.read(scan(text.split(), joiner, self.fonts[font], *next(sizes)))
                right += words_right(words, recognised, joiner)
                if show:
                    print(font, [word for word in words if word not in recognised])
            counts.append((right, len(words) * len(fonts)))
            print(f"  {name}: {right / counts[-1][1]:.1%}")
        right, total = map(sum, zip(*counts, strict=True))
        print(f"{script}: {right / total:.1%} of {total} words on {len(samples) * len(fonts)} pages")

    def unread(self):
        for name, text in texts.UNREAD.items():
            font = self.fonts[FONTS_OF_THE_UNREAD.get(name, LATIN_FONTS[0])]
            kept = self.read(scan(text.split() * 3, " ", font, 12, 200))
            print(f"{name}: {len(words_in(kept))} words kept {kept[:60]!r}")

    def costs(self):
        dense = scan(texts.LATIN["English"].split() * 7, " ", self.fonts[LATIN_FONTS[0]], 10, 300)
        pictures = [("a dense page", dense), *((f"shapes {seed}", photo((4032, 3024), seed)) for seed in (0, 1))]
        from sklearn.datasets import load_sample_images

        for pixels in load_sample_images().images:
            pictures.append(("a photo", Image.fromarray(pixels).resize((4032, 3024), Image.Resampling.BICUBIC)))
        self.read(photo())
        [child] = psutil.Process().children()
        for name, picture in pictures:
            before = sum(child.cpu_times()[:2])
            words = len(words_in(self.read(picture)))
            seconds = sum(child.cpu_times()[:2]) - before
            print(f"{name}: {words} words, {seconds:.2f} s of processor, {child.memory_info().rss / 1e6:.0f} MB after")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*SCRIPTS, "unread", "costs"])
    parser.add_argument("--fonts", type=Path, default=Path("/usr/share/fonts"))
    parser.add_argument("--show-missed", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Supervisor(OCR.work) as recogniser:
        bench = Bench(recogniser, folder, options.fonts)
        for part in options.parts:
            if part in SCRIPTS:
                bench.accuracy(part, options.show_missed)
            else:
                getattr(bench, part)()


if __name__ == "__main__":
    main()
