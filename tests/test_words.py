import json
from datetime import date
from pathlib import Path

from django.utils import translation

from recommender_app.progress import JobError, for_this_terminal
from recommender_app.words import either, joined, stored_form, translated, words


def in_dutch(text):
    with translation.override("nl"):
        return translated(json.loads(json.dumps(stored_form(text))))


def test_english_whatever_the_active_language_and_dutch_when_read():
    with translation.override("nl"):
        text = words("Read %(pages)s pages.", pages=12345)
    assert (text, in_dutch(text)) == ("Read 12,345 pages.", "Gelezen pagina's: 12.345.")


def test_values_are_written_as_the_reader_would():
    text = words("%(day)s %(share)s %(file)s", day=date(2026, 3, 4), share=0.125, file=Path("/logs/50%s.log"))
    assert (text, in_dutch(text)) == ("2026-03-04 12.5% /logs/50%s.log", "4 maart 2026 12,5% 50%s.log")


def test_words_survive_an_exception():
    error = JobError(words("Read %(pages)s pages.", pages=2))
    assert in_dutch(words("(%(cause)s)", cause=error)) == "(Gelezen pagina's: 2.)"


def test_what_is_for_a_terminal_is_not_stored():
    text = joined(" ", ["No.", for_this_terminal("/secret/"), either("Add --force.", "Press it.")])
    assert (text, in_dutch(text)) == ("No. «/secret/» Add --force.", "No. Press it.")
    assert "secret" not in json.dumps(stored_form(text))
