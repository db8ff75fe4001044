"""Finds credentials in text: keys and tokens by their shape, private keys, and values labelled as a password."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

MAX_HEADER_CHARS = 2000
PLACEHOLDER_START = "SECRET-"
PLACEHOLDER = re.compile(rf"{PLACEHOLDER_START}[0-9a-f]{{8}}")

_SHORTEST_SHAPE = 12
_SHAPES = r"""
    (?<![A-Za-z0-9]) (?:
        (?P<token>
            (?: sk-ant- | sk-(?=[\w-]{0,60}\d) | xai- | gsk_ | hf_ | gh[pousr]_ | github_pat_ | gl(?:pat|dt|rt)-
              | xox[abeprs]- | xapp- | [sr]k_(?:live|test)_ | whsec_ | npm_(?=\w{0,60}\d) | pypi-Ag | do[opr]_v1_
              | shp(?:at|ss)_ | tskey- | ntn_ | lin_api_ | dckr_pat_ | GOCSPX- | AIza | ya29\.
              | AGE-SECRET-KEY-1 | \d{8,10}:AA
            ) (?=[\w-]{0,100}[A-Z\d]) [\w-]{16,}
          | (?:AKIA|ASIA)[A-Z0-9]{16}
          | (?:eyJ|SG\.)[\w-]{10,2000}\.[\w-]{10,}(?:\.[\w-]{10,})? )
      | (?:Bearer|Basic)\ (?P<authorization>(?=[\w.~+/-]{0,100}\d)[\w.~+/-]{16,}=*)
      | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<hook>[\w/-]{20,})
      | (?:sshpass\ -p\ ?|mysql.{0,100}?\ -p|curl.{0,200}?\ (?:-u|--user)\ ['"]?[^\s:]{1,100}:)
        ['"]?(?P<password_in_a_command>(?![<${])[^\s'"]{3,200}) )
    | ://[^\s:/@]{0,100}:(?P<password_in_an_address>(?![<${])[^\s/]{3,200})@(?=[\w\[])
    # A line of a private key, which may have been cut off from its heading.
    | ^[ >]*(?P<key_line>(?=.*[A-Z])(?=.*[g-z])(?:[A-Za-z0-9+/]{70}|[A-Za-z0-9+/]{64}))\ *$
"""
_PRIVATE_KEY = r"-----\ ?BEGIN[A-Z0-9 ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----(?P<body>(?s:(?!-----).){0,20000})"
# A part of a private key is a long run of Base64, or the short run that the key ends with.
_PART_OF_A_KEY = r"[A-Za-z0-9+/]{20,}={0,2} | [A-Za-z0-9+/]{4,19}={0,2}(?=(?:\s|\\n|>)*\Z)"

_PASSWORDS = (
    *("password", "passwd", "passphrase", "pass phrase", "passcode", "wifi key", "wi-fi key", "network key"),
    *("requirepass", "rootpw", "identified by"),
    *("passwort", "passwörter", "kennwort", "contraseña", "mot de passe", "senha", "wachtwoord", "пароль"),
    *("密码", "パスワード"),
)
# These labels mean other things too, so their value must look like a secret.
_SHORT_LABELS = ("pass", "pwd", "pw", "psk")
_PINS = ("pin", "puk")
_KEYS = ("secret", "token", "accountkey", "api key", "access key", "private key", "preshared key")
_LABEL = rf"""(?i)
    (?: (?P<password>{"|".join(map(re.escape, _PASSWORDS))})(?:s|\d{{1,2}})?
      | (?<!(?-i:[A-Za-z](?=[a-z])))(?:(?P<short>{"|".join(_SHORT_LABELS)})|(?P<pin>{"|".join(_PINS)})(?:\ code)?)
      | (?:{"|".join(key.replace(" ", "[ _-]?") for key in _KEYS)})(?:[ _-]?key)? ) (?![a-z]|-[0-9a-f]{{8}})
"""
_AFTER_A_LABEL = r"""(?i)
    (?: \ (?:for|to|of|on|für|para|del?|d[uoa]|от)\ (?:[^\n:=|.?!]|\.\w){1,60}? (?=[*_]*(?:[:=：]|\ is\ ))
      | \ \([^()\n]{1,40}\) )?
    [*_"'`]{0,3} (?![A-Za-z0-9(\]]) \ {0,20}
    (?: (?P<colon>::?|：|=>?|\t)
      | (?P<verb>(?:is|was|ist|lautet|est|es)(?:\ now)?:?(?=\ )|是|は) | (?P<bar>\|) | (?:[-–—→]|->)(?=\ ) )?
    (?:[*_]{1,3}(?=\s))? [ \t]{0,20} (?P<below>(?:[|>]-?)?\n[\s>]{0,20}(?:```\w*\n|[-*]\ |value:\ )?)?
"""
# The rest of a label's sentence. After a label that ends its line, it is the list below.
_NEAR_A_LABEL = r"""
    (?P<list>[:*_\ ]{0,4}\n\n?(?:(?:[ \t]*[-*+]\ .{0,200}|.{1,40}:\ .{1,200})(?:\n|\Z)){1,100})
  | (?:(?![.?!]\ [A-Z]).){0,120}\S{0,100}
"""
# A word with letters, and with a digit or a sign in it, that is no address, path or call.
_ODD_WORD = r"""
    (?<![^\s'"`>=:(,]) (?=[^\s'"`<]{0,100}[^\W\d_]) (?=[^\s'"`<]{0,100}[\d!\#$%^&*])
    (?![$*]) (?![^\s<]{0,100}?(?:\w\.[a-z]|/\w|\w\()) [^\s'"`<>()\[\]|:=]{6,100}? (?=[.,;:]?(?:[\s'"`<)|]|\Z))
"""
_QUOTED = r"""
    (?P<mark>\*\*|==|["'`]|(?P<curly>[“„«])) (?P<value>[^\n]{1,200}?)
    (?(curly)[”“»]|(?P=mark)) (?![^\s.,;:)|*}\]])
"""
# A passphrase has spaces, so a value ends only where something else plainly starts.
_UP_TO_THE_NEXT_THING = r"[^\n]{1,200}? (?=[.,;]?(?:\ *$|\ \(|\ \||\ [-–—\#/]\ |\ +[\w-]+[:=])|[.,;]\ |\t|[，。])"
_WORD = r"[^\s|，。]{1,200}? (?=[.,;]?(?:\s|$|\||[，。])|(?<=\w)[&;]\w+=)"
_COLUMN_NAME = r"\s*+ (?=.*[^\W\d]) (?:[^\s=\{}\[\]<>:]{1,30}+\ ?){1,4} \s*+"
_RULE = r"[|\ :+]*-[-|\ :+]*$"
# What stands after the label without being the password: remarks on it, types and variables.
_NO_VALUE = r"""(?i)
    password|none|null|n/?a|yes|no|true|false|str|string|text|required|optional
    |wrong|incorrect|correct|invalid|expired|empty|blank
    |unknown|unchanged|changed|reset|set|weak|strong|long|short|missing|needed|lost|forgotten|same|different|below|above
    |here|there|hidden|private|secret|safe|it|this|that|what|falsch|(?:see|ask|in|same\ as|stored|saved)\ .*
    |1password|bitwarden|keepass\w*|lastpass|google|\$\{.*|\$[A-Z_]+|\{\{.*|<.*>|\[\[.*|https?://.*|[\W_]*
"""
# Letters with a digit or a sign, a capital inside a word, several words with hyphens, or a long number. No date.
_LOOKS_SECRET = r"""
    (?=\S{6,}$) (?!\d{1,4}[-./]\d\d?[-./]\d{1,4}\b)
    (?: (?=.*[^\W\d]) .*[\d!@\#$%^&*+=~].* | .*[a-z][A-Z].* | \w+(?:-\w+){2,} | \d+ )
"""


class Credential(NamedTuple):
    value: str
    # A distinctive value is a credential wherever it stands. One that may be a plain word counts only by its label.
    is_distinctive: bool = True


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Patterns are compiled on first use, since a search needs none of them."""
    flags = re.IGNORECASE if pattern.startswith("(?i)") else 0
    return re.compile(pattern.removeprefix("(?i)"), flags | re.VERBOSE | re.MULTILINE)


def credentials_in(text: str) -> set[Credential]:
    values = ((found[found.lastgroup or 0], found.lastgroup) for found in _compiled(_SHAPES).finditer(text))
    shaped = {Credential(value, "password" not in str(shape) or _looks_secret(value)) for value, shape in values}
    return {each for each in shaped if not PLACEHOLDER.search(each.value)} | _by_context(text)


def distinctive_credentials(note: str) -> set[str]:
    """The credentials that only the text around them gives away, which a single passage or line may lack."""
    return {each.value for each in _by_context(note) if each.is_distinctive}


def without_credentials(cells: list[Any], labelled: Collection[str]) -> list[Any]:
    """For a table's data, in which a query could spell a credential out in pieces that no placeholder would match."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    shaped = credentials_in("\n".join(text for text in texts if len(text) >= _SHORTEST_SHAPE))
    values = sorted({*labelled, *(each.value for each in shaped if each.is_distinctive)}, key=len, reverse=True)
    if not values:
        return cells
    pattern = re.compile("|".join(map(re.escape, values)))
    hidden = {text: pattern.sub("(hidden)", text) for text in texts}
    return [hidden.get(cell, cell) for cell in cells]


def heads_credentials(name: str, cells: Iterable[str]) -> bool:
    """Whether a table's column of this name, with these cells, holds passwords or keys."""
    if not any(_labels_in(name)):
        return False
    return bool(credentials_in("\n".join([f"| for | {name} |", "|-|-|", *(f"| it | {cell} |" for cell in cells)])))


def _by_context(text: str) -> set[Credential]:
    spaced = text.replace("\xa0", " ").replace("\u202f", " ")
    found = {each for each in _labelled(spaced) if _is_a_value(each.value)}
    if "PRIVATE KEY" in text:
        for key in _compiled(_PRIVATE_KEY).finditer(text):
            found.update(map(Credential, _compiled(_PART_OF_A_KEY).findall(key["body"])))
    return {each for each in found if not PLACEHOLDER.search(each.value)}


def _labelled(text: str) -> Iterator[Credential]:
    table_end = 0
    for label in _labels_in(text):
        may_head_a_column = label.lastgroup and label.start() >= table_end
        if may_head_a_column and (column := _column_under(text, label)):
            table_end, cells = column
            yield from (
                Credential(cell, _looks_secret(cell) or (cell.isalpha() and cell.islower() and len(cell) >= 6))
                for cell in cells
            )
            continue
        yield from _value_after(text, label)
        if label["password"] and (near := _compiled(_NEAR_A_LABEL).match(text, label.end())):
            # People word a password's line in too many ways for a pattern, so any odd word near the label counts.
            # Away from the label, such a word is left alone.
            odd_words = _compiled(_ODD_WORD).findall(text, label.end(), near.end())
            yield from (Credential(word, is_distinctive=bool(near["list"])) for word in odd_words)


def _labels_in(text: str) -> Iterator[re.Match[str]]:
    """Looking for each word by itself is far quicker than the pattern, and the index does this for every note."""
    # Lower case would make two characters of İ, and shift all offsets that follow.
    lowered = text.replace("İ", "i").lower()
    starts = set()
    for word in {word.partition(" ")[0][:5] for word in (*_PASSWORDS, *_SHORT_LABELS, *_PINS, *_KEYS)}:
        at = lowered.find(word)
        while at >= 0:
            starts.add(at)
            at = lowered.find(word, at + 1)
    return filter(None, (_compiled(_LABEL).match(text, at) for at in sorted(starts)))


def _value_after(text: str, label: re.Match[str]) -> Iterator[Credential]:
    between = _compiled(_AFTER_A_LABEL).match(text, label.end())
    if between is None:
        return
    start = between.end()
    quoted = _compiled(_QUOTED).match(text, start)
    word = _compiled(_WORD).match(text, start)
    first = quoted["value"] if quoted else word[0] if word else ""
    if start == label.end() or not first:
        return
    is_assigned = between["colon"] or between["verb"] or between["bar"] or between["below"]
    is_whole_line = word and not text[word.end() : word.end() + 2].strip(". ")[:1].strip()
    if between["below"] and not (quoted or is_whole_line):
        return

    if not label["password"]:
        is_long_enough = label["short"] or (len(first) >= 16 and any(map(str.isdigit, first)))
        is_a_pin = first.isdigit() and len(first) >= 4
        if is_assigned and (is_a_pin if label["pin"] else is_long_enough and _looks_secret(first)):
            yield Credential(first, _looks_secret(first))
        return
    if _looks_secret(first):
        yield Credential(first)
    if quoted and (is_assigned or label[0].lower() == "identified by"):
        yield Credential(first, _looks_secret(first))
    elif is_assigned and (phrase := _compiled(_UP_TO_THE_NEXT_THING).match(text, start)):
        # After "is", several words are more likely a remark on the password than the password.
        may_be_it = phrase[0] == first or not between["verb"]
        if may_be_it:
            yield Credential(phrase[0], _looks_secret(phrase[0]))


def _column_under(text: str, label: re.Match[str]) -> tuple[int, list[str]] | None:
    """If the label heads a column of a table: where the table ends, and the column's cells."""
    start = text.rfind("\n", max(label.start() - MAX_HEADER_CHARS, 0), label.start()) + 1
    end = text.find("\n", label.end(), label.end() + MAX_HEADER_CHARS)
    if end < 0 or label.start() - start > MAX_HEADER_CHARS:
        return None
    delimiter = next((each for each in "|\t;," if each in text[start:end]), "")
    if not delimiter:
        return None
    lines = _lines_of_table(text, start, delimiter)
    rows = csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE if delimiter == "|" else csv.QUOTE_MINIMAL)
    try:
        header = next(rows)
        names = [cell for cell in header if cell.strip()]
        at = len(next(csv.reader([text[start : label.end()]], delimiter=delimiter))) - 1
        # With its label first of two, a row is more likely a name and its value. Prose has a space after a comma.
        is_a_pair = len(names) == 2 and label[0] in names[0] and not _compiled(_RULE).match(text, end + 1)
        is_prose = delimiter in ",;" and f"{delimiter} " in text[start:end]
        if (
            len(names) < 2
            or is_prose
            or (is_a_pair and delimiter == "|")
            or not all(map(_compiled(_COLUMN_NAME).fullmatch, names))
        ):
            return None
        cells = [row[at].strip(" `") for row in rows if at < len(row)]
    except csv.Error:
        return None
    table_end = start
    for _ in range(rows.line_num):
        table_end = text.find("\n", table_end) + 1 or len(text)
    # In a CSV file, a quote is written twice.
    return (table_end, cells + [cell.replace('"', '""') for cell in cells]) if cells else None


def _lines_of_table(text: str, start: int, delimiter: str) -> Iterator[str]:
    """The rows of an HTML table keep their lines in the file, so there may be empty ones between them."""
    header = ""
    is_after_a_gap = False
    for found in _compiled("^.*$").finditer(text, start):
        line = found[0]
        header = header or line
        if not line and delimiter == "|" and not header.startswith("|"):
            is_after_a_gap = True
        elif delimiter not in line or (is_after_a_gap and _opens_another_table(line, header)):
            return
        else:
            is_after_a_gap = False
        yield line


def _opens_another_table(line: str, header: str) -> bool:
    names_a_secret = any(_compiled(_LABEL).fullmatch(cell.strip()) for cell in line.split("|"))
    return names_a_secret or line.count("|") != header.count("|")


def _is_a_value(text: str) -> bool:
    return len(text) >= 3 and not _compiled(_NO_VALUE).fullmatch(text)


def _looks_secret(text: str) -> bool:
    return _compiled(_LOOKS_SECRET).fullmatch(text) is not None
