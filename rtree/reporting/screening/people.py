"""Which columns have levels that are, or could be, people. The page shows none of those levels."""

import re
from collections.abc import Callable, Sequence

from rtree.columns.coercion import used_codes
from rtree.columns.column import Column

# With more levels than this, only the column's name or short codes can show that they are things.
MOST_UNEXPLAINED_LEVELS = 20
FEWEST_PEOPLE, LONGEST_CODE, LEVELS_READ = 5, 3, 500

_PERSON_WORDS = """name names surname lastname firstname forename fullname username login nickname
    email mail phone telephone mobile address ssn passport iban customer client user member
    subscriber patient person employee agent rep representative salesperson manager owner holder
    adviser advisor contact doctor teacher student author driver assignee by
    nom prenom prénom nombre apellido nome cognome vorname nachname naam 姓名 氏名 名前 姓"""
_THING_WORDS = """region state province county country nation nationality city town district area
    zone territory market neighborhood neighbourhood zip zipcode postcode postal location site store
    branch office plan tariff product package brand make model device category type class segment
    group tier grade level status channel source campaign industry sector department occupation job
    role language currency reason method month day week year date hour quarter period band"""
_KEY_WORDS = "id no nr num number key code ref"
_COMMON_NAMES = """aaron adam ahmed alan alex ali alice amanda amy ana andrea andrew ann anna anne
    anthony barbara ben betty bob brian carlos carol charles chris christopher dan daniel dave david
    deborah donna dorothy edward elena elizabeth emily emma eric eve fatima frank gary george grace
    hannah hans heidi helen henry ivan jack jacob james jane jason jean jennifer jessica jim joe
    john jorge jose josé joseph joshua juan judy julia karen kate kenneth kevin kim laura liam linda
    lisa lucy luis margaret maria maría marie mark mary matthew melissa michael michelle mike
    mohammed muhammad nancy noah oliver olivia omar patricia paul pedro peter pierre priya rachel
    raj rebecca richard robert ruth ryan sam sandra sara sarah sofia sophie stephen steve steven
    susan thomas tim tom wei william yuki
    adams allen anderson baker campbell chen clark davies davis dubois evans fernandez garcia garcía
    gonzalez harris hernandez ivanov johnson jones khan kowalski kumar lee lewis li liu lopez martin
    martinez miller moore muller müller murphy nelson nguyen novak okafor patel perez roberts
    robinson rodriguez rossi sanchez sato schmidt silva singh smith suzuki tanaka taylor thompson
    walker wang williams wilson wright yang zhang mr mrs ms dr"""
PERSON_WORDS, THING_WORDS, KEY_WORDS, COMMON_NAMES = (
    frozenset(words.split()) for words in (_PERSON_WORDS, _THING_WORDS, _KEY_WORDS, _COMMON_NAMES)
)
_CONTACT = re.compile(r"\S+@\S+\.\w+|^@\w+|^(?!\d{4}-\d\d-\d\d)\+?(?:[ ()-]{0,2}\d){9,}$")


def names_people(name: str, column: Column) -> bool:
    """Say whether a column's levels are plainly people, by their form or by the column's name."""
    levels = _levels(column)
    if not levels:
        return False
    if _share(levels, _CONTACT.search) >= 0.2:
        return True
    subject = _subject(name)
    with_name = _share(levels, lambda level: COMMON_NAMES.intersection(_words(level)))
    # Towns and shops are named after people too.
    if with_name >= (0.6 if subject == "thing" else 0.25):
        return True
    return subject == "person" and len(levels) >= FEWEST_PEOPLE


def could_name_people(name: str, column: Column) -> bool:
    """Say whether nothing rules out that the levels are people: towns look just like surnames."""
    levels = _levels(column)
    if len(levels) <= MOST_UNEXPLAINED_LEVELS or column.ordered or _subject(name) == "thing":
        return False
    return not all(len(level) <= LONGEST_CODE and level.isascii() for level in levels)


def is_named_like_a_key(name: str) -> bool:
    words = _words(name)
    return bool(words) and (words[-1] in KEY_WORDS or _subject(name) == "person")


def _subject(name: str) -> str:
    """Go by the last telling word: `customer_type` is a thing, and `store_manager` a person."""
    words = _words(name)
    for place in reversed(range(len(words))):
        if words[place] in THING_WORDS:
            return "thing"
        # What a name is the name of, an earlier word may say.
        is_open = words[place] == "name" and THING_WORDS.intersection(words[:place])
        if words[place] in PERSON_WORDS and not is_open:
            is_last = all(word in KEY_WORDS or word.isdigit() for word in words[place + 1 :])
            return "person" if is_last else ""
    return ""


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


def _levels(column: Column) -> list[str]:
    if not column.has_levels:
        return []
    codes = used_codes(column.values[column.values >= 0])
    return [column.levels[code] for code in codes[:: len(codes) // LEVELS_READ + 1]]


def _share(levels: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(level)) for level in levels) / len(levels)
