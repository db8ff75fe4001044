"""Keywords find a word's other forms, in each language that Snowball knows."""

import pytest
import Stemmer

from notes_app.core.languages import language_of
from tests.support.apps import parts, paths

# A note, and another form of one of its words.
SAMPLES = {
    "arabic": ("ذهب الطلاب إلى المدرسة والمعلمون في المكتبة", "مدرسة"),
    "armenian": ("Երեխաները խաղում են այգում", "երեխաներ"),
    "basque": ("Etxeak handiak dira eta ez dago inor", "etxea"),
    "catalan": ("Les finestres de la casa són molt velles, però els agraden", "finestra"),
    "czech": ("Včera jsem koupil knihy, které jsou pro děti", "kniha"),
    "danish": ("Jeg har købt nogle bøgerne, og hvad skal der ske efter", "bøger"),
    "dutch": ("Ik heb de boeken naar het kantoor gebracht", "boek"),
    "esperanto": ("Mi aĉetis librojn kaj ili estas bonaj", "libro"),
    "estonian": ("Ma olen täna raamatuid lugenud, aga see oli väga raske", "raamat"),
    "finnish": ("Olen eilen käynyt kirjastossa, mutta se oli kiinni", "kirjasto"),
    "french": ("Nous avons réparé les chevaux de bois dans le jardin", "cheval"),
    "german": ("Die Häuser auf der anderen Seite sind alt", "Haus"),
    "greek": ("Οι άνθρωποι περπατούν στους δρόμους", "δρόμος"),
    "hindi": ("मैंने बाज़ार से किताबें खरीदीं", "किताब"),
    "hungarian": ("Tegnap a könyveket olvastam, és nem volt időm", "könyv"),
    "indonesian": ("Saya sudah membaca bukunya dengan teman", "buku"),
    "irish": ("Tá na páistí ag imirt sa ghairdín agus bhí mé leo", "gairdín"),
    "italian": ("Ho comprato delle finestre nuove per la cucina", "finestra"),
    "lithuanian": ("Vakar aš skaičiau knygas ir buvo labai įdomu", "knyga"),
    "nepali": ("मेरा किताबहरू टेबलमा छन्", "किताब"),
    "norwegian": ("Jeg har lest mye av avisene etter middag", "avis"),
    "persian": ("من کتابها را از کتابخانه گرفتم", "کتاب"),
    "polish": ("Kupiłem książki, ale nie są dla dzieci", "książka"),
    "portuguese": ("Eu comprei cadeiras novas para a cozinha, não são caras", "cadeiro"),
    "romanian": ("Copiii sunt în grădinile din oraș și nu pleacă", "grădina"),
    "russian": ("Мы купили новые окна для дома", "окно"),
    "serbian": ("Kupio sam knjige koji su za decu, ali nije skupo", "knjiga"),
    "spanish": ("Los niños cantaron canciones en el patio", "cantar"),
    "swedish": ("Jag har läst tidningarna och det är inte kul", "tidning"),
    "tamil": ("நான் புத்தகங்கள் வாங்கினேன்", "புத்தகம்"),
    "turkish": ("Dün kitapları okudum ve çok beğendim", "kitap"),
    "yiddish": ("די קינדער און די לערערס זענען אין שול", "לערער"),
    "sesotho": ("Bana ba bala dibuka empa ha ke tsebe hore", "tseba"),
}


def test_every_language_of_snowballs_has_a_sample():
    assert set(Stemmer.algorithms()) - set(SAMPLES) == {"english", "porter", "dutch_porter"}


def test_each_language_is_told():
    assert {name: language_of(text) for name, (text, _) in SAMPLES.items()} == {name: name for name in SAMPLES}


def test_another_form_finds_the_note(bare_app, index_of):
    index_of({f"{name}.md": text for name, (text, _) in SAMPLES.items()}, keywords_only=True)
    missed = [name for name, (_, query) in SAMPLES.items() if f"{name}.md" not in paths(bare_app.search(query))]
    assert missed == []


def test_part_of_a_compound_is_found(bare_app, index_of):
    index_of({"a.md": "Die Hausratversicherungen sind nicht teuer.", "b.md": "Der Rest ist egal."}, keywords_only=True)
    assert paths(bare_app.search("Versicherung")) == paths(bare_app.search("Hausrat")) == ["a.md"]


def test_english_code_and_lists_are_given_no_other_language():
    for text in ("def f(el): return el.id", "milk, eggs, bread", "The café is on the left.", "ls -la | grep de"):
        assert language_of(text) in ("english", "")


def test_an_excluded_notes_words_leave_the_list(bare_app, index_of):
    index_of({"a.md": "Die Geheimnisse sind nicht hier.", "b.md": "Die Häuser sind nicht alt."}, keywords_only=True)
    index = parts(bare_app).engine.index
    assert "geheimnisse" in index.column("SELECT word FROM stems")
    bare_app.notes.exclude("a.md")
    assert "geheimnisse" not in index.column("SELECT word FROM stems")
    assert paths(bare_app.search("Haus")) == ["b.md"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Die Stromrechnung ist nicht bezahlt.", "Rechnung"),
        ("Stromrechnung bezahlen", "Rechnung"),
        ("Stromrechnung bezahlen", "Wo sind die Rechnungen?"),
        ("Zahnarzttermin am Montag in Berlin", "termin"),
        ("Hausratversicherungen kündigen", "Versicherung"),
        ("Wärmepumpe: Wartung fällig", "Pumpe"),
        ("Das Garagendach ist nicht dicht.", "dach"),
        ("Haustür streichen", "Welche Tür?"),
    ],
)
def test_the_end_of_a_compound_is_found_in_one_short_note(bare_app, index_of, text, query):
    index_of({"a.md": text}, keywords_only=True)
    assert [hit.why for hit in bare_app.search(query)] == [("keyword",)]


def test_an_english_word_is_not_found_at_the_end_of_another(bare_app, index_of):
    index_of({"a.md": "Important: the operation is on Monday.", "b.md": "Discover the cover"}, keywords_only=True)
    assert bare_app.search("ration") == bare_app.search("an ant hill") == []
