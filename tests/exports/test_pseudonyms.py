"""Pseudonyms replace names, and only names."""

import pytest
from forum import Post, archive, thread_page
from support import html

from corpusmith.exports.masking import mask
from corpusmith.exports.name_kinds import is_a_publication, kinds_of
from corpusmith.exports.names import Name, Names, Setting, replaced


def without(member, text, language="eng"):
    [kind] = kinds_of([member], [language])
    return replaced(text, Setting([Names([Name("X", member, kind)])], {"X"}, [language]))


@pytest.mark.parametrize(
    ("member", "language", "text", "expected"),
    [
        ("Jana Nováková", "ces", "Souhlasím s Janou Novákovou.", "Souhlasím s X."),
        ("Liisa Korhonen", "fin", "Kerroin sen Liisa Korhoselle.", "Kerroin sen X."),
        ("Анна Иванова", "rus", "Я согласен с Анной Ивановой.", "Я согласен с X."),
        ("May", "eng", "Thanks May, we sail in May.", "Thanks X, we sail in May."),
        ("admin", "eng", "@admin it needs admin rights.", "@X it needs admin rights."),
        ("windows10", "eng", "Ask windows10 about Windows 10.", "Ask X about Windows 10."),
        ("otter_1", "eng", "I agree with Otter 1 here.", "I agree with X here."),
    ],
)
def test_a_name_goes_and_a_word_stays(member, language, text, expected):
    assert without(member, text, language) == expected


def test_a_publication_is_no_person_and_a_blogger_is():
    sites = {"Coastal Sailing": "coastalsailing.example", "The Burrow": "burrow.example", "Miren Olano": "mirenolano.example", "Will Smith": "willsmith.example"}  # fmt: skip
    assert [is_a_publication(*pair) for pair in sites.items()] == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask h.gerber at uni.example today.", "Ask [email] today."),
        ("Ida <ida op uni.example> schreef:", "Ida <[email]> schreef:"),
        ("Please write to ida at uni.example soon.", "Please write to [email] soon."),
        ("The code is hosted at uni.example now.", "The code is hosted at uni.example now."),
    ],
)
def test_an_address_from_a_mail_archive_is_masked(text, expected):
    assert mask(text) == expected


def test_an_export_with_pseudonyms_is_masked_and_the_card_counts_the_changes(work, fresh):
    posts = [Post(1, "otter_1", 1, "You can ring me on +41 44 668 18 00 when the boat is ready."), Post(2, "mole_3", 2, "I think that otter_1 has the keys to the shed.")]  # fmt: skip
    archive(work, {"/t/1": thread_page(posts), "/about": html(fresh())})
    assert "668 18" not in work.run("export", "documents", "--pseudonyms").stdout
    assert "668 18" in work.run("export", "sentences", "--pseudonyms", "--no-mask").stdout
    work.run("publish", "dataset")
    assert "That changed 1 sentences" in (work.folder / "dataset/README.md").read_text()
